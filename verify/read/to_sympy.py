"""LaTeX as SymPy, so that a pasted formula can be differentiated and compiled."""

from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from math import prod
from operator import add, and_, mul
from typing import Any

import sympy as sp

import derivations as d
from verify import relations
from verify.language.indices import as_written
from verify.language.node import Node
from verify.language.sizes import Size
from verify.read.latex.formulas import Formula, parse
from verify.read.latex.macros import Macros
from verify.read.latex.readings import Reading, readings
from verify.read.latex.syntax import Link, head_of, names_in
from verify.read.latex.tokens import Unreadable
from verify.threads import locked

_FUNCTIONS = {"abs": sp.Abs, "reciprocal": lambda x: 1 / x, "lgamma": sp.loggamma}


@locked
def from_latex(text: str, assuming: str | Iterable[str] = (), preamble: str = "") -> Any:
    """A term or a statement as SymPy. Of a definition such as `J(w) = ...`, it is the formula.

    `assuming` states shapes and definitions. Raises `ValueError`, with a caret at the place, for
    what cannot be read, and names the ambiguity if there are several readings.
    """
    try:
        macros = Macros().with_definitions(preamble)
        formula = parse(text, macros)
        hypotheses = [assuming] if isinstance(assuming, str) else assuming
        stated = [formula.conditions, *(parse(each, macros).links for each in hypotheses)]
        links, is_term = _subject(text, formula)
        reading = _the_reading(readings(links, [link for each in stated for link in each]))
        tree = reading.proposition.conclusion
        definitions = {
            h.args[0]: h.args[1]
            for link, h in reading.hypotheses
            if h.op == "equal" and h.args[0].op == "symbol" and head_of(link.left)
            if head_of(link.left) not in names_in(link.right)
        }
        for _ in definitions:
            tree = tree.replace(definitions)
        return _as_sympy(tree.args[0] if is_term else tree)
    except Unreadable as error:
        raise ValueError(str(error)) from None


def _subject(text: str, formula: Formula) -> tuple[list[Link], bool]:
    """The links to read, and whether the result is only the left side of the one link."""
    links, term = list(formula.links), None
    if not links and len(formula.terms) == 1:
        (term,) = formula.terms
    elif not links or formula.terms:
        raise Unreadable("there must be one term, or relations alone", text, len(text))
    elif links[0].relation in ("=", ":=") and len(formula.chains) == 1:
        head = head_of(links[0].left)
        term = links[0].right if head and head not in names_in(links[0].right) else None
    return ([Link("=", term, term)], True) if term else (links, False)


def _the_reading(found: list[Reading]) -> Reading:
    """The one reading. A letter such as n is the size of a matrix only if that is stated."""
    plain = [reading for reading in found if not (reading.strained or reading.named_sizes)] or found
    choices = [set(reading.notes) for reading in plain]
    if differences := set.union(*choices) - set.intersection(*choices):
        raise Unreadable(
            f"the formula is ambiguous: it may take {' or '.join(sorted(differences))}"
        )
    if plain[0].strained or plain[0].opaque:
        raise Unreadable(plain[0].strained or f"{plain[0].opaque[0].written} is not defined")
    if plain[0].doubt:
        raise Unreadable(plain[0].doubt)
    return plain[0]


def _size(size: Size) -> sp.Expr:
    def symbol(name: str) -> sp.Symbol:
        return sp.Symbol(name, integer=True, positive=True)

    return sp.Add(*(count * prod(map(symbol, names)) for names, count in size.terms))


@lru_cache(maxsize=10_000)
def _as_sympy(node: Node) -> Any:
    """A 1 x 1 term becomes a scalar expression, and any other a matrix expression."""
    if node.op in ("sum", "product"):
        index, body = as_written(node)
        counter = sp.Symbol(index, integer=True)
        term = _as_sympy(body).xreplace({_size(Size.of(index)): counter})
        total = d.sum_of if node.op == "sum" else d.product_of
        return total(term, (counter, *map(_size, node.args[1:3])))
    if node.op not in _WRITERS:
        raise Unreadable(f"{node} has no counterpart in SymPy")
    written: dict[type, Callable[[Any], Any]] = {Node: _as_sympy, Size: _size}
    result = _WRITERS[node.op](*(written.get(type(x), lambda x: x)(x) for x in node.args))
    is_one_by_one = getattr(result, "shape", None) == (1, 1)
    return sp.Trace(result) if is_one_by_one else result


