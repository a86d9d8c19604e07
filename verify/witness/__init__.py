"""Statements on concrete values: rigorous evaluation, existence tests, and counterexamples.

A verdict rests on `examination` and what it imports:

    instance, curves                  a value for every size, symbol and unknown function
    grounding, laws                   paths and random matrices, reduced to plain symbols
    evaluation, matrices, spectra     the value of a term, exact or as a ball
    truth                             whether a statement holds: True, False, or None for unknown
    krawczyk                          that an equation has a solution near an approximate one
    counterexample                    a checked instance, to show and to store

The rest only proposes values to it:

    written                           a witness that a person gives
    searching                         the search, which drives those below
    frames, puzzle                    the symbols to choose, and the conditions on them
    construction, draws, linear       values that meet the conditions exactly
    approximation                     values that nearly meet them, for `krawczyk`
    editing                           small changes, to break a bound or to simplify a witness
"""

from verify.witness.counterexample import Counterexample
from verify.witness.curves import Curve
from verify.witness.examination import evaluate, replay
from verify.witness.instance import Instance
from verify.witness.searching import SearchResult, instances, search
from verify.witness.written import Witness, examine

__all__ = [
    "Counterexample",
    "Curve",
    "Instance",
    "SearchResult",
    "Witness",
    "evaluate",
    "examine",
    "instances",
    "replay",
    "search",
]
