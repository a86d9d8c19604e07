"""Derivatives in their many notations, differentials, and names that depend on time."""

from fractions import Fraction

from verify.language import build as b
from verify.language.derivatives import differential, without_derivatives
from verify.language.node import DERIVATIVES, NAMED, Node, subtrees
from verify.language.sizes import ONE
from verify.read.latex.names import without_powers
from verify.read.latex.processes import without_dots
from verify.read.latex.products import grouped
from verify.read.latex.reader import Reader
from verify.read.latex.shapes import misfit
from verify.read.latex.syntax import Syntax, bare, items, letter_of, name_of, names_in, spanning

PARTIAL, NABLA = r"\partial", r"\nabla"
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
    (under, order), names = found, read.names
    if known := path(read, under, order, when):
        return known
    if name_of(under):
        if names.has_formula(name) or not names.has_formula(under):
            return None
        function = names.functions.get(under.key)
        elsewhere = when and when.key != "t" and not (function and when in function.parameters)
        if elsewhere or not (names.paths[0] or "t" in names.reached(under)):
            read.doubts.append(f"{name.written} was read as one unknown")
            return None
    operator = name.made("operator", *[name.made("letter", text="t")] * order, text=PARTIAL)
    return read(name.made("derivative", operator, under))


def read_derivative(read: Reader, tree: Syntax) -> Node:
    operator, operand = tree.parts[0], bare(tree.parts[1])
    if operand.kind == "product":
        operand = spanning("product", grouped(read, operand.parts))
    variables = _variables(read, operator, operand)
    if operand.kind == "call" and len(variables) == 1:
        variables = [_as_parameter(read, operand, variables[0])]
    if operand.kind == "call" and _is_taken_at_a_point(read, operator, operand, variables):
        return _at_point(read, tree, operand, variables[0])
    term = read(operand)
    if not operator.parts and operator.text == NABLA and term.op == "function_value":
        return Node("function_gradient", *term.args)
    if not operator.parts and operator.text == NABLA and term.op == "apply":
        return Node("apply", term.args[0], term.args[1] + 1, term.args[2])
    if not variables:
        return read.opaque(tree)
    points = [read(x) for x in variables] * _order(operator)
    direct = followed(read, read.shapes(term), read.shapes(points[-1]), is_partial=True)
    term = followed(read, read.shapes(term), read.shapes(points[-1]))
    options = "through every definition", "with the other names fixed"
    if (
        read.shapes(direct) is not term
        and points[-1].op != "time"
        and read.choices.unlikely("a derivative", *options)
    ):
        term = direct
    if _is_unknown(read, term, operand, variables, points):
        shapes = [x.shape for x in (term, *points) if not x.is_scalar] or [term.shape]
        return read.opaque(tree, None if shapes[1:] else shapes[0])
    if len(points) == 2 and points[0] is points[1] and not points[0].is_scalar:
        return _by(read, term, points[0], tree, "hessian")
    for point in reversed(points):
        term = _by(read, term, point, tree, "", operator.text != PARTIAL)
    return term


def _order(operator: Syntax) -> int:
    return 2 if operator.text == NABLA + "^2" else 1


def _variables(read: Reader, operator: Syntax, operand: Syntax) -> list[Syntax]:
    """Those that are written; else a function's first parameter, or the one usual letter."""
    names = read.names
    if written := [names.with_font(bare(x)) for x in operator.parts]:
        bases = [without_powers(x)[0] for x in written]
        return bases if len(bases) == 2 and bases[0] == bases[1] else written  # by x and x^T
    head = operand.parts[0] if operand.kind == "call" else operand
    if head.key in names.functions:
        return list(names.functions[head.key].parameters[:1])
    used = names.reached(operand)
    usual = {tree for tree in names.trees if tree.key in used and tree.plain in _USUAL_VARIABLES}
    if len(usual) == 1 and operand.kind != "call":
        read.doubts.append(f"the variable of the derivative of {operand.written} is not stated")
        return list(usual)
    return []


def _as_parameter(read: Reader, call: Syntax, variable: Syntax) -> Syntax:
    """The b of f(b) = ..., in a derivative of f(x^*) by an x that is in neither."""
    function, argument = read.names.functions.get(call.parts[0].key), bare(call.parts[1])
    if not function or len(function.parameters) != 1 or letter_of(argument) != variable:
        return variable
    used = read.names.reached(argument) | read.names.reached(function.body)
    return variable if variable.key in used else function.parameters[0]


def _is_taken_at_a_point(
    read: Reader, operator: Syntax, call: Syntax, variables: list[Syntax]
) -> bool:
    """Whether this is the derivative of f at y, and not that of a formula f(g(x)) by x."""
    function, arguments = read.names.functions.get(call.parts[0].key), items(call.parts[1])
    if not function or len(variables) != 1 or len(arguments) != len(function.parameters):
        return False
    if variables[0] not in function.parameters or variables[0] in arguments:
        return False
    return not operator.parts or variables[0].key not in read.names.reached(call.parts[1])


