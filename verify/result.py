"""What deciding a claim gives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from verify.language.node import Node
from verify.language.proposition import Proposition
from verify.verdict import Verdict

if TYPE_CHECKING:
    from verify.witness import Counterexample


@dataclass(frozen=True)
class Hint:
    """A nearby statement that is itself proved."""

    change: str
    proposition: Proposition
    certificate: dict[str, Any]

    def __str__(self) -> str:
        return f"{self.change}: {self.proposition.conclusion}"


@dataclass(frozen=True, repr=False)
class Result:
    verdict: Verdict
    proposition: Proposition | None = None
    """None for a claim in words, and for one that could not be read."""
    certificate: dict[str, Any] | None = None
    counterexample: Counterexample | None = None
    instance: Counterexample | None = None
    """The checked instance behind a `certified` verdict."""
    conditions: tuple[Node, ...] = ()
    """What the verdict assumes, as statements: hypotheses, inverses, and limits on sizes."""
    unstated: tuple[Node, ...] = ()
    """Those of the conditions that the paper leaves out."""
    reason: str = ""
    """Why the claim is undecided, which shapes do not fit, or what a test ran."""
    find_hints: Callable[[], tuple[Hint, ...]] = field(default=tuple, compare=False)

    @property
    def assumes(self) -> list[str]:
        return [str(condition) for condition in self.conditions]

    @cached_property
    def repairs(self) -> tuple[Hint, ...]:
        """Proved statements near a refuted one, likeliest first. They are sought on first use."""
        return self.find_hints()

    @property
    def repair(self) -> Hint | None:
        return next(iter(self.repairs), None)

    @property
    def hint(self) -> str | None:
        return "; or ".join(map(str, self.repairs)) or None

    def __bool__(self) -> bool:
        """`assert check(...)` must not pass for a claim that is refuted or undecided."""
        return self.verdict in (Verdict.PROVED, Verdict.CERTIFIED)

    def __repr__(self) -> str:
        headline = f": {self.proposition.conclusion}" if self.proposition else ""
        details = {
            "assumes": "; ".join(self.assumes),
            "reason": self.reason,
            "counterexample": self.counterexample and str(self.counterexample),
            "hint": self.hint,
        }
        lines = [f"  {name}: {value}" for name, value in details.items() if value]
        return "\n".join([self.verdict + headline, *lines])

    def _repr_latex_(self) -> str:
        from verify.report.notebook import result_as_latex  # the report builds on this module

        return result_as_latex(self)
