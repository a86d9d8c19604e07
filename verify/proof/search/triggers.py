"""Find the instances of axioms and lemmas that bear on a term, by triggers as in SMT solvers.

A trigger is a pattern that holds all the variables of a rule. It is read off a conclusion:

    equation      each letter on its left side, as A^-1 in A A^-1 = I; or else that whole product
    inequality    each letter on either side
    property      the letter that is said to be invertible or positive, as exp(A)
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice, product

from verify.language import build as b
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.node import Node, subtrees
from verify.language.sizes import Size
from verify.proof.checker.rules.book import Rejected, Rule
from verify.proof.search.algebra import Algebra, turned
from verify.proof.search.facts import Citation
from verify.proof.search.polynomials import untransposed

MAX_MATCHES = 4
Binding = dict[Node, Node]
Trigger = tuple[str, tuple[Node, ...], Node]  # a rule's name, its variables, and a pattern


class Triggers:
    def __init__(self, algebra: Algebra, rules: Mapping[str, Rule]) -> None:
        self.algebra, self._index = algebra, _index(tuple(rules.items()))

    def matching(self, relation: str, term: Node) -> Iterator[Citation]:
        """The instances that say "equal", "le", "invertible", "psd" or "pd" of the term."""
        for name, variables, pattern in self._index.get((relation, term.op), ()):
            for binding in islice(self._match_arguments(pattern, term, {}), MAX_MATCHES):
                yield name, *map(binding.__getitem__, variables)

    def matching_product(self, factors: Sequence[Node]) -> Iterator[Citation]:
        """The equations for a product that starts with these letters."""
        for head in dict.fromkeys([untransposed(factors[0]).op, "symbol"]):
            for name, variables, pattern in self._index.get(("product", head), ()):
                if len(parts := _operands(pattern, "mul")) <= len(factors):
                    for binding in islice(self._match_each(parts, factors, {}), MAX_MATCHES):
                        yield name, *map(binding.__getitem__, variables)

    def _match(self, pattern: Node, term: Node, binding: Binding) -> Iterator[Binding]:
        if pattern in binding:
            if self.algebra.expand(binding[pattern]) == self.algebra.expand(term):
                yield binding
        elif pattern.op in ("symbol", "size"):
            yield binding | {pattern: term}
        elif pattern.op == "transpose":
            yield from self._match(pattern.args[0], turned(term), binding)
        elif (term := self.algebra.tidy(term)).op == pattern.op:
            yield from self._match_arguments(pattern, term, binding)

    def _match_arguments(self, pattern: Node, term: Node, binding: Binding) -> Iterator[Binding]:
        if pattern.op in ("mul", "add"):
            yield from self._match_runs(term.op, _operands(pattern, term.op), term.args, binding)
            return
        patterns, terms = [], []
        for wanted, found in zip(pattern.args, term.args, strict=False):
            if isinstance(wanted, Size) and wanted.names:
                wanted, found = b.size(wanted), b.size(found)
            if isinstance(wanted, Node):
                patterns.append(wanted)
                terms.append(found)
            elif wanted != found:
                return
        yield from self._match_each(patterns, terms, binding)

    def _match_each(
        self, patterns: Sequence[Node], terms: Sequence[Node], binding: Binding
    ) -> Iterator[Binding]:
        if not patterns:
            yield binding
            return
        for extended in self._match(patterns[0], terms[0], binding):
            yield from self._match_each(patterns[1:], terms[1:], extended)

    def _match_runs(
        self, op: str, patterns: Sequence[Node], terms: Sequence[Node], binding: Binding
    ) -> Iterator[Binding]:
        """Match up to associativity: each pattern takes a run of neighbouring operands."""
        first, *others = patterns
        for cut in range(1, len(terms) - len(others) + 1) if others else [len(terms)]:
            self.algebra.budget.spend(1)
            run = Node(op, *terms[:cut]) if cut > 1 else terms[0]
            for extended in self._match(first, run, binding):
                if run.is_scalar or not first.is_scalar:
                    rest = self._match_runs(op, others, terms[cut:], extended)
                    yield from rest if others else [extended]


@cache
def _index(rules: tuple[tuple[str, Rule], ...]) -> dict[tuple[str, str], list[Trigger]]:
    """The triggers, by their relation and their leading operator."""
    index = defaultdict(list)
    for name, rule in rules:
        for key, trigger in _triggers(name, rule):
            index[key].append(trigger)
    return index


@cache
def _triggers(name: str, rule: Rule) -> list[tuple[tuple[str, str], Trigger]]:
    """Found by applying the rule to variables. A scalar is tried as a symbol, then as a size."""
    choices = [
        [b.symbol(f"?{i}", *(1 if side == "1" else side for side in shape))]
        + [b.size(f"?{i}")] * (shape == "11")
        for i, shape in enumerate(rule.shapes)
    ]
    for variables in product(*choices):
        with suppress(Rejected, ShapeMismatch, Unsupported):
            conclusions = b.conjuncts(rule(*variables).conclusion)
            found = dict.fromkeys(x for part in conclusions for x in _patterns(part, variables))
            return [(key, (name, variables, pattern)) for key, pattern in found]
    return []


def _patterns(statement: Node, variables: Sequence[Node]) -> Iterator[tuple[tuple[str, str], Node]]:
    def is_trigger(term: Node) -> bool:
        parts = {
            b.size(arg) if isinstance(arg, Size) else arg
            for node in subtrees(term)
            for arg in node.args
        }
        return term.op not in ("mul", "add") and parts.issuperset(variables)

    relation, left = statement.op, statement.children[0]
    if relation in ("invertible", "psd", "pd") and is_trigger(left):
        yield (relation, left.op), left
    elif relation in ("equal", "le", "lt"):
        sides = [left] if relation == "equal" else statement.children
        letters = [x for side in sides for x in _operands(side, "mul", "add", "transpose")]
        for letter in filter(is_trigger, letters):
            yield ("equal" if relation == "equal" else "le", letter.op), letter
        rigid = any(letter.op != "symbol" for letter in letters) and is_trigger(left.T)
        if relation == "equal" and left.op == "mul" and rigid and not any(map(is_trigger, letters)):
            yield ("product", letters[0].op), left


def _operands(node: Node, *ops: str) -> list[Node]:
    if node.op not in ops:
        return [node]
    return [operand for child in node.children for operand in _operands(child, *ops)]
