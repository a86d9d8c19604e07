"""What a name stands for: a symbol, a size, a constant, or an entry of another name."""

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import ONE, Size
from verify.read.latex.calculus import dotted, path
from verify.read.latex.commands import BOLD
from verify.read.latex.glossary import CONSTANTS
from verify.read.latex.names import is_capital, is_index, plain_name, script_items
from verify.read.latex.reader import Reader
from verify.read.latex.shapes import is_open, misfit
from verify.read.latex.syntax import (
    Syntax,
    bare,
    free_letters,
    letter_of,
)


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
    if names.moves_in_time(name) and (formula := read.definition(name)):
        return formula
    if name.key not in names.definitions or name.key in names.sizes:
        is_matrix = (space := names.set_of(name)) and space.kind == "sup"
        if (name.plain in read.indices and not is_matrix) or (
            name.key in names.sizes and not is_matrix
        ):
            return b.size(size) if (size := read.size(name)) is not None else read.symbol(name)
    if found := _constant(read, name) or dotted(read, name) or path(read, name):
        return found
    space = names.set_of(name)
    may_be_entry = name.key not in names.definitions and not (space and space.kind == "sup")
    if name.kind == "sub" and may_be_entry and (found := _entry_of_name(read, name)):
        return found
    if found := _mirrored(read, name):
        return found
    if not names.knows(name):
        if _is_loose_constant(read, name):
            read.doubts.append(f"{name.written} may stand for any constant")
        if (twin := names.twins.get(name.plain)) and "cal" not in name.key + twin.key:
            same = read.choices.either(name.key, twin.key, "a symbol of its own") == twin.key
            return read(twin) if same else read.symbol(name)
    return read.symbol(name)


def _is_loose_constant(read: Reader, name: Syntax) -> bool:
    if name.plain not in ("c", "C"):
        return name.plain.lower() in ("const", "constant", "cst", "cte")
    sums = (tree for tree in read.names.trees if tree.kind == "sum")
    return read.names.trees.count(name) == 1 and any(tree.parts[-1] == name for tree in sums)


def _constant(read: Reader, name: Syntax) -> Node | None:
    """I, 0, 1, e, pi and i, unless the author has another use for the letter."""
    base, *script = name.parts if name.kind == "sub" else [name]
    known, unknown = read.names.knows(name), read.shapes.unknown
    is_identity = base.plain in ("I", "Id", "id")
    if (is_identity or base.plain in CONSTANTS) and "cal" not in base.key:
        sides = script[0].parts if script and script[0].kind in ("infix", "list") else script
        sizes = [size for side in sides if (size := read.size(side)) is not None]
        if len(sizes) < len(sides) or len(sizes) > 2:
            sizes = []
        if space := read.names.declared.get(name.key):
            sizes = list(read.shape_in(space))
        if is_identity:
            other = sizes[1:] and (sizes[0] != sizes[1] or sizes[0] == ONE)
            read.identities[name] = sizes[0] if sizes else unknown()
            return None if other else b.identity(read.identities[name])
        rows, cols = [*sizes, unknown(), unknown()][:2]
        if base.plain == "0":
            return b.zeros(rows, cols)
        meaning = read.choices.guess(name.key, "a column of ones", "a matrix of ones")
        may_be_identity = "matrix" in meaning and len(sizes) < 2 and base.kind == "letter"
        if may_be_identity and read.choices.either(name.key, "all ones", "I") == "I":
            return b.identity(rows)
        return b.ones(rows, ONE if len(sizes) < 2 and "column" in meaning else cols)
    if known or script or read.names.is_vector_or_matrix(name):
        return None
    if name.plain == "e" and BOLD not in name.key and _is_eulers(read, name):
        return b.each("exp", b.number(1))
    if name.key == r"\pi":
        return Node("pi")
    if read.names.is_complex and name.plain in ("i", "j", r"\imath", r"\jmath"):
        return b.imaginary_unit()
    return None


def _is_eulers(read: Reader, e: Syntax) -> bool:
    trees = read.names.trees
    raised = any(
        t.kind == "sup" and t.parts[0] == e and t.parts[1] in read.names.exponents for t in trees
    )
    return raised or any(t.text == "log" and e in map(bare, t.parts) for t in trees)


def _mirrored(read: Reader, name: Syntax) -> Node | None:
    """The block S_21 beside S_12, where the whole may be symmetric."""
    if name.kind != "sub" or not is_capital(name) or name.key in read.names.definitions:
        return None
    base, script = name.parts
    indices = [index.key for index in indices_in(script)]
    if len(indices) != 2 or indices[0] <= indices[1]:
        return None
    for other in (t for t in read.names.trees if t.kind == "sub" and t.parts[0] == base):
        mirrors = [index.key for index in indices_in(other.parts[1])] == indices[::-1]
        if mirrors and other.key not in read.names.definitions:
            rare = "the transposes of those above it"
            return (
                read(other).T
                if read.choices.unlikely("blocks below the diagonal", "free", rare)
                else None
            )
    return None


def entry_of_member(read: Reader, name: Syntax) -> Node | None:
    """The entry j of the vector x^{(i)}, which is written x_j^{(i)}."""
    base, label = name.parts
    if base.kind != "sub" or not is_index(base.parts[1], read.names.letters):
        return None
    whole = name.with_parts(base.parts[0], label)
    if not (read.names.knows(whole) or whole.key in read.names.names) or BOLD in base.key:
        return None
    vector = read(whole)
    is_vector = ONE in vector.shape and not vector.is_scalar
    return entry(read, vector, base.parts[1:], name) if is_vector else None


def _entry_of_name(read: Reader, name: Syntax) -> Node | None:
    """x_i as an entry of x or of a bold x, and a_{ij} as one of A."""
    base, script = name.parts
    indices = indices_in(script)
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
    elif whole.key != base.key and read.names.knows(name) and not free_letters(script):
        meaning = read.choices.either(stem, *options[::-1])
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


def indices_in(script: Syntax) -> tuple[Syntax, ...]:
    if script.kind == "number" and len(script.text) == 2:
        return tuple(script.made("number", text=digit) for digit in script.text)
    return script_items(script)


def unit(read: Reader, length: Size, index: Syntax) -> Node:
    """The column of the identity that picks out an index. A sum over it covers the whole side."""
    ranges = {Size.of(plain_name(key)): ends for key, ends in read.indices.items()}
    first, last = ranges.get(read.whole(index), (ONE, None))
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
    if tree.text == "entry":
        vector = read.symbol(whole, (read.whole(count), ONE))
        return entry(read, vector, (index,), tree)
    matrix = read(whole) if tree.text == "column" else read(whole).T
    if not read.shapes.unify(matrix.cols, read.whole(count)):
        raise misfit(f"{whole.written} does not have {count.written} {tree.text}s", tree)
    column = matrix * unit(read, matrix.cols, index)
    return column if tree.text == "column" else column.T
