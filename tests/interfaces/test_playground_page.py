"""The page, in Chromium. Run `python3 playground/build.py` first, and again after any change."""

import base64
import json
import zipfile
import zlib

import pytest
from browser import CHROMIUM, DIST, replace_text, served_and_browser
from paths import ROOT

import rsacheck

sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
expect.set_options(timeout=60_000)

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not CHROMIUM, reason="needs Chromium"),
    pytest.mark.skipif(not DIST.exists(), reason="needs the built playground"),
]

DRESSES = (ROOT / "scenes" / "dresses.yaml").read_text()
ENDLESS = "findings:\n  f: sum((i * j) % 7 for i in range(1, 10^6) for j in range(1, 10^6)) > 0\n"
EVERY_VERDICT = """async () => {
  const worker = new Worker("worker.js", { type: "module" });
  const reply = () => new Promise((resolve) => (worker.onmessage = ({ data }) => resolve(data)));
  const ask = async (request) => (worker.postMessage({ ...request, seconds: 1 }), reply());
  await reply();
  const found = {};
  for (const { title, files } of (await (await fetch("examples.json")).json()).Library) {
    const model = { files, recent: Object.keys(files), moved: {} };
    const { answer } = await ask({ question: "outline", model });
    for (const [finding, name] of answer.findings.entries()) {
      found[`${title}::${name}`] = await ask({ question: "verdict", model, finding });
    }
  }
  return found;
}"""


@pytest.fixture(scope="module")
def site():
    with served_and_browser() as found:
        yield found


@pytest.fixture
def page(site):
    """A new visitor's page, which must raise no error and ask no other host for anything."""
    address, browser = site
    with browser.new_context(base_url=address) as context:
        faults, asked = [], []
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda request: asked.append(request.url))
        yield context.new_page()
    assert not faults
    assert all(each.startswith((address, "blob:", "data:")) for each in asked)


def link(files, **more):
    packed = zlib.compress(json.dumps({"title": "t", "files": files, **more}).encode(), wbits=-15)
    return "./#model=" + base64.urlsafe_b64encode(packed).decode().rstrip("=")


def status_is(page, text):
    expect(page.locator("#status")).to_have_text(text)


def row(page, name):
    return page.locator("#findings > li", has_text=name)


def test_the_dress_scene_and_its_edits(page):
    page.goto("./")
    status_is(page, "8 proved")
    expect(row(page, "adj_first_for_target").locator("pre")).to_contain_text("that is, 4/7 > 3/7")
    expect(page.locator("td.bar", has_text="4/5").first).to_have_attribute("style", "--share: 80%;")

    # "red dress" against "dress" is 2^alpha to exp(alpha * cost).
    replace_text(page, DRESSES + "cost: 1\n")
    status_is(page, "7 proved, 1 refuted")
    expect(row(page, "global_prefers_red_dress")).to_contain_text("refuted")

    replace_text(page, DRESSES + "prior: {R1: 1, R2: 1, R9: 1}\n")
    expect(page.locator(".cm-lintRange-error")).to_have_text("R9")
    expect(page.locator("#problems")).to_contain_text("scenes/dresses.yaml:9")
    expect(page.locator(".badge", has_text="proved")).to_have_count(0)

    replace_text(page, DRESSES + "prior: [\n")
    status_is(page, "Not checked: see the error")
    expect(page.locator(".badge")).to_have_text(["not run"] * 8)


def test_by_keyboard_on_a_phone_in_the_dark(page):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto("./")
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light
    page.get_by_label("Model").select_option("Tutorial/State findings")
    status_is(page, "1 proved, 1 refuted")

    page.locator(".cm-content").focus()
    page.keyboard.press("Tab")
    for _ in range(10):
        page.keyboard.press("ArrowRight")
    expect(row(page, "strong_implicature")).to_contain_text("1/21 (0.0476) < 1/20 (with alpha = 2)")

    row(page, "strong_implicature").locator("summary").press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator(".stretches")).to_contain_text("proved 1.9479")  # where 3^alpha = 17/2
    assert page.evaluate("document.documentElement.scrollWidth") <= 340


def test_stop_and_an_edit_end_endless_work(page):
    page.goto(link({"f.yaml": ENDLESS}))
    expect(row(page, "f")).to_contain_text("checking")
    page.get_by_role("button", name="Stop").click()
    status_is(page, "Stopped")
    expect(row(page, "f")).to_contain_text("stopped")
    page.get_by_role("button", name="Run again").click()
    status_is(page, "Checking…")
    page.wait_for_timeout(500)
    replace_text(page, "findings: {f: 1 > 2}")
    status_is(page, "1 refuted")


