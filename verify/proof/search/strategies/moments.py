"""Means: take out all that is not random, so that only moments such as E[x] and E[xy'] are left."""

from flint import fmpq

from verify.language import build as b
from verify.language.node import Node, is_random, subtrees
from verify.language.sizes import ONE, SCALAR, Shape
from verify.proof.search.algebra import transpose_of
from verify.proof.search.polynomials import Monomial, Word, without
from verify.proof.search.prover import Prover, Strategy


def mean(prover: Prover, letter: Node) -> None:
    algebra = prover.algebra
    X = algebra.normalise(letter.args[0])
    poly, reduced = algebra.expand(X), prover.basis.rewritten(X)
    if len(poly) > 1 and reduced is not X:
        _cite_and_explore(prover, "congruence", b.expect(X), b.expect(reduced))
        return
    terms = [_variants(prover, monomial, x, X.shape) for monomial, x in poly.items()]
    for M in terms[0] if len(terms) == 1 else [b.add([ways[0] for ways in terms] or [X])]:
        _cite_and_explore(prover, "mean_is_linear", M)
    if any(goal.op != "equal" for goal in b.conjuncts(prover.proposition.conclusion)):
        _covariance(prover, X)
        _bound(prover, X)


def _cite_and_explore(prover: Prover, rule: str, *terms: Node) -> None:
    for fact in prover.cite(rule, *terms):
        if fact.kind != "zero":
            prover.assume(fact)
        prover.explorer.visit(fact.poly)


def _variants(prover: Prover, monomial: Monomial, value: fmpq, shape: Shape) -> list[Node]:
    """Ways to write one term as a linear operation on as small a random matrix as may be."""
    algebra, (scalars, word) = prover.algebra, monomial
    random = tuple(k for k in scalars if is_random(algebra.letters[k].node))
    scale = algebra.term_tree((without(scalars, random), ()), value)
    factors = algebra.trees(word) or [b.identity(shape[0])]
    if not any(map(is_random, factors)) and (word or not random or shape != SCALAR):
        return [b.mul([scale, b.mul(algebra.trees(random)), *factors])]
    inside = algebra.trees(algebra.letters[random[0]].trace_of) if len(random) == 1 else []
    if inside and not word:
        closed = algebra.letters[random[0]].node.op == "trace"
        if closed or (is_random(inside[0]) and is_random(inside[-1])):
            return [scale * trace for trace in _as_traces(inside)]
    return [scale * _bracketed(_chained(prover, shape, random, algebra.trees(word)))]


def _chained(prover: Prover, shape: Shape, scalars: Word, factors: list[Node]) -> list[Node]:
    """One product, with scalars such as a'x at an end of size 1: x (a'y) is x y' a."""
    algebra, ends, inside = prover.algebra, dict[int, list[Node]](), list[Node]()
    for k in scalars:
        entry = algebra.letters[k]
        words = (entry.trace_of, algebra.reverse(entry.trace_of)) if entry.node.op == "mul" else ()
        places = [
            (end, letters)
            for end, side in zip((0, -1), shape, strict=True)
            for letters in map(algebra.trees, words)
            if side == ONE and end not in ends and not is_random(letters[end])
        ]
        ends.update(places[:1])
        inside += [] if places else [entry.node]
    chain = [*ends.get(0, []), *factors, *ends.get(-1, [])]
    place = next((i for i, factor in enumerate(chain) if is_random(factor)), 0)
    return [*chain[:place], *inside, *chain[place:]]


def _bracketed(factors: list[Node]) -> Node:
    """The product, with brackets from its first random factor to its last."""
    places = [i for i, factor in enumerate(factors) if is_random(factor)]
    start, stop = places[0], places[-1] + 1
    return b.mul([*factors[:start], b.mul(factors[start:stop]), *factors[stop:]])


def _as_traces(factors: list[Node]) -> list[Node]:
    """x'Ay is tr(y x' A), and there A is at an end."""
    starts = [i for i, first in enumerate(factors) if is_random(first) and first.rows != ONE]
    return [b.trace(_bracketed(factors[i:] + factors[:i])) for i in starts]


def _covariance(prover: Prover, X: Node) -> None:
    """Assume that the covariance and the second moment in X are positive semidefinite."""
    factors = X.children if X.op == "mul" else (X.args[0],) * 2 if X.op == "power" else ()
    if len(factors) == 2:
        first, second = map(prover.algebra.expand, (factors[0], factors[1].T))
        centred = factors[0] - b.expect(factors[0])
        for M in (centred * centred.T, factors[0] * factors[0].T) if first == second else ():
            if not prover.is_known("psd", b.expect(M)):
                _cite_and_explore(prover, "psd_mean", M)


def _bound(prover: Prover, X: Node) -> None:
    """The classical bounds on the mean of a norm or of a product, where the claim has one."""
    stated = (n for n in subtrees(prover.proposition.expanded.conclusion) if n.op == "expect")
    if X.is_scalar and any(prover.algebra.normalise(node.args[0]) is X for node in stated):
        product = X.args[0] if X.op == "trace" else X
        if X.op in ("norm", "spectral"):
            _cite_and_explore(prover, "mean_of_norm", X.args[0])
        elif product.op == "mul" and len(product.children) == 2:
            first, second = product.children
            if is_random(first) and is_random(second) and first is not transpose_of(second):
                _cite_and_explore(prover, "mean_cauchy_schwarz", transpose_of(first), second)


def moments_of_equations(prover: Prover, goal: Node) -> None:
    """Multiply each equation between random matrices by the last factor of a moment in play."""
    algebra = prover.algebra
    letters = subtrees(*algebra.letters_of(goal))
    means = [algebra.factors(node.args[0]) for node in letters if node.op == "expect"]
    words = [split[1] for split in means if split and split[1]]
    ends = dict.fromkeys(end for word in words for end in (word[-1], word[0].T))
    for fact in list(prover.equations) if means and prover.round_number > 1 else ():
        D = algebra.tree(fact.poly, fact.shape)
        if is_random(D):
            for M in [D, *(D * end for end in ends if end.rows == D.cols)]:
                prover.cite("congruence", b.expect(M), b.expect(b.zeros(*M.shape)))


def by_mean_square(prover: Prover, goal: Node) -> None:
    """X = 0 almost surely if E[XX'] = 0."""
    short = is_random(goal) and prover.round_number > 1 and len(prover.algebra.expand(goal)) <= 3
    if short and any(node.op == "expect" for node in subtrees(*prover.proposition.hypotheses)):
        prover.cite("zero_by_mean", b.trace(goal.T * goal), when="as subgoal")
        prover.cite("zero_by_norm", goal)


STRATEGY = Strategy(
    rules="mean_cauchy_schwarz mean_of_norm mean_is_linear",
    on_letter={"expect": mean},
    on_equation=[moments_of_equations, by_mean_square],
)
