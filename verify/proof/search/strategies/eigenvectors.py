"""Hypotheses that a matrix is not 0, and that a column is an eigenvector."""

from collections.abc import Iterator
from itertools import permutations

from verify.language import build as b
from verify.language.node import Node
from verify.language.sizes import ONE
from verify.proof.search.facts import property_of
from verify.proof.search.prover import Prover, Strategy

Eigenpair = tuple[Node, Node, Node]  # A, v and c, with Av = cv


def eigenpairs(prover: Prover) -> Iterator[Eigenpair]:
    """The eigenpair of each equation whose terms all end in a column that is a term itself."""
    for hypothesis in prover.proposition.expanded.hypotheses:
        if hypothesis.op != "equal" or hypothesis.args[0].cols != ONE:
            continue
        terms = prover.algebra.terms(property_of(hypothesis)[1])
        alone = [(c, word[0]) for c, word in terms if len(word) == 1]
        if len(terms) > len(alone) == 1 and all(word[-1:] == [alone[0][1]] for _, word in terms):
            ((c, v),), normalise = alone, prover.algebra.normalise
            products = [(scale, word[:-1]) for scale, word in terms if len(word) > 1]
            sign = -1 if products[0][0] is b.number(-1) else 1
            A = b.add(b.mul([scale, *word]) for scale, word in products)
            yield normalise(sign * A), v, normalise(-sign * c)


def before_search(prover: Prover, statement: Node) -> None:
    for hypothesis in prover.proposition.expanded.hypotheses:
        if hypothesis.op == "not" and hypothesis.args[0].op == "equal":
            prover.assume(*prover.cite("nonzero_has_length", hypothesis.args[0].args[0]))
    pairs = list(eigenpairs(prover))
    for A, v, c in pairs:
        _show_nonzero(prover, v)
        prover.assume(*prover.cite("eigenvalue_is_root", A, v, c))
        prover.assume(*prover.cite("eigenvalue_is_nonzero", A, v, c))
        signed = [f.subject for f in prover.assumed if f.kind in ("psd", "pd")]
        for S in dict.fromkeys([A, *(S for S in signed if S and S.shape == A.shape)]):
            terms = prover.algebra.terms(prover.basis.rewritten(S * v))
            if [word for _, word in terms] == [[v]]:
                prover.assume(*prover.cite("eigenvalue_is_nonnegative", S, v, terms[0][0]))
            elif S is not A:
                prover.assume(
                    *(prover.cite("pd_sandwich", S, v) or prover.cite("psd_sandwich", S, v))
                )
    for first, (_, v, c) in permutations(pairs, 2):
        prover.assume(*prover.cite("eigenvectors_are_orthogonal", *first, v, c))


def _show_nonzero(prover: Prover, v: Node) -> None:
    """Rules ask for |v| > 0 or for v'v != 0, and a hypothesis gives one of them."""
    prover.cite("norm_square", v)
    prover.basis.interreduce()
    if not prover.establish(b.pd(b.norm(v))):
        prover.assume(*prover.cite("positive_norm", v))
    prover.cite("invertible_if_equal", b.norm(v) * b.norm(v), v.T * v)


def cancel_eigenvector(prover: Prover, goal: Node) -> None:
    """An equation for an eigenvalue may show only once it is multiplied by the eigenvector."""
    for A, v, c in eigenpairs(prover) if goal.is_scalar and prover.round_number == 1 else ():
        for left in (v, A * v):
            prover.cite("congruence", left.T * (A * v), left.T * (c * v))
        prover.cite("congruence", (A * v).T * (c * v), (c * v).T * (c * v))
        prover.cite("zero_by_multiple", goal, v, when="as subgoal")
        prover.cite("zero_by_inner_multiple", goal, v, when="as subgoal")
        prover.cite("zero_by_multiple", goal * goal, v)
        prover.cite("zero_by_norm", goal)


STRATEGY = Strategy(
    rules="nonzero_has_length", before_search=[before_search], on_equation=[cancel_eigenvector]
)
