"""Users' text as LaTeX text, and the frame of a table."""

from __future__ import annotations

import re
import unicodedata
import warnings
from collections.abc import Collection, Iterable, Sequence

from rsacheck.base.errors import Notice
from rsacheck.output.text import one_line

# The Greek letters that look unlike Latin ones.
GREEK = {
    unicodedata.lookup(f"greek {case} letter {name.lower().replace('mbda', 'mda')}"): name
    for case, names in {
        "small": "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho "
        "sigma tau upsilon phi chi psi omega",
        "capital": "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
    }.items()
    for name in names.split()
}
_MATHEMATICAL = {
    **{letter: f"\\{name}" for letter, name in GREEK.items()},
    **{"ς": r"\varsigma", "µ": r"\mu", "≈": r"{\approx}", "±": r"\pm", "×": r"\times", "−": "-"},
    **{"≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "∞": r"\infty", "∝": r"\propto", "·": r"\cdot"},
    **{"→": r"\to", "⇒": r"\Rightarrow", "∀": r"\forall", "∃": r"\exists", "¬": r"\neg"},
    **{"∧": r"\wedge", "∨": r"\vee", "∈": r"\in", "∅": r"\emptyset", "°": r"^\circ"},
    **{"⟨": r"\langle", "⟩": r"\rangle", "⊤": r"\top", "⊥": r"\bot", "′": "'"},
    **{digit: f"_{value}" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{digit: f"^{value}" for value, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
}
_SPELLINGS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"},
    **{"*": "{*}", '"': r"\texttt{\char34}", "`": r"\`{}", "\xa0": "~", "…": r"\ldots{}"},
    **{"‘": "{`}", "’": "{'}", "“": "{``}", "”": "{''}", "–": "{--}", "—": "{---}"},
    **{"¿": "{?`}", "¡": "{!`}", "«": r"\guillemotleft{}", "»": r"\guillemotright{}"},
    **{"£": r"\pounds{}", "€": r"\texteuro{}", "§": r"\S{}", "„": r"\quotedblbase{}"},
    **{
        letter: f"\\{name}{{}}"
        for letter, name in zip(
            "ßæÆœŒøØłŁıðÐþÞŋŊđĐ",
            "ss ae AE oe OE o O l L i dh DH th TH ng NG dj DJ".split(),  # noqa: SIM905
            strict=True,
        )
    },
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    **{sign: f"${name}$" for sign, name in _MATHEMATICAL.items()},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327\u0328",
        "`'^~=u.\"rHvdck",
        strict=True,
    )
)
_GREEK_ACCENTS = {"\u0301": "acute", "\u0300": "grave", "\u0308": "ddot"}


def _letter(base: str, marks: str) -> str | None:
    if base in GREEK and all(mark in _GREEK_ACCENTS for mark in marks):
        written = _MATHEMATICAL[base]
        for mark in marks:
            written = f"\\{_GREEK_ACCENTS[mark]}{{{written}}}"
        return f"${written}$"
    found = _SPELLINGS.get(base, base if base.isascii() else None)
    if found is None or (marks and not (found.isalpha() and set(marks) <= _ACCENTS.keys())):
        return None
    for mark in marks:
        found = f"\\{_ACCENTS[mark]}{{{found}}}"
    return found


def _clusters(plain: str) -> list[str]:
    """Each character, with the combining marks that follow it."""
    found: list[str] = []
    for character in unicodedata.normalize("NFC", plain):
        if found and unicodedata.combining(character):
            found[-1] += character
        else:
            found.append(character)
    return found


def _unsupported(cluster: str) -> str:
    """An engine that reads Unicode takes the first branch. pdfLaTeX shows the code points."""
    message = "pdfLaTeX will show some characters as code points; XeLaTeX and LuaLaTeX can set them"
    warnings.warn(message, Notice, stacklevel=1)
    points = "".join(f"{{[}}U+{ord(each):04X}{{]}}" for each in cluster)
    itself = "".join(_SPELLINGS.get(each, each) if each.isascii() else each for each in cluster)
    return rf"\ifdefined\Umathcode {itself}\else{points}\fi{{}}"


def escaped(plain: str) -> str:
    parts: list[str] = []
    for cluster in _clusters(one_line(plain)):
        apart = cluster if cluster in _SPELLINGS else unicodedata.normalize("NFD", cluster)
        part = _letter(apart[0], apart[1:]) or _unsupported(cluster)
        is_ligature = part in ("-", "'", ",") and parts[-1:] == [part]  # as -- is, for a dash
        parts += ["{}", part] if is_ligature else [part]
    return "".join(parts)


def letters_for(defined: Collection[str]) -> dict[str, str]:
    """Each Greek letter by its name, unless the scene has something else called by that letter."""
    return {name: letter for letter, name in GREEK.items() if letter not in defined}


def with_symbols(plain: str, defined: Collection[str]) -> str:
    """Writes `alpha >= 2` as `α ≥ 2`. What stands in quotation marks is a user's, and stays."""
    symbols = letters_for(defined) | {"<=": "≤", ">=": "≥", "!=": "≠", "~=": "≈"}
    return re.sub(r'"[^"]*"|\w+|[<>!~]=', lambda found: symbols.get(found[0], found[0]), plain)


def row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def tabular(columns: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    top = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", row(header), r"\hline"]
    return "\n".join([*top, *map(row, rows), r"\hline", r"\end{tabular}"])
