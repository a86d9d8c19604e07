"""Trees as LaTeX, written as a person would write them.

Only what commutes is moved: scalars go before matrices or under a fraction bar, and a sum starts
with a positive term where it has one.
"""

import re
from collections.abc import Mapping
from fractions import Fraction

from verify.language.errors import ShapeMismatch
from verify.language.names import name_as_latex
from verify.language.node import Node
from verify.language.sizes import ONE, Size

# How tightly a piece of LaTeX holds together. A looser piece than its place needs gets brackets.
_CLAUSES, _SUM, _INFIX, _PRODUCT, _RAISED, _ATOM = range(6)
_RELATIONS = {"equal": "=", "le": r"\le", "lt": r"\lt"}
_TURNED = {"equal": "=", "le": r"\ge", "lt": r"\gt"}
_PROPERTIES = {"psd": r"\succeq 0", "pd": r"\succ 0", "integer": r"\in \mathbb{Z}"}
_OPERATORS = {"trace": "tr", "atan": "arctan"}
_TALL = re.compile(r"\\(frac|begin|sqrt|left)")
# In characters. Over a short denominator, a longer numerator follows the fraction as a factor.
_LONG_NUMERATOR = 100

Piece = tuple[str, int]


class Latex:
    """Writes trees. `names` has the LaTeX of any subtree that has a name of its own."""

    def __init__(self, names: Mapping[Node, str] | None = None, transpose: str = r"\top") -> None:
        self.transpose = transpose
        self._written = {node: _named(latex) for node, latex in (names or {}).items()}

    def __call__(self, node: Node) -> str:
        return self._write(node, _CLAUSES)

    def pieces(self, node: Node) -> list[str]:
        """The same LaTeX, cut wherever a line may break."""
        match node.form:
            case "add", *_ if node not in self._written:
                return self._terms(node)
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
                    pieces += [self._write(part, _SUM)] if nested else self.pieces(part)
                return pieces
        return [self(node)]

    def _write(self, node: Node, place: int) -> str:
        if node not in self._written:
            self._written[node] = self._statement(node) or self._leaf(node) or self._term(node)
        latex, binding = self._written[node]
        return latex if binding >= place else _fenced(latex)

    def _statement(self, node: Node) -> Piece | None:
        match node.form:
            case "equal" | "le" | "lt" | "and" | "or", *_:
                return " ".join(self.pieces(node)), _CLAUSES
            case "not", claim if claim.op == "equal":
                return r" \neq ".join(map(self, claim.children)), _CLAUSES
            case "not", claim:
                return rf"\text{{not }} {_fenced(self(claim))}", _CLAUSES
            case "invertible", term:
                words = r"\neq 0" if is_scalar(term) else r"\text{ is invertible}"
                return f"{self(term)} {words}", _CLAUSES
            case "slope", name, order, low, high:
                bounds = _fenced(f"{self(low)}, {self(high)}", "[", "]")
                return rf"{_dotted(name, order)} \text{{ has slopes in }} {bounds}", _CLAUSES
            case op, term if op in _PROPERTIES:
                return f"{self(term)} {_PROPERTIES[op]}", _CLAUSES
        return None

    def _leaf(self, node: Node) -> Piece | None:
        match node.form:
            case "number", value:
                latex = number_as_latex(value)
                return latex, _SUM if value < 0 else _PRODUCT if "frac" in latex else _ATOM
            case "size", size:
                simple = len(size.terms) <= 1 and size.at_least(0)
                binding = _ATOM if str(size).isalnum() else _PRODUCT if simple else _SUM
                return size_as_latex(size), binding
            case "symbol" | "random" | "time", name, *_:
                return _named(name_as_latex(name))
            case "pi" | "identity" | "zeros", *_:
                return {"pi": r"\pi", "identity": "I", "zeros": "0"}[node.op], _ATOM
            case "ones", rows, cols:
                shape = r" \times ".join(size_as_latex(side, fenced=True) for side in (rows, cols))
                return r"\mathbf{1}" + ("" if cols == ONE else f"_{{{shape}}}"), _ATOM
            case "unit" | "slot", *_:
                matrix = "e_{" if node.cols == ONE else "I_{:,"
                return f"{matrix}{_positions(node)}}}", _ATOM
        return None

    def _term(self, node: Node) -> Piece:
        match node.form:
            case "add", *_:
                return " ".join(self._terms(node)), _SUM
            case "mul", row, matrix, col if row.op == "transpose" and _picks(row.args[0], col):
                index = f"{_positions(row.args[0])},{_positions(col)}"
                return f"{self._subscriptable(matrix)}_{{{index}}}", _ATOM
            case op, *_ if op == "mul" or _divisor(node):
                negative, (latex, binding) = self._product(node)
                return (f"-{latex}", _SUM) if negative else (latex, binding)
            case "trace", scalar if is_scalar(scalar):
                self(scalar)
                return self._written[scalar]
            case "transpose", matrix:
                return self._raised(matrix, self.transpose)
            case "inverse", matrix:
                return self._raised(matrix, "-1")
            case "power", base, exponent if base.op == "inverse" and exponent.constant:
                return self._raised(base.args[0], size_as_latex(exponent * -1))
            case "power", base, exponent:
                return self._raised(base, size_as_latex(exponent))
            case "kron" | "hadamard", *parts:
                sign = r" \otimes " if node.op == "kron" else r" \circ "
                return sign.join(self._operand(part, node.op) for part in parts), _INFIX
            case "block", width, *blocks:
                cells = list(map(self, blocks))
                rows = [cells[start : start + width] for start in range(0, len(cells), width or 1)]
                return matrix_as_latex(rows), _ATOM
            case "norm" | "spectral", term:
                kind = "" if ONE in shape_if_any(term) else "_F" if node.op == "norm" else "_2"
                return _fenced(self(term), r"\lVert ", r" \rVert") + kind, _ATOM
            case "gradient", term, variable if not is_scalar(variable):
                return rf"\nabla_{{{self(variable)}}} {self._write(term, _RAISED)}", _INFIX
            case "gradient" | "rate", term, variable:
                d = r"\mathrm{d}" if node.op == "rate" else r"\partial"
                return rf"\frac{{{d}}}{{{d} {self(variable)}}} {self._write(term, _RAISED)}", _INFIX
        return self._function(node)

    def _function(self, node: Node) -> Piece:
        argument = self(node.children[0])
        match node.form:
            case "each", "abs", _:
                return _fenced(argument, r"\lvert ", r" \rvert"), _ATOM
            case "each", "sqrt", term if is_scalar(term):
                return rf"\sqrt{{{argument}}}", _RAISED
            case "each", "sqrt" | "reciprocal" as function, term:
                return self._raised(term, r"\circ " + ("1/2" if function == "sqrt" else "(-1)"))
            case "each", function, term:
                # The mark tells exp on each entry from the exponential of the matrix.
                head = _operator(function) + ("" if is_scalar(term) else r"_{\circ}")
            case "expm", _ if not _TALL.search(argument):
                return f"e^{{{argument}}}", _RAISED
            case "expm", _:
                head = r"\exp"
            case "expect", _:
                return r"\mathbb{E}" + _fenced(argument, "[", "]"), _ATOM
            case "path", name, order, *_ if "_" not in _dotted(name, order):
                return _named(f"{_dotted(name, order)}_{{{argument}}}")
            case "apply" | "activate" | "path", name, order, *_:
                head = _dotted(name, order)
            case op, *_:
                head = _operator(op)
        return head + _fenced(argument), _RAISED if head.startswith(r"\op") else _ATOM

    def _terms(self, node: Node) -> list[str]:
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
        latex = self._write(term, _SUM)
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
            elif divisor := _divisor(factor):
                below.append(divisor)
            else:
                (above if is_scalar(factor) else matrices).append(factor)
        size, above = abs(coefficient), _with_condition_numbers(above)
        # Half of a long term is written with 1/2 in front, and not over a long bar.
        in_front = matrices or any(factor.depth > 2 for factor in above)
        if not below and (size.denominator == 1 or in_front or _decimal(size)):
            return coefficient < 0, self._row(size, _scalar_order(above) + matrices)
        top, _ = self._row(Fraction(size.numerator), _scalar_order(above), _SUM)
        bottom, _ = self._row(Fraction(size.denominator), _scalar_order(below), _SUM)
        if len(top) > _LONG_NUMERATOR and len(top) > 4 * len(bottom):
            top, matrices = str(size.numerator), _scalar_order(above) + matrices
        rest = [self._write(matrix, _RAISED) for matrix in matrices]
        return coefficient < 0, (" ".join([rf"\frac{{{top}}}{{{bottom}}}", *rest]), _PRODUCT)

    def _row(self, count: Fraction, factors: list[Node], alone: int = _INFIX) -> Piece:
        """Factors side by side. One that stands alone needs only the binding `alone`."""
        if count == 1 and len(factors) == 1:
            return self._write(factors[0], alone), alone
        words = [self._write(f, _PRODUCT if f.op == "size" else _RAISED) for f in factors]
        if count != 1 or not words:
            words.insert(0, number_as_latex(count))
        first, *others = words
        dotted = (r"\cdot " * word[0].isdigit() + word for word in others)
        return " ".join([first, *dotted]), _PRODUCT

    def _raised(self, base: Node, exponent: str) -> Piece:
        return f"{self._write(base, _ATOM)}^{{{exponent}}}", _RAISED

    def _subscriptable(self, matrix: Node) -> str:
        latex = self(matrix)
        return latex if matrix.op == "symbol" and "_" not in latex else _fenced(latex, "[", "]")

    def _operand(self, part: Node, op: str) -> str:
        if op == "kron" and part.op == "identity":
            return f"I_{{{size_as_latex(part.rows)}}}"
        return self._write(part, _INFIX if part.op == op else _RAISED)


