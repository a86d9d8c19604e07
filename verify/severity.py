"""How much a refuted claim matters to its paper."""

from enum import StrEnum


class Severity(StrEnum):
    """From the gravest to the slightest."""

    MAIN = "main"
    LOCAL = "local"
    GAP = "gap"
    TYPO = "typo"

    @property
    def label(self) -> str:
        return _WORDS[self][0]

    def counted(self, count: int) -> str:
        """As in "2 typos"."""
        return f"{count} {_WORDS[self][1 if count == 1 else 2]}"


_WORDS = {
    Severity.MAIN: (
        "breaks a main result",
        "error that breaks a main result",
        "errors that break a main result",
    ),
    Severity.LOCAL: ("local error", "local error", "local errors"),
    Severity.GAP: ("gap in an argument", "gap in an argument", "gaps in arguments"),
    Severity.TYPO: ("typo", "typo", "typos"),
}
