"""Functions: those that LaTeX names, those that the author defines, and unknown ones."""

from collections.abc import Callable
from fractions import Fraction

from verify.language import build as b
from verify.language.node import FUNCTIONS, Node, is_random
from verify.language.sizes import ONE
from verify.read.latex.calculus import dotted, path
from verify.read.latex.glossary import as_call, is_primed
from verify.read.latex.names import is_capital, is_index, without_powers
from verify.read.latex.processes import is_conditional
from verify.read.latex.products import TIMES
from verify.read.latex.reader import Reader
from verify.read.latex.scripts import exponential
from verify.read.latex.shapes import misfit
from verify.read.latex.syntax import Syntax, bare, free_letters, items, name_of, names_in, spanning
from verify.read.latex.tokens import Unreadable

_OF_ONE_TERM: dict[str, Callable[[Node], Node]] = {
    "tr": b.trace,
    "det": b.det,
    "vec": b.vec,
    "rank": b.rank,
    "expm": b.expm,
    "pinv": b.pinv,
    "Re": b.real_part,
    "Im": b.imaginary_part,
}
_SPECTRA: dict[str, Callable[[Node], Node]] = {
    r"\lambda_{max}": b.eig_max,
    r"\lambda_{min}": b.eig_min,
    r"\sigma_{max}": b.spectral,
}
_ACTIVATIONS = r"\sigma", r"\phi", r"\varphi", "g", "ReLU"


def read_function(read: Reader, tree: Syntax) -> Node:
    name, (argument, *below) = tree.text, tree.parts
    if name in ("Var", "Cov"):
        return _covariance(read, tree)
    call = as_call(bare(argument))
    is_unknown = call.kind == "call" and call.parts[0].key not in read.names.functions
    if name == "log" and is_unknown and tree.key in read.names.definitions:  # log p(x) = ...
        return read.opaque(tree)
    if name in ("max", "min") and len(items(_unbraced(argument))) == 2 and not below:
        x, y = (read.scalar(item, f"an argument of {name}") for item in items(_unbraced(argument)))
        distance = b.each("abs", x - y)
        return Fraction(1, 2) * (x + y + distance if name == "max" else x + y - distance)
    supported = name in _OF_ONE_TERM or name in FUNCTIONS or name in ("diag", "logdet")
    if not supported or (below and name != "log"):
        raise tree.unreadable(f"{name} is not supported here")
    if argument.kind == "product" and not argument.key[0].isdigit():
        options = "of the whole product", "of its first factor"
        first, *rest = argument.parts
        if rest[0].text != "(" and read.choices.unlikely(tree.key, *options):
            return read(spanning("product", [tree.with_parts(first, *below), *rest]))
    if name == "diag":
        return _diag(read, tree)
    x = read(argument)
    if name in _OF_ONE_TERM:
        return read.fit(_OF_ONE_TERM[name](x), tree)
    if name == "exp":
        return exponential(read, x, tree, of_entries=True)
    if name == "logdet":
        return b.each("log", read.fit(b.det(x), tree))
    if ONE not in x.shape and name == "log":
        raise misfit("the logarithm of a matrix is not supported", tree)
    if below and below[0].plain != "e":
        return b.inverse(b.each("log", read.scalar(below[0], "a base"))) * b.each(name, x)
    return b.each(name, x)


def _unbraced(group: Syntax) -> Syntax:
    return group.parts[0] if group.kind == "group" and group.text == r"\{" else group


def _diag(read: Reader, tree: Syntax) -> Node:
    parts = list(map(read, items(tree.parts[0])))
    if len(parts) > 1:
        rows = [
            [x if i == j else b.zeros(x.rows, y.cols) for j, y in enumerate(parts)]
            for i, x in enumerate(parts)
        ]
        return read.fit(b.block(rows), tree)
    (x,) = parts
    if ONE in x.shape:
        return b.diag(x if x.cols == ONE else x.T)
    read.fit(b.trace(x), tree)
    x = read.shapes(x)
    as_column = read.choices.guess("diag of a matrix", "a column", "a matrix") == "a column"
    return b.diagonal(x) if as_column else b.hadamard(x, b.identity(x.rows))


def read_mean(read: Reader, tree: Syntax) -> Node:
    head, argument = tree.parts
    if (
        head.kind == "sub"
        and len({t.key for t in read.names.trees if t.plain[:2] == "E_" and t.kind == "sub"}) > 1
    ):
        return read.opaque(tree.made("call", head, argument))
    if read.has_random_family(argument):
        read.doubts.append(f"{tree.written} was read as one unknown")
        with read.without_chance():
            shape = read(items(argument)[0] if is_conditional(argument) else argument).shape
        return read.opaque(tree.made("call", head, argument), shape)
    if (x := _random_term(read, _unconditional(read, argument))) is None:
        return read.opaque(tree.made("call", head, argument))
    return b.expect(x)


def _covariance(read: Reader, tree: Syntax) -> Node:
    group = _unconditional(read, tree.parts[0])
    terms = [_random_term(read, x) for x in ([group] if is_conditional(group) else items(group))]
    if len(terms) > 2 or not (terms[0] and terms[-1]) or terms[0].cols != ONE:
        return read.opaque(tree)
    x, y = (term - b.expect(term) for term in (terms[0], terms[-1]))
    return b.expect(read.fit(x * b.adjoint(y), tree))


