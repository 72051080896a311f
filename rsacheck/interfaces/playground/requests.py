"""A request from the page, and its answer, both as JSON.

Each request carries the whole model, so the page may end this process and start another.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import warnings
from functools import lru_cache
from pathlib import Path, PurePosixPath

from rsacheck import limits
from rsacheck.base.errors import InputError, LimitReached, MissingExtra, Undecided
from rsacheck.interfaces.playground.open_model import OpenModel, problem
from rsacheck.output.json_format import Json
from rsacheck.provers.results import ReportedError, Verdict

TOO_LARGE = "This is too large for a browser."
_NO_NETWORKS = "Neural models do not run in a browser."
_NEEDS = {"scipy": "Posteriors and large fits need SciPy", "openpyxl": "Workbooks need openpyxl"}
_AT_A_LIMIT = re.compile(r"--limit \w+=N")


def _write(files: dict[str, str], folder: Path) -> None:
    """Makes the folder the working one. A link chooses these names, so none may lead outside it."""
    os.chdir(folder.parent)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    os.chdir(folder)
    for name, text in files.items():
        path = PurePosixPath(name)
        if path.is_absolute() or ".." in path.parts or str(path) != name or "\\" in name:
            raise InputError(f'"{name}" is no name for a file', hint="write one like scenes/a.yaml")
        try:
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode())
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f'"{name}" cannot be written: {reason}') from None


@lru_cache(maxsize=1)
def _opened(model: str, folder: Path) -> OpenModel:
    _opened.cache_clear()  # even if this one fails, the files of the last one are gone
    parts = json.loads(model)
    _write(parts["files"], folder)
    return OpenModel(parts["recent"], parts["moved"])


def _answer(request: Json, folder: Path) -> Json:
    opened = _opened(json.dumps(request["model"]), folder)
    match request["question"]:
        case "outline":
            return opened.outline()
        case "verdict":
            return _as_far_as_it_goes(opened.verdict(request["finding"]))
        case "explanation":
            return opened.explanation(request["finding"])
        case "region":
            return opened.region(request["finding"], request["over"])
        case "tables":
            return opened.tables(request["scene"])
    raise ValueError(f"unknown question: {request['question']}")


def _as_far_as_it_goes(found: Json) -> Json:
    """Where a browser's limits ended the work, the command line's verdict may be any."""
    message = found["message"] or ""
    if " needs the lm extra" in message:
        return {"elsewhere": _NO_NETWORKS}
    if found["verdict"] in (Verdict.UNKNOWN, Verdict.ERROR) and _AT_A_LIMIT.search(message):
        return {"elsewhere": TOO_LARGE}
    return found


def answer(request_json: str, folder: str) -> str:
    """The answer may instead have `failure`, an error, or `elsewhere`, why it needs an install."""
    request = json.loads(request_json)
    try:
        with warnings.catch_warnings(record=True) as met, limits.raised(seconds=request["seconds"]):
            warnings.simplefilter("always")
            found = _answer(request, Path(folder))
        went_slowly = any("no flags" in str(each.message) for each in met)
        if went_slowly and found.get("verdict") == Verdict.UNKNOWN:
            found = {"elsewhere": TOO_LARGE}
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        needs = _NEEDS.get(package, f"This needs {package}")
        found = {"elsewhere": f"{needs}, which does not run in a browser."}
    except MissingExtra:
        found = {"elsewhere": _NO_NETWORKS}
    except (LimitReached, MemoryError, RecursionError):
        found = {"elsewhere": TOO_LARGE}
    except InputError as error:
        found = {"failure": problem(ReportedError.of(error))}
    except Undecided as undecided:
        found = {"failure": problem(ReportedError(f"unknown: {undecided}", None))}
    return json.dumps(found)
