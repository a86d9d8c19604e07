"""Claims and hypotheses, as users write them, to a `Proposition`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import sympy as sp
from sympy.assumptions import AppliedPredicate
from sympy.core.relational import Relational
from sympy.logic.boolalg import Boolean

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import DERIVATIVES, Node, shape_if_any, subtrees
from verify.language.proposition import Proposition, domain_of
from verify.language.quantifiers import exists, for_every, mentions
from verify.language.sizes import SCALAR, ZERO
from verify.language.storage import check_size
from verify.read.ambiguities import refuse_ambiguities, why_not_refuted, with_definitions_followed
from verify.read.sympy.functions import has_many_entries
from verify.read.sympy.processes import check_interval
from verify.read.sympy.ranges import bound
from verify.read.sympy.symbols import SIGNS, Symbols
from verify.read.sympy.terms import Terms
from verify.relations import CONNECTIVES, ForAll, Quantified, Relation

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
_FOLLOWED = (
    "a symbol that a hypothesis defines was replaced by its formula under a derivative. To hold "
    "it fixed, write gradient(f, x) from derivations; to refute the claim, write the formula out"
)
_UNKNOWNS = sp.Symbol | sp.MatrixSymbol
_SYNONYMS = {"==": "equal", "eq": "equal", "!=": "ne", "<=": "le", "<": "lt", ">=": "ge", ">": "gt"}
_COMPARISONS: dict[str, Callable[[Node, Node], Node]] = {
    "equal": b.equal,
    "ne": lambda x, y: Node("not", b.equal(x, y)),
    "le": b.le,
    "lt": b.lt,
    "ge": lambda x, y: b.le(y, x),
    "gt": lambda x, y: b.lt(y, x),
}


class Translator:
    """Translates one claim. Its symbols mean the same in every later call."""

    def __init__(self, lhs: Any, rhs: Any = None, assuming: Any = ()) -> None:
        self.claim = as_statement(lhs, "the claim") if rhs is None else Relation("equal", lhs, rhs)
        if self.claim is sp.true:
            raise Unsupported(_SETTLED)
        written = [as_statement(h, "a hypothesis") for h in as_list(assuming)]
        parts = [part for hypothesis in written for part in conjuncts(hypothesis)]
        self.hypotheses = [part for part in parts if part is not sp.true]
        self.symbols = Symbols([self.claim, *self.hypotheses])
        self.term = Terms(self.symbols)
        self._declare()
        try:
            conclusion, *stated = map(self.statement, [self.claim, *self.hypotheses])
        except RecursionError:
            raise Unsupported("a formula is nested too deeply") from None
        given = [*self._with_sizes_named(stated), *self.symbols.carried]
        as_written = Proposition(conclusion, tuple(dict.fromkeys(given)))
        self.proposition = with_definitions_followed(as_written)
        check_size(*self.proposition.statements)
        refuse_ambiguities(self.proposition)
        check_interval(self.proposition)
        _check_signs(self.proposition, self.term.signs)
        followed = _FOLLOWED if self.proposition != as_written else ""
        self.doubt = _LOST if sp.true in parts else followed or why_not_refuted(self.proposition)
        """Why the hypotheses may say less than was meant. A proof stands, but no counterexample."""

    def _declare(self) -> None:
        """Note the hypotheses that bear on how the rest is read: on sizes, and on what is real."""
        symbols, relations = self.symbols, list(map(name_and_parts, self.hypotheses))
        for name, parts in relations:
            if name == "equal":
                symbols.identify_sizes(*parts)
            elif name == "square" and parts[0].is_Matrix:
                symbols.identify_sizes(*map(sp.S, parts[0].shape))
            elif name in ("real", "real_elements") and isinstance(parts[0], _UNKNOWNS):
                symbols.real.add(parts[0].name)
        for name, parts in relations:
            if name in ("le", "lt", "ge", "gt"):
                small, large = parts if name in ("le", "lt") else parts[::-1]
                symbols.order_sizes(small, large, strictly=name in ("lt", "gt"))
            elif name == "nonnegative":
                symbols.order_sizes(sp.S.Zero, parts[0], strictly=False)

    def _with_sizes_named(self, stated: list[Node]) -> list[Node]:
        """Once m stands for n, the hypothesis m = n reads n = n. It gets its name back."""
        symbols = self.symbols
        if not symbols.equal_sizes:
            return stated
        named = [b.equal(b.symbol(symbols.name(n)), self.term(n)) for n in symbols.equal_sizes]

        def is_spent(hypothesis: Node) -> bool:
            if hypothesis.op not in ("equal", "le", "lt"):
                return False
            gap = b.as_size(hypothesis.args[1] - hypothesis.args[0])
            if gap is None or hypothesis.op == "equal":
                return gap == ZERO
            return gap.at_least(int(hypothesis.op == "lt"))

        return [*named, *(hypothesis for hypothesis in stated if not is_spent(hypothesis))]

    def statement(self, written: sp.Basic) -> Node:
        if as_statement(written, "a part of a statement") is sp.true:
            raise Unsupported(_SETTLED.replace("the claim", "a part of a statement"))
        name, parts = name_and_parts(written)
        if name in CONNECTIVES:
            return Node(name, *map(self.statement, parts))
        if isinstance(written, ForAll):
            return bound(self.term, name, written.limits, lambda: self.statement(written.function))
        if isinstance(written, Quantified):
            return self._quantified(*parts)
        if name in ("convex", "smooth"):
            return Node(name, parts[0].name, self.term(parts[1]))
        if name == "slope":
            function, order, low, high = parts
            return Node("slope", function.name, int(order), self.term(low), self.term(high))
        if name in _COMPARISONS:
            is_order = isinstance(written, Relational) and name not in ("equal", "ne")
            if is_order and any(side.is_Matrix and side.shape != (1, 1) for side in parts):
                raise ValueError(
                    f"{written} is ambiguous for matrices. Write at_most(A, B) to compare "
                    "entries, or positive_semidefinite(B - A) to compare quadratic forms."
                )
            return _COMPARISONS[name](*self._sides(name, parts))
        if len(parts) != 1:
            raise Unsupported(f"{written}, as a statement")
        if name in SIGNS and not parts[0].is_Matrix:
            return SIGNS[name](self.term(parts[0]))
        return _property(name, self.term(parts[0]))

    def _quantified(self, written: Any, *parts: sp.Basic) -> Node:
        """The variables range over the values at which all that is written of them exists."""
        variables = list(map(self.term, written))
        body, *condition = map(self.statement, parts)
        if any(mentions(sign, variables) for sign in self.symbols.carried):
            raise Unsupported(f"assumptions on {written}: state them under the quantifier")
        domain = [c for c in domain_of(*condition, body) if mentions(c, variables)]
        if condition:
            return for_every(variables, b.all_of([*domain, *condition]), body)
        return exists(variables, b.all_of([*domain, body]))

    def _sides(self, name: str, written: Sequence[sp.Basic]) -> list[Node]:
        """Beside a matrix, 0 is the zero matrix, and a scalar bound holds for every entry."""
        sides = list(map(self.term, written))
        matrix = next(filter(has_many_entries, sides), None)

        def spread(expr: sp.Basic, side: Node) -> Node:
            if matrix is None or shape_if_any(side) != SCALAR:
                return side
            if side is b.number(0):
                return b.zeros(*matrix.shape)
            if name not in ("equal", "ne"):
                ones = b.ones(*matrix.shape)
                return ones if side is b.number(1) else side * ones
            if not expr.has(sp.MatrixExpr):
                raise Unsupported(f"{expr} as a matrix: multiply it by Identity or by OneMatrix")
            return side

        return list(map(spread, written, sides))


def name_and_parts(statement: sp.Basic) -> tuple[str, Sequence[sp.Basic]]:
    """The relation or connective that a statement is, however SymPy spells it."""
    match statement:
        case Relation():
            return statement.name, statement.terms
        case AppliedPredicate():
            name = str(statement.function.name)
            return _SYNONYMS.get(name, name), statement.arguments
        case Relational():
            return _SYNONYMS[statement.rel_op], statement.args
    return type(statement).__name__.lower(), statement.args


def conjuncts(statement: sp.Basic) -> Iterator[sp.Basic]:
    name, parts = name_and_parts(statement)
    if name != "and":
        yield statement
    for part in parts if name == "and" else ():
        yield from conjuncts(part)


def _check_signs(proposition: Proposition, arguments: list[Node]) -> None:
    """sign(0) exists, so the claim itself has to keep each argument away from 0."""
    for x in arguments:
        derivatives = (n for n in subtrees(*proposition.statements) if n.op in DERIVATIVES)
        given = {*proposition.expanded.hypotheses, *domain_of(*derivatives)}
        zero, length = b.zeros(*x.shape) if has_many_entries(x) else b.number(0), b.each("abs", x)
        enough = [b.lt(zero, x), b.lt(x, zero), Node("not", b.equal(x, 0))]
        enough += domain_of(b.each("reciprocal", length))
        enough += [b.invertible(x), b.invertible(length)] if x.is_scalar else []
        if given.isdisjoint(enough):
            raise Unsupported(f"the sign of {x}, unless a hypothesis says that it is not 0")


def _property(name: str, M: Node) -> Node:
    match name:
        case "symmetric":
            return b.equal(M.T, M)
        case "skew_symmetric":
            return b.equal(M.T, -M)
        case "orthogonal":
            return b.all_of(b.equal(gram, b.identity(M.rows)) for gram in (M.T * M, M * M.T))
        case "hermitian":
            return b.equal(b.adjoint(M), M)
        case "antihermitian":
            return b.equal(b.adjoint(M), -M)
        case "unitary":
            grams = b.adjoint(M) * M, M * b.adjoint(M)
            return b.all_of(b.equal(gram, b.identity(M.rows)) for gram in grams)
        case "idempotent":
            return b.equal(M * M, M)
        case "normal":
            return b.equal(b.adjoint(M) * M, M * b.adjoint(M))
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
            return b.invertible(M if M.is_square else b.adjoint(tall) * tall)
        case "zero":
            return b.is_zero(M)
        case "real" | "real_elements" if M.is_complex:
            return b.equal(b.conjugate(M), M)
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
