"""Choose the places at which to use each `for_all` hypothesis, by the members in play."""

from collections.abc import Iterator, Sequence
from itertools import product

from verify.language import build as b
from verify.language.indices import (
    at_place,
    closed_members,
    count_of,
    free_names,
    is_bound,
    members_in,
)
from verify.language.node import Node, subtrees
from verify.language.sizes import ONE, Size
from verify.proof.search.facts import Fact
from verify.proof.search.sequences.knowledge import Knowledge, quoted, said

MAX_ROUNDS, MAX_INSTANCES = 12, 40


def instances(case: Knowledge, statements: Sequence[Node], reach: int) -> list[Fact]:
    """The instances that bear on the statements, within `reach` of the indices that they have."""
    found: dict[Node, Fact] = {}
    universals = [known for known in case.known if known.op == "for_all"]
    indices = [index for member in closed_members(*statements) for index in member.args[3:]]
    tried: set[tuple[Node, Size]] = set()
    for _ in range(MAX_ROUNDS):
        before, members = len(found), closed_members(*statements, *found)
        for universal in universals:  # which grows, where `for_all` is nested
            for place in _places(universal, members, case.places):
                if (universal, place) in tried or len(found) >= MAX_INSTANCES:
                    continue
                tried.add((universal, place))
                if _is_near(at_place(universal, place), indices, reach):
                    for new in case.cite("instance", quoted(universal), b.size(place), steps=0):
                        found[said(new)] = new
                        if said(new).op == "for_all":
                            case.known.setdefault(said(new), new)
                            universals.append(said(new))
        if len(found) == before:
            break
    return [new for statement, new in found.items() if statement.op != "for_all"]


def offset(size: Size) -> int:
    """The constant term."""
    return dict(size.terms).get((), 0)


def span(statement: Node) -> int:
    """How far apart the members of one family are, as 1 in x[i + 1] = A x[i]."""
    members = members_in(statement)
    pairs = ((x, y) for x, y in product(members, members) if x.args[0] == y.args[0])
    indices = (pair for x, y in pairs for pair in zip(x.args[3:], y.args[3:], strict=False))
    return max(((i - j).constant or 0 for i, j in indices), default=0)


def matching_places(binder: Node, members: list[Node]) -> Iterator[Size]:
    """The places at which the body of a binder has one of these members."""
    name = binder.args[0]
    for pattern, member in product(members_in(binder), members):
        pairs = zip(pattern.args[3:], member.args[3:], strict=False)
        for (index, own), sign in (
            product(pairs, (1, -1)) if pattern.args[0] == member.args[0] else ()
        ):
            if name not in (rest := index - Size.of(name) * sign).names and not is_bound(rest):
                yield (own - rest) * sign


def _places(universal: Node, members: list[Node], arbitrary: Sequence[Size]) -> Iterator[Size]:
    yield from matching_places(universal, members)
    moving = {node.op for node in subtrees(universal) if universal.args[0] in free_names(node)}
    if "member" not in moving or "sum" in moving or "product" in moving:
        yield from (place + shift for place in arbitrary for shift in (0, 1))
        yield from (ONE, count_of(universal))


def _is_near(statement: Node, indices: list[Size], reach: int) -> bool:
    """A recurrence is followed only between the indices in play, or it would never end."""
    if not span(statement):
        return True
    for index in (index for member in closed_members(statement) for index in member.args[3:]):
        gaps = [gap for other in indices if (gap := (index - other).constant) is not None]
        if gaps and (min(gaps) > reach or max(gaps) < -max(reach, len(set(gaps)) == 1)):
            return False
    return True
