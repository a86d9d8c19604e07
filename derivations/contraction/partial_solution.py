"""The maps (10) and (23): the reduced system solved with its nonlinear terms held fixed."""

from dataclasses import dataclass
from functools import cache

from sympy import Identity, Inverse, MatrixExpr, MatrixSymbol

from derivations.contraction.first_order import reduced_system
from derivations.contraction.model import MODEL, Model, U, X, beta, mu, n, p
from derivations.contraction.sylvester import B_1, B_2, inverse_by_ansatz, solve_pair
from derivations.matrix.elimination import factor_right, partition
from derivations.matrix.normal_form import normal_form, terms
from derivations.matrix.steps import Derived, Step, equation

Q = MatrixSymbol("Q", n, n)


@dataclass(frozen=True)
class PartialSolution:
    """`U` and `mu` in the letters Q, B_1 and B_2, and the meaning of those: (11) or (24)."""

    U: MatrixExpr
    mu: MatrixExpr
    letters: dict[MatrixSymbol, MatrixExpr]


@cache
def partial_solution(model: Model = MODEL, constrained: bool = False) -> Derived[PartialSolution]:
    """Bring the reduced system to the form of Lemma 2, and solve it."""
    system = reduced_system(model, constrained).value
    gram, first = factor_right(system.U, mu)
    coupling, second = partition(system.mu, lambda word, _: word[0] == U)
    letters = {Q: gram, B_1: first, B_2: second}
    solution = solve_pair({U: Q * mu + B_1, mu: coupling + B_2}, beta)
    naming = tuple(Step(f"Name {name}", equation(name, value)) for name, value in letters.items())
    return Derived(PartialSolution(*solution.value, letters), naming + solution.steps)


@cache
def woodbury_inverse(model: Model = MODEL) -> Derived[MatrixExpr]:
    """The inverse in (10), sought in the form I - X K X', where K is only inputs by inputs."""
    solution = partial_solution(model).value
    (inverse,) = {M for word in terms(solution.U) for M in word if isinstance(M, Inverse)}
    operator = normal_form(inverse.arg.xreplace(solution.letters))
    K = MatrixSymbol("K", p, p)
    found = inverse_by_ansatz(operator, Identity(n) - X * K * X.T, K)
    return Derived(normal_form(found.value), found.steps)
