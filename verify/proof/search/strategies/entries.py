"""Hadamard products, diagonal matrices, blocks, and reasoning entry by entry."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations, permutations, product

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.sizes import ONE, SCALAR
from verify.proof.search.algebra import (
    first_column,
    has_few_entries,
    is_call,
    is_slot,
    transpose_of,
)
from verify.proof.search.polynomials import Poly, Word
from verify.proof.search.prover import Prover, Strategy

MAX_ENTRYWISE_LETTERS = 6


def _splits(letter: Node) -> list[tuple[Node, Node]]:
    """Each factor of a Hadamard product, with the product of the others."""
    factors, pending = [], [letter]
    while pending:
        node = pending.pop()
        if node.op == "hadamard":
            pending.extend(node.children)
        else:
            factors.append(node)
    return [
        (factor, reduce(b.hadamard, factors[:i] + factors[i + 1 :]))
        for i, factor in enumerate(factors)
    ]


def outer_factors(letter: Node) -> Iterator[tuple[Node, Node, Node]]:
    """Each way to read a Hadamard product as A o uv'."""
    for factor, others in _splits(letter):
        word = factor.children if factor.op == "mul" else ()
        cut = first_column(word[:-1])
        if cut:
            yield others, b.mul(word[:cut]), b.mul(word[cut:]).T


def _is_unit(node: Node) -> bool:
    return node.op in ("slot", "unit", "any_unit") and node.cols == ONE


def hadamard(prover: Prover, letter: Node) -> None:
    if letter.rows == ONE:
        letter = prover.algebra.normalise(letter.T)
    for outer in outer_factors(letter):
        prover.cite("hadamard_outer", *outer)
    for factor, others in _splits(letter):
        word = list(factor.children) if factor.op == "mul" else [factor]
        if letter.cols == ONE and (factor.op == "ones" or _is_unit(factor)):
            prover.cite("diag_product", factor, others)
        elif factor.op == "identity":
            prover.cite("hadamard_identity", others)
        if word[0].op == "diag":
            rest = b.mul(word[1:] or [b.identity(letter.cols)])
            prover.cite("hadamard_scaled", rest, others, word[0].args[0])
        if word[-1].op == "diag":
            rest = b.mul(word[:-1] or [b.identity(letter.rows)])
            prover.cite("hadamard_scaled", rest.T, others.T, word[-1].args[0])


def hadamard_times_column(prover: Prover, letter: Node, following: list[Node]) -> None:
    cut = first_column(following)
    if cut and ONE not in letter.shape and not _is_unit(following[0]):
        for factor, others in _splits(letter):
            if "identity" not in (factor.op, others.op):
                prover.cite("hadamard_rows", factor, others, b.mul(following[:cut]), when="late")


def entrywise_in_trace(prover: Prover, factors: list[Node], place: int) -> None:
    letter, before, after = factors[place], factors[:place], factors[place + 1 :]
    if factors[0].rows != ONE:
        if letter.op == "hadamard":
            rest = b.mul([*after, *before] or [b.identity(letter.rows)])
            prover.cite("hadamard_form", letter, rest.T, b.ones(letter.rows), b.ones(letter.cols))
        return
    u, v = (
        transpose_of(b.mul(before)) if before else b.ones(1),
        b.mul(after) if after else b.ones(1),
    )
    units = [b.slot(1, 0) if vector.is_scalar else vector for vector in (u, v)]
    if all(map(_is_unit, units)):
        prover.cite("entry_of", letter, *units)
        _entry_signs(prover, letter, units)
    elif letter.op == "hadamard" and ONE not in letter.shape:
        for factor, others in _splits(letter):
            prover.cite("hadamard_form", factor, others, u, v)
    elif letter.op == "hadamard" and letter.cols == ONE:  # u'(a o c) is symmetric in all three
        for factor, others in _splits(letter):
            prover.cite("diag_product", factor, others)
            prover.cite("diag_product", factor, u)


