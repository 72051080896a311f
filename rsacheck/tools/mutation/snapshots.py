"""A findings file and all that it reads, as they stood when the run began."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from rsacheck.files.reading.disk import DiskCopy, real_path
from rsacheck.files.reading.files import reading_from
from rsacheck.files.reading.findings import read_findings_file
from rsacheck.language.model.findings import Finding
from rsacheck.provers.checking.findings import FileChecker
from rsacheck.tools.mutation.edits import Edit


@dataclass(frozen=True)
class Snapshot:
    path: Path
    disk: DiskCopy
    texts: tuple[tuple[str, str], ...]
    names: tuple[str, ...]  # of the findings that are as expected, and so can catch a change
    seconds: float  # for one finding about one mutant
    neural: bool

    def checker(self, edit: Edit | None = None) -> FileChecker:
        texts = dict(self.texts)
        if edit:
            texts[edit.real_path] = edit.applied_to(texts[edit.real_path])
        with self.disk.in_place_of_disk(), reading_from(texts, real_path):
            return FileChecker(read_findings_file(self.path))

    def findings(self, checker: FileChecker) -> list[Finding]:
        return [finding for finding in checker.file.findings if finding.name in self.names]
