"""What the nodes of derivatives mean: the chain rule, over each operator's own derivative."""

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.indices import free_names
from verify.language.jacobians import LinearMaps, NoMatrix
from verify.language.node import Node, is_random, subtrees

VARIABLES = ("symbol", "time", "increment")


class Differential:
    """Takes a subtree of `term` to its derivative, as `variable` moves along `direction`."""

    def __init__(self, term: Node, variable: Node, direction: Node) -> None:
        if term.is_complex or variable.is_complex:
            raise Unsupported(
                f"the derivative of {term} by {variable}. In a complex claim only a Time may vary, "
                "since papers differ by a conjugate and a factor 2 on what a complex gradient is"
            )
        if variable.op not in VARIABLES:
            raise Unsupported(f"a derivative by {variable}, which is not a symbol")
        self.moves = _containing(term, variable).__contains__
        self.direction = direction
        self._done = {variable: direction}

    def __call__(self, node: Node) -> Node:
        if not self.moves(node):
            return b.zeros(*node.shape)
        if node not in self._done:
            rule = node.operator.derivative
            if not (change := rule and rule(node, self)):
                raise Unsupported(f"the derivative of {node}")
            self._done[node] = change
        return self._done[node]


def differential(term: Node, variable: Node, direction: Node) -> Node:
    return Differential(term, variable, direction)(term)


def rate(term: Node, variable: Node) -> Node:
    return differential(term, variable, b.number(1))


def any_direction(variable: Node) -> Node:
    """A symbol shaped like the variable. No statement uses the empty name."""
    return b.symbol("", *variable.shape)


def without_derivatives(tree: Node) -> Node:
    """The same tree with its derivatives worked out, innermost first.

    A gradient or Jacobian that no formula expresses stays as it is.
    """
    return tree.bottom_up(lambda node: _worked_out(node) or node)


def _worked_out(node: Node) -> Node | None:
    match node.form:
        case "rate", _, time if node.is_complex and time.op == "time":
            pass  # it is worked out in the real and imaginary parts
        case "rate", term, time:
            return rate(term, time)
        case "gradient", term, X:
            return gradient(term, X)
        case "partial", term, X, row, col:
            return differential(term, X, row * col.T)
        case "jacobian", term, X:
            return jacobian(term, X)
        case "hessian", term, X if slope := gradient(term, X):
            return jacobian(slope, X)
    return None


def gradient(function: Node, variable: Node) -> Node | None:
    """The G with df = tr(G' dX), found by carrying weights back through the differential."""
    direction = any_direction(variable)
    change = differential(function, variable, direction)
    linear = _containing(change, direction)
    if variable.is_scalar and any(node.op == "piecewise" for node in linear):
        return rate(function, variable)
    total = _pulled_back(change, b.number(1), direction)
    if total is None or not any(node.op == "expect" for node in linear):
        return total
    return None if is_random(function) else b.expect(total)


def _pulled_back(change: Node, start: Node, direction: Node) -> Node | None:
    """The H with tr(start' change) = tr(H' direction), for a change that is linear in that."""
    linear, weights = _containing(change, direction), {change: [start]}
    for node in filter(weights.__contains__, reversed(linear)):
        adjoint, G = node.operator.adjoint, b.add(weights[node])
        if node.op == "sum" and node.args[0] not in free_names(G):
            if not (term := _pulled_back(node.args[3], G, direction)):
                return None
            weights.setdefault(direction, []).append(Node(*node.form[:-1], term))
            continue
        for index, child in enumerate(node.children):
            if child in linear:
                if not (weight := adjoint and adjoint(node, index, G)):
                    return None
                weights.setdefault(child, []).append(weight)
    return b.add(weights.get(direction, [b.zeros(*direction.shape)]))


def jacobian(function: Node, variable: Node) -> Node | None:
    """The J with d vec(F) = J d vec(X)."""
    D = any_direction(variable)
    change = differential(function, variable, D)
    try:
        return LinearMaps(D, lambda x: gradient(x, D)).stacked(change)
    except NoMatrix:
        return None


def _containing(tree: Node, leaf: Node) -> dict[Node, None]:
    """The subtrees in which `leaf` appears, children first."""
    found = {leaf: None}
    for node in subtrees(tree):
        if any(child in found for child in node.children):
            found[node] = None
    return found
