"""The end of Lemma 2: its solution is Lipschitz in the right-hand sides, which gives (14)."""

from collections.abc import Callable
from typing import Any

from sympy import (
    BlockMatrix,
    Expr,
    Identity,
    Inverse,
    KroneckerProduct,
    MatrixExpr,
    MatrixSymbol,
    Trace,
    sympify,
)
from sympy.logic.boolalg import Boolean

from derivations import condition_number, norm, spectral_norm, vec
from derivations.contraction.model import beta, m, n, theta_V
from derivations.contraction.sylvester import B_1, B_2, X_1, X_2, A, c
from verify import Claim, Lemma, at_most, equal, positive_semidefinite
from verify.papers.contraction import notation
from verify.papers.contraction.lemma_2 import A10, O, above, below, coupling, operator, outer
from verify.papers.contraction.network import stack
from verify.witness import Witness

Pair = tuple[MatrixExpr, MatrixExpr]

size_of_c, size_of_A = Trace(c.T * c), spectral_norm(A)
off_diagonal = BlockMatrix([[O, above], [below, O]])
both_inverses = BlockMatrix([[Inverse(operator), O], [O, Inverse(operator)]])
constant = condition_number(operator) * (1 + size_of_c + size_of_A) / (size_of_c * size_of_A)

# The first subscript counts the equations, and the second counts the problems.
X_11, X_21, X_12, X_22, B_11, B_21, B_12, B_22 = (
    MatrixSymbol(f"{letter}_{i}{j}", n, m) for letter in "XB" for j in (1, 2) for i in (1, 2)
)
two_problems = [
    A10.xreplace({X_1: X_11, X_2: X_21, B_1: B_11, B_2: B_21}),
    A10.xreplace({X_1: X_12, X_2: X_22, B_1: B_12, B_2: B_22}),
]
solution_change, data_change = (X_11 - X_12, X_21 - X_22), (B_11 - B_12, B_21 - B_22)


def bounded_by(factor: Expr, small: Pair, large: Pair) -> Boolean:
    return at_most(norm(stack(*small)), factor * norm(stack(*large)))


def in_the_network(formula: Any) -> Any:
    """The formula with A = Q and c = beta, and with 1/theta_V outside any Kronecker product."""
    gram = theta_V * notation.Q
    products = {
        KroneckerProduct(M, A): KroneckerProduct(M.xreplace({c: beta}), gram) / theta_V
        for M in (outer, Identity(m))
    }
    return formula.xreplace(products | {A: notation.Q, c: beta})


def steps_to_the_bound(
    solution: Pair, data: Pair, read: Callable[[Any], Any] = sympify
) -> list[Lemma]:
    """A20, A22 and A23, with the bound on the operator in the direction that A24 needs."""
    x, y = (stack(*map(vec, pair)) for pair in (solution, data))
    first, second = map(vec, data)
    rows = first + above * second, below * first + second
    gain, spread = spectral_norm(Inverse(operator)), 1 + size_of_c + size_of_A

    def lemma(statement: Boolean, *via: Lemma) -> Lemma:
        return Lemma(read(statement), via=via)

    def undone(column: MatrixExpr, row: MatrixExpr) -> Lemma:
        image = operator * column
        steps = lemma(at_most(norm(column), gain * norm(image))), lemma(equal(image, row))
        return lemma(at_most(norm(column), gain * norm(row)), *steps)

    inverted = at_most(norm(x), gain * norm(stack(*rows)))
    coupled = at_most(norm(stack(*rows)), spread * norm(y))
    return [
        lemma(equal(norm(x), norm(stack(*solution))) & equal(norm(y), norm(stack(*data)))),
        lemma(
            at_most(norm(x), gain * spread * norm(y)),
            lemma(inverted, *map(undone, map(vec, solution), rows)),
            lemma(coupled, lemma(at_most(spectral_norm(coupling), spread))),
        ),
        lemma(at_most(size_of_c * size_of_A, spectral_norm(operator))),
    ]


CLAIMS = [
    Claim(
        "A22",
        at_most(spectral_norm(coupling), 1 + spectral_norm(off_diagonal))
        & at_most(1 + spectral_norm(off_diagonal), 1 + size_of_c + size_of_A),
        note="It needs the spectral norm.",
        depends_on=["A21"],
    ),
    Claim(
        "A23",
        equal(spectral_norm(both_inverses), spectral_norm(Inverse(operator)))
        & equal(
            spectral_norm(Inverse(operator)), condition_number(operator) / spectral_norm(operator)
        ),
        note="It needs the spectral norm.",
    ),
    Claim(
        "Prose after A23",
        at_most(spectral_norm(operator), spectral_norm(KroneckerProduct(outer, A))),
        assuming=[positive_semidefinite(A)],
        witness=Witness({A: 1, c: 1}),
        expect="refuted",
        id="operator-norm",
        title="The norm of I + cc' (x) A is at most c'c |A|",
        finding="The inequality should point the other way, which is also what A24 needs.",
        severity="typo",
        name="Bound after (A23)",
    ),
    Claim(
        None,
        equal(spectral_norm(operator), 1 + size_of_c * size_of_A),
        assuming=[positive_semidefinite(A)],
        repairs="operator-norm",
        title="The norm of I + cc' (x) A exceeds c'c |A| by exactly 1",
    ),
    Claim(
        "A24",
        bounded_by(constant, (vec(X_1), vec(X_2)), (vec(B_1), vec(B_2))),
        assuming=[A10, positive_semidefinite(A)],
        via=lambda: steps_to_the_bound((X_1, X_2), (B_1, B_2)),
        note="The norms of A and of the operator are spectral. A must be semidefinite.",
        depends_on=["A20", "A22", "A23", "operator-norm-repaired"],
    ),
    Claim(
        "A25",
        bounded_by(constant, (X_11 - X_22, X_21 - X_22), (B_11 - B_22, B_21 - B_22)),
        assuming=[*two_problems, positive_semidefinite(A)],
        witness=Witness(
            dict.fromkeys([A, c, B_11, B_21, B_12, B_22, X_11, X_12], 1) | {X_21: 0, X_22: 0}
        ),
        expect="refuted",
        copy_slip=True,
        title="A24, applied to the difference of two solutions",
        finding="The first rows read X_22 and B_22 where X_12 and B_12 are meant. (14) is right.",
        severity="typo",
        depends_on=["A24"],
    ),
    Claim(
        None,
        bounded_by(constant, solution_change, data_change),
        assuming=[*two_problems, positive_semidefinite(A)],
        via=lambda: steps_to_the_bound(solution_change, data_change),
        repairs="A25",
        title="A24 for the difference of two solutions",
        note="The stacked matrices take the Frobenius norm.",
        depends_on=["A24"],
    ),
    Claim(
        "14",
        bounded_by(notation.lipschitz_bound(), solution_change, data_change),
        assuming=lambda: list(map(in_the_network, two_problems)),
        via=lambda: steps_to_the_bound(solution_change, data_change, in_the_network),
        title="The partial solution is Lipschitz in B_1 and B_2",
        note="Here (X_1j, X_2j) is the map (10) at (B_1j, B_2j), which by Lemma 2 is the solution "
        "of (9) with those right sides. The stacked matrices take the Frobenius norm, and Q "
        "and G the spectral norm.",
        depends_on=["lemma-2", "A25-repaired"],
    ),
]
