"""Statements that an author may mean in another way than their trees read."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from verify.language import build as b
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.indices import (
    BINDERS,
    closed_members,
    count_of,
    free_names,
    members_in,
)
from verify.language.node import DERIVATIVES, Node, is_random, subtrees
from verify.language.operators.objectives import CALLS
from verify.language.proposition import Proposition

_ONE_INDEX = (
    "a hypothesis has a free index, and is taken at one value of it. If it holds at all of them, "
    "state it for whole matrices, with equal, at_most or less"
)
_ONE_MEMBER = (
    "a hypothesis on a family is taken at one value of {index}. If it holds at each, write "
    "for_all(({index}, first, last), ...)"
)
_ONE_POINT = (
    "a hypothesis on {name} is taken at one value of {point}. If it holds at all values, as an ODE "
    'does, declare {point} = Time("{point}") with Time from derivations. State a recurrence at '
    "each step that the claim needs"
)
_ONE_VECTOR = (
    "a hypothesis on {name} is taken at one value of {point}. If it holds at all of them, state it "
    "at each point that the claim needs, or write convex({name}) or smooth({name}, L). For a "
    "minimiser z write equal({name}.gradient(z), 0), and for a known function its formula"
)


def refuse_ambiguities(proposition: Proposition) -> None:
    """Raise `Unsupported` where either verdict could be on another claim than the author's."""
    try:
        proposition.check_shapes()
    except ShapeMismatch:  # which is reported later, for the whole statement
        return
    nodes = list(subtrees(*proposition.statements))
    hypotheses = [part for h in proposition.hypotheses for part in b.conjuncts(h)]
    for hypothesis in hypotheses:
        _check_times(hypothesis)
    bounded, paths = ({n.args[0] for n in nodes if n.op == op} for op in ("slope", "path"))
    for name in sorted(bounded & paths):
        raise Unsupported(f"the slopes of {name}, a function of time: bound its derivative instead")
    equations = {equation: h for h in hypotheses for equation in _equations(h)}
    for node in nodes:
        if node.op in BINDERS and count_of(node).names and (count_of(node) * -1).at_least(-1):
            raise Unsupported(
                f"{node}, whose range runs backwards and so is empty. Put the smaller end first. "
                "For the reverse order in a product, write first + last - i for the index i"
            )
        if node.op == "expect":
            _check_not_random(equations)
        if node.op == "expect" and not any(map(_is_source_of_chance, subtrees(node))):
            raise Unsupported(
                f"the mean of {node.args[0]}, in which nothing is random: declare what is random "
                "with RandomMatrix, or Path(..., random=True)"
            )
        if node.op in DERIVATIVES:
            _check_held_fixed(node, equations)
    arities = {(member.args[0], len(member.args)) for member in members_in(*proposition.statements)}
    for name, count in sorted(Counter(name for name, _ in arities).items()):
        if count > 1:
            raise Unsupported(
                f"the members of {name}, which differ in their number of indices. An entry of a "
                f"member is written {name}[i][j, 0]"
            )


def _equations(hypothesis: Node) -> Iterator[Node]:
    """The equations that it states, also those that it states at each place of a range."""
    if hypothesis.op in ("and", "for_all"):
        yield from (equation for part in hypothesis.children for equation in _equations(part))
    elif hypothesis.op == "equal":
        yield hypothesis


def _check_not_random(equations: dict[Node, Node]) -> None:
    """An iterate of a stochastic method passes a mean unless it is declared random."""
    for equation, hypothesis in equations.items():
        left, right = (_terms(_bare(side)) for side in equation.args)
        fixed = [term for term in left + right if term.op in ("symbol", "member")]
        random = list(filter(is_random, left + right))
        # y = x + noise with a random y, and R'R = c, mean what they say.
        is_defined = fixed and fixed[0] in left and not any(map(is_random, left))
        if random and (is_defined or (len(random) == 1 and fixed[1:])):
            name = fixed[0 if is_defined else -1].args[0]
            raise Unsupported(
                f"{hypothesis}, which makes {name} random though it is not declared so. Use a "
                "RandomMatrix. A Family is never random, so state one step of the method"
            )


