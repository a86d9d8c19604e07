"""Determinants: factor the matrix, or bring it to the form I + UV."""

from itertools import combinations

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.sizes import ZERO, Size
from verify.proof.checker.axioms.determinants import MAX_EXPLICIT_SIZE
from verify.proof.search.algebra import (
    first_column,
    has_few_entries,
    is_call,
    is_slot,
    transpose_of,
)
from verify.proof.search.prover import Prover, Strategy
from verify.proof.search.strategies.entries import outer_factors

MAX_TERMS = 6
Terms = list[tuple[Node, list[Node]]]


def determinant(prover: Prover, letter: Node) -> None:
    M = prover.algebra.normalise(letter.args[0])
    terms = prover.algebra.terms(M)
    size = M.rows.constant or 0
    explicit = all(is_slot(factor) for _, word in terms for factor in word)
    if 0 < size <= MAX_EXPLICIT_SIZE and (size <= 2 or explicit or prover.algebra.by_entries):
        prover.cite("det_by_entries", M)
        if explicit:
            return
    prover.cite("det_transpose", M)
    if prover.round_number < 3:  # or each pivot would give new sums to pivot on, for ever
        _pivot_on_a_sum(prover, M)
    if not terms:
        prover.cite("det_multiple", b.number(0), b.identity(M.rows))
    elif len(terms) == 1:
        _of_one_term(prover, M, *terms[0])
    elif not _of_blocks(prover, M, terms) and len(terms) <= MAX_TERMS:
        _of_sum(prover, M, terms)


def _of_one_term(prover: Prover, M: Node, scale: Node, word: list[Node]) -> None:
    if scale is not b.number(1) or not word:
        prover.cite("det_multiple", scale, b.mul(word or [b.identity(M.rows)]))
        return
    cuts = [i for i in range(1, len(word)) if word[i].rows == M.rows]
    if cuts:
        for cut in reversed(cuts):  # all the way down, so that a long product takes one round
            prover.cite("det_product", b.mul(word[:cut]), b.mul(word[cut:]))
            word = word[:cut]
    elif len(word) > 1:
        for cut in range(1, len(word)):
            prover.cite("det_low_rank", b.mul(word[:cut]), b.mul(word[cut:]))
    elif M.op == "inverse":
        prover.cite("det_product", M, M.args[0])
    elif M.op == "diag" and not is_call(M.args[0], "exp"):
        prover.cite("diag_positive_determinant", M.args[0])
    elif M.op == "hadamard":
        for A, u, v in outer_factors(M):
            prover.cite("det_product", b.diag(u), A * b.diag(v))
            prover.cite("det_product", A, b.diag(v))


def _of_blocks(prover: Prover, M: Node, terms: Terms) -> bool:
    """Cut after the first block row, if the matrix was built from blocks."""
    slots = _slots_in(terms)
    if not slots:
        return False
    first = next((s.cols for s in slots if s.args[1] == ZERO), slots[0].args[1])
    E, F = b.slot(M.rows, 0, first), b.slot(M.rows, first, M.rows - first)
    for slot in slots:
        if slot is not E and slot is not F:
            start = slot.args[1] - first
            if not start.at_least(0):
                return False
            prover.cite("slot_in_slot", F, b.slot(F.cols, start, slot.cols))
    prover.basis.interreduce()
    A, B, C, D = (
        prover.basis.rewritten(b.mul([row.T, M, col])) for row in (E, F) for col in (E, F)
    )
    prover.cite("blocks_cover", blocks := b.block([[A, B], [C, D]]))
    if "zeros" in (B.op, C.op):
        prover.cite("det_triangular", A, B, C, D)
    else:
        prover.cite_triggered(b.det(blocks))
    return True


def _slots_in(terms: Terms) -> list[Node]:
    ends = (end for _, word in terms if word for end in (word[0], transpose_of(word[-1])))
    return [end for end in dict.fromkeys(ends) if end.op == "slot"]


def _of_sum(prover: Prover, M: Node, terms: Terms) -> None:
    size, words = M.rows, [word for _, word in terms]
    if words[0]:
        _common_factor(prover, M, terms)
    else:
        _identity_plus(prover, M, terms)
    if prover.round_number > 2:
        return
    for scale, word in terms:
        pivot = prover.algebra.normalise(b.mul([scale, b.identity(size), *word]))
        if (word or scale is not b.number(1)) and prover.establish(b.invertible(pivot)):
            undo = [_inverse(prover, f) for f in [scale, *_square_pieces(word, size)]]
            prover.basis.interreduce()
            prover.cite("det_product", pivot, prover.basis.rewritten(b.mul([*undo[::-1], M])))
            prover.cite("det_product", b.mul([b.identity(size), *undo[::-1]]), M)


