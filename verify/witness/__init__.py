"""Statements on concrete values: rigorous evaluation, existence tests, and counterexamples.

A verdict rests on `examination` and what it imports. The search only proposes values to it.
"""

from verify.witness.counterexample import Counterexample
from verify.witness.curves import Curve
from verify.witness.examination import evaluate, replay
from verify.witness.instance import Instance
from verify.witness.searching import Findings, instances, search
from verify.witness.written import Witness, examine

__all__ = [
    "Counterexample",
    "Curve",
    "Findings",
    "Instance",
    "Witness",
    "evaluate",
    "examine",
    "instances",
    "replay",
    "search",
]
