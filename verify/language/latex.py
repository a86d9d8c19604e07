"""Trees as LaTeX, written as a person would write them.

Only what commutes is moved: scalars go before matrices or under a fraction bar, and a sum starts
with a positive term where it has one.
"""

import re
from collections.abc import Mapping
from fractions import Fraction

from verify.language.names import name_as_latex
from verify.language.node import (
    ATOM,
    CLAUSES,
    INFIX,
    PRODUCT,
    RAISED,
    SUM,
    Node,
    Piece,
    shape_if_any,
)
from verify.language.quantifiers import condition_of, variables_of
from verify.language.sizes import ONE, Size

_RELATIONS = {"equal": "=", "le": r"\le", "lt": r"\lt"}
_TURNED = {"equal": "=", "le": r"\ge", "lt": r"\gt"}
TALL = re.compile(r"\\(frac|begin|sqrt|left|sum|prod)")
# In characters. Over a short denominator, a longer numerator follows the fraction as a factor.
_LONG_NUMERATOR = 100


class Latex:
    """Writes trees. `names` has the LaTeX of any subtree that has a name of its own."""

    def __init__(self, names: Mapping[Node, str] | None = None, transpose: str = r"\top") -> None:
        self.transpose = transpose
        self._written = {node: named(latex) for node, latex in (names or {}).items()}

    def __call__(self, node: Node, place: int = CLAUSES) -> str:
        latex, binding = self.piece(node)
        return latex if binding >= place else fenced(latex)

    def piece(self, node: Node) -> Piece:
        if node not in self._written:
            self._written[node] = node.operator.latex(self, node)
        return self._written[node]

    def pieces(self, node: Node) -> list[str]:
        """The same LaTeX, cut wherever a line may break."""
        match node.form:
            case "add", *_ if node not in self._written:
                return self.terms(node)
            case "equal" | "le" | "lt", left, right:
                sign = _RELATIONS[node.op]
                if shown_in_reverse(node):
                    left, right, sign = right, left, _TURNED[node.op]
                first, *others = self.pieces(right)
                entrywise = node.op != "equal" and not is_scalar(left)
                remark = [r"\quad \text{in each entry}"] * entrywise
                return [*self.pieces(left), f"{sign} {first}", *others, *remark]
            case "and" | "or", *parts:
                pieces: list[str] = []
                for part in parts:
                    if pieces:
                        pieces[-1] += rf" \quad \text{{{node.op}}} \quad"
                    nested = part.op in ("and", "or") and part.op != node.op
                    pieces += [self(part, SUM)] if nested else self.pieces(part)
                return pieces
            case "exists" | "for_every", *_:
                condition, body = condition_of(node), node.args[node.op == "for_every"]
                words = "for some" if node.op == "exists" else "for every"
                head = [rf"\text{{{words} }} " + ", ".join(map(self, variables_of(node)))]
                head += [r"\text{ with }", *self.pieces(condition)] if condition else []
                *inside, last = self.pieces(body)
                return [*head[:-1], head[-1] + r" \text{: }", r"\Big[", *inside, last + r" \Big]"]
        return [self(node)]

    def call(self, head: str, argument: Node) -> Piece:
        return head + fenced(self(argument)), RAISED if head.startswith(r"\op") else ATOM

    def product(self, node: Node) -> Piece:
        match node.form:
            case "mul", row, matrix, col if row.op == "transpose" and picks(row.args[0], col):
                index = f"{positions(row.args[0])},{positions(col)}"
                return f"{self._subscriptable(matrix)}_{{{index}}}", ATOM
        negative, (latex, binding) = self._product(node)
        return (f"-{latex}", SUM) if negative else (latex, binding)

    def terms(self, node: Node) -> list[str]:
        signed = [self._signed(term) for term in sorted(self._summands(node), key=_term_order)]
        first = next((term for term in signed if not term[0]), signed[0])
        signed.remove(first)
        others = [f"{'-' if negative else '+'} {latex}" for negative, latex in signed]
        return ["-" * first[0] + first[1], *others]

    def _summands(self, node: Node) -> list[Node]:
        return [
            part
            for term in node.children
            for part in (self._summands(term) if term.op == "add" else [term])
        ]

    def _signed(self, term: Node) -> tuple[bool, str]:
        latex = self(term, SUM)
        return latex.startswith("-"), latex.removeprefix("-")

    def _product(self, node: Node) -> tuple[bool, Piece]:
        """The sign, and the rest as a fraction of scalars before the matrices."""
        coefficient = Fraction(1)
        above: list[Node] = []
        below: list[Node] = []
        matrices: list[Node] = []
        for factor in _factors(node):
            if factor.op == "number":
                coefficient *= factor.args[0]
            elif under := divisor(factor):
                below.append(under)
            else:
                (above if is_scalar(factor) else matrices).append(factor)
        size, above = abs(coefficient), self._with_condition_numbers(above)
        # Half of a long term is written with 1/2 in front, and not over a long bar.
        in_front = matrices or any(factor.depth > 2 for factor in above)
        if not below and (size.denominator == 1 or in_front or _decimal(size)):
            return coefficient < 0, self._row(size, _scalar_order(above) + matrices)
        top, _ = self._row(Fraction(size.numerator), _scalar_order(above), SUM)
        bottom, _ = self._row(Fraction(size.denominator), _scalar_order(below), SUM)
        if len(top) > _LONG_NUMERATOR and len(top) > 4 * len(bottom):
            top, matrices = str(size.numerator), _scalar_order(above) + matrices
        rest = [self(matrix, RAISED) for matrix in matrices]
        return coefficient < 0, (" ".join([rf"\frac{{{top}}}{{{bottom}}}", *rest]), PRODUCT)

    def _row(self, count: Fraction, factors: list[Node], alone: int = INFIX) -> Piece:
        """Factors side by side. One that stands alone needs only the binding `alone`."""
        if count == 1 and len(factors) == 1:
            return self(factors[0], alone), alone
        words = [self(f, PRODUCT if f.op == "size" else RAISED) for f in factors]
        if count != 1 or not words:
            words.insert(0, number_as_latex(count))
        first, *others = words
        dotted = (r"\cdot " * word[0].isdigit() + word for word in others)
        return " ".join([first, *dotted]), PRODUCT

    def raised(self, base: Node, exponent: str) -> Piece:
        return f"{self(base, ATOM)}^{{{exponent}}}", RAISED

    def _subscriptable(self, matrix: Node) -> str:
        latex = self(matrix)
        return latex if matrix.op == "symbol" and "_" not in latex else fenced(latex, "[", "]")

    def _with_condition_numbers(self, scalars: list[Node]) -> list[Node]:
        """|A| |A^-1| becomes one factor, which is written cond(A)."""
        for factor in (factor for factor in scalars if factor.op == "spectral"):
            partner = Node("spectral", Node("inverse", factor.args[0]))
            if partner in scalars:
                scalars.remove(factor)
                scalars.remove(partner)
                self._written[factor * partner] = self.call(r"\operatorname{cond}", *factor.args)
                return [factor * partner, *self._with_condition_numbers(scalars)]
        return scalars


