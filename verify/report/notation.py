"""A paper's own names for its subterms, so that a long statement reads as it was printed."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from verify.language import build as b
from verify.language.latex import Latex, is_scalar
from verify.language.names import name_as_latex, text_as_latex
from verify.language.node import TERMS, Node, shape_if_any, subtrees
from verify.report.lines import LINE, cut, width

WORTH_A_NAME, MAX_ABBREVIATIONS = 12, 8
ABBREVIATION = r"\mathcal{T}"
_SYMBOLS = ("symbol", "random", "time")


class Notation:
    """Writes the trees of one claim, with named subterms folded, and bulky ones given names.

    `named` maps a tree to its LaTeX name, and `transposed` maps the other spelling of such a
    tree's transpose, B'A' for AB, to the tree.
    """

    def __init__(
        self,
        trees: Sequence[Node],
        named: Mapping[Node, str] | None = None,
        transposed: Mapping[Node, Node] | None = None,
        transpose: str = r"\top",
    ) -> None:
        named, transposed = named or {}, transposed or {}
        spelled = _spell_symbols(trees) | {n: name for n, name in named.items() if not n.children}
        taken = {_bare(spelled[node]) for node in subtrees(*trees) if node in spelled}
        # A name that a symbol of this claim has, as in the definition of that name, stays unused.
        self._names = spelled
        self._meanings: dict[Node, Node] = {}
        self._folds: dict[Node, Node] = {}
        for tree, name in named.items():
            if tree.children and _bare(name) not in taken:
                self._name(tree, name)
        turned = {n: self._folds[of].T for n, of in transposed.items() if of in self._folds}
        self._folds = turned | self._folds
        self._shown: list[Node] = []
        self._transpose = transpose
        self._prepare()
        for number in range(1, MAX_ABBREVIATIONS + 1):
            if not (bulky := self._bulkiest(trees)):
                break
            self._name(bulky, f"{ABBREVIATION}_{{{number}}}")
            self._prepare()

    def pieces(self, tree: Node) -> list[str]:
        folded = self._fold(tree)
        if tree.op == "equal" and folded.args[0] is folded.args[1]:
            folded = b.equal(*map(self._open, tree.args))
        self._shown.append(folded)
        return self._latex.pieces(folded)

    def where(self) -> list[list[str]]:
        """The definition of each name that has been used since the last call."""
        shown, self._shown = self._shown, []
        return [self._latex.pieces(definition) for definition in self._definitions(shown)]

    def fits(self, trees: Sequence[Node]) -> bool:
        """Whether each tree takes one line, with no abbreviation."""
        written = (self._latex(self._fold(tree)) for tree in trees)
        return all(width(latex) <= LINE and ABBREVIATION not in latex for latex in written)

    def _definitions(self, folded: Sequence[Node]) -> list[Node]:
        """The definitions of the names in these trees, and of the names that those use."""
        pending, definitions = list(folded), {}
        while pending:
            for node in subtrees(pending.pop(0)):
                if node in self._meanings and node not in definitions:
                    definitions[node] = b.equal(node, self._open(self._meanings[node]))
                    pending.append(definitions[node])
        return list(definitions.values())

    def _name(self, tree: Node, name: str) -> None:
        stand_in = b.symbol(f"\0{name}", *tree.shape)
        self._folds[tree], self._meanings[stand_in], self._names[stand_in] = stand_in, tree, name

    def _prepare(self) -> None:
        """Sets up folding and printing with the current names, trying larger patterns first."""
        self._folds = dict(sorted(self._folds.items(), key=lambda fold: -weight(fold[0])))
        self._fold = cache(self._fold_once)
        self._latex = Latex(self._names, self._transpose)

    def _bulkiest(self, trees: Sequence[Node]) -> Node | None:
        """Among formulas with a part too wide for a line, the subterm whose name saves most."""
        folded = list(map(self._fold, trees))
        wide = [tree for tree in folded + self._definitions(folded) if self._overflows(tree)]
        uses = Counter(child for node in subtrees(*wide) for child in node.children)
        savings = {
            node: (uses[short] - 1) * size or size / LINE
            for node in subtrees(*trees)
            if (short := self._fold(node)) in uses and node not in self._folds
            if node.op in TERMS and shape_if_any(node)
            if (size := width(self._latex(short))) >= WORTH_A_NAME
            if uses[short] > 1 or size <= LINE
        }
        return max(savings, key=savings.__getitem__, default=None)

    def _overflows(self, tree: Node) -> bool:
        return any(width(part) > LINE for piece in self._latex.pieces(tree) for part in cut(piece))

    def _fold_once(self, tree: Node) -> Node:
        return self._folds.get(tree) or self._open(tree)

    def _open(self, tree: Node) -> Node:
        """The tree with its parts folded, but not the whole."""
        if tree.op not in ("add", "mul"):
            return tree.with_children(self._fold)
        parts = _parts(tree)
        for pattern, name in self._folds.items():
            if pattern.op == tree.op and pattern is not tree:
                parts = _replace_among(parts, pattern, name) or parts
        return self._fold(parts[0]) if len(parts) == 1 else Node(tree.op, *map(self._fold, parts))


def _parts(tree: Node) -> list[Node]:
    """A sum's terms or a product's factors, with SymPy's one factor of scalars split up."""
    parts = []
    for child in tree.children:
        gathered = tree.op == child.op == "mul" and all(map(is_scalar, child.children))
        parts += _parts(child) if gathered else [child]
    return parts


def _replace_among(parts: list[Node], pattern: Node, name: Node) -> list[Node] | None:
    """Put the name for some terms of a sum, or for a run of matrices and some scalar factors."""
    if not set(parts).issuperset(_parts(pattern)):
        return None
    commutes = (lambda _: True) if pattern.op == "add" else is_scalar
    loose = Counter(part for part in parts if commutes(part))
    loose.subtract(part for part in _parts(pattern) if commutes(part))
    if min(loose.values(), default=0) < 0:
        return None
    ordered = [part for part in parts if not commutes(part)]
    run = [part for part in _parts(pattern) if not commutes(part)]
    for start in range(len(ordered) - len(run) + 1):
        if ordered[start : start + len(run)] == run:
            return [*loose.elements(), *ordered[:start], name, *ordered[start + len(run) :]]
    return None


def _spell_symbols(trees: Sequence[Node]) -> dict[Node, str]:
    """Each symbol's LaTeX. Those that would look alike, as x1 and x_1 do, are shown as typed."""
    nodes = list(subtrees(*trees))
    spelled = {node: name_as_latex(node.args[0]) for node in nodes if node.op in _SYMBOLS}
    uses = Counter(latex for latex, _ in {(latex, n.args[0]) for n, latex in spelled.items()})
    uses["I"] += any(node.op == "identity" for node in nodes)
    return {
        node: latex if uses[latex] == 1 else f"{{{text_as_latex(node.args[0])}}}"
        for node, latex in spelled.items()
    }


def _bare(latex: str) -> str:
    """The LaTeX without braces and spaces, so that W_2 and W_{2} compare equal."""
    return "".join(character for character in latex if character not in "{ }")


def weight(tree: Node) -> int:
    return sum(1 for _ in subtrees(tree))
