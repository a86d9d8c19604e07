"""Links as statements: comparisons, properties, and what membership of a set implies."""

from collections.abc import Callable

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import ONE
from verify.read.latex.glossary import CURVATURES
from verify.read.latex.reader import Reader
from verify.read.latex.shapes import is_open, misfit
from verify.read.latex.syntax import Link, Syntax, items, letter_of, walk
from verify.read.latex.terms import term_or_zero
from verify.read.latex.tokens import Unreadable

_TURNED = {">": "<", ">=": "<=", "succ": "prec", "succeq": "preceq"}
_ORDERS = {"<": b.lt, "<=": b.le}
_DEFINITE = {"<": b.pd, "<=": b.psd, "prec": b.pd, "preceq": b.psd}


def _is_identity(gram: Node) -> Node:
    return b.equal(gram, b.identity(gram.rows))


def _orthogonal(M: Node, adjoint: Node) -> Node:
    tall = not M.is_square and not is_open(*M.shape)
    return b.all_of(map(_is_identity, [adjoint * M] + [M * adjoint] * (not tall)))


def _full_rank(M: Node) -> Node:
    return b.invertible(M if M.is_square else b.adjoint(M) * M)


_OF_SQUARE_MATRICES: dict[str, Callable[[Node], Node]] = {
    "symmetric": lambda M: b.equal(M.T, M),
    "skew-symmetric": lambda M: b.equal(M.T, -M),
    "hermitian": lambda M: b.equal(b.adjoint(M), M),
    "idempotent": lambda M: b.equal(M * M, M),
    "diagonal": lambda M: b.equal(M, b.diag(b.diagonal(M))),
    "invertible": b.invertible,
    "positive definite": b.pd,
    "positive semidefinite": b.psd,
    "negative definite": lambda M: b.pd(-M),
    "negative semidefinite": lambda M: b.psd(-M),
    "square": lambda M: b.equal(M, M),
}
_OF_ANY_MATRIX: dict[str, Callable[[Node], Node]] = {
    "orthogonal": lambda M: _orthogonal(M, M.T),
    "unitary": lambda M: _orthogonal(M, b.adjoint(M)),
    "full column rank": _full_rank,
    "full row rank": lambda M: _full_rank(b.adjoint(M)),
    "positive": lambda M: b.lt(_zero(M), M),
    "nonnegative": lambda M: b.le(_zero(M), M),
    "random": lambda M: b.equal(M, M),
}


def _zero(like: Node) -> Node:
    return b.number(0) if like.is_scalar else b.zeros(*like.shape)


def statement(read: Reader, link: Link) -> Node:
    left, right, relation = link.left, link.right, link.relation
    if left is None:
        raise Unreadable("the left side is missing", right.source if right else "", link.start)
    place = Syntax("list", "", link.sides, (right or left).source, link.start)
    if relation in CURVATURES:
        if relation != "convex" and right is None:
            raise left.unreadable(f"{relation} needs its constant")
        constant = read.scalar(right, "a constant") if right else b.number(0)
        return Node(relation.split()[-1], read.label(left.key), constant)
    if relation in _OF_SQUARE_MATRICES or relation in _OF_ANY_MATRIX:
        M = read(left)
        if relation in _OF_SQUARE_MATRICES or (
            relation in ("orthogonal", "unitary") and is_open(*M.shape)
        ):
            read.fit(b.trace(M), place)
        return (_OF_SQUARE_MATRICES | _OF_ANY_MATRIX)[relation](read.shapes(M))
    if right and relation == "in":
        return b.all_of(
            [b.equal(M := read(left), M)] if not (facts := membership(read, left, right)) else facts
        )
    if right and relation == "sim":
        return _distribution(read, left, right)
    if right is None or _TURNED.get(relation, relation) not in ("=", ":=", "!=", *_DEFINITE):
        raise place.unreadable(f'the relation "{relation}" is not one that can be checked')
    x, y = term_or_zero(read, left), term_or_zero(read, right)
    x = read.shapes(x)
    if relation in _TURNED:
        x, y, relation = y, x, _TURNED[relation]
    if relation in ("=", ":=", "!="):
        equation = read.fit(b.equal(x, y), place)
        return _unequal(equation) if relation == "!=" else _full_rank_in(equation) or equation
    return _order(read, relation, x, y, place)


