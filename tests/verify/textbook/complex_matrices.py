"""Model-labelled claims from signal processing, communications and quantum theory."""

from sympy import (
    Abs,
    BlockMatrix,
    DiagMatrix,
    I,
    Identity,
    ImmutableMatrix,
    MatMul,
    MatrixSymbol,
    Q,
    ZeroMatrix,
    conjugate,
    cos,
    exp,
    im,
    log,
    re,
    sin,
    symbols,
)
from sympy import Adjoint as adj
from sympy import Determinant as det
from sympy import HadamardProduct as had
from sympy import KroneckerProduct as kron
from sympy import Trace as tr

from derivations import (
    ComplexMatrix,
    Family,
    Path,
    RandomMatrix,
    Rate,
    Time,
    eig_max,
    eig_min,
    expectation,
    expm,
    norm,
    nuclear_norm,
    pinv,
    rank,
    spectral_norm,
    sqrtm,
    sum_of,
    vec,
)
from verify import at_most, equal, hermitian, idempotent, invertible, less, normal, unitary
from verify import positive_definite as pd
from verify import positive_semidefinite as psd

n, m, k, K = symbols("n m k K", integer=True, positive=True)
s, p = symbols("s p", positive=True)
t, phi = symbols("t phi", real=True)
c, z, lam = symbols("c z lam", complex=True)
i, T = symbols("i", integer=True), Time("T")
A, B, C, F, P, R, S, U = (ComplexMatrix(name, n, n) for name in "ABCFPRSU")
d, u, v, w = (ComplexMatrix(name, n, 1) for name in "duvw")
G, H = (ComplexMatrix(name, m, n) for name in "GH")
N, V = (ComplexMatrix(name, m, m) for name in "NV")
W, y, X = ComplexMatrix("W", n, k), ComplexMatrix("y", m, 1), MatrixSymbol("X", m, n)
x, E, a = Family("x", n, 1), Family("E", n, n), Family("a")
r, psi, rho = RandomMatrix("r", n, 1), Path("psi", n, 1), Path("rho", n, n)
In, Im = Identity(n), Identity(m)
sx, sy, sz = map(ImmutableMatrix, ([[0, 1], [1, 0]], [[0, -I], [I, 0]], [[1, 0], [0, -1]]))
CLAIMS = {}


def case(name, truth, claim, *given):
    CLAIMS[name] = truth, claim, given


def conj(M):
    return adj(M.T)


def dot(a, b):
    return tr(adj(a) * b)


def total(term):
    return sum_of(term, (i, 1, K))


