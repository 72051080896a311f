"""A findings file and all that it reads, as they stood when the run began."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rsacheck.checking.findings import FileChecker
from rsacheck.errors import Place
from rsacheck.model.findings import Finding
from rsacheck.mutation.edits import Edit
from rsacheck.reading.files import read_text_file, text_reader
from rsacheck.reading.findings import read_findings_file
from rsacheck.syntax.source import Source


@contextmanager
def reading_from(texts: dict[str, str]) -> Iterator[None]:
    """`texts` has files by their real paths. Any other is read from the disk, and added."""

    def read(path: Path, named_at: Place | None = None) -> str:
        real_path = str(path) if "\0" in str(path) else os.path.realpath(path)
        if real_path not in texts:  # an edit's offsets are into the text as a `Source` holds it
            texts[real_path] = Source(real_path, read_text_file(path, named_at)).text
        return texts[real_path]

    token = text_reader.set(read)
    try:
        yield
    finally:
        text_reader.reset(token)


@dataclass(frozen=True)
class Snapshot:
    path: Path
    texts: tuple[tuple[str, str], ...]
    names: tuple[str, ...]  # of the findings that are as expected, and so can catch a change
    seconds: float  # for one finding about one mutant
    neural: bool

    def checker(self, edit: Edit | None = None) -> FileChecker:
        texts = dict(self.texts)
        if edit:
            real_path = os.path.realpath(edit.file)
            texts[real_path] = edit.applied_to(texts[real_path])
        with reading_from(texts):
            return FileChecker(read_findings_file(self.path))

    def findings(self, checker: FileChecker) -> list[Finding]:
        return [finding for finding in checker.file.findings if finding.name in self.names]