def number_as_latex(value: Fraction) -> str:
    if value.denominator == 1:
        return str(value)
    size = abs(value)
    return "-" * (value < 0) + (
        _decimal(size) or rf"\frac{{{size.numerator}}}{{{size.denominator}}}"
    )


def size_as_latex(size: Size, fenced: bool = False) -> str:
    if fenced and len(size.terms) > 1:
        return _fenced(size_as_latex(size))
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


def _fenced(latex: str, opening: str = "(", closing: str = ")") -> str:
    if _TALL.search(latex):
        return rf"\left{opening}{latex} \right{closing.strip()}"
    return opening + latex + closing


def _named(latex: str) -> Piece:
    """P^+ and sup U need brackets before they take an exponent, and W(U^*) does not."""
    loose = re.search(r"[\^']|\\(sup|inf|max|min|nabla)(?![a-z])", latex) and not latex.endswith(
        ")"
    )
    return latex, _RAISED if loose else _ATOM


def _dotted(name: str, order: int) -> str:
    latex = name_as_latex(name)
    if order > 2:
        return f"{{{latex}}}^{{({order})}}"
    return rf"\{'d' * order}ot{{{latex}}}" if order else latex


def _operator(name: str) -> str:
    return rf"\operatorname{{{_OPERATORS.get(name, name)}}}"


