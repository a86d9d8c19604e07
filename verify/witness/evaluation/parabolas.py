"""The concrete function that stands for an unknown function of a matrix.

In each entry it is two parabolas that meet with one slope. Its Hessian is diagonal, and takes
only their two curvatures, so whether it is convex or smooth is decided exactly, everywhere.
Its parameters are plain symbols of the instance, which the search chooses like any others.
"""

from collections.abc import Iterable
from fractions import Fraction

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.operators.objectives import CALLS, CURVATURES
from verify.witness.errors import NotAnInstance

_HALF = Fraction(1, 2)
_PARAMETERS = "level", "slope", "joint", "left", "right"


def curvatures(name: str) -> tuple[Node, Node]:
    return b.symbol(f"{name}[left]"), b.symbol(f"{name}[right]")


def with_parabolas(tree: Node) -> Node:
    """The tree with each unknown function of a matrix written out."""
    nodes = list(subtrees(tree))
    functions = {node.args[0] for node in nodes if node.op in CALLS + CURVATURES}
    if not functions:
        return tree
    needed = {f"{name}[{parameter}]" for name in functions for parameter in _PARAMETERS}
    if taken := needed & {node.args[0] for node in nodes if node.op in ("symbol", "time")}:
        raise NotAnInstance(f"the name {min(taken)} is needed for a parameter of a function")
    return tree.bottom_up(lambda n: _written_out(*n.form) if n.op in CALLS + CURVATURES else n)


def _written_out(op: str, name: str, X: Node) -> Node:
    left, right = both = curvatures(name)
    if op == "convex":
        return b.all_of(b.le(X, k) for k in both)
    if op == "smooth":
        return b.all_of(bound for k in both for bound in (b.le(-X, k), b.le(k, X)))
    slope, joint = (b.symbol(f"{name}[{part}]", *X.shape) for part in ("slope", "joint"))
    U = X - joint
    bend = _HALF * ((left + right) * U + (right - left) * b.each("abs", U))
    if op == "function_gradient":
        return slope + bend
    return b.symbol(f"{name}[level]") + b.trace(U.T * (slope + _HALF * bend))


def described(symbols: Iterable[str]) -> list[str]:
    """A sentence that defines each function whose parameters are among the symbols."""
    return [
        f"{f}(u) = {f}[level] + the sum over the entries of {f}[slope] d + k d^2/2, where "
        f"d = u - {f}[joint], and k is {f}[left] for d < 0 and {f}[right] elsewhere"
        for f in (name.removesuffix("[left]") for name in symbols if name.endswith("[left]"))
    ]
