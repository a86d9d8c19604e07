"""Names, and what subscripts and superscripts do: entries, norms, powers and transposes."""

from fractions import Fraction
from functools import reduce

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import ONE, Size
from verify.read.latex.calculus import dotted, path
from verify.read.latex.commands import BOLD
from verify.read.latex.glossary import CONSTANTS
from verify.read.latex.names import is_capital, is_index, script_items
from verify.read.latex.reader import Reader
from verify.read.latex.shapes import is_open, misfit
from verify.read.latex.syntax import (
    TRANSPOSES,
    Syntax,
    bare,
    free_letters,
    is_label,
    items,
    letter_of,
    name_of,
)
from verify.read.powers import real_power, written_exp

MAX_EXPONENT = 100


def read_name(read: Reader, name: Syntax) -> Node:
    """A letter, with any accents and labels."""
    names = read.names
    stem, indices = names.stem_and_indices(name)
    if stem in names.functions and not read.is_inside(stem):
        parameters, body, _ = names.functions[stem]
        read.used.add(stem)
        values = {x.key: b.size(read.whole(i)) for x, i in zip(parameters, indices, strict=False)}
        with read.inside(stem, values if indices else read.arguments):
            return read(body)
    if name.key not in names.definitions or name.key in names.sizes:
        is_matrix = (space := names.set_of(name)) and space.kind == "sup"
        if (name.plain in read.indices and not is_matrix) or (
            name.key in names.sizes and not is_matrix
        ):
            return b.size(size) if (size := read.size(name)) is not None else read.symbol(name)
    if found := _constant(read, name) or dotted(read, name) or path(read, name):
        return found
    if not names.knows(name):
        if found := name.kind == "sub" and _entry_of_name(read, name):
            return found
        twins = (t for t in names.trees if t.plain == name.plain and t.key in names.atoms)
        if (twin := next(twins, None)) and "cal" not in name.key + twin.key:
            same = read.choices.either(name.key, twin.key, "a symbol of its own") == twin.key
            return read(twin) if same else read.symbol(name)
    return read.symbol(name)


def _constant(read: Reader, name: Syntax) -> Node | None:
    """I, 0, 1, e, pi and i, unless the author has another use for the letter."""
    base, *script = name.parts if name.kind == "sub" else [name]
    known, unknown = read.names.knows(name), read.shapes.unknown
    if base.plain in CONSTANTS and "cal" not in base.key:
        sides = script[0].parts if script and script[0].kind in ("infix", "list") else script
        sizes = [size for side in sides if (size := read.size(side)) is not None]
        if len(sizes) < len(sides) or len(sizes) > 2:
            sizes = []
        if space := read.names.declared.get(name.key):
            sizes = list(read.shape_in(space))
        if base.plain == "I":
            other = sizes[1:] and (sizes[0] != sizes[1] or sizes[0] == ONE)
            return None if other else b.identity(sizes[0] if sizes else unknown())
        rows, cols = [*sizes, unknown(), unknown()][:2]
        if base.plain == "0":
            return b.zeros(rows, cols)
        meaning = read.choices.guess(name.key, "a column of ones", "a matrix of ones")
        return b.ones(rows, ONE if len(sizes) < 2 and "column" in meaning else cols)
    if known or script:
        return None
    if name.key == r"\pi":
        return Node("pi")
    if read.names.is_complex and name.plain in ("i", "j", r"\imath", r"\jmath"):
        return b.imaginary_unit()
    return None


