"""`best`, `posterior`, `aic` and the other summaries of a fit, as terms."""

from __future__ import annotations

from collections.abc import Container, Iterable

from rsacheck.base.errors import InputError, did_you_mean
from rsacheck.base.values.intervals import Interval
from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.functions.priors import DIRICHLET
from rsacheck.language.functions.statistics import IS_CHOICE, SIZE
from rsacheck.language.model.scenes import CRITERIA, LIKELIHOOD, MAIN
from rsacheck.language.resolution import dependencies, terms, trials
from rsacheck.language.resolution.names import Scope
from rsacheck.language.resolution.terms import Owner, SummaryKind, Term
from rsacheck.language.syntax.tree import Named, Syntax

_OF_A_SCENE = (
    *(terms.Parameter, terms.DomainRead, terms.DefinitionCall),
    *(terms.AgentRead, terms.AgentName, terms.FitSummary),
)


def scenes_read(*roots: Term) -> list[Owner]:
    """The scenes whose own entries the roots name."""
    found: list[Owner] = []
    for term in terms.walk(*roots):
        if isinstance(term, terms.Levelled):
            term = term.at((1,) * len(term.levels))
        if isinstance(term, terms.BuiltInCall):
            found += [term.scene] * term.function.of_scene
        elif isinstance(term, _OF_A_SCENE):
            found.append(term.scene)
    return list(dict.fromkeys(found))


def reads_fit(term: Term) -> bool:
    return any(isinstance(part, terms.FitSummary) for part in terms.walk(term))


def reads_draws(term: Term) -> bool:
    """Whether the term reads anything that draws from a posterior can estimate."""
    kinds = {part.kind for part in terms.walk(term) if isinstance(part, terms.FitSummary)}
    return bool(kinds - {SummaryKind.BEST, SummaryKind.HELD_OUT})


def with_a_likelihood(scope: Scope, keys: Iterable[str]) -> list[str]:
    """Those of these scenes that a bare `log_likelihood` means."""
    found = [key for key in keys if LIKELIHOOD in scope.scenes[key].spec.definitions]
    return [MAIN] if MAIN in found else found


def summary(scope: Scope, node: Syntax, body: Term, kind: SummaryKind) -> terms.FitSummary:
    name = kind.value
    if inner := next((e for e in terms.walk(body) if isinstance(e, terms.FitSummary)), None):
        raise InputError(f"{inner.kind.value} cannot stand inside {name}", node)
    keys = with_a_likelihood(scope, scope.for_bare_names) or scope.for_bare_names
    scenes = scenes_read(body) or [scope.scenes[key] for key in keys]
    if len(scenes) > 1:
        hint = f"name one scene in it, as in {name}(full.log_likelihood)"
        raise InputError(f"{name} is over the fit of one scene, but this reads several", node, hint)
    if not scenes[0].spec.fit:
        hint = "give it one, as in fit: [0 <= alpha <= 20]"
        raise InputError(f"{name} needs free parameters, but its scene has no fit", node, hint)
    for name, value in scenes[0].spec.set_over_fit.items():
        message = f"this scene sets {name}, but inherits a fit that frees it again"
        hint = f"give it a fit of its own: without {name} to keep this value, or with it to fit it"
        raise InputError(message, value, hint)
    is_likelihood = isinstance(body, terms.DefinitionCall) and body.name == LIKELIHOOD
    if is_likelihood and kind is not SummaryKind.POSTERIOR:
        _refuse_idle_parameters(scenes[0], body)
    return terms.FitSummary(node, scenes[0], body, kind)


def refuse_setting(scene: Owner, names: Container[str]) -> None:
    for each in scene.spec.fit or ():
        if each.parameter in names:
            message = f"{each.parameter} is fitted, so it cannot be set or ranged from outside"
            raise InputError(message, hint="to fix it, extend the scene with a fit without it")


def _refuse_idle_parameters(scene: Owner, likelihood: Term) -> None:
    """Refuses a fitted parameter that nothing reads. It would count in `aic`."""
    readers = [likelihood, *dependencies.terms_of_fit(scene)]
    for each in scene.spec.fit or ():
        if not dependencies.depends_on(readers, each.parameter):
            message = f"{each.parameter} is fitted, but the likelihood never reads it"
            read = sorted(dependencies.parameters_read([likelihood]))
            hint = did_you_mean(each.parameter, read) or "remove it from fit"
            raise InputError(message, each.written, hint)


def likelihood(scope: Scope, key: str, node: Syntax) -> Term:
    found = scope.value(LIKELIHOOD, node, [key])
    if not isinstance(found, terms.DefinitionCall):
        hint = "give it for_each and observe, or define log_likelihood"
        raise InputError("this scene has no log_likelihood to fit", node, hint)
    return found


