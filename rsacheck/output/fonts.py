"""Installed fonts for the characters that Matplotlib's own font lacks."""

from __future__ import annotations

from contextlib import suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text


def _characters(figure: Figure) -> set[str]:
    for axes in figure.axes:  # a tick has no text until it is asked for
        axes.get_xticklabels(), axes.get_yticklabels()
    return {each for text in figure.findobj(Text) for each in text.get_text() if each.isprintable()}


def _known(path: str, characters: set[str]) -> set[str]:
    font = font_manager.get_font(path)
    return {each for each in characters if font.get_char_index(ord(each))}


def _preference(font: font_manager.FontEntry) -> tuple[bool, bool, bool, str]:
    return font.style != "normal", font.weight != 400, "Sans" not in font.name, font.name


def _installed() -> list[font_manager.FontEntry]:
    """Matplotlib lists the fonts only once, so it may not know one that was installed since."""
    manager = font_manager.fontManager
    for path in {*font_manager.findSystemFonts()} - {each.fname for each in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # a font that it cannot use
            manager.addfont(path)
    # The last resort has a box for every character.
    usable = (
        each for each in manager.ttflist if "lastresort" not in each.name.lower().replace(" ", "")
    )
    return sorted(usable, key=_preference)


def fallbacks_for(figure: Figure) -> tuple[list[str], set[str]]:
    """The names of the further fonts that a figure needs, and the characters that none has."""
    characters = _characters(figure)
    lacking = characters - _known(font_manager.findfont(font_manager.FontProperties()), characters)
    known: dict[str, set[str]] = {}
    for font in _installed() if lacking else ():
        with suppress(OSError, RuntimeError):  # it was removed, or is damaged
            known.setdefault(font.name, _known(font.fname, lacking))
    names = []
    while (
        known and known[name := max(known, key=lambda each: len(known[each] & lacking))] & lacking
    ):
        names.append(name)
        lacking -= known[name]
    return names, lacking