def _entry_of_name(read: Reader, name: Syntax) -> Node | None:
    """x_i as an entry of x or of a bold x, and a_{ij} as one of A."""
    base, script = name.parts
    indices = _indices(script)
    if not all(is_index(index, read.names.letters) for index in indices) or script.key == "0":
        return None
    letter = letter_of(base)
    spellings = [letter.plain] + [_capital(letter.plain)] * (len(indices) == 2)
    spellings += [f"{BOLD}{{{spelling}}}" for spelling in spellings]
    wholes = (_with_letter(base, spelling) for spelling in [letter.text, *spellings])
    whole = next((x for x in wholes if x.key in read.names.names or x.key in read.arguments), None)
    if whole is None:
        if base.plain == "e" and len(indices) == 1 and script.plain in ("i", "j"):
            return b.slot(read.shapes.unknown(proper=True), read.whole(script) - 1)
        if base.plain == r"\delta" and len(indices) == 2:
            raise name.unreadable("Kronecker's delta is not supported")
        return None
    matrix = read(whole)
    if matrix.is_scalar or (ONE in matrix.shape) != (len(indices) == 1):
        return None
    options = f"an entry of {whole.key}", "a symbol of its own"
    stem = read.names.stem_and_indices(name)[0]
    if BOLD in letter.key and len(indices) == 1:
        meaning = read.choices.guess(stem, *options[::-1])
    elif free_letters(script) & {*read.indices, "i", "j"} or whole.key != base.key:
        meaning = read.choices.guess(stem, *options)
    else:
        meaning = read.choices.either(stem, *options[::-1])
    return entry(read, matrix, indices, name) if meaning == options[0] else None


def _capital(letter: str) -> str:
    return "\\" + letter[1:].capitalize() if letter.startswith("\\") else letter.upper()


def _with_letter(name: Syntax, letter: str) -> Syntax:
    if not name.parts:
        return name.made("letter", text=letter)
    return name.with_parts(_with_letter(name.parts[0], letter), *name.parts[1:])


def _indices(script: Syntax) -> tuple[Syntax, ...]:
    if script.kind == "number" and len(script.text) == 2:
        return tuple(script.made("number", text=digit) for digit in script.text)
    return script_items(script)


def unit(read: Reader, length: Size, index: Syntax) -> Node:
    """The column of the identity that picks out an index. A sum over it covers the whole side."""
    first, last = read.indices.get(index.plain, (ONE, None))
    first = first if first.constant == 0 else ONE
    if last is not None and is_open(read.shapes.size(length), read.shapes.size(last)):
        read.shapes.unify(length, last - first + 1)
    if not (offset := read.whole(index) - first).at_least(0) and not offset.names:
        raise index.unreadable("entries are counted from 1")
    return b.slot(length, offset)


def entry(read: Reader, matrix: Node, indices: tuple[Syntax, ...], tree: Syntax) -> Node:
    if len(indices) == 1 and ONE in matrix.shape:
        column = matrix if matrix.cols == ONE else matrix.T
        return unit(read, column.rows, indices[0]).T * column
    if len(indices) != 2:
        raise misfit("the indices do not match the shape", tree)
    row, col = (unit(read, *pair) for pair in zip(matrix.shape, indices, strict=True))
    return b.mul([row.T, matrix, col])


def read_part(read: Reader, tree: Syntax) -> Node:
    """A row or a column of a matrix that is given by its rows or columns."""
    whole, index, count = tree.parts
    matrix = read(whole) if tree.text == "column" else read(whole).T
    if not read.shapes.unify(matrix.cols, read.whole(count)):
        raise misfit(f"{whole.written} does not have {count.written} {tree.text}s", tree)
    column = matrix * unit(read, matrix.cols, index)
    return column if tree.text == "column" else column.T


def read_subscript(read: Reader, tree: Syntax) -> Node:
    base, script = tree.parts
    if name_of(tree) or base.kind == "number":
        return read_name(read, tree)
    if base.kind == "group" and base.text == r"\|":
        return norm(read, read(base.parts[0]), script, tree)
    if base.kind == "group" and base.text == r"\langle" and len(items(base.parts[0])) == 2:
        if script.plain in ("F", "2"):
            return read(base)
        if is_capital(script) and (weight := _weight(read, script)):
            x, y = map(read, items(base.parts[0]))
            if not read.choices.either("<x,y>_M", "x'My", "y'Mx").startswith("x"):
                x, y = y, x
            return read.fit(b.mul([b.adjoint(x), weight, y]), tree)
    if not all(is_index(index, read.names.letters) for index in _indices(script)):
        raise script.unreadable(f"the subscript {script.written} is not understood")
    return entry(read, read(base), _indices(script), tree)


