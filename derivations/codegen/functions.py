"""Generated code as functions to call right away."""

import inspect
import re
from collections.abc import Iterable
from functools import partial, update_wrapper
from typing import Any

from sympy import Basic, Expr, MatrixExpr, MatrixSymbol, OneMatrix, Symbol, Tuple, sympify
from sympy import re as real_part

from derivations.codegen.cancellation import check_cancellation
from derivations.codegen.complexes import ComplexLines
from derivations.codegen.kernel import Kernel
from derivations.codegen.lowering import lower
from derivations.codegen.program import borrowed
from derivations.codegen.signature import Signature
from derivations.codegen.source import (
    function_text,
    kernel_source,
    standalone,
    statements,
    with_wide_range,
)
from derivations.matrix.calculus import worked_out
from derivations.matrix.tidy import tidy
from derivations.operators.arrays import as_double
from derivations.operators.build import is_matrix, parts
from derivations.operators.complexes import is_complex_word
from derivations.operators.families import FAMILIES, OverRange, member_shape

# Steps that can leave the range of doubles on the way to an ordinary result.
_MAY_LEAVE_RANGE = re.compile(
    r"\.((ld)?exp|s?log|prod|det|sqrt|cosh|sinh|where|special|matrix_power)|checked_sum|\*\*| / "
)


class Generated(partial[Any]):
    """A function of arrays, with the text that defines it. It is pickled as that text."""

    source: str

    def __reduce__(self) -> tuple[Any, ...]:
        return _compile, (self.func.__name__, self.source)

    def __repr__(self) -> str:
        return (
            f"<function {self.func.__name__}({', '.join(inspect.signature(self.func).parameters)})>"
        )


def compile_kernel(kernel: Kernel) -> Generated:
    """The function that `regenerate` would write for a kernel."""
    return _compile(kernel.name, standalone(kernel_source(kernel)))


def to_numpy(expr: Any, arguments: Iterable[Expr] | Expr) -> Generated:
    """A NumPy function that evaluates `expr`. Its `.source` is a module that runs by itself.

    Arguments may be arrays or lists of numbers, which are real unless the formula is complex.
    Dimensions are read from their shapes. A vector may be 1-D, and if one is, vector results are
    1-D too and a 1x1 result is a number. A list of expressions gives a function that returns a
    tuple, and computes what they share once. A `Family` is given as its members, stacked.

    >>> A, u = MatrixSymbol("A", 2, 2), MatrixSymbol("u", 2, 1)
    >>> to_numpy(A.I * u, [A, u])([[2, 0], [0, 4]], [1, 1])
    array([0.5 , 0.25])
    """
    several = isinstance(expr, list | tuple)
    written = list(expr) if several else [expr]
    symbols = (
        [arguments] if isinstance(arguments, (Symbol, MatrixSymbol, *FAMILIES)) else list(arguments)
    )
    known = [e for e in (*written, *symbols) if isinstance(e, Basic)]
    # SymPy writes re(x) by itself, so that word alone leaves a formula real.
    if any(is_complex_word(x) and not isinstance(x, real_part) for e in known for x in parts(e)):
        return _complex_function([sympify(e, strict=True) for e in written], symbols, several)
    formulas = list(map(worked_out, written))
    kernel = Kernel("generated", "", symbols, {str(k): tidy(f) for k, f in enumerate(written)})
    signature = Signature(kernel)
    matrices = shaped_parts([*formulas, *symbols])
    inputs = {
        s: as_double(v) if is_whole(s, matrices) else v for s, v in signature.values().items()
    }
    outputs = lower(kernel, inputs, order_at_run_time=True)
    check_cancellation([value.code for value in outputs])
    lines, results = statements(signature, outputs)
    shared = borrowed([value.code for value in outputs], signature.names.values())
    results = [f"np.copy({r})[()]" if copy else r for r, copy in zip(results, shared, strict=True)]
    may_leave_range = _MAY_LEAVE_RANGE.search("\n".join(lines + results))

    head, vectors = [], []
    for s, name in signature.names.items():
        indices = len(kernel.spans.get(s, ()))
        head.append(f"{name} = {conversion(s, name, matrices, indices)}")
        if is_vector(s) or (indices and member_shape(s).count(1) == 1):
            vectors.append(f"as_real({s.name!a}, {name}).ndim < {2 + indices}")
    if vectors and any(map(is_vector, formulas)):
        head.insert(0, f"flat = {' or '.join(vectors)}")
    for k, formula in enumerate(formulas):
        if is_vector(formula):
            name = signature.namespace.claim("result")
            lines.append(f"{name} = {results[k]}")
            results[k] = f"{name} if flat else " * bool(vectors) + _with_two_axes(name, formula)
    lines.append(f"return ({', '.join(results)},)" if several else f"return {results[0]}")
    header = f"def generated({', '.join(signature.names.values())}):"
    source = standalone(function_text(header, head + lines))
    return _compile(
        "generated", with_wide_range(source, "generated") if may_leave_range else source
    )


