"""SymPy's terms and statements, evaluated in mpmath on an instance."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any

import numpy as np
import sympy as sp
from flint import fmpq, fmpq_mat
from mpmath.libmp import to_rational
from sympy.assumptions import AppliedPredicate
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.matrix.calculus import Hessian, Jacobian
from derivations.matrix.reference import OutsideDomainError, Reference, mp, precise
from derivations.operators.entrywise import Activated
from derivations.operators.families import AnyMember, places
from derivations.operators.objectives import FunctionGradient, FunctionValue
from derivations.operators.processes import Expectation, Gradient, PathAt, RandomMatrix, Rate
from derivations.operators.spectra import sqrtm
from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import Node
from verify.language.proposition import Proposition
from verify.language.real_forms import Parts
from verify.language.sizes import Size
from verify.read.sympy.statements import Translator
from verify.relations import Relation
from verify.witness import Instance, evaluate
from verify.witness.evaluation.unrolling import member_name

MAX_WORK = 100_000
MAX_ORDER = 4
# What cannot be evaluated is left to the first reading alone.
NO_VALUE = ArithmeticError, AttributeError, LookupError, NotImplementedError, TypeError, ValueError
EQUAL = "equal", "==", "eq"


@dataclass(frozen=True)
class Precision:
    digits: int
    step: str
    """The step of a difference quotient."""
    tolerance: str


def split(statement: sp.Basic) -> tuple[str, tuple[sp.Basic, ...]]:
    if isinstance(statement, Relation):
        return statement.name, statement.terms
    if isinstance(statement, AppliedPredicate):
        return str(statement.function.name), statement.arguments
    kind = statement.rel_op if isinstance(statement, Relational) else type(statement).__name__
    return kind.lower(), statement.args


class Setting:
    """The values that an instance gives to SymPy's symbols and unknown functions."""

    def __init__(self, translator: Translator, instance: Instance, precision: Precision) -> None:
        self.instance, self.symbols, self.work = instance, translator.symbols, 0.0
        self.step, self.tolerance = mp.mpf(precision.step), mp.mpf(precision.tolerance)
        equations = (parts for name, parts in map(split, translator.hypotheses) if name in EQUAL)
        self.definitions = {
            name: formula for name, formula in equations if name.is_symbol and not formula.has(name)
        }
        self.whole = {
            symbol: mp.mpf(table[name])
            for name, symbol in self.symbols.named.items()
            for table in (instance.sizes, instance.indices)
            if name in table
        }
        for symbol, size in self.symbols.equal_sizes.items():
            with suppress(*NO_VALUE):
                self.whole[symbol] = Reference(self.whole)(size)

    def value_of(self, tree: Node, instance: Instance | None = None) -> Any:
        if tree.is_complex:
            z = Parts(Proposition(tree)).pair(tree)
            return self.value_of(z.re, instance) + self.value_of(z.imaginary, instance) * mp.j
        return _array(evaluate(tree, instance or self.instance, mp.prec + 20))

    def symbol(self, symbol: sp.Basic, outcome: int) -> Any:
        name = self.symbols.name(symbol)
        return self.value_named(f"{name}[{outcome}]" if isinstance(symbol, RandomMatrix) else name)

    def value_named(self, name: str) -> Any:
        if f"Re {name}" in {*self.instance.values, *self.instance.formulas}:
            return self._named(f"Re {name}") + self._named(f"Im {name}") * mp.j
        return self._named(name)

    def _named(self, name: str) -> Any:
        if name in self.instance.formulas:
            return self.value_of(self.instance.formulas[name])
        return _array(self.instance.values[name])

    def path(self, name: str, order: int, time: Any) -> Any:
        if f"Re {name}" in self.instance.formulas:
            return (
                self.path(f"Re {name}", order, time) + self.path(f"Im {name}", order, time) * mp.j
            )
        shape = self.instance.formulas[name].shape
        return self.value_of(Node("path", name, order, *shape, 0, b.number(_fraction(time))))

    def function(self, name: str, order: int, points: Any) -> Any:
        given = fmpq_mat([[fmpq(*_fraction(x).as_integer_ratio()) for x in row] for row in points])
        tree = Node("activate", name, order, Node("symbol", "u", *map(Size.of, points.shape)))
        return self.value_of(tree, Instance(values={"u": given}, curves=self.instance.curves))

    def parameter(self, function: Any, part: str) -> Any:
        """A parameter of the two parabolas that stand for a `ScalarFunction`."""
        name = f"{function.name}[{part}]"
        formula = self.instance.formulas.get(name)
        return self.value_of(formula) if formula else _array(self.instance.values[name])

    def parabolas(self, function: Any, X: Any) -> tuple[Any, Any]:
        """The value of a `ScalarFunction` less its level, and its gradient."""
        slope, d = self.parameter(function, "slope"), X - self.parameter(function, "joint")
        k = np.where(d < 0, self.parameter(function, "left"), self.parameter(function, "right"))
        return np.sum(slope * d + k * d * d / 2), slope + k * d


