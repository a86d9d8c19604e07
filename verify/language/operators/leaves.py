"""Constants and symbols."""

from collections.abc import Callable
from functools import partial
from typing import Any

from verify.language.latex import Latex, named, number_as_latex, positions, size_as_latex
from verify.language.names import name_as_latex
from verify.language.node import (
    ATOM,
    PRODUCT,
    SUM,
    Arguments,
    Linearity,
    Node,
    Operator,
    Piece,
    Regularity,
    Transpose,
)
from verify.language.operators.common import call_text, everywhere, scalar
from verify.language.sizes import ONE

_leaf = partial(
    Operator,
    kind="term",
    arguments=Arguments.EAGER,
    domain=everywhere,
    derivative=None,
    adjoint=None,
    linearity=Linearity.NONE,
    transpose=Transpose.OUTSIDE,
    commutative=False,
)
_constant = partial(_leaf, regularity=Regularity.POLYNOMIAL)


def _fixed(text: str, latex: str) -> dict[str, Any]:
    return {"text": lambda node: (text, ATOM), "latex": lambda _, node: (latex, ATOM)}


def _number_latex(_: Latex, node: Node) -> Piece:
    latex = number_as_latex(node.args[0])
    return latex, SUM if node.args[0] < 0 else PRODUCT if "frac" in latex else ATOM


def _size_latex(_: Latex, node: Node) -> Piece:
    (size,) = node.args
    simple = len(size.terms) <= 1 and size.at_least(0)
    return size_as_latex(size), ATOM if str(size).isalnum() else PRODUCT if simple else SUM


def _ones_latex(_: Latex, node: Node) -> Piece:
    shape = r" \times ".join(size_as_latex(side, bracketed=True) for side in node.args)
    return r"\mathbf{1}" + ("" if node.cols == ONE else f"_{{{shape}}}"), ATOM


def _slot_text(node: Node) -> Piece:
    _, offset, width = node.args
    return f"I[:, {offset if width == ONE else f'{offset}:{offset + width}'}]", ATOM


def _columns_latex(_: Latex, node: Node) -> Piece:
    return ("e_{" if node.cols == ONE else "I_{:,") + positions(node) + "}", ATOM


def _unit(name: str, signature: str, index: str, text: Callable[[Node], Piece]) -> None:
    _constant(
        name,
        signature,
        shape=lambda node: (node.args[1], ONE),
        value=lambda at, node: at.mat.slot(
            at.size(node.rows), at.index(index.format(*node.args)), 1
        ),
        text=text,
        latex=_columns_latex,
    )


def _symbol(name: str, signature: str, regularity: Regularity, value: Any) -> None:
    _leaf(
        name,
        signature,
        shape=lambda node: node.args[1:] or (ONE, ONE),
        regularity=regularity,
        value=value,
        # A bare prime would read as a transpose.
        text=lambda node: (f"{{{x}}}" if (x := node.args[0]).endswith("'") else x, ATOM),
        latex=lambda _, node: named(name_as_latex(node.args[0])),
    )


_constant(
    "number",
    "fraction",
    shape=scalar,
    value=lambda at, node: at.mat.scalar(at.mat.rational(node.args[0])),
    text=lambda node: (str(node.args[0]), ATOM if str(node.args[0]).isdigit() else PRODUCT),
    latex=_number_latex,
)
_constant("pi", "", shape=scalar, value=lambda at, _: at.mat.pi(), **_fixed("pi", r"\pi"))
_constant(
    "size",  # a size, as a number
    "size",
    shape=scalar,
    value=lambda at, node: at.mat.scalar(at.size(node.args[0])),
    text=lambda node: (str(node.args[0]), PRODUCT if len(node.args[0].terms) == 1 else SUM),
    latex=_size_latex,
)
_constant(
    "identity",
    "dimension",
    shape=lambda node: node.args * 2,
    value=lambda at, node: at.mat.identity(at.size(node.rows)),
    **_fixed("I", "I"),
)
_constant(
    "zeros",
    "dimension dimension",
    shape=lambda node: node.args,
    value=lambda at, node: at.mat.zeros(*at.shape(node)),
    **_fixed("0", "0"),
)
_constant(
    "ones",
    "dimension dimension",
    shape=lambda node: node.args,
    value=lambda at, node: at.mat.ones(*at.shape(node)),
    text=call_text("ones"),
    latex=_ones_latex,
)
_constant(
    "slot",  # (n, offset, width): those columns of the identity I_n
    "dimension size dimension",
    shape=lambda node: node.args[::2],
    value=lambda at, node: at.mat.slot(*map(at.size, node.args)),
    text=_slot_text,
    latex=_columns_latex,
)
# A variable whose value is 0. The derivative of f at a is that of f(a + h) by an increment h.
_constant(
    "increment", "count", shape=scalar, value=lambda at, _: at.mat.zeros(1, 1), **_fixed("h", "h")
)
# The column of I_n with the named index, counted from 0.
_unit("unit", "name dimension", "{}", lambda node: (f"e_{node.args[0]}", ATOM))
# A column of I_n, for certificates. What is proved about it holds for each column.
_unit("any_unit", "count dimension", "#{}", call_text("any_unit"))
_symbol("symbol", "name dimension dimension", Regularity.POLYNOMIAL, lambda at, x: at.symbol(x))
# A statement that mentions a time holds at all times.
_symbol("time", "name", Regularity.UNKNOWN, lambda at, t: at.symbol(t))
# A statement about a random matrix holds almost surely. It has a value only in one outcome.
_symbol("random", "name dimension dimension", Regularity.UNKNOWN, None)
