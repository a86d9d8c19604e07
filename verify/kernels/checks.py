"""Every kernel of `solvers.generated`, checked at a few random inputs."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from typing import Any

import numpy as np
from sympy import Expr, Float, MatrixSymbol, Rational, Symbol, Tuple

from derivations.codegen import Kernel, Kernels, RowSum, registry
from derivations.matrix.reference import OutsideDomainError
from derivations.matrix.tidy import tidy
from derivations.operators.build import parts
from verify.kernels.comparison import Agreement, Instance, compare, dimensions, draw, worst
from verify.language.errors import Unsupported
from verify.language.latex import Latex
from verify.language.names import name_as_latex, text_as_latex
from verify.language.node import Node, subtrees
from verify.read.sympy.symbols import Symbols
from verify.read.sympy.terms import Terms

ATTEMPTS = 40
# A part that repeats gets a name if its LaTeX has more characters than this.
LONG_PART = 30


@dataclass(frozen=True)
class KernelCheck:
    """A kernel beside its formulas in LaTeX, and its worst relative error against mpmath."""

    module: str
    name: str
    doc: str
    formulas: dict[str, str]
    source: str
    error: float
    tolerance: float
    passed: bool


def check_kernels() -> list[KernelCheck]:
    """Check the code that the solvers run, as it is on disk, against the derived formulas."""
    modules = {name: x for name, x in registry.declared().items() if isinstance(x, Kernels)}
    return [
        _check(f"solvers.generated.{name}", k) for name, x in modules.items() for k in x.kernels
    ]


def _check(module: str, kernel: Kernel) -> KernelCheck:
    try:
        function = getattr(import_module(module), kernel.name)
    except (ImportError, AttributeError) as error:
        source, found = f"# {error}; run `lemmacheck regenerate`", Agreement(np.inf, 0)
    else:
        source, found = inspect.getsource(function), check_function(kernel, function)
    description = module, kernel.name, kernel.doc, typeset(kernel.outputs), source
    return KernelCheck(*description, found.error, found.tolerance, found.passed)


def typeset(outputs: Mapping[str, Expr], long_part: int = LONG_PART) -> dict[str, str]:
    """LaTeX by name: of each output, and before it, of each sum over rows and repeated part."""
    whole = Tuple(*map(tidy, outputs.values()))
    sums = {f"Xi_{k}": A for k, A in enumerate((A for A in parts(whole) if type(A) is RowSum), 1)}
    plain = {A: MatrixSymbol(name, *A.shape) for name, A in sums.items()}
    plain |= {x: Rational(str(x)) for x in parts(whole) if isinstance(x, Float)}
    formulas = Tuple(*(A.args[0] for A in sums.values()), *whole).xreplace(plain)
    try:
        trees = list(map(Terms(Symbols(formulas)), formulas))
    except Unsupported:
        return {name: text_as_latex(str(expr)) for name, expr in outputs.items()}
    uses = Counter(child for node in subtrees(*trees) for child in node.children)
    names, result = dict[Node, str](), dict[str, str]()
    for node in subtrees(*trees):
        if uses[node] > 1 and not node.is_scalar and len(latex := Latex(names)(node)) > long_part:
            result[name := f"Upsilon_{len(names) + 1}"] = latex
            names[node] = name_as_latex(name)
    for name, latex in zip([*sums, *outputs], map(Latex(names), trees), strict=True):
        result[name] = rf"\sum_{{\text{{rows}}}} \left({latex}\right)" if name in sums else latex
    return result


def check_function(kernel: Kernel, function: Callable[..., Any], count: int = 2) -> Agreement:
    """The worst agreement over some seeded inputs. It fails if too few valid ones turn up."""
    found = list(islice(_agreements(kernel, function), count))
    return worst(found) if len(found) == count else Agreement(np.inf, 0)


def _agreements(kernel: Kernel, function: Callable[..., Any]) -> Iterator[Agreement]:
    rng = np.random.default_rng(0)
    for instance in instances(kernel, rng):
        with suppress(OutsideDomainError):
            try:
                yield compare(kernel, function, instance, rng)
            except (ValueError, TypeError, NameError, IndexError, ZeroDivisionError):
                # Code that breaks on a valid input has failed, and must not stop the other checks.
                yield Agreement(np.inf, 0)


def instances(kernel: Kernel, rng: np.random.Generator) -> Iterator[Instance]:
    """Random inputs, some of which may be outside the domain."""
    for attempt in range(ATTEMPTS):
        with suppress(OutsideDomainError):
            yield draw(kernel, _sizes(kernel, attempt, rng), rng)


def _sizes(kernel: Kernel, attempt: int, rng: np.random.Generator) -> dict[Symbol, int]:
    """At first unequal sizes, ranked like the typical ones, so that a swapped axis shows."""
    ranked = sorted(dimensions(kernel), key=lambda size: kernel.sizes.get(size, np.inf))
    if attempt == 0:
        return {size: 2 + rank for rank, size in enumerate(ranked)}
    return {size: int(rng.integers(1, 4)) for size in ranked}