def _weight(read: Reader, script: Syntax) -> Node:
    """The matrix in the subscript of a norm, where authors may leave out its font."""
    twins = (t for t in read.names.trees if t.plain == script.plain and read.names.knows(t))
    return read(script if read.names.knows(script) else next(twins, script))


def norm(read: Reader, x: Node, script: Syntax | None, tree: Syntax) -> Node:
    mark, is_vector = script.plain if script else "", ONE in x.shape
    if mark in ("F", "Fro", "fro", "HS") or (is_vector and mark in ("", "2", r"\ell_{2}")):
        return b.norm(x)
    if not mark:
        norms = {"the Frobenius norm": b.norm, "the spectral norm": b.spectral}
        if x.is_square and read.choices.unlikely("||.||", "a norm", "a determinant"):
            return b.det(x)
        return norms[read.choices.either("||.|| of a matrix", *norms)](x)
    if mark in ("2", "op"):
        return (
            b.norm(x)
            if mark == "2" and read.choices.unlikely("||.||_2", "spectral", "Frobenius")
            else b.spectral(x)
        )
    if mark in ("*", "nuc") and not is_vector:
        return b.nuclear(x)
    if mark == "1" and is_vector:
        return b.mul([b.ones(x.rows).T, b.each("abs", x), b.ones(x.cols)])
    if script and x.cols == ONE and is_capital(script):
        weight = _weight(read, script)
        if read.choices.unlikely(f"||.||_{mark}", "weighted by it", "weighted by its inverse"):
            weight = read.fit(b.inverse(weight), tree)
        return b.sqrt(read.fit(b.mul([b.adjoint(x), weight, x]), tree))
    raise (script or tree).unreadable(f"the norm with the subscript {mark} is not supported")


def read_superscript(read: Reader, tree: Syntax) -> Node:
    base, script = tree.parts
    mark, names = script.plain, read.names
    named = bool(name_of(base)) or names.knows(base)
    if mark in ("+", r"\dagger") and (found := _pseudoinverse(read, tree, named)):
        return found
    if names.knows(tree) or (tree.key in names.definitions and mark != "'" and name_of(tree)):
        return read_name(read, tree)
    if mark in (*TRANSPOSES, "H") or (mark in ("*", r"\dagger") and names.is_complex):
        return _transposed(read, tree, named)
    if mark == "t" and names.transposes_with_t and not read(base).is_scalar:
        return read(base).T
    if mark == "*" and (base.key in names.names or not named or base.key.endswith("^{-}")):
        options = ["a name"] * (named and not base.key.endswith("^{-}")) + ["the adjoint"]
        ask = read.choices.either if is_capital(base) else read.choices.guess
        if ask(tree.key, *options) == "the adjoint":
            return _transposed(read, tree, named)
    if named and is_label(script):
        return read_name(read, tree)
    if base.plain == "e" and not names.knows(base) and mark != "2":
        return exponential(read, read(script), tree, of_entries=False)
    value = read(base)
    if named and is_index(script, names.letters) and script.kind not in ("number", "minus"):
        options = ["a power", "a label"]
        if not value.is_scalar and ONE in value.shape:
            options.remove("a power")
        meaning = read.choices.guess(f"the superscript of {letter_of(base).key}", *options)
        if meaning != "a power":
            return read.symbol(tree, value.shape)
    if base.kind == "function" and base.text in ("tr", "log") and mark == "-1":
        inside = base.with_parts(tree.with_parts(base.parts[0], script), *base.parts[1:])
        if "argument" in read.choices.either(
            tree.key, "the inverse of the argument", "a reciprocal"
        ):
            return read(inside)
    return power(read, value, script, tree)


def _pseudoinverse(read: Reader, tree: Syntax, named: bool) -> Node | None:
    """A^+ is a name if only that fits, or if A is not there."""
    base, script = tree.parts
    if script.plain != "+" and read.names.is_complex:
        options = "the adjoint", "the pseudo-inverse"
        return b.pinv(read(base)) if read.choices.either("†", *options) == options[1] else None
    if not named:
        return b.pinv(read(base))
    if read.names.knows(tree):
        if not (read.names.knows(base) and is_capital(base)):
            return None
        if read.shape_of(tree) != read.shape_of(base)[::-1]:
            return None
        is_name = read.choices.either(tree.key, "a pseudo-inverse", "a name") == "a name"
        return None if is_name else b.pinv(read(base))
    if script.plain == "+" and not (is_capital(base) and base.key in read.names.names):
        return None
    return b.pinv(read(base))


