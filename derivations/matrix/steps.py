"""The record of a derivation, kept so that a report can show it."""

from dataclasses import dataclass

from sympy import Basic


@dataclass(frozen=True)
class Step:
    """One line of a derivation: what was done, and the equation or expression that it gave."""

    reason: str
    formula: Basic