def _pivot_on_a_sum(prover: Prover, M: Node) -> None:
    """det(K + E) = det(K) det(I + K^-1 E), for a sum K that is known to be invertible."""
    algebra = prover.algebra
    for fact in list(prover.assumed):
        K = fact.subject
        if K and fact.kind in ("invertible", "pd") and K.shape == M.shape and len(fact.poly) > 1:
            rest = algebra.normalise(M - K)
            near = 0 < len(algebra.expand(rest)) < max(len(algebra.expand(M)), len(fact.poly))
            if near and prover.canceller.inverses(K):
                prover.cite("det_product", K, b.identity(M.rows) + b.inverse(K) * rest)


def _square_pieces(word: list[Node], size: Size) -> list[Node]:
    cuts = [i for i, factor in enumerate(word) if factor.rows == size]
    return [b.mul(word[i:j]) for i, j in zip(cuts, [*cuts[1:], len(word)], strict=False)]


def _inverse(prover: Prover, factor: Node) -> Node:
    prover.canceller.inverses(factor)
    return factor.args[0] if factor.op == "inverse" else b.inverse(factor)


def _common_factor(prover: Prover, M: Node, terms: Terms) -> None:
    I = b.identity(M.rows)
    first, last = terms[0][1][0], terms[0][1][-1]
    if first.is_square and all(word[0] is first for _, word in terms):
        prover.cite("det_product", first, b.add(b.mul([c, I, *w[1:]]) for c, w in terms))
    if last.is_square and all(word[-1] is last for _, word in terms):
        prover.cite("det_product", b.add(b.mul([c, I, *w[:-1]]) for c, w in terms), last)


def _identity_plus(prover: Prover, M: Node, terms: Terms) -> None:
    """Sylvester's identity, for each way of writing the other terms as one product UV."""
    (scale, _), *others = terms
    first = others[0][1][0]
    if all(word[0] is first for _, word in others):
        rest = b.add(b.mul([c, b.identity(first.cols), *w[1:]]) for c, w in others)
        prover.cite("det_sylvester", scale, first, rest)
    elif all(first_column(word) for _, word in others):
        pieces = [((c, word), first_column(word)) for c, word in others]
        columns = b.block([[b.mul([c, *word[:cut]]) for (c, word), cut in pieces]])
        rows = b.block([[b.mul(word[cut:])] for (_, word), cut in pieces])
        prover.cite("det_sylvester", scale, columns, rows)
        prover.cite("det_by_entries", scale * b.identity(rows.rows) + rows * columns)


def multiply_determinants(prover: Prover, goal: Node) -> None:
    """Cite det(AB) = det(A) det(B) for each two determinants in the goal."""
    if prover.round_number != 3:
        return
    stated = prover.algebra.letters_of(goal)
    matrices = dict.fromkeys(n.args[0] for n in subtrees(*stated) if n.op == "det")
    for A, B in combinations(list(matrices)[:MAX_TERMS], 2):
        if A.shape == B.shape:
            prover.cite("det_product", A, B)
            prover.cite("det_product", B, A)


def determinants_of_hypotheses(prover: Prover, goal: Node) -> None:
    sizes = {node.args[0].shape for node in prover.written if node.op == "det"}
    for equation in prover.proposition.expanded.hypotheses:
        if equation.op == "equal" and equation.args[0].shape in sizes:
            prover.cite("congruence", *map(b.det, equation.children))
            for side in equation.children:
                _of_written_product(prover, side)


def _of_written_product(prover: Prover, M: Node) -> None:
    """Factor a product of sums or of block matrices, which multiplying out would hide."""
    factors = M.children if M.op == "mul" else ()
    if all(x.shape == M.shape for x in factors) and any(x.op in ("add", "block") for x in factors):
        for cut in range(1, len(factors)):
            prover.cite("det_product", b.mul(factors[:cut]), factors[cut])
        for factor in factors:
            prover.cite("det_transpose", factor)
            if prover.establish(b.invertible(factor)):
                prover.cite("invertible_relatives", factor)


def null_vectors(prover: Prover, goal: Node) -> None:
    if prover.round_number < 2:
        return
    symbols = [node for node in prover.written if node.op == "symbol" and not node.is_scalar]
    for M in [node.args[0] for node in prover.written if node.op == "det"][:MAX_TERMS]:
        size = M.rows.at({}) if has_few_entries(M) else 0
        columns = [*symbols, *(s.T for s in symbols), b.ones(M.rows)]
        for X in [*columns, *(b.slot(size, i) for i in range(size))]:
            if X.rows == M.rows:
                prover.cite("det_kernel", M, X)
                prover.cite("det_kernel", M.T, X)


STRATEGY = Strategy(
    rules="det_kernel det_product det_transpose det_multiple det_sylvester",
    on_letter={"det": determinant},
    on_equation=[multiply_determinants, determinants_of_hypotheses, null_vectors],
)
