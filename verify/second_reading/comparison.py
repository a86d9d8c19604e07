"""The claim as it was written, evaluated in mpmath on the instance behind a verdict.

No tree says here what a formula means: trees only hold the instance's values, and the first
reading's values to compare with. So a fault in the translation shows as a disagreement.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from derivations.matrix.calculus import Jacobian
from derivations.matrix.reference import mp
from derivations.operators.processes import Gradient, RandomMatrix, Rate, Time
from verify.language.errors import Unsupported
from verify.read.sympy.statements import Translator
from verify.relations import Relation
from verify.result import Result
from verify.second_reading.values import EQUAL, NO_VALUE, Precision, Reading, Setting, split
from verify.witness import Instance

_VARYING = Gradient, Jacobian, Rate, sp.Derivative, Time, RandomMatrix


# The second settles whether a disagreement at the first is only rounding.
_PRECISIONS = Precision(50, "1e-16", "1e-11"), Precision(600, "1e-100", "1e-80")


def disagreement(translator: Translator, result: Result) -> str:
    """How the written claim differs from its tree on the result's instance, if it does."""
    checked = result.counterexample or result.instance
    instance = checked.instance if checked else result.example
    if instance is None:
        return ""
    lasting: list[str] = []
    for precision in _PRECISIONS:
        with mp.workdps(precision.digits):
            found = _differences(translator, result, instance, precision)
            lasting = [each for each in found if precision is _PRECISIONS[0] or each in lasting]
        if not lasting:
            return ""
    return lasting[0]


def _differences(
    translator: Translator, result: Result, instance: Instance, precision: Precision
) -> Iterator[str]:
    claim, hypotheses = translator.claim, translator.hypotheses
    reading = Reading(Setting(translator, instance, precision))
    hypotheses = [*hypotheses, *_assumptions(translator)]
    for hypothesis in hypotheses:
        if reading.always(hypothesis) is False:
            yield f"the instance does not meet {_text(hypothesis)}"
    if result.counterexample and reading.always(claim):
        yield "the claim holds on the instance"
    for part in () if result.counterexample else _conjuncts(claim):
        if reading.always(part) is False:
            yield f"{_text(part)} fails on the instance"
    if not result.certificate:
        return
    # An inequality may hold on the instance under both readings, and still be another one.
    for term in dict.fromkeys(term for s in (claim, *hypotheses) for term in _bounded_terms(s)):
        with suppress(Unsupported, *NO_VALUE):
            first = reading.setting.value_of(translator.term(term))
            if not reading.is_close(first, reading.matrix(term)):
                yield f"{term} has another value on the instance"
    # A weak bound for a strict one, or a hypothesis read too narrowly, shows most often at 0.
    plain = split(claim)[0] in EQUAL and not result.conditions
    if plain or sp.Tuple(claim, *hypotheses).has(*_VARYING):
        return
    named, values = translator.symbols.named, instance.values
    parts = {f"{part} {name}": symbol for name, symbol in named.items() for part in ("Re", "Im")}
    named = named | parts if translator.proposition.is_complex else named
    names = frozenset(name for name in values if name in named and not named[name].is_nonzero)
    free = frozenset(name for name in names if not any(h.has(named[name]) for h in hypotheses))
    for chosen in filter(None, {names, free}):
        zeros = {name: 0 * values[name] for name in chosen}
        at_zero = replace(instance, values={**values, **zeros}, radii={})
        reading = Reading(Setting(translator, at_zero, precision))
        if all(map(reading.always, hypotheses)) and reading.always(claim) is False:
            yield f"the claim fails at 0 for {', '.join(sorted(chosen))}"


def _assumptions(translator: Translator) -> Iterator[sp.Basic]:
    """The hypotheses that symbols carry, such as `positive=True`."""
    for symbol in translator.symbols.named.values():
        for name in ("positive", "negative", "nonnegative", "nonpositive", "nonzero", "integer"):
            if isinstance(symbol, sp.Symbol) and getattr(symbol, f"is_{name}"):
                yield Relation(name, symbol)
                break


def _conjuncts(statement: sp.Basic) -> list[sp.Basic]:
    name, parts = split(statement)
    return [c for part in parts for c in _conjuncts(part)] if name == "and" else [statement]


def _text(statement: sp.Basic) -> str:
    name, parts = split(statement)
    return f"{name}{parts}"


def _bounded_terms(statement: sp.Basic) -> Iterator[sp.Basic]:
    name, parts = split(statement)
    if name in ("and", "or", "not"):
        yield from (term for part in parts for term in _bounded_terms(part))
    elif name not in (*EQUAL, "slope", "for_all", "exists", "for_every", "convex", "smooth"):
        yield from (part for part in parts if not part.is_Atom)
