"""The examples and links of README.md and of every page in docs/.

Each page gets a scratch copy of scenes/ and findings/, where its fenced blocks run in order.

- A `yaml` block whose first line names a file (`# findings/latent.yaml`) is written there. If it
  has findings, it is verified at once and must exit 0. With `# scenes/dresses.yaml (excerpt)`
  nothing is written, and each line must occur in the shipped file.
- In a `console` block, each `$ rsacheck …` line is run (with no shell: no pipes or redirection) and
  must print what follows it, standard error included. A line of just `…` or `...` stands for any
  number of lines. A command that shows no output must exit 0. `$ echo $?` shows the last status.
- A `python` block is run. The blocks of a page share their variables.
- Other blocks, such as `sh`, are not run.

Comments on the lines before a block change that:

    <!-- file: data/x.csv -->   write the block, of any kind, to this file
    <!-- exit: 1 -->            verifying this findings file must give this status
    <!-- needs: matplotlib -->  run it only if this is installed, or another of INSTALLED
    <!-- untested: reason -->   do not run it

Do not show output that depends on how many findings ship. Relative links must resolve, and so must
their `#headings`.
"""

import importlib.util
import re
import shlex
import shutil
import textwrap
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import pytest
from paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FAULT = 4

BLOCK = re.compile(
    r"(?P<comments>(?:^ *<!--.*-->\s*\n)*)"
    r"^(?P<fence> *`{3,})(?P<kind>\w*).*\n(?P<text>(?:.*\n)*?)(?P=fence) *$",
    re.MULTILINE,
)
FILE_COMMENT = re.compile(r"# (?P<name>\S+\.ya?ml)(?P<excerpt> \(excerpt\))? *\n")
INSTALLED = {
    "matplotlib": lambda: importlib.util.find_spec("matplotlib"),
    "pandas": lambda: importlib.util.find_spec("pandas"),
    "nutpie": lambda: importlib.util.find_spec("nutpie"),
    "transformers": lambda: importlib.util.find_spec("transformers"),
    "lean": lambda: shutil.which("lean"),
}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@dataclass
class Block:
    where: str
    kind: str
    text: str
    notes: dict[str, str]

    @property
    def runs_here(self):
        needs = re.findall(r"\w+", self.notes.get("needs", ""))
        return "untested" not in self.notes and all(INSTALLED[need]() for need in needs)


def blocks(page):
    source = page.read_text(encoding="utf-8")
    for found in BLOCK.finditer(source):
        line = source.count("\n", 0, found.start("fence")) + 1
        where = f"{page.name}:{line}"
        notes = dict(re.findall(r"<!-- *(\w+): *(.*?) *-->", found["comments"]))
        assert set(notes) <= {"file", "exit", "needs", "untested"}, where
        yield Block(where, found["kind"], textwrap.dedent(found["text"]), notes)


def matches(shown, printed):
    pattern = "".join(
        r"(?:.*\n)*?" if line.strip() in ("…", "...") else re.escape(line.rstrip()) + "\n"
        for line in shown.strip("\n").splitlines()
    )
    lines = "".join(line.rstrip() + "\n" for line in printed.strip("\n").splitlines())
    return re.fullmatch(pattern, lines) is not None


def check_excerpt(block, name):
    shipped = (ROOT / name).read_text(encoding="utf-8").splitlines()
    for line in block.text.splitlines()[1:]:
        assert line in shipped, f"{block.where}: {name} has no line {line!r}"


def write_file(block, name, cli):
    path = Path(name)
    assert path.resolve().is_relative_to(Path.cwd().resolve()), block.where
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(block.text, encoding="utf-8")
    if block.kind == "yaml" and re.search("^findings:", block.text, re.MULTILINE):
        result = cli("verify", name)
        expected = int(block.notes.get("exit", 0))
        assert result.exit_code == expected, f"{block.where}\n{result.output}"


def run_console(block, cli):
    joined = re.sub(r"(?<!\\)\\\n", "", block.text)  # a line of LaTeX ends in two backslashes
    before, *commands = re.split(r"^\$ ", joined, flags=re.MULTILINE)
    assert commands and not before.strip(), f"{block.where}: a console block starts with $"
    status = None
    for entry in commands:
        command, _, shown = entry.partition("\n")
        where = f"{block.where}: {command}"
        program, *arguments = shlex.split(command, comments=True)
        if [program, *arguments] == ["echo", "$?"]:
            assert shown.strip() == str(status), where
            continue
        assert program == "rsacheck", f"{where}: use an sh block, or mark this one untested"
        result = cli(*arguments)
        status = result.exit_code
        as_shown = matches(shown, result.output) if shown.strip() else status == 0
        assert as_shown and status != FAULT, f"{where}\nexits {status} with:\n{result.output}"


@pytest.mark.slow
@each_page
def test_examples(page, cli, tmp_path, monkeypatch):
    for folder in ("scenes", "findings"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    variables = {"__name__": "example"}
    for block in blocks(page):
        if not block.runs_here:
            continue
        named = FILE_COMMENT.match(block.text) if block.kind == "yaml" else None
        if named and named["excerpt"]:
            check_excerpt(block, named["name"])
        elif named or "file" in block.notes:
            write_file(block, block.notes.get("file") or named["name"], cli)
        elif block.kind == "console":
            run_console(block, cli)
        elif block.kind == "python":
            exec(compile(block.text, block.where, "exec"), variables)


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_relative_links_resolve(page):
    for link in re.findall(r"\]\(([^)\s]+)[^)]*\)", re.sub("`[^`\n]*`", "", prose(page))):
        if re.match("[a-z]+:", link):
            continue
        name, _, anchor = unquote(link).partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor and target.suffix == ".md":
            assert anchor in anchors(target), link


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("a\nb\nc", True),
        ("a\n…\nc", True),
        ("...\na\nb\nc\n...", True),
        ("a\nb", False),
        ("b\n…", False),
        ("a\n…\nd", False),
        ("a\n.\nc", False),
    ],
)
def test_only_wildcard_lines_may_differ(shown, expected):
    assert matches(shown, "a\nb\nc\n") is expected
