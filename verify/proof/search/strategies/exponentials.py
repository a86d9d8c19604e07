"""Matrix exponentials: split them into commuting factors, and move matrices past them."""

from fractions import Fraction
from math import isqrt

from flint import fmpq

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.proof.search.polynomials import (
    Poly,
    Word,
    coefficient_of,
    common_scalars,
    divides,
    scaled,
    without,
    without_factor,
    word_poly,
)
from verify.proof.search.prover import Prover, Strategy

MAX_TERMS = 9
MAX_MULTIPLE = 12
MAX_NILPOTENT_INDEX = 5


def exponential(prover: Prover, letter: Node) -> None:
    M = prover.algebra.normalise(letter.args[0])
    terms = prover.algebra.terms(M)
    if len(terms) <= 1 and not any(word for _, word in terms):
        prover.cite("expm_scalar", terms[0][0] if terms else b.number(0), M)
        return
    prover.cite("expm_inverse", M)
    scale, N = _scale_and_direction(prover, M)
    prover.cite("expm_slides", N, M, M)
    if len(terms) <= MAX_TERMS and not _in_closed_form(prover, M, scale, N):
        _split(prover, M, terms)
        _by_similarity(prover, M, terms)
    if any(node.op == "spectral" for node in prover.written):
        prover.assume(*prover.cite("expm_bounded", M))


def _scale_and_direction(prover: Prover, M: Node) -> tuple[Node, Node]:
    """M as a scalar times a matrix, with as much as possible in the scalar."""
    algebra, poly = prover.algebra, prover.algebra.expand(M)
    lead = algebra.lead(poly)
    scale = coefficient_of(poly, lead[1])
    rest: Poly = {((), word): x / poly[lead] for (s, word), x in poly.items() if s == lead[0]}
    if algebra.multiply(scale, rest) != poly:
        common = common_scalars(poly)
        scale = word_poly((), common)
        rest = without_factor(poly, common)
    return algebra.tree(scale), algebra.tree(rest, M.shape)


def _in_closed_form(prover: Prover, M: Node, scale: Node, N: Node) -> bool:
    """Sum the series where a power of N vanishes, or N^3 is a multiple of N."""
    algebra, constrained = prover.algebra, prover.proposition.hypotheses or N.rows.constant
    if not (constrained or any(n.cols.constant or n.op == "slot" for n in subtrees(N))):
        return False
    prover.basis.interreduce()
    powers = [prover.basis.normal_form(N)]
    while powers[-1] and len(powers) < (MAX_NILPOTENT_INDEX if len(powers[-1]) < 20 else 3):
        powers.append(prover.basis.remainder(algebra.multiply(powers[-1], powers[0])))
    if not powers[-1]:
        return bool(prover.cite("expm_nilpotent", M, b.size(len(powers))))
    is_scalar = not any(word for _, word in powers[1])
    ratio = powers[1] if is_scalar else _ratio(prover, powers[2], powers[0])
    for rule, sign in (("expm_rotation", -1), ("expm_hyperbolic", 1)) if ratio else ():
        root = _root(prover, scaled(ratio, sign))
        divisible = root and prover.canceller.inverses(root)
        if root and divisible and prover.cite(rule, scale * root, b.inverse(root) * N):
            return True
    return False


def _ratio(prover: Prover, multiple: Poly, poly: Poly) -> Poly:
    """The scalar c with multiple = c poly, or zero if none shows."""
    for (scalars, word), x in poly.items():
        above = coefficient_of(multiple, word)
        if len(coefficient_of(poly, word)) == 1 and all(divides(scalars, s) for s, _ in above):
            c: Poly = {(without(s, scalars), ()): y / x for (s, _), y in above.items()}
            return c if prover.algebra.multiply(c, poly) == multiple else {}
    return {}


def _root(prover: Prover, square: Poly) -> Node | None:
    if len(square) == 1:
        (((scalars, _), x),) = square.items()
        root = fmpq(isqrt(abs(int(x.p))), isqrt(int(x.q)))
        if root * root == x and scalars[::2] == scalars[1::2]:
            return prover.algebra.term_tree((scalars[::2], ()), root)
    tree = prover.algebra.tree(square)
    return (
        b.sqrt(tree) if prover.establish(b.pd(tree)) and prover.cite("root_squared", tree) else None
    )


