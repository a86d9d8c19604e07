"""Derivatives in their many notations, differentials, and names that depend on time."""

from verify.language import build as b
from verify.language.derivatives import differential, without_derivatives
from verify.language.node import DERIVATIVES, NAMED, Node, subtrees
from verify.language.sizes import ONE
from verify.read.latex.reader import Reader
from verify.read.latex.shapes import misfit
from verify.read.latex.syntax import Syntax, bare, items, name_of, names_in
from verify.read.latex.usage import without_dots

_USUAL_VARIABLES = "x", "w", r"\theta", r"\beta"


def path(read: Reader, name: Syntax, order: int = 0, when: Syntax | None = None) -> Node | None:
    """The time, or a name that depends on it."""
    time, paths = read.names.paths
    if time is None or (name != time and name.key not in paths):
        return None
    now = Node("time", read.label(time.key))
    if name == time:
        return now
    call = name.made("call", name, name.made("group", time, text="("))
    shape = read.shape_of(call if read.names.set_of(call) else name)
    moment = read.scalar(when, "a time") if when else now
    node = Node("path", read.label(name.key), order, *shape, 0, moment)
    read.symbols.setdefault(name.key, (name, Node(*node.form[:2], 0, *node.args[2:-1], now)))
    return node


def dotted(read: Reader, name: Syntax, when: Syntax | None = None) -> Node | None:
    """A derivative by time, unless the name with its dot is one more symbol."""
    if not (found := without_dots(name)):
        return None
    (under, order), time = found, name.made("letter", text="t")
    if known := path(read, under, order, when):
        return known
    defined = under.key in read.names.definitions or under.key in read.names.functions
    stated = name.key in read.names.definitions or name.key in read.names.functions
    if name_of(under) and (
        stated
        or not defined
        or "t" not in {*read.names.reached(under), read.names.paths[0] and "t"}
    ):
        if not read.names.knows(name) and defined:
            read.doubts.append(f"{name.written} was read as one unknown")
        return None
    operator = name.made("operator", *[time] * order, text=r"\partial")
    return read(name.made("derivative", operator, under))


def read_derivative(read: Reader, tree: Syntax) -> Node:
    operator, operand = tree.parts[0], bare(tree.parts[1])
    is_nabla, order = operator.text != r"\partial", 2 if operator.text.endswith("2") else 1
    variables = [bare(x) for x in operator.parts]
    if is_nabla and variables:  # a subscript has lost its font
        twins = (
            t
            for t in read.names.trees
            if t.plain == variables[0].plain and t.key in read.names.atoms
        )
        variables = [variables[0] if read.names.knows(variables[0]) else next(twins, variables[0])]
    head, *arguments = (
        (operand.parts[0], *items(operand.parts[1])) if operand.kind == "call" else [operand]
    )
    function = read.names.functions.get(head.key)
    if function and not variables:
        variables = list(function.parameters[:1])
    if (
        function
        and arguments
        and len(arguments) == len(function.parameters)
        and len(variables) == 1
    ):
        named = variables[0] in function.parameters and variables[0] not in arguments
        if named and (
            not operator.parts or variables[0].key not in read.names.reached(operand.parts[1])
        ):
            return _at_point(read, tree, head, arguments, variables[0], order)
    term = read(operand)
    if not variables:
        if term.op in ("function_value", "apply") and order == 1:
            return (
                Node("function_gradient", *term.args)
                if term.op != "apply"
                else Node("apply", term.args[0], term.args[1] + 1, term.args[2])
            )
        used = read.names.reached(operand)
        usual = [t for t in read.names.trees if t.key in used and t.plain in _USUAL_VARIABLES]
        if len(set(usual)) != 1:
            return read.opaque(tree)
        variables = usual[:1]
        read.doubts += [f"the variable of {tree.written} is not stated"] * (
            len(used) > 1 and usual[0].plain != "x"
        )
    if len(variables) == 2 and name_of(variables[0]) != name_of(variables[1]):
        plain = [x.parts[0] if x.kind == "sup" and not name_of(x) else x for x in variables]
        variables = plain if plain[0] == plain[1] else variables
    points = [read(x) for x in variables * order]
    term = followed(read, term, points[-1])
    leaves = {node for node in subtrees(*points) if node.op in (*NAMED, "time")}
    if leaves.isdisjoint(subtrees(term)) and not _has_member_of(term, leaves):
        if operand.kind == "call" or name_of(operand) or operand.key in read.names.atoms:
            return read.opaque(
                tree,
                points[0].shape if term.is_scalar else term.shape if points[0].is_scalar else None,
            )
        read.doubts.append(f"{operand.written} may depend on {variables[0].written}")
    for node, written in read.unknown.items():
        if read.shapes(node) in subtrees(term) and names_in(written) & set().union(
            *map(names_in, variables)
        ):
            if read.shapes(node) is term:
                return read.opaque(tree, points[0].shape if term.is_scalar else None)
            raise written.unreadable(f"{written.written} is not defined, so it has no derivative")
    if len(points) == 2 and points[0] is points[1] and not points[0].is_scalar:
        return _by(read, term, points[0], tree, "hessian")
    for point in reversed(points):
        term = _by(read, term, point, tree, "", is_nabla)
    return term


def _has_member_of(term: Node, leaves: set[Node]) -> bool:
    families = {leaf.args[0] for leaf in leaves if leaf.op == "member"}
    return any(node.op == "member" and node.args[0] in families for node in subtrees(term))


