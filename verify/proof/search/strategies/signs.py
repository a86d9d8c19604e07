"""Reasons for which a matrix is positive (semi)definite, or a scalar has a sign."""

from collections.abc import Iterator
from itertools import combinations

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import SCALAR
from verify.proof.search.facts import IF_EQUAL, MULTIPLE, RELATIVES, SANDWICH, SUM, Application
from verify.proof.search.polynomials import minus, scaled
from verify.proof.search.prover import Prover, Strategy
from verify.proof.search.strategies.inverses import scalar_factors

MAX_TERMS = 8
MAX_SIGNED_TERMS = 40


def has_a_sign(prover: Prover, M: Node, kind: str) -> Iterator[Application]:
    """Try M as written, multiplied out, against each hypothesis, and rewritten."""
    if kind not in ("psd", "pd"):
        return
    normal = prover.algebra.normalise(M)
    for variant in dict.fromkeys([M, normal]):
        yield from _by_structure(prover, variant, kind)
    yield from _from_assumptions(prover, normal, kind)
    if (reduced := prover.basis.rewritten(M)) is not normal:
        yield IF_EQUAL[kind], reduced, M
    nonzero = (fact.kind == "invertible" and fact.shape == M.shape for fact in prover.assumed)
    if kind == "psd":
        yield "psd_if_definite", M
    elif M.op in ("each", "norm") or any(nonzero):
        yield "pd_if_invertible", M


def _by_structure(prover: Prover, M: Node, kind: str) -> Iterator[Application]:
    strict = kind == "pd"
    match M.form:
        case "number" | "size" | "identity" | "pi", *_ if strict:
            yield "evidently_positive", M
        case "each", "exp" | "cosh", _ if strict:
            yield "evidently_positive", M
        case ("zeros" | "norm" | "spectral", *_) | ("each", "abs", _) if not strict:
            yield "evidently_nonnegative", M
        case "each", "reciprocal", x if M.is_scalar:
            yield "reciprocal", x
            yield IF_EQUAL[kind], b.inverse(x), M
        case "add", *terms:
            half = len(terms) // 2
            left, right = b.add(terms[:half]), b.add(terms[half:])
            yield SUM[kind], left, right
            if strict:
                yield "pd_sum", right, left
        case "mul", *factors:
            yield from _as_product(prover, M, factors, kind)
        case "power", base, exponent:
            if exponent.constant in range(2, 1001):
                yield from _as_product(prover, M, [base] * exponent.constant, kind)
        case "trace", inner if inner.op == "mul":
            yield from _as_trace(prover, inner, kind)


def _as_product(prover: Prover, M: Node, factors: list[Node], kind: str) -> Iterator[Application]:
    scalars = [factor for factor in factors if factor.is_scalar]
    if scalars and len(factors) > 1:
        yield from _as_multiple(M, factors, scalars, kind)
    elif len(factors) > 1:
        yield from _as_sandwich(prover, M, factors, kind)


def _as_multiple(
    M: Node, factors: list[Node], scalars: list[Node], kind: str
) -> Iterator[Application]:
    """Take out a square, the first scalar, or a negative number together with another scalar."""
    if root := next((scalar for scalar in scalars if scalars.count(scalar) > 1), None):
        rest = _other_factors(factors, root, root)
        yield SANDWICH[kind], b.mul(rest or [b.number(1)]), root * b.identity(M.rows)
    first = scalars[0]
    yield MULTIPLE[kind], first, b.mul(_other_factors(factors, first))
    if first.op == "number" and first.args[0] < 0:
        for other in scalars[1:3]:
            yield MULTIPLE[kind], first * other, b.mul(_other_factors(factors, first, other))


def _other_factors(factors: list[Node], *taken: Node) -> list[Node]:
    rest = list(factors)
    for factor in taken:
        rest.remove(factor)
    return rest


def _as_sandwich(prover: Prover, M: Node, word: list[Node], kind: str) -> Iterator[Application]:
    """Read a product of matrices as X'SX, with the longest X first."""
    expand = prover.algebra.expand
    for count in range(len(word) // 2, 0, -1):
        left, right = b.mul(word[:count]), b.mul(word[-count:])
        if left.shape != right.T.shape:
            continue
        middle = b.mul(word[count:-count] or [b.identity(right.rows)])
        if middle.is_square and middle.rows == right.rows:
            if expand(left) == expand(right.T):
                yield SANDWICH[kind], middle, right
            elif prover.establish(b.equal(left, right.T)):
                yield IF_EQUAL[kind], b.mul([right.T, middle, right]), M


def _as_trace(prover: Prover, product: Node, kind: str) -> Iterator[Application]:
    split = prover.algebra.factors(product)
    if split and 1 < len(word := split[1]) <= MAX_TERMS:
        for start in range(len(word)):
            rotated = [split[0], *word[start:], *word[:start]]
            yield RELATIVES[kind], b.mul(rotated)
            for cut in range(2, len(rotated)) if kind == "psd" else ():
                yield "psd_pair", b.mul(rotated[:cut]), b.mul(rotated[cut:])


def _from_assumptions(prover: Prover, M: Node, kind: str) -> Iterator[Application]:
    """M is a positive multiple of what a hypothesis bounds, plus something simpler."""
    algebra, basis = prover.algebra, prover.basis
    own = basis.normal_form(M)
    for fact in list(prover.assumed):
        if fact.kind not in ("psd", "pd") or fact.shape != M.shape or not fact.subject:
            continue
        for mine, theirs in (
            (algebra.expand(M), fact.poly),
            (own, basis.normal_form(fact.subject)),
        ):
            lead = algebra.lead(theirs) if theirs else None
            if lead is None or lead not in mine or mine[lead] / theirs[lead] < 0:
                continue
            ratio = mine[lead] / theirs[lead]
            part = algebra.number_tree(ratio) * fact.subject
            rest = algebra.tree(minus(mine, scaled(theirs, ratio)), M.shape)
            pieces = (part, rest) if kind == "psd" or fact.kind == "pd" else (rest, part)
            yield SUM[kind], *pieces
            if prover.is_known(kind, part + rest):
                yield IF_EQUAL[kind], part + rest, M


def by_both_signs(prover: Prover, goal: Node) -> None:
    if goal.is_square and any(fact.kind == "psd" for fact in prover.assumed):
        prover.cite("zero_by_both_signs", goal)


def opposite_multiples(prover: Prover, goal: Node) -> None:
    """From x o >= 0 and y o >= 0, with x and y of opposite signs, o = 0."""
    scalars = [f.subject for f in prover.assumed if f.kind == "psd" and f.shape == SCALAR]
    signed = [x for x in scalars if x and len(prover.algebra.expand(x)) == 1]
    for x, y in combinations(signed[:MAX_SIGNED_TERMS] if prover.round_number == 2 else (), 2):
        first, second = scalar_factors(prover, x), scalar_factors(prover, y)
        if common := next((f for f in first if f in second and f.op != "number"), None):
            first.remove(common)
            second.remove(common)
            prover.cite("zero_by_opposite_multiples", common, b.mul(first), b.mul(second))


STRATEGY = Strategy(on_equation=[by_both_signs, opposite_multiples], backward=[has_a_sign])
