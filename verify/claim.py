"""How a paper's claims are declared."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from verify.severity import Severity
from verify.verdict import Verdict


@dataclass(frozen=True)
class Lemma:
    """An intermediate statement of a proof, with the steps that prove it.

    Only `statement` is kept for what follows, so the search in a long proof stays small.
    """

    statement: Any
    via: Any = ()


@dataclass(frozen=True)
class Claim:
    """One statement of a paper, with the verdict that is expected of it.

        Claim("3", lhs, rhs, assuming=[symmetric(S)])
        Claim("4", norm(A * B) <= norm(A) * norm(B))
        Claim("5", lambda: A * B * C, lambda: D, expect="refuted")

    `lhs`, `rhs`, `assuming`, `unstated`, `via`, `steps` and `witness` may each be a function of
    no arguments. It is called when the claim is decided, so that an error in it stays there.
    """

    label: str | Sequence[str] | None
    """The printed label, or all the labels that state this one formula. None for a repair."""
    lhs: Any = None
    """The left side, or the whole statement. None for a claim in words, which has a `test`."""
    rhs: Any = None
    assuming: Any = ()
    expect: Verdict | str = ""
    """Defaults to `proved`; for a definition, an instance or words, to the best they can get."""
    _: KW_ONLY
    id: str = ""
    """Defaults to the first label."""
    name: str = ""
    """What the report calls it. Defaults to the id in words: `lemma-4.1` is Lemma 4.1."""
    preamble: str = ""
    """Definitions of the macros in a claim that is written in LaTeX, as a string."""
    title: str = ""
    """The statement in words. The verdict is shown beside it, so it says what is claimed."""
    finding: str = ""
    """What is wrong with a refuted claim, in a sentence or two."""
    severity: Severity | str = ""
    """Of a refuted claim: it breaks a `main` result, or is `local`, a `gap` or a `typo`."""
    note: str = ""
    unstated: Any = ()
    """Hypotheses that the claim needs and the paper leaves out."""
    via: Any = ()
    """Intermediate statements for the proof search. Each is proved before it is used."""
    witness: Any = None
    """A `Witness` to try first. It is checked like any that the search finds."""
    instance: bool = False
    """The claim speaks of its witness alone, so it can be `certified` but never `proved`."""
    definition: bool = False
    """There is nothing to decide, and only the shapes are checked."""
    test: Callable[[], Any] | None = None
    """Numerical checks of a claim beyond the prover. They return True or say what they ran, and
    fail by an assertion or by returning anything else but None."""
    may_be_tested: bool = False
    """Where no proof is found, passing the `test` meets the expectation too."""
    argument: str = ""
    """A written proof, shown beside a `tested` verdict."""
    steps: Any = ()
    """The `Step`s of a derivation, for the report."""
    depends_on: Sequence[str] = ()
    repairs: str = ""
    """The id of the refuted claim that this one corrects."""
    step_of: str = ""
    """The id of the claim in whose printed proof this is a step."""
    no_repair: str = ""
    """Why a refuted claim has no repair."""
    main: bool = False
    """A main result of the paper."""
    copy_slip: bool = False
    """The fault may come from the machine-read copy, and not from the authors."""

    def __post_init__(self) -> None:
        if self.expect and self.expect not in list(Verdict):
            raise ValueError(f"expect must be one of {', '.join(Verdict)}: got {self.expect!r}")
        if self.severity and self.severity not in list(Severity):
            known = ", ".join(Severity)
            raise ValueError(f"severity must be one of {known}: got {self.severity!r}")
        object.__setattr__(self, "expect", Verdict(self.expect or self._best_verdict()))
        for name in ("assuming", "unstated", "via"):
            object.__setattr__(self, name, _lasting(getattr(self, name)))
        if not self.id:
            if not (self.labels or self.repairs):
                raise ValueError("a claim needs a label or an id")
            name = self.labels[0] if self.labels else f"{self.repairs}-repaired"
            object.__setattr__(self, "id", name)

    @property
    def labels(self) -> tuple[str, ...]:
        if self.label is None:
            return ()
        many = isinstance(self.label, list | tuple)
        return tuple(map(str, self.label)) if many else (str(self.label),)

    def _best_verdict(self) -> Verdict:
        if self.definition:
            return Verdict.DEFINITION
        if self.lhs is None:
            return Verdict.TESTED
        return Verdict.CERTIFIED if self.instance else Verdict.PROVED


def _lasting(items: Any) -> Any:
    """A generator would be empty when the claim is decided a second time."""
    return list(map(_lasting, items)) if isinstance(items, Iterator | list) else items
