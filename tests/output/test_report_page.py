"""`rsacheck report`, read back by an HTML parser."""

import base64
import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from paths import ROOT
from repositories import AWKWARD, letters

TAGS = """html head meta title style body h1 h2 h3 h4 p i b span code article div table tr th td
    ul li a img details summary pre"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.images, self.open = "", [], []
        self.feed(html)
        assert not self.open
        assert not re.search("[\0-\x08\x0e-\x1f]", html)

    def handle_starttag(self, tag, attributes):
        assert tag in TAGS.split()
        for name, value in attributes:
            assert not name.startswith("on")
            if name in ("href", "src"):
                assert value.startswith(("#", "data:"))
        if tag == "img":
            self.images.append(base64.b64decode(dict(attributes)["src"].partition(",")[2]))
        elif tag != "meta":
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def report(cli, tmp_path):
    def report(*arguments, status):
        result = cli("report", *arguments, "-o", tmp_path / "out/page.html")
        assert result.exit_code == status, result.output
        return Page((tmp_path / "out/page.html").read_text(encoding="utf-8"))

    return report


def test_the_dresses(report):
    text = report(ROOT / "findings/dresses.yaml", status=0).text
    for part in ("8 proved", "3/7 (0.429) > 8/21 (0.381)", "Equations", "Word by word, for R1"):
        assert part in text


def test_counterexamples_and_errors(report, write, tmp_path):
    write("""
        findings:
          certain:
            claim: all(L0(w | u) in [0, 1] for w in worlds for u in utterances)
            for_scenes: {worlds: 2, words: 1, utterances: 1, length: 1}
          broken: nonesuch > 1
    """)
    write("scene: lost.yaml\nfindings: {f: 1 < 2}", "orphan.yaml")
    write("findings: [", "unreadable.yaml")
    text = report(tmp_path, status=2).text
    for part in ("✗ refuted", "utterances: ", "nonesuch", "lost.yaml", "unreadable.yaml"):
        assert part in text


@pytest.mark.parametrize("text", AWKWARD)
def test_text_stays_text(report, write, text):
    word = re.sub(r"[\s\0]", "", text)
    scene = {"description": text, "worlds": ["a"], "lexicon": {word: ["a"]}}
    findings = {text: {"says": text, "source": text, "claim": "1 > 2"}}
    document = {"description": text, "scene": scene, "findings": findings}
    path = write(json.dumps(document), re.sub("[/\0]", "", text) + ".yaml")
    assert letters(report(path, status=1).text).count(letters(text)) >= 5


def test_a_plot_with_an_awkward_title(report, write):
    pytest.importorskip("matplotlib")
    finding = {"claim": "alpha < 2", "for_all": "1 <= alpha <= 3", "says": AWKWARD[4]}
    scene = str(ROOT / "scenes/dresses.yaml")
    path = write(json.dumps({"scene": scene, "findings": {" ".join(AWKWARD): finding}}))
    [image] = report(path, status=1).images
    assert ElementTree.fromstring(image).tag.endswith("svg")


def test_a_timeout(report, write):
    slow = "sum(count(subsets(range(a, a + 12))) for a in range(1, 10^5)) > 0"
    path = write(f"findings:\n  slow: {slow}\n")
    assert "1 unknown" in report(path, "--timeout", 0.05, status=3).text


def test_it_replaces_no_input(cli, write, tmp_path):
    path = write("findings: {f: 1 < 2}")
    (tmp_path / "link.html").symlink_to(path)
    for output in (path, tmp_path / "link.html", path / "page.html"):
        assert cli("report", path, "-o", output).exit_code == 2
    assert path.read_text() == "findings: {f: 1 < 2}"


def test_fits_are_shown_with_the_model_against_people(report, write):
    write("side,n\nheads,30\ntails,10\n", "tosses.csv")
    path = write(
        """
        scenes:
          free:
            data: {tosses: tosses.csv}
            for_each: trial in tosses
            agents: {"Toss(s in [heads, tails])": p if s == heads else 1 - p}
            observe: Toss(trial.side)
            weight: trial.n
            fit: [0 <= p <= 1]
          fair: {extends: free, fit: ["p in [0.5]"]}
          rigged: {extends: free, fit: ["p in [1]"]}
        findings:
          biased: free.aic < fair.aic
        """
    )
    page = report(path, status=0)
    # 30 log(3/4) + 10 log(1/4), and 40 log(1/2)
    assert "-22.493" in page.text and "-27.726" in page.text
    assert "rigged could not be fitted" in page.text
    assert bool(page.images) != ("need the plot extra" in page.text)
