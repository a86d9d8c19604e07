"""The small slips that authors make, as changes to a tree. Each change is its own repair."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations, product

from verify.language import build as b
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.indices import (
    BINDERS,
    as_written,
    count_of,
    has_indices,
    is_bound,
    is_closed,
    over,
)
from verify.language.node import DERIVATIVES, STATEMENTS, Node, subtrees

Slip = tuple[str, Node]
_Kind = Callable[[Node, bool], Iterator[Slip]]
FACTORS = (Fraction(2), Fraction(1, 2))


def slips(statement: Node, hypotheses: Sequence[Node] = ()) -> Iterator[Slip]:
    """Each well-shaped statement one slip away, right sides first, with the change in words."""
    symbols = [node for node in subtrees(statement, *hypotheses) if node.op == "symbol"]
    sizes = {h.args[0] for h in hypotheses if h.op == "equal" and h.args[1].op == "size"}
    symbols = [symbol for symbol in symbols if symbol not in sizes]
    seen = {statement}
    for change, tree in _changes(statement, symbols):
        if tree not in seen and _fits(tree):
            seen.add(tree)
            yield change, tree


def _changes(statement: Node, symbols: list[Node]) -> Iterator[Slip]:
    """The commonest kinds of slip come first."""
    scalars = [node for node in subtrees(statement) if node.op == "symbol" and node.is_scalar]
    if statement.is_complex:
        if changed := {n: b.adjoint(*n.args) for n in subtrees(statement) if n.op == "transpose"}:
            yield "write the adjoint for the transpose throughout", statement.replace(changed)
        yield from _in_one_place(statement, _sign, is_term=True)
        yield from _in_one_place(statement, _conjugation, is_term=True)
    if has_indices(statement):
        yield from _in_one_place(statement, _off_by_one, is_term=True)
    for kind in (_sign, _factor, _transpose, _order, _root, _inverse, _scale_by(scalars)):
        yield from _in_one_place(statement, kind, is_term=True)
    for node in filter(is_closed, subtrees(statement)):
        for kind in (_transpose, _order, _root, _inverse):
            for change, new in () if node.op in STATEMENTS else kind(node, False):
                yield f"{change} throughout", statement.replace({node: new})
    for kind in (_fraction, _exponents):
        yield from _in_one_place(statement, kind, is_term=True)
    yield from _other_symbols(statement, symbols)
    if statement.op == "equal":
        for kind in (_power, _another_of(symbols), _missing_factor(statement)):
            yield from _in_one_place(statement, kind, is_term=True)


def _in_one_place(node: Node, kind: _Kind, is_term: bool) -> Iterator[Slip]:
    """`is_term` says that the node is a whole side, or one term of a sum."""
    if node.op not in STATEMENTS:
        yield from kind(node, is_term)
    if node.op in BINDERS:
        index, body = as_written(node)
        for change, new in _in_one_place(body, kind, is_term=False):
            yield change, over(node.op, index, node.args[1], node.args[2], new)
        return
    for place in reversed(range(len(node.args))):
        child = node.args[place]
        if isinstance(child, Node) and not (node.op in DERIVATIVES and place):
            whole = node.op in ("add", "block") or node.op in STATEMENTS
            for change, new in _in_one_place(child, kind, whole):
                yield change, Node(node.op, *node.args[:place], new, *node.args[place + 1 :])


def _off_by_one(node: Node, is_term: bool) -> Iterator[Slip]:
    """Move a range's end, an index, an exponent or a count by one, or supply a missing count."""
    for step in (-1, 1):
        match node.form:
            case "sum" | "product" as op, _, first, last, _:
                index, body = as_written(node)
                yield f"end {node} at {last + step}", over(op, index, first, last + step, body)
                yield f"start {node} at {first + step}", over(op, index, first + step, last, body)
            case "member" | "power" | "size", *_, k if node.op == "member" or k.names:
                new = Node(*node.form[:-1], k + step)
                yield f"write {new} for {node}", new
    counts = {count_of(part) for part in subtrees(node) if part.op == "sum" and is_term}
    for count in sorted(count for count in counts if count.at_least(1) and not is_bound(count)):
        yield f"multiply {node} by {count}", b.size(count) * node
        yield f"divide {node} by {count}", b.inverse(b.size(count)) * node


def _sign(node: Node, is_term: bool) -> Iterator[Slip]:
    if is_term and node.op != "zeros":
        yield f"change the sign of {node}", times(Fraction(-1), node)


def _factor(node: Node, is_term: bool) -> Iterator[Slip]:
    if is_term and node.op != "zeros":
        for factor in FACTORS:
            yield f"multiply {node} by the factor {factor}", times(factor, node)


def _scale_by(scalars: list[Node]) -> _Kind:
    def scale(node: Node, is_term: bool) -> Iterator[Slip]:
        for scalar in scalars if is_term and node.op != "zeros" else ():
            yield f"multiply {node} by the factor {scalar}", scalar * node
            yield f"divide {node} by the factor {scalar}", b.inverse(scalar) * node

    return scale


def _transpose(node: Node, is_term: bool) -> Iterator[Slip]:
    if node.op == "transpose":
        yield f"remove the transpose from {node}", node.args[0]
    elif node.is_square and not node.is_scalar and node.op not in ("identity", "zeros"):
        yield f"transpose {node}", node.T


