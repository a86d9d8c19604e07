"""Example I: the logarithms of a quarter turn, the branches that leave them, and their stability.

K is the quarter turn in the printed logarithms. After the first claim R = K, Sigma = I and T = 1.
"""

from functools import partial
from typing import Any

from sympy import (
    Abs,
    And,
    Expr,
    Identity,
    ImmutableMatrix,
    MatrixExpr,
    MatrixSymbol,
    Rational,
    Symbol,
    cos,
    exp,
    pi,
    sign,
    sin,
    symbols,
)
from sympy.logic.boolalg import Boolean

from derivations import Rate, expm
from derivations.linear_networks.model import A, d, lam, t
from derivations.linear_networks.weights import Phi
from verify import Claim, at_most, equal, less, positive_definite, skew_symmetric
from verify.papers.linear_networks import example_points
from verify.papers.linear_networks.example_points import LAM, WINDINGS, start_angle
from verify.papers.linear_networks.notation import (
    TRANSITION,
    characteristic,
    cost,
    excess_loss,
    flow,
    squared,
)
from verify.witness import Witness

I = Identity(2)
K, S, F = (MatrixSymbol(name, 2, 2) for name in "KSF")
D, W = MatrixSymbol("D", d, d), MatrixSymbol("W", d, d)
H = MatrixSymbol("H", 4, 4)
a, theta, epsilon, omega = symbols("a theta epsilon omega", real=True)
n = Symbol("n", integer=True)

QUARTER_TURN = equal(K, ImmutableMatrix([[0, -1], [1, 0]]))
PRINTED_R = ImmutableMatrix([[0, 1], [-1, 0]])
SETTING: dict[str, Any] = {"R": K, "Sigma": I, "T": 1}
FOLDS = {-1: "0.1453871093", 1: "0.0751576023", -2: "0.0509301166", 2: "0.0385490776"}
INDICES = {0: 0, -1: 2, 1: 4, -2: 6, 2: 8}
HALF_LAST_DIGIT = Rational(1, 2 * 10**10)

logarithm = (pi / 2 + 2 * pi * n) * K
C = a * I + theta * K
network = exp(a) * (cos(theta) * I + sin(theta) * K)


def gaps(a: Expr = a, theta: Expr = theta, lam: Expr = lam) -> tuple[Expr, Expr]:
    """The residuals of the characteristic equation at C = aI + theta K."""
    return lam * a + exp(2 * a) - exp(a) * sin(theta), lam * theta - exp(a) * cos(theta)


def on_branch(*place: Expr) -> list[Boolean]:
    return [equal(gap, 0) for gap in gaps(*place)]


def jacobian_determinant(a: Expr = a, theta: Expr = theta, lam: Expr = lam) -> Expr:
    """The Jacobian determinant of `gaps` on a branch, positive from lambda = 0 until the fold."""
    return (exp(2 * a) + lam) ** 2 - lam**2 * (a**2 + theta**2)


def fold_of(winding: int) -> tuple[Symbol, ...]:
    return tuple(Symbol(f"{name}_{{{winding}}}", real=True) for name in ("a", "theta", "lambda"))


def at_folds() -> list[Boolean]:
    folds = map(fold_of, WINDINGS)
    return [c for fold in folds for c in (*on_branch(*fold), equal(jacobian_determinant(*fold), 0))]


def belongs_to(winding: int, angle: Expr) -> Boolean:
    return less(Abs(angle - pi / 2 - 2 * pi * winding), pi)


def fold_is_placed(winding: int) -> Boolean:
    _, angle, height = fold_of(winding)
    return And(
        less(Abs(height - Rational(FOLDS[winding])), HALF_LAST_DIGIT),
        belongs_to(winding, angle),
    )


def fold_guesses() -> Witness:
    """Guesses at a fold, an eighth of a turn along a branch on which exp(a) is near sin(theta)."""
    near: dict[Symbol, float] = {}
    for winding in WINDINGS:
        angle = start_angle(winding) - 0.8 * int(sign(winding))
        near |= zip(fold_of(winding), (-0.35, angle, 0.5 / abs(angle)), strict=True)
    return Witness(near=near)


def example_cost(F: MatrixExpr, weights: MatrixExpr) -> Expr:
    """The cost J of a network whose weights have the same norm at every depth."""
    return excess_loss(F, K, I) + lam * squared(weights) / 2


def turning_curvature() -> Expr:
    """The second derivative of J, as epsilon exp(t omega K) S exp(-t omega K) is added to C."""
    first = C + epsilon * S
    J = example_cost(expm(omega * K) * expm(first - omega * K), first)
    return Rate(Rate(J, epsilon), epsilon)


