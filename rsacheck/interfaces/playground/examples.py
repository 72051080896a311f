"""The models of the page's menu: the tutorial's steps and the library."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rsacheck.files.reading import published
from rsacheck.output.json_format import Json

_HEADING_OR_FILE = re.compile(
    r"^(?P<level>##+) (?P<heading>.*)$"
    r"|^(?:<!-- file: (?P<named>\S+) -->\n```\w*|```yaml\n# (?P<commented>\S+))\n"
    r"(?P<text>(?s:.*?))^```$",
    re.MULTILINE,
)


def tutorial_steps(tutorial: str) -> Iterator[Json]:
    """A step for each YAML file of the tutorial, with the files of its part so far."""
    files: dict[str, str] = {}
    heading = ""
    for found in _HEADING_OR_FILE.finditer(tutorial):
        if found["heading"]:
            heading, files = found["heading"], {} if found["level"] == "##" else files
            continue
        name = found["named"] or found["commented"]
        files = {name: found["text"]} | {n: text for n, text in files.items() if n != name}
        if name.endswith(".yaml"):
            yield {"title": heading, "files": files}


def library_models() -> Iterator[Json]:
    for name in published.library():
        files = published.files_of(name).items()
        yield {"title": name, "files": {path.as_posix(): text.decode() for path, text in files}}
