"""Short spellings for claims and hypotheses. SymPy never evaluates them."""

import sys
from typing import Any

import sympy as sp
from sympy.core.symbol import Str
from sympy.logic.boolalg import Boolean, BooleanAtom

from derivations.operators.entrywise import GenericActivation
from derivations.operators.families import as_limits
from derivations.operators.objectives import ScalarFunction

CONNECTIVES = "and", "or", "not"


class Relation(Boolean):
    """A named relation between terms. `&`, `|` and `~` combine relations."""

    def __new__(cls, name: str | Str, *terms: Any) -> "Relation":
        read = _as_part if str(name) in CONNECTIVES else _as_term
        return super().__new__(cls, Str(str(name)), *map(read, terms))

    @property
    def name(self) -> str:
        return self.args[0].name

    @property
    def terms(self) -> tuple[sp.Basic, ...]:
        return self.args[1:]

    def __bool__(self) -> bool:
        raise TypeError(
            "a relation has no truth value until it is checked: write assert_holds(...) for "
            "`assert`, and &, | and ~ for `and`, `or` and `not`"
        )

    def __and__(self, other: Any) -> Boolean:
        return _joined("and", self, other)

    def __or__(self, other: Any) -> Boolean:
        return _joined("or", self, other)

    def __invert__(self) -> "Relation":
        return Relation("not", self)

    __rand__, __ror__ = __and__, __or__


class ForAll(Relation):
    """A statement at each value of an index: `("for_all", statement, index, first, last)`."""

    function = property(lambda self: self.args[1])
    limits = property(lambda self: (self.args[2:],))

    def __new__(cls, name: str | Str, statement: Any, *limits: Any) -> "ForAll":
        return Boolean.__new__(cls, Str(str(name)), _as_part(statement), *as_limits(limits))


def for_all(limits: Any, *rest: Any) -> Relation:
    """`for_all((i, 1, T), statement)`, both ends included. More ranges nest inside the first."""
    if not rest:
        raise TypeError("for_all needs a range (index, first, last), and then a statement")
    if isinstance(rest[0], tuple) and rest[1:]:
        rest = (for_all(*rest),)
    parts = [part for item in rest for part in (item if isinstance(item, list) else [item])]
    return ForAll("for_all", _joined("and", *parts), *as_limits(limits))


class Quantified(Relation):
    """`("exists", variables, body)` or `("for_every", variables, body, condition)`."""

    def __new__(cls, name: str | Str, variables: Any, *parts: Any) -> "Quantified":
        listed = variables if isinstance(variables, list | tuple | sp.Tuple) else [variables]
        return Boolean.__new__(cls, Str(str(name)), sp.Tuple(*listed), *map(_as_part, parts))


def exists(variables: Any, statement: Any, *more: Any) -> Relation:
    """The statements hold for some value of a real symbol, or of a list of them."""
    return Quantified("exists", variables, _joined("and", statement, *more))


def for_every(variables: Any, statement: Any, *more: Any, given: Any = ()) -> Relation:
    """The statements hold for all values of the symbols that meet the conditions `given`."""
    conditions = (given if isinstance(given, list | tuple) else [given]) or [equal(0, 0)]
    body = _joined("and", statement, *more)
    return Quantified("for_every", variables, body, _joined("and", *conditions))


def _joined(name: str, *statements: Any) -> Boolean:
    """Like SymPy's `And` and `Or`, but a part that SymPy made True or False stays in sight."""
    parts: set[sp.Basic] = set()
    for part in map(_as_part, statements):
        parts.update(part.terms if isinstance(part, Relation) and part.name == name else [part])
    return parts.pop() if len(parts) == 1 else Relation(name, *sp.ordered(parts))


def _keep_constants(connective: type) -> None:
    """Make SymPy's `And` or `Or`, and its operator, leave a `Relation` to `_joined`.

    SymPy makes `Ne(u, 0)` True, and would then drop it from `Ne(u, 0) & symmetric(A)` unseen.
    Beside a predicate on a matrix, a constant stays in SymPy's own connective. Other statements
    are combined as before.
    """
    name = connective.__name__.lower()
    stock_operator, stock_new = getattr(Boolean, f"__{name}__"), connective.__new__

    def operator(self: Boolean, other: Any) -> Any:
        if isinstance(other, Relation):
            return NotImplemented
        whole = unevaluated(self, other)
        return stock_operator(self, other) if whole is None else whole

    def unevaluated(*written: Any) -> Boolean | None:
        if _is_called_by_sympy(3) or not all(isinstance(part, Boolean) for part in written):
            return None
        parts = {p for part in written for p in (part.args if part.func is connective else [part])}
        if not (parts & {sp.true, sp.false} and any(p.has(sp.MatrixExpr) for p in parts)):
            return None
        whole = Boolean.__new__(connective, *sp.ordered(parts))
        whole._argset = frozenset(parts)
        return whole

    def new(cls: Any, *parts: Any, **options: Any) -> Any:
        constant = any(isinstance(part, bool | BooleanAtom) for part in parts)
        if constant and any(isinstance(part, Relation) for part in parts):
            return _joined(name, *parts)
        whole = unevaluated(*parts)
        return stock_new(cls, *parts, **options) if whole is None else whole

    setattr(Boolean, f"__{name}__", operator)
    connective.__new__ = staticmethod(new)  # type: ignore[assignment]


