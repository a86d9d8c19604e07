"""The rank, the semidefinite root, the extreme eigenvalues and the nuclear norm."""

from functools import partial
from typing import Any

from verify.language import build as b
from verify.language.derivatives import Differential
from verify.language.latex import Latex, fenced
from verify.language.node import (
    ATOM,
    Arguments,
    Linearity,
    Node,
    Operator,
    Piece,
    Regularity,
    Transpose,
)
from verify.language.operators.common import (
    call_latex,
    call_text,
    everywhere,
    scalar,
    scalar_of_square,
    square,
)
from verify.language.sizes import ONE

_function = partial(
    Operator,
    signature="term",
    kind="term",
    arguments=Arguments.EAGER,
    adjoint=None,
    linearity=Linearity.NONE,
    transpose=Transpose.SYMMETRIC,
    commutative=False,
)


def _rank_value(at: Any, node: Node, A: Any) -> Any:
    return at.mat.scalar(at.mat.spanning_columns(at.unmoved(A, "the rank")).ncols())


def _root_derivative(R: Node, d: Differential) -> Node:
    """The E with RE + ER = dA. There is none at a singular matrix."""
    I = b.identity(R.rows)
    return b.unvec(b.inverse(b.kron(R, I) + b.kron(I, R)) * b.vec(d(R.args[0])), *R.shape)


def _root_value(at: Any, node: Node, A: Any) -> Any:
    at.require(b.psd(node.args[0]))
    return at.semidefinite_root(A)


def _nuclear_derivative(node: Node, d: Differential) -> Node:
    """At full column rank, or at full row rank if the matrix is known to be wide."""
    (A,) = node.args
    wide = A.rows == ONE or A.cols.at_least(A.rows + 1)
    A, change = (A.T, d(A).T) if wide else (A, d(A))
    return b.trace(b.mul([b.inverse(b.sqrtm(A.T * A)), A.T, change]))


def _nuclear_value(at: Any, node: Node, A: Any) -> Any:
    rows, cols = at.shape(node.args[0])
    gram = at.times(at.transpose(A), A) if cols <= rows else at.times(A, at.transpose(A))
    return at.trace(at.semidefinite_root(gram))


def _nuclear_latex(latex: Latex, node: Node) -> Piece:
    return fenced(latex(node.args[0]), r"\lVert ", r" \rVert") + "_*", ATOM


def _extreme_eigenvalue(end: str, sign: int) -> None:
    def domain(node: Node) -> list[Node]:
        (A,) = node.args
        return [] if A.is_scalar and not A.is_complex else [b.equal(b.adjoint(A), A)]

    def value(at: Any, node: Node, A: Any) -> Any:
        for condition in domain(node):
            at.require(condition)
        return at.largest_eigenvalue(at.unmoved(A, "an eigenvalue") * sign) * sign

    _function(
        f"eig_{end}",
        shape=scalar_of_square,
        domain=domain,
        regularity=Regularity.CORNER,
        derivative=None,
        value=value,
        text=call_text(f"eig_{end}"),
        latex=lambda latex, node: latex.call(rf"\lambda_{{\{end}}}", node.args[0]),
    )


_function(
    "rank",
    shape=scalar,
    domain=everywhere,
    regularity=Regularity.JUMP,
    derivative=None,
    value=_rank_value,
    text=call_text("rank"),
    latex=call_latex("rank"),
)
_function(
    "sqrtm",
    shape=square,
    domain=lambda node: [b.psd(node.args[0])],
    regularity=Regularity.CORNER,
    derivative=_root_derivative,
    value=_root_value,
    text=call_text("sqrtm"),
    latex=lambda latex, node: latex.raised(node.args[0], "1/2"),
)
_function(
    "nuclear",  # the sum of the singular values
    shape=scalar,
    domain=everywhere,
    regularity=Regularity.CORNER,
    derivative=_nuclear_derivative,
    value=_nuclear_value,
    text=lambda node: (f"|{node.args[0]}|_*", ATOM),
    latex=_nuclear_latex,
)
_extreme_eigenvalue("max", 1)
_extreme_eigenvalue("min", -1)