def constant_hessian() -> list[Boolean]:
    """Defines H, the Hessian of J in the four entries of constant weights."""
    moves = symbols("b_1:5", real=True)
    moved = C + ImmutableMatrix(2, 2, moves)
    J = example_cost(expm(moved), moved)
    hessian = ImmutableMatrix(4, 4, lambda i, j: Rate(Rate(J, moves[i]), moves[j]))
    return [equal(H, hessian), *(equal(move, 0) for move in moves)]


LABELLED_MINIMUM = [
    QUARTER_TURN,
    *on_branch(),
    less(0, jacobian_determinant()),
    equal(S, ImmutableMatrix([[1, 0], [0, -1]])),
    equal(epsilon, 0),
]


def on_branch_of(winding: int) -> Witness:
    """A point of this branch, with a perturbation that turns about half a turn more than it."""
    angle = start_angle(winding)
    return Witness(
        {lam: LAM, omega: round(angle + 3 * int(sign(winding)))}, near={a: 0, theta: angle}
    )


def minimum_among_constants(winding: int, **details: Any) -> Claim:
    return Claim(
        None,
        lambda: And(
            belongs_to(winding, theta), positive_definite(H + H.T), less(turning_curvature(), 0)
        ),
        assuming=lambda: [*LABELLED_MINIMUM, *constant_hessian()],
        witness=partial(on_branch_of, winding),
        instance=True,
        title=f"At lambda = {LAM}, branch n = {winding} is a minimum among constant weights, "
        "and a saddle among all weights",
        note="H is the Hessian of the cost in the four entries of a constant A.",
        depends_on=["example-1-turning-weights"],
        **details,
    )