def _unequal(equation: Node) -> Node:
    x, y = equation.children or (equation, equation)
    if y.op != "zeros" or not x.is_scalar:
        return Node("not", equation)
    return b.invertible(x.args[0] if x.op == "det" else x)


def _full_rank_in(equation: Node) -> Node | None:
    """rank(A) = n, for a side n of A, in the form that proofs and instances can use."""
    match equation.form:
        case "equal", rank, count if rank.op == "rank" and count.op == "size":
            (A,) = rank.args
            if count.args[0] in A.shape:
                return _full_rank(A if count.args[0] == A.cols else b.adjoint(A))
    return None


def _order(read: Reader, relation: str, small: Node, large: Node, place: Syntax) -> Node:
    matrix = next((x for x in (small, large) if not x.is_scalar and x.op != "zeros"), None)
    if matrix is None:
        return read.fit(
            _ORDERS.get(relation, b.lt if relation == "prec" else b.le)(small, large), place
        )
    if relation in _ORDERS and is_open(*matrix.shape) and ONE in matrix.shape:
        raise misfit("a comparison needs scalars, or vectors of a stated shape", place)
    may_be_square = ONE not in matrix.shape and (matrix.is_square or is_open(*matrix.shape))
    options = ["of quadratic forms"] * may_be_square + ["of entries"]
    if relation in _ORDERS and may_be_square:
        by_entries = read.choices.unlikely("an order between matrices", *options)
    else:
        by_entries = not may_be_square
    if by_entries:
        small, large = (x * b.ones(*matrix.shape) if x.is_scalar else x for x in (small, large))
        return read.fit((b.lt if relation in ("<", "prec") else b.le)(small, large), place)
    read.fit(b.equal(small, large), place)
    gap = large if small.op == "zeros" else -small if large.op == "zeros" else large - small
    return read.fit(_DEFINITE[relation](gap), place)


def membership(read: Reader, element: Syntax, space: Syntax) -> list[Node]:
    """What lying in a set says beyond the shape, which is settled on the way."""
    shape, x = read.shape_in(space), read(element)
    if not all(map(read.shapes.unify, x.shape, shape)):
        raise misfit(f"{element.written} does not have the shape of {space.written}", element)
    x, letter = read.shapes(x), letter_of(space)
    if letter.kind == "group":
        return _within(read, x, letter)
    marks = "".join(tree.text for tree in walk(space) if tree.kind == "mark").replace(" ", "")
    if marks not in ("", "+", "++", ">0", r"\ge0", r"\geq0") or (space.kind == "sub" and not marks):
        raise space.unreadable(f"the set {space.written} is not understood")
    strict = marks in ("++", ">0")
    if letter.plain == "S":
        return [(b.pd if strict else b.psd)(x) if marks else b.equal(x.T, x)]
    if x.op == "size" or not (marks or letter.plain in "NZ"):
        return []
    if marks == "+":
        read.doubts += [f"{space.written} may leave out 0"] * (
            letter.plain != "R" and x.op != "size"
        )
    signs = [(b.lt if strict else b.le)(_zero(x), x)] * (bool(marks) or letter.plain == "N")
    return signs + [Node("integer", x)] * (letter.plain in "NZ" and x.is_scalar)


def _within(read: Reader, x: Node, interval: Syntax) -> list[Node]:
    """That each entry lies in an interval such as (0, 1] or [0, infinity)."""
    brackets = {"(": "()", "[": "[]"}.get(interval.text, interval.text)
    facts = []
    for bracket, end, step in zip(brackets, interval.parts[0].parts, (1, -1), strict=False):
        if r"\infty" not in end.key:
            bound = read.scalar(end, "the end of an interval")
            sides = [bound if x.is_scalar else bound * b.ones(*x.shape), x][::step]
            facts.append((b.lt if bracket in "()" else b.le)(*sides))
    return facts


def _distribution(read: Reader, variable: Syntax, law: Syntax) -> Node:
    """The mean and the covariance of a normal distribution."""
    head, *rest = law.parts if law.kind == "product" else [law]
    if head.plain != "N" or len(rest) != 1 or len(items(rest[0])) != 2:
        raise law.unreadable(f"the distribution {law.written} is not supported")
    x, (mean, covariance) = read(variable), (term_or_zero(read, p) for p in items(rest[0]))
    centred = x - b.expect(x)
    moments = (b.expect(x), mean), (b.expect(centred * centred.T), covariance)
    return b.all_of(read.fit(b.equal(*pair), law) for pair in moments)
