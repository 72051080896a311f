"""Templates to HTML. Each value is escaped, so users' text stays text."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import jinja2
from click import unstyle

from rsacheck.base.errors import InputError, LimitReached, Undecided
from rsacheck.base.running.clock import clock
from rsacheck.output import figures, text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SECONDS_FOR_A_PART = 10
_NOT_IN_HTML = re.compile("[\0-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Image(NamedTuple):
    address: str
    width: int


def image(figure: Figure, file_format: str = "png") -> Image:
    encoded = base64.b64encode(figures.encoded(figure, file_format)).decode()
    kind = "svg+xml" if file_format == "svg" else file_format
    return Image(f"data:image/{kind};base64,{encoded}", figures.screen_width(figure))


def attempt(parts: Callable[[], Iterable[Any]], seconds: float = SECONDS_FOR_A_PART) -> list[Any]:
    """As many parts as can be computed: a scene may be undefined where no finding looks."""
    done = []
    with suppress(InputError, Undecided, LimitReached), clock.running(seconds):
        for part in parts():
            done.append(part)
    return done


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("rsacheck.output.html"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["scene_table"] = text.scene_table
    environment.filters["excerpt"] = lambda span: unstyle("\n".join(text.excerpt_lines(span)))
    return environment


def render(template: str, **values: Any) -> str:
    return _NOT_IN_HTML.sub("\ufffd", _environment().get_template(template).render(**values))
