"""Write a sum as a combination of basic sums, with all that is fixed taken out of each.

The terms (w'x) x and (w'x)^2 both lead to the basic sum of xx'. Nothing is proved here.
"""

from collections.abc import Iterable, Sequence

from verify.language import build as b
from verify.language.indices import (
    MARK,
    at_place,
    count_of,
    counted,
    free_names,
    is_closed,
    is_natural,
    least,
)
from verify.language.node import Node, subtrees
from verify.language.sizes import ONE, ZERO, Size
from verify.proof.checker.axioms.ranges import like, moved_inside, part_of, renamed, split
from verify.proof.search.algebra import Algebra, first_column, is_call, transpose_of
from verify.proof.search.polynomials import Monomial, rotations
from verify.proof.search.sequences.entries import on_entries

MAX_PEELED = 12
Ranges = tuple[Node, ...]


class NormalForm:
    """`counts` are those of the sums in play, and `definitions` say `y[i] = ...` for all i."""

    def __init__(self, algebra: Algebra, counts: Iterable[Size], definitions: list[Node]) -> None:
        self.algebra, self.counts, self.definitions = algebra, list(counts), definitions

    def cut(self, S: Node, ranges: Ranges = ()) -> Size | None:
        """Where to split a sum or product, so that its range agrees with the others."""
        count = count_of(S)
        if (count * -1).at_least(0):
            return ZERO
        gaps = [(count - other).constant or 0 for other in (ZERO, *self.counts)]
        shortens = any(0 < gap <= MAX_PEELED for gap in gaps) or not is_closed(b.size(count))
        if shortens and is_natural(count - 1, ranges):
            return count - 1
        for head in self.counts:
            rest = count - head
            joins = any((rest - other).constant is not None for other in self.counts)
            if joins and rest.names and head.names and head.at_least(0) and rest.at_least(0):
                return head
        return None

    def arranged(self, S: Node, ranges: Ranges = ()) -> Node:
        """An equal sum, whose term shows the factors that are fixed."""
        name = MARK + "i" * (len(ranges) + 1)
        S = counted(S.op, name, count_of(S), at_place(S, name))
        body = self._opened(S.args[3], (S, *ranges))
        if S.op == "product":
            return like(S, self.algebra.normalise(body))
        terms = [
            self.algebra.number_tree(value) * self._term(monomial, S)
            for monomial, value in self.algebra.expand(body).items()
        ]
        return like(S, b.add(terms or [b.zeros(*S.shape)]))

    def _opened(self, term: Node, ranges: Ranges) -> Node:
        """The term with inner sums normalised, and definitions, norms and powers written out."""
        name = ranges[0].args[0]
        if term.op in ("sum", "product") and not is_closed(term):
            if (cut := self.cut(term, ranges)) is not None:
                empty = (count_of(term) * -1).at_least(0)
                return self._opened(part_of(term, cut, cut) if empty else split(term, cut), ranges)
            inner = self.arranged(term, ranges)
            counts = is_natural(count_of(term), ranges)
            return moved_inside(inner, counts) if term.op == "sum" else renamed(inner)
        if is_closed(term) or self.algebra.is_opaque(term):
            return term
        if term.op == "member":
            value = self._defined(term, ranges)
            return term if value is None else self._opened(value, ranges)
        term = term.with_children(lambda child: self._opened(child, ranges))
        if is_call(term, "exp") and term.is_scalar:
            parts = [self.algebra.term_tree(*x) for x in self.algebra.expand(term.args[1]).items()]
            groups = (
                [x for x in parts if (name in free_names(x)) is moves] for moves in (False, True)
            )
            return b.mul(b.each("exp", b.add(group)) for group in groups if group)
        if term.op != "power":
            return term
        base, k = term.args
        if base.op == "norm" and k.constant in (2, 4):
            return b.power(b.trace(base.args[0].T * base.args[0]), k.constant // 2)
        lowest = least(k, name, count_of(ranges[0])) if name in k.names else None
        if lowest in (None, ZERO) or not is_natural(lowest, ranges[1:]):
            return term
        fixed, moving = b.power(base, lowest), b.power(base, k - lowest)
        return fixed * moving

    def _defined(self, member: Node, ranges: Ranges) -> Node | None:
        for definition in self.definitions:
            value = _instance_for(definition, member, ranges)
            # A symmetry, as in w[i, j] = w[j, i], is used in one direction only.
            if value and (value.form[:2] != member.form[:2] or value.args[3:] < member.args[3:]):
                return value
        return None

    def _term(self, monomial: Monomial, S: Node) -> Node:
        algebra, name = self.algebra, S.args[0]
        scalars, word = monomial

        def moves(node: Node) -> bool:
            return name in free_names(node)

        fixed = [x for x in algebra.trees(scalars) if not moves(x)]
        weights, chains = list[Node](), list[list[Node]]()
        for letter in (algebra.letters[x] for x in scalars if moves(algebra.letters[x].node)):
            if letter.trace_of:
                chains.append(algebra.trees(letter.trace_of))
            else:
                weights.append(letter.node)
        main = algebra.trees(word)
        if not main and not S.is_scalar:
            main = [b.identity(S.rows)]
        if (weighted := on_entries(weights, chains, main, S)) is not None:
            weights, chains = weighted
        return b.mul([*fixed, _factored(sorted(weights, key=str), chains, main, name)])


def is_definition(statement: Node) -> bool:
    """Whether it gives y[i] for all i with no y on the right, or says that y is symmetric."""
    body = _innermost(statement)
    if body is statement or body.op != "equal" or body.args[0].op != "member":
        return False
    left, right = body.args
    turned = Node(*left.form[:4], *left.args[:2:-1])
    return right is turned or all(node.form[:2] != left.form[:2] for node in subtrees(right))


def _innermost(statement: Node) -> Node:
    return _innermost(statement.args[3]) if statement.op == "for_all" else statement


def _instance_for(definition: Node, member: Node, ranges: Ranges) -> Node | None:
    """The right side, where the left side is this member at all places of the ranges."""
    while definition.op == "for_all":
        left, name = _innermost(definition).args[0], Size.of(definition.args[0])
        pairs = zip(left.args[3:], member.args[3:], strict=False)
        place = next((own - (i - name) for i, own in pairs if not (i - name).names), ZERO)
        if not all(is_natural(x, ranges) for x in (place - 1, count_of(definition) - place)):
            return None
        definition = at_place(definition, place)
    return definition.args[1] if definition.args[0] is member else None


def _factored(weights: list[Node], chains: list[list[Node]], main: list[Node], name: str) -> Node:
    """The product of scalars, closed chains of matrices and one open chain, around one core."""

    def moves(node: Node) -> bool:
        return name in free_names(node)

    cut = first_column(main) or 0
    pieces = [main[:cut], main[cut:]] if cut else [[], main]
    moving = [x for chain in (*chains, main) for x in chain if moves(x)]
    if moving and len(moving) <= 2 and all(ONE in x.shape for x in moving):
        return _around_vectors(weights, chains, pieces[0], pieces[1], name)
    closed = sorted((b.trace(b.mul(chain)) for chain in chains), key=str)
    if not any(map(moves, main)) and len(chains) == 1:
        # Under a trace, the longest run of fixed factors can be turned to the outside.
        turns = [list(turn) for turn in rotations(tuple(chains[0])) if moves(turn[0])]
        inner = min(
            turns, key=lambda turn: (_extent(turn, name), _rank(turn[: _extent(turn, name)]))
        )
        before, core, after = _around_matrices(weights, inner, name)
        return b.mul([b.trace(b.mul([*before, core, *after])), *main])
    if not any(map(moves, main)):
        return b.mul([b.mul([*weights, *closed]), *main])
    before, core, after = _around_matrices(weights + closed, main, name)
    return b.mul([*before, core, *after])


def _around_matrices(
    weights: list[Node], chain: list[Node], name: str
) -> tuple[list[Node], Node, list[Node]]:
    """The fixed factors at each end of a chain, and the core between them."""
    places = [place for place, factor in enumerate(chain) if name in free_names(factor)]
    before, middle, after = (
        chain[: places[0]],
        chain[places[0] : places[-1] + 1],
        chain[places[-1] + 1 :],
    )
    # A fixed power that `_opened` has split off commutes with the rest of its power.
    while len(middle) > 2 and middle[-1].op == "power" and middle[-1].args[0] is middle[-2]:
        after.insert(0, middle.pop(-2))
    turned = [transpose_of(factor) for factor in reversed(middle)]
    if _rank(turned) < _rank(middle):
        return before, b.mul([*weights, *turned]).T, after
    return before, b.mul([*weights, *middle]), after


def _extent(chain: list[Node], name: str) -> int:
    """How many factors there are up to the last that moves."""
    return max(place for place, factor in enumerate(chain, 1) if name in free_names(factor))


def _rank(factors: Sequence[Node]) -> tuple[int, list[str]]:
    return sum(factor.op == "transpose" for factor in factors), list(map(str, factors))


def _around_vectors(
    weights: list[Node], chains: list[list[Node]], column: list[Node], row: list[Node], name: str
) -> Node:
    """Arrange a term around the one or two vectors that move, so that its core is u or uv'."""

    def moves(node: Node) -> bool:
        return name in free_names(node)

    def turned(chain: list[Node]) -> list[Node]:
        return [transpose_of(factor) for factor in reversed(chain)]

    def core(u: Node, *v: Node) -> Node:
        if v and str(v[0]) < str(u):
            return core(v[0], u).T
        product = u * v[0].T if v else u
        return b.mul(weights) * product if weights else product

    if chains and moves(chains[0][0]) and moves(chains[0][-1]):  # u'Av = tr(A vu')
        u, *middle, v = chains[0]
        return b.mul([b.trace(b.mul([*middle, core(v, transpose_of(u))])), *column, *row])
    ends = [chain if moves(chain[-1]) else turned(chain) for chain in chains]
    if left_moves := any(map(moves, column)):
        ends.insert(0, column)
    if right_moves := any(map(moves, row)):
        ends.append(turned(row))
    first, *second = ends
    whole = b.mul(
        [*first[:-1], core(*(end[-1] for end in ends)), *turned(ends[-1][:-1] * len(second))]
    )
    whole = whole.T if right_moves and not second else whole
    return b.mul([*([] if left_moves else column), whole, *([] if right_moves else row)])
