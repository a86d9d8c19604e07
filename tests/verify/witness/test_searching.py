import json

import pytest
import sympy as sp
from sympy import Determinant as det
from sympy import Identity, Inverse, MatrixSymbol, OneMatrix, Q, Symbol, sqrt
from sympy import Trace as tr

import verify as v
from benchmarks.matrix_claims import cases
from derivations import (
    GenericActivation,
    Gradient,
    Path,
    RandomMatrix,
    Rate,
    Time,
    expectation,
    expm,
    norm,
    spectral_norm,
    vec,
)
from verify import at_most, equal, less
from verify import positive_definite as pd
from verify import positive_semidefinite as psd
from verify.read.sympy.statements import Translator
from verify.witness import evaluate, instances, replay, search

n, m, k = sp.symbols("n m k", integer=True, positive=True)
A, B, C = (MatrixSymbol(name, n, n) for name in "ABC")
u, w = (MatrixSymbol(name, n, 1) for name in "uw")
X, G, R = MatrixSymbol("X", m, n), MatrixSymbol("G", n, m), MatrixSymbol("R", m, m)
U, V = MatrixSymbol("U", n, k), MatrixSymbol("V", n, m)
I, ones = Identity(n), OneMatrix(n, 1)
c, d = sp.symbols("c d", real=True)
theta, i = Symbol("theta", positive=True), Symbol("i", integer=True)
F, t = GenericActivation("F"), Time("t")
x, path = RandomMatrix("x", n, 1), Path("P", n, n)
PENROSE = [equal(X * G * X, X), equal(G * X * G, G), v.symmetric(X * G), v.symmetric(G * X)]


def proposition(claim, *assuming):
    return Translator(claim, None, assuming).proposition


def find(statement):
    quick = search(statement)
    return quick if quick.counterexample else search(statement, thorough=True)


def corpus(truth):
    for case in cases():
        if case.truth == truth:
            sides = (case.lhs, case.rhs)
            if case.kind == "gradient":
                sides = (Gradient(case.f, case.X), case.expected)
            yield case.name, Translator(*sides, case.assuming).proposition


