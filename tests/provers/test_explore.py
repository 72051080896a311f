"""`rsacheck explore`, the scenes that it saves, and its workers."""

import json
import os
import subprocess
import sys
import tempfile
import textwrap
import time
from contextlib import closing

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import rsacheck
from rsacheck.base.errors import InputError, LimitReached
from rsacheck.base.running.workers import in_parallel
from rsacheck.base.values.kinds import Record
from rsacheck.base.values.printing import spelling_of
from rsacheck.files.reading.scenes import read_scene
from rsacheck.files.writing import inherited_entries, quoted_yaml, scene_yaml
from rsacheck.language.syntax.source import Source
from rsacheck.language.syntax.yaml_nodes import read_yaml
from rsacheck.provers.checking import all_scenes

LAWS = """
    findings:
      few_worlds:
        claim: count(worlds) < 3
        for_scenes: &tiny {worlds: 2, words: 2, utterances: 2, length: 1}
      rare:
        claim: count(worlds) < 4 or count(utterances) < 5 or count(words) != 3
        for_scenes: {worlds: 2, words: 2, utterances: 2, length: 2}
      always: {claim: count(worlds) > 0, for_scenes: *tiny}
      plain: 1 < 2
"""


@pytest.fixture
def explore(cli, write):
    path = write(LAWS, "laws.yaml")
    return lambda name, *options: cli("explore", f"{path}::{name}", "--seed", 1, *options)


def test_it_looks_past_the_bounds_and_shrinks(explore):
    result = explore("few_worlds", "--format", "json")
    assert result.exit_code == 1
    scene = json.loads(result.stdout)["findings"][0]["counterexample"]["scene"]
    assert (scene["worlds"], scene["utterances"]) == (["w1", "w2", "w3"], ["x1"])


def test_a_hunt_that_finds_nothing_is_no_proof(explore, tmp_path):
    result = explore("always", "--examples", 20, "--save", tmp_path / "saved.yaml")
    assert result.exit_code == 0
    assert "observed" in result.output
    assert "--seed 1 --examples 20" in result.output
    assert not (tmp_path / "saved.yaml").exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rare", "always"])
def test_the_jobs_change_nothing(explore, monkeypatch, name):
    monkeypatch.setattr(all_scenes, "_SECONDS_BEFORE_WORKERS", 0)
    one, two = (explore(name, "--examples", 200, "--jobs", jobs) for jobs in (1, 2))
    assert one.exit_code in (0, 1), one.output
    assert one.output == two.output


@pytest.mark.slow
def test_a_seed_replays_in_a_new_process_and_leaves_no_files(write, tmp_path):
    write(LAWS, "laws.yaml")
    command = [sys.executable, "-m", "rsacheck", "explore", "laws.yaml::few_worlds", "--seed", "5"]
    runs = [
        subprocess.run(
            command,
            cwd=tmp_path,
            env={**os.environ, "PYTHONHASHSEED": seed, "TMPDIR": str(tmp_path)},
            capture_output=True,
            check=False,
        )
        for seed in "12"
    ]
    assert [(run.returncode, run.stderr) for run in runs] == [(1, b"")] * 2
    assert runs[0].stdout == runs[1].stdout
    assert os.listdir(tmp_path) == ["laws.yaml"]


def test_it_overwrites_only_when_asked(explore, write):
    saved = write("precious", "saved.yaml")
    assert explore("few_worlds", "--save", saved).exit_code == 2
    assert saved.read_text() == "precious"
    assert explore("few_worlds", "--save", saved, "--force").exit_code == 1
    assert len(rsacheck.load_scene(saved).worlds) == 3


def test_bad_usage(explore, tmp_path):
    assert "not a claim about all scenes" in explore("plain").output
    for arguments in (
        ["plain"],
        ["missing"],
        ["always", "--worlds", 0],
        ["few_worlds", "--save", tmp_path / "laws.yaml" / "saved.yaml"],
    ):
        assert explore(*arguments).exit_code == 2


