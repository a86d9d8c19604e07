"""Terms: the table of readers, with those of sums, products, brackets and matrices."""

from fractions import Fraction

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.sizes import ONE
from verify.read.latex import calculus, functions, ranges, scripts, symbols
from verify.read.latex.products import grouped
from verify.read.latex.reach import over_infix, over_sum
from verify.read.latex.reader import Read, Reader
from verify.read.latex.shapes import is_open, misfit
from verify.read.latex.syntax import Syntax, items, name_of, spanning

MAX_DIGITS = 100


def _number(read: Reader, tree: Syntax) -> Node:
    if len(tree.text) > MAX_DIGITS or not tree.text.isascii():
        raise tree.unreadable(f"a number must have at most {MAX_DIGITS} plain digits")
    return b.number(Fraction(tree.text))


def term_or_zero(read: Reader, tree: Syntax) -> Node:
    """A term in a place where 0 takes the shape of its neighbours."""
    return b.zeros(read.shapes.unknown(), read.shapes.unknown()) if tree.key == "0" else read(tree)


def _sum(read: Reader, tree: Syntax) -> Node:
    if wide := over_sum(read, tree):
        return read(wide)
    terms = [term_or_zero(read, part) for part in tree.parts]
    terms = list(map(read.shapes, terms))
    matrix = next((x for x in terms if not x.is_scalar and not is_open(*x.shape)), None)
    for place, (part, term) in enumerate(zip(tree.parts, terms, strict=True)):
        if matrix and term.is_scalar and read.misfits is None:
            terms[place] = _spread(read, term, matrix, part)
    return read.fit(b.add(terms), tree)


def _spread(read: Reader, scalar: Node, matrix: Node, tree: Syntax) -> Node:
    """A scalar that is added to a matrix. Only a number beside a vector is a usual shorthand."""
    options = ["a multiple of I"] * matrix.is_square + ["the same in each entry"]
    if read.choices.guess("scalars in sums", "scalars", "shorthand") == "scalars":
        return scalar
    meaning = read.choices.either("a scalar beside a matrix", *options)
    if ONE not in matrix.shape or tree.key.lstrip("-") != "1":
        read.strain = f"the scalar {tree.written} is added to a matrix, as {meaning}"
    return scalar * (b.identity(matrix.rows) if meaning.endswith("I") else b.ones(*matrix.shape))


def _minus(read: Reader, tree: Syntax) -> Node:
    term = read(tree.parts[0])
    if term.op == "number":
        return b.number(-term.args[0])
    return (
        b.mul([b.number(-1), *term.children])
        if tree.parts[0].kind == "product" and term.op == "mul"
        else -term
    )


def _product(read: Reader, tree: Syntax) -> Node:
    if (
        tree.key in read.names.atoms
        and all(map(name_of, tree.parts))
        and tree.parts[0].key not in read.names.increments
    ):
        return read.symbol(tree)
    factors = grouped(read, tree.parts)
    if len(factors) == 1:
        return read(factors[0])
    return read.fit(b.mul([read(factor) for factor in factors]), tree)


def _word(read: Reader, tree: Syntax) -> Node:
    """Several letters that are one name."""
    (letters,) = tree.parts
    is_function = letters.key in read.names.functions
    return symbols.read_name(read, letters) if is_function else read.symbol(letters)


def _infix(read: Reader, tree: Syntax) -> Node:
    if wide := over_infix(read, tree):
        return read(wide)
    left, right = tree.parts
    sign = tree.source[left.end : right.start]
    if tree.text == "/":
        first, *rest = grouped(read, right.parts) if right.kind == "product" else [right]
        options = "the whole product", "its first factor"
        if rest and read.choices.either(f"the divisor in {tree.key}", *options) == options[1]:
            return read(spanning("product", [tree.made("frac", left, first), *rest]))
        return _fraction(read, tree)
    mapped = (t for x in tree.parts for t in (x, *x.parts[:1]) if t.key in list("fgh"))
    if "circ" in sign and not all(map(read.names.knows, mapped)):
        raise tree.unreadable("a composition of functions is not supported")
    x, y = read(left), read(right)
    x = read.shapes(x)
    if tree.text == r"\otimes":
        columns = x.cols == y.cols == ONE and not (x.is_scalar or y.is_scalar)
        if columns and read.choices.guess(tree.key, "a column", "a matrix") == "a matrix":
            return x * y.T
        return read.fit(b.kron(x, y), tree)
    if "bullet" in sign and ONE not in (*x.shape, *y.shape):
        read.fit(x + y, tree)
        return read.fit(b.trace(b.adjoint(x) * y), tree)
    if tree.text == r"\odot" and not (x.is_scalar or y.is_scalar):
        return read.fit(b.hadamard(x, y), tree)
    if x.cols == y.cols == ONE and not (x.is_scalar or y.is_scalar):
        if "times" in sign or "\N{MULTIPLICATION SIGN}" in sign or "*" in sign:
            raise misfit("a cross product or a convolution is not supported", tree)
        return read.fit(x.T * y, tree)
    if "*" in sign and not (x.is_scalar or y.is_scalar):
        read.doubts.append("* may be another product than that of matrices")
    return read.fit(x * y, tree)


