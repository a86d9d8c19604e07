"""Every operator, through its record in `derivations` and its record in `verify`."""

import json
from functools import cached_property

import numpy as np
import pytest
import sympy as sp
from flint import fmpq, fmpq_mat
from numpy.testing import assert_allclose
from sympy.codegen.cfunctions import expm1, log1p

import derivations as D
from derivations.codegen.structure import prepared
from derivations.matrix.calculus import worked_out
from derivations.matrix.reference import Reference, mp, precise
from derivations.operators import OPERATORS, operator_of
from derivations.operators.build import UnsupportedError, parts
from verify import check
from verify.language import derivatives, node
from verify.language.errors import Unsupported
from verify.language.latex import Latex
from verify.language.storage import tree_from_json, tree_to_json
from verify.read.sympy.symbols import Symbols
from verify.read.sympy.terms import Terms
from verify.report.mathml import _convert
from verify.witness import Instance, evaluate

n, m = sp.symbols("n m", integer=True, positive=True)
i, z, t = sp.Symbol("i", integer=True), sp.Symbol("z", real=True), D.Time("t")
A, E, X = sp.MatrixSymbol("A", n, n), sp.MatrixSymbol("E", n, n), sp.MatrixSymbol("X", m, n)
u, R = sp.MatrixSymbol("u", n, 1), D.RandomMatrix("R", n, 1)
x, y, g = sp.Trace(A) / 4, A[0, 1], sp.Function("g")
SIZES = {n: 2, m: 3}
EIGHTHS = {A: [[9, 3], [-2, 5]], E: [[1, -4], [7, 2]], X: [[8, 1], [2, 3], [-5, 4]], u: [[3], [7]]}
ARRAYS = {symbol: np.array(rows) / 8 for symbol, rows in EIGHTHS.items()}
INSTANCE = Instance(
    {size.name: value for size, value in SIZES.items()},
    {s.name: fmpq_mat(rows) * fmpq(1, 8) for s, rows in EIGHTHS.items()},
)


class Example:
    """A formula in A, with the reason for each stage that it does not pass."""

    def __init__(self, formula, **reasons):
        self.formula, self.reasons = formula, reasons

    @cached_property
    def tree(self):
        return read(self.formula)

    def at(self, step=0):
        values = {symbol: precise(array) for symbol, array in ARRAYS.items()}
        values |= {A: values[A] + values[E] * step, **{s: mp.mpf(k) for s, k in SIZES.items()}}
        return np.atleast_2d(Reference(values)(self.formula))

    @cached_property
    def change(self):
        h = mp.mpf(10) ** -15
        return (self.at(h) - self.at(-h)) / (2 * h)


def read(formula):
    return Terms(Symbols([formula, A, X]))(formula)


def computed(formula):
    return np.atleast_2d(D.to_numpy(formula, ARRAYS)(*ARRAYS.values()))


def exact(tree):
    return np.array([[float(entry) for entry in row] for row in evaluate(tree, INSTANCE).tolist()])


def agree(found, wanted):
    assert_allclose(found, wanted.astype(float), rtol=1e-11, atol=1e-13, strict=False)
    assert found.shape == wanted.shape


def shape(example):
    wanted = getattr(example.formula, "shape", (1, 1))
    assert example.tree.shape == read(sp.ZeroMatrix(*wanted)).shape
    assert getattr(worked_out(example.formula), "shape", (1, 1)) == wanted


def exact_value(example):
    agree(exact(example.tree), example.at())


def code(example):
    agree(computed(example.formula), example.at())


def differential(example):
    agree(computed(D.differential(example.formula, {A: E})), example.change)


def adjoint(example):
    f = example.formula
    slope = computed(D.gradient(D.norm(f) ** 2 / 2 if f.is_Matrix else f**2 / 2, A))
    wanted = np.sum(example.at() * example.change)
    assert_allclose(np.sum(slope * ARRAYS[E]), float(wanted), rtol=1e-11, atol=1e-13)


def derivative_of_tree(example):
    agree(exact(derivatives.differential(example.tree, read(A), read(E))), example.change)


def latex(example):
    assert _convert(Latex()(example.tree)).startswith("<math")


def storage(example):
    assert (
        tree_from_json(json.loads(json.dumps(tree_to_json(example.tree))), "term") is example.tree
    )


def lacking(stages, reason):
    return {stage.__name__: reason for stage in stages}


