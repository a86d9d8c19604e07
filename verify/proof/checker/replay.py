"""Replay a certificate: a list of steps, each of which gives one fact.

    {"trees": [node, ...], "unopened": [tree, ...], "steps": [step, ...]}

Nodes name their children, and steps name trees and earlier steps, by position. A step is one of

    ["given", tree]                          a hypothesis, or a condition of the domain
    ["generic", tree]                        a square symbol is invertible, by continuity
    ["rule", name, [tree, ...], [step, ...], part]   a conclusion of an axiom or a lemma
    ["combine", [[tree, step, tree], ...]]   the sum of left * (what a step showed zero) * right
    ["transpose", step], ["trace", step]     of what a step showed to be zero
    ["subproof", method, tree, [name, ...], [[tree, step], ...], [certificate, ...]]
                                             a statement, from these premises; see `subproofs`

The certificate of a complex claim also has a "form", and proves that one of its `real_forms`.
"""

from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple, TypeVar

from verify.language import build as b
from verify.language.derivatives import without_derivatives
from verify.language.errors import Malformed, ShapeMismatch, Unsupported
from verify.language.indices import is_closed
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition, domain_of, size_limits
from verify.language.real_forms import FORMS
from verify.language.sizes import SCALAR, Shape
from verify.language.storage import node_from_json, of_kind
from verify.proof.checker.axioms import AXIOMS
from verify.proof.checker.continuity import may_be_taken_invertible
from verify.proof.checker.expansion import Expansion, Polynomial, total
from verify.proof.checker.rule import Inference, Rejected, require
from verify.proof.checker.subproofs import cases
from verify.proof.checker.theorems import Substitution, Theorem

Item = TypeVar("Item")
Infer = Callable[..., Inference]
Match = Callable[..., tuple[Theorem, Substitution]]  # from the terms of a citation
Pending = tuple[Inference, ...]  # the lemmas whose proofs are being replayed


class Fact(NamedTuple):
    """A polynomial with a property. A statement that is no such thing is kept as its tree."""

    kind: str
    shape: Shape
    subject: Polynomial | Node


class Checker:
    """Trusts the axioms, and each lemma once it has replayed that lemma's proof."""

    def __init__(self, lemmas: Mapping[str, Match]) -> None:
        self.lemmas = lemmas
        self._proved: set[Inference] = set()

    def check(self, proposition: Proposition, certificate: Any, within: Pending = ()) -> None:
        """Raise `Rejected`, or `Malformed`, unless the certificate proves the proposition."""
        match certificate:
            case {"trees": list(trees), "unopened": list(unopened), "steps": list(steps)}:
                try:
                    proposition.check_shapes()
                    if proposition.is_complex:
                        form = str(certificate.get("form"))
                        require(form in FORMS, "the proof of a complex claim names no real form")
                        proposition = FORMS[form](proposition).real
                    infer = cache(partial(self._infer, within))
                    check = partial(self.check, within=within)
                    _Replay(proposition, trees, unopened, infer, check).run(steps)
                except (ShapeMismatch, Unsupported) as error:
                    raise Rejected(str(error)) from error
            case _:
                raise Malformed("a certificate needs the lists trees, unopened and steps")

    def _infer(self, within: Pending, name: str, *terms: Node) -> Inference:
        if name in AXIOMS:
            return AXIOMS[name](*terms)
        if name not in self.lemmas:
            raise Malformed(f"no axiom or lemma is named {name!r:.80}")
        theorem, substitution = self.lemmas[name](*terms)
        if theorem.inference not in self._proved:
            require(theorem.inference not in within, f"the proof of {name} is circular")
            self.check(theorem.proposition, theorem.certificate(), (*within, theorem.inference))
            self._proved.add(theorem.inference)
        return substitution.of(theorem.inference, *terms)