case(
    "parallelogram",
    True,
    equal(norm(u + v) ** 2 + norm(u - v) ** 2, 2 * norm(u) ** 2 + 2 * norm(v) ** 2),
)
case("triangle", True, at_most(norm(u + v), norm(u) + norm(v)))
case("frobenius cauchy schwarz", True, at_most(Abs(dot(H, G)) ** 2, norm(H) ** 2 * norm(G) ** 2))
case("matched filter", True, at_most(Abs(dot(w, u)) ** 2 / (s * norm(w) ** 2), norm(u) ** 2 / s))
case("gain of channel", True, at_most(norm(H * u), spectral_norm(H) * norm(u)))
case("modulus of product", True, equal(Abs(dot(u, v) * c), Abs(c) * Abs(dot(v, u))))
case("scalar triangle", True, at_most(Abs(c + z), Abs(c) + Abs(z)))
case("real part below modulus", True, at_most(re(dot(u, v)), Abs(dot(u, v))))
case("phase keeps norm", True, equal(norm(exp(I * phi) * u), norm(u)))
case(
    "hermitian eigenvalue is real",
    True,
    equal(im(lam), 0),
    hermitian(A),
    equal(A * u, lam * u),
    less(0, norm(u)),
)
case(
    "unitary eigenvalue on circle",
    True,
    equal(Abs(lam), 1),
    unitary(U),
    equal(U * u, lam * u),
    equal(norm(u), 1),
)
case(
    "eigenvectors are orthogonal",
    True,
    equal(dot(u, v), 0),
    hermitian(A),
    equal(A * u, t * u),
    equal(A * v, phi * v),
    invertible(t - phi),
)
case("propagator is unitary", True, unitary(expm(-I * t * A)), hermitian(A))
case("commutator times i is hermitian", True, hermitian(I * (A * B - B * A)), hermitian(A, B))
case("trace of hermitian product is real", True, equal(im(tr(A * B)), 0), hermitian(A, B))
case(
    "kronecker of unitaries",
    True,
    equal(adj(kron(U, V)) * kron(U, V), Identity(n * m)),
    unitary(U, V),
)
case("vec of sandwich", True, equal(vec(H * R * G.H), kron(conj(G), H) * vec(R)))
case(
    "log det reciprocity",
    True,
    equal(log(det(Im + H * R * H.H)), log(det(In + R * H.H * H))),
    psd(R),
)
case("capacity is nonnegative", True, at_most(0, log(det(Im + p * H * H.H))))
case(
    "sherman morrison",
    True,
    equal((A + u * v.H).I, A.I - A.I * u * v.H * A.I / (1 + tr(v.H * A.I * u))),
)
case(
    "least squares is least",
    True,
    at_most(norm(y - H * (H.H * H).I * H.H * y) ** 2, norm(y - H * u) ** 2),
)
case("schur product", True, psd(had(R, S)), psd(R, S))
case("purity at most one", True, at_most(tr(R * R), 1), psd(R), equal(tr(R), 1))
case("born probability", True, at_most(0, tr(R * P)), psd(R), hermitian(P), idempotent(P))
case("normal keeps lengths", True, equal(norm(A * u), norm(A.H * u)), normal(A))
case("pinv of adjoint", True, equal(pinv(H.H), adj(pinv(H))))
case("rank of gram", True, equal(rank(H.H * H), rank(H)))
case("rayleigh quotient", True, at_most(dot(u, A * u), eig_max(A) * norm(u) ** 2), hermitian(A))
case("gram block is semidefinite", True, psd(BlockMatrix([[In, H.H], [H, H * H.H]])))
case("pauli commutator", True, equal(MatMul(sx, sy) - MatMul(sy, sx), 2 * I * sz))
case(
    "covariance of output",
    True,
    equal(expectation(H * r * adj(H * r)), H * R * H.H),
    equal(expectation(r * adj(r)), R),
)
case("zero by gram", True, equal(H, 0), equal(H.H * H, 0))
case(
    "schroedinger keeps norm",
    True,
    equal(Rate(psi(T).adjoint() * psi(T), T), 0),
    hermitian(A),
    equal(I * Rate(psi(T), T), A * psi(T)),
)
case(
    "von neumann keeps trace",
    True,
    equal(Rate(tr(rho(T)), T), 0),
    equal(Rate(rho(T), T), -I * (A * rho(T) - rho(T) * A)),
)
case("lindblad keeps trace", True, equal(tr(B * R * B.H - (B.H * B * R + R * B.H * B) / 2), 0))
case(
    "unitary keeps spectral norm",
    True,
    equal(spectral_norm(V * H * U), spectral_norm(H)),
    unitary(U, V),
)
case("unitary keeps trace", True, equal(tr(U * R * U.H), tr(R)), unitary(U))
case("product of unitaries", True, unitary(U * A), unitary(U, A))
case("evolved state is semidefinite", True, psd(U * R * U.H), psd(R))
case(
    "projector on columns",
    True,
    hermitian(W * W.H) & idempotent(W * W.H),
    equal(W.H * W, Identity(k)),
)
case("bessel", True, at_most(norm(W.H * u), norm(u)), equal(W.H * W, Identity(k)))
case("householder is unitary", True, unitary(In - 2 * u * u.H), equal(norm(u), 1))
case("determinant of hermitian is real", True, equal(im(det(A)), 0), hermitian(A))
case("determinant of gram", True, equal(det(A.H * A), Abs(det(A)) ** 2))
case("definite determinant positive", True, less(0, det(R)), pd(R), hermitian(R))
case("determinant lemma", True, equal(det(In + p * u * u.H), 1 + p * norm(u) ** 2))
case("determinant of multiple", True, equal(det(c * A), c**n * det(A)))
case(
    "real part of product",
    True,
    equal(
        (A * B).applyfunc(re), A.applyfunc(re) * B.applyfunc(re) - A.applyfunc(im) * B.applyfunc(im)
    ),
)
case("hermitian part", True, equal(re(dot(u, A * u)), dot(u, (A + A.H) * u) / 2))
case("skew form is imaginary", True, equal(re(dot(u, A * u)), 0), Q.antihermitian(A))
case("shift by i is invertible", True, invertible(A + I * In), hermitian(A))
case("frobenius submultiplicative", True, at_most(norm(H * A), norm(H) * norm(A)))
case("spectral below frobenius", True, at_most(spectral_norm(H), norm(H)))
case("bilinear form bound", True, at_most(Abs(dot(u, A * v)), spectral_norm(A) * norm(u) * norm(v)))
case(
    "eigenvalue below norm",
    True,
    at_most(Abs(lam), spectral_norm(A)),
    equal(A * u, lam * u),
    equal(norm(u), 1),
)
case("norm of multiple", True, equal(norm(c * u), Abs(c) * norm(u)))
case(
    "generalised rayleigh",
    True,
    at_most(Abs(dot(w, u)) ** 2, re(dot(w, R * w)) * re(dot(u, R.I * u))),
    pd(R),
)
case(
    "robertson",
    True,
    at_most(Abs(dot(u, (A * B - B * A) * u), evaluate=False), 2 * norm(A * u) * norm(B * u)),
    hermitian(A, B),
)
case(
    "wiener is least",
    True,
    at_most(-re(dot(v, R.I * v)), re(dot(w, R * w)) - 2 * re(dot(w, v))),
    pd(R),
)
case(
    "mmse covariance",
    True,
    equal(R - R * H.H * (H * R * H.H + N).I * H * R, (R.I + H.H * N.I * H).I),
    pd(R, N),
)
case("error covariance is smaller", True, psd(R - (R.I + H.H * H / s).I), pd(R))
case("phase shifts and diagonal", True, equal(u.H * DiagMatrix(d) * v, had(conj(u), v).T * d))
case("real channel", True, equal(norm(X * conj(u)), norm(X * u)), Q.real_elements(X))
case("euler", True, equal(exp(I * t) + exp(-I * t), 2 * cos(t)))
case("modulus of exponential", True, equal(Abs(det(expm(I * A))), 1), hermitian(A))
case(
    "involution exponential",
    True,
    equal(expm(I * t * A), cos(t) * In + I * sin(t) * A),
    equal(A * A, In),
)
case("eigenvalue of definite", True, less(0, lam), pd(R), equal(R * u, lam * u), equal(norm(u), 1))
case("trace of gram zero", True, equal(H, 0), equal(tr(H.H * H), 0))
case("conjugate of inverse", True, equal(conj(A.I), conj(A).I))
case("transpose of definite", True, pd(R.T), pd(R), hermitian(R))
case("sample covariance is semidefinite", True, psd(total(x[i] * adj(x[i])) / K))
case("sample power", True, equal(tr(total(x[i] * adj(x[i]))), total(norm(x[i]) ** 2)))
case(
    "beamformer power",
    True,
    equal(total(Abs(dot(w, x[i])) ** 2), dot(w, total(x[i] * adj(x[i])) * w)),
)
case(
    "kraus keeps trace",
    True,
    equal(tr(total(E[i] * R * adj(E[i]))), tr(R)),
    equal(total(adj(E[i]) * E[i]), In),
)
case("kraus keeps positivity", True, psd(total(E[i] * R * adj(E[i]))), psd(R))
case(
    "conjugate of sum",
    True,
    equal(conjugate(total(a[i] * c)), conjugate(c) * total(conjugate(a[i]))),
)
case("entry of inner product", True, at_most(Abs((u.H * v)[0, 0]), norm(u) * norm(v)))
case("parseval", True, equal(norm(F * u) ** 2, n * norm(u) ** 2), equal(F.H * F, n * In))
case("zero forcing noise", True, equal(norm((H.H * H).I * H.H) ** 2, tr((H.H * H).I)))
case("projection residual is orthogonal", True, equal(H.H * (y - H * pinv(H) * y), 0))
case("steering gain", True, equal(Abs(dot(u / norm(u), u)), norm(u)))
case(
    "mvdr output power",
    True,
    equal(dot(w, R * w), 1 / dot(u, R.I * u)),
    pd(R),
    equal(w, R.I * u / dot(u, R.I * u)),
)
case("whitening", True, equal(sqrtm(R).I * R * adj(sqrtm(R).I), In), pd(R))
case(
    "mutual information difference",
    True,
    equal(log(det(N + H * R * H.H)) - log(det(N)), log(det(Im + N.I * H * R * H.H))),
    pd(N, R),
)
case(
    "schur determinant",
    True,
    equal(det(BlockMatrix([[A, H.H], [H, N]])), det(A) * det(N - H * A.I * H.H)),
)
case("schur complement", True, psd(N - H * R.I * H.H), pd(R), psd(BlockMatrix([[R, H.H], [H, N]])))
case(
    "product state trace",
    True,
    equal(tr(kron(R, N)), 1),
    equal(tr(R), 1),
    equal(tr(N), 1),
    hermitian(R),
)
case("product state is semidefinite", True, psd(kron(R, N)), psd(R, N))
case(
    "variance is nonnegative",
    True,
    at_most(dot(u, A * u) ** 2, dot(u, A * A * u)),
    hermitian(A),
    equal(norm(u), 1),
)
case(
    "overlap at most one",
    True,
    at_most(Abs(dot(u, v)) ** 2, 1),
    equal(norm(u), 1),
    equal(norm(v), 1),
)
case("trace of unitary", True, at_most(Abs(tr(U)), n), unitary(U))
case("trace of product nonnegative", True, at_most(0, re(tr(R * S))), psd(R, S))
case("inverse reverses order", True, psd(S.I - R.I), pd(S), psd(R - S), pd(R))
case("arithmetic geometric", True, at_most(2 * Abs(dot(u, v)), norm(u) ** 2 + norm(v) ** 2))
case("reverse triangle", True, at_most(Abs(norm(u) - norm(v)), norm(u - v)))
case(
    "normal eigenvector", True, equal(A.H * u, conjugate(lam) * u), normal(A), equal(A * u, lam * u)
)
case(
    "skew eigenvalue",
    True,
    equal(re(lam), 0),
    Q.antihermitian(A),
    equal(A * u, lam * u),
    ~equal(u, 0),
)
case(
    "cartesian decomposition",
    True,
    equal(norm(A + I * B) ** 2, norm(A) ** 2 + norm(B) ** 2),
    hermitian(A, B),
)
case("kronecker adjoint", True, equal(adj(kron(A, H)), kron(A.H, H.H)))
case("reflection coefficient", True, less(Abs(z - 1), Abs(z + 1)), less(0, re(z)))
case("quotient modulus", True, equal(Abs(c / z), Abs(c) / Abs(z)))
case("unitary power", True, unitary(U**k), unitary(U))
case("nuclear norm invariant", True, equal(nuclear_norm(H * U), nuclear_norm(H)), unitary(U))
case("least eigenvalue of gram", True, at_most(0, eig_min(H.H * H)))
case("zero by plain gram", False, equal(H, 0), equal(H.T * H, 0))
case("unitary determinant squared", False, equal(det(U) ** 2, 1), unitary(U))
case("unitary transpose inverts", False, equal(U.T * U, In), unitary(U))
case("square for modulus", False, equal(dot(u, v) ** 2, Abs(dot(u, v)) ** 2))
case(
    "expansion without real part",
    False,
    equal(norm(u + v) ** 2, norm(u) ** 2 + 2 * dot(u, v) + norm(v) ** 2),
)
case("vec with adjoint", False, equal(vec(H * R * G.H), kron(G, H) * vec(R)))
case("exponential of hermitian unitary", False, unitary(expm(t * A)), hermitian(A))
case("inner product ordered", False, at_most(dot(u, v), norm(u) * norm(v)))
case("definite is symmetric", False, equal(R.T, R), pd(R), hermitian(R))
case(
    "normal eigenvalue is real",
    False,
    equal(im(lam), 0),
    normal(A),
    equal(A * u, lam * u),
    equal(norm(u), 1),
)
case(
    "hermitian eigenvalue positive",
    False,
    at_most(0, re(lam)),
    hermitian(A),
    equal(A * u, lam * u),
    equal(norm(u), 1),
)
case("capacity with transpose", False, equal(det(Im + H * H.H), det(In + H.T * H)))
case("trace of three hermitians", False, equal(im(tr(A * B * C)), 0), hermitian(A, B, C))
case("mmse without adjoint", False, equal((H.H * H + s * In).I * H.H, H.T * (H * H.H + s * Im).I))
case("sum of unitaries", False, unitary((U + A) / 2), unitary(U, A))
case(
    "schroedinger without i",
    False,
    equal(Rate(psi(T).adjoint() * psi(T), T), 0),
    hermitian(A),
    equal(Rate(psi(T), T), A * psi(T)),
)
case("commutator is hermitian", False, hermitian(A * B - B * A), hermitian(A, B))
case("trace of square nonnegative", False, at_most(0, re(tr(A * A.T))))
case("skew has zero trace", False, equal(tr(A), 0), Q.antihermitian(A))
case("norm of multiple unsigned", False, equal(norm(c * u) ** 2, c**2 * norm(u) ** 2))
case("orthogonal keeps norm", False, equal(norm(A * u), norm(u)), equal(A.T * A, In))
case("real part multiplies", False, equal(re(tr(A * B)), tr(A.applyfunc(re) * B.applyfunc(re))))
case(
    "pythagoras converse",
    False,
    equal(dot(u, v), 0),
    equal(norm(u + v) ** 2, norm(u) ** 2 + norm(v) ** 2),
)
case("shift by one is invertible", False, invertible(A + In), unitary(A))
case("rank of plain gram", False, equal(rank(H.T * H), rank(H)))
case("pinv through plain gram", False, equal(pinv(H), pinv(H.T * H) * H.T))
case("covariance with transpose", False, psd(H * R * H.T), psd(R))
case("capacity upper half", False, at_most(log(det(Im + H * H.H)), norm(H) ** 2 / 2))
case("purity is one", False, equal(tr(R * R), 1), psd(R), equal(tr(R), 1))
case("exponential adjoint", False, equal(adj(expm(I * A)), expm(I * A)), hermitian(A))
case("sum with transposes", False, psd(total(x[i] * x[i].T)), hermitian(A))
case("sum of inner products is real", False, equal(im(total(dot(w, x[i]))), 0))
case("gains unconjugated", False, equal(total(a[i] * conjugate(a[i])), total(a[i] ** 2)))
case(
    "kraus in wrong order",
    False,
    equal(tr(total(E[i] * R * adj(E[i]))), tr(R)),
    equal(total(E[i] * adj(E[i])), In),
)
case("parseval unscaled", False, equal(norm(F * u) ** 2, norm(u) ** 2), equal(F.H * F, n * In))
case(
    "mvdr unconjugated", False, equal(dot(w, u), c), pd(R), equal(w, c * R.I * u / dot(u, R.I * u))
)
case("kronecker adjoint reversed", False, equal(adj(kron(A, B)), kron(B.H, A.H)))
case("unitary trace is real", False, equal(im(tr(U)), 0), unitary(U))
case(
    "modulus is additive", False, equal(Abs(c + z) ** 2, Abs(c) ** 2 + 2 * re(c * z) + Abs(z) ** 2)
)
case("definite has positive entries", False, at_most(0, R.applyfunc(re)), pd(R))
case("eigenvalue of adjoint", False, equal(A.H * u, lam * u), normal(A), equal(A * u, lam * u))
case("root of transpose", False, equal(sqrtm(R).T, sqrtm(R)), pd(R))
case("exponential modulus", False, equal(Abs(exp(I * z)), 1))
case(
    "largest eigenvalue of sum",
    False,
    equal(eig_max(A + B), eig_max(A) + eig_max(B)),
    hermitian(A, B),
)
case("mrc snr", True, equal(Abs(dot(u, u)) ** 2 / (s * norm(u) ** 2), norm(u) ** 2 / s))
case(
    "sinr bound", True, at_most(Abs(dot(w, u)) ** 2 / re(dot(w, R * w)), re(dot(u, R.I * u))), pd(R)
)
case("least norm beam", True, at_most(1 / norm(u) ** 2, norm(w) ** 2), equal(dot(w, u), 1))
case("lcmv constraint", True, equal(H * w, y), pd(R), equal(w, R.I * H.H * (H * R.I * H.H).I * y))
case("projector is hermitian", True, Q.hermitian(H * (H.H * H).I * H.H))
case("inverse of hermitian", True, Q.hermitian(A.I), Q.hermitian(A))
case("inverse of definite", True, pd(R.I), pd(R))
case("gram plus noise is invertible", True, invertible(H.H * H + s * In))
case("unitary is normal", True, normal(U), Q.unitary(U))
case("unitary keeps inner products", True, equal(dot(U * u, U * v), dot(u, v)), Q.unitary(U))
case("unitary similarity keeps determinant", True, equal(det(U.H * A * U), det(A)), Q.unitary(U))
case(
    "capacity unitary invariant",
    True,
    equal(det(Im + p * H * U * U.H * H.H), det(Im + p * H * H.H)),
    Q.unitary(U),
)
case("capacity below trace", True, at_most(log(det(In + R)), re(tr(R))), psd(R))
case("real capacity", True, equal(im(det(Im + p * H * H.H)), 0))
case("trace of adjoint", True, equal(tr(A.H), conjugate(tr(A))))
case(
    "complex triangle squared",
    True,
    at_most(norm(u + c * v) ** 2, 2 * norm(u) ** 2 + 2 * Abs(c) ** 2 * norm(v) ** 2),
)
case("best gain", True, at_most(norm(u - dot(v, u) / norm(v) ** 2 * v) ** 2, norm(u - c * v) ** 2))
case(
    "best phase",
    True,
    at_most(norm(u) ** 2 + norm(v) ** 2 - 2 * Abs(dot(u, v)), norm(u - c * v) ** 2),
    equal(Abs(c), 1),
)
case("imaginary part bound", True, at_most(Abs(im(dot(u, v))), norm(u) * norm(v)))
case("form bounded by norm", True, at_most(Abs(dot(u, A * u)), spectral_norm(A) * norm(u) ** 2))
case(
    "semidefinite cauchy schwarz",
    True,
    at_most(Abs(dot(u, R * v)) ** 2, re(dot(u, R * u)) * re(dot(v, R * v))),
    psd(R),
)
case(
    "alamouti",
    True,
    equal(
        adj(ImmutableMatrix([[c, z], [-conjugate(z), conjugate(c)]]))
        * ImmutableMatrix([[c, z], [-conjugate(z), conjugate(c)]]),
        (Abs(c) ** 2 + Abs(z) ** 2) * Identity(2),
    ),
)
case(
    "dilation is hermitian",
    True,
    Q.hermitian(BlockMatrix([[ZeroMatrix(n, n), H.H], [H, ZeroMatrix(m, m)]])),
)
case("hermitian parts", True, equal(A.applyfunc(im).T, -A.applyfunc(im)), Q.hermitian(A))
case("real part of definite", True, pd(R.applyfunc(re)), pd(R))
case("scaled spectral norm", True, equal(spectral_norm(c * H), Abs(c) * spectral_norm(H)))
case("inverse cayley", True, Q.hermitian(I * (In - U) * (In + U).I), Q.unitary(U))
case(
    "commuting hermitians",
    True,
    Q.hermitian(A * B),
    Q.hermitian(A),
    Q.hermitian(B),
    equal(A * B, B * A),
)
case("hermitian and unitary", True, equal(A * A, In), Q.hermitian(A), Q.unitary(A))
case(
    "lyapunov eigenvalue",
    True,
    less(re(lam), 0),
    pd(P),
    pd(-A.H * P - P * A),
    equal(A * u, lam * u),
    equal(norm(u), 1),
)
case(
    "orthogonal vectors",
    True,
    equal(norm(u + c * v) ** 2, norm(u) ** 2 + Abs(c) ** 2 * norm(v) ** 2),
    equal(dot(u, v), 0),
)
case("pure state", True, equal(tr(R * R), 1), equal(R, u * u.H), equal(dot(u, u), 1))
case(
    "lmmse is least",
    True,
    at_most(norm(y - H * w) ** 2 + s * norm(w) ** 2, norm(y - H * u) ** 2 + s * norm(u) ** 2),
    equal((H.H * H + s * In) * w, H.H * y),
)
case("modulus of determinant product", True, equal(Abs(det(A * B)), Abs(det(A)) * Abs(det(B))))
case("sesquilinear", True, equal(dot(c * u, z * v), conjugate(c) * z * dot(u, v)))
case("linear in first", False, equal(dot(c * u, v), c * dot(u, v)))
case("outer with transpose", False, psd(u * u.T + s * In))
case("skew plus identity", False, invertible(In + A), equal(A.T, -A))
case("unit gain squared", False, equal(c**2, 1), equal(Abs(c), 1))
case("orthogonality by real part", False, equal(dot(u, v), 0), equal(re(dot(u, v)), 0))
case("rotated hermitian", False, Q.hermitian(I * A), Q.hermitian(A))
case("cayley without i", False, Q.unitary((In - A) * (In + A).I), Q.hermitian(A))
case(
    "unitary precoder on left", False, equal(det(In + H.H * V * H), det(In + H.H * H)), Q.unitary(V)
)
case(
    "mvdr reversed",
    False,
    at_most(re(dot(w, R * w)), 1 / re(dot(u, R.I * u))),
    pd(R),
    equal(dot(w, u), 1),
)
case("normal is hermitian", False, Q.hermitian(A), normal(A), equal(A.T, A))
case("isotropic vector", False, at_most(norm(u) ** 2, Abs(tr(u.T * u))))
case("frobenius by transpose", False, equal(norm(H) ** 2, re(tr(H.T * H))), Q.unitary(U))
case("unitary transposed inner", False, equal(tr((U * u).T * (U * v)), tr(u.T * v)), Q.unitary(U))