def _picks(*nodes: Node) -> bool:
    return all(node.op in ("slot", "unit") for node in nodes)


def _positions(columns: Node) -> str:
    """Which columns of the identity these are, counted from 1 as papers count."""
    if columns.op == "unit":
        return name_as_latex(columns.args[0])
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
        opens = own <= 1 or (alone and not _picks(inner[-1]))
        factors += inner if opens else [child]
    return factors


def _only_signs_beside(factor: Node, product: Node) -> bool:
    return [child for child in product.children if child.op != "number"] == [factor]


def _divisor(factor: Node) -> Node | None:
    """The x of a scalar factor 1/x."""
    match factor.form:
        case ("inverse", term) | ("each", "reciprocal", term) if is_scalar(term):
            return term
        case "power", base, exponent if divisor := _divisor(base):
            return Node("power", divisor, exponent)
    return None


def _with_condition_numbers(scalars: list[Node]) -> list[Node]:
    """|A| |A^-1| becomes cond(A), a node that exists only here."""
    for factor in scalars:
        if factor.op == "spectral":
            partner = Node("spectral", Node("inverse", factor.args[0]))
            if partner in scalars:
                rest = list(scalars)
                rest.remove(factor)
                rest.remove(partner)
                return [Node("cond", factor.args[0]), *_with_condition_numbers(rest)]
    return scalars


def _scalar_order(scalars: list[Node]) -> list[Node]:
    """Letters and their powers first."""
    return sorted(scalars, key=lambda x: (x.args[0] if x.op == "power" else x).depth > 1)


def _term_order(term: Node) -> bool:
    """1 + x and I + A, but x + 2."""
    return not (term.op == "identity" or (term.op == "number" and term.args[0] == 1))


def shown_in_reverse(statement: Node) -> bool:
    """0 < x is written x > 0."""
    constant = [side.op in ("number", "zeros") for side in statement.children]
    return statement.op in _RELATIONS and constant == [True, False]


def shape_if_any(term: Node) -> tuple[Size, ...]:
    """Empty where the shapes do not fit, since such a formula is still shown."""
    try:
        return term.shape
    except ShapeMismatch:
        return ()


def is_scalar(term: Node) -> bool:
    return shape_if_any(term) == (ONE, ONE)
