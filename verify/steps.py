"""The steps of `via` that a proof about all values, or about some, needs beyond statements."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


class By:
    """Cite an axiom by name. A term may be a statement, or a dict of values for variables.

    `via` has one list of steps for each premise that is an `exists` or a `for_every`, and that is
    not known yet. What the axiom shows to exist keeps its names in the steps that follow.
    """

    def __init__(self, name: str, *terms: Any, via: Any = ()) -> None:
        self.name, self.terms, self.via = name, terms, via


@dataclass(frozen=True)
class Using:
    """Prove a statement from these facts alone, and from the signs of their symbols.

    The search then stays small, however much else is known. A fact that is not known is proved.
    """

    facts: Any
    statement: Any
    via: Any = ()


@dataclass(frozen=True)
class Choose:
    """The values that show an `exists`. A variable that is left out stands for itself."""

    values: Mapping[Any, Any]


@dataclass(frozen=True)
class Induction:
    """Prove a `for_all` by induction. `via` leads from its k-th place to the next, for k >= 1."""

    statement: Any
    k: Any
    via: Any = ()
