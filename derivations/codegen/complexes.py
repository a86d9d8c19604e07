"""NumPy code for a complex formula, as it is written.

The other rules of the generator take the transpose for the adjoint, so none of them is used here.
Every matrix has two axes, an inverse in a product is a solve, and shared parts are computed once.
"""

from collections.abc import Iterable
from functools import reduce
from itertools import pairwise

import sympy as sp
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction
from sympy.matrices.expressions.matexpr import MatrixElement

from derivations.codegen.signature import Signature
from derivations.operators import spectra
from derivations.operators.build import UnsupportedError, is_matrix
from derivations.operators.exponential import MatrixExp
from derivations.operators.layout import Unvec, Vec
from derivations.operators.norms import FrobeniusNorm, SpectralNorm
from derivations.operators.pseudoinverse import Pseudoinverse

_OF_MATRICES: dict[type, str] = {
    sp.Transpose: "{}.T",
    sp.Adjoint: "{}.conj().T",
    sp.Trace: "np.trace({})",
    sp.Determinant: "np.linalg.det({})",
    sp.DiagMatrix: "np.diagflat({})",
    sp.DiagonalOf: "np.diag({})[:, None]",
    MatrixExp: "scipy.linalg.expm({})",
    Vec: "{}.T.reshape(-1, 1)",
    FrobeniusNorm: "np.hypot.reduce(np.abs({}), None, initial=0)",
    SpectralNorm: "np.linalg.norm({}, 2)",
    Pseudoinverse: "np.linalg.pinv({}, rtol=None)",
    spectra.Rank: "np.linalg.matrix_rank({})",
    spectra.SemidefiniteRoot: "semidefinite_root({})",
    spectra.NuclearNorm: "np.linalg.norm({}, 'nuc')",
    spectra.LeastEigenvalue: "np.linalg.eigvalsh(as_symmetric({}))[0]",
    spectra.LargestEigenvalue: "np.linalg.eigvalsh(as_symmetric({}))[-1]",
}
_OF_NUMBERS: dict[type, str] = {
    **{getattr(sp, f): f"np.{f}" for f in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{sp.re: "np.real", sp.im: "np.imag", sp.Abs: "np.abs", sp.arg: "np.angle"},
    **{sp.conjugate: "np.conj", sp.adjoint: "np.conj", sp.log: "np.emath.log"},
}
_JOINED: dict[type, str] = {
    sp.KroneckerProduct: "np.kron({}, {})",
    sp.HadamardProduct: "{} * {}",
    sp.Add: "{} + {}",
}


class ComplexLines:
    """Collects the lines that compute formulas. Calling it gives the name of a formula's value."""

    def __init__(self, signature: Signature) -> None:
        self.signature, self.lines = signature, list[str]()
        self.names: dict[sp.Basic, str] = dict(signature.names)
        for A, name in signature.names.items():
            if is_matrix(A) and 1 in A.shape:
                self.lines.append(f"{name} = np.reshape({name}, {signature.shape_text(A.shape)})")

    def __call__(self, expr: sp.Basic) -> str:
        if expr not in self.names:
            code, name = self._code(expr), self.signature.namespace.claim(f"t{len(self.names)}")
            self.lines.append(f"{name} = {code}")
            self.names[expr] = name
        return self.names[expr]

    def _number(self, expr: sp.Basic) -> str:
        if is_matrix(expr) and expr.shape != (1, 1):
            raise UnsupportedError(f"{expr} stands where a number is needed")
        return self(expr) + "[0, 0]" * is_matrix(expr)

    def _matrix(self, expr: sp.Basic) -> str:
        return self(expr) if is_matrix(expr) else f"np.atleast_2d({self(expr)})"

    def _code(self, expr: sp.Basic) -> str:
        size, shape = self.signature.size_text, self.signature.shape_text
        if template := _OF_MATRICES.get(type(expr)):
            return template.format(self._matrix(expr.args[0]))
        for kind, template in _JOINED.items():
            if issubclass(type(expr), kind):
                return reduce(
                    template.format, map(self if expr.is_Matrix else self._number, expr.args)
                )
        match expr:
            case sp.Expr(is_number=True, is_Atom=True, is_finite=True):
                return repr(complex(expr) if expr is sp.I else float(expr))
            case sp.MatrixSymbol():
                raise ValueError(
                    f"the formula uses {expr.name!r}, which is not among the arguments"
                )
            case sp.Symbol():
                return size(expr)
            case sp.Identity():
                return f"np.eye({size(expr.rows)})"
            case sp.ZeroMatrix() | sp.OneMatrix():
                return f"np.full({shape(expr.shape)}, {float(isinstance(expr, sp.OneMatrix))})"
            case sp.MatrixBase() | sp.BlockMatrix():
                rows = getattr(expr, "blocks", expr).tolist()
                return f"np.block({_listed(_listed(map(self, row)) for row in rows)})"
            case sp.MatMul():
                return self._product(expr)
            case sp.Mul():
                return " * ".join(map(self._number, expr.args))
            case sp.MatPow():
                return f"np.linalg.matrix_power({self(expr.base)}, {size(expr.exp)})"
            case sp.Pow():
                return f"np.emath.power({self._number(expr.base)}, {self._number(expr.exp)})"
            case sp.log(args=[sp.Determinant(arg=A)]):
                parts = self.signature.namespace.claim("determinant")
                self.lines.append(f"{parts} = np.linalg.slogdet({self(A)})")
                return f"{parts}.logabsdet + np.emath.log({parts}.sign)"
            case sp.log(args=[sp.Abs(args=[sp.Determinant(arg=A)])]):
                return f"np.linalg.slogdet({self(A)}).logabsdet"
            case sp.log(args=[sp.Add(args=[sp.S.One, sp.exp(args=[x])])]) if x.is_real:
                return f"np.logaddexp(0, {self._number(x)})"
            case sp.Function(args=[x]) if type(expr) in _OF_NUMBERS:
                return f"{_OF_NUMBERS[type(expr)]}({self._number(x)})"
            case ElementwiseApplyFunction(function=sp.Lambda(variables=[z], expr=body)):
                entries = sp.Dummy()
                self.names[entries] = self(expr.expr)
                return f"{self(body.xreplace({z: entries}))} + np.zeros({shape(expr.shape)})"
            case MatrixElement(parent=A, i=sp.Integer() as i, j=sp.Integer() as j):
                return f"{self(A)}[{i}, {j}]"
            case Unvec():
                return f"{self(expr.args[0])}.reshape({shape(expr.shape[::-1])}).T"
        raise UnsupportedError(f"no rule for {type(expr).__name__} in a complex formula: {expr}")

    def _product(self, product: sp.MatMul) -> str:
        chain: list[str] = []
        factors = [factor for factor in product.args if is_matrix(factor)]
        if any(A.cols != B.rows and 1 in A.shape + B.shape for A, B in pairwise(factors)):
            raise UnsupportedError(f"{product} does not fit: write Trace(u.H*v) for a number")
        for A in reversed(factors):
            if chain and isinstance(A, sp.MatPow) and A.exp == -1:
                chain = [f"np.linalg.solve({self(A.base)}, {_multiplied(chain)})"]
            else:
                chain.insert(0, self(A))
        scalars = [self(factor) for factor in product.args if not is_matrix(factor)]
        return " * ".join([*scalars, f"({_multiplied(chain)})" if scalars else _multiplied(chain)])


def _listed(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def _multiplied(chain: list[str]) -> str:
    return " @ ".join(chain) if len(chain) < 3 else f"np.linalg.multi_dot({_listed(chain)})"