def _matrix(x: Any) -> Any:
    return x if x.is_Matrix else x * sp.Identity(1)


def _product(*factors: Any) -> Any:
    """Each inner product becomes a scalar as soon as it is complete."""
    scalars, matrices = [], []
    for factor in factors:
        if not factor.is_Matrix:
            scalars.append(factor)
            continue
        matrices.append(factor)
        if matrices[0].rows == 1 and factor.cols == 1:
            scalars.append(sp.Trace(reduce(mul, matrices)))
            matrices = []
    return sp.Mul(*scalars) * (reduce(mul, matrices) if matrices else 1)


def _each(name: str, x: Any) -> Any:
    function = _FUNCTIONS.get(name) or getattr(sp, name)
    return x.applyfunc(function) if x.is_Matrix else function(x)


def _member(name: str, rows: sp.Expr, cols: sp.Expr, *indices: sp.Expr) -> Any:
    family = d.Family(name) if rows == cols == 1 else d.Family(name, rows, cols)
    return family[indices if indices[1:] else indices[0]]


def _of_matrix(function: Callable[[Any], Any], of_scalar: Callable[[Any], Any]) -> Any:
    return lambda x: function(x) if x.is_Matrix else of_scalar(x)


def _blocks(width: int, *parts: Any) -> Any:
    rows = [parts[start : start + width] for start in range(0, len(parts), width)]
    if not any(part.is_Matrix for part in parts):
        return sp.ImmutableMatrix(rows)
    return sp.BlockMatrix([list(map(_matrix, row)) for row in rows])


def _complex(x: Any) -> Any:
    return d.ComplexMatrix(x.name, *x.shape) if x.is_Matrix else sp.Symbol(x.name, complex=True)


_WRITERS: dict[str, Callable[..., Any]] = {
    "number": sp.Rational,
    "size": sp.S,
    "pi": lambda: sp.pi,
    "i": lambda: sp.I,
    "symbol": lambda x, m, n: sp.Symbol(x, real=True) if m == n == 1 else sp.MatrixSymbol(x, m, n),
    "random": d.RandomMatrix,
    "complex": _complex,
    "member": _member,
    "identity": lambda n: sp.S.One if n == 1 else sp.Identity(n),
    "zeros": sp.ZeroMatrix,
    "ones": lambda m, n: sp.S.One if m == n == 1 else sp.OneMatrix(m, n),
    "slot": lambda n, offset, width: sp.Identity(n)[:, offset : offset + width],
    "add": lambda *terms: reduce(add, terms),
    "mul": _product,
    "power": lambda x, k: x**k,
    "inverse": lambda x: x**-1,
    "transpose": _of_matrix(sp.Transpose, sp.S),
    "adjoint": _of_matrix(sp.Adjoint, sp.conjugate),
    "conjugate": sp.conjugate,
    "trace": _of_matrix(sp.Trace, sp.S),
    "det": _of_matrix(sp.Determinant, sp.S),
    "norm": _of_matrix(d.norm, sp.Abs),
    "spectral": _of_matrix(d.spectral_norm, sp.Abs),
    "nuclear": d.nuclear_norm,
    "each": _each,
    "block": _blocks,
    "diag": _of_matrix(sp.DiagMatrix, sp.S),
    "kron": lambda x, y: sp.KroneckerProduct(x, y) if x.is_Matrix and y.is_Matrix else x * y,
    "hadamard": lambda x, y: sp.HadamardProduct(x, y) if x.is_Matrix else x * y,
    "expect": d.expectation,
    "gradient": d.Gradient,
    "rate": d.Rate,
    "function_value": lambda name, x: d.ScalarFunction(name)(x),
    "function_gradient": lambda name, x: d.ScalarFunction(name).gradient(x),
    **{name: getattr(d, name) for name in ("vec", "expm", "sqrtm", "pinv", "rank")},
    **{name: getattr(d, name) for name in ("eig_min", "eig_max", "jacobian", "hessian")},
    "equal": relations.equal,
    "le": relations.at_most,
    "lt": relations.less,
    "pd": relations.positive_definite,
    "psd": relations.positive_semidefinite,
    "invertible": relations.invertible,
    "not": lambda statement: ~statement,
    "and": lambda *statements: reduce(and_, statements),
}