def number_as_latex(value: Fraction) -> str:
    if value.denominator == 1:
        return str(value)
    size = abs(value)
    return "-" * (value < 0) + (
        _decimal(size) or rf"\frac{{{size.numerator}}}{{{size.denominator}}}"
    )


def size_as_latex(size: Size, bracketed: bool = False) -> str:
    if bracketed and len(size.terms) > 1:
        return fenced(size_as_latex(size))
    words = []
    for names, count in sorted(size.terms, key=lambda term: (term[1] < 0, -len(term[0]))):
        powers = [
            name_as_latex(name) + (f"^{{{names.count(name)}}}" if names.count(name) > 1 else "")
            for name in dict.fromkeys(names)
        ]
        digits = [str(abs(count))] if abs(count) != 1 or not names else []
        words.append(" ".join(["-" if count < 0 else "+", *digits, *powers]))
    return re.sub(r"^\+ |(?<=^-) ", "", " ".join(words)) or "0"


def matrix_as_latex(rows: list[list[str]]) -> str:
    cells = r" \\ ".join(" & ".join(row) for row in rows)
    return rf"\begin{{pmatrix}} {cells} \end{{pmatrix}}"


def _decimal(size: Fraction) -> str | None:
    """The exact digits of a number that was most likely typed as a decimal."""
    likely = (size.denominator % 5 == 0 and size.denominator >= 10) or size.numerator > 1000
    if not likely or size.denominator == 1 or 10**12 % size.denominator:
        return None
    whole, part = divmod(int(size * 10**12), 10**12)
    return f"{whole}.{part:012}".rstrip("0")


