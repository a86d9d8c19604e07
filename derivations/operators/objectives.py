"""An unknown function from matrices of one shape to numbers, such as a loss, and its gradient."""

from dataclasses import dataclass
from typing import Any

from sympy import Expr, MatrixExpr
from sympy.core.symbol import Str

from derivations.operators import build
from derivations.operators.record import Missing, Operator


class FunctionValue(build.InertScalar):
    """`FunctionValue(name, X)`: the value of a `ScalarFunction` at X."""

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[0]}({printer.doprint(self.args[1])})"


class FunctionGradient(build.Inert):
    """`FunctionGradient(name, X)`: the gradient of a `ScalarFunction` at X."""

    shape = property(lambda self: self.args[1].shape)

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[0]}.gradient({printer.doprint(self.args[1])})"


@dataclass(frozen=True)
class ScalarFunction:
    """An unknown real function of a vector or a matrix, with a gradient at every point."""

    name: str

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and self.name):
            raise TypeError(f"a ScalarFunction needs a name, and got {self.name!r}")

    def __call__(self, X: MatrixExpr) -> Expr:
        return FunctionValue(Str(self.name), self._point(X))

    def gradient(self, X: MatrixExpr) -> MatrixExpr:
        """The gradient at X, which has the shape of X."""
        return FunctionGradient(self.name, self._point(X))

    def _point(self, X: Any) -> MatrixExpr:
        if not getattr(X, "is_Matrix", False):
            raise TypeError(
                f"{self.name} takes a vector or a matrix, and got {X!r}. "
                "For a function of one number, use a 1 x 1 matrix"
            )
        return X


def _tidy(call: Any, visit: Any) -> Expr:
    return call.func(call.args[0], visit(call.args[1]))


_UNKNOWN = Missing("the function is unknown")
_NO_HESSIAN = Missing("a ScalarFunction need not have a second derivative")
OPERATORS = [
    Operator(
        FunctionValue,
        tidy=_tidy,
        differential=lambda f, d: build.inner(FunctionGradient(*f.args), d(f.args[1])),
        adjoint=lambda f, g, d: [(f.args[1], build.mul(g, FunctionGradient(*f.args)))],
        code=_UNKNOWN,
        value=_UNKNOWN,
    ),
    Operator(FunctionGradient, _tidy, _NO_HESSIAN, _NO_HESSIAN, code=_UNKNOWN, value=_UNKNOWN),
]
