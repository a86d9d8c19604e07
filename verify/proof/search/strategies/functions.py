"""Roots, exponentials, logarithms and angles."""

from fractions import Fraction
from itertools import combinations, permutations

from flint import fmpq, fmpz

from verify.language import build as b
from verify.language.node import Node
from verify.proof.search.algebra import is_call
from verify.proof.search.polynomials import letters_in, minus, scaled
from verify.proof.search.prover import Prover, Strategy
from verify.proof.search.strategies.inverses import scalar_factors

MAX_ROOTS = 5
MAX_LOGARITHMS = 6


def scalar_function(prover: Prover, letter: Node) -> None:
    function, x = letter.args
    if not letter.is_scalar:
        return
    if function in ("sinh", "cosh", "tanh"):
        prover.canceller.inverses(b.each("cosh", x))
    elif function in ("sin", "cos"):
        _split_sum(prover, "angle_sum", x)
    elif function == "exp":
        _split_sum(prover, "exp_sum", x)
    elif function == "asinh":
        prover.cite("log_exp", letter)
        if prover.cite("inverse_sinh", x):
            root = x + b.sqrt(x * x + 1)
            prover.cite("congruence", b.each("log", b.each("exp", letter)), b.each("log", root))
    elif function == "log":
        _logarithm(prover, prover.algebra.normalise(x))


def piecewise(prover: Prover, letter: Node) -> None:
    """Away from its joint, a piecewise term is a formula in the absolute value of its switch."""
    if not letter.is_scalar:
        return
    switch = letter.args[0]
    size, opposite = b.each("abs", switch), b.each("abs", -switch)
    prover.cite("absolute_square", switch)
    if prover.establish(b.invertible(switch)):
        prover.cite("invertible_if_equal", switch * switch, size * size)
        prover.cite("invertible_factors", size, size)
    elif prover.establish(b.invertible(opposite)):
        prover.cite("absolute_bounds", switch)
        prover.cite("invertible_if_equal", opposite, size)
    if prover.canceller.inverses(size):
        prover.cite("branches_by_sign", *letter.children)


def _split_sum(prover: Prover, rule: str, x: Node) -> None:
    """Cite a rule for f(a + b), so that arguments come down to single terms."""
    normal = prover.algebra.normalise(x)
    if normal.op == "add":
        half = len(normal.children) // 2
        prover.cite(rule, b.add(normal.children[:half]), b.add(normal.children[half:]))
        return
    value = next(iter(prover.algebra.expand(x).values()), fmpq(0))
    if value <= 0:
        prover.cite(rule, normal, -normal)
    elif value != 1 and value.p + value.q < 100:
        whole = Fraction(int(value.q), int(value.p)) * normal
        part = Fraction(1, int(value.q)) * whole
        for count in range(1, int(max(value.p, value.q))):
            prover.cite(rule, part, count * part)


def _logarithm(prover: Prover, x: Node) -> None:
    factors = scalar_factors(prover, x)
    if len(factors) > 1:
        prover.cite("log_product", factors[0], b.mul(factors[1:]))
    elif x.op == "inverse":
        prover.cite("log_product", x, x.args[0])
    elif is_call(x, "sqrt"):
        prover.cite("log_product", x, x)
    elif x.op == "number":
        split_number(prover, x, "log_product")
        prover.cite("log_product", b.number(1), b.number(1))


def split_number(prover: Prover, x: Node, rule: str, *more: Node) -> None:
    value = x.args[0]
    if value.denominator > 1:
        prover.cite(rule, x, b.number(value.denominator), *more)
    elif 3 < value < 10**6 and (prime := int(min(fmpz(value.numerator).factor())[0])) < value:
        prover.cite(rule, b.number(prime), b.number(value / prime), *more)


def merge_logarithms(prover: Prover, goal: Node) -> None:
    letters = prover.algebra.letters_of(goal)
    logs = [n.args[1] for n in letters if is_call(n, "log") and n.is_scalar]
    if prover.round_number < 4 and len(logs) <= MAX_LOGARITHMS:
        for x, y in combinations(logs, 2):
            prover.cite("log_product", x, y)


def absorb_into_logarithm(prover: Prover, goal: Node) -> None:
    """Where log x = c + log y is wanted, compare x with exp(c) y."""
    algebra, poly = prover.algebra, prover.algebra.expand(goal)
    letters = algebra.trees(letters_in(poly))
    logs = [n for n in letters if is_call(n, "log") and n.is_scalar]
    if len(logs) != 2 or not goal.is_scalar:
        return
    for larger, smaller in permutations(logs):
        rest = algebra.expand(larger - smaller - goal)
        if rest and set(logs).isdisjoint(algebra.trees(letters_in(rest))):
            c = algebra.tree(rest)
            prover.cite("log_exp", c)
            prover.cite("log_product", b.each("exp", c), smaller.args[1])


def compare_roots(prover: Prover, goal: Node) -> None:
    """Split the goal into two nonnegative sides, which are equal if their squares are."""
    algebra = prover.algebra
    roots = [n for n in algebra.letters_of(goal) if _has_root(prover, n)][:MAX_ROOTS]
    for place, (coefficient, _) in enumerate(algebra.terms(goal)[:MAX_ROOTS] if roots else ()):
        if len(poly := algebra.expand(coefficient)) > 2 * MAX_ROOTS:
            continue
        splits = [({m: x for m, x in poly.items() if x > 0}, 1)]
        for root in roots if place < 2 else ():  # for a r + c, compare a r with -c
            if side := {m: x for m, x in poly.items() if root in algebra.trees(m[0])}:
                splits += [(side, 1), (side, -1)]
        for side, sign in splits:
            sides = (algebra.tree(scaled(part, sign)) for part in (side, minus(side, poly)))
            prover.cite("equal_by_squares", *sides, when="as subgoal")


def _has_root(prover: Prover, letter: Node) -> bool:
    if letter.op == "inverse" and letter.is_scalar:
        return any(_has_root(prover, factor) for factor in scalar_factors(prover, letter.args[0]))
    is_root = letter.op == "each" and letter.args[0] in ("sqrt", "abs")
    return letter.is_scalar and (is_root or letter.op in ("norm", "spectral"))


STRATEGY = Strategy(
    rules="angle_sum branches_by_sign exp_sum log_product",
    on_letter={"each": scalar_function, "piecewise": piecewise},
    on_equation=[merge_logarithms, absorb_into_logarithm, compare_roots],
)
