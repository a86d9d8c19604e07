"""Powers with a symbolic exponent, and matrices that some power makes zero."""

from fractions import Fraction
from itertools import product

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.sizes import Size
from verify.proof.search.algebra import block_slots, is_call
from verify.proof.search.prover import Prover, Strategy
from verify.proof.search.strategies.functions import split_number
from verify.proof.search.strategies.inverses import scalar_factors

MAX_NILPOTENCY = 4


def symbolic_power(prover: Prover, letter: Node) -> None:
    base, exponent = prover.algebra.normalise(letter.args[0]), letter.args[1]
    k = b.size(exponent)
    if exponent.constant is not None:
        if exponent.constant < 0:
            prover.cite("power_of_inverse", base, b.size(exponent * -1))
        return
    if len(exponent.terms) > 1 or exponent.terms[0][1] > 1:
        _split_exponent(prover, base, exponent)
    elif exponent.terms[0][1] < 0:
        prover.cite("power_of_inverse", base, b.size(exponent * -1))
    else:
        _split_base(prover, base, k)
    if base.is_scalar:
        _below_exponential(prover, base, k)
    else:
        _on_invariant_blocks(prover, letter.args[0], k)
        prover.cite("power_sum", base, k, b.size(1))
        if exponent.at_least(1) and _eigenvector(prover, base, base, exponent - 1):
            prover.cite("power_sum", base, b.size(exponent - 1), b.size(1))


def _below_exponential(prover: Prover, base: Node, k: Node) -> None:
    conclusion = prover.proposition.expanded.conclusion
    if conclusion.op != "equal" and any(is_call(node, "exp") for node in subtrees(conclusion)):
        prover.cite("power_below_exp", base, k)


def _on_invariant_blocks(prover: Prover, M: Node, k: Node) -> None:
    """Where a block row or column is zero off the diagonal, so is that of each power."""
    rows, cols = block_slots(M) if M.op == "block" else ([], [])
    for E in rows if rows == cols else ():
        corner = prover.algebra.normalise(E.T * M * E)
        prover.cite("power_slides", E, M, corner, k)
        prover.cite("power_slides", E.T, corner, M, k)


def _split_exponent(prover: Prover, base: Node, exponent: Size) -> None:
    names, count = exponent.terms[0]
    first = Size(((names, count if len(exponent.terms) > 1 else count // 2),))
    if first.at_least(0) or not exponent.at_least(0):
        prover.cite("power_sum", base, b.size(first), b.size(exponent - first))
    else:  # A^(k - 1) A = A^k needs no inverse
        prover.cite("power_sum", base, b.size(exponent), b.size(first * -1))


def _split_base(prover: Prover, base: Node, k: Node) -> None:
    if (split := prover.algebra.factors(base)) is None:
        _split_sum(prover, base, k)
        return
    factors = scalar_factors(prover, split[0])
    if split[1] or not base.is_scalar:
        prover.cite("power_of_multiple", split[0], b.mul(split[1] or [b.identity(base.rows)]), k)
    if base.is_scalar and len(factors) > 1:
        prover.cite("power_of_multiple", factors[0], b.mul(factors[1:]), k)
    elif base.op == "inverse":
        prover.cite("power_of_inverse", base.args[0], k)
    elif is_call(base, "sqrt"):
        prover.cite("power_of_multiple", base, base, k)
    elif base.op == "number" and base.args[0] < 0:
        prover.cite("power_of_multiple", b.number(-1), b.number(-1), k)
        prover.cite("power_of_multiple", b.number(-1), b.number(-base.args[0]), k)
    elif base.op == "number":
        prover.cite("power_of_multiple", b.number(1), b.number(1), k)
        split_number(prover, base, "power_of_multiple", k)
    elif len(split[1]) > 1:
        first, *others = split[1]
        prover.cite("power_slides", first, base, b.mul([split[0], *others, first]), k)
        prover.cite("power_of_product", first, b.mul(others), k)


def _split_sum(prover: Prover, base: Node, k: Node) -> None:
    """The power of cI + tA has a closed form where A is nilpotent, idempotent or an involution."""
    terms = prover.algebra.terms(base)
    if len(terms) != 2 or terms[0][1] or base.is_scalar:
        return
    (c, _), (t, word) = terms
    I, A = b.identity(base.rows), b.mul(word)
    prover.cite("power_to_first_order", c * I, t * A, k)
    half = Fraction(1, 2)
    for P, rest in ((A, c), (half * (I + A), c - t)):
        if prover.cite("power_of_disjoint_sum", (c + t) * P, rest * (I - P), k):
            for scale, projector in ((c + t, P), (rest, I - P)):
                prover.cite("power_of_multiple", scale, projector, k)
                before = b.size(k.args[0] - 1)
                prover.cite("power_sum", projector, before, b.size(1))
                prover.cite("power_slides", projector, projector, I, before)


def commute_power(prover: Prover, letter: Node, following: list[Node]) -> None:
    if letter.op == "power":
        base, exponent = letter.args
        if not _eigenvector(prover, base, following[0], exponent) and following[0].is_square:
            prover.cite("power_slides", following[0], base, base, b.size(exponent))


def _eigenvector(prover: Prover, A: Node, X: Node, exponent: Size) -> bool:
    """Where AX = cX, cite A^k X = c^k X."""
    image, own = prover.algebra.terms(prover.basis.rewritten(A * X)), prover.algebra.terms(X)
    if len(image) != 1 or len(own) != 1 or image[0][1] != own[0][1]:
        return False
    scale = image[0][0] * b.identity(X.cols)
    return bool(prover.cite("power_slides", X, A, scale, b.size(exponent)))


def nilpotent_matrices(prover: Prover, goal: Node) -> None:
    if prover.round_number != 2 or not prover.proposition.hypotheses:
        return
    written = [
        node.args[1] for node in subtrees(*prover.proposition.hypotheses) if node.op == "power"
    ]
    exponents = dict.fromkeys(map(b.size, [MAX_NILPOTENCY, *written]))
    for node in subtrees(prover.proposition.expanded.conclusion):
        if node.op in ("trace", "det") and not (M := node.args[0]).is_scalar:
            for N, k in product((M, M - b.identity(M.rows)), exponents):
                prover.cite("nilpotent", prover.algebra.normalise(N), k)


STRATEGY = Strategy(
    rules="nilpotent power_below_exp power_of_disjoint_sum power_of_multiple "
    "power_of_inverse power_of_product power_to_first_order",
    on_letter={"power": symbolic_power},
    on_product={"power": commute_power},
    on_equation=[nilpotent_matrices],
)
