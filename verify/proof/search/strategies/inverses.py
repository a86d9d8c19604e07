"""Inverses, and the reasons for which a matrix has one."""

from collections.abc import Iterator
from itertools import permutations

from verify.language import build as b
from verify.language.node import Node
from verify.proof.search.facts import Application
from verify.proof.search.polynomials import scaled
from verify.proof.search.prover import Prover, Strategy

MAX_TERMS_TO_SQUARE = 6


def split_denominator(prover: Prover, letter: Node) -> None:
    if letter.is_scalar and len(factors := scalar_factors(prover, letter.args[0])) > 1:
        for factor in dict.fromkeys(factors):
            prover.canceller.inverses(factor)


def scalar_factors(prover: Prover, node: Node) -> list[Node]:
    """The number and the scalar letters of a node that multiplies out to one term."""
    if (split := prover.algebra.factors(node)) is None:
        return [node]
    scale = split[0]
    # A row times a column is a product too, but it is one letter.
    of_scalars = scale.op == "mul" and all(child.is_scalar for child in scale.children)
    return list(scale.children) if of_scalars else [scale]


def cancel_stated_inverses(prover: Prover, goal: Node) -> None:
    """A hypothesis that a matrix is invertible lets it be cancelled, written or not."""
    for fact in list(prover.assumed):
        if fact.kind in ("invertible", "pd") and fact.subject and not fact.subject.is_scalar:
            prover.cite("inverse_cancels", fact.subject)
        elif fact.kind == "invertible" and fact.subject:
            for factor in scalar_factors(prover, fact.subject):
                prover.cite("inverse_cancels", factor.args[0] if factor.op == "det" else factor)


def by_norm(prover: Prover, goal: Node) -> None:
    """Over the reals, X = 0 follows from X'X = 0."""
    short = len(prover.algebra.expand(goal)) <= MAX_TERMS_TO_SQUARE
    if prover.round_number > 2 and prover.proposition.hypotheses and short and not goal.is_scalar:
        prover.cite("zero_by_norm", goal, when="as subgoal")


def invertible(prover: Prover, M: Node, kind: str) -> Iterator[Application]:
    if kind != "invertible":
        return
    normal = prover.algebra.normalise(M)
    if normal.op == "number":
        yield "nonzero_number", normal
    elif normal.op in ("identity", "size", "pi"):
        yield "invertible_if_definite", normal
    for variant in dict.fromkeys([M, normal]):
        if variant.op == "mul":
            yield from _as_product(variant)
    yield from _from_assumptions(prover, M)
    if not M.is_scalar:
        yield from _from_equations(prover, M)


def _from_equations(prover: Prover, M: Node) -> Iterator[Application]:
    """M is orthogonal, or a factor of a product that equals something invertible."""
    if M.op == "block":
        prover.cite("blocks_cover", b.block([[part.T] for part in M.children[: M.args[0]]]))
        yield "one_sided_inverse", M.T, M
    for equation in prover.proposition.expanded.hypotheses:
        for product, other in permutations(equation.children if equation.op == "equal" else (), 2):
            factors = product.children if product.op == "mul" else ()
            square = all(factor.shape == M.shape for factor in factors)
            if square and M in factors and prover.establish(b.invertible(other)):
                I, place = b.identity(M.rows), factors.index(M)
                after = b.mul([*factors[place + 1 :], I])
                yield "invertible_if_equal", other, product
                yield "invertible_factors", b.mul([I, *factors[:place]]), M * after
                yield "invertible_factors", M, after


def _as_product(M: Node) -> Iterator[Application]:
    factors, size = M.children, b.identity(M.rows)
    cuts = [i for i in range(1, len(factors)) if b.mul(factors[:i]).is_square]
    for cut in sorted(cuts, key=lambda i: abs(2 * i - len(factors)))[:1]:
        if factors[cut].is_scalar or factors[cut].rows == M.rows:
            left, right = b.mul(factors[:cut]), b.mul(factors[cut:])
            yield "invertible_product", *(p * size if p.is_scalar else p for p in (left, right))
    if len(factors) == 2 and factors[0].is_scalar and factors[1] is size:
        yield "invertible_multiple", factors[0], size


def _from_assumptions(prover: Prover, M: Node) -> Iterator[Application]:
    algebra = prover.algebra
    own = prover.basis.normal_form(M)
    for fact in list(prover.assumed):
        known = fact.subject
        if fact.kind != "invertible" or known is None:
            continue
        yield from _as_factor(prover, M, known)
        if known.shape != M.shape or not own:
            continue
        for other in (known, known.T):
            theirs = prover.basis.normal_form(other)
            if theirs.keys() == own.keys():
                lead = algebra.lead(own)
                ratio = algebra.number_tree(own[lead] / theirs[lead])
                if scaled(theirs, own[lead] / theirs[lead]) == own:
                    yield "invertible_relatives", known
                    yield "invertible_multiple", ratio, other
                    yield "invertible_if_equal", ratio * other, M
    yield "invertible_if_definite", M
    if M.is_scalar and prover.establish(b.pd(-M)):
        yield "invertible_multiple", b.number(-1), -M


def _as_factor(prover: Prover, M: Node, known: Node) -> Iterator[Application]:
    """M divides a product that is known to be invertible, or its determinant does."""
    if (split := prover.algebra.factors(known)) is None:
        return
    scale, word = split
    factors = scalar_factors(prover, scale) if known.is_scalar else word
    target = prover.algebra.expand(M)
    for place, factor in enumerate(factors):
        is_det = factor.op == "det" and factor.args[0].shape == M.shape
        inner = factor.args[0] if is_det else factor
        if inner.shape == M.shape and prover.algebra.expand(inner) == target:
            size = b.identity(known.rows)
            before = b.mul([*([] if known.is_scalar else [scale]), size, *factors[:place]])
            after = b.mul([size, *factors[place + 1 :]])
            if before.is_square and after.is_square and factor.is_square:
                yield "invertible_factors", before, factor * after
                yield "invertible_factors", factor, after
                yield "invertible_by_determinant", M


STRATEGY = Strategy(
    on_letter={"inverse": split_denominator},
    on_equation=[cancel_stated_inverses, by_norm],
    backward=[invertible],
)