def _is_called_by_sympy(depth: int) -> bool:
    return sys._getframe(depth).f_globals.get("__name__", "").startswith("sympy.")


def _truth_of_predicate(predicate: sp.AppliedPredicate) -> bool:
    """Refuse `Q.symmetric(A) and Q.symmetric(B)`, which Python would cut to its second part."""
    if _is_called_by_sympy(2):
        return True  # SymPy's own code asks only whether there is a predicate
    return Relation.__bool__(predicate)


_keep_constants(sp.And)
_keep_constants(sp.Or)
sp.AppliedPredicate.__bool__ = _truth_of_predicate


def _as_part(value: Any) -> sp.Basic:
    if isinstance(value, bool):
        raise TypeError(f"a part of a statement is {value}, as a == b is: write equal(a, b)")
    if not isinstance(value, Boolean) or isinstance(value, sp.Expr):
        raise TypeError(f"only statements can be combined, and {value!r} is none")
    return value


def _as_term(value: Any) -> sp.Basic:
    if hasattr(value, "__array__") and not isinstance(value, sp.Basic) and value.shape:
        return sp.ImmutableMatrix(value)
    try:
        term = sp.sympify(value, strict=True)
    except sp.SympifyError:
        term = None
    if not isinstance(term, sp.Expr | Str):
        raise TypeError(f"expected a SymPy matrix or scalar, or a number, and got {value!r}")
    return term


def equal(lhs: Any, rhs: Any) -> Relation:
    """lhs = rhs. A 1 x 1 matrix counts as a scalar, and 0 as the zero matrix of any shape."""
    return Relation("equal", lhs, rhs)


def at_most(small: Any, large: Any) -> Relation:
    """small <= large, in every entry."""
    return Relation("le", small, large)


def less(small: Any, large: Any) -> Relation:
    """small < large, in every entry."""
    return Relation("lt", small, large)


def _each(name: str, matrices: tuple[Any, ...]) -> Boolean:
    return _joined("and", *(Relation(name, matrix) for matrix in matrices)) if matrices else sp.true


def symmetric(*matrices: sp.MatrixExpr) -> Boolean:
    return _each("symmetric", matrices)


def skew_symmetric(*matrices: sp.MatrixExpr) -> Boolean:
    return _each("skew_symmetric", matrices)


def orthogonal(*matrices: sp.MatrixExpr) -> Boolean:
    """Square, with Q'Q = I. For orthonormal columns write `equal(Q.T*Q, Identity(k))`."""
    return _each("orthogonal", matrices)


def hermitian(*matrices: sp.MatrixExpr) -> Boolean:
    """Equal to its adjoint. It makes the claim one about complex matrices."""
    return _each("hermitian", matrices)


def unitary(*matrices: sp.MatrixExpr) -> Boolean:
    """Square, with the adjoint as its inverse. It makes the claim one about complex matrices."""
    return _each("unitary", matrices)


def idempotent(*matrices: sp.MatrixExpr) -> Boolean:
    return _each("idempotent", matrices)


def normal(*matrices: sp.MatrixExpr) -> Boolean:
    return _each("normal", matrices)


def invertible(*matrices: sp.Expr) -> Boolean:
    """For a scalar, nonzero."""
    return _each("invertible", matrices)


def positive_definite(*matrices: sp.MatrixExpr) -> Boolean:
    """Symmetric, with positive eigenvalues."""
    return _each("positive_definite", matrices)


def positive_semidefinite(*matrices: sp.MatrixExpr) -> Boolean:
    """Symmetric, with no negative eigenvalue."""
    return _each("positive_semidefinite", matrices)


def convex(f: ScalarFunction, mu: Any = 0) -> Relation:
    """f is convex, or mu-strongly convex: f(x) - mu |x|^2 / 2 is convex."""
    return Relation("convex", _name_of(f), mu)


def smooth(f: ScalarFunction, L: Any) -> Relation:
    """The gradient of f is Lipschitz with the constant L. f need not be convex."""
    return Relation("smooth", _name_of(f), L)


def _name_of(f: ScalarFunction) -> Str:
    if not isinstance(f, ScalarFunction):
        raise TypeError(f"convex and smooth take a ScalarFunction itself, and got {f!r}")
    return Str(f.name)


def slope_between(F: GenericActivation, low: Any, high: Any, derivative: int = 0) -> Relation:
    """Every difference quotient of F, or of the given derivative of F, lies in [low, high]."""
    return Relation("slope", Str(F.name), derivative, low, high)
