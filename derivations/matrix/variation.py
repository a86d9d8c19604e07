"""The chain rule, forwards for a differential and backwards for a gradient."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import sympy as sp
from sympy import Expr, MatrixExpr, S

from derivations.operators import build, operator_of
from derivations.operators.branches import indicated_sum
from derivations.operators.build import add, is_matrix, mul, transpose


class Variation:
    """How tidy expressions change when some symbols move, each in its direction."""

    def __init__(self, directions: Mapping[Expr, Any]) -> None:
        self.directions, self._changes = directions, dict(directions)

    def moves(self, node: Expr) -> bool:
        return build.depends_on(node, *self.directions)

    def __call__(self, node: Expr) -> Expr:
        """The directional derivative of `node`."""
        if not self.moves(node):
            return build.zero_like(node)
        if node not in self._changes:
            self._changes[node] = operator_of(node).differential(node, self)
        return self._changes[node]

    @staticmethod
    def partial(expr: Expr, symbol: sp.Symbol) -> Expr:
        """The derivative by one scalar symbol, with all others held fixed."""
        return Variation({symbol: S.One})(expr)

    def pulled_back(self, top: Expr, weight: Expr) -> MatrixExpr:
        """The gradient of tr(weight' top), with `weight` held fixed, by the one moving matrix."""
        (X,) = self.directions

        @cache
        def height(node: Expr) -> int:
            below = max((height(arg) for arg in node.args if self.moves(arg)), default=0)
            return below + (not isinstance(node, sp.Transpose))

        pending: dict[Expr, list[Expr]] = {X: [build.zero_like(X)]}

        def send(node: Expr, adjoint: Expr) -> None:
            if not self.moves(node) or build.is_zero(adjoint):
                return
            # A node and its transpose share one adjoint, which gives the 2 of 2 A'(Ax - b).
            if is_matrix(node) and node not in pending:
                flipped = transpose(node)
                if flipped in pending or isinstance(node, sp.Transpose):
                    node, adjoint = flipped, transpose(adjoint)
            pending.setdefault(node, []).append(adjoint)

        send(top, weight)
        while len(pending) > 1:
            node = max((node for node in pending if node != X), key=height)
            total = indicated_sum(pending.pop(node))
            for child, adjoint in operator_of(node).adjoint(node, total, self):
                send(child, adjoint)
        return _collected(add(*pending[X]))


def _collected(total: MatrixExpr) -> MatrixExpr:
    """Write X'p - X'y as X'(p - y). A rectangular X is usually the data, and dear to multiply."""
    groups: dict[tuple[MatrixExpr, bool], list[MatrixExpr]] = {}
    for term in total.args if total.is_MatAdd else [total]:
        coefficient, (head, *tail) = build.split(term)
        groups.setdefault((head, bool(tail)), []).append(mul(coefficient, *tail))
    terms = []
    for (head, _), tails in groups.items():
        if len(tails) > 1 and is_matrix(tails[0]) and not build.same_size(*head.shape):
            pairs = [(c.as_coeff_Mul(), factors) for c, factors in map(build.split, tails)]
            common, *others = {abs(number) * rest for (number, rest), _ in pairs}
            if not others:
                tails = [mul(sp.sign(number), *factors) for (number, _), factors in pairs]
            terms.append(mul(1 if others else common, head, _collected(add(*tails))))
        else:
            terms += [mul(head, tail) for tail in tails]
    return add(*terms)
