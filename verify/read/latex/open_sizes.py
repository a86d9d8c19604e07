"""The sizes that are still unknown once a formula is read."""

from collections.abc import Iterator

from verify.language.node import NAMED, Node, subtrees
from verify.language.sizes import ONE, Size
from verify.read.latex.names import plain_name
from verify.read.latex.reader import Reader
from verify.read.latex.shapes import is_open

_SIZE_NAMES = "nmpqrd"
_COUNTS = frozenset("nmpdNMD")  # the letters that authors use, unsaid, for the side of a matrix


def settle(read: Reader, trees: list[Node], may_choose: bool = True) -> bool:
    """Name each size that is still unknown. True if one takes a letter from the formulas."""
    shapes = read.shapes

    def unknown(nodes: Iterator[Node] | list[Node]) -> list[str]:
        sizes = (arg for node in nodes for arg in shapes(node).args if isinstance(arg, Size))
        return list(dict.fromkeys(x for size in sizes for x in size.names if x.startswith("?")))

    trees = list(map(shapes, trees))
    nodes = list(subtrees(*trees))
    symbols = [node for node in nodes if node.op in NAMED]
    sides = dict.fromkeys(
        side for node in symbols for side in node.args[-3:] if isinstance(side, Size)
    )
    taken = {plain_name(key) for key in read.names.names | read.names.sizes | read.names.bound}
    fresh = (x for x in (*_SIZE_NAMES, *(f"n_{k}" for k in range(1, 10_000))) if x not in taken)
    stated = {name for side in sides for name in side.names}
    counted = (node.args[-1] for node in nodes if node.op in ("size", "power", "identity"))
    letters = sorted({name for size in counted for name in size.names} & _COUNTS)
    counts = [letter for letter in letters if letter not in stated]
    for name in unknown(symbols):
        free = [x for x in counts if Size.of(x) not in shapes.values.values()] if may_choose else []
        own = "a size of its own"
        meaning = read.choices.either(f"size {name[1:]}", *free, own) if free else own
        shapes.values[name] = Size.of(next(fresh) if meaning == own else meaning)
    lasts = [node.args[2] for node in nodes if node.op == "sum" and not is_open(node.args[2])]
    for last in map(shapes.size, read.open_ranges.values()):
        if is_open(last):
            lasts = lasts or list(map(Size.of, letters)) or [Size.of(next(fresh))]
            shapes.unify(last, _one_of(read, "the end of a sum", lasts, may_choose))
    options = [side for side in dict.fromkeys(map(shapes.size, sides)) if side != ONE]
    for name in unknown([node for node in nodes if node.op != "zeros"]):
        options = options or [Size.of(next(fresh))]
        shapes.values[name] = _one_of(read, "the size of I or 1", options, may_choose)
    for name in unknown(nodes):
        shapes.values[name] = ONE
    return any(Size.of(letter) in shapes.values.values() for letter in counts)


def _one_of(read: Reader, subject: str, sizes: list[Size], may_choose: bool) -> Size:
    options = {str(size): size for size in sizes}
    return options[read.choices.either(subject, *options)] if may_choose else sizes[0]
