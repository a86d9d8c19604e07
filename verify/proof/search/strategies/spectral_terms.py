"""The lemmas for a pseudo-inverse, rank, root, eigenvalue or nuclear norm, by its argument.

Each function takes the term and its argument. It yields citations, and terms to treat next.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, permutations, product
from typing import Any, NamedTuple

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import ONE
from verify.proof.search.algebra import block_slots
from verify.proof.search.inequalities.relations import cuts, factors_of, is_two_by_two
from verify.proof.search.prover import Prover

EIGENVALUES = "eig_max", "eig_min"
MAX_FACTORS = 5
Steps = Iterator[Any]  # citations and terms


class Claim(NamedTuple):
    """The goal and the hypotheses: their operators, and all their subtrees."""

    prover: Prover
    operators: set[str]
    written: list[Node]
    treated: list[Node]
    """The terms whose lemmas have been cited."""

    def has(self, *operators: str) -> bool:
        return not self.operators.isdisjoint(operators)

    def arguments(self, *operators: str) -> list[Node]:
        return list(dict.fromkeys(x.args[0] for x in self.written if x.op in operators))

    def columns(self, M: Node) -> list[Node]:
        return [x for x in self.written if x.op == "symbol" and x.shape == (M.cols, ONE)]

    def shows(self, statement: Node) -> bool:
        return bool(self.prover.establish(statement))

    def is_gram(self, A: Node, B: Node) -> bool:
        reduced = self.prover.basis.normal_form
        return A.T.shape == B.shape and reduced(A.T) == reduced(B)


def _split(M: Node) -> tuple[Node | None, list[Node]]:
    """The scale of a product, if it has one, and its other factors."""
    scalars, matrices = factors_of(M)
    return (b.mul(scalars) if scalars else None, matrices) if matrices else (None, [M])


def _halves(M: Node) -> tuple[Node, Node]:
    return M.children[0], b.add(M.children[1:])


def _sandwiches(claim: Claim, word: list[Node]) -> Iterator[tuple[Node, Node]]:
    """Each S and X for which the product is X'SX."""
    for count in range(1, (len(word) + 1) // 2):
        if claim.is_gram(b.mul(word[:count]), X := b.mul(word[-count:])):
            yield b.mul(word[count:-count]), X


def _pinv(claim: Claim, term: Node, M: Node) -> Steps:
    yield "normal_equations", M
    yield "pinv_of_invertible", M
    for N in () if M.is_square else (M, M.T):
        yield "pinv_of_independent_columns", N
    if claim.has("psd", "pd", "sqrtm"):
        yield "pinv_projects", M
    if M.is_square and claim.has("le") and claim.shows(b.psd(M)):  # to complete a square
        yield from (("psd_sandwich", M, x - term * y) for x, y in permutations(claim.columns(M), 2))
    for B, N in product(claim.arguments("norm"), (M, M.T)):
        yield "projection_shortens", N, B
    if claim.has("rank", "trace"):
        yield from [("rank_is_trace", M), b.rank(M)]
    scale, word = _split(M)
    if scale:
        yield from [("pinv_multiple", scale, b.mul(word)), b.pinv(b.mul(word))]
    elif M.op == "pinv":
        yield "pinv_twice", *M.args
    elif M.op == "kron":
        yield "pinv_kronecker", *M.args
    for A, B in () if scale else cuts(word):
        if claim.is_gram(A, B):
            yield from [("pinv_of_gram", B), b.pinv(B), b.pinv(B.T * B)]


def _rank(claim: Claim, term: Node, M: Node) -> Steps:
    yield from [("rank_limits", M), ("pinv_of_invertible", M)]
    for N in (M, M.T):
        yield "pinv_of_independent_columns", N
    if claim.prover.equations:
        yield "rank_by_inner_inverse", M, b.zeros(M.cols, M.rows)
        yield "rank_by_inner_inverse", M, b.identity(M.rows)
    if claim.has("norm", "spectral"):
        yield "norm_by_rank", M
    if claim.has("trace"):
        yield "trace_by_rank", M
    if claim.has("det"):
        yield "singular_lacks_rank", M
    if claim.prover.assumed:
        yield "rank_of_nonzero", M
    scale, word = _split(M)
    if scale:
        rest = b.mul(word)
        yield from [("rank_multiple", scale, rest), b.rank(rest)]
        yield "rank_product", scale * b.identity(M.rows), rest
        return
    for A, B in cuts(word):
        yield from [("rank_product", A, B), ("rank_from_below", A, B), b.rank(A), b.rank(B)]
        if claim.is_gram(A, B):
            yield from [("rank_relatives", B), b.rank(B.T * B)]
    for S, A in _sandwiches(claim, word):
        yield from [("rank_of_sandwich", S, A), b.rank(S * A)]
    for i, j in combinations(range(1, len(word) if len(word) <= MAX_FACTORS else 0), 2):
        yield "rank_of_three", b.mul(word[:i]), b.mul(word[i:j]), b.mul(word[j:])
    match M.form:
        case "add", *_:
            A, B = _halves(M)
            yield from [("rank_sum", A, B), b.rank(A), b.rank(B), *_rank_by_common_factor(claim, M)]
            for other in (A, B):
                yield from [("rank_sum", M, -other), ("rank_multiple", b.number(-1), other)]
            for L, R in _subtracted_from_identity(claim, M):
                yield "rank_of_swapped", L, R
        case "transpose", A:
            yield b.rank(A)
        case "pinv", A:
            yield from [("rank_relatives", A), b.rank(A)]
        case "sqrtm", A:
            yield from [("rank_relatives", M), ("congruence", b.rank(M.T * M), b.rank(A))]
        case "kron", A, B:
            yield "pinv_kronecker", A, B
        case "block", *_:
            yield from _rank_of_blocks(M)


def _rank_by_common_factor(claim: Claim, M: Node) -> Steps:
    for N in (M, M.T):
        terms = claim.prover.algebra.terms(N)
        if len({(*word[:1],) for _, word in terms}) == 1 and terms[0][1]:
            first = terms[0][1][0]
            rest = b.add(b.mul([c, b.identity(first.cols), *word[1:]]) for c, word in terms)
            yield from [("rank_product", first, rest), b.rank(first)]


def _subtracted_from_identity(claim: Claim, M: Node) -> Iterator[tuple[Node, Node]]:
    """Each A and B with M = I - AB."""
    split = claim.prover.algebra.factors(b.identity(M.rows) - M) if M.is_square else None
    return ((split[0] * A, B) for A, B in cuts(split[1])) if split else iter(())


def _rank_of_blocks(M: Node) -> Steps:
    if is_two_by_two(M) and M.children[0].is_square:
        A, B, C, D = M.children
        yield "rank_by_schur", A, B, C, D, D - C * b.inverse(A) * B
    places = zip(product(*block_slots(M)), M.children, strict=True)
    parts = [(row, part, col) for (row, col), part in places if part.op != "zeros"]
    for count, (row, part, col) in enumerate(parts):
        for L, N, R in ((row.T, M, col), (row, part, col.T)):
            yield from [("rank_product", L, N * R), ("rank_product", N, R)]
        yield from [b.rank(part), ("rank_is_trace", part)]
        if count:
            yield "rank_sum", b.add(L * N * R.T for L, N, R in parts[:count]), row * part * col.T
    if parts:  # the inner inverse of a block diagonal matrix
        yield "rank_by_inner_inverse", M, b.add(R * b.pinv(N) * L.T for L, N, R in parts)


def _sqrtm(claim: Claim, term: Node, M: Node) -> Steps:
    yield from [("matrix_root", M), ("definite_root", M)]
    if claim.has("det"):
        yield "det_product", term, term
        if b.each("log", b.det(term)) in claim.written:
            yield "log_product", b.det(term), b.det(term)
    if claim.has("kron"):
        yield "slope_of_root", M
    scale, word = _split(M)
    if claim.has("trace") and not scale:  # the trace of the root of X'X is a nuclear norm
        halves = [B for A, B in cuts(word) if claim.is_gram(A, B)]
        for S, X in _sandwiches(claim, word):
            halves.append(b.sqrtm(S) * X)
            yield from [
                ("matrix_root", S),
                ("congruence", b.sqrtm(halves[-1].T * halves[-1]), term),
            ]
        yield from map(b.nuclear, halves)
    if scale:
        yield from [("root_multiple", scale, b.mul(word)), b.sqrtm(b.mul(word))]
    elif M.op == "inverse":
        yield from [("root_of_inverse", *M.args), b.sqrtm(*M.args)]
    elif M.op == "diag":
        yield "root_of_diagonal", *M.args
    elif M.is_scalar:
        yield "root_is_unique", M, b.sqrt(M)
    elif M.op == "identity":
        yield "root_is_unique", M, M


def _nuclear(claim: Claim, term: Node, M: Node) -> Steps:
    yield from [("nuclear_of_semidefinite", M), ("nuclear_transpose", M)]
    if claim.has("sqrtm"):
        yield from [("nuclear_is_trace", M), ("nuclear_is_trace", M.T)]
    elif claim.shows(b.equal(M.T * M, b.identity(M.cols))):
        yield from [("nuclear_is_trace", M), b.sqrtm(M.T * M)]
    yield "nuclear_above_frobenius", M
    if claim.has("norm", "spectral"):
        yield from [("nuclear_by_rank", M), ("rank_limits", M)]
    if claim.has("trace"):
        factors = [X for N in claim.arguments("trace") for cut in cuts(_split(N)[1]) for X in cut]
        for X in dict.fromkeys([b.identity(M.rows), *claim.arguments("spectral"), *factors]):
            for Y in (Y for Y in (X, X.T) if Y.shape == M.shape):
                yield from [("nuclear_duality", M, Y), ("same_gram", Y, b.identity(Y.cols))]
    scale, word = _split(M)
    if scale:
        yield from [("nuclear_multiple", scale, b.mul(word)), b.nuclear(b.mul(word))]
    for A, B in () if scale else cuts(word):
        yield from [("nuclear_product", A, B), b.nuclear(A), b.nuclear(B)]
        yield from [("nuclear_isometry", A, B), ("nuclear_isometry", B.T, A.T)]
    if M.op == "add":
        A, B = _halves(M)
        yield from [("nuclear_sum", A, B), b.nuclear(A), b.nuclear(B)]
        for other in (A, B):
            yield from [("nuclear_sum", M, -other), ("nuclear_multiple", b.number(-1), other)]


def _eigenvalue(claim: Claim, term: Node, M: Node) -> Steps:
    if term in claim.written:
        yield "between_eigenvalues", M
        for S in _weights(claim, M):
            yield "trace_by_eigenvalues", M, S
            if claim.has("norm", "power"):
                yield "square_by_eigenvalues", M, S
            if b.inverse(M) in claim.written:
                yield "kantorovich", M, S
    yield "eigenvalue_limits", M
    if claim.has("spectral", "norm", "trace"):
        yield "largest_is_norm" if claim.shows(b.psd(M)) else "norm_of_symmetric", M
    if claim.has("det", "invertible"):
        yield from [("order_by_eigenvalues", M), ("det_by_eigenvalues", M)]
    if M.op == "block":
        for E in block_slots(M)[0]:
            yield from [("eigenvalues_interlace", M, E), b.eig_max(E.T * M * E)]
        return
    terms = claim.prover.algebra.terms(M)
    shift = b.add([b.number(0), *(c for c, word in terms if not word)])
    parts = [(c, b.mul(word)) for c, word in terms if word]
    if not parts:
        yield "eigenvalues_of_multiple_of_identity", shift, M
    elif len(parts) > 1:
        A, B = _halves(M if M.op == "add" else claim.prover.algebra.normalise(M))
        yield from [("eigenvalues_of_sum", A, B), ("eigenvalues_of_sum", B, A)]
        yield from map(b.eig_max, (A, B))
    elif len(terms) > 1 or parts[0][0] is not b.number(1):
        ((w, A),) = parts
        yield from [("eigenvalues_of_line", w, A, shift), ("eigenvalues_of_line", -w, -A, shift)]
        yield from [("eigenvalues_of_negative", A), b.eig_max(A)]
    else:
        yield from _eigenvalue_of_word(claim, M, terms[0][1])


def _weights(claim: Claim, M: Node) -> Iterator[Node]:
    """Each S for which the claim may hold tr(MS): a written matrix or its Gram matrix."""
    yield from (
        S for S in claim.arguments("norm", "trace") if S.shape == M.shape and claim.shows(b.psd(S))
    )
    traced = (X for N in claim.arguments("trace") for _, X in _sandwiches(claim, _split(N)[1]))
    for X in dict.fromkeys([*claim.arguments("norm"), *claim.columns(M), *traced]):
        yield from (Y * Y.T for Y in (X, X.T) if Y.rows == M.rows)


def _eigenvalue_of_word(claim: Claim, M: Node, word: list[Node]) -> Steps:
    half = len(word) // 2
    match word:
        case [letter] if letter.op == "inverse":
            yield from [("eigenvalues_of_inverse", *letter.args), b.eig_max(*letter.args)]
        case [letter] if letter.op == "sqrtm":
            yield from [("eigenvalues_of_square", M), b.eig_max(M * M), b.eig_min(M * M)]
        case _ if word[:half] == word[half:]:
            yield from [("eigenvalues_of_square", A := b.mul(word[half:])), b.eig_max(A)]
    for A, Q in _sandwiches(claim, word):
        yield from [("eigenvalues_of_rotated", A, Q), ("eigenvalues_interlace", A, Q), b.eig_max(A)]


LEMMAS_FOR: dict[str, Callable[[Claim, Node, Node], Steps]] = {
    "pinv": _pinv,
    "rank": _rank,
    "sqrtm": _sqrtm,
    "nuclear": _nuclear,
    **dict.fromkeys(EIGENVALUES, _eigenvalue),
}
