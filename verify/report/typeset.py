"""A result's statement, witness and derivation as LaTeX, in the notation of its paper."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from verify.language.build import conjuncts
from verify.language.latex import size_as_latex
from verify.language.names import name_as_latex, text_as_latex
from verify.language.node import Node, subtrees
from verify.language.sizes import ONE
from verify.report.entries import Formula, Typeset
from verify.report.notation import Notation
from verify.report.signs import follows_from_signs
from verify.report.witnesses import side_values, witness_values

Names = tuple[dict[Node, str], dict[Node, Node]]
"""`named` and `transposed`, as `Notation` takes them."""


@dataclass(frozen=True)
class Style:
    """How one paper writes things: its names for subterms, and its sign for a transpose."""

    names: Names = ({}, {})
    all_names: Callable[[], Names] | None = None
    """Adds the terms that are slow to build. It is called only if a formula overflows a line."""
    transpose: str = r"\top"

    def for_trees(self, trees: Sequence[Node]) -> Notation:
        notation = Notation(trees, *self.names, self.transpose)
        if self.all_names is None or notation.fits(trees):
            return notation
        return Notation(trees, *self.all_names(), self.transpose)


def typeset(result: Any, hint: Any, style: Style) -> Typeset:
    """Writes a `Result` and one of its hints, if any. `Result` imports this, to show itself."""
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
            if c not in hypotheses and not follows_from_signs(c, hypotheses)
        ],
        unstated=[notation.pieces(c) for c in result.unstated],
        hint=notation.pieces(hint.proposition.conclusion) if hint else [],
        hint_hypotheses=[notation.pieces(hypothesis) for hypothesis in added],
        witness=witness_values(witness, proposition, notation) if witness else [],
        witness_notes=witness.notes if witness else [],
        sides=side_values(witness, proposition.conclusion) if witness else [],
        where=notation.where(),
        shapes=_shapes(proposition.statements, notation),
    )


def typeset_steps(
    steps: Sequence[tuple[str, Node | str]], style: Style
) -> tuple[tuple[str, Formula], ...]:
    """Each step's reason beside its formula, and then the names that the formulas use."""
    notation = style.for_trees([step for _, step in steps if isinstance(step, Node)])
    lines = [
        (reason, notation.pieces(step) if isinstance(step, Node) else [text_as_latex(step)])
        for reason, step in steps
    ]
    return (*lines, *(("where", definition) for definition in notation.where()))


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
            shape = r" \times ".join(size_as_latex(side, bracketed=True) for side in sides)
            groups.setdefault(rf"\in \mathbb{{R}}^{{{shape}}}", {})[name] = None
    groups[r"\text{ random}"] = random
    return [[f"{', '.join(sorted(names))} {kind}"] for kind, names in groups.items() if names]