def _fraction(read: Reader, tree: Syntax) -> Node:
    above, below = read(tree.parts[0]), read(tree.parts[1])
    entrywise = any(node.op == "each" for node in subtrees(below)) or above.shape == below.shape
    if entrywise and ONE in below.shape and not (below.is_scalar or is_open(*below.shape)):
        ratios = b.each("reciprocal", below)
        return above * ratios if above.is_scalar else read.fit(b.hadamard(above, ratios), tree)
    below = read.as_scalar(below, tree.parts[1], "a denominator")
    if above.op == below.op == "number" and below.args[0]:
        return b.number(above.args[0] / below.args[0])
    factor = (
        b.number(1 / below.args[0]) if below.op == "number" and below.args[0] else b.inverse(below)
    )
    return factor if above is b.number(1) else factor * above


def _root(read: Reader, tree: Syntax) -> Node:
    radicand, *degree = tree.parts
    one, two = (tree.made("number", text=digit) for digit in "12")
    return scripts.power(read, read(radicand), tree.made("frac", one, *(degree or [two])), tree)


def _group(read: Reader, tree: Syntax) -> Node:
    (inside,) = tree.parts
    if tree.text == r"\langle":
        return _inner_product(read, tree)
    if inside.kind == "list" and tree.text in "([":
        rows = [items(row) for row in inside.parts] if inside.text == ";" else [inside.parts]
        if inside.text == "," and read.choices.guess(tree.key, "a row", "a column") == "a column":
            rows = [(item,) for item in inside.parts]
        return _blocks(read, rows, tree)
    if tree.text in ("(", "[", r"\{"):
        return read(inside)
    x = read(inside)
    if tree.text == r"\|":
        return scripts.norm(read, x, None, tree)
    if tree.text in (r"\lfloor", r"\lceil"):
        return b.each("floor", x) if tree.text == r"\lfloor" else -b.each("floor", -x)
    if tree.text != "|":
        raise tree.unreadable("an interval is not a term")
    if x.is_scalar:
        return b.each("abs", x)
    if ONE in x.shape:
        is_length = read.choices.guess("|.| of a vector", "its length", "of each entry")
        return b.norm(x) if is_length == "its length" else b.each("abs", x)
    speaks_of_det = any(
        t.text in ("log", "det", "exp") or t.kind in ("sqrt", "operator", "matrix")
        for t in read.names.trees
    )
    if not speaks_of_det and read.choices.unlikely("|.|", "a determinant", "a norm"):
        return scripts.norm(read, x, None, tree)
    determinant = read.fit(b.det(x), tree)
    unsigned = read.choices.unlikely("|.| of a matrix", "the determinant", "its absolute value")
    return b.each("abs", determinant) if unsigned else determinant


def _inner_product(read: Reader, tree: Syntax) -> Node:
    parts = tree.parts[0].parts if tree.parts[0].kind == "list" else ()
    if len(parts) != 2:
        return read.opaque(tree)
    x, y = read(parts[0]), read(parts[1])
    read.fit(x + y, tree)
    x, y = read.shapes(x), read.shapes(y)
    if (x.is_complex or y.is_complex) and read.choices.either(
        "<.,.>", "linear on the right", "linear on the left"
    ).endswith("left"):
        x, y = y, x
    return b.adjoint(x) * y if x.cols == ONE else b.trace(b.adjoint(x) * y)


def _blocks(read: Reader, rows: list[tuple[Syntax, ...]], tree: Syntax) -> Node:
    if not rows or len({len(row) for row in rows}) > 1:
        raise tree.unreadable("the rows of this matrix differ in length")
    zero = tree.made("number", text="0")
    cells = [[term_or_zero(read, cell if cell.key else zero) for cell in row] for row in rows]
    return cells[0][0] if len(rows) == len(rows[0]) == 1 else read.fit(b.block(cells), tree)


def _accent(read: Reader, tree: Syntax) -> Node:
    (under,) = tree.parts
    if tree.text == r"\bar" and read.names.is_complex and not read.names.knows(tree):
        return b.conjugate(read(under))
    if name_of(tree):
        return symbols.read_name(read, tree)
    return calculus.dotted(read, tree) or read.opaque(tree)


READERS: dict[str, Read] = {
    "number": _number,
    "letter": symbols.read_name,
    "word": _word,
    "accent": _accent,
    "sub": scripts.read_subscript,
    "sup": scripts.read_superscript,
    "part": symbols.read_part,
    "sum": _sum,
    "minus": _minus,
    "product": _product,
    "infix": _infix,
    "frac": _fraction,
    "sqrt": _root,
    "group": _group,
    "matrix": lambda read, tree: _blocks(read, [row.parts for row in tree.parts], tree),
    "range": ranges.read_range,
    "function": functions.read_function,
    "call": functions.read_call,
    "mean": functions.read_mean,
    "derivative": calculus.read_derivative,
    "differential": calculus.read_differential,
}