def with_definitions_followed(proposition: Proposition) -> Proposition:
    """Replace r by its formula under a derivative by u, given a hypothesis r = f(u)."""
    equations = [h.args for h in proposition.hypotheses if h.op == "equal"]
    names = Counter(name for name, _ in equations)
    definitions = {
        name: formula
        for name, formula in equations
        if name.op in ("symbol", "random") and names[name] == 1 and name not in _symbols(formula)
    }

    @cache
    def followed(node: Node) -> Node:
        node = node.with_children(followed)
        if node.op not in DERIVATIVES or node.args[1].op == "time":
            return node
        function, variable, *entry = node.args
        moving = {variable: variable}
        for name, formula in [*definitions.items()] * len(definitions):
            if name is not variable and _symbols(formula) & moving.keys():
                moving[name] = formula.replace(moving)
        return Node(node.op, function.replace(moving), variable, *entry)

    try:
        proposition.check_shapes()
    except ShapeMismatch:
        return proposition
    conclusion, *hypotheses = map(followed, proposition.statements)
    return Proposition(conclusion, tuple(hypotheses))


def why_not_refuted(proposition: Proposition) -> str:
    """Why the hypotheses may say less than was meant, or nothing if they are clear."""
    if any(node.op == "unit" for node in subtrees(*proposition.hypotheses)):
        return _ONE_INDEX
    if index := _free_index(proposition):
        return _ONE_MEMBER.format(index=index)
    if call := _at_any_point(proposition):
        return _ONE_VECTOR.format(name=call.args[0], point=call.args[1])
    stated = subtrees(*proposition.statements)
    if not _calls(*proposition.hypotheses) or any(node.op == "time" for node in stated):
        return ""
    try:
        conclusion, *hypotheses = proposition.expanded.statements
    except ShapeMismatch:
        return ""
    given, wanted = _calls(*hypotheses), _calls(conclusion)
    for name, point in sorted({(name, at) for name, _, at in given}, key=str):
        known = {(order, at) for f, order, at in given if f == name}
        highest = max(order for order, at in known if at is point)
        points = {at for _, at in known}
        beyond = (
            order > highest if at is point else highest or at not in points
            for f, order, at in wanted
            if f == name
        )
        variables = [n for n in subtrees(point) if n.op in ("symbol", "size")]
        if variables and all(v.is_scalar for v in variables) and any(beyond):
            return _ONE_POINT.format(name=name, point=variables[0])
    return ""


def _free_index(proposition: Proposition) -> str:
    """The index of a hypothesis such as x[k + 1] = A x[k], if the claim needs other members."""
    binders = (node for node in subtrees(*proposition.statements) if node.op in BINDERS)
    ends = {name for binder in binders for end in binder.args[1:3] for name in end.names}
    plain = [h for h in proposition.hypotheses if h.op != "for_all"]
    unknown = set(members_in(*proposition.statements)) - set(closed_members(*plain))
    for hypothesis in plain:
        members = closed_members(hypothesis)
        families = Counter(member.args[0] for member in members)
        for family, _, _, *indices in (member.args for member in members):
            for name in (name for index in indices for name in index.names):
                may_run = name not in ends or families[family] > 1
                if may_run and any(member.args[0] == family for member in unknown):
                    return name
    for hypothesis in (h for h in proposition.hypotheses if h not in plain):
        others = members_in(*(s for s in proposition.statements if s is not hypothesis))
        known = ends.union(*map(free_names, others))
        places = (index for member in members_in(hypothesis) for index in member.args[3:])
        for name in sorted({name for index in places for name in index.names} - known):
            if name in free_names(hypothesis):
                return name
    return ""


def _at_any_point(proposition: Proposition) -> Node | None:
    """A value f(x) in a hypothesis, if nothing else speaks of x or it has a formula in x."""
    for hypothesis in proposition.hypotheses:
        others = _symbols(*(s for s in proposition.statements if s is not hypothesis))
        for part in b.conjuncts(hypothesis):
            for call in (n for n in subtrees(part) if n.op in CALLS and n.args[1].op == "symbol"):
                point, sides = call.args[1], part.args if part.op == "equal" else ()
                if not sides and point not in others:
                    return call
                for formula in set(sides) - {call} if call in sides else ():
                    is_known = all(node.op not in CALLS for node in subtrees(formula))
                    if call.op == "function_value" and is_known and point in subtrees(formula):
                        return call
    return None


