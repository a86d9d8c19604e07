"""The matrix, Kronecker and Hadamard products, and norms."""

from functools import partial, reduce
from typing import Any

from verify.language import build as b
from verify.language.latex import Latex, fenced, picks, size_as_latex
from verify.language.node import (
    ATOM,
    INFIX,
    PRODUCT,
    RAISED,
    Arguments,
    Linearity,
    Node,
    Operator,
    Piece,
    Regularity,
    Transpose,
    shape_if_any,
)
from verify.language.operators.common import (
    call_text,
    everywhere,
    product_rule,
    require,
    same_shape,
    scalar,
)
from verify.language.sizes import ONE, SCALAR, Shape

_total = partial(Operator, kind="term", arguments=Arguments.EAGER, domain=everywhere)
_product = partial(
    _total, regularity=Regularity.POLYNOMIAL, derivative=product_rule, linearity=Linearity.EACH
)


def _mul_shape(node: Node) -> Shape:
    shape, previous = SCALAR, node
    for factor in (factor for factor in node.children if not factor.is_scalar):
        if shape != SCALAR:
            require(shape[1] == factor.rows, node, "matching inner sizes", previous, factor)
        shape, previous = (factor.shape if shape == SCALAR else (shape[0], factor.cols)), factor
    return shape


def _mul_adjoint(node: Node, index: int, G: Node) -> Node:
    def of_left(left: Node, right: Node, G: Node) -> Node:
        return b.trace(G * right.T) if left.is_scalar else G * right.T

    factors = node.children
    for last in range(len(factors) - 1, index, -1):
        G = of_left(b.mul(factors[:last]), factors[last], G)
    return of_left(factors[index].T, b.mul(factors[:index]).T, G.T).T if index else G


def _mul_text(node: Node) -> Piece:
    words, rest = [], list(node.args)
    while rest:
        match rest:
            case [row, matrix, col, *_] if row.op == "transpose" and picks(row.args[0], col):
                words.append(f"{matrix.text(ATOM)}[{_range(row.args[0])}, {_range(col)}]")
                del rest[:3]
            case _:
                words.append(rest.pop(0).text(PRODUCT))
    product = "*".join(words)
    return "-" + product[3:] if product.startswith("-1*") else product, PRODUCT


def _range(columns: Node) -> str:
    """Which columns of the identity these are, as Python writes a slice."""
    if columns.op != "slot":
        return str(columns.args[0])
    total, offset, width = columns.args
    return str(offset) if width == ONE else ":" if width == total else f"{offset}:{offset + width}"


def _kron_value(at: Any, node: Node, left: Any, right: Any) -> Any:
    def plain(A: Any, B: Any) -> Any:
        upper, lower = A.tolist(), B.tolist()
        entries = [x * y for xs in upper for ys in lower for x in xs for y in ys]
        return at.mat.matrix(*at.shape(node), entries)

    return at.bilinear(plain, left, right)


def _infix(sign: str, latex: Latex, node: Node) -> Piece:
    def operand(part: Node) -> str:
        if node.op == "kron" and part.op == "identity":
            return f"I_{{{size_as_latex(part.rows)}}}"
        return latex(part, INFIX if part.op == node.op else RAISED)

    return f" {sign} ".join(map(operand, node.args)), INFIX


def _norm(name: str, text: str, mark: str, **fields: Any) -> None:
    def as_latex(latex: Latex, node: Node) -> Piece:
        bars = fenced(latex(node.args[0]), r"\lVert ", r" \rVert")
        return bars + ("" if ONE in (shape_if_any(node.args[0]) or ()) else mark), ATOM

    _total(
        name,
        "term",
        shape=scalar,
        regularity=Regularity.CORNER,
        adjoint=None,
        text=lambda node: (text.format(*node.args), ATOM),
        latex=as_latex,
        linearity=Linearity.NONE,
        transpose=Transpose.OUTSIDE,
        commutative=False,
        **fields,
    )


_product(
    "mul",  # from left to right; a scalar on either side scales
    "term+",
    shape=_mul_shape,
    adjoint=_mul_adjoint,
    value=lambda at, node, *factors: at.sharpened(node, reduce(at.times, factors), 1),
    text=_mul_text,
    latex=Latex.product,
    transpose=Transpose.OUTSIDE,
    commutative=False,
)
_product(
    "kron",
    "term term",
    shape=lambda node: tuple(a * c for a, c in zip(*(M.shape for M in node.args), strict=True)),
    adjoint=None,  # no formula of the language expresses it
    value=_kron_value,
    text=call_text("kron"),
    latex=partial(_infix, r"\otimes"),
    transpose=Transpose.INSIDE,
    commutative=False,
)
_product(
    "hadamard",
    "term term",
    shape=same_shape,
    adjoint=lambda node, index, G: b.hadamard(node.args[1 - index], G),
    value=lambda at, node, A, B: at.hadamard(A, B),
    text=call_text("hadamard"),
    latex=partial(_infix, r"\circ"),
    transpose=Transpose.INSIDE,
    commutative=True,
)
_norm(
    "norm",  # Frobenius
    "|{}|",
    "_F",
    derivative=lambda node, d: b.inverse(node) * b.trace(node.args[0].T * d(node.args[0])),
    value=lambda at, node, M: at.root(node, at.squared_norm(M)),
)
_norm(
    "spectral",  # the largest singular value
    "|{}|_2",
    "_2",
    derivative=None,
    value=lambda at, node, M: at.root(node, at.squared_spectral_norm(M)),
)