def _unconditional(read: Reader, group: Syntax) -> Syntax:
    return items(group)[0] if is_conditional(group) and read.names.condition else group


def _random_term(read: Reader, tree: Syntax) -> Node | None:
    """The term, unless it is conditional, or chance enters it in a way that is not written."""
    known = len(read.unknown)
    if bare(tree).kind in ("unread", "list") or is_conditional(tree):
        return None
    term = read(tree)
    return term if is_random(term) and len(read.unknown) == known else None


def read_call(read: Reader, tree: Syntax) -> Node:
    (head, group), names = tree.parts, read.names
    arguments = [x for item in items(group) for x in items(item)]
    name, primes = without_powers(head) if is_primed(head) else (head, [])
    if head.key in names.functions and not read.is_inside(head.key):
        return _with_formula(read, tree, arguments)
    if head.plain in _SPECTRA:
        return read.fit(_SPECTRA[head.plain](read(group)), tree)
    if name.key in names.functions and primes:
        (x, *others), _, _ = names.functions[name.key]
        operator = head.made("operator", text=r"\nabla" + "^2" * (len(primes) == 2))
        if len(primes) < 3 and not others and read(x).is_scalar:
            return read(tree.made("derivative", operator, tree.with_parts(name, group)))
    if len(arguments) > 1 or group.parts[0].kind == "unread" or not name_of(name):
        return read.opaque(tree)
    (argument,) = arguments
    if found := path(read, name, len(primes), argument) or dotted(read, head, argument):
        return found
    if name.key in names.definitions and not primes and argument.key in names.reached(name):
        return read(name)
    is_time = is_index(argument, TIMES) and name.plain not in (*"fgh", r"\Gamma", r"\zeta")
    if name.key not in names.unknown_functions and not primes:
        if is_time and not any(t.kind == "operator" for t in names.trees):
            return read.symbol(tree)
        if names.knows(name) and len({t.key for t in _calls_of(read, name)}) == 1:
            return read(name)
        if tree.key in names.definitions or (
            names.knows(tree) and read.shape_of(tree) != (ONE, ONE)
        ):
            return read.opaque(tree)
        if names.knows(name) or (is_capital(name) and name.plain not in "FJLV"):
            return read.opaque(tree)
    return _unknown(read, tree, name, len(primes), read(argument))


def _calls_of(read: Reader, name: Syntax) -> list[Syntax]:
    groups = (without_powers(after)[0] for head, after in read.names.neighbours if head == name)
    return [group for group in groups if group.kind == "group" and name_of(bare(group))]


def _unknown(read: Reader, tree: Syntax, name: Syntax, order: int, x: Node) -> Node:
    if free_letters(name) & read.indices.keys() or x.is_complex:
        raise name.unreadable(f"the function {name.written} is not supported here")
    stated = [link.relation for link in read.names.links if link.left == name]
    curved = any("convex" in relation or relation == "smooth" for relation in stated)
    declared = any(f"{name.key}(" in key for key in read.names.declared)
    if not (curved or declared or ":" in stated):
        read.undefined.append(name)
    label = read.label(name.key)
    if curved or not (x.is_scalar or order):
        options = ["a scalar"] + ["of each entry"] * (not curved)
        options = options[::-1] if name.plain in _ACTIVATIONS else options
        if order < 2 and read.choices.guess(f"{name.key}(.)", *options) == "a scalar":
            return Node("function_gradient" if order else "function_value", label, x)
    return Node("apply", label, order, x)


def _with_formula(read: Reader, tree: Syntax, arguments: list[Syntax]) -> Node:
    head = tree.parts[0]
    parameters, body, _ = read.names.functions[head.key]
    read.used.add(head.key)
    if set(arguments) <= set(parameters) and len(arguments) < len(parameters):
        arguments = list(parameters)
    if len(arguments) != len(parameters):
        return read.opaque(tree)
    values = {}
    for parameter, argument in zip(parameters, arguments, strict=True):
        if parameter != argument or argument.key in read.arguments:
            size = read.size(argument) if parameter.key in read.names.sizes else None
            values[parameter.key] = value = read(argument) if size is None else b.size(size)
            stated = read.shape_of(parameter) if read.names.set_of(parameter) else value.shape
            if value is b.number(0):
                values[parameter.key] = b.zeros(*stated) if stated != (ONE, ONE) else value
            elif value.op == "zeros":
                read.fit(value + b.zeros(*stated), argument)
    hidden = [
        x
        for x in names_in(body) - {head.key}
        if x in read.names.definitions or x in read.names.functions
    ]
    for name in (t for t in read.names.trees if t.key in hidden and t.key not in values):
        if name.key in read.names.definitions and read.names.reached(name) & values.keys():
            raise Unreadable(
                f"{name.written} may depend on the argument of {head.written}",
                tree.source,
                tree.start,
            )
    with read.inside(head.key, values):
        return read(body)
