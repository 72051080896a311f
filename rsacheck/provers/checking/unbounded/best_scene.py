"""`best` under `for_scenes`: a value is the best once a law says that no scene has a greater."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rsacheck.arithmetic.rebuilding import expression_for
from rsacheck.base.errors import InputError, Undecided
from rsacheck.base.values.kinds import INFINITY, NUMBER, UNKNOWN
from rsacheck.base.values.printing import describe
from rsacheck.language.model.findings import Finding
from rsacheck.language.resolution import dependencies
from rsacheck.language.syntax import tree
from rsacheck.language.syntax.source import Scalar
from rsacheck.language.syntax.tree import Syntax
from rsacheck.provers.checking.outcomes import Outcome
from rsacheck.provers.evidence.viewpoint import Viewpoint
from rsacheck.provers.proving.ladder import Decision, Rung, read, refuse_vacuous

# Checks a finding in all of its scenes.
Law = Callable[[Finding], list[Outcome]]


def bests_in(claim: Syntax) -> list[tree.Call]:
    return [
        e for e in tree.walk(claim) if isinstance(e, tree.Call) and e.name == "best" and not e.scene
    ]


def _refuse_outer_settings(claim: Syntax) -> None:
    for outer in tree.walk(claim):
        is_setting = isinstance(outer, tree.Call) and outer.name in ("at", "limit", "integral")
        if (is_setting or isinstance(outer, tree.Comprehension)) and (inner := bests_in(outer)):
            message = "best over scenes cannot stand inside a loop, an at or a limit"
            raise InputError(message, inner[0], "put that inside best")


def _value_as_text(view: Viewpoint, body: Syntax) -> str:
    task = partial(read, view.ladder.compile(body), body)
    value = view.ladder.climb(task, view.settings, (Rung.FORMS, Rung.FINE_FORMS))
    if not isinstance(value, NUMBER):
        raise InputError(f"best needs a number, but this is {describe(value)}", body)
    if value is INFINITY or type(value) is float:
        raise InputError("this is infinite in some scene, so it has no largest value", body)
    return expression_for(+value if isinstance(value, int) else value)


def _constant(text: str, like: Syntax) -> Syntax:
    """It stands where `like` does, in messages."""
    from rsacheck.provers.checking.unbounded.variants import expression

    return expression(text, like.home)


def _largest(law: Law, finding: Finding, best: tree.Call) -> tuple[str, Outcome | None, Outcome]:
    """The value, the outcome that has a scene which reaches it, and that of the last law."""
    if len(best.arguments) != 1 or best.keywords or best.givens or bests_in(best.arguments[0]):
        raise InputError("best takes one expression, with no best in it", best)
    body, value, leader = best.arguments[0], "log(0)", None
    while True:
        bound = tree.Comparison((body, _constant(value, best)), ("<=",))
        tree.placed(bound, best.origin, best.start, best.end).home = best.home
        [found] = law(replace(finding, claims=(bound,)))
        if found.decision.truth is not False or found.view is None:
            return value, leader, found
        value, leader = _value_as_text(found.view, body), found


def with_best_scenes(law: Law, finding: Finding, claim: Syntax) -> Outcome:
    assert finding.bounds is not None and isinstance(claim.origin, Scalar)
    bests, text = bests_in(claim), claim.origin.text[claim.start : claim.end]
    if finding.ranges or finding.bounds.examples or finding.bounds.priors:
        hint = "remove for_all, examples and priors"
        raise InputError("best is over finitely many scenes, at one setting", bests[0], hint)
    _refuse_outer_settings(claim)
    reached: list[tuple[str, Outcome]] = []
    for best in sorted(bests, key=lambda each: -each.start):
        try:
            value, leader, last = _largest(law, finding, best)
        except Undecided as why:
            return Outcome(claim, Decision(UNKNOWN, "", {}, reason=str(why)), None)
        if last.decision.truth is UNKNOWN or last.decision.observed or leader is None:
            reason = last.decision.reason or f"{best.text} has no exact, finite value"
            return Outcome(claim, Decision(UNKNOWN, "", {}, reason=reason), None)
        refuse_vacuous(last.decision)
        text = f"{text[: best.start - claim.start]}({value}){text[best.end - claim.start :]}"
        reached.insert(0, (f"{best.text} = {value}, reached {leader.preface}", leader))
    [found] = law(replace(finding, claims=(_constant(text, claim),)))
    is_of_a_scene = found.view and dependencies.scenes_touched(
        [found.view.ladder.resolve(found.claim)]
    )
    if not is_of_a_scene:
        found = Outcome(claim, found.decision, None, "; ".join(words for words, _ in reached))
    found.witness = reached[0][1].counterexample
    found.argument = lambda: [
        f"{words}, and it is no greater {last.preface}." for words, _ in reached
    ]
    return found