def _entry_signs(prover: Prover, letter: Node, units: list[Node]) -> None:
    """Show one entry invertible, where the domain says that every entry is."""
    if is_call(letter, "reciprocal"):
        divisor = b.hadamard(letter.args[1], letter.args[1])
        if prover.cite("entry_positive", divisor, *units):
            prover.cite("entry_of", divisor, *units)
            entry = b.mul([units[0].T, letter.args[1], units[1]])
            prover.cite("pd_if_equal", b.mul([units[0].T, divisor, units[1]]), entry * entry)
            prover.cite("invertible_factors", entry, entry)


def shifted_exponential(prover: Prover, letter: Node) -> None:
    """A shift of every entry comes out as a factor, also where the entries are then summed."""
    function, M = letter.args
    if function != "exp" or letter.is_scalar:
        return
    algebra, ones = prover.algebra, b.ones(*M.shape)
    ((_, constant),) = algebra.terms(ones)
    for shift, word in algebra.terms(M):
        if word == constant and algebra.expand(rest := M - shift * ones):
            unshifted = b.each("exp", algebra.normalise(rest))
            prover.cite("all_entries", letter - b.each("exp", shift) * unshifted, when="as subgoal")


def diagonal_matrix(prover: Prover, letter: Node) -> None:
    (column,) = letter.children
    if column.op == "ones":
        prover.cite("diag_and_ones", column)
    elif _is_unit(column):
        prover.cite("unit_vector", column, column)
    elif column.op == "hadamard":
        prover.cite("diag_product", *column.children)
    word = column.children if column.op == "mul" else ()
    if word and word[0].op == "diag":
        prover.cite("diag_product", word[0].args[0], b.mul(word[1:]))


def diagonal_times(prover: Prover, letter: Node, following: list[Node]) -> None:
    (u,), other = letter.children, following[0]
    cut = first_column(following)
    if other.op == "diag":
        prover.cite("diag_product", u, other.args[0])
    elif _is_unit(other):
        prover.cite("unit_vector", other, u)
    elif cut:
        prover.cite("diag_product", u, b.mul(following[:cut]))


def diagonal_in_trace(prover: Prover, factors: list[Node], place: int) -> None:
    if len(factors) == 1:
        prover.cite("diag_and_ones", factors[0].args[0])
    elif factors[0].rows != ONE:
        rest = b.mul([*factors[place + 1 :], *factors[:place]])
        I, ones = b.identity(rest.rows), b.ones(rest.rows)
        prover.cite("hadamard_form", rest, I, factors[place].args[0], ones)


def diagonal_by_hypothesis(prover: Prover, goal: Node) -> None:
    """Multiply the diagonal matrices of the hypotheses, which rewriting may have removed."""
    sides = [side for h in prover.proposition.expanded.hypotheses for side in h.children]
    columns = [side.args[0] for side in sides if side.op == "diag"][:MAX_ENTRYWISE_LETTERS]
    for u, v in permutations(columns, 2):
        prover.cite("diag_product", u, v)


def slot(prover: Prover, letter: Node) -> None:
    if prover.algebra.by_entries and has_few_entries(b.ones(letter.rows)):
        prover.cite("blocks_cover", b.block([[b.number(1)]] * letter.rows.at({})))
    for node in prover.written:
        if node.op == "block":
            first_row = b.block([[part.T] for part in node.children[: node.args[0]]])
            for block in (node, first_row):
                if block.rows == letter.rows:
                    prover.cite("blocks_cover", block)


def nested_slots(prover: Prover, letter: Node, following: list[Node]) -> None:
    other = following[0]
    if letter.op == other.op == "slot":
        prover.cite("slot_in_slot", letter, other)
    elif other.op == "slot":
        outer = letter.args[0]
        start = other.args[1] - outer.args[1]
        if start.at_least(0) and outer.cols.at_least(start + other.cols):
            prover.cite("slot_in_slot", outer, b.slot(outer.cols, start, other.cols))


