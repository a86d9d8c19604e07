"""An objective, its unknowns and its equality constraints, read from what a user wrote."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sympy as sp
from sympy import Expr, MatrixSymbol, Symbol
from sympy.core.relational import Relational
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction

from derivations.matrix.calculus import differential, gradient, worked_out
from derivations.matrix.tidy import tidy
from derivations.operators import build
from derivations.operators.build import UnsupportedError, add, depends_on, is_matrix, mul, parts
from derivations.operators.complexes import is_complex_word
from derivations.operators.families import FAMILIES

_SYMBOLS = (Symbol, MatrixSymbol, *FAMILIES)
_INEQUALITIES = "le", "lt", "positive_definite", "positive_semidefinite", "invertible"
_NO_INEQUALITIES = (
    "Problem takes only equality constraints, and {} is an inequality. Add a logarithmic barrier "
    "to the objective, or write the unknown as a square or an exponential"
)


@dataclass(frozen=True)
class Statement:
    """Minimise `objective` over `unknowns`, where each of `gaps` is zero. All are tidy.

    Attributes:
        symmetric: The unknowns that are symmetric matrices.
        definite: Those among them that were declared positive definite.
        names: Those of the user's symbols, which a multiplier or a direction must not take.
    """

    objective: Expr
    unknowns: tuple[Expr, ...]
    gaps: tuple[Expr, ...]
    symmetric: frozenset[Expr]
    definite: frozenset[Expr]
    names: frozenset[str]

    @cached_property
    def multipliers(self) -> tuple[Expr, ...]:
        numbers = [f"_{k + 1}" * (len(self.gaps) > 1) for k in range(len(self.gaps))]
        return tuple(
            self.fresh(("M" if is_matrix(gap) and 1 not in gap.shape else "mu") + number, gap)
            for gap, number in zip(self.gaps, numbers, strict=True)
        )

    @cached_property
    def directions(self) -> dict[Expr, Expr]:
        return {X: self.fresh(f"d{X.name}", X) for X in self.unknowns}

    @cached_property
    def symbols(self) -> list[Expr]:
        """The unknowns and the data, in order of their names."""
        whole = sp.Tuple(self.objective, *self.gaps)
        found = (s for s in parts(whole) if isinstance(s, _SYMBOLS))
        return sorted((s for s in found if depends_on(whole, s)), key=lambda s: s.name)

    def fresh(self, name: str, like: Expr) -> Expr:
        """A symbol of that shape, whose name no symbol of the problem has."""
        while name in self.names:
            name += "'"
        return MatrixSymbol(name, *like.shape) if is_matrix(like) else Symbol(name, real=True)

    @cached_property
    def pull(self) -> Expr:
        """The constraints' part of the Lagrangian."""
        pairs = zip(self.multipliers, self.gaps, strict=True)
        return add(*(build.inner(M, gap) if is_matrix(gap) else M * gap for M, gap in pairs))

    @cached_property
    def gradients(self) -> dict[Expr, Expr]:
        """The gradient of the objective in each unknown."""
        return {X: gradient(self.objective, X) for X in self.unknowns}

    @cached_property
    def forces(self) -> dict[Expr, Expr]:
        """The gradients of the constraints' part of the Lagrangian."""
        return {X: gradient(self.pull, X) for X in self.unknowns}

    @cached_property
    def stationarity(self) -> dict[Expr, Expr]:
        """The gradients of the Lagrangian."""
        return {X: add(self.gradients[X], self.forces[X]) for X in self.unknowns}

    def condition(self, X: Expr) -> Expr:
        """What is zero where the Lagrangian is stationary in X."""
        G = self.stationarity[X]
        if X not in self.symmetric:
            return G
        halves = sp.MatAdd.make_args(G) + sp.MatAdd.make_args(build.transpose(G))
        return self.untransposed(add(*(mul(sp.S.Half, term) for term in halves)))

    def change(self, expr: Expr, *moving: Expr) -> Expr:
        """The differential as some unknowns, or all, move in their `directions`."""
        moves = {X: self.directions[X] for X in moving or self.unknowns}
        return without_kinks(differential(expr, moves))

    def is_linear(self, expr: Expr, *moving: Expr) -> bool:
        """Whether `expr` is affine in some unknowns, or in all together."""
        moves = {X: self.directions[X] for X in moving or self.unknowns}
        smooth = not any(
            isinstance(x, sp.sign | sp.Heaviside | sp.Piecewise) and depends_on(x, *moves)
            for x in parts(expr)
        )
        return smooth and not depends_on(differential(expr, moves), *moves)

    def is_symmetric(self, A: Expr) -> bool:
        """Whether a matrix plainly equals its transpose."""
        if not is_matrix(A) or A.rows != A.cols:
            return False
        return self.untransposed(build.transpose(A)) == self.untransposed(A)

    def untransposed(self, expr: Expr) -> Expr:
        """The formula with S in place of S', for each symmetric unknown S."""
        return tidy(expr.xreplace({build.transpose(S): S for S in self.symmetric}))

    def rewritten(self, rewrite: Any) -> "Statement":
        """The statement with a function applied to its objective and its gaps."""
        objective, *gaps = (tidy(rewrite(x)) for x in (self.objective, *self.gaps))
        return replace(self, objective=objective, gaps=tuple(gaps))


