"""Lemma 2: Sylvester equations X + A X c c' = D, whose right factor has rank one."""

from functools import cache

from sympy import Identity, Inverse, KroneckerProduct, MatMul, MatrixExpr, MatrixSymbol

from derivations.contraction.model import m, n
from derivations.matrix.elimination import EliminationError, factor_right, partition, solve_ansatz
from derivations.matrix.normal_form import normal_form
from derivations.matrix.steps import Derived, Step, equation
from derivations.operators.layout import unvec, vec

A, K = (MatrixSymbol(name, n, n) for name in "AK")
X, D, X_1, X_2, B_1, B_2 = (
    MatrixSymbol(name, n, m) for name in ("X", "D", "X_1", "X_2", "B_1", "B_2")
)
c = MatrixSymbol("c", m, 1)

Pair = tuple[MatrixExpr, MatrixExpr]


def inverse_by_ansatz(
    operator: MatrixExpr, ansatz: MatrixExpr, K: MatrixSymbol
) -> Derived[MatrixExpr]:
    """The inverse of `operator`, sought in the form `ansatz` with the unknown factor K."""
    gap = normal_form(MatMul(operator, ansatz) - Identity(operator.rows))
    factor = solve_ansatz(gap, K)
    inverse = ansatz.xreplace({K: factor})
    steps = (
        Step("Try an inverse with an unknown factor K", equation(Inverse(operator), ansatz)),
        Step("Multiply out, and ask for the identity", equation(gap)),
        Step("Solve for K", equation(K, factor)),
        Step("Substitute K", equation(Inverse(operator), inverse)),
    )
    return Derived(inverse, steps)


@cache
def kronecker_inverse() -> Derived[MatrixExpr]:
    """A15: the inverse of I + cc' (x) A, sought in the form I - cc' (x) K."""
    identity = Identity(m * n)
    operator = identity + KroneckerProduct(c * c.T, A)
    return inverse_by_ansatz(operator, identity - KroneckerProduct(c * c.T, K), K)


@cache
def sylvester_solution() -> Derived[MatrixExpr]:
    """A17: the X with X + A X c c' = D."""
    inverse = kronecker_inverse()
    stacked = MatMul(inverse.value, vec(D))
    solution = normal_form(unvec(stacked, n, m))
    steps = (
        Step("Apply the inverse to the stacked right-hand side", equation(vec(X), stacked)),
        Step("Unstack", equation(X, solution)),
    )
    return Derived(solution, inverse.steps + steps)


def sylvester_form(gap: MatrixExpr, unknown: MatrixSymbol, column: MatrixSymbol) -> Pair:
    """The A and D for which gap = unknown + A * unknown * column * column' - D."""
    left, rest = factor_right(gap, unknown, column, column.T)
    alone, constant = partition(rest, lambda word, _: word == (unknown,))
    if alone != unknown or left.has(unknown) or constant.has(unknown):
        raise EliminationError(f"{gap} = 0 is not a Sylvester equation of Lemma 2 in {unknown}")
    return left, normal_form(-constant)


def solve_sylvester(left: MatrixExpr, column: MatrixExpr, right: MatrixExpr) -> MatrixExpr:
    """A17 for the given A, c and D."""
    values = {A: left, c: column, D: right, n: right.rows, m: right.cols}
    return sylvester_solution().value.xreplace(values)


def solve_pair(system: dict[MatrixSymbol, MatrixExpr], column: MatrixSymbol) -> Derived[Pair]:
    """Solve two equations, each of which gives one unknown in terms of the other."""
    steps = [Step("The system", equation(unknown, value)) for unknown, value in system.items()]
    solutions = []
    for unknown, value in system.items():
        gap = normal_form(unknown - value.xreplace(system))
        left, right = sylvester_form(gap, unknown, column)
        solutions.append(normal_form(solve_sylvester(left, column, right)))
        steps += [
            Step(f"Substitute, which leaves a Sylvester equation in {unknown}", equation(gap)),
            Step("Solve it by A17", equation(unknown, solutions[-1])),
        ]
    first, second = solutions
    return Derived((first, second), tuple(steps))


@cache
def coupled_solution() -> Derived[Pair]:
    """A11: the solution of the system A10."""
    return solve_pair({X_1: A * X_2 + B_1, X_2: -X_1 * c * c.T + B_2}, c)
