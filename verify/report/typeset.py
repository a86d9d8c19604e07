"""A result's statement, witness and derivation as LaTeX, in the notation of its paper."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from derivations.matrix.steps import Step
from verify.report.entries import Formula, Typeset
from verify.report.mathml import latex_or_text
from verify.report.notation import Notation, weight
from verify.report.witnesses import side_values, witness_notes, witness_values
from verify.result import Hint, Result
from verify.statement.build import conjuncts
from verify.statement.errors import Unsupported
from verify.statement.latex import size_as_latex
from verify.statement.names import text_as_latex
from verify.statement.node import Node, subtrees
from verify.statement.sizes import ONE
from verify.translate.statements import Translator
from verify.translate.symbols import Symbols
from verify.translate.terms import Terms

_MAX_TRANSPOSED = 30


@dataclass(frozen=True)
class Style:
    """How one paper writes things."""

    named: dict[Node, str] = field(default_factory=dict)
    transposed: dict[Node, Node] = field(default_factory=dict)
    transpose: str = r"\top"

    @staticmethod
    def of(notation: Mapping[str, Any], transpose: str) -> "Style":
        style = Style(transpose=latex_or_text(transpose))
        for name, value in notation.items():
            expr = value if isinstance(value, sp.Basic | sp.MatrixBase) else value()
            tree = _as_tree(expr)
            _ = tree.shape
            style.named[tree] = latex_or_text(name)
            # SymPy spreads a transpose over a sum or a product, and takes long over a large one.
            if expr.is_Matrix and tree.op in ("add", "mul") and weight(tree) <= _MAX_TRANSPOSED:
                style.transposed[_as_tree(expr.T)] = tree
        return style

    def for_trees(self, trees: Sequence[Node]) -> Notation:
        return Notation(trees, self.named, self.transposed, self.transpose)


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
        domain=[notation.pieces(c) for c in result.conditions if c not in hypotheses],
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
    """The matrix symbols, grouped by shape."""
    groups: dict[str, list[str]] = {}
    for node in subtrees(*statements):
        if node.op in ("symbol", "random") and not node.is_scalar:
            sides = node.shape[:1] if node.cols == ONE else node.shape
            shape = r" \times ".join(size_as_latex(side, fenced=True) for side in sides)
            groups.setdefault(shape, []).extend(notation.pieces(node))
    return [
        [rf"{', '.join(names)} \in \mathbb{{R}}^{{{shape}}}"] for shape, names in groups.items()
    ]