def _split(prover: Prover, M: Node, terms: list[tuple[Node, list[Node]]]) -> None:
    """Take off a part that commutes with the rest: one word, or all that one scalar multiplies."""
    algebra, poly = prover.algebra, prover.algebra.expand(M)
    by_scalars: dict[Word, Poly] = {}
    for monomial, x in poly.items():
        by_scalars.setdefault(monomial[0], {})[monomial] = x
    I = b.identity(M.rows)
    parts = [b.mul([c, I, *word]) for c, word in terms]
    parts += [algebra.tree(part, M.shape) for part in by_scalars.values()]
    if M.rows.constant == 2 and any(node.op == "slot" for node in subtrees(M)):
        parts.insert(0, Fraction(1, 2) * prover.basis.rewritten(b.trace(M)) * I)
    for part in dict.fromkeys(map(algebra.normalise, parts)):
        if part is not M and part.op != "zeros" and prover.cite("expm_sum", part, M - part):
            return
    value = poly[algebra.lead(poly)]
    if abs(value) != 1 and abs(value.p) + value.q <= MAX_MULTIPLE:
        unit = Fraction(1, abs(int(value.p))) * M
        for count in range(1, int(max(abs(value.p), value.q))):
            prover.cite("expm_sum", unit, count * unit)


def _by_similarity(prover: Prover, M: Node, terms: list[tuple[Node, list[Node]]]) -> None:
    """exp(XY) X = X exp(YX), and an invariant block has its own exponential."""
    firsts = dict.fromkeys(word[0] for _, word in terms if word)
    if any(first.op == "slot" for first in firsts):
        for E in firsts:
            prover.cite("expm_slides", E, M, prover.basis.rewritten(b.mul([E.T, M, E])))
    elif len(firsts) == 1 and all(len(word) > 1 for _, word in terms):
        (X,) = firsts
        prover.cite("expm_slides", X, M, b.add(b.mul([c, *word[1:], X]) for c, word in terms))


def commute_exponential(prover: Prover, letter: Node, following: list[Node]) -> None:
    M, X = letter.args[0], following[0]
    if not prover.algebra.expand(M):
        return
    if X.is_square:
        _commute(prover, M, X)
    image = prover.algebra.terms(prover.basis.rewritten(M * X))
    if [word for _, word in image] in ([], [[X]]):  # an eigenvector
        value = image[0][0] if image else b.number(0)
        prover.cite("expm_slides", X, M, value * b.identity(X.cols))
    for other in prover.written if X.op != "expm" else ():
        for B in (other.args[0], other.args[0].T) if other.op == "expm" else ():
            if B.rows == X.cols and prover.establish(b.equal(M * X, X * B)):
                prover.cite("expm_slides", X, M, B)


def _commute(prover: Prover, M: Node, X: Node) -> None:
    """Move X past exp(M). If X is an exponential too, M must first pass that."""
    if X.op == "expm" and prover.establish(b.equal(M * X.args[0], X.args[0] * M)):
        prover.cite("expm_slides", _scale_and_direction(prover, M)[1], X.args[0], X.args[0])
        if _is_in_play(prover, M + X.args[0]):
            prover.cite("expm_sum", M, X.args[0])
    if prover.establish(b.equal(M * X, X * M)):
        prover.cite("expm_slides", X, M, M)


def _is_in_play(prover: Prover, M: Node) -> bool:
    poly, letters = prover.algebra.expand(M), list(prover.algebra.letters)
    return any(
        entry.node.op == "expm" and prover.algebra.expand(entry.node.args[0]) == poly
        for entry in letters
    )


def multiples_of_pi(prover: Prover, letter: Node) -> None:
    """The sine and cosine of pi (k/2 + 2n)."""
    algebra, pi = prover.algebra, Node("pi")
    if letter.args[0] in ("sin", "cos") and letter.is_scalar and pi in subtrees(letter):
        ((own, _),) = algebra.expand(pi)
        angle = algebra.expand(letter.args[1])
        quarters = algebra.number_tree(2 * angle.get((own, ()), fmpq(0)))
        turns: Poly = {(without(s, own), ()): x / 2 for (s, _), x in angle.items() if s != own}
        prover.cite("quarter_turns", quarters, algebra.tree(turns))


STRATEGY = Strategy(
    rules="expm_bounded expm_inverse expm_sum expm_rotation expm_hyperbolic",
    on_letter={"expm": exponential, "each": multiples_of_pi},
    on_product={"expm": commute_exponential},
)