def test_a_saved_scene_keeps_all_that_the_file_gave(cli, write, tmp_path):
    write("k\n3\n", "in/data/rows.csv")
    write(
        "parameters: {alpha: 3, loud: false, bias: 1/2}\ndata: {rows: data/rows.csv}", "in/b.yaml"
    )
    path = write(
        """
        scene:
          extends: b.yaml
          cost: {x1: bias, x3: 2, STOP: 1}
          domains:
            moods: {calm: {level: 1}, "very cross": {level: 2}}
            pairs: [[1, 2], [3, 4]]
            copies: [w for w in worlds]
          define:
            weight(m): {calm: 1, else: 'rows[0].k'}
            table(p): {[1, 2]: 5, else: 7}
            nested: [[1, 2], [bias]]
            greeting: '"very cross"'
            long: >
              1 if loud
              else 2
          agents:
            Mood(m in moods): weight(m) * m.level
            S1(u | w): L0(w | u)^alpha * exp(-cost(u))
        findings:
          f:
            claim: count(worlds) < 2 or alpha < 5
            with: {loud: true, bias: 1/3}
            for_all: 4 < alpha <= 5
            for_scenes: {worlds: 2, words: 3, utterances: 1, length: 1}
        """,
        "in/findings.yaml",
    )
    (tmp_path / "out").mkdir()
    result = cli("explore", f"{path}::f", "--save", tmp_path / "out" / "saved.yaml")
    assert result.exit_code == 1, result.output
    scene = rsacheck.load_scene(tmp_path / "out" / "saved.yaml")
    for fact in (
        "alpha == 5 and long == 1 and count(copies) == 2",
        "Mood(calm) == 1/7 and Mood(greeting) == 6/7",
        "cost(x1) == 1/3 and cost(STOP) == 1",
        "nested == [[1, 2], [1/3]] and [table(p) for p in pairs] == [5, 7]",
    ):
        assert scene.eval(fact) is True, fact


def test_a_saved_scene_keeps_the_options_of_its_tables(cli, write, tmp_path):
    write("item,time for x in s\n1.1,-\n1.10,03\nTotal,3\n", "t.csv")
    path = write("""
        scene:
          data:
            t: {file: t.csv, text: [item, time for x in s], key: item, missing: ['-'], rows: all}
        findings:
          f: {claim: count(worlds) < 2, for_scenes: {worlds: 2, words: 1, utterances: 1, length: 1}}
        """)
    assert cli("explore", f"{path}::f", "--save", tmp_path / "saved.yaml").exit_code == 1
    scene = rsacheck.load_scene(tmp_path / "saved.yaml")
    assert scene.eval('[t[k]["time for x in s"] for k in [1.1, 1.10, Total]]') == ["NA", "03", "3"]


AWKWARD = """
    scene:
      parameters: {code: 007}
      domains:
        goals: grid(k=[1, 2])
        moods: {calm: , größe: &big {size: 2}, "<<": {<<: *big, hue: red}}
        phrases:
          - wait for it in line
        copies: [w for w in worlds]
      define:
        c(x): {{k: 1}: 2, else: 3}
        d(x): {[1, {k: [2]}]: 4, [1]: 6, else: 7}
        phrase: "wait for"
      language_models:
        lm:
          kind: ngram
          order: 1
          text: |
            a b
            a
    findings:
      f: {claim: 'c(goals[0]) == 3', for_scenes: {worlds: 1, words: 1, utterances: 1, length: 1}}
"""
FACTS = {
    "[c(g) for g in goals]": [2, 3],
    "[d([1, record(k=[2])]), d([1]), d([2])]": [4, 6, 7],
    "[moods, phrases, copies]": [["calm", "größe", "<<"], ["wait for it in line"], ["w1"]],
    "[moods[2].size, moods[2].hue, phrase, code]": [2, "red", "wait for", 7],
}


@pytest.fixture
def awkward(cli, write, tmp_path):
    """The counterexample in JSON. It is also saved."""
    result = cli("explore", write(AWKWARD), "--save", tmp_path / "saved.yaml", "--format", "json")
    assert result.exit_code == 1, result.output
    return json.loads(result.stdout)["findings"][0]["counterexample"]["scene"]


