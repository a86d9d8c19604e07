"""What subscripts and superscripts do: norms, entries, powers and transposes."""

from fractions import Fraction
from functools import reduce

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.sizes import ONE, Size
from verify.read.latex.names import is_capital, is_index
from verify.read.latex.reader import Reader
from verify.read.latex.shapes import is_open, misfit
from verify.read.latex.symbols import entry, entry_of_member, indices_in, read_name
from verify.read.latex.syntax import (
    TRANSPOSES,
    Syntax,
    bare,
    is_label,
    items,
    letter_of,
    name_of,
)
from verify.read.powers import real_power, written_exp

MAX_EXPONENT = 100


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
    if not all(is_index(index, read.names.letters) for index in indices_in(script)):
        return read.opaque(tree)
    return entry(read, read(base), indices_in(script), tree)


def _weight(read: Reader, script: Syntax) -> Node:
    """The matrix in the subscript of a norm, where authors may leave out its font."""
    return read(read.names.with_font(script))


def norm(read: Reader, x: Node, script: Syntax | None, tree: Syntax) -> Node:
    mark, is_vector = script.plain if script else "", ONE in x.shape
    if mark in ("F", "Fro", "fro", "HS") or (is_vector and mark in ("", "2", r"\ell_{2}")):
        return b.norm(x)
    if not mark:
        norms = {"the Frobenius norm": b.norm, "the spectral norm": b.spectral}
        logged = any(
            t.text == "log" and bare(t.parts[0]).text == r"\|" for t in read.names.trees if t.parts
        )
        if x.is_square and logged and read.choices.either("||.||", "a norm", "det") == "det":
            return b.det(x)
        if x.is_square and not logged and read.choices.unlikely("||.||", "a norm", "a determinant"):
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
        return entry_of_member(read, tree) or read_name(read, tree)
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
    if base.kind == "function" and base.text in ("tr", "log"):
        inside = base.with_parts(tree.with_parts(base.parts[0], script), *base.parts[1:])
        options = ["a power of the value", "a power of the argument"]
        if mark == "-1":
            if read.choices.either(tree.key, *options[::-1]) == options[1]:
                return read(inside)
        elif not name_of(bare(base.parts[0])) and read.choices.unlikely(tree.key, *options):
            return read(inside)
    return power(read, value, script, tree)


def _pseudoinverse(read: Reader, tree: Syntax, named: bool) -> Node | None:
    """A^+ is a name if only that fits, or if A is not there."""
    base, script = tree.parts
    if script.plain != "+" and read.names.is_complex:
        options = "the adjoint", "the pseudo-inverse"
        return b.pinv(read(base)) if read.choices.either("†", *options) == options[1] else None
    if script.plain != "+" and read.choices.unlikely("†", "the pseudo-inverse", "the adjoint"):
        return None if read.names.knows(tree) else read(base).T
    if not named:
        if script.plain == "+" and ONE in read(base).shape:
            raise tree.unreadable("this may be a positive part: write max(x, 0) or pinv(x)")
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
            differentiates = any(t.kind == "operator" for t in read.names.trees)
            if not read.names.knows(tree) and (value.is_scalar or differentiates):
                read.doubts.append(f"{tree.written} may be a derivative")
            return read.symbol(tree, value.shape)
    if mark == "'" and not named and all(node.is_scalar for node in subtrees(value)):
        raise tree.unreadable("a prime on a formula may be a derivative: write d/dx")
    may_count = mark == "T" and script.key in read.names.sizes and value.is_square and named
    if may_count and (value.is_scalar or read.choices.unlikely("^T", "a transpose", "a power")):
        return power(read, value, script, tree)
    conjugates = mark == "*" and value.is_complex and ONE not in value.shape
    if conjugates and read.choices.unlikely("*", "the adjoint", "the conjugate"):
        return b.conjugate(value)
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
