"""Claims and hypotheses, as users write them, to a `Proposition`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import sympy as sp
from sympy.assumptions import AppliedPredicate
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition, domain_of
from verify.language.storage import check_size
from verify.read.sympy.processes import check_interval, doubt_about_time
from verify.read.sympy.symbols import Symbols
from verify.read.sympy.terms import Terms, has_many_entries
from verify.relations import Relation

_COLLAPSED = (
    "SymPy evaluated {role} to {value} before lemmacheck saw it, as it does with Eq(u.T*u, 1), "
    "Eq(A*B, 0) and a == b. Write equal(lhs, rhs), at_most(lhs, rhs) or less(lhs, rhs) from "
    "verify, or Eq(lhs, rhs, evaluate=False)."
)
_SETTLED = (
    "SymPy evaluated the claim to True before lemmacheck saw it, as it does with Eq(A*A.I, I) and "
    "norm(A) >= 0. Write equal(lhs, rhs), at_most(lhs, rhs) or less(lhs, rhs) from verify, "
    "which are never evaluated"
)
_LOST = (
    "SymPy evaluated a hypothesis to True before lemmacheck saw it, as it does with Ne(u, 0) and "
    "Eq(A*A.I, I). Write ~equal(u, 0) or invertible(A), or leave it out if it adds nothing"
)
_ONE_INDEX = (
    "a hypothesis has a free index, and is taken at one value of it. If it holds at all of them, "
    "state it for whole matrices, with equal, at_most or less"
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
        lost = any(hypothesis is sp.true for hypothesis in hypotheses)
        hypotheses = [hypothesis for hypothesis in hypotheses if hypothesis is not sp.true]
        if claim is sp.true:
            raise Unsupported(_SETTLED)
        self.symbols = Symbols([claim, *hypotheses])
        self.term = Terms(self.symbols)
        for left, right in _equated(hypotheses):
            self.symbols.identify_sizes(left, right)
        try:
            conclusion, *stated = map(self.statement, [claim, *hypotheses])
        except RecursionError:
            raise Unsupported("a formula is nested too deeply") from None
        given = [*self._with_sizes_named(hypotheses, stated), *self.symbols.carried]
        self.proposition = Proposition(conclusion, tuple(dict.fromkeys(given)))
        check_size(*self.proposition.statements)
        _check_times(self.proposition)
        check_interval(self.proposition)
        _check_slopes(self.proposition)
        _check_signs(self.proposition, self.term.signs)
        indexed = any(node.op == "unit" for node in subtrees(*stated))
        self.doubt = (
            _LOST if lost else _ONE_INDEX if indexed else doubt_about_time(self.proposition)
        )
        """Why the hypotheses may say less than was meant. A proof stands, but no counterexample."""

    def _with_sizes_named(self, written: list[sp.Basic], stated: list[Node]) -> list[Node]:
        """Once m stands for n, the hypothesis m = n reads n = n. It gets its name back."""
        symbols = self.symbols
        if not symbols.equal_sizes:
            return stated
        named = [b.equal(b.symbol(symbols.name(n)), self.term(n)) for n in symbols.equal_sizes]
        sizes = (sides for sides in _equated(written) if all(map(symbols.is_size, sides)))
        same = (sides for sides in sizes if len(set(map(symbols.size, sides))) == 1)
        spent = {b.equal(*map(self.term, sides)) for sides in same}
        kept = ([part for part in b.conjuncts(h) if part not in spent] for h in stated)
        return [*named, *(b.all_of(parts) for parts in kept if parts)]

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
        parts = self._sides(arguments)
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

    def _sides(self, written: Sequence[sp.Basic]) -> list[Node]:
        """A plain 0 beside a matrix is the zero matrix."""
        sides = list(map(self.term, written))
        for matrix in filter(has_many_entries, sides):
            return [b.zeros(*matrix.shape) if side is b.number(0) else side for side in sides]
        return sides


def _equated(hypotheses: Iterable[sp.Basic]) -> Iterator[Sequence[sp.Basic]]:
    """The two sides of each equation among the hypotheses."""
    for hypothesis in hypotheses:
        match hypothesis:
            case sp.And():
                yield from _equated(hypothesis.args)
            case sp.Equality():
                yield hypothesis.args
            case Relation(name="equal"):
                yield hypothesis.terms
            case AppliedPredicate() if hypothesis.function == sp.Q.eq:
                yield hypothesis.arguments
            case AppliedPredicate(arguments=[sp.MatrixExpr() as M]):
                if hypothesis.function == sp.Q.square:
                    yield sp.Tuple(*M.shape)


def _check_times(proposition: Proposition) -> None:
    """A hypothesis holds at all times, so t = 1 or s < t would make every claim true."""
    for hypothesis in (part for h in proposition.hypotheses for part in b.conjuncts(h)):
        nodes = list(subtrees(*hypothesis.children))
        if not any(node.op in ("path", "apply") or has_many_entries(node) for node in nodes):
            times = sum(node.op == "time" for node in nodes)
            if times > (0 if hypothesis.op == "equal" else 1):
                raise Unsupported(
                    f"{hypothesis} as a hypothesis, which would hold at all times. "
                    "Use a plain symbol or a number for one moment"
                )


def _check_slopes(proposition: Proposition) -> None:
    """A bound on slopes speaks of a function of entries, and would say nothing of a path."""
    nodes = list(subtrees(*proposition.statements))
    bounded, paths = ({n.args[0] for n in nodes if n.op == op} for op in ("slope", "path"))
    for name in sorted(bounded & paths):
        raise Unsupported(f"the slopes of {name}, a function of time: bound its derivative instead")


def _check_signs(proposition: Proposition, arguments: list[Node]) -> None:
    """sign(0) exists, so the claim itself has to keep each argument away from 0."""
    for x in arguments:
        derivatives = (n for n in subtrees(*proposition.statements) if n.op in ("gradient", "rate"))
        given = {*proposition.expanded.hypotheses, *domain_of(*derivatives)}
        zero, length = b.zeros(*x.shape) if has_many_entries(x) else b.number(0), b.each("abs", x)
        enough = [b.lt(zero, x), b.lt(x, zero), Node("not", b.equal(x, 0))]
        enough += domain_of(b.each("reciprocal", length))
        enough += [b.invertible(x), b.invertible(length)] if x.is_scalar else []
        if given.isdisjoint(enough):
            raise Unsupported(f"the sign of {x}, unless a hypothesis says that it is not 0")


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
        case "diagonal" if M.is_square:
            return b.equal(M, b.diag(b.diagonal(M)))
        case "positive_definite":
            return b.pd(M)
        case "positive_semidefinite":
            return b.psd(M)
        case "invertible":
            return b.invertible(M)
        case "integer" if not has_many_entries(M):
            return Node(name, M)
        case "square":
            return b.equal(b.size(M.rows), b.size(M.cols))
        case "singular":
            return b.equal(b.det(M), 0)
        case "fullrank" if M.rows.at_least(M.cols) or M.cols.at_least(M.rows):
            tall = M if M.rows.at_least(M.cols) else M.T
            return b.invertible(M if M.is_square else tall.T * tall)
        case "zero":
            return b.is_zero(M)
        case "real" | "real_elements" | "finite" if not domain_of(M):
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
