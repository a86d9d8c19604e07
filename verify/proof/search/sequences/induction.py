"""The statements from which a goal may follow by induction. Nothing is proved here."""

from collections.abc import Iterable, Iterator

from verify.language import build as b
from verify.language.indices import (
    BINDERS,
    MARK,
    closed_members,
    counted,
    free_names,
    unused,
)
from verify.language.node import Node, subtrees
from verify.language.sizes import Size
from verify.proof.search.algebra import Algebra, is_call
from verify.proof.search.facts import property_of


def counters(goal: Node) -> list[str]:
    """The sizes that end a range, pick a member or are an exponent, in that order."""
    found = [
        name
        for ops in (BINDERS, ("member",), ("power",))
        for node in subtrees(goal)
        if node.op in ops
        for size in _counting_sizes(node)
        for name in size.names
    ]
    return [name for name in dict.fromkeys(found) if not name.startswith(MARK)]


def up_to(goal: Node, counter: str) -> Node:
    """The goal for each value from 1 to the counter, with its shapes unchanged."""
    bound = {node.args[0] for node in subtrees(goal) if node.op in BINDERS}
    name = unused(MARK + counter + "_" * len(bound), *map(b.size, bound))
    return counted("for_all", name, Size.of(counter), _at(goal, counter, Size.of(name)))


def with_previous(goal: Node, counter: str) -> Node:
    """The goal at two neighbouring values, as a recurrence of the second order needs."""
    return b.all_of([_at(goal, counter, Size.of(counter) - 1), goal])


def _at(goal: Node, counter: str, value: Size) -> Node:
    done: dict[Node, Node] = {}
    for node in subtrees(goal):
        kinds = node.operator.argument_kinds(len(node.args))
        args = (
            arg.replace(counter, value)
            if kind == "size" and node.op != "slot"
            else done.get(arg, arg)
            for arg, kind in zip(node.args, kinds, strict=True)
        )
        done[node] = Node(node.op, *args)
    return done[goal]


def stronger(algebra: Algebra, goal: Node, counter: str, known: Iterable[Node]) -> Iterator[Node]:
    """Statements that may imply the goal. A radius R gives way to the |x_0 - z| that it bounds."""
    radii: dict[Node, Node] = {}
    for bound in (given for given in known if given.op in ("le", "lt", "equal")):
        for start, name in (bound.args, bound.args[::-1])[: 1 + (bound.op == "equal")]:
            if (
                name.is_scalar
                and name.op != "number"
                and closed_members(start)
                and not closed_members(name)
            ):
                radii |= {name: start} if counter not in free_names(start) else {}
    if (sharper := goal.replace(radii)) is not goal:
        yield from strengthened(algebra, sharper, counter)
        yield sharper
    yield from strengthened(algebra, goal, counter)


def strengthened(algebra: Algebra, goal: Node, counter: str) -> Iterator[Node]:
    """A bound by V(x_0) is often what is left of V(x_0) - V(x_T), once V(x_T) >= 0 is dropped."""
    kind, gap = property_of(goal)
    if kind != "psd" or not gap.is_scalar:
        return
    terms = [
        [algebra.number_tree(value), *algebra.trees(scalars)]
        for (scalars, _), value in algebra.expand(gap).items()
    ]
    divisors = {x: None for term in terms for x in term if _divides_by(x, counter)}
    for divisor in divisors:
        for term in terms:
            if divisor in term:
                term.remove(divisor)
            else:
                term.append(divisor.args[0])
    cleared = list(map(b.mul, terms))
    fixed = [x for x in cleared if counter not in free_names(x)]
    initial = [x for x in fixed if closed_members(x)]
    for start in dict.fromkeys(map(b.add, (initial, fixed) if initial else ())):
        yield b.le(_at_end(start, counter), b.add(cleared))
    # A bound by q^T V(x_0) is often one on V(x_T), which in turn bounds what is asked.
    rates = (x for term in terms for x in term if _is_rate(x, counter))
    for rate in dict.fromkeys(rates):
        start = b.add(b.mul(x for x in term if x is not rate) for term in terms if rate in term)
        if closed_members(start) and counter not in free_names(start):
            yield b.le(_at_end(start, counter), rate * start)


def _at_end(start: Node, counter: str) -> Node:
    ends = {x: Node(*x.form[:-1], x.args[-1] + Size.of(counter)) for x in closed_members(start)}
    return start.replace(ends)


def _is_rate(letter: Node, counter: str) -> bool:
    geometric = letter.op == "power" or is_call(letter, "exp")
    return geometric and counter in free_names(letter) and not closed_members(letter)


def _divides_by(letter: Node, counter: str) -> bool:
    plain = not closed_members(letter) and all(node.op not in BINDERS for node in subtrees(letter))
    return letter.op == "inverse" and counter in free_names(letter) and plain


def _counting_sizes(node: Node) -> tuple[Size, ...]:
    if node.op in BINDERS:
        return node.args[2], node.args[1]
    return node.args[3:] if node.op == "member" else node.args[1:]
