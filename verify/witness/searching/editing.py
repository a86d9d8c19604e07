"""Changing an instance entry by entry: to break an inequality, or to simplify a counterexample."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from random import Random

from flint import arb, fmpq, fmpq_mat

from verify.witness.errors import Undefined, Undetermined
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.evaluator import Evaluator, names_in
from verify.witness.evaluation.matrices import Matrix, Number
from verify.witness.searching import linear
from verify.witness.searching.constraints import Constraints, is_affine, snapshot

STEPS_PER_ENTRY, MAX_STEPS = 25, 300
MAX_BITS = 2000
_FACTORS = list(
    map(fmpq, ["-1", "1/10", "1/2", "3/4", "15/16", "65/64", "17/16", "5/4", "2", "10"])
)


def complexity(value: Evaluator) -> int:
    return sum(_weight(x) for M in value.values.values() for x in M.entries())


def _weight(x: fmpq) -> int:
    return 1 + 2 * abs(x.p).bit_length() + 3 * (x.q.bit_length() - 1) + (x < 0)


def simplify(problem: Constraints, value: Evaluator) -> None:
    """Replace entries by simpler ones, for as long as the claim stays refuted."""
    for name in list(value.values):
        rows, cols = mat.shape(value.values[name])
        for i in range(rows):
            for j in range(cols):
                for edited in _simpler(value.values[name], i, j):
                    if _keep_if(value, name, edited, lambda: problem.is_refuted_by(value)):
                        break


def _simpler(M: Matrix, i: int, j: int) -> Iterator[Matrix]:
    for x in dict.fromkeys([fmpq(0), fmpq(1), fmpq(-1), fmpq(2), fmpq(M[i, j].round())]):
        if _weight(x) < _weight(M[i, j]):
            yield _with_entry(M, i, j, x)


def _with_entry(M: Matrix, i: int, j: int, x: Number) -> Matrix:
    """The matrix with one entry changed, and its mirror image too if it is symmetric or skew."""
    edited = fmpq_mat(M)
    edited[i, j] = x
    if i != j and (turned := M.transpose()) in (M, -M):
        edited[j, i] = x if turned == M else -x
    return edited


def _keep_if(value: Evaluator, name: str, edited: Matrix, is_better: Callable[[], bool]) -> bool:
    before, kept = dict(value.values), False
    value.assign(name, edited)
    try:
        kept = is_better()
    except (Undefined, Undetermined):
        return False
    finally:
        for key, M in before.items():
            if not kept and value.values[key] is not M:
                value.assign(key, M)
    return kept


def _restore_equations(problem: Constraints, value: Evaluator, edited: str, rng: Random) -> None:
    """Restore the equations that an edit broke, by solving them for another symbol."""
    equations = [condition for condition in problem.conditions if condition.op == "equal"]
    broken = [names_in(equation) for equation in equations if not value.holds(equation)]
    names = [name for name in value.values if name != edited and all(name in b for b in broken)]
    for name in rng.sample(names, len(names)) if broken else []:
        symbol, M = problem.symbols[name], value.values[name]
        own = [equation for equation in equations if name in names_in(equation)]
        if len(M.entries()) <= linear.MAX_UNKNOWNS and all(is_affine(e, symbol) for e in own):
            rows = [row for e in own for row in linear.equation_rows(e, [symbol], value)]
            solutions = linear.Solutions(rows, value)
            value.assign(name, solutions.completing(M) if solutions.exist else M)
            return


def violation(problem: Constraints, value: Evaluator) -> float:
    """How near an inequality is to failing: negative while it holds, and free of scale."""
    sides = problem.conclusion.children
    small, large = (value(side) for side in sides)
    scales = [small, large]
    if any(not names_in(side) and mat.inner(value(side), value(side)) == 0 for side in sides):
        # Against 0, the measure is how far the other side's terms cancel.
        positive = {name: mat.entrywise(abs, M) for name, M in value.values.items()}
        uncancelled = Evaluator(replace(snapshot(value), values=positive), value.work)
        with suppress(Undefined, Undetermined):
            scales = [uncancelled(side) for side in sides]
    entries = zip(*(M.entries() for M in (small, large, *scales)), strict=True)
    ratios = (arb(x - y) / (abs(s) + abs(t)) for x, y, s, t in entries if x != y)
    return max((float(ratio) for ratio in ratios if ratio.is_finite()), default=-math.inf)


def climb(problem: Constraints, value: Evaluator, rng: Random) -> bool:
    """Keep each random change that tightens the inequality more. Says whether it broke."""
    best = violation(problem, value)
    entries = sum(len(M.entries()) for M in value.values.values())
    for _ in range(min(STEPS_PER_ENTRY * entries, MAX_STEPS)):
        name = rng.choice(list(value.values))
        M = value.values[name]
        i, j = rng.randrange(M.nrows()), rng.randrange(M.ncols())
        nudge = (rng.choice(M.entries()) or fmpq(1)) * rng.choice([1, -1]) / rng.choice([1, 4])
        x = rng.choice([M[i, j] * rng.choice(_FACTORS), M[i, j] + nudge, fmpq(0)])
        edited = M * rng.choice(_FACTORS) if rng.random() < 0.2 else _with_entry(M, i, j, x)

        def is_better(record: float = best, name: str = name) -> bool:
            _restore_equations(problem, value, name, rng)
            # Solving again and again doubles the digits each time.
            if any(x.height_bits() > MAX_BITS for M in value.values.values() for x in M.entries()):
                return False
            return problem.is_met_by(value) and violation(problem, value) > record

        if _keep_if(value, name, edited, is_better):
            if problem.verdict(value) is False:
                return True
            best = violation(problem, value)
    return False
