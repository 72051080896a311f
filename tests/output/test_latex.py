"""LaTeX from `show`, `verify` and `eval`: what it says, and that pdfLaTeX compiles it."""

import json
import re
import shutil
import subprocess
import unicodedata
import warnings

import pytest
from paths import ROOT

from rsacheck.language.syntax.parser import parse
from rsacheck.language.syntax.source import standalone
from rsacheck.output.latex import prose
from rsacheck.output.latex.formulas import BREAK, Notation

# The one that the manual gives.
PREAMBLE = re.search(r"```latex\n(.*?)```", (ROOT / "docs" / "papers.md").read_text(), re.S)[1]
ODD = [
    "50% & $x_1 #2",
    r"\input{nothing}",
    "[a]^~{b",
    "*",
    "été",
    "Łódź",
    "λόγος",
    "中",
    "ʃ",
    "a--b",
]


@pytest.fixture
def typeset(tmp_path):
    """The text of the PDF. Nothing may be missing from it, or stand far into the margin."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        pytest.skip("needs pdfLaTeX and Poppler")

    def typeset(body):
        start, end = r"\documentclass{article}", r"\end{document}"
        (tmp_path / "a.tex").write_text(
            "\n".join([start, PREAMBLE, r"\begin{document}", body, end])
        )
        command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "a.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL)
        log = (tmp_path / "a.log").read_text("latin-1")
        assert done.returncode == 0, log[-2000:]
        assert "Missing character" not in log
        assert all(float(each) < 30 for each in re.findall(r"Overfull \\hbox \(([0-9.]+)pt", log))
        text = subprocess.check_output(["pdftotext", "a.pdf", "-"], cwd=tmp_path, text=True)
        return unicodedata.normalize("NFC", " ".join(text.split()))

    return typeset


def formula(text, defined=(), is_displayed=False):
    return Notation(defined, is_displayed).formula(parse(standalone(text))).replace(BREAK, "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "L1(w | u) >= S{n-1}_inc(u | w)",
            r"L_{1}(w \mid u) \geq S_{n - 1}^{\text{inc}}(u \mid w)",
        ),
        ("prior(w) * meaning(u, w)", r"P(w) \cdot [\![u]\!](w)"),
        ("x_size^alpha", r"x_{\text{size}}^{\alpha}"),
        ("a - (b - c) - d", "a - (b - c) - d"),
        ("a / (b * c)", r"a / (b \cdot c)"),
        ("a / b * c", r"(a / b) \cdot c"),
        ("(a^b)^c + a^b^c", "(a^{b})^{c} + a^{b^{c}}"),
        ("(-a)^2 - -a^2", "(-a)^{2} - (-a^{2})"),
        ("1e-3^2", r"(1 \times 10^{-3})^{2}"),
        ("(a > b) == (not c)", r"(a > b) = (\neg c)"),
        ("not a > b or c and d", r"\neg (a > b) \lor (c \land d)"),
        ("sum(x + 1 for x in A) * b", r"(\sum_{x \in A} (x + 1)) \cdot b"),
        ("a * sum(x for x in A) * b", r"a \cdot (\sum_{x \in A} x) \cdot b"),
        ("-product(x for x in A) * b", r"(-\prod_{x \in A} x) \cdot b"),
        ("-a * b * c", r"-a \cdot b \cdot c"),
        ("sum(x % 2 for x in A)", r"\sum_{x \in A} (x \bmod 2)"),
        ("x1^k + x1_k", r"x_{1}^{k} + x_{1}^{\text{k}}"),
        ("all(x for x in A) or b", r"(\forall\, x \in A \colon x) \lor b"),
        ("(a if b else c) + d", r"(a\ \text{if } b;\ c\ \text{otherwise}) + d"),
    ],
)
def test_notation(text, expected):
    assert formula(text) == expected


def test_a_displayed_fraction():
    assert formula("(a / (b + c))^2", is_displayed=True) == r"(\frac{a}{b + c})^{2}"


def test_a_scenes_own_names_keep_their_meaning(cli, write):
    assert formula("alpha", {"α"}) == r"\text{alpha}"
    assert formula("prior(w) + P(w)", {"P"}) == r"\text{prior}(w) + P(w)"
    path = write("scene: {define: {abs(x): 7}}\nfindings: {f: abs(1) == 7}")
    assert r"\text{abs}(1)" in cli("verify", path, "--format", "latex").stdout


def test_a_malformed_claim_has_its_row(cli, write):
    result = cli("verify", write("findings: {a: '', b: {claim: [[a, b]]}}"), "--format", "latex")
    assert (result.exit_code, result.stdout.count(r"\textbf{error}")) == (2, 2)


@pytest.mark.slow
def test_users_text_stays_text(cli, write, typeset):
    scene = {
        "parameters": {"β": 1, "x_été": 2, "__": 3},
        "worlds": ODD,
        "lexicon": {"più": 1, "#": ODD[:2]},
        "define": {"größe(w)": dict.fromkeys(ODD, 1), "σ": "β * x_été * __"},
    }
    findings = {
        each: {"says": each, "claim": f"größe({json.dumps(each, ensure_ascii=False)}) < σ"}
        for each in ODD
    }
    findings |= {
        "false": "σ < 0",
        "broken": "1 +",
        "control": {"claim": "σ < 0", "expect": "refuted"},
    }
    path = write(json.dumps({"scene": scene, "findings": findings}, ensure_ascii=False), "a_&.yaml")
    records = "[record(wörld=w, p=L0(w | più), n=2.50) for w in worlds]"
    for command in (["show", path], ["verify", path], ["eval", path, records]):
        result = cli(*command, "--format", "latex")
        assert result.stderr.count("XeLaTeX") == 1
        text = typeset(result.stdout)
        for each in ("& $x_1 #2", r"\input{nothing}", "[a]^~{b", "été", "Łódź", "a--b", "[U+4E2D]"):
            assert each in text, command
        assert "λ" in text
        if command[0] == "verify":
            assert (text.count("proved"), text.count("refuted"), text.count("error")) == (10, 2, 1)
            assert result.exit_code == 2
    assert "2.50" in text


@pytest.mark.slow
def test_every_character_compiles(typeset):
    codes = [*range(0x500), *range(0x1E00, 0x2300), 0x1F600]
    with warnings.catch_warnings(action="ignore"):
        lines = [prose.escaped(f"{chr(each)} \\{chr(each)}") for each in codes]
    assert "[U+1F600]" in typeset("\n\n".join(rf"{each}\par $\text{{{each}}}$" for each in lines))


@pytest.mark.slow
def test_the_library(cli, typeset):
    names = ["dresses", "theorems/scales", "studies/hawkins_2021", "textbook/hyperbole"]
    parts = [
        cli(command, ROOT / "findings" / f"{name}.yaml", "--format", "latex")
        for name in names
        for command in ("show", "verify")
    ]
    for more in ([], ["--symbolic", "alpha"]):
        scene = ROOT / "scenes" / "dresses.yaml"
        parts.append(cli("eval", scene, "S1(* | R1)", *more, "--format", "latex"))
    assert [each.exit_code for each in parts] == [0] * 10
    assert "4/7 (0.571) > 3/7 (0.429)" in typeset("\n\n".join(each.stdout for each in parts))