def _is_unknown(
    read: Reader, term: Node, operand: Syntax, variables: list[Syntax], points: list[Node]
) -> bool:
    """Whether nothing says how the term depends on the variables, which does not make it fixed."""
    letters = set().union(*map(names_in, variables))
    for node, written in read.unknown.items():
        if read.shapes(node) in subtrees(term) and names_in(written) & letters:
            if read.shapes(node) is term:
                return True
            raise written.unreadable(f"{written.written} is not defined, so it has no derivative")
    leaves = {node for node in subtrees(*points) if node.op in (*NAMED, "time")}
    if not leaves.isdisjoint(subtrees(term)) or _has_member_of(term, leaves):
        return False
    if operand.kind == "call" or name_of(operand) or operand.key in read.names.atoms:
        return True
    raise operand.unreadable(f"nothing says how this depends on {variables[0].written}")


def _has_member_of(term: Node, leaves: set[Node]) -> bool:
    families = {leaf.args[0] for leaf in leaves if leaf.op == "member"}
    return any(node.op == "member" and node.args[0] in families for node in subtrees(term))


def followed(read: Reader, term: Node, variable: Node | None, is_partial: bool = False) -> Node:
    """The term with its formula for each symbol that a hypothesis defines through the variable.

    A partial derivative stops at the first formula that has the variable itself.
    """
    targets = {n for n in subtrees(variable) if n.op in (*NAMED, "time")} if variable else set()
    formulas: dict[Node, Node] = {}

    def moved(node: Node, seen: frozenset[Node]) -> Node:
        if is_partial and not targets.isdisjoint(subtrees(node)):
            return node
        for name, symbol in list(read.symbols.values()):
            symbol = read.shapes(symbol)
            fresh = symbol not in formulas and symbol not in seen | targets
            if fresh and symbol in subtrees(node) and (formula := read.definition(name)):
                formula = moved(formula, seen | {symbol})
                moves = variable is None or not targets.isdisjoint(subtrees(formula))
                formulas[symbol] = formula if moves and formula.shape == symbol.shape else symbol
        return read.shapes(node).replace(formulas)

    return moved(term, frozenset())


def _at_point(read: Reader, tree: Syntax, call: Syntax, parameter: Syntax) -> Node:
    """The derivative of a function that has a formula, taken at its argument."""
    head, arguments, order = call.parts[0], items(call.parts[1]), _order(tree.parts[0])
    parameters, body, _ = read.names.functions[head.key]
    values = {x.key: read(value) for x, value in zip(parameters, arguments, strict=True)}
    point = values[parameter.key]
    values[parameter.key] = variable = b.symbol(f"?{head.key}", *point.shape)
    read.used.add(head.key)
    with read.inside(head.key, values):
        term = read(body)
    kind = "hessian" if order == 2 else ""
    slope = _by(read, term, read.shapes(variable), tree, kind, tree.parts[0].text != PARTIAL)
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
        undone = {x.args[0]: b.inverse(variable)} if x.op == "inverse" else {}
        term = term.replace({x: variable} | undone)
        leaves = {node for node in subtrees(x) if node.op in NAMED}
        if not leaves or not leaves.isdisjoint(subtrees(term)) or _has_member_of(term, leaves):
            raise tree.unreadable(f"a derivative by {x} is not supported here")
        return _at(_by(read, term, variable, tree, kind, is_nabla), variable, x, tree)
    if kind:
        return read.fit(Node(kind, term, x), tree)
    if x.is_scalar:
        return Node("gradient" if term.is_scalar and x.op == "symbol" else "rate", term, x)
    if term.is_scalar:
        if ONE not in x.shape and (symmetric := _among_symmetric(read, term, x)):
            return symmetric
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


def _among_symmetric(read: Reader, term: Node, x: Node) -> Node | None:
    """The two gradients in use for a variable that is stated to be symmetric."""
    names = [name for name, node in read.symbols.values() if read.shapes(node) is x]
    if not (x.is_square and any(map(read.names.is_symmetric, names))):
        return None
    if not read.choices.unlikely("a derivative by a symmetric matrix", "free", "constrained"):
        return None
    slope = Node("gradient", term, x)
    if read.choices.unlikely("its gradient", "the symmetric part", "one for each free entry"):
        return slope + slope.T - b.diag(b.diagonal(slope))
    return b.number(Fraction(1, 2)) * (slope + slope.T)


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
    after = (without_powers(y)[0] for x, y in read.names.neighbours if x == mark)
    return [spanning("product", [mark, name]) for name in dict.fromkeys(after) if name_of(name)]
