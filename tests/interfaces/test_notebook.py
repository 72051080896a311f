"""What a notebook shows, and the example notebook in a real kernel."""

import time
from html.parser import HTMLParser

import pytest
from paths import ROOT

import rsacheck
from rsacheck import load_scene

HOSTILE = "<img/src=x>$a$&amp;"


class Shown(HTMLParser):
    def __init__(self, thing):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(thing._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    @property
    def images(self):
        return [each["src"] for tag, each in self.tags if tag == "img"]


@pytest.mark.slow
def test_users_text_stays_text():
    trials = [{"said": HOSTILE, "n": 3}, {"said": "other", "n": 1}]
    scene = load_scene(
        {
            "description": HOSTILE,
            "data": {"trials": trials},
            "for_each": "trial in trials",
            "worlds": ["a", "b"],
            "lexicon": {HOSTILE: ["a"], "other": ["a", "b"]},
            "observe": "S1(trial.said | a)",
            "weight": "trial.n",
            "fit": ["0 <= alpha <= 5"],
        }
    )
    claim = {HOSTILE: {"claim": f'S1("{HOSTILE}" | a) > 0.7', "says": HOSTILE}}
    fitting = rsacheck.fit({"scenes": {"one": scene}})
    things = [scene, rsacheck.verify(scene, claim=claim), rsacheck.verify(scene, claim=HOSTILE)]
    things += [rsacheck.region(scene, claim, over="0 < alpha < 5"), fitting]
    for thing in things:
        shown = Shown(thing)
        assert all(each.startswith("data:image/") for each in shown.images)
        assert "mathjax_ignore" in shown.tags[0][1]["class"]
        assert HOSTILE in shown.text or thing is fitting
    assert "-2.249" in Shown(fitting).text  # 3 log(3/4) + log(1/4)


def test_a_small_scene_shows_its_tables():
    text = Shown(load_scene(ROOT / "scenes/dresses.yaml")).text
    assert "S1(u | w)" in text and "8/21" in text


def test_a_large_scene_shows_a_summary_and_computes_nothing():
    scene = load_scene(ROOT / "scenes/textbook/comparison_class.yaml")
    assert "69,984 cells" in Shown(scene).text
    assert "≈" not in Shown(scene).text


def test_a_long_report_keeps_its_failures():
    claims = {f"f{n}": f"{n} < 149" for n in range(150)}
    text = Shown(rsacheck.verify({"findings": claims})).text
    assert "f149" in text and "f120" not in text and "149 proved, 1 refuted" in text


@pytest.fixture
def client(tmp_path):
    for module in ("ipykernel", "matplotlib", "pandas"):
        pytest.importorskip(module)
    nbclient, nbformat = map(pytest.importorskip, ("nbclient", "nbformat"))
    notebook = nbformat.read(ROOT / "docs/examples/study.ipynb", 4)
    return nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path}})


@pytest.mark.slow
def test_the_example_runs_and_then_survives_an_error_and_an_interrupt(client):
    from nbformat.v4 import new_code_cell

    endless = "pins.eval('sum(exp(x * y) for x in range(1, 10^5) for y in range(1, 10^5))')"
    after = "print(pins.eval('at(S1(small | target), trial=trials[0])'))"
    example = [cell for cell in client.nb.cells if cell.cell_type == "code"]
    own = [*map(new_code_cell, ("pins.eval('S1(smal | target)')", endless, after))]
    client.nb.cells += own
    client.allow_errors = client.interrupt_on_timeout = True
    client.timeout_func = lambda cell: 2 if cell.source == endless else 300
    client.on_cell_executed = lambda **_: time.sleep(0.05)  # a kernel drops what follows an error
    client.execute()

    outputs = [output for cell in example for output in cell.outputs]
    assert [each.output_type for each in outputs] == ["execute_result"] * len(example)
    *_, fitting, report, figure, region = (each.data for each in outputs)
    assert "data:image/png" in fitting["text/html"] and "data:image/png" in region["text/html"]
    assert "1 proved" in report["text/html"] and "image/png" in figure

    slip, interrupt, value = (cell.outputs[0] for cell in own)
    assert slip.traceback[0].endswith('did you mean "small"?')
    assert slip.traceback[1:] == ["    1 | S1(smal | target)", "      |    ^^^^"]
    assert (interrupt.ename, value.text) == ("KeyboardInterrupt", "2/5\n")
