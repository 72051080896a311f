"""`best`, `aic` and `bic` as terms."""

from __future__ import annotations

from collections.abc import Container, Iterable

from rsacheck.errors import InputError, did_you_mean
from rsacheck.functions.catalogue import BUILT_INS
from rsacheck.model.scenes import CRITERIA, LIKELIHOOD, MAIN
from rsacheck.resolution import dependencies, terms, trials
from rsacheck.resolution.names import Scope
from rsacheck.resolution.terms import Owner, Term
from rsacheck.syntax.tree import Named, Node

_OF_A_SCENE = (
    *(terms.Parameter, terms.DomainRead, terms.DefinitionCall),
    *(terms.AgentRead, terms.AgentName, terms.Best),
)


def scenes_read(*roots: Term) -> list[Owner]:
    """Those whose own entries they name."""
    found: list[Owner] = []
    for term in terms.walk(*roots):
        if isinstance(term, terms.Levelled):
            term = term.at((1,) * len(term.levels))
        if isinstance(term, terms.BuiltInCall):
            found += [term.scene] * term.function.of_scene
        elif isinstance(term, _OF_A_SCENE):
            found.append(term.scene)
    return list(dict.fromkeys(found))


def reads_best(term: Term) -> bool:
    return any(isinstance(part, terms.Best) for part in terms.walk(term))


def best(scope: Scope, node: Node, body: Term) -> Term:
    if reads_best(body):
        raise InputError("best cannot stand inside best", node)
    scenes = scenes_read(body) or [scope.scenes[key] for key in scope.for_bare_names]
    if len(scenes) > 1:
        hint = "name one scene in it, as in best(full.log_likelihood)"
        raise InputError("best is over the fit of one scene, but this reads several", node, hint)
    if not scenes[0].spec.fit:
        hint = "give it one, as in fit: [0 <= alpha <= 20]"
        raise InputError("best needs free parameters, but its scene has no fit", node, hint)
    if isinstance(body, terms.DefinitionCall) and body.name == LIKELIHOOD:
        _refuse_idle_parameters(body)
    return terms.Best(node, scenes[0], body)


def refuse_setting(scene: Owner, names: Container[str]) -> None:
    for each in scene.spec.fit or ():
        if each.parameter in names:
            message = f"{each.parameter} is fitted, so it cannot be set or ranged from outside"
            raise InputError(message, hint="to fix it, extend the scene with a fit without it")


def _refuse_idle_parameters(likelihood: terms.DefinitionCall) -> None:
    """Each would count in `aic`, and is likely to be a slip."""
    for each in likelihood.scene.spec.fit or ():
        if not dependencies.depends_on([likelihood], each.parameter):
            message = f"{each.parameter} is fitted, but the likelihood never reads it"
            read = sorted(dependencies.parameters_read([likelihood]))
            hint = did_you_mean(each.parameter, read) or "remove it from fit"
            raise InputError(message, each.written, hint)


def likelihood(scope: Scope, key: str, node: Node) -> Term:
    found = scope.value(LIKELIHOOD, node, [key])
    if not isinstance(found, terms.DefinitionCall):
        hint = "give it for_each and observe, or define log_likelihood"
        raise InputError("this scene has no log_likelihood to fit", node, hint)
    return found


def trial_count(scene: Owner, node: Node) -> Term:
    """The n of `bic`."""
    if scene.spec.observe is None:
        hint = "use aic, or give the scene for_each and observe"
        raise InputError("bic needs the number of trials, which observe gives", node, hint)
    count = trials.total_weight(scene)
    for each in scene.spec.fit or ():
        if dependencies.depends_on([count], each.parameter):
            message = f"the trials or their weights depend on {each.parameter}, which is fitted"
            raise InputError(message, each.written, "so there is no one number of trials")
    return count


def criterion(scope: Scope, name: str, node: Node, keys: Iterable[str]) -> Term | None:
    """`aic` or `bic`, if that is the name and one of these scenes has a fit, even an empty one."""
    free = {key: scope.scenes[key].spec.fit for key in keys if name in CRITERIA}
    fitted = [key for key in free if free[key]] or [key for key in free if free[key] is not None]
    if not fitted:
        return None
    if len(fitted) > 1 and fitted[0] != MAIN:
        raise InputError(f"several scenes have {name}", node, f"write {fitted[0]}.{name}")
    scene = scope.scenes[fitted[0]]
    each: Term = terms.Literal(node, 2)
    if name == "bic":
        each = terms.BuiltInCall(node, scene, BUILT_INS["log"], (trial_count(scene, node),), {})
    penalty = terms.Product(node, (terms.Literal(node, len(scene.spec.fit or ())), each), ("*",))
    top = likelihood(scope, fitted[0], node)
    top = best(scope, node, top) if scene.spec.fit else top
    return terms.Sum(
        node, (penalty, terms.Product(node, (terms.Literal(node, 2), top), ("*",))), ("", "-")
    )


def is_criterion(term: Term) -> bool:
    """`aic` and `bic` are the only names that resolve to a sum."""
    return isinstance(term, terms.Sum) and isinstance(term.node, Named)


def parts_of_criterion(
    term: terms.Sum,
) -> tuple[Term, Term | None, terms.Best | terms.DefinitionCall]:
    """The number of parameters, that of trials in a `bic`, and the best log-likelihood."""
    (count, each), (_, top) = map(terms.children, term.operands)
    assert isinstance(top, terms.Best | terms.DefinitionCall)
    return count, next(iter(terms.arguments_of(each, "log")), None), top
