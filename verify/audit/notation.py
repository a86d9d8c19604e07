"""Reads a paper's `NOTATION` and a claim's `steps` from SymPy into trees, for the report."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import sympy as sp

from derivations.matrix.steps import Step
from verify.errors import InputError, describe
from verify.language.errors import Unsupported
from verify.language.node import Node
from verify.read.sympy.statements import Translator
from verify.read.sympy.symbols import Symbols
from verify.read.sympy.terms import Terms
from verify.report.mathml import latex_or_text
from verify.report.notation import weight
from verify.report.typeset import Names, Style

_MAX_TRANSPOSED = 30


def read_style(notation: Mapping[str, Any], transpose: str) -> Style:
    """A term that is given as a function is built only when a long formula needs it."""
    built = {name: term for name, term in notation.items() if _is_built(term)}
    all_names = cache(lambda: _names(notation)) if len(built) < len(notation) else None
    return Style(_names(built), all_names, latex_or_text(transpose))


def read_steps(steps: Iterable[Step]) -> list[tuple[str, Node | str]]:
    """Each step's reason and its tree, or SymPy's text if the language cannot express it."""

    def read(formula: sp.Basic) -> Node | str:
        try:
            return _as_tree(formula)
        except Unsupported:
            return str(formula)

    return [(step.reason, read(step.formula)) for step in steps]


def _is_built(term: Any) -> bool:
    return isinstance(term, sp.Basic | sp.MatrixBase) or not callable(term)


def _names(notation: Mapping[str, Any]) -> Names:
    named, transposed = {}, {}
    try:
        for name, term in notation.items():
            expr = term if _is_built(term) else term()
            tree = _as_tree(expr)
            _ = tree.shape
            named[tree] = latex_or_text(name)
            # SymPy spreads a transpose over a sum or a product, and takes long over a large one.
            if expr.is_Matrix and tree.op in ("add", "mul") and weight(tree) <= _MAX_TRANSPOSED:
                transposed[_as_tree(expr.T)] = tree
    except Exception as error:
        raise InputError(f"NOTATION: {describe(error)}") from error
    return named, transposed


def _as_tree(written: sp.Basic) -> Node:
    if isinstance(written, sp.MatrixBase):
        written = written.as_immutable()
    if isinstance(written, sp.Expr):
        return Terms(Symbols([written]))(written)
    return Translator(written).proposition.conclusion
