"""Hypotheses that are ODEs in solved form, and what a counterexample has to show of them.

Few ODEs have a solution in closed form. But a claim about one time sees only finitely many
derivatives there. If polynomials meet the ODEs to that order, then by the theorem of Picard and
Lindelof a true solution on a short interval has the same derivatives.
"""

from typing import NamedTuple

from verify.language import build as b
from verify.language.derivatives import rate
from verify.language.node import DERIVATIVES, Node, is_random, subtrees
from verify.language.operators.objectives import CALLS
from verify.language.proposition import Proposition, domain_of
from verify.witness.errors import NotAnInstance


class Ode(NamedTuple):
    """The hypothesis `derivative = value`, which gives a derivative of a path at all times."""

    hypothesis: Node
    derivative: Node
    value: Node


def paths_in(*trees: Node) -> list[Node]:
    return [node for node in subtrees(*trees) if node.op == "path"]


def odes_in(proposition: Proposition) -> dict[str, Ode]:
    """The first hypothesis that is an ODE in solved form, for each path that has one."""
    odes: dict[str, Ode] = {}
    for hypothesis in proposition.expanded.hypotheses:
        sides = hypothesis.args if hypothesis.op == "equal" else ()
        for side, value in zip(map(_without_ones, sides), sides[::-1], strict=True):
            if side.op == "path" and side.args[1] and side.args[-1].op == "time":
                odes.setdefault(side.args[0], Ode(hypothesis, side, value))
                break
    return odes


def at_one_time(proposition: Proposition) -> tuple[list[Node], list[Node]]:
    """The ODEs and their derivatives, for the one time; and all else that has to hold near it."""
    odes, expanded = odes_in(proposition), proposition.expanded
    nodes = list(subtrees(*expanded.statements, *proposition.domain))
    times = {n for n in nodes if n.op == "time"} | {path.args[-1] for path in paths_in(*nodes)}
    unknown = any(node.op in ("apply", "activate", *DERIVATIVES, *CALLS) for node in nodes)
    if not odes or len(times) > 1 or unknown:
        raise NotAnInstance("a Taylor polynomial stands for a solution only at one time")

    def excess(*trees: Node) -> int:
        """How far the derivatives go beyond those that the ODEs give."""
        ruled = (path for path in paths_in(*trees) if path.args[0] in odes)
        return max((p.args[1] - odes[p.args[0]].derivative.args[1] for p in ruled), default=-1)

    (time,), exact = times, list[Node]()
    used = [ode.hypothesis for ode in odes.values()]
    others = [*(h for h in expanded.hypotheses if h not in used), *proposition.domain]
    for _, derivative, value in odes.values():
        if excess(value) >= 0 or is_random(value) > is_random(derivative):
            raise NotAnInstance(f"the equation for {derivative} is not in solved form")
        others += domain_of(value, rate(value, time))
        for _ in range(excess(*nodes) + 1):
            exact.append(b.equal(derivative, value))
            derivative, value = rate(derivative, time), rate(value, time)
    for other in others:
        if other.op not in ("invertible", "lt") and any(p.args[0] in odes for p in paths_in(other)):
            raise NotAnInstance(f"a solution of the ODEs may not keep to {other}")
    return exact, others


def _without_ones(term: Node) -> Node:
    """The term without the factors of 1 that the chain rule leaves on a derivative."""
    factors = [factor for factor in term.children if factor is not b.number(1)]
    return _without_ones(factors[0]) if term.op == "mul" and len(factors) == 1 else term