def _complex_function(formulas: list[Expr], symbols: list[Expr], several: bool) -> Generated:
    signature = Signature(Kernel("generated", "", symbols, {}))
    matrices = {A for e in (*formulas, *symbols) for A in parts(e) if is_matrix(A)}
    vectors = [f"np.ndim({name}) < 2" for s, name in signature.names.items() if is_vector(s)]
    head = [f"flat = {' or '.join(vectors) or False}"]
    for s, name in signature.names.items():
        if s.is_real or is_whole(s, matrices):
            head.append(f"{name} = {conversion(s, name, matrices)}")
        else:
            x, y = (conversion(s, f"np.{part}({name})", matrices) for part in ("real", "imag"))
            head.append(f"{name} = {x} + 1j * {y}")
    value = ComplexLines(signature)
    results = [
        f"({value(f)}{'[0, 0]' if f.shape == (1, 1) else '.ravel()'} if flat else {value(f)})"
        if is_vector(f)
        else value(f)
        for f in formulas
    ]
    last = f"return ({', '.join(f'np.copy({r})[()]' for r in results)},)"
    last = last if several else f"return {results[0]}"
    header = f"def generated({', '.join(signature.names.values())}):"
    lines = [*head, *signature.check(), *value.lines, last]
    return _compile("generated", standalone(function_text(header, lines)))


def shaped_parts(formulas: list[Expr]) -> set[MatrixExpr]:
    """The matrices in some formulas, and one for each size that only a range or a family has."""
    found = parts(Tuple(*formulas))
    matrices = set(filter(is_matrix, found))
    for part in found:
        if isinstance(part, (OverRange, *FAMILIES)):
            ends = Tuple(*part.args[2:]).free_symbols
            matrices |= {OneMatrix(size, 1) for size in (1, *ends)}
    return matrices


def is_whole(symbol: Expr, matrices: set[MatrixExpr]) -> bool:
    """Whether an argument is passed on as an integer, to serve as a size or an index."""
    sizes = (Tuple(*A.shape) for A in matrices)
    return isinstance(symbol, Symbol) and any(symbol.is_integer or s.has(symbol) for s in sizes)


def is_vector(expr: Expr) -> bool:
    return is_matrix(expr) and 1 in expr.shape


def _with_two_axes(name: str, vector: MatrixExpr) -> str:
    if vector.shape == (1, 1):
        return f"np.full((1, 1), {name}, float)"
    return f"{name}[:, None]" if vector.cols == 1 else f"{name}[None]"


def conversion(symbol: Expr, name: str, matrices: set[MatrixExpr], indices: int = 0) -> str:
    """Python that turns an argument into the array or number that generated code computes with."""
    if indices:
        kept = tuple(size != 1 for size in member_shape(symbol))
        return f"as_stack({symbol.name!a}, {name}, {indices}, {kept})"
    if not matrices or isinstance(symbol, FAMILIES):
        # With no matrix about, arrays are welcome, and the formula is taken entry by entry.
        helper = "as_real"
    elif not is_matrix(symbol):
        helper = "as_integer" if is_whole(symbol, matrices) else "as_number"
    elif symbol.shape == (1, 1):
        helper = "as_number"
    elif 1 in symbol.shape:
        return f"as_vector({symbol.name!a}, {name}, unit_axis={symbol.shape.index(1)})"
    else:
        helper = "as_matrix"
    return f"{helper}({symbol.name!a}, {name})"


def _compile(name: str, source: str) -> Generated:
    namespace: dict[str, Any] = {}
    exec(compile(source, f"<{name}>", "exec"), namespace)
    function = Generated(namespace[name])
    update_wrapper(function, namespace[name])
    function.source = source
    return function
