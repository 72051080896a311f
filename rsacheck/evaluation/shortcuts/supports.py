"""Finds where an expression can be other than 0, so that a loop or a row can skip the rest.

A *support* for a variable is a set of values. At any other member of the variable's domain, the
expression is exactly 0 or false, with no error and no read of an empty row.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING

from rsacheck.evaluation.calls import own_entry
from rsacheck.evaluation.domains import Domain, Trie
from rsacheck.evaluation.functions.registry import as_list
from rsacheck.evaluation.names import with_level
from rsacheck.evaluation.shortcuts.narrowing import Support
from rsacheck.limits import clock
from rsacheck.numbers.arithmetic import is_zero
from rsacheck.syntax import tree
from rsacheck.syntax.tree import Node
from rsacheck.values import STOP, Value

if TYPE_CHECKING:
    from rsacheck.evaluation.compiler import Compiler, Frame
    from rsacheck.evaluation.model import Model

SHORTEST_WORTH_NARROWING = 10
_MOST_NESTED_CALLS = 4


def domain_of_loop(compiler: Compiler, items: Node) -> str | None:
    """The domain whose members a loop is known to take, in order."""
    if isinstance(items, tree.Name) and items.name not in compiler.slots:
        return items.name if items.name in ("worlds", "utterances") else None
    return "utterances" if _is_built_in(compiler, items, "completions") else None


def _is_built_in(compiler: Compiler, node: Node, name: str) -> bool:
    spec = compiler.scope.specs[compiler.scope.home]
    if not isinstance(node, tree.Call) or node.name != name or node.keywords or node.scene:
        return False
    return name not in spec.language_models and own_entry(spec, name, compiler.standard) is None


class Finder:
    """Compiles supports for one variable. The expressions are known to compile."""

    def __init__(self, compiler: Compiler, variable: str, domain: str, depth: int = 0) -> None:
        self.compiler, self.variable, self.domain, self.depth = compiler, variable, domain, depth

    def _is_variable(self, node: Node) -> bool:
        return isinstance(node, tree.Name) and node.name == self.variable

    def _is_fixed(self, node: Node) -> bool:
        return self.variable not in tree.free_names(node)

    def support(self, node: Node) -> Support | None:
        match node:
            case tree.Constant():
                return (lambda frame: ()) if is_zero(node.value) else None
            case tree.Comparison(operators=(">",), operands=(left, tree.Constant() as right)):
                return self.support(left) if is_zero(right.value) else None
            case tree.Product() if set(node.operators) == {"*"}:
                return self._product(node.operands)
            case tree.Conditional() if self._is_fixed(node.condition):
                return self._conditional(node)
            case tree.Call():
                return self._call(node)
        return None

    def _product(self, factors: Sequence[Node]) -> Support | None:
        """A product stops at its first 0, so only the factors before that must be defined."""
        first, *rest = factors
        is_prior = _is_built_in(self.compiler, first, "prior") and self.domain == "worlds"
        if not (rest and is_prior and [*map(self._is_variable, first.children())] == [True]):
            return self.support(first)
        inner = self.support(rest[0])
        if inner is None:
            return None
        return lambda frame: inner(frame) if frame[0].semantics.priors.get(()) else None

    def _conditional(self, node: tree.Conditional) -> Support | None:
        then, otherwise = self.support(node.then), self.support(node.otherwise)
        if then is None and otherwise is None:
            return None
        condition = self.compiler.condition(node.condition)

        def choose(frame: Frame) -> Collection[Value] | None:
            branch = then if condition(frame) else otherwise
            return branch(frame) if branch else None

        return choose

    def _call(self, node: tree.Call) -> Support | None:
        compiler = self.compiler
        if _is_built_in(compiler, node, "meaning") and len(node.arguments) == 2:
            return self._meaning(*node.arguments)
        match node.arguments:
            case [tree.Comprehension(loops=[loop]) as inner] if not loop.conditions:
                if _is_built_in(compiler, node, "any"):
                    return self._any(loop, inner.element)
                if _is_built_in(compiler, node, "product"):
                    return self._along_the_trie(loop, inner.element)
        return self._definition(node)

    def _meaning(self, text: Node, world: Node) -> Support | None:
        if self.domain == "worlds" and self._is_variable(world) and self._is_fixed(text):
            texts = self.compiler.compile(text)

            def worlds(frame: Frame) -> Collection[Value] | None:
                said = texts(frame)
                return frame[0].semantics.meanings.get((said,)) if type(said) is str else None

            return worlds
        if self.domain == "utterances" and self._is_variable(text) and self._is_fixed(world):
            code = self.compiler.compile(world)
            return lambda frame: _true_utterances(frame[0], code(frame))
        return None

    def _any(self, loop: tree.Loop, element: Node) -> Support | None:
        if (
            self.variable in loop.variables
            or len(loop.variables) > 1
            or not self._is_fixed(loop.items)
        ):
            return None
        items = self.compiler.compile(loop.items)
        with self.compiler.binding(loop.variables) as slot:
            inner = self.support(element)
        if inner is None:
            return None

        def union(frame: Frame) -> Collection[Value] | None:
            found: set[Value] = set()
            for item in as_list(items(frame)):
                frame[slot] = item
                part = inner(frame)
                if part is None:
                    return None
                found.update(part)
            return found

        return union

    def _along_the_trie(self, loop: tree.Loop, element: Node) -> Support | None:
        """`product(… for prefix, word in steps(append(u, STOP)))` is 0 below its first 0."""
        if self.domain != "utterances" or len(loop.variables) != 2 or not self._is_fixed(element):
            return None
        if self.variable in loop.variables or not _is_built_in(self.compiler, loop.items, "steps"):
            return None
        [text] = loop.items.children()
        stopped = _is_built_in(self.compiler, text, "append") and text.children()[1].text == STOP
        if stopped:
            text = text.children()[0]
        if not self._is_variable(text) or STOP in self.compiler.slots:
            return None
        with self.compiler.binding(loop.variables) as slot:
            factor = self.compiler.compile(element)

        def walk(frame: Frame) -> Collection[Value] | None:
            def is_live(node: Trie, word: Value) -> bool:
                frame[slot : slot + 2] = node.prefix, word
                return not is_zero(frame[0].numbers.number(factor(frame)))

            return _reached(frame[0].domain("utterances"), is_live)

        return walk

    def _definition(self, node: tree.Call) -> Support | None:
        """A definition that is passed the variable as it is has its body's support."""
        compiler = self.compiler
        spec = compiler.scope.specs[compiler.scope.home]
        name = with_level(compiler, node.name, node)
        found = own_entry(spec, name, compiler.standard)
        places = [place for place, each in enumerate(node.arguments) if not self._is_fixed(each)]
        if not found or found.outcome_count or node.givens or self.depth >= _MOST_NESTED_CALLS:
            return None
        fits = len(node.arguments) == len(found.variables) and not node.keywords
        if not fits or len(places) != 1 or not self._is_variable(node.arguments[places[0]]):
            return None
        place, domain, depth = places[0], self.domain, self.depth + 1
        arguments = compiler.together(node.arguments)

        def inside(frame: Frame) -> Collection[Value] | None:
            body = frame[0].scene.program.support(name, place, domain, depth)
            return body.run(frame[0], arguments(frame)) if body else None

        return inside


def _reached(utterances: Domain, is_live: Callable[[Trie, Value], bool]) -> list[Value] | None:
    """The utterances all of whose words are live after the ones before."""
    if len(utterances.members) < SHORTEST_WORTH_NARROWING or not utterances.is_plain_text:
        return None
    found: list[Value] = []
    pending = [utterances.trie]
    while pending:
        clock.check()
        node = pending.pop()
        for word, child in node.branches.items():
            if word == STOP:
                found += child.completions
            elif is_live(node, word):
                pending.append(child)
    return found


def _true_utterances(model: Model, world: Value) -> frozenset[Value] | None:
    semantics, utterances = model.semantics, model.domain("utterances")
    world = model.member(model.domain("worlds"), world)
    if world not in semantics.true_utterances:
        rows = {word: semantics.meanings.get((word,)) for word in utterances.words}
        if model.engine.stack.empty_row:  # once remembered, the support would not tell of it
            return None
        found = _reached(utterances, lambda node, word: world in rows[word])
        # An utterance with an entry of its own does not take its meaning from its words.
        own = filter(utterances.has, (*model.scene.spec.lexicon, *model.attribute_words()))
        semantics.true_utterances[world] = None if found is None else frozenset((*found, *own))
    return semantics.true_utterances[world]
