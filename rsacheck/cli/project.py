"""`rsacheck init` and `rsacheck schema`."""

from __future__ import annotations

import os
import shlex
from pathlib import Path

import click

from rsacheck.cli.common import command
from rsacheck.errors import InputError

_KINDS = ("scene", "findings")


def _schema_text(kind: str) -> str:
    from rsacheck.output.json_format import dumps
    from rsacheck.reading.schemas import schema

    return dumps(schema(kind))


@command("schema")
@click.argument("kind", type=click.Choice(_KINDS))
def schema(kind: str) -> None:
    """Print the JSON Schema of a scene file or a findings file, for editors."""
    click.echo(_schema_text(kind))


@command("init")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=".")
def init(folder: Path) -> None:
    """Start a project: a scene, findings about it, and schemas for an editor."""
    from rsacheck.output.saving import write_files

    starter = Path(__file__).parent.parent / "starter"
    files = {
        folder / path.relative_to(starter): path.read_bytes()
        for path in sorted(starter.glob("*/*.yaml"))
    }
    files |= {
        folder / "schemas" / f"{kind}.json": f"{_schema_text(kind)}\n".encode() for kind in _KINDS
    }
    for path in files:
        blocked = os.path.lexists(path.parent) and not os.path.isdir(path.parent)
        if blocked or os.path.lexists(path):
            raise InputError(
                f"{path.parent if blocked else path} already exists",
                hint="nothing was written; name another folder",
            )
    write_files(files, replace=False)
    for path in files:
        click.echo(f"wrote {path}")
    click.echo(f"Next: rsacheck verify {shlex.quote(str(folder / 'findings'))}")