def followed(read: Reader, term: Node, variable: Node | None) -> Node:
    """The term with its formula for each symbol that a hypothesis defines through the variable."""
    targets = {n for n in subtrees(variable) if n.op in (*NAMED, "time")} if variable else set()
    formulas: dict[Node, Node] = {}

    def moved(node: Node, seen: frozenset[Node]) -> Node:
        for name, symbol in list(read.symbols.values()):
            symbol = read.shapes(symbol)
            fresh = symbol not in formulas and symbol not in seen | targets
            if fresh and symbol in subtrees(node) and (formula := read.definition(name)):
                formula = moved(formula, seen | {symbol})
                moves = variable is None or not targets.isdisjoint(subtrees(formula))
                formulas[symbol] = formula if moves and formula.shape == symbol.shape else symbol
        return read.shapes(node).replace(formulas)

    return moved(term, frozenset())


def _at_point(
    read: Reader, tree: Syntax, head: Syntax, arguments: list[Syntax], parameter: Syntax, order: int
) -> Node:
    """The derivative of a function that has a formula, taken at its argument."""
    parameters, body, _ = read.names.functions[head.key]
    values = {x.key: read(value) for x, value in zip(parameters, arguments, strict=True)}
    point = values[parameter.key]
    values[parameter.key] = variable = b.symbol(f"?{head.key}", *point.shape)
    read.used.add(head.key)
    with read.inside(head.key, values):
        term = read(body)
    kind = "hessian" if order == 2 else ""
    slope = _by(read, term, read.shapes(variable), tree, kind, tree.parts[0].text != r"\partial")
    return _at(read.shapes(slope), read.shapes(variable), read.shapes(point), tree)


def _at(derivative: Node, variable: Node, point: Node, tree: Syntax) -> Node:
    if point.op != "symbol" or point in subtrees(derivative):
        derivative = without_derivatives(derivative)
        if any(node.op in DERIVATIVES for node in subtrees(derivative)):
            raise tree.unreadable("this derivative has no formula at its argument")
    return derivative.replace({variable: point})


def _by(read: Reader, term: Node, x: Node, tree: Syntax, kind: str, is_nabla: bool = False) -> Node:
    """One derivative, in each layout that authors use."""
    term, x = read.shapes(term), read.shapes(x)
    if term.is_complex or x.is_complex:
        raise tree.unreadable("a derivative of complex terms is not supported")
    match x.form:
        case "transpose", inner if term.is_scalar:
            return _by(read, term, inner, tree, kind, True).T
        case "transpose", inner:
            return (
                Node("jacobian", term, inner)
                if inner.op == "symbol"
                else _by(read, term, inner, tree, kind)
            )
        case "mul", row, whole, *col if row.op == "transpose" and row.args[0].op == "slot":
            if whole.op == "symbol" and x.is_scalar:
                return Node("partial", term, whole, row.args[0], col[0] if col else b.slot(1, 0))
    if x.op not in ("symbol", "time"):  # as in a derivative by sigma^2
        variable = b.symbol("?variable", *x.shape)
        term = term.replace({x: variable})
        leaves = {node for node in subtrees(x) if node.op in NAMED}
        if not leaves or not leaves.isdisjoint(subtrees(term)) or _has_member_of(term, leaves):
            raise tree.unreadable(f"a derivative by {x} is not supported here")
        return _at(_by(read, term, variable, tree, kind, is_nabla), variable, x, tree)
    if kind:
        return read.fit(Node(kind, term, x), tree)
    if x.is_scalar:
        return Node("gradient" if term.is_scalar and x.op == "symbol" else "rate", term, x)
    if term.is_scalar:
        usual, other = "shaped like its variable", "transposed"
        if ONE in x.shape:
            turned = read.choices.guess("a gradient", usual, other) == other
        else:
            turned = not is_nabla and read.choices.unlikely(
                "a derivative by a matrix", usual, other
            )
        return Node("gradient", term, x).T if turned else Node("gradient", term, x)
    if ONE not in term.shape or ONE not in x.shape:
        raise misfit("a derivative of or by a matrix needs a scalar on the other side", tree)
    layouts = "a row for each entry of the function", "a row for each entry of the variable"
    jacobian = Node("jacobian", term, x)
    return jacobian if read.choices.either("a Jacobian", *layouts) == layouts[0] else jacobian.T


def read_differential(read: Reader, tree: Syntax) -> Node:
    """dX is a symbol, and d of a formula is its change as those symbols change."""
    mark, operand = tree.parts[0], bare(tree.parts[1])
    term, joined = read(operand), tree.made("product", mark, operand)
    changing = {
        read.shapes(read(t.parts[1])): t
        for t in _increments(read, mark)
        if not {t.parts[1].key} & {*read.names.definitions, *read.names.functions}
    }
    if (
        mark.plain != "d"
        or term in changing
        or (name_of(operand) and joined.key in read.names.definitions)
    ):
        return read.symbol(joined, term.shape)
    term = without_derivatives(followed(read, term, None))
    moving = [x for x in changing if x in subtrees(term)]
    if not moving or any(read.shapes(node) in subtrees(term) for node in read.unknown):
        return read.opaque(joined, term.shape)
    return b.add(differential(term, x, read.symbol(changing[x], x.shape)) for x in moving)


def _increments(read: Reader, mark: Syntax) -> list[Syntax]:
    """Each product of the mark and a name that the formulas hold."""
    found = []
    for tree in (tree for tree in read.names.trees if tree.kind == "product"):
        for before, after in zip(tree.parts, tree.parts[1:], strict=False):
            while after.kind == "sup" and not name_of(after):
                after = after.parts[0]
            found += [tree.made("product", mark, after)] * bool(before == mark and name_of(after))
    return found