def without_kinks(expr: Expr) -> Expr:
    """A second derivative as it is on either side of each kink."""
    spikes = {x: sp.S.Zero for x in parts(expr) if isinstance(x, sp.DiracDelta)}
    return tidy(expr.xreplace(spikes)) if spikes else expr


def read(objective: Any, unknowns: Any, constraints: Any) -> Statement:
    """The statement, or an error that says what cannot be one."""
    if not isinstance(objective, Expr):
        hint = ": read LaTeX with verify.from_latex" * isinstance(objective, str)
        raise TypeError(f"the objective must be a SymPy expression, and is {objective!r}{hint}")
    if any(is_complex_word(x) and not isinstance(x, sp.re) for x in parts(objective)):
        raise UnsupportedError("a Problem is real: write the real and imaginary parts separately")
    f = build.scalar(worked_out(objective))
    relations = [r for constraint in listed(constraints) for r in _relations(constraint)]
    variables = _unknowns(listed(unknowns), sp.Tuple(f, *(x for _, r in relations for x in r)))
    gaps, symmetric, definite = [], set(), set()
    for name, terms in relations:
        X, said = terms[0], f"{name}({', '.join(map(str, terms))})"
        if name == "positive_definite" and X in variables and _has_barrier(f, X):
            definite.add(X)
        elif name in _INEQUALITIES:
            raise UnsupportedError(_NO_INEQUALITIES.format(said))
        elif not depends_on(gap := _gap(name, terms, said), *variables):
            raise ValueError(f"the constraint {said} holds no unknown")
        elif found := [S for S in variables if _says_symmetric(gap, S)]:
            symmetric.update(found)
        else:
            gaps.append(gap)
    symmetric |= definite | {X for X in variables if _is_covariance(X, sp.Tuple(f, *gaps))}
    names = frozenset(s.name for s in parts(sp.Tuple(f, *gaps)) if isinstance(s, _SYMBOLS))
    return Statement(f, variables, tuple(gaps), frozenset(symmetric), frozenset(definite), names)


def listed(items: Any) -> list[Any]:
    """A list of the items, or of the one item that was given alone."""
    several = isinstance(items, Iterable) and not isinstance(items, str | sp.Basic)
    return list(items) if several else [items]


def matched(symbol: Any, formulas: sp.Basic) -> Any:
    """The formulas' symbol of this name, where it is given by its name alone."""
    if not isinstance(symbol, str):
        return symbol
    found = [s for s in parts(formulas) if isinstance(s, _SYMBOLS) and s.name == symbol]
    if not found:
        raise ValueError(f"the problem has no symbol named {symbol!r}")
    return found[0]


def _unknowns(given: list[Any], formulas: sp.Basic) -> tuple[Expr, ...]:
    unknowns = tuple(matched(X, formulas) for X in given)
    if not unknowns:
        raise ValueError("a problem needs at least one unknown")
    for X in unknowns:
        if not isinstance(X, Symbol | MatrixSymbol):
            raise TypeError(f"an unknown must be a Symbol or a MatrixSymbol, and got {X!r}")
        if unknowns.count(X) > 1:
            raise ValueError(f"{X} is listed twice among the unknowns")
        if not is_matrix(X) and X.is_integer:
            raise UnsupportedError(f"the unknown {X} is an integer, and a solver moves smoothly")
        if not depends_on(formulas, X):
            namesake = any(getattr(s, "name", None) == X.name for s in parts(formulas))
            why = ", which hold another symbol of that name: their shapes or assumptions differ"
            raise ValueError(f"{X} is in neither the objective nor a constraint{why * namesake}")
    return unknowns


