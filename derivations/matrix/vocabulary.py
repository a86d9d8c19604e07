"""The matrix operations that SymPy lacks, as inert SymPy expressions."""

from dataclasses import dataclass
from typing import Any

from sympy import Expr, Integer, Inverse, MatrixExpr, ShapeError, expand, sympify
from sympy.core.symbol import Str
from sympy.matrices.expressions.matexpr import MatrixElement


class Inert(MatrixExpr):
    """A matrix expression that SymPy carries along and never rewrites."""

    def __new__(cls, *args: Any) -> "Inert":
        return super().__new__(cls, *(Str(a) if isinstance(a, str) else sympify(a) for a in args))

    def _entry(self, i: Expr, j: Expr, **_: Any) -> Expr:
        return MatrixElement(self, i, j)

    def _eval_derivative(self, x: Expr) -> MatrixExpr:
        # An answer would pass through SymPy's own rules, which drop transposes.
        if self.has(x):
            raise TypeError(f"write Rate(M, {x}) or Derivative(M, {x}), and not M.diff({x})")
        return super()._eval_derivative(x)


class Vec(Inert):
    """The columns of a matrix, stacked into one."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[0].rows * self.args[0].cols, Integer(1)

    def _latex(self, printer: Any) -> str:
        return rf"\operatorname{{vec}}\left({printer._print(self.args[0])}\right)"


class Unvec(Inert):
    """`Unvec(v, rows, cols)`: the matrix whose stacked columns are v."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[1], self.args[2]

    def _latex(self, printer: Any) -> str:
        return rf"\operatorname{{vec}}^{{-1}}\left({printer._print(self.args[0])}\right)"


class MatrixExp(Inert):
    """The matrix exponential."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[0].shape

    def _latex(self, printer: Any) -> str:
        return rf"\exp\left({printer._print(self.args[0])}\right)"


class Activated(Inert):
    """`Activated(name, order, U)`: a derivative of a `GenericActivation`, applied to U."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        return self.args[2].shape

    def _latex(self, printer: Any) -> str:
        name, order, argument = self.args
        head = rf"\{'d' * order}ot{{{name}}}" if order else str(name)
        return rf"{head}\left({printer._print(argument)}\right)"


class Gradient(Inert):
    """`Gradient(f, X)`: the gradient of the scalar f, left for the checker to work out."""

    @property
    def shape(self) -> tuple[Expr, Expr]:
        variable = self.args[1]
        return variable.shape if variable.is_Matrix else (Integer(1), Integer(1))

    def _latex(self, printer: Any) -> str:
        function, variable = map(printer._print, self.args)
        return rf"\nabla_{{{variable}}}\left({function}\right)"


class Norm(Expr):
    """A norm of a matrix. It is a scalar, so it commutes."""

    is_commutative = True
    is_real = True
    is_nonnegative = True
    is_number = False
    subscript: str

    def _latex(self, printer: Any) -> str:
        return rf"\left\|{printer._print(self.args[0])}\right\|_{{{self.subscript}}}"


class FrobeniusNorm(Norm):
    subscript = "F"


class SpectralNorm(Norm):
    subscript = "2"


@dataclass(frozen=True)
class GenericActivation:
    """An unknown smooth function for each column, applied to every entry of that column."""

    name: str

    def __call__(self, U: MatrixExpr) -> MatrixExpr:
        return Activated(self.name, 0, U)

    def slope(self, U: MatrixExpr) -> MatrixExpr:
        return Activated(self.name, 1, U)

    def curvature(self, U: MatrixExpr) -> MatrixExpr:
        return Activated(self.name, 2, U)


def vec(X: MatrixExpr) -> MatrixExpr:
    """Stack the columns of X."""
    return Vec(X)


def unvec(v: MatrixExpr, rows: Expr | int, cols: Expr | int) -> MatrixExpr:
    """Undo `vec`: cut v into `cols` columns."""
    if v.cols != 1 or expand(v.rows - rows * cols) != 0:
        raise ShapeError(f"unvec({v}) needs shape {(rows * cols, 1)}, and got {v.shape}")
    return Unvec(v, rows, cols)


def expm(A: MatrixExpr) -> MatrixExpr:
    """The matrix exponential of A."""
    if expand(A.rows - A.cols) != 0:
        raise ShapeError(f"expm({A}) needs a square matrix, and got shape {A.shape}")
    return MatrixExp(A)


def norm(X: MatrixExpr) -> Expr:
    """The Frobenius norm, which for a vector is the Euclidean norm."""
    return FrobeniusNorm(sympify(X))


def spectral_norm(X: MatrixExpr) -> Expr:
    """The largest singular value."""
    return SpectralNorm(sympify(X))


def condition_number(A: MatrixExpr) -> Expr:
    """The condition number in the spectral norm."""
    return spectral_norm(A) * spectral_norm(Inverse(A))
