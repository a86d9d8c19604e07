"""Axioms for means. A fact about a random matrix holds almost surely, and every mean exists.

If the fact mentions a time, then almost surely it holds at all times at once.
"""

from functools import cache

from verify.language.build import *
from verify.language.node import Linearity, Node, is_random
from verify.proof.checker.rule import Inference, always, axiom, given


@axiom("mn")
def mean_is_linear(M: Node) -> Inference:
    """E[X + Y] = E[X] + E[Y], and the mean passes what is fixed, as in E[AXB] = A E[X] B."""

    @cache
    def mean(X: Node) -> Node:
        if not is_random(X):
            return X
        linear = X.operator.linearity is Linearity.EACH or X.op == "trace"
        alone = linear and sum(map(is_random, X.children)) == 1
        return X.with_children(mean) if alone or X.op == "add" else expect(X)

    return always(equal(expect(M), mean(M)))


@axiom("nn")
def psd_mean(X: Node) -> Inference:
    """The mean of a positive semidefinite matrix, such as E[xx'], is positive semidefinite."""
    return given(psd(X), then=psd(expect(X)))


@axiom("nn")
def pd_mean(X: Node) -> Inference:
    """The mean of a positive definite matrix is positive definite."""
    return given(pd(X), then=pd(expect(X)))


@axiom("mn mn")
def mean_cauchy_schwarz(X: Node, Y: Node) -> Inference:
    """The Cauchy-Schwarz inequality for means: E[tr X'Y]^2 <= E[tr X'X] E[tr Y'Y]."""
    XY, XX, YY = (expect(trace(A.T * B)) for A, B in ((X, Y), (X, X), (Y, Y)))
    return always(le(XY * XY, XX * YY))


@axiom("mn")
def mean_of_norm(X: Node) -> Inference:
    """Jensen's inequality for a norm: |E[X]| <= E|X|."""
    return always(*(le(size(expect(X)), expect(size(X))) for size in (norm, spectral)))


@axiom("nn")
def zero_by_mean(X: Node) -> Inference:
    """A positive semidefinite matrix with mean zero is zero almost surely."""
    return given(psd(X), is_zero(expect(X)), then=is_zero(X))