def _relations(constraint: Any) -> Iterator[tuple[str, tuple[Expr, ...]]]:
    """The name and terms of each part of a constraint, in SymPy's spelling or in `verify`'s."""
    name, terms = getattr(constraint, "name", None), getattr(constraint, "terms", None)
    if isinstance(constraint, sp.Eq):
        yield "equal", constraint.args
    elif isinstance(constraint, Relational):
        raise UnsupportedError(_NO_INEQUALITIES.format(constraint))
    elif isinstance(constraint, sp.AppliedPredicate):
        yield str(constraint.function.name), constraint.arguments
    elif isinstance(constraint, sp.And) or (name == "and" and terms):
        for part in terms or constraint.args:
            yield from _relations(part)
    elif isinstance(name, str) and isinstance(terms, tuple):
        yield name, terms
    elif isinstance(constraint, bool | sp.logic.boolalg.BooleanAtom):
        raise TypeError(
            f"a constraint is {constraint}, because Python or SymPy decided it at once. Write an "
            "equation as equal(a, b), and not with == or Eq; inequalities are not taken"
        )
    else:
        raise TypeError(f"a constraint must be an equation, such as equal(a, b): {constraint!r}")


def _gap(name: str, terms: tuple[Expr, ...], said: str) -> Expr:
    X = terms[0]
    if name == "equal":
        left, right = map(worked_out, terms)
    elif name in ("symmetric", "skew_symmetric"):
        left, right = tidy(X), tidy(X.T if name == "symmetric" else -X.T)
    elif name == "orthogonal":
        build.require_square(X, "constraint orthogonal()")
        left, right = tidy(X.T * X), sp.Identity(X.cols)
    else:
        raise UnsupportedError(f"{said} cannot be a constraint: write it as equal(a, b)")
    sides = [x for x in (left, mul(-1, right)) if x != 0]
    if len({is_matrix(x) and x.shape != (1, 1) for x in sides}) > 1:
        raise sp.ShapeError(f"{said} sets a matrix equal to a number: multiply that by a OneMatrix")
    gap = add(*sides)
    return build.scalar(gap) if is_matrix(gap) and gap.shape == (1, 1) else gap


def _says_symmetric(gap: Expr, S: Expr) -> bool:
    if not (is_matrix(gap) and is_matrix(S) and gap.shape == S.shape == S.shape[::-1]):
        return False
    skew = add(S, mul(-1, build.transpose(S)))
    return gap in (skew, build.transpose(skew))


def _has_barrier(f: Expr, X: Expr) -> bool:
    return any(isinstance(x, sp.Determinant | sp.Inverse) and x.args[0] == X for x in parts(f))


def _is_covariance(X: Expr, formulas: sp.Basic) -> bool:
    """Whether X is a term under a log-determinant, and is never a factor in a residual.

    As a general matrix it would have no minimum there, so its author means a symmetric one.
    """
    if not is_matrix(X) or X.rows != X.cols or X.rows == 1:
        return False
    everything, under_log = parts(formulas), []
    for logarithm in (x for x in everything if isinstance(x, sp.log)):
        bases = (factor.as_base_exp()[0] for factor in sp.Mul.make_args(logarithm.args[0]))
        under_log += [base.arg for base in bases if isinstance(base, sp.Determinant)]
    terms = (build.peel(term)[1] for A in under_log for term in sp.MatAdd.make_args(A))
    if not {X, build.power(X, -1)} & {*terms} or build.transpose(X) in everything:
        return False
    measured = [x.expr for x in everything if isinstance(x, ElementwiseApplyFunction)]
    measured += [x.args[0] for x in everything if isinstance(x, build.InertScalar)]
    products = (
        x for A in filter(is_matrix, measured) for x in parts(A) if isinstance(x, sp.MatMul)
    )
    return not any(len(build.split(x)[1]) > 1 and depends_on(x, X) for x in products)
