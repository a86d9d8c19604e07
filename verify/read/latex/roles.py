"""Which links of a lone formula are claims, and which define, restrict or impose something."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise, permutations

from verify.read.latex.formulas import Formula
from verify.read.latex.names import without_powers
from verify.read.latex.syntax import (
    Link,
    Syntax,
    bare,
    head_of,
    letter_of,
    name_of,
    names_in,
    names_of,
    substituted,
    walk,
)

MAX_POINTS = 4
_BOUNDS = "<", "<=", ">", ">=", "!=", "succ", "succeq"


def claims_and_hypotheses(formula: Formula, given: list[Link]) -> tuple[list[Link], list[Link]]:
    """A new name before :=, or at the head of several links, is defined by its first link."""
    premises = {premise for link in formula.links for premise in link.premises}
    links = [x for x in formula.links if x.left and (x in premises or not x.is_imposed)]
    restrictions = list(_restrictions(formula, given))
    earlier = [link for link in given if link.relation != "in"]
    claims, hypotheses = [], []
    for place, link in enumerate(links):
        head, later = head_of(link.left), links[place + 1 :]
        is_new = head and head not in names_of(*earlier) | names_in(link.right)
        goes_on = head in names_of(*later) or any(x.left is link.right for x in later)
        defines = link.relation == ":=" or (link.relation == "=" and goes_on)
        is_constant = link.sides[0].plain[:1] in ("I", "0", "1")
        declares = link in restrictions or (link.relation == "in" and len(links) > 1)
        if declares or (is_new and defines and not is_constant):
            hypotheses.append(link)
        else:
            claims.append(link)
        earlier += [link] * (link.relation != "in")
    return claims, hypotheses


def _restrictions(formula: Formula, given: Sequence[Link]) -> Iterator[Link]:
    """The x > 0 of `|x| = x, x > 0`: a bound on a name that the formula before it leaves free."""

    def is_bound(link: Link) -> bool:
        named = [side for side in link.sides if names_in(side)]
        return link.relation in _BOUNDS and len(named) == 1 and bool(name_of(named[0]))

    free: set[str] = set()
    defined = {head_of(chain[0].left) for chain in formula.chains if not is_bound(chain[0])}
    defined |= {head_of(link.left) for link in given if link.relation in ("=", ":=")}
    for chain in formula.chains:
        if not all(map(is_bound, chain)):
            free |= {name for name in names_of(*chain) if name not in defined}
        elif names_of(*chain) <= free and not chain[0].premises:
            yield from chain


def stationary(formula: Formula, given: Sequence[Link]) -> Iterator[Link]:
    """Each link that may set a derivative to zero, at a point of which nothing is given."""
    known = {head_of(link.left) for link in given if link.relation in ("=", ":=")}
    for chain in (chain for chain in formula.chains if len(chain) > 1):
        sides = [side for link in chain for side in link.sides]
        worked_out = [s for s in sides if not any(t.kind == "operator" for t in walk(s))]
        if worked_out != sides and not any(names_in(side) & known for side in worked_out):
            yield from (link for link in chain if "0" in [side.plain for side in link.sides])


def at_claimed_points(given: Sequence[Link], claims: Sequence[Link]) -> Iterator[Link]:
    """A bound on f at two letters x and y that stand nowhere else, at the points of the claims."""
    for link in (link for link in given if link.relation in _BOUNDS[:4]):
        others = [*claims, *(x for x in given if x.relation != "in" and x is not link)]
        calls = _calls([link])
        letters = dict.fromkeys(x.key for _, x in calls if x.kind == "letter")
        has_gradient = any(r"\nabla" in side.key for side in link.sides)
        if len(letters) != 2 or not has_gradient or letters.keys() & names_of(*others):
            continue
        heads = {head for head, _ in calls}
        points = list(dict.fromkeys(x for head, x in _calls(others) if head in heads))
        for pair in permutations(points[:MAX_POINTS], 2):
            values = dict(zip(letters, pair, strict=True))
            yield link.with_sides(partial(substituted, replacements=values))


def _calls(links: Sequence[Link]) -> list[tuple[Syntax, Syntax]]:
    """Each letter that stands before a name in brackets, with that name."""
    products = (t.parts for x in links for s in x.sides for t in walk(s) if t.kind == "product")
    pairs = (pair for factors in products for pair in pairwise(factors))
    groups = ((head, without_powers(after)[0]) for head, after in pairs if head.kind == "letter")
    return [
        (head, bare(group))
        for head, group in groups
        if group.text == "(" and name_of(letter_of(bare(group)))
    ]
