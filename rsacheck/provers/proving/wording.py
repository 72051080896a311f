"""Whether a claim can tell how its utterances are worded. In doubt, the answer is yes.

If it cannot, an utterance is only the set of worlds that it is true of, so many languages are one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import assert_never

from rsacheck.language.functions.catalogue import BUILT_INS
from rsacheck.language.resolution import dependencies, terms
from rsacheck.language.resolution.program import Program
from rsacheck.language.resolution.terms import Term
from rsacheck.language.syntax import tree

# Beside folds and those that only calculate. `cost` is here since the scene must have none.
_BLIND_FUNCTIONS = frozenset(
    ["meaning", "cost", "prior", "argmax", "entropy", "kl", "max", "mean", "min", "range"]
)


def ignores_wording(programs: Sequence[Program], claims: Sequence[Term]) -> bool:
    """The claims must be indifferent to renaming, so that no utterance is written out."""
    roots = [*claims]
    for program in programs:
        spec = program.spec
        if spec.cost or spec.attributes:
            return False
        # A scene is checked against these, whatever the claims read.
        roots += program.domain_terms
        own = (name for name in ("meaning", "cost", "prior") if name in spec.definitions)
        roots += (program.function(name).term for name in own)
    return all(map(_is_blind, dependencies.reach(roots)))


def _is_blind(term: Term) -> bool:
    """Only a function can look inside a text, and only some domains list its pieces."""
    match term:
        case terms.BuiltInCall(function=function):
            return bool(function.elementwise or function.fold) or function.name in _BLIND_FUNCTIONS
        case terms.DomainRead():
            return term.name in ("worlds", "utterances", *term.scene.spec.domains)
        case terms.Levelled():  # as in greedy(S{k}_word, w), whose call is not among its parts
            return not (isinstance(term.node, tree.Call) and term.node.name in BUILT_INS)
        case terms.Invalid():  # it hides its arguments, and may be valid at another level
            return False
        case terms.Limit() | terms.Integral():
            return False
        case terms.Data() | terms.LanguageModelRead() | terms.FitSummary():
            return False
        case terms.AgentName() | terms.AgentRead() | terms.DefinitionCall():
            return True
        case terms.Literal() | terms.Pi() | terms.Local() | terms.Parameter():
            return True
        case terms.Agreed() | terms.At() | terms.If() | terms.Cases():
            return True
        case terms.ListOf() | terms.Comprehension() | terms.Field() | terms.Index():
            return True
        case terms.Not() | terms.Logic() | terms.Comparison():
            return True
        case terms.Sum() | terms.Product() | terms.Power():
            return True
    assert_never(term)
