"""Axioms for time. Unlike all others, they use that a fact holds at every time.

That is every time of one interval, of positive length, which holds each `moment` of the
proposition. Paths are smooth, and so are means of what is smooth. A formula is smooth wherever
it and its derivative have a meaning, which each rule that differentiates asks for.
"""

from verify.language.build import *
from verify.language.derivatives import rate
from verify.language.node import DERIVATIVES, Node, Regularity, subtrees
from verify.language.operators.objectives import CALLS
from verify.language.proposition import domain_of
from verify.proof.checker.rule import Inference, axiom, given, require


@axiom("mn 11")
def differentiate(D: Node, t: Node) -> Inference:
    """What is zero at all times has the derivative zero."""
    return given(*_smooth(t, D), is_zero(D), then=is_zero(rate(D, t)))


@axiom("mn 11 11")
def zero_at_time(D: Node, t: Node, when: Node) -> Inference:
    """What is zero at all times is zero at a given one."""
    return given(*_moments(when), is_zero(D), then=is_zero(at(D, t, when)))


@axiom("nn 11 11")
def psd_at_time(D: Node, t: Node, when: Node) -> Inference:
    """What is positive semidefinite at all times is so at a given one."""
    return given(*_moments(when), psd(D), then=psd(at(D, t, when)))


@axiom("nn 11 11 11")
def nondecreasing(D: Node, t: Node, early: Node, late: Node) -> Inference:
    """The mean value theorem: what has a nonnegative derivative does not decrease."""
    ordered = *_moments(early, late), le(early, late)
    gain = at(D, t, late) - at(D, t, early)
    return given(*_smooth(t, D), *ordered, psd(rate(D, t)), then=psd(gain))


@axiom("mn mm nn 11 11")
def ode_uniqueness(D: Node, L: Node, R: Node, t: Node, start: Node) -> Inference:
    """Uniqueness for linear ODEs (Picard-Lindelof): dD/dt = LD + DR and D = 0 once give D = 0."""
    premises = *_smooth(t, D, L, R), *_moments(start), is_zero(at(D, t, start))
    return given(*premises, equal(rate(D, t), L * D + D * R), then=is_zero(D))


@axiom("nn nn nn 11 11")
def ode_stays_invertible(M: Node, L: Node, R: Node, t: Node, start: Node) -> Inference:
    """Liouville's theorem: if dM/dt = LM + MR and M is invertible once, it always is."""
    premises = *_smooth(t, M, L, R), *_moments(start), invertible(at(M, t, start))
    return given(*premises, equal(rate(M, t), L * M + M * R), then=invertible(M))


def at(term: Node, t: Node, when: Node) -> Node:
    require(t.op == "time", "not a time")
    bound = any(node.op in DERIVATIVES for node in subtrees(term))
    require(not bound, "a derivative is not worked out")
    return term.replace({t: when})


def _moments(*times: Node) -> list[Node]:
    return [Node("moment", when) for when in times if when.op != "time"]


def _smooth(t: Node, *terms: Node) -> tuple[Node, ...]:
    require(t.op == "time", "not a time")
    for node in subtrees(*terms):
        unknown = node.op in ("apply", "activate", *DERIVATIVES, *CALLS)
        rough = unknown or node.regularity is Regularity.JUMP
        require(not (rough and t in subtrees(node)), "a function may not be smooth")
    return domain_of(*terms, *(rate(term, t) for term in terms))
