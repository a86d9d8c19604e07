"""Statements on concrete values: rigorous evaluation, existence tests, and counterexamples.

A verdict rests on `evaluation`. `searching` proposes values to it, and `written` reads the values
that a person gives.
"""

from verify.witness.evaluation.arithmetic import Work
from verify.witness.evaluation.counterexample import Counterexample
from verify.witness.evaluation.crosscheck import confirm_derivatives
from verify.witness.evaluation.curves import Curve
from verify.witness.evaluation.examination import evaluate, replay
from verify.witness.evaluation.instance import Instance
from verify.witness.searching.search import SearchResult, instances, search
from verify.witness.written import Witness, examine

__all__ = [
    "Counterexample",
    "Curve",
    "Instance",
    "SearchResult",
    "Witness",
    "Work",
    "confirm_derivatives",
    "evaluate",
    "examine",
    "instances",
    "replay",
    "search",
]