class Reading(Reference):
    """Evaluates terms and statements. A derivative is a difference quotient."""

    def __init__(
        self, setting: Setting, moved: Mapping[Any, Any] = {}, outcome: int = 0, order: int = 0
    ) -> None:
        super().__init__({**setting.whole, **moved})
        self.setting, self.moved, self.outcome, self.order = setting, moved, outcome, order
        self.is_real = not setting.symbols.speaks_of_complex
        self.following: set[sp.Basic] = set()
        """The symbols that move with a variable, because a hypothesis defines them by it."""
        self.scale = mp.one
        """The largest magnitude so far, to which rounding errors are relative."""

    def _with(self, more: Mapping[Any, Any]) -> "Reading":
        reading = Reading(self.setting, {**self.moved, **more}, self.outcome, self.order)
        reading.following = self.following
        return reading

    def _outcomes(self) -> list["Reading"]:
        count = self.setting.instance.outcomes
        readings = [self._with({}) for _ in range(count)] if count > 1 else [self]
        for outcome, reading in enumerate(readings):
            reading.outcome = outcome
        return readings

    def matrix(self, expr: sp.Basic) -> Any:
        return np.atleast_2d(self(expr))

    def _evaluate(self, expr: sp.Basic) -> Any:
        if expr.is_Matrix:
            self.setting.work += (self.size(expr.rows) * self.size(expr.cols)) ** 1.5
        self.setting.work += 3
        if self.setting.work > MAX_WORK:
            raise NotImplementedError("the instance is too large")
        value = self._unknown(expr)
        return super()._evaluate(expr) if value is None else value

    def _unknown(self, expr: sp.Basic) -> Any:
        """The value of what needs the instance, or of what only a claim may write."""
        setting = self.setting
        match expr:
            case AnyMember() | sp.Indexed():
                name = member_name(setting.symbols.name(expr.args[0]), map(self.size, expr.indices))
                value = setting.value_named(name)
                return value if isinstance(expr, sp.MatrixExpr) else value.item()
            case sp.Product(limits=[*inner, limits]):
                term = sp.Product(expr.function, *inner) if inner else expr.function
                return _product([at(term) for at in places(limits, self)], False)
            case sp.MatrixSymbol() | sp.Symbol() if expr in self.following:
                value = self.matrix(setting.definitions[expr])
                return value if expr.is_Matrix else value.item()
            case sp.MatrixSymbol():
                return setting.symbol(expr, self.outcome)
            case sp.Symbol():
                return setting.symbol(expr, self.outcome).item()
            case sp.MatrixBase():
                return np.array([[self.matrix(x).item() for x in row] for row in expr.tolist()])
            case sp.Float():
                return mp.mpf(str(expr))
            case sp.MatMul() | sp.Mul():
                return _product([self(factor) for factor in expr.args], expr.is_Matrix)
            case sp.MatPow() if 1 in expr.base.shape and expr.base.shape != (1, 1):
                raise NotImplementedError("a power of a vector")
            case sp.MatPow(exp=sp.Rational(q=2, p=halves)):
                return self(sp.MatPow(sqrtm(expr.base), halves))
            case Hessian(args=[function, variable]):
                return self(Jacobian(Gradient(function, variable), variable))
            case Jacobian(args=[function, variable]):
                slopes = self._slopes(function, variable)
                order = sorted(slopes, key=lambda place: place[::-1])
                return np.array([slopes[place].ravel("F") for place in order]).T
            case Gradient() | Rate():
                return np.atleast_2d(self._derivative(expr.args[0], expr.args[1]))
            case sp.Derivative(variables=[*inner, last]):
                rest = sp.Derivative(expr.expr, *inner, evaluate=False) if inner else expr.expr
                return self._derivative(rest, last)
            case sp.Subs():
                at = dict(zip(expr.variables, map(self, expr.point), strict=True))
                return self._with(at)(expr.expr)
            case Activated(args=[name, order, points]):
                return setting.function(name.name, int(order), self.matrix(points))
            case FunctionValue(args=[f, point]):
                level = setting.parameter(f, "level").item()
                return level + setting.parabolas(f, self.matrix(point))[0]
            case FunctionGradient(args=[f, point]):
                return setting.parabolas(f, self.matrix(point))[1]
            case AppliedUndef(args=[point]) if expr.func in setting.symbols.paths:
                return setting.path(expr.name, 0, self.matrix(point).item()).item()
            case AppliedUndef(args=[point]):
                return setting.function(expr.name, 0, self.matrix(point)).item()
            case PathAt(args=[name, order, *_, time]):
                return setting.path(name.name, int(order), self.matrix(time).item())
            case Expectation(args=[inside]):
                values = [reading.matrix(inside) for reading in self._outcomes()]
                return sum(values) / len(values)
        return None

    def _derivative(self, function: sp.Basic, variable: sp.Basic) -> Any:
        if isinstance(variable, MatrixElement):
            place = tuple(map(self.size, variable.indices))
            (slope,) = self._slopes(function, variable.parent, [place]).values()
        elif (point := self.matrix(variable)).size == 1:
            (slope,) = self._slopes(function, variable).values()
        else:
            slopes = self._slopes(function, variable).values()
            return np.reshape([slope.item() for slope in slopes], point.shape)
        return slope if slope.size > 1 else slope.item()

    def _slopes(self, function: sp.Basic, variable: sp.Basic, only: Any = ()) -> dict[Any, Any]:
        """The difference quotient in each entry of the variable, or in each of `only`."""
        if self.order == MAX_ORDER:
            raise NotImplementedError("a derivative of a high order")
        point, here, slopes = self.matrix(variable), self.matrix(function), {}
        moving, defined = (variable,), dict(self.setting.definitions)
        while name := next((s for s in defined if _depends_on(defined[s], moving)), None):
            moving += (name,) if name != variable else ()
            del defined[name]
        fixed = {e: v for e, v in self._known.items() if not _depends_on(e, moving)}
        for place in only or np.ndindex(point.shape):
            near = point.copy()
            near[place] += self.setting.step
            moved = self._with({variable: near if variable.is_Matrix else near.item()})
            moved.order += 1
            moved._known.update(fixed)
            moved.following = {*moving[1:], *self.following} - {variable}
            slopes[place] = (moved.matrix(function) - here) / self.setting.step
        self.scale = max(self.scale, np.abs(here).max())
        return slopes

    def always(self, statement: sp.Basic) -> bool | None:
        """Whether the statement holds in every outcome, or None if it cannot be evaluated."""
        try:
            return all(reading._holds(statement) for reading in self._outcomes())
        except (Unsupported, OutsideDomainError, RecursionError, *NO_VALUE):
            return None

    def _holds(self, statement: sp.Basic) -> bool:
        name, parts = split(statement)
        match name:
            case "and" | "or" | "not":
                truths = [self._holds(part) for part in parts]
                return {"and": all(truths), "or": any(truths), "not": not truths[0]}[name]
            case "for_all":
                return all(at._holds(parts[0]) for at in places(parts[1:], self))
            case "exists" | "for_every":  # the instance's own values may settle it
                is_met = all(map(self._holds, parts[2:]))
                if is_met and self._holds(parts[1]) is (name == "exists"):
                    return name == "exists"
                raise NotImplementedError("all values")
            case "convex" | "smooth":
                both = np.hstack([self.setting.parameter(parts[0], k) for k in ("left", "right")])
                bound = self.matrix(parts[1])
                return -1 not in self._signs(
                    *((both, bound) if name == "convex" else (bound, abs(both)))
                )
            case "slope":
                return self._has_slopes(*parts)
        return bool(_MEANINGS[name](self._signs, *map(self.matrix, parts)))

    def _has_slopes(self, name: Any, order: sp.Basic, low: sp.Basic, high: sp.Basic) -> bool:
        """A few difference quotients can show only that the bounds fail."""
        points = precise([[x] * len(self.setting.instance.curves[name.name]) for x in range(-3, 4)])
        for left, right in pairwise(self.setting.function(name.name, int(order), points)):
            slope = right - left
            if -1 in self._signs(slope, self(low)) | self._signs(self(high), slope):
                return False
        raise NotImplementedError("slopes at all points")

    def _signs(self, left: Any, right: Any = 0) -> set[int]:
        """The signs among the entries of left - right, with 0 for what may be rounding."""
        gaps = np.ravel(left - right)
        if not any(gaps):
            return {0}
        noise = self.setting.tolerance * max(self.scale, *map(abs, (*np.ravel(left), *gaps)))
        signs = {0 if abs(gap) <= noise else int(mp.sign(gap.real)) for gap in gaps}
        # A gap that is not real meets no equation and no order.
        return signs if all(abs(gap.imag) <= noise for gap in gaps) else {-1, 1}

    def is_close(self, left: Any, right: Any) -> bool:
        return left.shape == right.shape and self._signs(left, right) == {0}


