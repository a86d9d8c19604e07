"""What `gradient` and `rate` nodes mean: differentials of trees, and their adjoints."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import Node, is_random, subtrees
from verify.language.signatures import block_sizes
from verify.language.sizes import ZERO, Size


class _NoAdjoint(Exception):
    pass


def without_derivatives(tree: Node) -> Node:
    """The same tree with rates and gradients worked out, innermost first.

    A gradient that no formula expresses, such as one through a Kronecker product, stays.
    """
    done: dict[Node, Node] = {}
    for node in subtrees(tree):
        new = node.with_children(done.__getitem__)
        if new.op == "rate":
            new = rate(*new.children)
        elif new.op == "gradient":
            with suppress(_NoAdjoint):
                new = gradient(*new.children)
        done[node] = new
    return done[tree]


def rate(term: Node, variable: Node) -> Node:
    return differential(term, variable, b.number(1))


def differential(term: Node, variable: Node, direction: Node) -> Node:
    """The derivative of `term` as `variable` moves along `direction`."""
    if variable.op not in ("symbol", "time"):
        raise Unsupported(f"a derivative by {variable}, which is not a symbol")
    moving = _containing(term, variable)

    @cache
    def d(node: Node) -> Node:
        if node not in moving:
            return b.zeros(*node.shape)
        return direction if node is variable else _chain_rule(node, d, moving)

    return d(term)


def _containing(tree: Node, leaf: Node) -> dict[Node, None]:
    """The subtrees in which `leaf` appears, children first."""
    found = {leaf: None}
    for node in subtrees(tree):
        if any(child in found for child in node.children):
            found[node] = None
    return found


def _chain_rule(node: Node, d: Callable[[Node], Node], moving: dict[Node, None]) -> Node:
    parts, inner = node.children, node.children[0]
    match node.form:
        case "trace", _ if inner.op == "expm":
            return b.trace(inner * d(inner.args[0]))
        case "trace", _ if inner.op == "power" and inner.args[1] != ZERO:
            return b.trace(_power_slope(*inner.args) * d(inner.args[0]))
        case "expect", _ if _may_jump(inner, moving):
            raise Unsupported(f"the derivative of the mean of {inner}, which may jump")
        case "transpose" | "trace" | "vec" | "unvec" | "diag" | "expect" | "block", *_:
            return node.with_children(d)
        case "add", *_:
            return b.add(d(part) for part in parts if part in moving)
        case "mul" | "kron" | "hadamard", *_:
            return b.add(
                Node(node.op, *parts[:i], d(part), *parts[i + 1 :])
                for i, part in enumerate(parts)
                if part in moving
            )
        case "inverse", _:
            return b.mul([b.number(-1), node, d(inner), node])
        case "det", _ if inner.op == "power":
            base, exponent = inner.args
            return b.mul([b.size(exponent), node, b.trace(b.inverse(base) * d(base))])
        case "det", _:
            return node * b.trace(b.inverse(inner) * d(inner))
        case "norm", _:
            return b.inverse(node) * b.trace(inner.T * d(inner))
        case "power", _, exponent if exponent == ZERO:
            return b.zeros(*node.shape)
        case "power", _, exponent if exponent.at_least(2) and _is_length(inner):
            # Such a power has a derivative at 0 too, where the length itself has none.
            (X,) = inner.children
            return b.mul([b.size(exponent), b.power(inner, exponent - 2), b.trace(X.T * d(X))])
        case "power", _, exponent if inner.is_scalar:
            return _power_slope(inner, exponent) * d(inner)
        case "power", _, exponent if 0 < (count := exponent.constant or 0) <= 1000:
            return b.add(
                b.mul([b.power(inner, k), d(inner), b.power(inner, count - 1 - k)])
                for k in range(count)
            )
        case "each", function, _:
            return b.hadamard(_slope(function, inner), d(inner))
        case "apply" | "activate", name, order, _:
            return b.hadamard(Node(node.op, name, order + 1, inner), d(inner))
        case "path", name, order, *rest:
            return d(inner) * Node("path", name, order + 1, *rest)
        case "expm", _ if _moving_scales(inner, moving) is not None:
            return d(inner) * node
        case "expm", _:  # a corner of a larger exponential (Van Loan)
            n = inner.rows
            both = b.expm(b.block([[inner, d(inner)], [b.zeros(n, n), inner]]))
            return b.mul([b.slot(n * 2, 0, n).T, both, b.slot(n * 2, n, n)])
    raise Unsupported(f"the derivative of {node}")


def _may_jump(term: Node, moving: dict[Node, None]) -> bool:
    """Whether the term may jump at a random place, as u/|u| and atan(1/u) do for u = x - s.

    The derivative of a mean sees such a jump, and the mean of the derivative does not.
    """

    def kind(node: Node) -> str:
        if node.op == "power" and not node.args[1].at_least(0):
            return "inverse"
        return node.args[0] if node.op == "each" else node.op

    def parts(tree: Node) -> list[Node]:
        return [node for node in subtrees(tree) if node in moving and is_random(node)]

    poles, corners = {"inverse", "reciprocal", "log"}, {"abs", "sqrt", "norm"}
    for node in parts(term):
        if kind(node) in poles or node.op in ("each", "apply", "activate", "expm", "norm"):
            risky = corners if kind(node) in poles else poles
            if risky.intersection(map(kind, parts(node))):
                return True
    return False


def _is_length(term: Node) -> bool:
    return term.op == "norm" or (term.is_scalar and term.form[:2] == ("each", "abs"))


def _power_slope(base: Node, exponent: Size) -> Node:
    return b.size(exponent) * b.power(base, exponent - 1)


def _moving_scales(matrix: Node, moving: dict[Node, None]) -> tuple[Node, ...] | None:
    """The scalars that move, if the matrix is their product times a fixed matrix.

    Such a matrix commutes with its own derivative.
    """
    if matrix not in moving:
        return ()
    if matrix.is_scalar:
        return (matrix,)
    scales = [_moving_scales(child, moving) for child in matrix.children]
    if matrix.op in ("mul", "transpose") and None not in scales:
        return tuple(scale for part in scales for scale in part or ())
    return scales[0] if matrix.op == "add" and len(set(scales)) == 1 else None


def _slope(function: str, x: Node) -> Node:
    one, value = b.ones(*x.shape), b.each(function, x)

    def over(divisor: Node) -> Node:
        return b.inverse(divisor) if x.is_scalar else b.each("reciprocal", divisor)

    return {
        "exp": value,
        "log": over(x),
        "sqrt": Fraction(1, 2) * over(value),
        "reciprocal": -b.hadamard(value, value),
        "abs": b.hadamard(x, over(value)),
        "sin": b.each("cos", x),
        "cos": -b.each("sin", x),
        "sinh": b.each("cosh", x),
        "cosh": b.each("sinh", x),
        "tanh": one - b.hadamard(value, value),
        "atan": over(one + b.hadamard(x, x)),
    }[function]


def any_direction(variable: Node) -> Node:
    """A symbol shaped like the variable. No statement uses the empty name."""
    return b.symbol("", *variable.shape)


def gradient(function: Node, variable: Node) -> Node:
    """The G with df = tr(G' dX), found by carrying weights back through the differential."""
    direction = any_direction(variable)
    change = differential(function, variable, direction)
    linear = _containing(change, direction)
    weights: dict[Node, list[Node]] = {change: [b.number(1)]}
    for node in reversed(linear):
        if node in weights:
            for child, weight in _pull_back(node, b.add(weights[node]), linear):
                weights.setdefault(child, []).append(weight)
    total = b.add(weights.get(direction, [b.zeros(*variable.shape)]))
    if not any(node.op == "expect" for node in linear):
        return total
    if is_random(function):
        raise _NoAdjoint
    return b.expect(total)


def _pull_back(node: Node, G: Node, linear: dict[Node, None]) -> Iterator[tuple[Node, Node]]:
    """Each linear child, with the weight H for which tr(G' node) = sum of tr(H' child)."""
    for index, child in enumerate(node.children):
        if child not in linear:
            continue
        match node.op:
            case "add":
                yield child, G
            case "transpose":
                yield child, G.T
            case "trace":
                yield child, G * b.identity(child.rows)
            case "vec":
                yield child, b.unvec(G, *child.shape)
            case "unvec":
                yield child, b.vec(G)
            case "diag":
                yield child, b.diagonal(G)
            case "hadamard":
                yield child, b.hadamard(node.children[1 - index], G)
            case "mul":
                yield child, _factor_weight(node.children, index, G)
            case "block":
                yield child, _block_weight(node, index, G)
            case "expect" if not is_random(G):
                yield child, G
            case _:
                raise _NoAdjoint


def _factor_weight(factors: tuple[Node, ...], index: int, G: Node) -> Node:
    for last in range(len(factors) - 1, index, -1):
        G = _left_weight(b.mul(factors[:last]), factors[last], G)
    if index == 0:
        return G
    return _left_weight(factors[index].T, b.mul(factors[:index]).T, G.T).T


def _left_weight(left: Node, right: Node, G: Node) -> Node:
    return b.trace(G * right.T) if left.is_scalar else G * right.T


def _block_weight(node: Node, index: int, G: Node) -> Node:
    heights, widths = block_sizes(node)
    row, col = divmod(index, len(widths))
    rows = b.slot(node.rows, sum(heights[:row], ZERO), heights[row])
    return b.mul([rows.T, G, b.slot(node.cols, sum(widths[:col], ZERO), widths[col])])
