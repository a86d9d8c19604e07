"""Lemma 2: a pair of Sylvester equations whose right factor has rank one."""

from sympy import (
    BlockMatrix,
    Identity,
    Inverse,
    KroneckerProduct,
    MatrixExpr,
    Trace,
    ZeroMatrix,
)
from sympy.logic.boolalg import Boolean

from derivations import vec
from derivations.contraction.model import m, n
from derivations.contraction.sylvester import (
    B_1,
    B_2,
    X_1,
    X_2,
    A,
    D,
    X,
    c,
    coupled_solution,
    kronecker_inverse,
    sylvester_solution,
)
from verify import Claim, equal
from verify.papers.contraction.notation import lemma_2_solution

outer = c * c.T
resolvent = Inverse(Identity(n) + Trace(c.T * c) * A)
D_1, D_2 = B_1 + A * B_2, B_2 - B_1 * outer

I, O = Identity(m * n), ZeroMatrix(m * n, m * n)
operator = I + KroneckerProduct(outer, A)
correction = KroneckerProduct(outer, resolvent * A)
above, below = KroneckerProduct(Identity(m), A), -KroneckerProduct(outer, Identity(n))
coupling = BlockMatrix([[I, above], [below, I]])


def system(X_1: MatrixExpr, X_2: MatrixExpr) -> Boolean:
    return equal(X_1, A * X_2 + B_1) & equal(X_2, -X_1 * outer + B_2)


def solves(first: MatrixExpr, second: MatrixExpr) -> Boolean:
    return equal(X_1, first) & equal(X_2, second)


def a17(D: MatrixExpr) -> MatrixExpr:
    return D - resolvent * A * D * outer


def a19() -> Boolean:
    inverse = Inverse(Identity(n) + c.T * A)
    return solves(
        B_1 - inverse * A * B_1 * c.T + A * B_2 - inverse * A**2 * B_2 * c.T,
        B_2 - inverse * A * B_2 * c.T - B_1 * c.T + c.T * inverse * A * B_1 * c.T,
    )


A10 = system(X_1, X_2)
sylvester = equal(X + A * X * outer, D)

CLAIMS = [
    Claim(["A10", "A12"], A10, definition=True),
    Claim(
        ["lemma-2", "A11"],
        lambda: solves(*lemma_2_solution(A, c, B_1, B_2)),
        assuming=[A10],
        main=True,
        title="Lemma 2: The solution of the coupled Sylvester equations",
        note="I + c'c A must be invertible, as it is in (10) and (23), where A is semidefinite.",
        steps=lambda: coupled_solution().steps,
        depends_on=["A10", "A18"],
    ),
    Claim(
        None,
        lambda: system(*lemma_2_solution(A, c, B_1, B_2)),
        id="lemma-2-converse",
        step_of="lemma-2",
        title="The formulas A11 do solve the system",
    ),
    Claim(
        "A13",
        equal(X_1 + A * X_1 * outer, D_1) & equal(X_2 + A * X_2 * outer, D_2),
        assuming=[A10],
        depends_on=["A10"],
    ),
    Claim("A14", operator * vec(X), vec(D), assuming=[sylvester], depends_on=["A13"]),
    Claim(
        "A15",
        Inverse(operator),
        I - correction,
        title="The inverse of I + cc' (x) A in closed form",
        steps=lambda: kronecker_inverse().steps,
    ),
    Claim(
        "A16", vec(X), vec(D) - correction * vec(D), assuming=[sylvester], depends_on=["A14", "A15"]
    ),
    Claim(
        "A17",
        X,
        a17(D),
        assuming=[sylvester],
        steps=lambda: sylvester_solution().steps,
        depends_on=["A16"],
    ),
    Claim("A18", solves(a17(D_1), a17(D_2)), assuming=[A10], depends_on=["A13", "A17"]),
    Claim(
        "A19",
        lambda: a19().xreplace({m: 1, n: 1}),
        assuming=lambda: A10.xreplace({m: 1, n: 1}),
        expect="refuted",
        copy_slip=True,
        title="The solution, in the initial variables",
        finding="The formula reads c' where A11, which is right, has c'c and cc'.",
        severity="typo",
        note="Its shapes fit only for 1 x 1 matrices, and it fails there. A11 is right.",
        depends_on=["A18"],
    ),
    Claim(
        None,
        lambda: solves(*coupled_solution().value),
        assuming=[A10],
        repairs="A19",
        title="The solution, with c'c and cc'",
        depends_on=["A18"],
    ),
    Claim(
        "A20",
        BlockMatrix([[vec(X_1)], [vec(X_2)]]),
        BlockMatrix([[Inverse(operator), O], [O, Inverse(operator)]])
        * coupling
        * BlockMatrix([[vec(B_1)], [vec(B_2)]]),
        assuming=[A10],
        via=[
            equal(operator * vec(X_1), vec(B_1) + above * vec(B_2)),
            equal(operator * vec(X_2), below * vec(B_1) + vec(B_2)),
        ],
        depends_on=["A13", "A14"],
    ),
    Claim("A21", coupling, BlockMatrix([[I, O], [O, I]]) + BlockMatrix([[O, above], [below, O]])),
]
