"""Find the instances of axioms and lemmas that bear on a term, by triggers as in SMT solvers.

A trigger is a pattern that holds all the variables of a rule. It is read off a conclusion:

    equation      each letter on its left side, as A^-1 in A A^-1 = I; or else that whole product
    inequality    each letter on either side
    property      the letter that is said to be invertible or positive, as exp(A)
    uniqueness    an equation f(A) = X for a variable X, where the goal can be solved for f(A)
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cache
from itertools import islice, product

from verify.language import build as b
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.node import Node, subtrees
from verify.language.sizes import Size
from verify.proof.checker.rule import Rejected, Rule
from verify.proof.search.algebra import Algebra, transpose_of
from verify.proof.search.facts import Application
from verify.proof.search.polynomials import untransposed

MAX_MATCHES = 4
PROPERTIES = ("invertible", "psd", "pd")
Key = tuple[str, str]  # how a trigger is used, and its leading operator
Binding = dict[Node, Node]
Trigger = tuple[str, tuple[Node, ...], Node]  # a rule's name, its variables, and a pattern


class Triggers:
    """The `guided` rules are used only backwards, since a strategy chooses their terms."""

    def __init__(self, algebra: Algebra, rules: Mapping[str, Rule], guided: Set[str]) -> None:
        self.algebra, self._index = algebra, _index(tuple(rules.values()), frozenset(guided))

    def matching(self, use: str, term: Node, head: str = "") -> Iterator[Application]:
        """The instances that say "equal", "le", "invertible", "psd" or "pd" of the term."""
        for name, variables, pattern in self._index.get((use, head or term.op), ()):
            if use == "product":  # the pattern need only match the first factors
                bindings = self._match_each(_operands(pattern, "mul"), term.args, {})
            else:
                bindings = self._match_arguments(pattern, term, {})
            for binding in islice(bindings, MAX_MATCHES):
                yield name, *map(binding.__getitem__, variables)

    def matching_product(self, factors: Sequence[Node]) -> Iterator[Application]:
        """The equations for a product that starts with these letters."""
        for head in dict.fromkeys([untransposed(factors[0]).op, "symbol"]):
            if ("product", head) in self._index:
                yield from self.matching("product", b.mul(factors), head)

    def characterising(self, zero: Node) -> Iterator[Application]:
        """The uniqueness rules for each letter that the equation `zero` = 0 can be solved for."""
        algebra = self.algebra
        for (scalars, word), value in algebra.expand(zero).items():
            letter = b.mul(algebra.trees(scalars + word))
            if ("unique", letter.op) in self._index and letter.shape == zero.shape:
                solution = algebra.normalise(letter - algebra.number_tree(1 / value) * zero)
                yield from self.matching("unique", b.equal(letter, solution), letter.op)

    def _match(self, pattern: Node, term: Node, binding: Binding) -> Iterator[Binding]:
        if pattern in binding:
            if self.algebra.expand(binding[pattern]) == self.algebra.expand(term):
                yield binding
        elif pattern.op in ("symbol", "size"):
            yield binding | {pattern: term}
        elif pattern.op == "transpose":
            yield from self._match(pattern.args[0], transpose_of(term), binding)
        else:
            as_written = term.op == pattern.op and _is_letter(term)
            if as_written or (term := self.algebra.normalise(term)).op == pattern.op:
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
        for extended in self._match(patterns[0], terms[0], binding) if terms else ():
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
def _index(rules: tuple[Rule, ...], guided: frozenset[str]) -> dict[Key, list[Trigger]]:
    index = defaultdict(list)
    for rule in rules:
        for key, trigger in _triggers(rule):
            if rule.name not in guided or key[0] in PROPERTIES:
                index[key].append(trigger)
    return index


@cache
def _triggers(rule: Rule) -> list[tuple[Key, Trigger]]:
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
            return [(key, (rule.name, variables, pattern)) for key, pattern in found]
    return []


def _patterns(statement: Node, variables: Sequence[Node]) -> Iterator[tuple[Key, Node]]:
    def is_trigger(term: Node) -> bool:
        parts = {
            b.size(arg) if isinstance(arg, Size) else arg
            for node in subtrees(term)
            for arg in node.args
        }
        return _is_letter(term) and parts.issuperset(variables)

    relation, left = statement.op, statement.children[0]
    if relation in PROPERTIES and is_trigger(left):
        yield (relation, left.op), left
    elif relation == "equal" and statement.args[1] in set(variables) - set(subtrees(left)):
        if _is_letter(left) and is_trigger(statement):
            yield ("unique", left.op), statement
    elif relation in ("equal", "le", "lt"):
        sides = [left] if relation == "equal" else statement.children
        letters = [x for side in sides for x in _operands(side, "mul", "add", "transpose")]
        for letter in filter(is_trigger, letters):
            yield ("equal" if relation == "equal" else "le", letter.op), letter
        rigid = any(letter.op != "symbol" for letter in letters) and is_trigger(
            statement.with_children(lambda _: left)
        )
        if relation == "equal" and left.op == "mul" and rigid and not any(map(is_trigger, letters)):
            yield ("product", letters[0].op), left


def _is_letter(term: Node) -> bool:
    return term.op not in ("mul", "add", "symbol")


def _operands(node: Node, *ops: str) -> list[Node]:
    if node.op not in ops:
        return [node]
    return [operand for child in node.children for operand in _operands(child, *ops)]