class _Replay:
    def __init__(
        self,
        proposition: Proposition,
        nodes: list[Any],
        unopened: list[Any],
        infer: Infer,
        check: Callable[[Proposition, Any], None],
    ) -> None:
        self.proposition, self.infer, self.check = proposition, infer, check
        self.facts: list[Fact] = []
        self.trees: list[Node] = []
        for node in nodes:
            self.trees.append(node_from_json(node, self.subtree))
        stated = list(subtrees(*proposition.statements))
        self.known_positive = {side for node in stated for side in node.shape}
        self.known_positive.update(proposition.size_limits)
        real = not any(tree.is_complex for tree in (*self.trees, *proposition.statements))
        require(real, "the rules hold for real terms only")
        self.admitted: set[Node] = set()
        self.admit(*self.trees)
        self.algebra = Expansion(self.tree(index, "term") for index in unopened)

    def run(self, steps: list[Any]) -> None:
        for step in steps:
            self.facts.append(self.follow(step))
        for goal in b.conjuncts(self.proposition.expanded.conclusion):
            require(self.meaning(goal) in self.facts, "the steps do not reach the conclusion")

    def follow(self, step: Any) -> Fact:
        match step:
            case ["given", index]:
                tree = self.tree(index, "statement")
                givens = self.proposition.givens
                stated = tree in givens or self.meaning(tree) in map(self.meaning, givens)
                require(stated, "a step takes for granted what is not given")
                return self.meaning(tree)
            case ["generic", index]:
                symbol = self.tree(index, "term")
                allowed = may_be_taken_invertible(symbol, self.proposition)
                # An inverse is continuous only where it exists, which a lemma may leave open.
                allowed &= {*domain_of(*self.proposition.statements)} <= {*self.proposition.givens}
                require(allowed, f"{symbol} may not be taken to be invertible")
                return self.meaning(b.invertible(symbol))
            case ["rule", str(name), list(terms), list(sources), part]:
                premises, conclusion = self.infer(name, *(self.tree(i, "term") for i in terms))
                self.admit(conclusion, *premises)
                shown = [_at(self.facts, source) for source in sources]
                require(shown == list(map(self.meaning, premises)), f"{name} lacks a premise")
                return self.meaning(_at(b.conjuncts(conclusion), part))
            case ["combine", [_, *_] as terms]:
                shapes, products = zip(*map(self.multiple, terms), strict=True)
                require(len(set(shapes)) == 1, "a sum has terms of different shapes")
                return Fact("zero", shapes[0], total(products))
            case ["transpose", source]:
                (rows, cols), zero = self.zero(source)
                return Fact("zero", (cols, rows), self.algebra.transpose(zero))
            case ["trace", source]:
                (rows, cols), zero = self.zero(source)
                require(rows == cols, "a trace of what is not square")
                return Fact("zero", SCALAR, self.algebra.trace(zero, rows))
            case ["subproof", str(method), index, list(names), list(sources), list(certificates)]:
                goal = self.tree(index, "statement")
                require(all(isinstance(name, str) for name in names), "a name is no text")
                left = cases(method, goal, names, list(map(self.premise, sources)))
                require(len(left) == len(certificates), "a case has no certificate")
                for case, certificate in zip(left, certificates, strict=True):
                    require(case.expanded.conclusion is case.conclusion, "a derivative is left")
                    self.check(case, certificate)
                return self.meaning(goal)
        raise Malformed(f"not a step: {step!r:.80}")

    def premise(self, source: Any) -> Node:
        match source:
            case [index, step]:
                statement = self.tree(index, "statement")
                require(self.meaning(statement) == _at(self.facts, step), "a premise is not shown")
                require(without_derivatives(statement) is statement, "a derivative is left")
                return statement
        raise Malformed(f"not a premise: {source!r:.80}")

    def multiple(self, term: Any) -> tuple[Shape, Polynomial]:
        match term:
            case [left_index, source, right_index]:
                left, right = self.tree(left_index, "term"), self.tree(right_index, "term")
                shape, zero = self.zero(source)
                product = self.algebra.multiply(self.algebra.expand(left), zero)
                product = self.algebra.multiply(product, self.algebra.expand(right))
                return b.mul([left, b.zeros(*shape), right]).shape, product
        raise Malformed(f"not a term of a sum: {term!r:.80}")

    def meaning(self, statement: Node) -> Fact:
        match statement.form:
            case "equal", left, right:
                kind, subject = "zero", left - right
            case "le" | "lt", small, large:
                as_matrix = {"le": "psd", "lt": "pd"}[statement.op]
                kind, subject = as_matrix if small.is_scalar else statement.op, large - small
            case "psd" | "pd" | "invertible", subject:
                kind = statement.op
            case "not", inner if inner.op == "equal" and inner.args[0].is_scalar:
                kind, subject = "invertible", inner.args[0] - inner.args[1]
            case _:
                return Fact("statement", SCALAR, statement)
        return Fact(kind, subject.shape, self.algebra.expand(subject))

    def admit(self, *trees: Node) -> None:
        """No tree may bring in a matrix that does not exist, such as one of size n - 5."""
        fresh = [node for node in subtrees(*trees) if node not in self.admitted]
        self.admitted.update(fresh)
        for node in fresh:
            _ = node.shape
            for limit in size_limits(node):
                known = any(limit.at_least(size) for size in self.known_positive)
                require(known, f"nothing shows that {limit} is positive")

    def zero(self, source: Any) -> tuple[Shape, Polynomial]:
        kind, shape, subject = _at(self.facts, source)
        if kind != "zero" or isinstance(subject, Node):
            raise Rejected("a step multiplies what is not an equation")
        return shape, subject

    def tree(self, index: Any, kind: str) -> Node:
        """A tree that a step names. It has no loose index, which a binder could capture."""
        require(is_closed(tree := self.subtree(index, kind)), "an index is outside its range")
        return tree

    def subtree(self, index: Any, kind: str) -> Node:
        return of_kind(_at(self.trees, index), kind)


def _at(items: list[Item], index: Any) -> Item:
    if not (isinstance(index, int) and 0 <= index < len(items)):
        raise Malformed(f"{index!r:.40} is not the position of anything earlier")
    return items[index]