def test_awkward_yaml_survives_saving(awkward, tmp_path):
    scene = rsacheck.load_scene(tmp_path / "saved.yaml")
    assert {expression: scene.eval(expression) for expression in FACTS} == FACTS


def test_a_counterexample_in_json_replays(awkward):
    scene = rsacheck.load_scene(awkward)
    assert {expression: scene.eval(expression) for expression in FACTS} == FACTS


def test_a_data_path_survives_a_linked_folder(cli, write, tmp_path):
    write("k\n3\n", "rows.csv")
    path = write("scene: {data: {rows: rows.csv}}\n" + textwrap.dedent(LAWS))
    (tmp_path / "far" / "away").mkdir(parents=True)
    (tmp_path / "link").symlink_to(tmp_path / "far" / "away")
    cli("explore", f"{path}::few_worlds", "--seed", 1, "--save", tmp_path / "link" / "saved.yaml")
    assert rsacheck.load_scene(tmp_path / "link" / "saved.yaml").eval("rows[0].k") == 3


SCALARS = st.sampled_from(
    [
        *(
            "a",
            "true",
            "1",
            "007",
            "1.50",
            "-1/2",
            "null",
            "~",
            "é",
            "😀",
            "a b",
            "''",
            "[true, 1]",
            "'<<'",
        ),
        *("'x for x in y'", "'? [1]'", "'? \"a\"'", "'a: b'", "'#'", "'a, b'", "'*a'", "'it''s'"),
        *(r'"a\nb\n"', r'" a\Nb"', r'"\n a"', "'---'", f"'{'long ' * 40}'"),
    ]
)


def braced(entries):
    return "{" + ", ".join(f"? {key} : {value}" for key, value in entries.items()) + "}"


LITERALS = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: f"[{', '.join(items)}]")
        | st.dictionaries(SCALARS, inner, max_size=2).map(braced)
    ),
    max_leaves=5,
)
ATTRIBUTES = st.just("") | st.dictionaries(SCALARS, LITERALS, max_size=2).map(braced)


def spec_of(text):
    return read_scene(read_yaml(Source("scene.yaml", text)), {})


def spelt(value):
    if isinstance(value, Record):
        return {name: spelt(field) for name, field in value.fields.items()}
    return list(map(spelt, value)) if isinstance(value, tuple) else spelling_of(value)


def members(spec):
    entry = spec.domains["things"]
    return [(spelt(m), spelt(entry.attributes.get(m, ()))) for m in entry.content.keys]


@pytest.mark.slow
@settings(max_examples=300)
@given(st.dictionaries(LITERALS, ATTRIBUTES, min_size=1, max_size=3).map(braced) | LITERALS)
def test_a_domain_survives_the_round_trip(tmp_path, domain):
    try:
        spec = spec_of(f"domains: {{things: {domain if domain[0] in '[{' else f'[{domain}]'}}}")
    except InputError:  # empty, or a member is repeated
        reject()
    entries = inherited_entries(spec)
    for text in (scene_yaml(entries, tmp_path), quoted_yaml(json.loads(json.dumps(entries)))):
        assert members(spec_of(text)) == members(spec), text


def hold_a_folder(marker):
    """One task ends as soon as the other has a temporary folder."""
    path, holds = marker
    if holds:
        with tempfile.TemporaryDirectory():
            path.touch()
            time.sleep(60)
    while not path.exists():
        time.sleep(0.01)


def test_stopped_workers_leave_no_files(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    tasks = [(tmp_path / "started", holds) for holds in (False, True)]
    with closing(in_parallel(hold_a_folder, tasks, 2)) as results:
        next(results)
    assert not list(scratch.rglob("tmp*"))


def test_results_come_before_a_failure_to_list_more_tasks():
    def tasks():
        yield from (-1, -2)
        raise LimitReached("too many")

    results = in_parallel(abs, tasks(), 2)
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(LimitReached):
        next(results)