def _product(factors: list[Any], is_matrix: bool) -> Any:
    """A scalar or a 1 x 1 matrix scales, also where it is a row times a column further right."""
    scale, chain = mp.one, list[Any]()
    for factor in map(np.atleast_2d, factors):
        joins = chain and factor.size > 1 and chain[-1].shape[1] == factor.shape[0]
        # A row after a column may yet meet its own column, so it waits.
        factor = chain.pop() @ factor if joins and len(factor) > 1 else factor
        if factor.size == 1:
            scale *= factor.item()
        else:
            chain.append(factor)
    value = reduce(np.matmul, chain) if chain else np.array([[mp.one]])
    value = value if scale == 1 else value * scale
    return value if is_matrix or chain else value.item()


@lru_cache(maxsize=10_000)
def _depends_on(expr: sp.Basic, symbols: tuple[sp.Basic, ...]) -> bool:
    return expr in symbols or any(_depends_on(arg, symbols) for arg in expr.args)


def _fraction(x: Any) -> Fraction:
    return Fraction(*map(int, to_rational(mp.mpf(x)._mpf_)))


def _array(M: Any) -> Any:
    def number(x: Any) -> Any:
        if isinstance(x, fmpq):
            return mp.mpf(int(x.p)) / int(x.q)
        return mp.mpf(tuple(map(int, x.mid().man_exp())))

    return np.array([[number(x) for x in row] for row in M.tolist()])


