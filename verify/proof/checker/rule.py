"""Rules of inference, and how an axiom is declared."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from typing import NamedTuple, TypeVar

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import ONE, Size


class Rejected(ValueError):
    """A certificate does not prove its proposition."""


class Inference(NamedTuple):
    premises: tuple[Node, ...]
    conclusion: Node


class Citation(NamedTuple):
    name: str
    terms: tuple[Node, ...]


@dataclass(frozen=True)
class Rule:
    """An axiom or a lemma. `shapes` has two letters for each term: ("mn", "n1") is A and x."""

    name: str
    description: str
    shapes: tuple[str, ...]
    infer: Callable[..., Inference]

    def __call__(self, *terms: Node) -> Inference:
        require(len(terms) == len(self.shapes), f"{self.name} takes {len(self.shapes)} terms")
        sizes: dict[str, Size] = {"1": ONE}
        for term, shape in zip(terms, self.shapes, strict=True):
            for letter, size in zip(shape, term.shape, strict=True):
                if sizes.setdefault(letter, size) != size:
                    raise Rejected(f"a shape does not fit {self.name}")
        return self.infer(*terms)


Kind = TypeVar("Kind", bound=Rule)


def axiom(shapes: str) -> Callable[[Callable[..., Inference]], Rule]:
    """Declare a function as a rule that is trusted, with its docstring as the description."""
    return lambda infer: Rule(infer.__name__, infer.__doc__ or "", tuple(shapes.split()), infer)


def declared_in(package: str, kind: type[Kind]) -> dict[str, Kind]:
    """The rules that the modules of a package declare, by name."""
    rules: dict[str, Kind] = {}
    for module in iter_modules(import_module(package).__path__, f"{package}."):
        for rule in vars(import_module(module.name)).values():
            if isinstance(rule, kind) and rules.setdefault(rule.name, rule) is not rule:
                raise ValueError(f"two rules are named {rule.name}")
    return rules


def always(*conclusions: Node) -> Inference:
    return Inference((), b.all_of(conclusions))


def given(*premises: Node, then: Node | list[Node]) -> Inference:
    return Inference(premises, then if isinstance(then, Node) else b.all_of(then))


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise Rejected(otherwise)