def _transposed(read: Reader, tree: Syntax, named: bool) -> Node:
    base, script = tree.parts
    mark = script.plain
    if base.kind == "sup" and base.parts[1].key == "-" and not read.names.knows(base):
        prior = name_of(base) and sum(t.key == base.key for t in read.names.trees) > sum(
            t.kind == "sup" and t.parts[0].key == base.key and t.parts[1].plain == mark
            for t in read.names.trees
        )
        value = read(base) if prior else read.fit(b.inverse(read(base.parts[0])), tree)
    else:
        value = read(base)
    if mark == "'" and named:
        options = ("a name",) if value.is_scalar else ("a transpose", "a name")
        if read.choices.guess(tree.key, *options, name=base.key) == "a name":
            if not read.names.knows(tree) and value.is_scalar:
                read.doubts.append(f"{tree.written} may be a derivative")
            return read.symbol(tree, value.shape)
    may_count = mark == "T" and script.key in read.names.sizes and value.is_square and named
    if may_count and (value.is_scalar or read.choices.unlikely("^T", "a transpose", "a power")):
        return power(read, value, script, tree)
    return value.T if mark in TRANSPOSES else b.adjoint(value)


def exponential(read: Reader, x: Node, tree: Syntax, of_entries: bool) -> Node:
    if ONE in x.shape or not (x.is_square or is_open(*x.shape)):
        return written_exp(x)
    options = ["the matrix exponential"] + ["of each entry"] * of_entries
    if read.choices.either("exp of a matrix", *options) == options[0]:
        return read.fit(b.expm(x), tree)
    return written_exp(x)


def power(read: Reader, base: Node, script: Syntax, tree: Syntax) -> Node:
    exponent, root = read.size(script), False
    if exponent is None and (exponent := _doubled(read, bare(script))) is not None:
        root = any(count % 2 for _, count in exponent.terms)
        exponent = exponent if root else Size.collect((x, k // 2) for x, k in exponent.terms)
    if exponent is None:
        if not base.is_scalar:
            raise misfit("a matrix's exponent must be a whole number, a half or a size", tree)
        return real_power(base, read.scalar(script, "an exponent"), script.kind == "minus")
    count = exponent.constant
    if count is not None and abs(count) > MAX_EXPONENT:
        raise script.unreadable(f"an exponent is larger than {MAX_EXPONENT}")
    if not root and count == 2 and base.form[:2] == ("each", "sqrt") and r"\|" in tree.key:
        return base.args[1]
    if (
        ONE in base.shape
        and not base.is_scalar
        and not is_open(*base.shape)
        and count
        and count > 1
    ):
        read.strain = f"{tree.written} is read as the power of each entry"
        return reduce(b.hadamard, [b.sqrt(base) if root else base] * count)
    if root:
        base = b.sqrt(base) if base.is_scalar else read.fit(b.sqrtm(base), tree)
    if (exponent * -1).at_least(1):
        base, exponent = read.fit(b.inverse(base), tree), exponent * -1
    return base if exponent == ONE else read.fit(b.power(base, exponent), tree)


def _doubled(read: Reader, exponent: Syntax) -> Size | None:
    """Twice an exponent such as -1/2, 0.5 or n/2."""
    if exponent.kind == "minus":
        return (size := _doubled(read, bare(exponent.parts[0]))) and size * -1
    if exponent.kind == "number" and len(exponent.text) < 10:
        twice = 2 * Fraction(exponent.text)
        return Size.of(int(twice)) if twice.denominator == 1 else None
    divides = exponent.kind == "frac" or (exponent.kind == "infix" and exponent.text == "/")
    return read.size(exponent.parts[0]) if divides and exponent.parts[1].key == "2" else None