def any_letter(prover: Prover, letter: Node) -> None:
    """Give constant vectors their lengths, and write a small matrix out by its entries."""
    if letter.op == "ones" or _is_unit(letter):
        prover.cite("ones_count" if letter.op == "ones" else "unit_length", letter)
    if prover.algebra.by_entries and has_few_entries(letter) and not is_slot(letter):
        by_cramer = letter.op == "inverse" and prover.cite("inverse_by_entries", letter.args[0])
        if not by_cramer:
            prover.cite("by_entries", letter)


def gradient_entry(prover: Prover, factors: list[Node], place: int) -> None:
    if factors[0].rows == ONE:
        u, v = b.mul(factors[:place]).T, b.mul(factors[place + 1 :])
        prover.cite("gradient_entry", factors[place], u, v)


def scalar_gradient(prover: Prover, letter: Node) -> None:
    if letter.is_scalar:
        prover.cite("gradient_entry", letter, b.number(1), b.number(1))


def entry_by_entry(prover: Prover, goal: Node) -> None:
    """Entrywise functions obey the rules for scalars, one entry at a time."""
    algebra = prover.algebra
    poly = algebra.expand(goal)
    special = ("each", "apply", "gradient", "hadamard", "diag")
    places = [
        (word[:i], word[i + 1 :])
        for _, word in poly
        for i, letter in enumerate(word)
        if algebra.letters[letter].node.op in special
    ]
    # The whole goal first, and then the part of it between the neighbours of each such letter.
    surroundings = list(dict.fromkeys([((), ()), *places])) if places else []
    for before, after in surroundings[:MAX_ENTRYWISE_LETTERS]:
        inner = between(poly, before, after)
        if inner and any(word for _, word in inner):
            prover.cite("all_entries", algebra.tree(inner), when="as subgoal")
    nodes = dict.fromkeys(n for n in subtrees(algebra.normalise(goal)) if n.op == "each")
    functions = [node for node in nodes if node.shape != SCALAR][:MAX_ENTRYWISE_LETTERS]
    for first, second in combinations(functions, 2):
        if first.shape == second.shape:
            prover.cite("all_entries", first - second, when="as subgoal")


def between(poly: Poly, before: Word, after: Word) -> Poly:
    return {
        (scalars, word[len(before) : len(word) - len(after)]): value
        for (scalars, word), value in poly.items()
        if len(word) >= len(before + after)
        and (word[: len(before)], word[len(word) - len(after) :]) == (before, after)
    }


def entries_of_inequalities(prover: Prover, goal: Node) -> None:
    """An inequality between small matrices is one inequality for each entry."""
    for fact in list(prover.assumed):
        if fact.kind in ("le", "lt") and fact.subject and has_few_entries(fact.subject):
            rule = "entry_nonnegative" if fact.kind == "le" else "entry_positive"
            rows, cols = ([b.slot(n, i) for i in range(n.at({}))] for n in fact.shape)
            for row, col in product(rows, cols):
                prover.assume(*(x for x in prover.cite(rule, fact.subject, row, col) if x.poly))


STRATEGY = Strategy(
    rules="diag_and_ones diag_positive_determinant diag_product "
    "hadamard_form hadamard_identity hadamard_outer hadamard_rows sum_of_products",
    on_letter={
        "hadamard": hadamard,
        "each": shifted_exponential,
        "diag": diagonal_matrix,
        "slot": slot,
        "any": any_letter,
        "gradient": scalar_gradient,
    },
    on_product={"hadamard": hadamard_times_column, "diag": diagonal_times, "slot": nested_slots},
    on_trace={
        "hadamard": entrywise_in_trace,
        "each": entrywise_in_trace,
        "apply": entrywise_in_trace,
        "diag": diagonal_in_trace,
        "gradient": gradient_entry,
    },
    on_equation=[diagonal_by_hypothesis, entry_by_entry, entries_of_inequalities],
)
