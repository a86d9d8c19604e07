"""What deciding a claim gives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from verify.language.latex import Latex
from verify.language.node import Node
from verify.language.proposition import Proposition
from verify.threads import locked
from verify.verdict import Verdict

if TYPE_CHECKING:
    from verify.witness import Counterexample, Instance


def as_latex(tree: Node) -> str:
    return Latex()(tree)


@dataclass(frozen=True)
class Hint:
    """A nearby statement that is itself proved."""

    change: str
    """What to change, and all that the new statement assumes beyond the old one."""
    proposition: Proposition
    certificate: dict[str, Any]
    assumes: tuple[str, ...] = ()
    """The conditions of the new statement that the old one did not have."""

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
    """Why the claim is undecided, which shapes do not fit, what a test ran, or, for a proved
    claim, that no instance of its hypotheses was found."""
    contradictory: bool = False
    """The hypotheses were shown to have no instance."""
    example: Instance | None = field(default=None, compare=False)
    """For a proved claim, an instance that met its hypotheses. It is not kept in a pickle."""
    find_hints: Callable[[], tuple[Hint, ...]] = field(default=tuple, compare=False)
    shapes: dict[str, str] = field(default_factory=dict, compare=False)
    """For a claim in LaTeX, the shape that was inferred for each symbol with no stated one."""
    reading: tuple[str, ...] = ()
    """For a claim in LaTeX, how each ambiguity was settled."""
    spell: Callable[[Node], str] = field(default=as_latex, compare=False)
    """Writes a tree as LaTeX, in the author's own symbols if the claim was in LaTeX."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"example": None}

    @property
    @locked
    def assumes(self) -> list[str]:
        return [str(condition) for condition in self.conditions]

    @property
    @locked
    def repairs(self) -> tuple[Hint, ...]:
        """Proved statements near a refuted one, likeliest first. They are sought on first use."""
        if "_hints" not in vars(self):
            vars(self)["_hints"] = self.find_hints()
        return vars(self)["_hints"]

    @property
    def repair(self) -> Hint | None:
        return next(iter(self.repairs), None)

    @property
    @locked
    def repair_latex(self) -> str | None:
        """The likeliest repair that changes the formula, as LaTeX that is ready to paste."""
        written = self.proposition and self.proposition.conclusion
        changed = (hint.proposition.conclusion for hint in self.repairs)
        return next((self.spell(formula) for formula in changed if formula is not written), None)

    @property
    def hint(self) -> str | None:
        return "; or ".join(map(str, self.repairs)) or None

    def __bool__(self) -> bool:
        """`assert check(...)` must not pass for a claim that is refuted or undecided."""
        return self.verdict in (Verdict.PROVED, Verdict.CERTIFIED)

    @locked
    def __repr__(self) -> str:
        headline = f": {self.proposition.conclusion}" if self.proposition else ""
        details = {
            "shapes": ", ".join(f"{name}: {shape}" for name, shape in self.shapes.items()),
            "reading": "; ".join(self.reading),
            "assumes": "; ".join(self.assumes),
            "reason": self.reason,
            "counterexample": self.counterexample and str(self.counterexample),
            "hint": self.hint,
            "repair": self.spell is not as_latex and self.repair_latex,
        }
        lines = [f"  {name}: {value}" for name, value in details.items() if value]
        return "\n".join([self.verdict + headline, *lines])

    @locked
    def _repr_latex_(self) -> str:
        from verify.report.notebook import result_as_latex  # slow to import

        return result_as_latex(self)