def _conjugation(node: Node, is_term: bool) -> Iterator[Slip]:
    if not (node.is_complex and node.children):
        return
    if node.op == "transpose":
        yield f"write the adjoint for the transpose in {node}", b.adjoint(*node.args)
    elif node.op == "adjoint":
        yield f"write the transpose for the adjoint in {node}", node.args[0].T
    elif node.op == "conjugate":
        yield f"remove the conjugate from {node}", node.args[0]
    else:
        yield f"conjugate {node}", b.conjugate(node)
    if is_term and node.is_scalar and node.op not in ("re", "im", "norm"):
        yield f"take the modulus of {node}", b.each("abs", node)
        yield f"take the real part of {node}", b.real_part(node)


def _order(node: Node, is_term: bool) -> Iterator[Slip]:
    if node.op != "mul" and node.operator.is_product and not node.operator.commutative:
        yield f"reverse the order in {node}", Node(node.op, *node.children[::-1])
    if node.op != "mul":
        return
    scalars = [factor for factor in node.children if factor.is_scalar]
    word = [factor for factor in node.children if not factor.is_scalar]
    if len(word) > 1:
        yield f"reverse the order in {node}", b.mul(scalars + word[::-1])
    for i in range(len(word) - 1):
        swapped = [*word[:i], word[i + 1], word[i], *word[i + 2 :]]
        yield f"swap the order of {word[i]} and {word[i + 1]}", b.mul(scalars + swapped)
    for i in range(1, len(word)):
        yield f"rotate the order in {node}", b.mul(scalars + word[i:] + word[:i])


def _root(node: Node, is_term: bool) -> Iterator[Slip]:
    if node.op == "each" and node.args[0] == "sqrt":
        yield f"remove the square root from {node}", node.args[1]
    elif node.is_scalar and node.children:
        yield f"take the square root of {node}", b.sqrt(node)
        if node.op in ("norm", "spectral"):
            yield f"square {node}", b.power(node, 2)


def _inverse(node: Node, is_term: bool) -> Iterator[Slip]:
    if node.op == "inverse":
        yield f"remove the inverse from {node}", node.args[0]
    elif node.op in ("symbol", "complex") and node.is_square:
        yield f"invert {node}", b.inverse(node)


def _fraction(node: Node, is_term: bool) -> Iterator[Slip]:
    """A scalar factor too many, or a quotient upside down."""
    factors = list(node.children) if node.op == "mul" else []
    scalars = [i for i, factor in enumerate(factors) if factor.is_scalar and factor.op != "number"]
    for i in scalars:
        yield f"remove the factor {factors[i]} from {node}", b.mul(factors[:i] + factors[i + 1 :])
    for i, j in permutations(scalars, 2):
        if factors[j].op == "inverse" != factors[i].op:
            above, below, turned = factors[i], factors[j].args[0], list(factors)
            turned[i], turned[j] = below, b.inverse(above)
            yield f"divide {below} by {above}, and not the other way", b.mul(turned)


def _exponents(node: Node, is_term: bool) -> Iterator[Slip]:
    factors = node.children if node.op == "mul" else ()
    for i, j in combinations([i for i, factor in enumerate(factors) if factor.op == "power"], 2):
        (x, p), (y, q), swapped = factors[i].args, factors[j].args, list(factors)
        swapped[i], swapped[j] = b.power(x, q), b.power(y, p)
        yield f"swap the exponents of {factors[i]} and {factors[j]}", b.mul(swapped)


def _power(node: Node, is_term: bool) -> Iterator[Slip]:
    if node.op == "power":
        yield f"remove the exponent from {node}", node.args[0]
        yield f"change the sign of the exponent in {node}", b.inverse(node)
    elif node.is_scalar and node.op not in ("number", "mul"):
        yield f"square {node}", b.power(node, 2)


def _another_of(symbols: list[Node]) -> _Kind:
    def exchange(node: Node, is_term: bool) -> Iterator[Slip]:
        for other in symbols if node.op == "symbol" else ():
            if other.shape == node.shape:
                yield f"write {other} for {node} in one place", other

    return exchange


def _missing_factor(statement: Node) -> _Kind:
    """A square matrix that stands on both sides has dropped out of one product."""
    left, right = (set(subtrees(side)) for side in statement.children)
    shared = (n for n in subtrees(statement) if n in left and n in right and is_closed(n))
    square = [
        n for n in shared if n.op in ("symbol", "inverse") and n.is_square and not n.is_scalar
    ]

    def insert(node: Node, is_term: bool) -> Iterator[Slip]:
        factors = node.children if node.op == "mul" else ()
        for factor, place in product(square if factors else (), range(len(factors) + 1)):
            new = b.mul([*factors[:place], factor, *factors[place:]])
            yield f"write {new} for {node}", new

    return insert


def _other_symbols(statement: Node, symbols: list[Node]) -> Iterator[Slip]:
    """The wrong letter, on one side. On both, it would only give a special case."""
    if statement.op not in ("equal", "le", "lt"):
        return
    for place, name in ((1, "right"), (0, "left")):
        side, sides = statement.args[place], list(statement.args)
        variables = {node.args[1] for node in subtrees(side) if node.op in DERIVATIVES}
        present = set(subtrees(side)) - variables
        for old, new in permutations(symbols, 2):
            if old in present and old.shape == new.shape:
                sides[place] = side.replace({old: new})
                yield f"write {new} for {old} on the {name} side", Node(statement.op, *sides)


def times(factor: Fraction, node: Node) -> Node:
    """The product, with the factor merged into a number that is already there."""
    factors = list(node.children) if node.op == "mul" else [node]
    if factors[0].op == "number":
        factor *= factors.pop(0).args[0]
    return b.mul(factors if factor == 1 else [b.number(factor), *factors])


def _fits(tree: Node) -> bool:
    try:
        return bool(tree.shape)
    except (ShapeMismatch, Unsupported):
        return False
