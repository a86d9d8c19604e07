"""A complex matrix as a real one of twice the size, with [x -y; y x] for each entry x + iy.

The adjoint is then the transpose, i is a matrix J with J' = -J and JJ = -I, and conjugation is a
reflection K. A column keeps only its first real column, so that it stays a vector, and a row is
the transpose of its adjoint's. A scalar is a pair of real scalars, as in `parts`.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.indices import BINDERS, at_all_places, is_closed
from verify.language.node import Arguments, Node, Regularity, subtrees
from verify.language.operators.layout import block_sizes
from verify.language.proposition import Proposition, domain_of
from verify.language.real_forms.parts import (
    MATRIX_FUNCTIONS,
    SPECTRAL,
    Pair,
    Parts,
    product,
    renamed,
)
from verify.language.sizes import ONE, Size

HALF = Fraction(1, 2)


def _doubled(size: Size) -> Size:
    return size if size == ONE else size * 2


def J(size: Size) -> Node:
    return b.symbol(f"# J {size}", size, size)


def K(size: Size) -> Node:
    return b.symbol(f"# K {size}", size, size)


class Embedding(Parts):
    """`real` implies the claim. A hypothesis that has no such form is left out."""

    def __init__(self, claim: Proposition) -> None:
        super().__init__(claim)
        self.matrix = cache(self._matrix)
        self._letters: dict[Node, bool] = {}  # each with whether it is real
        self._blocks: dict[tuple[Size, ...], None] = {}
        self._semidefinite: dict[Node, None] = {}
        self._facts: list[Node] = []
        self._givens = [part for h in claim.hypotheses for part in b.conjuncts(h)]

    @property
    def real(self) -> Proposition:
        hypotheses = []
        for given in self._givens:
            with suppress(Unsupported):
                hypotheses += b.conjuncts(self.statement(given))
        goal = self.statement(self.claim.conclusion)
        goal = b.all_of([*map(b.psd, self._semidefinite), goal])
        structure = self._structure(goal, *hypotheses)
        return Proposition(goal, tuple(dict.fromkeys([*structure, *self._facts, *hypotheses])))

    def _structure(self, *statements: Node) -> Iterator[Node]:
        """What is true of J and K, if the claim has any use for them."""
        used = set(subtrees(*statements))
        matrices = [M for M in self._letters if M in used and ONE not in M.shape]
        sizes = sorted({side for node in used for side in node.shape} - {ONE})
        turns, reflects = (any(M(size) in used for size in sizes) for M in (J, K))
        turns = turns or any(
            node.op in ("norm", "trace") and node.args[0] in matrices for node in used
        )
        for size in sizes:
            j, k, eye = J(size), K(size), b.identity(size)
            yield from [b.equal(j.T, -j), b.equal(j * j, -eye)] * turns
            yield from [b.equal(k.T, k), b.equal(k * k, eye)] * reflects
            yield from [b.equal(k * j, -j * k)] * (turns and reflects)
        for M in matrices if turns else ():
            yield _commutes(M)
        for statement in statements if turns and any(x.op == "member" for x in used) else ():
            yield from _members_commute(statement, ())
        for M, is_real in self._letters.items() if reflects else ():
            yield from [b.equal(_conjugate(M), M)] * (is_real and M in used)
        for cut in self._blocks:
            for S in [J] * turns + [K] * reflects:
                rows = [
                    [S(m) if p == q else b.zeros(m, n) for q, n in enumerate(cut)]
                    for p, m in enumerate(cut)
                ]
                yield b.equal(S(b.block(rows).rows), b.block(rows))

    def statement(self, node: Node) -> Node:
        match node.args[0].form if node.op == "not" else ():
            case "equal", A, zero if zero.op == "zeros" and not A.is_scalar:
                return b.lt(0, b.norm(self.matrix(A)))
        if node.op in ("and", "or", "not", "for_all"):
            return node.with_children(self.statement)
        if node.op not in ("equal", "le", "lt", "psd", "pd", "invertible"):
            raise Unsupported(f"{node}, as an embedded statement")
        if not node.args[0].is_scalar:
            if node.op in ("le", "lt"):
                raise Unsupported(f"{node}, which compares entries")
            return node.with_children(self.matrix)
        return self._relation(node, list(map(self.pair, node.children)))

    def _pair(self, node: Node) -> Pair:
        """The parts of a scalar."""
        match node.form:
            case "mul", *factors:
                return self._product(factors)
            case "norm", z if z.is_scalar:
                return self.pair(b.each("abs", z))
            case "spectral", A if A.op in ("conjugate", "transpose"):
                return self.pair(b.spectral(*A.args))
            case "spectral", A if A.op == "mul" and A.args[1:] and A.args[0].is_scalar:
                return self.pair(b.each("abs", A.args[0]) * b.spectral(b.mul(A.args[1:])))
            case "trace", A if not A.is_scalar:
                return Pair(
                    HALF * b.trace(self.matrix(A)), -HALF * b.trace(self.matrix(_times_i(A)))
                )
            case "norm", A if not A.is_scalar:
                length = b.norm(self.matrix(A))
                return Pair(length if ONE in A.shape else b.sqrt(b.number(HALF)) * length)
            case "power", x, k if x.op == "norm" and k.constant == 2 and ONE not in x.args[0].shape:
                return Pair(HALF * b.power(b.norm(self.matrix(x.args[0])), 2))
            case op, A if op in SPECTRAL and ONE not in A.shape:
                return Pair(SPECTRAL[op] * Node(op, self.matrix(A)))
            case "each", "abs" | "log" as name, x if x.op == "det" and not x.args[0].is_scalar:
                square = b.det(self.matrix(x.args[0]))  # of the modulus
                return Pair(b.sqrt(square) if name == "abs" else HALF * b.each("log", square))
            case "det", A if not A.is_scalar:
                return Pair(self._determinant(node, self.matrix(A)))
        plain = node.operator.arguments is Arguments.EAGER or node.op in ("power", "sum")
        if not (plain and all(child.is_scalar for child in node.children)):
            raise Unsupported(f"{node}, as an embedded scalar")
        return self._by_operator(node)

    def _determinant(self, node: Node, M: Node) -> Node:
        """A determinant as its modulus, for a matrix that the proof must show semidefinite."""
        harmless = b.lt(0, node), b.le(0, node), b.invertible(node)
        conditions = (c for c in self.claim.domain if c not in harmless)
        if not self._exists(node) or node in subtrees(*self.claim.hypotheses, *conditions):
            raise Unsupported(f"{node}, in what is given")
        self._semidefinite[M] = None
        return b.sqrt(b.det(M))

    def _matrix(self, node: Node) -> Node:
        """The real form of a term that is not a scalar."""
        shape = tuple(map(_doubled, node.shape))
        match node.form:
            case "symbol" | "random", *_:
                return self._letter(Node(node.op, f"# real {node.args[0]}", *shape), is_real=True)
            case "complex", leaf if leaf.op in ("symbol", "random"):
                return self._letter(renamed(Node(leaf.op, leaf.args[0], *shape), "# complex"))
            case "complex", leaf if leaf.op == "member":
                return renamed(Node("member", leaf.args[0], *shape, *leaf.args[3:]), "# complex")
            case "identity", _:
                return b.identity(shape[0])
            case "zeros", _, _:
                return b.zeros(*shape)
            case "adjoint", A:
                return self.matrix(A).T
            case "conjugate", A:
                return _conjugate(self.matrix(A))
            case "re", A:
                return HALF * (self.matrix(A) + _conjugate(self.matrix(A)))
            case "transpose", A:
                return _conjugate(self.matrix(A).T) if A.is_complex else self.matrix(A).T
            case "mul", *factors:
                return self._product(factors).re
            case "block", *_:
                cuts = block_sizes(node)
                if all(ONE not in cut or len(cut) == 1 for cut in cuts):
                    self._blocks |= {tuple(map(_doubled, cut)): None for cut in cuts if cut[1:]}
                    return node.with_children(self.matrix)
            case "add" | "expect" | "sum", *_:
                return node.with_children(self.matrix)
            case op, *_ if op in MATRIX_FUNCTIONS and ONE not in shape:
                M = node.with_children(self.matrix)
                return self._letter(M, not node.is_complex) if self._exists(node) else M
        return self._opaque(node, shape)

    def _exists(self, node: Node) -> bool:
        """Whether a fact may mention the term. In an empty sum it need not exist."""
        return is_closed(node) and {*domain_of(node)} <= {*self.claim.domain}

    def _opaque(self, node: Node, shape: tuple[Size, ...]) -> Node:
        """Any other fixed matrix becomes a new symbol, which only makes the claim more general."""
        if not is_closed(node) or Regularity.UNKNOWN in {x.regularity for x in subtrees(node)}:
            raise Unsupported(f"{node}, as an embedded matrix")
        M = self._letter(b.symbol(f"# {len(self._letters)}", *shape))
        # Kronecker and Hadamard products of definite matrices are definite (Schur).
        for kind, enough in ((b.psd, (b.psd, b.pd)), (b.pd, (b.pd,))):
            if node.op in ("kron", "hadamard") and all(
                A.op == "identity" or any(sign(A) in self._givens for sign in enough)
                for A in node.children
            ):
                self._facts.append(kind(M))
        return M

    def _letter(self, M: Node, is_real: bool = False) -> Node:
        self._letters[M] = is_real
        return M

    def _product(self, factors: list[Node]) -> Pair:
        """A product that is no scalar is returned as the real part."""
        scalars, M = [self.pair(factor) for factor in factors if factor.is_scalar], None
        for N in (self.matrix(factor) for factor in factors if not factor.is_scalar):
            if M is None:
                M = N
            elif M.rows == ONE == N.cols:
                scalars.append(Pair(M * N, -b.mul([M, J(N.rows), N])))
                M = None
            else:
                M = M * N - b.mul([J(M.rows), M, N, J(N.cols)]) if M.cols == ONE else M * N
        if not scalars and M:
            return Pair(M)
        x, y = scale = reduce(lambda p, q: product(Node.__mul__, p, q), scalars)
        if M is None:
            return scale
        return Pair(x * M + y * (M * J(M.cols) if M.rows == ONE else J(M.rows) * M) if y else x * M)


def _times_i(A: Node) -> Node:
    """The product iA, with i beside a factor that no index moves, where J is least in the way."""
    if A.op in ("sum", "add"):
        return A.with_children(_times_i)
    for k, factor in enumerate(A.children if A.op == "mul" and not is_closed(A) else ()):
        if is_closed(factor) and not factor.is_scalar:
            return b.mul([*A.children[:k], b.imaginary_unit() * factor, *A.children[k + 1 :]])
    return b.imaginary_unit() * A


def _commutes(M: Node) -> Node:
    return b.equal(J(M.rows) * M, M * J(M.cols))


def _members_commute(tree: Node, ranges: tuple[Node, ...]) -> Iterator[Node]:
    if tree.op == "member" and ONE not in tree.shape:
        yield at_all_places(_commutes(tree), ranges)
    for child in dict.fromkeys(tree.children):
        yield from _members_commute(child, (tree, *ranges) if tree.op in BINDERS else ranges)


def _conjugate(M: Node) -> Node:
    left, right = ([K(side)] * (side != ONE) for side in M.shape)
    return b.mul([*left, M, *right])