def fenced(latex: str, opening: str = "(", closing: str = ")") -> str:
    if TALL.search(latex):
        return rf"\left{opening}{latex} \right{closing.strip()}"
    return opening + latex + closing


def named(latex: str) -> Piece:
    """P^+ and sup U need brackets before they take an exponent, and W(U^*) does not."""
    loose = re.search(r"[\^']|\\(sup|inf|max|min|nabla)(?![a-z])", latex) and not latex.endswith(
        ")"
    )
    return latex, RAISED if loose else ATOM


def dotted(name: str, order: int) -> str:
    latex = name_as_latex(name)
    if order > 2:
        return f"{{{latex}}}^{{({order})}}"
    return rf"\{'d' * order}ot{{{latex}}}" if order else latex


def picks(*nodes: Node) -> bool:
    """Whether these are all columns of an identity, which select from a matrix."""
    return all(node.op in ("slot", "unit") for node in nodes)


def positions(columns: Node) -> str:
    """Which columns of the identity these are, counted from 1 as papers count."""
    if columns.op != "slot":
        return name_as_latex(str(columns.args[0]))
    _, offset, width = columns.args
    return ":".join(dict.fromkeys(map(size_as_latex, (offset + 1, offset + width))))


def _factors(node: Node) -> list[Node]:
    """A product's factors. Inner products are opened unless their brackets show an order."""
    if node.op != "mul":
        return [node]
    matrices = sum(not is_scalar(child) for child in node.children)
    factors = []
    for child in node.children:
        inner = _factors(child)
        own = sum(not is_scalar(part) for part in inner)
        alone = matrices == 1 if not is_scalar(child) else _only_signs_beside(child, node)
        opens = own <= 1 or (alone and not picks(inner[-1]))
        factors += inner if opens else [child]
    return factors


def _only_signs_beside(factor: Node, product: Node) -> bool:
    return [child for child in product.children if child.op != "number"] == [factor]


def divisor(factor: Node) -> Node | None:
    """The x of a scalar factor 1/x."""
    match factor.form:
        case ("inverse", term) | ("each", "reciprocal", term) if is_scalar(term):
            return term
        case "power", base, exponent if under := divisor(base):
            return Node("power", under, exponent)
    return None


def _scalar_order(scalars: list[Node]) -> list[Node]:
    """Sort scalar factors so that letters and their powers come first."""
    return sorted(scalars, key=lambda x: (x.args[0] if x.op == "power" else x).depth > 1)


def _term_order(term: Node) -> bool:
    """1 + x and I + A, but x + 2."""
    return not (term.op == "identity" or (term.op == "number" and term.args[0] == 1))


def shown_in_reverse(statement: Node) -> bool:
    """0 < x is written x > 0."""
    constant = [side.op in ("number", "zeros") for side in statement.children]
    return statement.op in _RELATIONS and constant == [True, False]


def is_scalar(term: Node) -> bool:
    return shape_if_any(term) == (ONE, ONE)