FALSE = {
    "orthogonal has determinant 1": (equal(det(A), 1), v.orthogonal(A)),
    "a rotation is symmetric": (equal(A.T, A), v.orthogonal(A), equal(det(A), 1)),
    "rotations commute": (
        equal(A * B, B * A),
        *(v.orthogonal(A, B), equal(det(A), 1), equal(det(B), 1)),
    ),
    "orthonormal columns span": (equal(U * U.T, I), equal(U.T * U, Identity(k))),
    "orthogonal frames span": (
        equal(U * U.T + V * V.T, I),
        *(equal(U.T * U, Identity(k)), equal(V.T * V, Identity(m)), equal(U.T * V, 0)),
    ),
    "an involution is orthogonal": (equal(A.T * A, I), equal(A * A, I)),
    "a square root of -I is skew": (equal(A.T, -A), equal(A * A, -I)),
    "a cube root of I is I": (equal(A, I), equal(A**3, I)),
    "tripotent is idempotent": (equal(A * A, A), equal(A**3, A)),
    "nilpotent is zero": (equal(A, 0), equal(A * A, 0)),
    "index 3 is index 2": (equal(A * A, 0), equal(A**3, 0)),
    "index 5 is index 4": (equal(A**4, 0), equal(A**5, 0)),
    "nilpotents add": (equal((A + B) ** 2, 0), equal(A * A, 0), equal(B * B, 0)),
    "a quadratic has one root": (equal(A, I) | equal(A, 2 * I), equal(A * A + 2 * I, 3 * A)),
    "normal is symmetric": (equal(A.T, A), v.normal(A)),
    "normal matrices multiply": (v.normal(A * B), v.normal(A, B)),
    "skew is singular": (equal(det(A), 0), v.skew_symmetric(A)),
    "diagonal commutes": (equal(A * B, B * A), Q.diagonal(A)),
    "commuting passes to transposes": (equal(A.T * B, B * A.T), equal(A * B, B * A)),
    "commuting is transitive": (equal(A * C, C * A), equal(A * B, B * A), equal(B * C, C * B)),
    "anticommuting gives zero": (equal(A * B, 0), equal(A * B, -B * A)),
    "anticommuting involutions": (
        equal(A * B * A, B),
        *(equal(A * B, -B * A), equal(A * A, I), equal(B * B, I)),
    ),
    "commuting projectors add": (
        v.idempotent(A + B),
        *(v.idempotent(A, B), v.symmetric(A, B), equal(A * B, B * A)),
    ),
    "nested projectors agree": (equal(A, B), v.idempotent(A, B), equal(A * B, A), equal(B * A, A)),
    "zero products reverse": (equal(B * A, 0), equal(A * B, 0)),
    "cancellation": (equal(B, C), equal(A * B, A * C)),
    "scalar cancellation": (equal(A, 0), equal(c * A, 0)),
    "square roots are unique": (equal(A, B), equal(A * A, B * B)),
    "Gram factors are unique": (equal(A, B), equal(A * A.T, B * B.T), v.invertible(A)),
    "a vanishing form": (equal(A * u, 0), equal(u.T * A * u, 0)),
    "left and right eigenvectors": (equal(A.T * u, c * u), equal(A * u, c * u)),
    "eigenvectors are orthogonal": (
        equal(u.T * w, 0),
        *(equal(A * u, c * u), equal(A * w, d * w), sp.Ne(c, d)),
    ),
    "a unit vector's reflector": (equal((I - u * u.T) ** 2, I), equal(u.T * u, 1)),
    "two unit vectors span": (
        equal(u * u.T + w * w.T, I),
        *(equal(norm(u), 1), equal(norm(w), 1), equal(u.T * w, 0)),
    ),
    "reflexive inverses are Penrose's": (v.symmetric(X * G), *PENROSE[:2]),
    "three Penrose equations": (v.symmetric(G * X), *PENROSE[:3]),
    "the pseudoinverse commutes": (
        equal(A * B, B * A),
        *(equal(A * B * A, A), equal(B * A * B, B), v.symmetric(A * B, B * A)),
    ),
    "the pseudoinverse of a square": (
        equal(A * A * B * B * A * A, A * A),
        *(equal(A * B * A, A), equal(B * A * B, B), v.symmetric(A * B, B * A)),
    ),
    "definite matrices multiply": (pd(A * B), pd(A, B)),
    "Jordan products are definite": (psd(A * B + B * A), pd(A, B)),
    "squaring is monotone": (psd(A * A - B * B), psd(B), psd(A - B)),
    "inversion is monotone": (psd(Inverse(A) - Inverse(B)), pd(A, B), psd(A - B)),
    "semidefinite is invertible": (v.invertible(A), psd(A)),
    "a Lyapunov equation transposed": (
        equal(A * B + B * A.T, -C),
        *(pd(B, C), equal(A.T * B + B * A, -C)),
    ),
    "a Stein equation bounds the norm": (
        at_most(spectral_norm(A), 1),
        *(pd(B, C), equal(A.T * B * A - B, -C)),
    ),
    "weighted orthonormal": (equal(X.T * X, I), equal(X.T * R * X, I), pd(R)),
    "stochastic transposes": (equal(A.T * ones, ones), equal(A * ones, ones), at_most(0, A)),
    "traceless squares": (equal(tr(A * A), 0), equal(tr(A), 0)),
    "singular is nilpotent": (equal(A**n, 0), equal(det(A), 0)),
    "exponentials multiply": (equal(expm(A + B), expm(A) * expm(B)),),
    "a root of a square": (equal(sqrt(c**2 + 2 * c * d + d**2), c + d),),
    "norms of scalars": (equal(norm(c * A), c * norm(A)),),
    "a strict triangle": (less(norm(A + B), norm(A) + norm(B)),),
    "spectral norms square": (equal(spectral_norm(A * A), spectral_norm(A) ** 2),),
    "the Frobenius norm is at most twice": (at_most(norm(A), 2 * spectral_norm(A)),),
    "Frobenius and the root of n": (at_most(norm(A * B), norm(A) * norm(B) * 0.99),),
    "a Neumann bound": (
        at_most(spectral_norm(Inverse(I - A)), 1 + spectral_norm(A)),
        less(spectral_norm(A), 1),
    ),
    "a narrow band": (at_most(c, d), less(1000, c), less(c, 1000.1), less(999, d)),
    "a large size": (equal(tr(I), 0), sp.Ge(n, 12)),
    "sizes are at most 9": (at_most(tr(I), 9),),
    "roots add": (equal(C, A + B), equal(C * C, A * A + B * B), pd(A, B, C)),
    "central commutators vanish": (
        equal(A * B, B * A),
        *(equal(M * (A * B - B * A), (A * B - B * A) * M) for M in (A, B)),
    ),
    "a late entry": (equal(A[10, 3], A[3, 10]),),
    "an index": (equal((A * A)[i, i], A[i, i] ** 2),),
    "an odd integer": (equal(i**2, 1), Q.integer((i + 1) / 2)),
    "vec of a transpose": (equal(vec(A.T), vec(A)),),
    "an activation is a contraction": (
        at_most(norm(F(A)), norm(A)),
        v.slope_between(F, 0, 1),
    ),
    "slopes are Lipschitz": (
        at_most(norm(F.slope(A) - F.slope(B)), norm(A - B)),
        v.slope_between(F, 0, 1),
    ),
    "a condition with a root": (
        equal(theta * A, F(B).T * C),
        equal(theta / sqrt(1 - theta**2 * tr(A.T * A)) * A - F(B).T * C, 0),
    ),
    "a fixed point of tanh": (equal(c, 0), equal(sp.tanh(2 * c), c)),
    "moments factor": (equal(expectation(x * x.T), expectation(x) * expectation(x).T),),
    "white noise has mean zero": (equal(expectation(x), 0), equal(expectation(x * x.T), A), pd(A)),
    "a careless product rule": (equal(Rate(path(t) ** 2, t), 2 * path(t) * path(t, 1)),),
    "a symmetric path is constant": (equal(path(1), path(0)), v.symmetric(path(t))),
}

