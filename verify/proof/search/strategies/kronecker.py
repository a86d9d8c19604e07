"""Kronecker products and vec."""

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import ONE
from verify.proof.search.algebra import transpose_of
from verify.proof.search.prover import Prover, Strategy


def kronecker(prover: Prover, letter: Node) -> None:
    A, B = letter.children
    if A.op == B.op == "identity":
        prover.cite("kron_trace", A, B)
    if A.op == B.op == "mul":
        firsts, rests = zip(*((M.children[0], b.mul(M.children[1:])) for M in (A, B)), strict=True)
        prover.cite("kron_product", *firsts, *rests, when="late")
    _split_off_vectors(prover, A, B)
    _split_off_vectors(prover, prover.algebra.normalise(A.T), prover.algebra.normalise(B.T))


def _split_off_vectors(prover: Prover, A: Node, B: Node) -> None:
    if A.op == "slot" and B.op in ("slot", "identity"):
        prover.cite("kron_slots", A, B if B.op == "slot" else b.slot(B.rows, 0, B.rows))
    elif A.op == "slot":
        prover.cite("kron_product", A, b.identity(B.rows), b.identity(A.cols), B)
    elif halves := _outer_factors(b.kron(A, B)):
        prover.cite("kron_product", *halves[0].children, *halves[1].children)


def _outer_factors(product: Node) -> tuple[Node, Node] | None:
    """Split off the outer products and blocks inside, as in uv' x B = (u x I)(v' x B)."""
    splits = [_split_outer_product(part) for part in product.children]
    if not any(splits):
        return None
    (A, C), (B, D) = (
        split or (b.identity(part.rows), part)
        for split, part in zip(splits, product.children, strict=True)
    )
    return b.kron(A, B), b.kron(C, D)


def _split_outer_product(word: Node) -> tuple[Node, Node] | None:
    factors = word.children if word.op == "mul" else ()
    for cut, factor in enumerate(factors[:-1], 1):
        if factor.cols == ONE or (cut == 1 and factor.op == "slot"):
            return b.mul(factors[:cut]), b.mul(factors[cut:])
    return None


def kronecker_times(prover: Prover, letter: Node, following: list[Node]) -> None:
    (A, B), other, one = letter.children, following[0], b.number(1)
    if A.cols == ONE:
        prover.cite("kron_product", A, B, one, other)
    if B.cols == ONE:
        prover.cite("kron_product", A, B, other, one)


def sylvester(prover: Prover, letter: Node) -> None:
    """Apply Sylvester's identity to det(cI + (A x B) W) where A or B is an outer product."""
    match prover.algebra.terms(letter.args[0]):
        case [(c, []), (d, [first, *rest])] if first.op == "kron":
            if halves := _outer_factors(first):
                prover.cite("det_sylvester", c, halves[0], b.mul([d, halves[1], *rest]))


def exponential_of_sum(prover: Prover, letter: Node) -> None:
    terms = prover.algebra.terms(letter.args[0])
    if terms and all([factor.op for factor in word] == ["kron"] for _, word in terms):
        parts = [(c, *word[0].children) for c, word in terms]
        _, A, B = parts[0]
        left = [c * P for c, P, Q in parts if Q.op == "identity" and P.shape == A.shape]
        right = [c * Q for c, P, Q in parts if P.op == "identity" and Q.shape == B.shape]
        if len(left + right) == len(parts):
            sides = left or [b.zeros(*A.shape)], right or [b.zeros(*B.shape)]
            prover.cite("expm_kronecker", *map(b.add, sides))


def vec(prover: Prover, letter: Node) -> None:
    (X,) = letter.children
    if (split := _split_outer_product(X)) and split[0].cols == ONE:
        prover.cite("kron_columns", split[0], transpose_of(split[1]))
    elif X.op == "mul" and any(factor.op == "unvec" for factor in X.children):
        place = next(i for i, factor in enumerate(X.children) if factor.op == "unvec")
        before = b.mul([b.identity(X.rows), *X.children[:place]])
        after = b.mul([*X.children[place + 1 :], b.identity(X.cols)])
        prover.cite("vec_product", before, X.children[place], after)


def trace_with_unvec(prover: Prover, factors: list[Node], place: int) -> None:
    rest = [*factors[place + 1 :], *factors[:place]] or [b.identity(factors[place].rows)]
    prover.cite("vec_pair", b.mul(rest).T, factors[place])


def by_vectorising(prover: Prover, goal: Node) -> None:
    """X = 0 follows from vec(X) = 0, which hypotheses on vec(X) may give."""
    if goal.cols != ONE and any(node.op in ("vec", "unvec") for node in prover.written):
        prover.cite("zero_by_vec", goal, when="as subgoal")


STRATEGY = Strategy(
    rules="expm_kronecker",
    on_letter={"kron": kronecker, "det": sylvester, "expm": exponential_of_sum, "vec": vec},
    on_product={"kron": kronecker_times},
    on_trace={"unvec": trace_with_unvec},
    on_equation=[by_vectorising],
)