def _calls(*trees: Node) -> set[tuple[str, int, Node]]:
    """Each unknown function's name, with the order and the point of a derivative that is taken."""
    found = (node for node in subtrees(*trees) if node.op in ("path", "apply"))
    return {(node.args[0], node.args[1], node.args[-1]) for node in found}


def _is_source_of_chance(node: Node) -> bool:
    return node.op == "random" or (node.op == "path" and bool(node.args[4]))


def _check_times(hypothesis: Node) -> None:
    """A hypothesis holds at all times, so t = 1 or s < t would make every claim true."""
    nodes = list(subtrees(*hypothesis.children))
    if all(node.op not in ("path", "apply") and node.is_scalar for node in nodes):
        times = sum(node.op == "time" for node in nodes)
        if times > (0 if hypothesis.op in ("equal", "integer") else 1):
            raise Unsupported(
                f"{hypothesis} as a hypothesis, which would hold at all times. "
                "Use a plain symbol or a number for one moment"
            )


def _check_held_fixed(derivative: Node, equations: dict[Node, Node]) -> None:
    """A derivative holds other symbols fixed, which is wrong for one that a hypothesis defines."""
    members = members_in(derivative, *equations)
    families = {member: b.symbol(member.args[0], *member.shape) for member in members}
    function, variable = derivative.args[0].replace(families), derivative.args[1]
    inside, moving = _symbols(function), {variable}
    pending = {e.replace(families): hypothesis for e, hypothesis in equations.items()}
    while equation := next((e for e in pending if _symbols(e) & moving), None):
        hypothesis = pending.pop(equation)
        # An equation defines no family that it only sums over.
        ranges = (node for node in subtrees(equation) if node.op in BINDERS)
        outside = equation.replace(dict.fromkeys(ranges, b.number(0)))
        data = set(families.values()) - _symbols(outside)
        defined = set(_defined_by(equation, variable, inside)) - moving - data
        for symbol in sorted(defined & inside, key=str):
            raise Unsupported(
                f"{derivative} holds {symbol} fixed, but {hypothesis} may define it through "
                f"{variable}. Write the formula of {symbol} under the derivative, or, to hold it "
                "fixed, write gradient(f, x) from derivations"
            )
        moving |= defined


def _defined_by(equation: Node, variable: Node, inside: set[Node]) -> Iterator[Node]:
    """The symbols that the equation may define. Aw = b beside w'Aw - 2b'w only picks a point."""
    left, right = map(_bare, equation.args)
    nodes, symbols = list(subtrees(equation)), _symbols(equation)
    if left.op in ("symbol", "random") and left is not variable:
        yield left
        yield from _symbols(right) if right.op == "symbol" else ()
    elif any(n.op in DERIVATIVES or (n.op == "path" and n.args[1]) for n in nodes):
        yield from _symbols(right) if right.op == "symbol" else ()
    elif variable not in inside:
        yield from symbols
    elif len(symbols) == 2 and "zeros" not in (left.op, right.op):
        yield from _symbols(left) ^ _symbols(right) if len(inside & symbols) == 2 else symbols
    elif left.op == "add" and right.op == "symbol":
        yield right
    elif left is not variable and not symbols <= inside:
        terms = [*_terms(left), *_terms(right)]
        yield from (term for term in terms if term.op in ("symbol", "random"))


def _symbols(*trees: Node) -> set[Node]:
    return {node for node in subtrees(*trees) if node.op in ("symbol", "random", "time")}


def _bare(term: Node) -> Node:
    """The term without a transpose, a constant factor or the mark that it is complex."""
    parts = [child for child in term.children if _symbols(child) or members_in(child)]
    is_wrapped = term.op in ("mul", "transpose", "complex") and len(parts) == 1
    return _bare(parts[0]) if is_wrapped else term


def _terms(side: Node) -> list[Node]:
    return [t for c in side.children for t in _terms(_bare(c))] if side.op == "add" else [side]
