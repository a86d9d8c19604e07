"""A matrix expression as a sum of coefficient * word, with like terms collected.

A word is a product of letters: symbols, their transposes, inverses, and operations such as vec
applied to other words. Every 1x1 stretch of a word moves into the coefficient as a trace. Equal
forms mean equal matrices, but not the converse: the inverse of a sum is an opaque letter.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from itertools import combinations, product

import sympy as sp
from sympy import Add, Expr, Identity, Inverse, MatAdd, MatMul, MatrixExpr, Mul, S, Transpose

from derivations.operators.layout import Unvec, Vec

Word = tuple[MatrixExpr, ...]
Terms = dict[Word, Expr]


def normal_form(expr: Expr) -> Expr:
    """Expand and collect a matrix, or the traces inside a scalar.

    >>> from sympy import MatrixSymbol
    >>> c = MatrixSymbol("c", 3, 1)
    >>> normal_form((c * c.T) ** 2)
    Trace(c.T*c)*c*c.T
    """
    if isinstance(expr, MatrixExpr):
        return from_terms(terms(expr), expr.shape)
    if isinstance(expr, sp.Trace):
        size = expr.arg.rows
        return Add(*(c * _trace(word) if word else c * size for word, c in terms(expr.arg).items()))
    return expr.func(*map(normal_form, expr.args)) if expr.has(sp.Trace) else expr


def terms(expr: MatrixExpr) -> Terms:
    """The coefficient of each word. The empty word is the identity."""
    return dict(_expand(expr))


def from_terms(summands: Terms, shape: tuple[Expr, Expr]) -> MatrixExpr:
    """The inverse of `terms`."""
    parts = [
        _matrix(word, shape[0]) if c == 1 else MatMul(c, *_letters(word, shape[0]))
        for word, c in sorted(summands.items(), key=_reading_order)
    ]
    if not parts:
        return sp.ZeroMatrix(*shape)
    return parts[0] if len(parts) == 1 else MatAdd(*parts)


def without_shared_factors(expr: MatrixExpr) -> MatrixExpr:
    """The sum of the B, if `expr` is a sum of Kronecker products of one A with several B."""
    summands = terms(expr)
    alike = all(len(word) == 1 and isinstance(word[0], sp.KroneckerProduct) for word in summands)
    if not alike or len({word[0].args[:-1] for word in summands}) != 1:
        return expr
    return without_shared_factors(MatAdd(*(MatMul(c, w[0].args[-1]) for w, c in summands.items())))


def _reading_order(term: tuple[Word, Expr]) -> tuple[object, ...]:
    word, coefficient = term
    return coefficient.could_extract_minus_sign(), len(word), sp.default_sort_key(word)


def _letters(word: Word, size: Expr) -> Word:
    return word or (Identity(size),)


def _matrix(word: Word, size: Expr) -> MatrixExpr:
    return MatMul(*word) if len(word) > 1 else _letters(word, size)[0]


def _collect(summands: Iterable[tuple[Word, Expr]]) -> Terms:
    total: Terms = defaultdict(lambda: S.Zero)
    for word, coefficient in summands:
        total[word] += coefficient
    return {word: c for word, c in total.items() if sp.expand_mul(c, deep=False) != 0}


def _scaled(scale: Expr, summands: Terms) -> list[tuple[Word, Expr]]:
    return [(word, scale * c) for word, c in summands.items()]


@lru_cache(maxsize=4096)
def _expand(expr: MatrixExpr) -> Terms:
    match expr:
        case sp.ZeroMatrix():
            return {}
        case Identity():
            return {(): S.One}
        case MatAdd():
            return _collect(term for part in expr.args for term in _expand(part).items())
        case MatMul():
            scale, matrices = expr.as_coeff_matrices()
            return reduce(_multiply, map(_expand, matrices), {(): normal_form(scale)})
        case Transpose():
            return {_transposed(word): c for word, c in _expand(expr.arg).items()}
        case Inverse():
            return _inverse(expr.arg)
        case sp.MatPow() if expr.exp.is_Integer:
            base = _expand(expr.base) if expr.exp > 0 else _inverse(expr.base)
            return reduce(_multiply, [base] * abs(expr.exp), {(): S.One})
        case sp.HadamardPower() if expr.exp.is_Integer and expr.exp > 1:
            return _multilinear(sp.HadamardProduct(*[expr.base] * expr.exp))
        case Vec() | Unvec() | sp.HadamardProduct() | sp.KroneckerProduct():
            return _multilinear(expr)
    return _reduced((expr,))


def _multiply(left: Terms, right: Terms) -> Terms:
    return _collect(
        term
        for (u, a), (v, b) in product(left.items(), right.items())
        for term in _scaled(a * b, _reduced(u + v))
    )


def _inverse(matrix: MatrixExpr) -> Terms:
    """Take a scalar out of the inverse, so that a sum with the identity reads I + ...."""
    summands = _expand(matrix)
    if not summands:
        raise ZeroDivisionError(f"{matrix} is zero, and has no inverse")
    scale = next(iter(summands.values())) if len(summands) == 1 else summands.get((), S.One)
    inner = from_terms(dict(_scaled(1 / scale, summands)), matrix.shape)
    return {() if inner.is_Identity else (Inverse(inner),): 1 / scale}


def _multilinear(expr: MatrixExpr) -> Terms:
    """Distribute an operation that is linear in each of its matrices."""
    matrices = [arg for arg in expr.args if isinstance(arg, MatrixExpr)]
    summands = []
    for choice in product(*(_expand(matrix).items() for matrix in matrices)):
        operands = [_matrix(word, M.rows) for (word, _), M in zip(choice, matrices, strict=True)]
        summands += _scaled(Mul(*(c for _, c in choice)), _reduced(_applied(expr, operands)))
    return _collect(summands)


def _applied(operation: MatrixExpr, operands: Sequence[MatrixExpr]) -> Word:
    """The word for an operation on other words."""
    first = operands[0]
    match operation, first:
        case Vec(), Unvec():
            return next(iter(_expand(first.args[0])))
        case Unvec(), Vec() if first.args[0].shape == operation.shape:
            return next(iter(_expand(first.args[0])))
        case Unvec(), _:
            return (Unvec(first, *operation.shape),)
        case sp.HadamardProduct(), _:
            return (sp.HadamardProduct(*sorted(operands, key=sp.default_sort_key)),)
        case sp.KroneckerProduct(), _ if all(operand.is_Identity for operand in operands):
            return ()
    return (operation.func(*operands),)


def _transposed(word: Word) -> Word:
    return tuple(_transposed_letter(letter) for letter in reversed(word))


def _transposed_letter(letter: MatrixExpr) -> MatrixExpr:
    match letter:
        case Transpose():
            return letter.arg
        case sp.OneMatrix():
            return sp.OneMatrix(letter.cols, letter.rows)
        case Inverse():
            return Inverse(normal_form(Transpose(letter.arg)))
        case sp.KroneckerProduct():
            return sp.KroneckerProduct(*(normal_form(Transpose(arg)) for arg in letter.args))
    return Transpose(letter)


def _reduced(word: Word) -> Terms:
    """Rewrite the shortest stretch of a word that has a simpler form, until none has."""
    for start, stop in sorted(combinations(range(len(word) + 1), 2), key=lambda s: s[1] - s[0]):
        simpler = _simpler(word[start:stop])
        if simpler is not None:
            return _multiply(_multiply({word[:start]: S.One}, simpler), {word[stop:]: S.One})
    return {word: S.One}


def _simpler(word: Word) -> Terms | None:
    first, last = word[0], word[-1]
    if first.rows == last.cols == 1:
        return {(): _trace(word)}
    if isinstance(first, Inverse) and _expand(first.arg) == {word[1:]: 1}:
        return {(): S.One}
    if isinstance(last, Inverse) and _expand(last.arg) == {word[:-1]: 1}:
        return {(): S.One}
    if len(word) == 2 and isinstance(first, sp.KroneckerProduct) and len(first.args) == 2:
        A, B = first.args
        if isinstance(last, Vec) and last.args[0].shape == (B.cols, A.cols):
            return _expand(Vec(MatMul(B, last.args[0], Transpose(A))))
        if isinstance(last, sp.KroneckerProduct) and [M.rows for M in last.args] == [
            A.cols,
            B.cols,
        ]:
            return _expand(sp.KroneckerProduct(MatMul(A, last.args[0]), MatMul(B, last.args[1])))
    return None


def _trace(word: Word) -> Expr:
    """The trace of a word, spelled the same for all its rotations and their transposes."""
    spellings = [w[i:] + w[:i] for w in (word, _transposed(word)) for i in range(len(word))]
    for first, *rest in spellings:
        if isinstance(first, Unvec):
            other = Vec(Transpose(_matrix(tuple(rest), first.cols)))
            return normal_form(sp.Trace(MatMul(Transpose(other), first.args[0])))

    def preference(spelling: Word) -> tuple[object, ...]:
        # tr(c'c) and tr(W'W) read better than tr(cc') and tr(WW').
        first = spelling[0]
        return first.rows != 1, not isinstance(first, Transpose), sp.default_sort_key(spelling)

    return sp.Trace(_matrix(min(spellings, key=preference), S.One))