def test_work_survives_reloads_and_links(page):
    page.goto("./")
    replace_text(page, DRESSES + "# né 中\n")
    page.get_by_role("button", name="Copy link").click()
    own = page.get_by_label("The link").input_value()
    page.reload()
    expect(page.locator(".cm-content")).to_contain_text("né 中")

    page.goto(link({"scenes/dresses.yaml": "# a stranger's"}))
    expect(page.locator(".cm-content")).to_have_text("# a stranger's")
    replace_text(page, "# changed")
    drafts = page.locator("optgroup[label='Your work'] option")
    expect(drafts).to_have_count(2)
    page.get_by_label("Model").select_option(drafts.last.get_attribute("value"))
    expect(page.locator(".cm-content")).to_contain_text("né 中")

    page.evaluate("localStorage.clear()")
    page.goto("about:blank")
    page.goto(own)
    expect(page.locator(".cm-content")).to_contain_text("né 中")
    page.goto(own[:-40])
    expect(page.locator("#notice")).to_contain_text("damaged, or was cut short")
    page.goto(link({"a.yaml": " " * 20_000_000}))
    expect(page.locator("#notice")).to_contain_text("past 5 MB")


def test_text_from_a_link_stays_text(page):
    markup = "<img src=x onerror=alert(1)>"
    findings = {
        "description": markup,
        "scene": {"worlds": [markup], "lexicon": {"x": 1}},
        "findings": {markup: {"says": markup, "claim": "1 > 0"}, "fit": "posterior(alpha) > 0"},
    }
    findings["scene"] |= {"fit": ["0 <= alpha <= 1"], "define": {"log_likelihood": "-alpha"}}
    files = {f"{markup}.yaml": json.dumps(findings), "scipy.py": "raise SystemError('imported')"}
    page.goto(link(files, title=markup))
    status_is(page, "1 proved, 1 not run")
    expect(page.locator("#description")).to_have_text(markup)
    expect(page.locator("img:not(.cm-widgetBuffer)")).to_have_count(0)
    expect(row(page, "fit").locator(".elsewhere")).to_contain_text("need SciPy")


def test_files_are_saved_and_opened(page, tmp_path):
    page.goto("./")
    expect(page.locator(".cm-content")).to_contain_text("lexicon")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    download.value.save_as(tmp_path / "saved.zip")
    with zipfile.ZipFile(tmp_path / "saved.zip") as archive:
        archive.extractall(tmp_path / "lab")
    assert (tmp_path / "lab" / "scenes" / "dresses.yaml").read_text() == DRESSES

    windows = "\ufeff" + (DRESSES + "cost: 1\n").replace("\n", "\r\n")
    (tmp_path / "lab" / "scenes" / "dresses.yaml").write_bytes(windows.encode())
    page.locator("#folder-chooser").set_input_files(tmp_path / "lab")
    status_is(page, "7 proved, 1 refuted")
    page.locator("#files-chooser").set_input_files(tmp_path / "saved.zip")
    status_is(page, "8 proved")

    page.locator("#files-chooser").set_input_files([tmp_path / "saved.zip"] * 2)
    expect(page.locator("#notice")).to_contain_text("two of the files are called")

    (tmp_path / "old.yaml").write_bytes("# né".encode("latin-1"))
    page.locator("#files-chooser").set_input_files(tmp_path / "old.yaml")
    expect(page.locator("#notice")).to_contain_text("old.yaml is not UTF-8 text")


def test_the_library_has_its_verdicts_or_none(page):
    """`test_library.py` shows that every finding is as expected on the command line."""
    page.goto("./examples.json")
    found = page.evaluate(EVERY_VERDICT)
    library, not_run = rsacheck.library(), []
    assert {name.partition("::")[0] for name in found} == {*library}
    for name, reply in found.items():
        answer = reply["answer"]
        if "elsewhere" not in answer:
            assert answer["ok"] and answer["verdict"] != "skipped", name
        elif library[name.partition("::")[0]].needs_lm:
            assert answer["elsewhere"] == "Neural models do not run in a browser."
        else:
            assert answer["elsewhere"] == "This is too large for a browser.", name
            not_run.append(name)
    assert len(not_run) < len(found) / 5, not_run
