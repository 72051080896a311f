"""Whether Lean's kernel can compute a claim: a run in the prelude's arithmetic, counting its work.

It decides which findings to export, and at which levels. None of its values reaches the Lean file.
"""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Mapping, Sequence

from rsacheck.arithmetic.precision import precision
from rsacheck.base.caching import by_identity
from rsacheck.base.values.cells import KeyedRows
from rsacheck.base.values.identity import has_lookalikes
from rsacheck.base.values.kinds import TEXT, Text, Value, Verbatim
from rsacheck.base.values.printing import spelling_of, text_of
from rsacheck.base.values.texts import tokens
from rsacheck.engines.evaluation.calls import whole_levels
from rsacheck.engines.evaluation.compiler import Compiler
from rsacheck.engines.evaluation.frames import Code, Frame
from rsacheck.engines.evaluation.library import Library
from rsacheck.engines.evaluation.model import Engine
from rsacheck.engines.evaluation.scene import ReadyScene
from rsacheck.language.functions.arguments import as_integer, as_list
from rsacheck.language.model.scenes import Settings
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Term, Variable
from rsacheck.provers.proving.ladder import Ladder, read_claim
from rsacheck.tools.lean.expressions import Levels, keyed_rows
from rsacheck.tools.lean.numbers import BITS, LeanNumbers
from rsacheck.tools.lean.source import LOOKALIKES, LeftOut

_READ_SPELLING = ("length", "split", "join")
# Python does these in a step or so, and Lean item by item or pair by pair.
_LENGTHY = ("choose", "spearman", "unique", "range", "grid", "subsets", "phrases")
_STEPS_AN_ITEM = 8
_LIKE_A_NUMBER = re.compile(r"(?=.*[0-9])[0-9+\-./eE]+")


@by_identity
class KernelWork:
    steps: int
    rows: frozenset[Hashable]  # which other claims may share
    levels: Levels


class _RehearsalEngine(Engine):
    numbers: LeanNumbers

    def __init__(self, scenes: Mapping[str, ReadyScene]) -> None:
        # Lean reads no weight that the claim does not, and it reads every zero.
        super().__init__(scenes, LeanNumbers(), skips_zeros=False, checks_weights=False)
        self.levels: Levels = {}

    def are_two_words(self, left: Text, right: Text) -> bool:
        if super().are_two_words(left, right):
            raise LeftOut(LOOKALIKES)
        return False


class _CountingCompiler(Compiler):
    def compile(self, term: Term) -> Code:
        code = super().compile(term)
        if isinstance(term, terms.Literal | terms.Parameter):
            return code
        if isinstance(term, terms.Levelled):
            code = self._noting_levels(term, code)
        if isinstance(term, terms.BuiltInCall) and term.function.name in _READ_SPELLING:
            code = self._checking_spelling(term, code)
        if isinstance(term, terms.BuiltInCall) and term.function.name in _LENGTHY:
            code = self._counting_items(term, code)
        if isinstance(term, terms.Index) and keyed_rows(term) is None:
            code = self._refusing_keyed_tables(term, code)

        def counted(frame: Frame) -> Value:
            frame[0].numbers.count()
            return code(frame)

        return counted

    def _noting_levels(self, term: terms.Levelled, code: Code) -> Code:
        levels = self.together(term.levels)

        def noted(frame: Frame) -> Value:
            found = whole_levels(frame[0].numbers, levels(frame))
            frame[0].engine.levels.setdefault(term, set()).add(found)
            return code(frame)

        return noted

    def _counting_items(self, term: terms.BuiltInCall, code: Code) -> Code:
        name, signature = term.function.name, term.function.signature
        arguments = self.together(signature.bind(*term.arguments, **term.keywords).args)

        def charged(frame: Frame) -> Value:
            result, numbers = code(frame), frame[0].numbers
            if name == "choose":
                n, k = (as_integer(numbers, each, name) for each in arguments(frame))
                numbers.count(_STEPS_AN_ITEM * 2 * max(0, min(k, n - k)))
            elif name in ("spearman", "unique"):
                numbers.count(3 * len(as_list(arguments(frame)[0])) ** 2)
            else:
                numbers.count(_STEPS_AN_ITEM * len(as_list(result)))
            lengths = (
                (len(as_list(each)) for each in arguments(frame)) if name == "phrases" else None
            )
            if lengths and math.prod(lengths) != len(as_list(result)):
                raise LeftOut("Lean's phrases would list a text twice")
            return result

        return charged

    def _refusing_keyed_tables(self, term: terms.Index, code: Code) -> Code:
        tables = (table for scene in term.scenes for table in scene.spec.data.values())
        if not any(isinstance(table.rows, KeyedRows) for table in tables):
            return code
        items = self.compile(term.items)

        def checked(frame: Frame) -> Value:
            if isinstance(items(frame), KeyedRows):
                raise LeftOut("no translation: a table with a key is passed as a value")
            return code(frame)

        return checked

    def _checking_spelling(self, term: terms.BuiltInCall, code: Code) -> Code:
        arguments = self.together(terms.children(term))
        name = term.function.name

        def checked(frame: Frame) -> Value:
            result = code(frame)
            for each in (*arguments(frame), *([] if name == "length" else [result])):
                for text in each if isinstance(each, tuple) else (each,):
                    _require_plain_spelling(name, text)
                    frame[0].numbers.count(len(spelling_of(text)))
            return result

        return checked


def _require_plain_spelling(function: str, text: Value) -> None:
    """Lean keeps a number's value and not its spelling, so it reads and writes 7, and not 07."""
    if isinstance(text, Verbatim):
        raise LeftOut(LOOKALIKES)
    for word in tokens(text) if isinstance(text, TEXT) else ():
        written = spelling_of(word)
        if _LIKE_A_NUMBER.fullmatch(written) and not (
            written.isdigit() and written == text_of(word)
        ):
            raise LeftOut(f"no translation: {function} of a number such as {written}")


class _CountingLibrary(Library):
    def compiler(self, variables: Sequence[Variable]) -> Compiler:
        return _CountingCompiler(self.program, variables)


def rehearse(ladder: Ladder, claims: Sequence[Term], settings: Settings) -> KernelWork:
    """Raises `LeftOut` if the claims need a tie that Lean cannot show, or too much work."""
    home = ladder.scope.home
    stage = _RehearsalEngine({key: _uncached_copy(scene) for key, scene in ladder.scenes.items()})
    if {"true", "1"} <= stage.words or {"false", "0"} <= stage.words:
        raise LeftOut(LOOKALIKES)
    with precision(BITS):
        for claim in claims:
            compiled = _CountingCompiler(ladder.scope.scenes[home], ()).finish(claim)
            read_claim(compiled, claim.node, stage.model(home, settings))
    rows: set[Hashable] = set()
    for key, model in stage.models.items():
        if any(has_lookalikes(domain.members) for domain in model.shape.domains.values()):
            raise LeftOut(LOOKALIKES)
        stage.numbers.count(sum(len(domain.members) for domain in model.shape.domains.values()))
        for name, agent in model.agents.items():
            rows.update((key, name, givens) for givens in agent.rows.values)
    return KernelWork(stage.numbers.steps, frozenset(rows), stage.levels)


def _uncached_copy(scene: ReadyScene) -> ReadyScene:
    """A copy of the scene with nothing cached, since Lean must compute the domains too."""
    fresh = ReadyScene(scene.spec, _CountingLibrary(scene.program))
    fresh.names, fresh.words, fresh.has_own_tables = scene.names, scene.words, False
    return fresh
