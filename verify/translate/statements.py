"""Claims and hypotheses, as users write them, to a `Proposition`."""

from collections.abc import Iterable, Sequence
from typing import Any

import sympy as sp
from sympy.assumptions import AppliedPredicate
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from verify.relations import Relation
from verify.statement import build as b
from verify.statement.errors import Unsupported
from verify.statement.node import Node
from verify.statement.proposition import Proposition
from verify.statement.storage import check_size
from verify.translate.symbols import Symbols
from verify.translate.terms import Terms

_COLLAPSED = (
    "SymPy evaluated {role} to {value} before lemmacheck saw it, as it does with Eq(u.T*u, 1), "
    "Eq(A*B, 0) and a == b. Write equal(lhs, rhs), at_most(lhs, rhs) or less(lhs, rhs) from "
    "verify, or Eq(lhs, rhs, evaluate=False)."
)
_SCALAR_SIGNS = {
    "positive": lambda x: b.lt(0, x),
    "negative": lambda x: b.lt(x, 0),
    "nonnegative": lambda x: b.le(0, x),
    "nonpositive": lambda x: b.le(x, 0),
    "nonzero": b.invertible,
}


class Translator:
    """Translates one claim. Its symbols mean the same in every later call."""

    def __init__(self, lhs: Any, rhs: Any = None, assuming: Any = ()) -> None:
        claim = as_statement(lhs, "the claim") if rhs is None else Relation("equal", lhs, rhs)
        hypotheses = [as_statement(h, "a hypothesis") for h in as_list(assuming)]
        # SymPy decides a true hypothesis, such as x > 0 for a positive x, and nothing is lost.
        hypotheses = [hypothesis for hypothesis in hypotheses if hypothesis is not sp.true]
        if claim is sp.true:
            raise Unsupported(_COLLAPSED.format(role="the claim", value=True))
        self.symbols = Symbols([claim, *hypotheses])
        self.term = Terms(self.symbols)
        for hypothesis in hypotheses:
            self.symbols.identify_sizes(hypothesis)
        try:
            conclusion, *stated = map(self.statement, [claim, *hypotheses])
        except RecursionError:
            raise Unsupported("a formula is nested too deeply") from None
        self.proposition = Proposition(
            conclusion, tuple(dict.fromkeys([*stated, *self.symbols.carried]))
        )
        check_size(*self.proposition.statements)

    def statement(self, written: sp.Basic) -> Node:
        match written:
            case Relation():
                return self._relation(written.name, written.terms)
            case AppliedPredicate():
                return self._relation(written.function.name, written.arguments)
            case Relational():
                ordered = written.rel_op not in ("==", "!=")
                if ordered and any(s.is_Matrix and s.shape != (1, 1) for s in written.args):
                    raise ValueError(
                        f"{written} is ambiguous for matrices. Write at_most(A, B) to compare "
                        "entries, or positive_semidefinite(B - A) to compare quadratic forms."
                    )
                return self._relation(written.rel_op, written.args)
            case sp.And() | sp.Or() | sp.Not():
                return Node(type(written).__name__.lower(), *map(self.statement, written.args))
        raise Unsupported(f"{written}, as a statement")

    def _relation(self, name: str, arguments: Sequence[sp.Basic]) -> Node:
        if name == "slope":
            function, order, low, high = arguments
            return Node("slope", function.name, int(order), self.term(low), self.term(high))
        parts = [self._side(argument, arguments) for argument in arguments]
        match name, *parts:
            case "equal" | "==" | "eq", _, _:
                return b.equal(*parts)
            case "!=" | "ne", _, _:
                return Node("not", b.equal(*parts))
            case "le" | "<=" | "lt" | "<", _, _:
                compare = b.le if name in ("le", "<=") else b.lt
                return compare(*parts)
            case "ge" | ">=" | "gt" | ">", _, _:
                return self._relation("le" if name in ("ge", ">=") else "lt", arguments[::-1])
            case _, x if name in _SCALAR_SIGNS and not arguments[0].is_Matrix:
                return _SCALAR_SIGNS[name](x)
            case _, _:
                return _property(name, parts[0])
        raise Unsupported(f"the relation {name}")

    def _side(self, side: sp.Basic, sides: Sequence[sp.Basic]) -> Node:
        """A plain 0 beside a matrix is the zero matrix."""
        matrices = [other for other in sides if other.is_Matrix]
        if matrices and side.is_Number and side.is_zero:
            return b.zeros(*map(self.symbols.size, matrices[0].shape))
        return self.term(side)


def _property(name: str, M: Node) -> Node:
    match name:
        case "symmetric" | "hermitian":
            return b.equal(M.T, M)
        case "skew_symmetric" | "antihermitian":
            return b.equal(M.T, -M)
        case "orthogonal" | "unitary":
            return b.all_of(b.equal(gram, b.identity(M.rows)) for gram in (M.T * M, M * M.T))
        case "idempotent":
            return b.equal(M * M, M)
        case "normal":
            return b.equal(M.T * M, M * M.T)
        case "diagonal":
            return b.equal(M, b.diag(b.diagonal(M)))
        case "positive_definite":
            return b.pd(M)
        case "positive_semidefinite":
            return b.psd(M)
        case "invertible" | "integer":
            return Node(name, M)
        case "singular":
            return b.equal(b.det(M), 0)
        case "fullrank" if M.rows.at_least(M.cols) or M.cols.at_least(M.rows):
            tall = M if M.rows.at_least(M.cols) else M.T
            return b.invertible(M if M.is_square else tall.T * tall)
        case "zero":
            return b.is_zero(M)
        case "real" | "real_elements" | "finite":
            return b.equal(M, M)
    raise Unsupported(f"the property {name}, of {M}")


def as_list(items: Any) -> list[Any]:
    """One hypothesis, or nested lists of them, as a flat list."""
    if not isinstance(items, Iterable) or isinstance(items, sp.Basic | str):
        return [items]
    return [item for part in items for item in as_list(part)]


def as_statement(written: Any, role: str) -> sp.Basic:
    if isinstance(written, bool) or written is sp.false:
        raise ValueError(_COLLAPSED.format(role=role, value=written))
    if not isinstance(written, Boolean) or isinstance(written, sp.Expr):
        raise TypeError(f"{role} must be an equation, an inequality or a property: got {written!r}")
    return written