def refuse_fitted_trials(scene: Owner) -> None:
    """Refuses trials or weights that depend on the fit, which would drop the worst trials."""
    count = [trials.total_weight(scene)] if scene.spec.observe else []
    for each in scene.spec.fit or ():
        if dependencies.depends_on(count, each.parameter):
            message = f"the trials or their weights depend on {each.parameter}, which is fitted"
            raise InputError(message, each.written, "so there is no one number of trials")


def free_count(scene: Owner, node: Syntax) -> Term:
    """The k of `aic` and `bic`. An entry of `fit` that allows one value frees nothing."""
    parts: list[Term] = [terms.Literal(node, 0)]
    for each in scene.spec.fit or ():
        if isinstance(each.values, Syntax):
            parts.append(
                terms.BuiltInCall(node, scene, IS_CHOICE, (scene.body(each.values).term,), {})
            )
        elif each.index and not each.values.is_point:
            parts.append(
                terms.BuiltInCall(node, scene, SIZE, (scene.body(each.index.items).term,), {})
            )
        plain = isinstance(each.values, Interval) and not each.values.is_point and not each.index
        totals_one = each.prior is not None and each.prior.family == DIRICHLET.name
        parts[0] = terms.Literal(node, parts[0].value + plain - totals_one)  # type: ignore[union-attr,operator]
    return terms.Sum(node, (*parts,), ("", *["+"] * (len(parts) - 1))) if parts[1:] else parts[0]  # type: ignore[arg-type]


def criterion(scope: Scope, name: str, node: Syntax, keys: Iterable[str]) -> Term | None:
    """`aic` or the like, if that is the name and one of these scenes has a fit, even `[]`."""
    fitted = [key for key in keys if name in CRITERIA and scope.scenes[key].spec.fit is not None]
    if not fitted:
        return None
    key, *others = with_a_likelihood(scope, keys) or fitted
    if others:
        raise InputError(
            f"several scenes could have this {name}", node, f"write {fitted[0]}.{name}"
        )
    if key not in fitted:
        message = f"a bare {name} is the scene's whose log_likelihood is bare, and that has no fit"
        raise InputError(
            message, node, f"give it one, if only fit: [], or write {fitted[0]}.{name}"
        )
    scene, top = scope.scenes[key], likelihood(scope, key, node)
    refuse_fitted_trials(scene)
    if name not in ("aic", "bic"):
        return _of_the_likelihood(scope, node, top, scene, SummaryKind(name))
    each: Term = terms.Literal(node, 2)
    if name == "bic":
        if scene.spec.observe is None:
            hint = "use aic, or give the scene for_each and observe"
            raise InputError("bic needs the number of trials, which observe gives", node, hint)
        count = trials.total_weight(scene)
        each = terms.BuiltInCall(node, scene, BUILT_INS["log"], (count,), {})
    penalty = terms.Product(node, (free_count(scene, node), each), ("*",))
    top = summary(scope, node, top, SummaryKind.BEST) if scene.spec.fit else top
    return terms.Sum(
        node, (penalty, terms.Product(node, (terms.Literal(node, 2), top), ("*",))), ("", "-")
    )


def _of_the_likelihood(
    scope: Scope, node: Syntax, top: Term, scene: Owner, kind: SummaryKind
) -> Term:
    if kind is not SummaryKind.LOG_MARGINAL and scene.spec.observe is None:
        hint = "give the scene for_each and observe, in place of its own log_likelihood"
        raise InputError(f"{kind.value} leaves trials out, but there are none", node, hint)
    if kind is SummaryKind.HELD_OUT and scene.spec.folds is None:
        hint = f"say which trials go together, as in folds: {scene.spec.trial}.person"
        raise InputError("held_out needs the scene's folds", node, hint)
    return (
        summary(scope, node, top, kind)
        if scene.spec.fit
        else terms.FitSummary(node, scene, top, kind)
    )


def is_criterion(term: Term) -> bool:
    """Whether the term is `aic` or `bic`, the only names that resolve to a difference."""
    return isinstance(term, terms.Sum) and isinstance(term.node, Named) and "-" in term.signs


def parts_of_criterion(
    term: terms.Sum,
) -> tuple[Term, Term | None, terms.FitSummary | terms.DefinitionCall]:
    """The number of parameters, that of trials in a `bic`, and the best log-likelihood."""
    (count, each), (_, top) = map(terms.children, term.operands)
    assert isinstance(top, terms.FitSummary | terms.DefinitionCall)
    return count, next(iter(terms.arguments_of(each, "log")), None), top
