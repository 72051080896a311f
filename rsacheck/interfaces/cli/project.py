"""`rsacheck init`, `rsacheck library` and `rsacheck schema`."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

import click

from rsacheck.base.errors import InputError
from rsacheck.interfaces.cli.common import command, format_option, print_lines

_KINDS = ("scene", "findings")


def _schema_text(kind: str) -> str:
    from rsacheck.output.json_format import dumps
    from rsacheck.output.schemas import schema

    return dumps(schema(kind))


@command("schema")
@click.argument("kind", type=click.Choice(_KINDS))
def schema(kind: str) -> None:
    """Print the JSON Schema of a scene file or a findings file, for editors."""
    click.echo(_schema_text(kind))


@command("library")
@format_option("json")
def library(output_format: str) -> None:
    """List the published models that come with rsacheck, and their papers."""
    from rsacheck.files.reading import published
    from rsacheck.output import json_format, text

    models = published.library()
    if output_format == "json":
        entries = [{"name": n, **vars(each), "path": str(each.path)} for n, each in models.items()]
        click.echo(json_format.dumps({"version": 1, "models": entries}))
        return
    rows = [
        (n, each.papers + "  (needs the lm extra)" * each.needs_lm) for n, each in models.items()
    ]
    print_lines([*text.table(rows), "", "To copy one: rsacheck init FOLDER --from NAME"])


def _starter() -> dict[Path, bytes]:
    folder = Path(__file__).parent.parent / "starter"
    files = {
        path.relative_to(folder): path.read_bytes() for path in sorted(folder.glob("*/*.yaml"))
    }
    return files | {
        Path(f"schemas/{kind}.json"): f"{_schema_text(kind)}\n".encode() for kind in _KINDS
    }


def _has_content(path: Path, content: bytes) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK) and path.read_bytes() == content


@command("init")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
@click.option("--from", "model", metavar="NAME", help="Copy this model of the library.")
def init(folder: Path, model: str | None) -> None:
    """Start a project: with a small scene and schemas, or with a published model."""
    from rsacheck.files.reading.published import files_of
    from rsacheck.output.saving import write_files

    wanted = _starter() if model is None else files_of(model)
    files = {folder / path: content for path, content in wanted.items()}
    for path in [*files][1:]:  # two models may share a scene
        if model and _has_content(path, files[path]):
            del files[path]
    for path in files:
        blocked = (p for p in path.parents if os.path.lexists(p) and not os.path.isdir(p))
        if obstacle := next(blocked, path if os.path.lexists(path) else None):
            hint = "nothing was written; name another folder"
            raise InputError(f"{obstacle} already exists", hint=hint)
    write_files(files, replace=False)
    for path in files:
        click.echo(f"wrote {path}")
    click.echo(f"Next: rsacheck verify {shlex.quote(str(folder / 'findings'))}")
