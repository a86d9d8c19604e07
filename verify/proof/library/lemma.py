"""How a lemma is declared, matched to the terms of a citation, and stored. Nothing is trusted."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from inspect import signature
from pathlib import Path
from typing import Any

from verify.language import build as b
from verify.language.node import Node, Operand, as_node
from verify.language.sizes import Size
from verify.proof.checker.rule import Citation, Inference, Rejected, Rule, require
from verify.proof.checker.theorems import CALLS, Substitution, Theorem

PROOFS = Path(__file__).with_name("proofs")
Proof = Iterator[Inference | Citation | Node]
"""A lemma's statement, and then the steps of its proof: citations, and statements to prove."""


@dataclass(frozen=True)
class Lemma(Rule):
    outline: Callable[..., Any]
    overrides: tuple[dict[str, Node], ...] = field(compare=False)

    @property
    def file(self) -> Path:
        return PROOFS / f"{self.outline.__module__.rpartition('.')[2]}.jsonl"

    @cached_property
    def cases(self) -> dict[tuple[Node, ...], Theorem]:
        """The most general terms for which the lemma is proved, each with what is proved."""
        shapes = ([1 if letter == "1" else letter for letter in shape] for shape in self.shapes)
        named = zip(signature(self.outline).parameters, shapes, strict=True)
        symbols = {name: b.symbol(name, *shape) for name, shape in named}
        cases = [tuple((symbols | override).values()) for override in self.overrides or [{}]]
        return {
            case: Theorem(next(self.outline(*case)), partial(self._certificate, place))
            for place, case in enumerate(cases)
        }

    def match(self, *terms: Node) -> tuple[Theorem, Substitution]:
        """The first case of which these terms are an instance."""
        for patterns, theorem in self.cases.items():
            with suppress(Rejected):
                require(len(terms) == len(patterns), "the numbers of terms differ")
                substitution = Substitution()
                for pattern, term in zip(patterns, terms, strict=True):
                    _bind(pattern, term, substitution)
                return theorem, substitution
        raise Rejected(f"{self.name} is not proved for these terms")

    def _certificate(self, case: int) -> Any:
        certificates = json.loads(stored(self.file).get(self.name, "[]"))[1:]
        require(case < len(certificates), f"{self.name} has no stored proof")
        return certificates[case]


def lemma(shapes: str, *cases: dict[str, Node]) -> Callable[[Callable[..., Proof]], Lemma]:
    """Declare a lemma on symbols of these shapes. Each of `cases` puts terms for some of them."""

    def declare(outline: Callable[..., Any]) -> Lemma:
        def infer(*terms: Node) -> Inference:
            if cases:
                declared.match(*terms)
            return next(outline(*terms))

        description, letters = outline.__doc__ or "", tuple(shapes.split())
        declared = Lemma(outline.__name__, description, letters, infer, outline, cases)
        return declared

    return declare


def by(name: str, *terms: Operand) -> Citation:
    """A step that proves the premises of an axiom or a lemma, and gives its conclusions."""
    return Citation(name, tuple(map(as_node, terms)))


def natural(name: str, least: int = 0) -> Node:
    """An exponent that stands for any integer from `least` on."""
    return b.size(Size.of(name) + least - 1)


def integer(name: str) -> Node:
    """An exponent that stands for any integer."""
    return b.size(Size.of(name) - Size.of(f"{name}_"))


@cache
def stored(file: Path) -> dict[str, str]:
    """The lines of a file of proofs, by name. Each is `[name, certificate, ...]`, one to a case."""
    lines = file.read_text(encoding="ascii").splitlines() if file.exists() else []
    return {line.split('"', 2)[1]: line for line in lines}


def _bind(pattern: Node, term: Node, found: Substitution) -> None:
    if pattern.op == "symbol":
        found.terms[pattern] = term
        sides = zip(pattern.shape, term.shape, strict=True)
        for side, value in sorted(sides, key=lambda pair: len(pair[0].terms)):
            _bind_size(side, value, found)
        return
    require(pattern.op == term.op, "the operations differ")
    if pattern.op == "size":
        _bind_size(pattern.args[0], term.args[0], found)
        positive = (found.sizes[name].at_least(1) for name in pattern.args[0].names)
        require(all(positive), "an exponent may be too small")
    else:
        assert pattern.op in CALLS, "a case is a symbol, a size or a call of an unknown function"
        found.functions[pattern.args[0]] = term.args[0], term.args[1] - pattern.args[1]
        _bind(pattern.args[2], term.args[2], found)


def _bind_size(pattern: Size, value: Size, found: Substitution) -> None:
    """Solve for the names of a pattern such as n, k - 1, k + j or, for any integer, i - j."""
    match pattern.terms:
        case [((name,), 1)]:
            require(found.sizes.setdefault(name, value) == value, "the sizes differ")
            return
        case [((_,), 1), ((name,), -1)]:  # as `integer` writes it
            found.sizes[name] = Size.collect((n, -k) for n, k in value.terms if k < 0) + 1
    for name in (name for name in pattern.names if name not in found.sizes):
        found.sizes[name] = value - found.size(pattern - Size.of(name))
        require(found.sizes[name].at_least(1), "a size may not be positive")
    require(found.size(pattern) == value, "the sizes differ")
