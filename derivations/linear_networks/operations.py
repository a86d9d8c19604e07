"""Rates, means and linear differential equations, for sums of products of matrices."""

from collections.abc import Mapping
from itertools import takewhile

from sympy import (
    Add,
    Expr,
    Identity,
    MatrixExpr,
    MatrixSymbol,
    Mul,
    Trace,
    Transpose,
    ZeroMatrix,
    exp,
)

from derivations.linear_networks.model import t
from derivations.matrix.calculus import differential
from derivations.matrix.elimination import EliminationError
from derivations.matrix.normal_form import Word, from_terms, normal_form, terms
from derivations.matrix.tidy import tidy
from derivations.operators.build import add, mul, split, trace, transpose
from derivations.operators.exponential import MatrixExp
from derivations.operators.processes import Expectation, PathAt, RandomMatrix

Values = Mapping[Expr, Expr]


def substituted(expr: Expr, values: Values) -> Expr:
    """`expr` with the values put in, and nothing expanded."""
    return tidy(expr.xreplace(values))


def rate(expr: MatrixExpr, laws: Values) -> MatrixExpr:
    """The derivative of `expr` in t, where `laws` gives that of each path in it."""
    names = {path: MatrixSymbol(f"path {k}", *path.shape) for k, path in enumerate(laws)}
    directions = {names[path]: law.xreplace(names) for path, law in laws.items()}
    derivative = differential(expr.xreplace(names), {**directions, t: 1})
    return normal_form(derivative.xreplace({name: path for path, name in names.items()}))


def mean(expr: Expr, moments: Values) -> Expr:
    """The mean of a matrix or of a sum of traces, with the known `moments` put in."""
    expr = normal_form(expr)
    if not isinstance(expr, MatrixExpr):
        return expr.replace(Trace, lambda product: _mean_of_trace(product, moments))
    return add(*(mul(c, *_mean_of_word(word, moments)) for word, c in terms(expr).items()))


def _is_random(letter: MatrixExpr) -> bool:
    return letter.has(RandomMatrix) or any(path.args[4] for path in letter.atoms(PathAt))


def _mean_of_word(word: Word, moments: Values) -> Word:
    places = [k for k, letter in enumerate(word) if _is_random(letter)]
    if not places:
        return word
    start, stop = places[0], places[-1] + 1
    core = mul(*word[start:stop])
    known = {**{Expectation(transpose(m.args[0])): v.T for m, v in moments.items()}, **moments}
    return (*word[:start], known.get(Expectation(core), Expectation(core)), *word[stop:])


def _mean_of_trace(product: MatrixExpr, moments: Values) -> Expr:
    # u' ... v is the trace of ... v u', in which the two vectors are neighbours.
    first, *rest = split(product)[1]
    return trace(mul(*_mean_of_word((*rest, first), moments)))


def factored(expr: MatrixExpr) -> MatrixExpr:
    """Take out the factors that all terms begin with, and those that all end with."""
    summands = terms(expr)
    prefix = _shared_start(list(summands))
    suffix = _shared_start([word[len(prefix) :][::-1] for word in summands])[::-1]
    middle = {word[len(prefix) : len(word) - len(suffix)]: c for word, c in summands.items()}
    return mul(*prefix, tidy(from_terms(middle, expr.shape)), *suffix)


def _shared_start(words: list[Word]) -> Word:
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*words, strict=False))
    return tuple(letters[0] for letters in shared)


def two_sided(expr: MatrixExpr, unknown: MatrixExpr) -> tuple[MatrixExpr, MatrixExpr]:
    """L and N with expr = L * unknown + unknown * N, where neither holds the unknown."""
    left, right = ([ZeroMatrix(size, size)] for size in unknown.shape)
    for word, c in terms(expr).items():
        if unknown not in (word[0], word[-1]) or sum(w.has(unknown) for w in word) != 1:
            raise EliminationError(f"{expr} is not L*{unknown} + {unknown}*N")
        if word[-1] == unknown:
            left.append(mul(c, Identity(unknown.rows), *word[:-1]))
        else:
            right.append(mul(c, *word[1:]))
    return add(*left), add(*right)


def integrate_linear(law: MatrixExpr, unknown: MatrixExpr, initial: MatrixExpr) -> MatrixExpr:
    """Solve d(unknown)/dt = L * unknown + unknown * N, for constant L and N."""
    left, right = two_sided(law, unknown)
    if left.has(t) or right.has(t):
        raise EliminationError(f"the coefficients of {law} are not constant")
    before, after = (
        Identity(G.rows) if G.is_ZeroMatrix else MatrixExp(mul(t, G)) for G in (left, right)
    )
    return mul(before, initial, after)


def inverted(product: MatrixExpr) -> MatrixExpr:
    """The inverse of a product of exponentials."""
    return mul(*(MatrixExp(mul(-1, letter.args[0])) for letter in reversed(split(product)[1])))


def cancelled(expr: MatrixExpr) -> MatrixExpr:
    """Remove each exp(G) ... exp(-G) that has nothing but G in between."""
    return normal_form(add(*(mul(c, *_cancelled(word)) for word, c in terms(expr).items())))


def _cancelled(word: Word) -> Word:
    for start, letter in enumerate(word):
        if isinstance(letter, MatrixExp) and inverted(letter) in word[start:]:
            stop = word.index(inverted(letter), start)
            between = word[start + 1 : stop]
            if all([factor] == split(letter.args[0])[1] for factor in between):
                identity = Identity(letter.rows)
                return _cancelled((*word[:start], identity, *between, *word[stop + 1 :]))
    return word


def commuting(expr: Expr, scalars: Values) -> Expr:
    """A tidy expression in matrices that all commute, as one in the scalars that stand for them."""
    if expr in scalars:
        return scalars[expr]
    if not isinstance(expr, MatrixExpr):
        return expr
    parts = [commuting(part, scalars) for part in expr.args if not isinstance(expr, Transpose)]
    match expr:
        case Add():
            return Add(*parts)
        case Mul():
            return Mul(*parts)
        case MatrixExp():
            return exp(*parts)
    raise EliminationError(f"no scalar stands for {expr}")