def _adjoint(M: Any) -> Any:
    return np.conj(M).T


def _eigenvalues(M: Any) -> Any:
    return np.array(mp.eigh(mp.matrix((M + _adjoint(M)).tolist()), eigvals_only=True).tolist())


def _singular_values(M: Any) -> Any:
    return np.array(mp.svd(mp.matrix(M.tolist()), compute_uv=False).tolist())


# Each takes `signs`, and then the values of its terms.
_SPELLINGS: dict[str, Callable[..., Any]] = {
    "equal == eq": lambda signs, x, y: signs(x, y) == {0},
    "!= ne": lambda signs, x, y: signs(x, y) != {0},
    "le <=": lambda signs, x, y: 1 not in signs(x, y),
    "lt <": lambda signs, x, y: signs(x, y) == {-1},
    "ge >=": lambda signs, x, y: -1 not in signs(x, y),
    "gt >": lambda signs, x, y: signs(x, y) == {1},
    "zero": lambda signs, x: signs(x) == {0},
    "nonzero": lambda signs, x: signs(x) != {0},
    "positive": lambda signs, x: signs(x) == {1},
    "negative": lambda signs, x: signs(x) == {-1},
    "nonnegative": lambda signs, x: -1 not in signs(x),
    "nonpositive": lambda signs, x: 1 not in signs(x),
    "integer": lambda signs, x: signs(x, mp.nint(x.item())) == {0},
    "finite": lambda signs, x: True,
    "real real_elements": lambda signs, x: signs(x, np.conj(x)) == {0},
    "square": lambda signs, M: len(M) == len(M.T),
    "symmetric": lambda signs, M: signs(M, M.T) == {0},
    "hermitian": lambda signs, M: signs(M, _adjoint(M)) == {0},
    "skew_symmetric": lambda signs, M: signs(M, -M.T) == {0},
    "antihermitian": lambda signs, M: signs(M, -_adjoint(M)) == {0},
    "orthogonal": lambda signs, M: signs(M.T @ M, np.eye(len(M))) == {0},
    "unitary": lambda signs, M: signs(_adjoint(M) @ M, np.eye(len(M))) == {0},
    "idempotent": lambda signs, M: signs(M @ M, M) == {0},
    "normal": lambda signs, M: signs(M @ _adjoint(M), _adjoint(M) @ M) == {0},
    "diagonal": lambda signs, M: signs(M, np.diag(M.diagonal())) == {0},
    "invertible fullrank": lambda signs, M: signs(_singular_values(M)) == {1},
    "singular": lambda signs, M: 0 in signs(_singular_values(M)),
    "positive_definite": lambda signs, M: (
        signs(M, _adjoint(M)) == {0} and signs(_eigenvalues(M)) == {1}
    ),
    "positive_semidefinite": lambda signs, M: (
        signs(M, _adjoint(M)) == {0} and -1 not in signs(_eigenvalues(M))
    ),
}
_MEANINGS = {name: meaning for names, meaning in _SPELLINGS.items() for name in names.split()}