CLAIMS = [
    Claim(
        "example-1-sign",
        expm(logarithm),
        PRINTED_R,
        assuming=[QUARTER_TURN],
        witness=Witness({n: 0}),
        expect="refuted",
        copy_slip=True,
        title="The matrices printed in Example I are logarithms of R",
        finding="The printed matrices are logarithms of -R, so they or R need the opposite sign. "
        "No cost or fold changes.",
        severity="typo",
        note="Either R or its logarithms need the opposite sign. That mirrors every angle, and "
        "changes no cost, fold or index.",
    ),
    Claim(
        None,
        expm(logarithm),
        K,
        assuming=[QUARTER_TURN],
        repairs="example-1-sign",
        title="They are logarithms of K = -R, which the other claims on Example I take for R",
    ),
    Claim(
        "example-1-lambda0-all-global",
        lambda: And(
            characteristic(logarithm, lam=0, **SETTING),
            at_most(cost(logarithm, lam=0, **SETTING), excess_loss(F, K, I)),
        ),
        assuming=[QUARTER_TURN],
        via=lambda: [equal(expm(logarithm), K), equal(flow(logarithm, 1), K)],
        title="At lambda = 0 each of these logarithms is a solution, and a global minimiser",
        note="F is the map of any other network.",
        depends_on=["example-1-sign-repaired", "weights-cost"],
    ),
    Claim(
        "example-1-branches-and-folds",
        lambda: And(*map(fold_is_placed, WINDINGS)),
        assuming=at_folds,
        witness=fold_guesses,
        instance=True,
        title="The branches n = -1, 1, -2 and 2 fold at lambda = " + ", ".join(FOLDS.values()),
        note="The subscript is n. Within pi of the angle of C(0; n), each theta has at most one "
        "solution with lambda > 0, so these points lie on that branch. Krawczyk's test passes only "
        "where the three equations of a fold are regular, and so lambda does turn back there. "
        "These two inferences are not machine-checked.",
        depends_on=["example-1-two-equations", "example-1-fold-condition"],
    ),
    Claim(
        None,
        lambda: characteristic(C, **SETTING),
        assuming=[QUARTER_TURN, *on_branch()],
        via=lambda: [equal(expm(C), network), equal(flow(C, 1), network)],
        id="example-1-two-equations",
        step_of="example-1-branches-and-folds",
        title="Two scalar equations give solutions C = aI + theta K",
    ),
    Claim(
        None,
        lambda: ImmutableMatrix(gaps()).jacobian([a, theta]).det(),
        jacobian_determinant(),
        assuming=on_branch(),
        id="example-1-fold-condition",
        step_of="example-1-branches-and-folds",
        title="At a solution, this is the determinant of their Jacobian in a and theta",
    ),
    Claim(
        "example-1-nonprincipal-minima",
        lambda: at_most(0, turning_curvature()),
        assuming=LABELLED_MINIMUM,
        witness=partial(on_branch_of, -1),
        instance=True,
        expect="refuted",
        name="Minima of Example I",
        title='The non-principal branches that the legend of Example I calls "minimum" are local '
        "minima among all weights",
        finding="At lambda = 0.03 the point aI + theta K of branch n = -1 is a minimum among "
        "constant weights, but a small term S that turns with depth, at the rate omega, lowers its "
        "cost. The legend is right if it means constant weights; we read it without its drawing.",
        copy_slip=True,
        severity="local",
        note="The derivative is the curvature of the cost as "
        "epsilon exp(t omega K) S exp(-t omega K) is added to the weights C = aI + theta K. "
        "At a local minimum it cannot be negative. The witness is on the branch n = -1.",
        depends_on=["example-1-two-equations", "example-1-turning-weights"],
    ),
    Claim(
        None,
        And(equal(Phi(t), expm(t * W) * expm(t * (D - W))), equal(squared(A(t)), squared(D))),
        assuming=[equal(A(t), expm(t * W) * D * expm(-t * W)), skew_symmetric(W), *TRANSITION],
        id="example-1-turning-weights",
        title="Weights that turn at any constant rate have a flow in closed form, and a fixed norm",
        note="With W = omega K and D = C + epsilon S, this gives the cost of the changed weights.",
    ),
    minimum_among_constants(-1, repairs="example-1-nonprincipal-minima"),
    minimum_among_constants(1, id="example-1-saddle-1"),
    minimum_among_constants(-2, id="example-1-saddle-minus-2"),
    minimum_among_constants(2, id="example-1-saddle-2"),
    Claim(
        None,
        test=partial(example_points.indices, INDICES),
        id="example-1-indices",
        title="At lambda = 0.001, 0.01 and 0.03, the branches n = 0, -1, 1, -2 and 2 have the "
        "Morse indices " + ", ".join(map(str, INDICES.values())),
        argument="Split a change of the weights into a part that commutes with K and a part that "
        "anticommutes with it; the Hessian does not couple them. The first part moves the loss "
        "only through its mean, and has positive curvature up to the fold. Write the second as a "
        "complex function w(t), in the frame that turns with the network. Its curvature is "
        "proportional to lambda int |w|^2 + (exp(2a) - lambda a) |int w|^2 - 2 lambda theta Im "
        "int int_{s<t} w(t) conj(w(s)). The eigenfunctions are exponentials, and give the double "
        "eigenvalues lambda (1 - |theta| / (k pi - phi)) for whole k, where phi is the argument of "
        "exp(2a) - lambda a + i lambda |theta|. So the index is 2 floor((|theta| + phi) / pi).",
        note="That the last four are saddles is certified at lambda = 0.03. The count is not "
        "machine-checked: it needs the spectrum of an integral operator, which the language cannot "
        "state.",
        depends_on=["example-1-two-equations"],
    ),
    Claim(
        None,
        test=example_points.non_normal_minima,
        id="example-1-non-normal-minima",
        repairs="example-1-nonprincipal-minima",
        title="At lambda = 0.03, below each of the four saddles lies a local minimum that is not "
        "normal",
        note="Turning the axes of the plane carries such a point round a circle of equal cost, so "
        "the minimum is not strict. Its branch leaves C = theta K + s diag(1, -1) at lambda = 0, "
        "where 2 theta = pi/2 + 2 pi n + pi sign(n) and s^2 = theta^2 - pi^2. What is missing is "
        "a proof that the curvature is nonnegative in every direction, of which there are "
        "infinitely many.",
    ),
    Claim(
        "example-1-unique-global-minimiser",
        test=example_points.principal_is_lowest,
        title="For lambda > 0, the principal branch is the only global minimiser of Example I",
        argument="The cost is coercive and weakly lower semicontinuous, so a minimiser exists, and "
        "it is critical. Write its C as aI + theta K + S, where the symmetric S has the "
        "eigenvalues s and -s. It costs less than the exact fit (pi/2) K, so |theta| < pi/2. Put "
        "w^2 = theta^2 - s^2, c = cos w and g = sin(w)/w, which are positive even if w is "
        "imaginary. If s is not 0, the characteristic equation gives lambda (g a - c) = g exp(2a), "
        "so a > 0; then cos 2theta = -2 exp(a) g theta, so -pi/6 < theta < 0, since g >= "
        "sin(theta)/theta; and then lambda = exp(a) g (sin 2theta - 2 exp(a) c) < 0, which is "
        "absurd. So s = 0, and the two scalar equations give 0 < theta < pi/2 and a < 0. Those "
        "solutions form one curve, the principal branch. On it exp(2a)/lambda + 1 = theta "
        "tan(theta) + 1 + |a| > theta + |a|, so it has no fold, and meets each lambda once.",
        note="The argument is not machine-checked. It needs a minimiser among all "
        "square-integrable weights, and the checker's theorem of Weierstrass is for matrices.",
        depends_on=["characteristic-equation", "example-1-fold-condition"],
    ),
]
