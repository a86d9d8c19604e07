"""A result's statement, witness and derivation as LaTeX, in the notation of its paper."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import sympy as sp

from derivations.matrix.steps import Step
from verify.errors import InputError, describe
from verify.language.build import conjuncts
from verify.language.errors import Unsupported
from verify.language.latex import size_as_latex
from verify.language.names import name_as_latex, text_as_latex
from verify.language.node import Node, subtrees
from verify.language.sizes import ONE
from verify.read.sympy.statements import Translator
from verify.read.sympy.symbols import Symbols
from verify.read.sympy.terms import Terms
from verify.report.entries import Formula, Typeset
from verify.report.evident import is_evident
from verify.report.mathml import latex_or_text
from verify.report.notation import Notation, weight
from verify.report.witnesses import side_values, witness_notes, witness_values
from verify.result import Hint, Result

_MAX_TRANSPOSED = 30
_Names = tuple[dict[Node, str], dict[Node, Node]]
"""`named` and `transposed`, as `Notation` takes them."""


class Style:
    """How one paper writes things: its names for subterms, and its sign for a transpose.

    A name may be given a function that builds its term. That is for bulky terms, which are slow
    to build, so it is called only when a formula does not fit on a line.
    """

    def __init__(self, notation: Mapping[str, Any] | None = None, transpose: str = r"\top") -> None:
        self._notation, self._transpose = notation or {}, latex_or_text(transpose)
        self._at_hand = _names({n: term for n, term in self._notation.items() if _is_built(term)})

    @cached_property
    def _all(self) -> _Names:
        try:
            return _names({n: t if _is_built(t) else t() for n, t in self._notation.items()})
        except Exception as error:
            raise InputError(f"NOTATION: {describe(error)}") from error

    def for_trees(self, trees: Sequence[Node]) -> Notation:
        notation = Notation(trees, *self._at_hand, self._transpose)
        if notation.fits(trees) or all(map(_is_built, self._notation.values())):
            return notation
        return Notation(trees, *self._all, self._transpose)


def _is_built(term: Any) -> bool:
    return isinstance(term, sp.Basic | sp.MatrixBase) or not callable(term)


def _names(notation: Mapping[str, Any]) -> _Names:
    named, transposed = {}, {}
    for name, expr in notation.items():
        tree = _as_tree(expr)
        _ = tree.shape
        named[tree] = latex_or_text(name)
        # SymPy spreads a transpose over a sum or a product, and takes long over a large one.
        if expr.is_Matrix and tree.op in ("add", "mul") and weight(tree) <= _MAX_TRANSPOSED:
            transposed[_as_tree(expr.T)] = tree
    return named, transposed


def typeset(result: Result, hint: Hint | None, style: Style) -> Typeset:
    if result.proposition is None:
        return Typeset()
    proposition = result.proposition
    hypotheses = [part for whole in proposition.hypotheses for part in conjuncts(whole)]
    notation = style.for_trees(proposition.statements)
    added = (
        [h for h in hint.proposition.hypotheses if h not in proposition.hypotheses] if hint else []
    )
    witness = result.counterexample or result.instance
    return Typeset(
        conclusion=notation.pieces(proposition.conclusion),
        hypotheses=[
            notation.pieces(c) for c in dict.fromkeys(hypotheses) if c not in result.unstated
        ],
        domain=[
            notation.pieces(c)
            for c in result.conditions
            if c not in hypotheses and not is_evident(c, hypotheses)
        ],
        unstated=[notation.pieces(c) for c in result.unstated],
        hint=notation.pieces(hint.proposition.conclusion) if hint else [],
        hint_hypotheses=[notation.pieces(hypothesis) for hypothesis in added],
        witness=witness_values(witness, proposition, notation) if witness else [],
        witness_notes=witness_notes(witness) if witness else [],
        sides=side_values(witness, proposition.conclusion) if witness else [],
        where=notation.where(),
        shapes=_shapes(proposition.statements, notation),
    )


def typeset_steps(steps: Iterable[Step], style: Style) -> tuple[tuple[str, Formula], ...]:
    """A step that the statement language cannot express is shown as SymPy prints it."""
    steps = list(steps)
    trees: dict[Step, Node] = {}
    for step in steps:
        with suppress(Unsupported):
            trees[step] = _as_tree(step.formula)
    notation = style.for_trees(list(trees.values()))
    lines = [
        (s.reason, notation.pieces(trees[s]) if s in trees else [text_as_latex(str(s.formula))])
        for s in steps
    ]
    return (*lines, *(("where", definition) for definition in notation.where()))


def _as_tree(written: sp.Basic) -> Node:
    if isinstance(written, sp.MatrixBase):
        written = written.as_immutable()
    if isinstance(written, sp.Expr):
        return Terms(Symbols([written]))(written)
    return Translator(written).proposition.conclusion


def _shapes(statements: Sequence[Node], notation: Notation) -> list[Formula]:
    """The matrices, grouped by shape, and then those that are random."""
    groups: dict[str, dict[str, None]] = {}
    random: dict[str, None] = {}
    for node in subtrees(*statements):
        if node.op not in ("symbol", "random", "path"):
            continue
        name = name_as_latex(node.args[0]) if node.op == "path" else notation.pieces(node)[0]
        if node.op == "random" or (node.op == "path" and node.args[4]):
            random[name] = None
        if not node.is_scalar:
            sides = node.shape[:1] if node.cols == ONE else node.shape
            shape = r" \times ".join(size_as_latex(side, fenced=True) for side in sides)
            groups.setdefault(rf"\in \mathbb{{R}}^{{{shape}}}", {})[name] = None
    groups[r"\text{ random}"] = random
    return [[f"{', '.join(sorted(names))} {kind}"] for kind, names in groups.items() if names]
