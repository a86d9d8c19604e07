"""The verdicts, and what each one means."""

from enum import StrEnum


class Verdict(StrEnum):
    PROVED = "proved"
    CERTIFIED = "certified"
    TESTED = "tested"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    DEFINITION = "definition"

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]

    @property
    def gloss(self) -> str:
        """The meaning in a few words."""
        return _GLOSSES[self]


_MEANINGS = {
    Verdict.PROVED: "True for all sizes and values under the listed hypotheses. "
    "A separate checker accepted the certificate.",
    Verdict.CERTIFIED: "True of one instance, in exact or ball arithmetic.",
    Verdict.TESTED: "Passed numerical checks. That is evidence, and no proof.",
    Verdict.REFUTED: "A witness meets every hypothesis and breaks the conclusion, in exact or "
    "ball arithmetic; or the shapes in the formula do not fit.",
    Verdict.UNDECIDED: "Neither proved nor refuted. The reason is given.",
    Verdict.DEFINITION: "Nothing to decide. The shapes were checked.",
}
_GLOSSES = {
    Verdict.PROVED: "for all sizes and values",
    Verdict.CERTIFIED: "true of one instance",
    Verdict.TESTED: "numerically, with no proof",
    Verdict.REFUTED: "by a counterexample, or by its shapes",
    Verdict.UNDECIDED: "neither proved nor refuted",
    Verdict.DEFINITION: "nothing to decide",
}
