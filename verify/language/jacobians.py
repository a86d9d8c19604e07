"""The matrix of a linear map, which turns a differential into a Jacobian."""

from collections.abc import Callable
from functools import cache

from verify.language import build as b
from verify.language.node import Node, Transpose
from verify.language.sizes import ONE


class NoMatrix(Exception):
    """No formula of the language expresses the matrix."""


class LinearMaps:
    """Finds matrices that act on vec(D), for terms that are linear in D. A term without D is 0."""

    def __init__(self, D: Node, gradient: Callable[[Node], Node | None]) -> None:
        self._D, self._gradient = D, gradient
        self.stacked, self._applied = cache(self._stacked), cache(self._times)
        self._moves: Callable[[Node], bool] = cache(
            lambda M: M is D or any(map(self._moves, M.children))
        )

    def _stacked(self, M: Node) -> Node:
        """The K with vec(M) = K vec(D)."""
        size = self._D.rows * self._D.cols
        if M is self._D:
            return b.identity(size)
        if not self._moves(M):
            return b.zeros(M.rows * M.cols, size)
        if M.is_scalar:
            return _vec(_found(self._gradient(M))).T
        parts = [(place, x) for place, x in enumerate(M.children) if self._moves(x)]
        match M.op:
            case "add":
                return b.add(self.stacked(x) for _, x in parts)
            case "vec" | "unvec":
                return self.stacked(M.args[0])
            case "sum" | "expect":
                return M.with_children(self.stacked)
            case "transpose":
                return self.stacked(M.args[0] if ONE in M.shape else _found(_turned(M.args[0])))
            case "mul" if ONE in M.shape:
                return self._applied(M if M.cols == ONE else M.T, b.number(1))
            case "mul":
                P, Q = _halves(M)
                fixed, moving = (P, Q) if self._moves(Q) else (Q, P)
                if moving.is_scalar or fixed.is_scalar:
                    return _vec(fixed) * self.stacked(moving)
                sides = (b.identity(Q.cols), P) if moving is Q else (Q.T, b.identity(P.rows))
                return b.kron(*sides) * self.stacked(moving)
            case "block" if M.cols == ONE or M.args[0] == len(M.children):
                return b.block([[self.stacked(x)] for x in M.children])
            case "hadamard" | "piecewise" if adjoint := M.operator.adjoint:
                weights = ((_found(adjoint(M, k, b.ones(*M.shape))), x) for k, x in parts)
                return b.add(b.diag(_vec(weight)) * self.stacked(x) for weight, x in weights)
        raise NoMatrix

    def _times(self, M: Node, v: Node) -> Node:
        """The K with M v = K vec(D)."""
        match M.op:
            case _ if M.is_scalar:
                pass
            case "add":
                return b.add(self._applied(x, v) for x in M.children if self._moves(x))
            case "transpose" if turned := _turned(M.args[0]):
                return self._applied(turned, v)
            case "transpose" if ONE not in M.shape:
                return b.kron(b.identity(M.rows), v.T) * self.stacked(M.args[0])
            case "diag":
                return b.diag(v) * self.stacked(M.args[0])
            case "mul":
                P, Q = _halves(M)
                fixed, moving = (P, Q) if self._moves(Q) else (Q, P)
                if moving.is_scalar:
                    return fixed * v * self.stacked(moving)
                if moving is Q or fixed.is_scalar:
                    return fixed * self._applied(moving, v)
                return self._applied(P, Q * v)
        return (v.T if ONE in M.shape else b.kron(v.T, b.identity(M.rows))) * self.stacked(M)


def _found(term: Node | None) -> Node:
    if term is None:
        raise NoMatrix
    return term


def _halves(product: Node) -> tuple[Node, Node]:
    return b.mul(product.children[:-1]), product.children[-1]


def _turned(M: Node) -> Node | None:
    """The transpose of M, taken inside its outermost operator."""
    if M.op == "transpose":
        return M.args[0]
    if M.op == "mul":
        P, Q = _halves(M)
        return Q.T * P.T
    if M.op == "sum" or M.operator.transpose is Transpose.INSIDE:
        return M.with_children(lambda part: part.T)
    return M if M.operator.transpose is Transpose.SYMMETRIC else None


def _vec(M: Node) -> Node:
    return M if M.cols == ONE else M.T if M.rows == ONE else b.vec(M)
