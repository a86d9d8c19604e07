"""Runs with dots, such as `x_1 + \\dots + x_n`, as ranges. Only the two ends say what is meant."""

from collections.abc import Sequence

from verify.read.latex.syntax import Syntax, bare, items, substituted

INDEX = "ι"  # noqa: RUF001 (an index that no formula has: a typed iota becomes its command)


def is_dots(tree: Syntax) -> bool:
    return tree.key == r"\dots"


def as_run(parts: Sequence[Syntax]) -> tuple[Syntax, ...] | None:
    """The general item, the index and its two ends, if the parts are a run with dots."""
    places = [place for place, part in enumerate(parts) if is_dots(part)]
    if len(places) != 1 or places[0] in (0, len(parts) - 1):
        return None
    index, ends = parts[0].made("letter", text=INDEX), set()

    def general(first: Syntax, last: Syntax, in_script: bool) -> Syntax:
        if first == last:
            return first
        alike = (first.kind, first.text, len(first.parts)) == (
            last.kind,
            last.text,
            len(last.parts),
        )
        if not alike or not first.parts:
            ends.add((first, last) if in_script and first.kind == "number" else (index, index))
            return index
        pairs = enumerate(zip(first.parts, last.parts, strict=True))
        scripted = first.kind in ("sub", "sup")
        return first.with_parts(
            *(general(*p, in_script or (scripted and k == 1)) for k, p in pairs)
        )

    item = general(parts[0], parts[-1], False)
    if not ends:
        return (item, index) if len(set(parts)) == 2 else None
    (first, last), *others = ends
    if others or not first.text.isdigit():
        return None
    for step, part in enumerate(parts[: places[0]]):
        if part != substituted(
            item, {INDEX: first.made("number", text=str(int(first.text) + step))}
        ):
            return None
    return (item, index, first, last) if len(parts) - places[0] < 4 else None


def with_ranges(tree: Syntax) -> Syntax:
    """The tree with each run as a range: a sum, or a `row` or `column` of its items."""
    tree = tree.with_parts(*map(with_ranges, tree.parts)) if tree.parts else tree
    kind, parts = "", tree.parts
    if tree.kind == "sum":
        kind = r"\sum"
    elif tree.kind == "group" and tree.text in "([" and parts[0].kind == "list":
        kind, parts = "row" if parts[0].text == "," else "column", items(tree)
    elif tree.kind == "matrix" and len(parts) == 1:
        kind, parts = "row", parts[0].parts
    elif tree.kind == "matrix" and all(len(row.parts) == 1 for row in parts):
        kind, parts = "column", tuple(bare(row.parts[0]) for row in parts)
    run = as_run(parts) if kind else None
    if not run or (kind == r"\sum" and len(run) == 2):
        return tree
    return tree.made("range", *run, text=kind)