TRUE = {
    "inversion reverses order": (psd(Inverse(B) - Inverse(A)), pd(A, B), psd(A - B)),
    "commuting exponentials": (equal(expm(A + B), expm(A) * expm(B)), equal(A * B, B * A)),
    "a Lipschitz activation": (at_most(norm(F(A) - F(B)), norm(A - B)), v.slope_between(F, 0, 1)),
    "a root": (less(theta * norm(A), 1), equal(theta / sqrt(1 - theta**2 * tr(A.T * A)) * A, B)),
    "a covariance": (psd(expectation(x * x.T) - expectation(x) * expectation(x).T),),
    "a path that vanishes": (equal(path(7), 0), equal(path(t), 0)),
}


def test_every_false_claim_of_the_corpus_is_refuted():
    for name, statement in corpus(truth=False):
        counterexample = find(statement).counterexample
        assert counterexample is not None, name
        assert replay(statement, json.loads(json.dumps(counterexample.to_json()))) is False


def test_every_true_claim_of_the_corpus_has_an_instance():
    for name, statement in corpus(truth=True):
        findings = search(statement)
        assert (findings.counterexample, findings.instances > 0) == (None, True), name


@pytest.mark.parametrize("name", FALSE)
def test_hypotheses_are_met_and_the_claim_broken(name):
    statement = proposition(*FALSE[name])
    counterexample = find(statement).counterexample
    assert counterexample is not None
    assert replay(statement, json.loads(json.dumps(counterexample.to_json()))) is False


@pytest.mark.parametrize("name", TRUE)
def test_true_claims_survive(name):
    findings = search(proposition(*TRUE[name]), thorough=True)
    assert findings.counterexample is None
    assert findings.instances > 0


def test_the_counterexample_is_small_and_holds_up_in_sympy():
    found = find(proposition(equal(B * A, 0), equal(A * B, 0))).counterexample
    assert found.sizes == {"n": 2}
    assert (found[A] * found[B]).is_zero_matrix
    assert found.lhs == found[B] * found[A] != found.rhs
    assert max(map(abs, [*found[A], *found[B]])) == 1


def test_fixed_sizes_and_signs_are_respected():
    S, negative = MatrixSymbol("S", 20, 20), Symbol("negative", negative=True)
    found = find(proposition(equal(S * S, negative * S), v.symmetric(S))).counterexample
    assert found[S].shape == (20, 20)
    assert found[S].is_symmetric()
    assert found[negative] < 0


def test_the_search_repeats_itself():
    statement = proposition(*FALSE["squaring is monotone"])
    assert find(statement).counterexample.to_json() == find(statement).counterexample.to_json()


def test_contradictory_hypotheses_have_no_instance():
    findings = search(proposition(equal(A, B), pd(A), pd(-A)), thorough=True)
    assert (findings.counterexample, findings.instances) == (None, 0)


@pytest.mark.parametrize("size", [400, 5000, 10**9])
def test_a_huge_matrix_is_not_built(size):
    S = MatrixSymbol("S", size, size)
    assert search(proposition(equal(Inverse(S), S.T)), thorough=True).counterexample is None


def test_huge_powers_go_on_in_balls():
    assert find(proposition(equal(A**1000000, A))).counterexample is not None
    assert search(proposition(equal(A**1000000 * A.T.T, A * A**1000000))).counterexample is None


def test_instances_meet_the_hypotheses():
    statement = proposition(equal(X, X), *PENROSE)
    built = instances(statement)
    assert len({instance.values["X"].rank() for instance in built}) > 1
    assert all(evaluate(h, instance) for h in statement.hypotheses for instance in built)
