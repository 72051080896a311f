"""An experiment's likelihood as a term."""

from __future__ import annotations

from rsacheck.base.errors import InputError
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.functions.declaration import BuiltIn
from rsacheck.language.functions.statistics import TRIAL_WEIGHT
from rsacheck.language.model.scenes import SceneSpec
from rsacheck.language.resolution import terms
from rsacheck.language.resolution.terms import Owner, Term, Variable


def check_keys(spec: SceneSpec) -> None:
    if spec.observe and not spec.for_each:
        hint = 'list them, as in "for_each: trial in trials"'
        raise InputError("observe is about each trial, but there are none", spec.observe, hint)
    if spec.compare and not spec.for_each:
        hint = 'list them, as in "for_each: trial in trials"'
        message = "compare is about each trial, but there are none"
        raise InputError(message, spec.compare.people, hint)
    if spec.folds and not spec.observe:
        raise InputError("folds divides trials, so it needs for_each and observe", spec.folds)
    if spec.weight and not (spec.observe or spec.ends_observe):
        raise InputError("this weight would be ignored, since there is no observe", spec.weight)


def _call(scene: Owner, function: BuiltIn, argument: Term) -> Term:
    return terms.BuiltInCall(argument.node, scene, function, (argument,), {})


def in_each_trial(scene: Owner, body: Term, items: Term | None = None) -> terms.Comprehension:
    """A term that lists the body's value in each of the scene's trials, or in `items`."""
    for_each = scene.spec.for_each
    assert for_each is not None
    each = terms.Local(for_each.written, Variable(for_each.variable))
    loop = terms.Loop((each.variable,), items or scene.body(for_each.items).term, ())
    inside = terms.At(body.node, body, {for_each.variable: each})
    return terms.Comprehension(body.node, (loop,), inside)


def weight(scene: Owner) -> Term:
    spec = scene.spec
    assert spec.for_each is not None
    if spec.weight is None:
        return terms.Literal(spec.observe or spec.for_each.written, 1)
    return _call(scene, TRIAL_WEIGHT, scene.body(spec.weight).term)


def total_weight(scene: Owner) -> Term:
    return _call(scene, BUILT_INS["sum"], in_each_trial(scene, weight(scene)))


def log_probability(scene: Owner) -> Term:
    assert scene.spec.observe is not None
    return _call(scene, BUILT_INS["log"], scene.body(scene.spec.observe).term)


def summed(scene: Owner, items: Term | None = None) -> Term:
    """The weighted sum of the trials' log-probabilities. A trial of weight 0 is skipped."""
    each = log_probability(scene)
    if scene.spec.weight is not None:
        each = terms.Product(each.node, (weight(scene), each), ("*",))
    return _call(scene, BUILT_INS["sum"], in_each_trial(scene, each, items))


def log_likelihood(scene: Owner) -> Term:
    observe, written, total = scene.spec.observe, scene.spec.weight, summed(scene)
    assert observe is not None and scene.spec.for_each is not None
    place = written or scene.spec.for_each.written
    counted = total_weight(scene), terms.Literal(place, 0)
    has_any = terms.Comparison(place, counted, (terms.Link(">"),))
    nothing = InputError("there is no trial with a weight above 0", place)
    return terms.If(observe, has_any, total, terms.Invalid(place, nothing))