ON_TREES = shape, exact_value, derivative_of_tree, latex, storage
SLOPES = differential, adjoint, derivative_of_tree
NUMERIC = exact_value, code, *SLOPES
UNKNOWN = lacking(NUMERIC, "it has no value; its derivative is tested by a proof")
SAME_NAME = "exp log sin cos tan asin acos atan sinh cosh tanh asinh atanh erf erfc gamma sech"
EXAMPLES = [
    *map(
        Example,
        [
            2 * X * A + n * sp.OneMatrix(m, n),
            sp.MatAdd(A.T, sp.Identity(n), sp.ZeroMatrix(n, n)),
            A.I,
            A**3,
            sp.Determinant(A) * sp.pi + 0.25,
            sp.Determinant(A**n),
            sp.log(sp.Determinant(A)),
            sp.DotProduct(A * u, u),
            D.expm(A),
            D.pinv(X * A),
            D.pinv(A * X.T),
            D.pinv(X * A * X.T),
            D.pinv(A * u),
            D.norm(X * A),
            D.sqrtm(A.T * A),
            D.nuclear_norm(X * A),
            sp.KroneckerProduct(A, X * A),
            sp.HadamardProduct(A, A.T),
            sp.HadamardPower(A, 3),
            A.applyfunc(sp.Lambda(z, sp.tanh(z) / (2 + z))),
            D.unvec(D.vec(X * A), n, m),
            sp.DiagMatrix(A * u),
            sp.DiagonalOf(A),
            sp.DiagonalMatrix(A),
            (A + E)[:1, :],
            sp.BlockMatrix([[A, X.T], [X * A, sp.Identity(m)]]),
            sp.ImmutableMatrix([[x, 1], [y, x * y]]),
            sp.Sum(A[i, 0] ** 2, (i, 0, n - 1)),
            sp.sqrt(x) + x**y,
            sp.Max(x, y) + sp.Min(x, 1),
            sp.Piecewise((x, (x < y) | (y > 1)), (x * y, (x >= 0) & (y <= 1) & (x < 2)), (y, True)),
            sp.Piecewise((x, sp.Eq(u[0, 0], 0)), (y, sp.Ne(u[1, 0], 0)), (1, True)),
            sp.log(1 + sp.exp(x)) + 1 / (1 + sp.exp(x)),
            *(getattr(sp, name)(x) for name in SAME_NAME.split()),
            *(sp.Abs(y), sp.acosh(1 + x), sp.loggamma(x)),
        ],
    ),
    *map(Example, (expm1(x), log1p(x))),
    Example(sp.polygamma(0, x), **lacking([derivative_of_tree], "trees have no trigamma")),
    *(Example(sp.atan2(p * x, q * y)) for p in (1, -1) for q in (1, -1)),
    *(
        Example(f(A.T * A), **lacking([derivative_of_tree], "it may have a corner or a jump"))
        for f in (D.eig_max, D.eig_min, D.rank)
    ),
    Example(D.spectral_norm(A), **lacking(SLOPES, "its derivative needs singular vectors")),
    *(
        Example(step(y), **lacking([differential, adjoint], "its derivative is no function"))
        for step in (sp.floor, sp.ceiling, sp.sign, sp.Heaviside)
    ),
    Example(D.GenericActivation("F")(A), **UNKNOWN),
    Example(g(x), **UNKNOWN),
    Example(D.ScalarFunction("f")(A), **UNKNOWN),
    Example(D.ScalarFunction("f").gradient(A), **UNKNOWN),
    Example(D.Path("P", n, n)(t), **UNKNOWN),
    Example(D.expectation(A * R * R.T * A), **UNKNOWN),
]
ELSEWHERE = {
    "Basic Application": "they stand for what has no record",
    "ComplexMatrix Adjoint adjoint conjugate re im ImaginaryUnit": "see test_complex_matrices.py",
    "complex i det_re det_im": "see test_complex_matrices.py",
    "ComplexInfinity": "it is refused",
    "Gradient Rate Derivative Subs gradient rate": "derivatives are tested by a proof, below",
    "Member ScalarMember MatrixSum ScalarSum MatrixProduct ScalarProduct": "see test_sums.py",
    "member sum product": "see test_sums.py",
    "StackedDerivative jacobian hessian partial": "see test_jacobians.py",
    "Indexed Product Stacked Cofactor": "see test_ranges.py",
    "RowSum": "only a kernel has rows; random formulas test it",
    "KroneckerDelta": "it is read only inside a Sum",
    "PermutationMatrix": "it is read as an explicit matrix, and claims cannot hold it",
    "SechSquared": "it appears only while code is written; the slope of tanh tests it",
    "digamma": "it is the slope of loggamma",
    "ITE": "SymPy writes it for a Piecewise inside a condition; random formulas test it",
    "Not": "SymPy turns the negation of a comparison into another",
    "unit any_unit provided increment": "they are written by the prover, or for a free index",
}


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: str(example.formula)[:40])
def test_an_operator_passes_each_stage_or_says_why_not(example):
    for stage in (*ON_TREES, code, differential, adjoint):
        if stage.__name__ not in example.reasons:
            stage(example)
        elif example.reasons != UNKNOWN:
            with pytest.raises((Unsupported, UnsupportedError)):
                stage(example)


def test_each_record_on_either_side_has_an_example():
    seen = {name for names in ELSEWHERE for name in names.split()}
    for example in EXAMPLES:
        forms = [example.formula, prepared(worked_out(example.formula))]
        if "differential" not in example.reasons:
            forms.append(prepared(D.differential(example.formula, {A: E})))
        seen |= {operator_of(part).kind.__name__ for part in parts(sp.Tuple(*forms))}
        if "shape" not in example.reasons:
            seen |= {x.args[0] if x.op == "each" else x.op for x in node.subtrees(example.tree)}
    wanted = {kind.__name__ for kind in OPERATORS} | node.TERMS - {"each"} | set(node.FUNCTIONS)
    assert wanted - seen == set()


@pytest.mark.parametrize(
    ("f", "variable"),
    [
        (sp.Trace(E * D.GenericActivation("F")(A)), A),
        (g(x), A),
        (D.ScalarFunction("f")(X * A * u) ** 2, A),
        (D.Gradient(g(z**2), z), z),
        (sp.Derivative(g(z), z), z),
        (sp.Trace(D.Path("P", n, n)(2 * t) ** 2), t),
        (sp.Trace(D.Rate(D.Path("P", n, n)(t), t)), t),
        (sp.Trace(D.Gradient(x**3, A)), A),
        (D.expectation(D.norm(A * R - u) ** 2), A),
        (D.expectation(sp.Trace(R.T * (z * A) ** 2 * R)), z),
    ],
    ids=range(10),
)
def test_a_derivative_that_has_no_value_is_proved(f, variable):
    assert check(D.Gradient(f, variable), D.gradient(f, variable)).verdict == "proved"


def test_a_mean_that_may_jump_is_not_differentiated():
    with pytest.raises(UnsupportedError, match="may jump"):
        D.gradient(D.expectation(sp.sign(R[0, 0] - z)), z)
