"""The steps that rest on certificates of their own: arbitrary values, induction, and cases.

Each reduces a statement to cases, which are proved from the listed premises and nothing else.
Induction runs over a new name and leaves the premises as they are, so it never assumes a
hypothesis, or that an inverse exists, at another size than the one for which that is given.
"""

from collections.abc import Sequence

from verify.language import build as b
from verify.language.indices import MARK, at_place, count_of, free_names, substitute
from verify.language.node import Node
from verify.language.proposition import Proposition
from verify.language.quantifiers import mentions, variables_of
from verify.language.sizes import Size
from verify.proof.checker.rule import Rejected, require

MAX_CASES = 100


class Case(Proposition):
    """A subproof that is given only its hypotheses, so the terms that it writes need not exist."""

    domain = moments = ()


def cases(method: str, goal: Node, names: Sequence[str], premises: Sequence[Node]) -> list[Case]:
    """What is left to prove. The first of `names` is a new one, for any positive integer."""
    for name in names[:1]:
        taken = any(name in free_names(statement) for statement in (goal, *premises))
        require(not (taken or name.startswith(MARK)), f"the name {name} is not new")

    def at(place: Size | int, *earlier: Node) -> Case:
        in_range = b.le(0, b.size(count_of(goal) - place))
        return Case(at_place(goal, place), (*premises, in_range, *earlier))

    match method, *names:
        case ("directly",):
            return [Case(goal, tuple(premises))]
        case ("each place",) if goal.op == "for_all":
            count = count_of(goal).constant
            if count is not None and count <= MAX_CASES:
                return [at(place + 1) for place in range(count)]
        case "any place", k if goal.op == "for_all":
            return [at(Size.of(k))]
        case "induction", k if goal.op == "for_all":
            return [at(1), at(Size.of(k) + 1, at_place(goal, k))]
        case ("any values",) if goal.op == "for_every":
            _require_new(variables_of(goal), *premises)
            return [Case(goal.args[1], (*premises, goal.args[0]))]
        case ("some values",) if premises and premises[0].op == "exists":
            _require_new(variables_of(premises[0]), goal, *premises)
            return [Case(goal, (*premises[1:], premises[0].args[0]))]
        case "slack", slack, name if premises and not name.startswith(MARK):
            # The first premise bounds the size from below, so it is that bound plus a slack.
            value = Size.of(slack) - 1 - (gap_of(premises[0]) - Size.of(name))
            require(name not in value.names, f"the first premise is no lower bound on {name}")
            statements = goal, *premises, b.le(1, b.size(name))
            goal, *given = (substitute(statement, name, value) for statement in statements)
            return [Case(goal, tuple(given))]
    raise Rejected(f"{method!r:.40} does not apply to this statement")


def _require_new(variables: Sequence[Node], *statements: Node) -> None:
    taken = any(mentions(statement, variables) for statement in statements)
    require(not taken, "a variable has a meaning outside its quantifier")


def gap_of(bound: Node) -> Size:
    """The size that `0 <= size` or `0 < size` shows to be nonnegative."""
    is_bound = bound.op in ("le", "lt") and bound.args[0] is b.number(0)
    require(is_bound and bound.args[1].op == "size", "not a bound on a size")
    return bound.args[1].args[0] - int(bound.op == "lt")
