"""Sums and products over an index, and rows and columns that are written with dots."""

from functools import reduce

from verify.language import build as b
from verify.language.indices import free_names, over, unused
from verify.language.node import Node
from verify.language.sizes import ONE, ZERO, Size
from verify.read.latex.names import plain_name
from verify.read.latex.reader import Reader
from verify.read.latex.syntax import Syntax, bare, free_letters

INFINITY = "∞"


def ends(read: Reader, index: str, written: tuple[Syntax, ...]) -> tuple[Size, Size]:
    """The ends of a range. One that runs to infinity is read as any finite one."""
    if not written and index in read.names.counters:
        written = read.names.counters[index][1:]
    if not written:
        firsts = {
            r.parts[2].key for r in read.names.ranges if r.parts[2:] and r.parts[1].key == index
        }
        return ZERO if firsts == {"0"} else ONE, read.open_ranges.setdefault(
            index, read.shapes.unknown()
        )
    if len(written) != 2:
        raise written[0].unreadable("this range needs two ends")
    if written[1].key == r"\infty":
        read.doubts += ["an infinite sum is read as any finite one"] * (not read.names.sums_end)
        return read.whole(written[0]), Size.of(INFINITY)
    return read.whole(written[0]), read.whole(written[1])


def read_range(read: Reader, tree: Syntax) -> Node:
    term, index, *written = tree.parts
    if tree.text in ("row", "column") and not written:  # the same item throughout
        length = read.shapes.unknown(proper=True)
        ones = b.ones(length) if tree.text == "column" else b.ones(length).T
        return ones if term.key == "1" else read.scalar(term, "a repeated item") * ones
    first, last = ends(read, index.key, tuple(written))
    before, label = (read.indices, read.arguments), plain_name(index.key)
    if read.arguments:  # which may hold the same letter, and this range must not bind that
        label = unused(label, *read.arguments.values())
        read.arguments = read.arguments | {index.key: b.size(label)}
    read.indices = read.indices | {index.key: (first, last), label: (first, last)}
    try:
        body = read(term)
    finally:
        read.indices, read.arguments = before
    if tree.text == r"\prod":
        loose = bare(term) is term and term.kind == "product"
        if loose and index.key not in free_letters(term.parts[-1]):
            read.doubts.append(f"{term.parts[-1].written} may stand outside the product")
        read.fit(b.trace(body), tree)
        return over("product", label, first, last, read.shapes(body))
    if tree.text != r"\sum" and (whole := _as_column(read.shapes(body), label, last - first + 1)):
        return whole if tree.text == "column" else whole.T
    if tree.text != r"\sum":
        place = b.slot(last - first + 1, Size.of(label) - first)
        column = body if tree.text == "row" else body.T
        if column.cols != ONE:
            raise tree.unreadable("a run of blocks is not supported")
        body = column * place.T if tree.text == "row" else place * body
    return over("sum", label, first, last, body)


def _as_column(entry: Node, index: str, length: Size) -> Node | None:
    """The column with this entry at each index, if it is a function of vectors' entries."""
    if not entry.is_scalar:
        return None
    if index not in free_names(entry):
        return entry * b.ones(length)
    match entry.form:
        case "mul", row, vector if row is b.slot(length, Size.of(index) - 1).T:
            return None if index in free_names(vector) else vector
    parts = [column for x in entry.children if (column := _as_column(x, index, length))]
    if len(parts) < len(entry.children):
        return None
    match entry.form:
        case "power", _, exponent if exponent.constant:
            return reduce(b.hadamard, parts * exponent.constant)
        case "inverse", _:
            return b.each("reciprocal", *parts)
        case "each", name, _:
            return b.each(name, *parts)
        case "add" | "mul", *_:
            return b.add(parts) if entry.op == "add" else reduce(b.hadamard, parts)
    return None
