"""How a rule is declared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import ONE, Size


class Rejected(ValueError):
    """A certificate does not prove its proposition."""


class Inference(NamedTuple):
    premises: tuple[Node, ...]
    conclusion: Node


@dataclass(frozen=True)
class Rule:
    shapes: tuple[str, ...]
    infer: Callable[..., Inference]

    @property
    def description(self) -> str:
        return (self.infer.__doc__ or "").splitlines()[0]

    def __call__(self, *terms: Node) -> Inference:
        name = self.infer.__name__
        require(len(terms) == len(self.shapes), f"{name} takes {len(self.shapes)} terms")
        sizes: dict[str, Size] = {"1": ONE}
        for term, shape in zip(terms, self.shapes, strict=True):
            for letter, size in zip(shape, term.shape, strict=True):
                require(sizes.setdefault(letter, size) == size, f"a shape does not fit {name}")
        return self.infer(*terms)


RULES: dict[str, Rule] = {}


def rule(shapes: str) -> Callable[[Callable[..., Inference]], Callable[..., Inference]]:
    """Enter a rule in the book. `shapes` has two letters for each term: "mn n1" is A and x."""

    def enter(infer: Callable[..., Inference]) -> Callable[..., Inference]:
        require(infer.__name__ not in RULES, f"two rules are named {infer.__name__}")
        RULES[infer.__name__] = Rule(tuple(shapes.split()), infer)
        return infer

    return enter


def always(*conclusions: Node) -> Inference:
    return Inference((), b.all_of(conclusions))


def given(*premises: Node, then: Node) -> Inference:
    return Inference(premises, then)


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise Rejected(otherwise)
