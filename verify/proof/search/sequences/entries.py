"""Terms of a sum over rows, columns or entries, written with one unit vector e that moves."""

from functools import reduce

from verify.language import build as b
from verify.language.indices import count_of, free_names
from verify.language.node import Node, subtrees
from verify.language.sizes import Size
from verify.proof.search.algebra import transpose_of


def on_entries(
    weights: list[Node], chains: list[list[Node]], main: list[Node], S: Node
) -> tuple[list[Node], list[list[Node]]] | None:
    """Regroup a term in which only a unit vector e moves, as one weight e'u and two uses of e."""
    name, n = S.args[0], count_of(S)
    if not n.at_least(1):
        return None
    e = b.slot(n, Size.of(name) - 1)
    factors = [x for chain in (*chains, main) for x in chain if name in free_names(x)]
    if any(x not in (e, e.T) for x in factors) or (len(factors) <= 2 and not weights):
        return None
    kept, spare = list[list[Node]](), 2 - sum(x in (e, e.T) for x in main)
    columns = [as_column(weight, e) for weight in weights]
    for chain in sorted(chains, key=lambda chain: (-sum(x in (e, e.T) for x in chain), str(chain))):
        if (used := sum(x in (e, e.T) for x in chain)) <= spare:
            kept, spare = [*kept, chain], spare - used
        else:
            columns.append(as_column(b.mul(chain), e))
    if None in columns:
        return None
    weight = e.T * reduce(b.hadamard, sorted(filter(None, columns), key=str))
    return [weight], kept + [[b.ones(n).T, e]] * spare


def as_column(scalar: Node, e: Node) -> Node | None:
    """The u for which the scalar is e'u."""
    if e not in subtrees(scalar):
        return scalar * b.ones(e.rows) if not _shares_index(scalar, e) else None
    if scalar.op in ("trace", "transpose") and scalar.args[0].is_scalar:
        return as_column(scalar.args[0], e)
    if scalar.op == "mul" and not all(factor.is_scalar for factor in scalar.args):
        return _chain_column(scalar, e)
    parts = [as_column(child, e) if child.is_scalar else None for child in scalar.children]
    if len(columns := [part for part in parts if part]) < len(parts):
        return None
    match scalar.form:
        case "add", *_:
            return b.add(columns)
        case "mul", *_:
            return reduce(b.hadamard, columns)
        case "power", _, k if k.constant in range(1, 9):
            return reduce(b.hadamard, columns * k.constant)
        case "inverse", _:
            return b.each("reciprocal", columns[0])
        case "each" | "apply", *_:
            return scalar.with_children(lambda _: columns[0])
    return None


def _shares_index(term: Node, e: Node) -> bool:
    return not free_names(term).isdisjoint(e.args[1].names)


def _chain_column(product: Node, e: Node) -> Node | None:
    def flat(node: Node) -> list[Node]:
        if node.op == "mul":
            return [factor for child in node.args for factor in flat(child)]
        if node.op == "transpose" and node.args[0].op == "mul":
            return [transpose_of(factor) for factor in reversed(flat(node.args[0]))]
        return [node]

    factors = [factor for factor in flat(product) if not factor.is_scalar]
    scalars = [as_column(factor, e) for factor in flat(product) if factor.is_scalar]
    inner = factors[factors[0] is e.T : len(factors) - (factors[-1] is e)]
    if None in scalars or len(inner) == len(factors) or any(_shares_index(x, e) for x in inner):
        return None
    middle = b.mul(inner or [b.identity(e.rows)])
    both = len(inner) == len(factors) - 2
    column = b.diagonal(middle) if both else middle if factors[0] is e.T else middle.T
    return reduce(b.hadamard, [column, *filter(None, scalars)])
