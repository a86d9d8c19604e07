"""Meeting equations with no rational solution in reach: approximately, for Krawczyk's test."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from verify.language.node import Node, subtrees
from verify.witness.errors import NotAnInstance
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.evaluator import Evaluator, Work, names_in
from verify.witness.evaluation.instance import Instance
from verify.witness.evaluation.krawczyk import System, polish
from verify.witness.searching.constraints import Constraints, is_affine, snapshot
from verify.witness.searching.construction import build
from verify.witness.searching.draws import Draws

MAX_CANDIDATES = 100
_IRRATIONAL = ("each", "norm", "spectral", "expm", "pi")


def hard_equations(problem: Constraints) -> list[Node]:
    """The equations that hold roots or other functions, or are affine in no symbol."""
    return [
        equation
        for equation in problem.conditions
        if equation.op == "equal"
        and (
            any(node.op in _IRRATIONAL for node in subtrees(equation))
            or not any(is_affine(equation, problem.symbols[name]) for name in names_in(equation))
        )
    ]


def approximate(
    problem: Constraints, relaxed: list[Node], sizes: Mapping[str, int], draws: Draws, work: Work
) -> Instance:
    """Meet the other conditions exactly, then move a few entries to meet the relaxed ones."""
    kept = [condition for condition in problem.conditions if condition not in relaxed]
    start = snapshot(build(problem, kept, sizes, draws, work))
    pinned = {name for c in kept if _is_fragile(c, sizes) for name in names_in(c)}
    movable = sorted({name for equation in relaxed for name in names_in(equation)} - pinned)
    movable = [name for name in movable if name in start.values]
    entries = [(name, k) for name in movable for k in range(len(start.values[name].entries()))]
    if not 0 < len(entries) <= MAX_CANDIDATES:
        raise NotAnInstance("there is no suitable set of unknowns")
    system = System(relaxed, Evaluator(_with_unknowns(start, entries), work))
    # Newton's method is surest in symbols on which the equations depend affinely.
    weights = [
        1e3 ** np.mean([is_affine(e, problem.symbols[n]) for e in relaxed]) for n, _ in entries
    ]
    columns = _independent_columns(mat.to_floats(system.jacobian()) * weights)
    return polish(relaxed, _with_unknowns(start, [entries[j] for j in sorted(columns)]), work)


def _is_fragile(condition: Node, sizes: Mapping[str, int]) -> bool:
    """Whether the smallest change of one entry can break it."""
    needs_symmetry = condition.op in ("psd", "pd") and condition.args[0].rows.at(sizes) > 1
    return needs_symmetry or condition.op in ("equal", "integer")


def _with_unknowns(instance: Instance, entries: list[tuple[str, int]]) -> Instance:
    unknowns = {name: tuple(k for other, k in entries if other == name) for name, _ in entries}
    return replace(instance, unknowns=unknowns)


def _independent_columns(jacobian: np.ndarray) -> list[int]:
    from scipy.linalg import qr  # slow to import, and rarely needed

    return list(qr(jacobian, mode="r", pivoting=True)[1][: len(jacobian)])
