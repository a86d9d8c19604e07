"""Trees as JSON: `[op, argument, ...]`. Reading checks every argument and runs no code."""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from verify.language.errors import Malformed, Unsupported
from verify.language.node import FUNCTIONS, MAX_DEPTH, OPERATORS, Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import Size

MAX_NODES = 200_000
_FRACTION = re.compile(r"-?\d{1,4000}(/[1-9]\d{0,3999})?", re.ASCII)


def check_size(*trees: Node) -> None:
    """Refuse trees that would be too large once shared subtrees are written out."""
    count: dict[Node, int] = {}
    for node in subtrees(*trees):
        count[node] = 1 + sum(count[child] for child in node.children)
    if sum(count[tree] for tree in trees) > MAX_NODES:
        raise Unsupported(f"the statement has more than {MAX_NODES:,} nodes")


def tree_to_json(node: Node) -> list[Any]:
    return node_to_json(node, tree_to_json)


def tree_from_json(data: Any, kind: str = "statement", depth: int = 0) -> Node:
    if depth > MAX_DEPTH:
        raise Malformed(f"a tree is nested more than {MAX_DEPTH} deep")
    node = node_from_json(data, lambda child, its_kind: tree_from_json(child, its_kind, depth + 1))
    return of_kind(node, kind)


def proposition_to_json(proposition: Proposition) -> dict[str, Any]:
    conclusion, *hypotheses = map(tree_to_json, proposition.statements)
    return {"conclusion": conclusion, "hypotheses": hypotheses}


def proposition_from_json(data: Any) -> Proposition:
    match data:
        case {"conclusion": conclusion, "hypotheses": list(hypotheses)}:
            return Proposition(tree_from_json(conclusion), tuple(map(tree_from_json, hypotheses)))
    raise Malformed("a statement needs a conclusion and a list of hypotheses")


def node_to_json(node: Node, write_child: Callable[[Node], Any]) -> list[Any]:
    def write(arg: Any) -> Any:
        if isinstance(arg, Node):
            return write_child(arg)
        if isinstance(arg, Size):
            return size_to_json(arg)
        return str(arg) if isinstance(arg, Fraction) else arg

    return [node.op, *map(write, node.args)]


def node_from_json(data: Any, read_child: Callable[[Any, str], Node]) -> Node:
    match data:
        case [str(op), *args] if op in OPERATORS:
            kinds = OPERATORS[op].argument_kinds(len(args))
            if len(kinds) == len(args):
                pairs = zip(args, kinds, strict=True)
                return Node(op, *(_read_argument(arg, kind, read_child) for arg, kind in pairs))
    raise Malformed(f"not a node: {data!r:.80}")


def of_kind(node: Node, kind: str) -> Node:
    if node.operator.kind != kind:
        raise Malformed(f"a {kind} was expected, and not {node.op}")
    return node


def _read_argument(data: Any, kind: str, read_child: Callable[[Any, str], Node]) -> Any:
    match kind, data:
        case "term" | "statement", _:
            return read_child(data, kind)
        case "size" | "dimension", _:
            return size_from_json(data)
        case "fraction", str() if _FRACTION.fullmatch(data):
            return Fraction(data)
        case "name", str() if data:
            return data
        case "function", str() if data in FUNCTIONS:
            return data
        case "count", int() if data >= 0:
            return int(data)
    raise Malformed(f"not a {kind}: {data!r:.80}")


def size_to_json(size: Size) -> Any:
    """An integer, a name, or a list of terms `[coefficient, name, ...]`."""
    match size.terms:
        case (((name,), 1),):
            return name
    terms = [[count, *names] for names, count in size.terms]
    return terms if size.constant is None else size.constant


def size_from_json(data: Any) -> Size:
    if isinstance(data, int | str):
        return Size.of(data)
    if isinstance(data, list) and all(map(_is_size_term, data)):
        return Size.collect((tuple(names), count) for count, *names in data)
    raise Malformed(f"not a size: {data!r:.80}")


def _is_size_term(term: Any) -> bool:
    match term:
        case [int(), *names]:
            return len(names) <= 8 and all(isinstance(name, str) for name in names)
    return False
