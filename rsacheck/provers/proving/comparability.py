"""What `aic` and `bic` need of trials: that they are counted, and the same as a rival's."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from flint import fmpq

from rsacheck.base.errors import InputError
from rsacheck.base.values.kinds import Rational, Value
from rsacheck.base.values.printing import brief
from rsacheck.engines.evaluation.trials import (
    WeightedTrials,
    in_words,
    weighted_trials,
    with_weights,
)
from rsacheck.language.model.scenes import CRITERIA, Settings
from rsacheck.language.resolution import dependencies, fits, terms, trials
from rsacheck.language.resolution.terms import Owner, Term
from rsacheck.provers.proving.ladder import Ladder

_MOST_SPLIT = 0.1  # of the trials


def trials_judged(ladder: Ladder, scene: Owner, settings: Settings) -> WeightedTrials | None:
    """The trials that a scene's likelihood is of, or None if it defines `log_likelihood`."""
    if scene.spec.observe is None:
        return None
    return ladder.climb(lambda model: weighted_trials(model.peers[scene]), settings)


def _weighed(ladder: Ladder, scene: Owner, settings: Settings) -> list[tuple[Value, Rational]]:
    return ladder.climb(lambda model: [*with_weights(model.peers[scene])], settings)


def have_the_same_trials(sides: Sequence[tuple[Ladder, Owner, Settings]]) -> bool:
    if all(scene.spec.observe for _, scene, _ in sides):
        lists = [_weighed(*each) for each in sides]
        identities = [[(id(trial), weight) for trial, weight in each] for each in lists]
        if all(each == identities[0] for each in identities):  # as the rows of one table are
            return True
    first, *others = (trials_judged(*each) for each in sides)
    return all(each == first for each in others)


def why_not_counts(
    ladder: Ladder, scene: Owner, settings: Settings, name: str = "bic"
) -> InputError | None:
    """An error unless the weights are whole, but for a few counts split between two rows."""
    if scene.spec.weight is None:
        return None
    pairs = _weighed(ladder, scene, settings)
    broken = [(trial, fmpq(weight)) for trial, weight in pairs if fmpq(weight).q > 1]
    are_split = all(weight.q == 2 and weight > 1 for _, weight in broken) and not len(broken) % 2
    if not broken or (are_split and len(broken) <= len(pairs) * _MOST_SPLIT):
        return None
    trial, weight = broken[0]
    message = f"{name} counts trials, but {in_words(scene.spec, trial)} has the weight"
    hint = "give each a whole count, or use aic"
    return InputError(f"{message} {brief(weight)}", scene.spec.weight, hint)


def check_criteria(
    ladder: Ladder, claim: Term, settings: Settings, ranged: Collection[str] = ()
) -> None:
    found = [*_criteria(claim, frozenset())]
    counted = (s for t, s, _ in found if isinstance(t, terms.Sum) and fits.parts_of_criterion(t)[1])
    for scene in dict.fromkeys(counted):
        if error := why_not_counts(ladder, scene, settings):
            raise error
    if len(found) < 2 and not any(changed for _, _, changed in found):
        return
    is_in_loop = any(isinstance(each, terms.Comprehension) for each in terms.walk(claim))
    scenes = {scene: term for term, scene, _ in found}
    for term, scene, changed in found if found[1:] or is_in_loop else ():
        count = [trials.total_weight(scene)] if scene.spec.observe else []
        for name in sorted({*changed, *(ranged if len(scenes) > 1 else ())}):
            if dependencies.depends_on(count, name):
                message = f"the trials of {term.node.text} depend on {name}, which varies here"
                hint = "a comparison needs the same trials; set it once, under with"
                raise InputError(message, term.node, hint)
    (first, one), *others = scenes.items()
    own = trials_judged(ladder, first, settings) if others else None
    for scene, term in others:
        if (theirs := trials_judged(ladder, scene, settings)) != own:
            message = f"{one.node.text} and {term.node.text} are not of the same trials"
            raise InputError(message, term.node, _difference(first, own, scene, theirs))


def _criteria(term: Term, changed: frozenset[str]) -> Iterator[tuple[Term, Owner, frozenset[str]]]:
    """Each `aic` or the like in a term, with its scene and the parameters that an `at` sets."""
    if isinstance(term, terms.FitSummary) and term.kind.value in CRITERIA:
        yield term, term.scene, changed
        return
    if isinstance(term, terms.Sum) and fits.is_criterion(term):
        yield term, fits.parts_of_criterion(term)[2].scene, changed
        return
    changed = changed.union(term.settings) if isinstance(term, terms.At) else changed
    for child in terms.children(term):
        yield from _criteria(child, changed)


def _difference(
    first: Owner, own: WeightedTrials | None, second: Owner, theirs: WeightedTrials | None
) -> str:
    if own is None or theirs is None:
        return (
            "one scene defines its own log_likelihood, so it has no trials to match; give both "
            "an observe, or compare their best(log_likelihood)"
        )
    key = next(each for each in (*own, *theirs) if own.get(each) != theirs.get(each))
    spec = first.spec if key in own else second.spec
    trial = (own if key in own else theirs).examples[key]
    weights = (brief(each.get(key, 0)) for each in (own, theirs))
    return "{} has weight {} in the first and {} in the second".format(
        in_words(spec, trial), *weights
    )
