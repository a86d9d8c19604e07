"""Pseudo-inverses, ranks, roots, extreme eigenvalues and nuclear norms.

Before the search, each such term gets the lemmas that its argument's structure calls for. A bound
on an eigenvalue that they do not give becomes a statement in the semidefinite order.
"""

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.proof.library import LEMMAS
from verify.proof.search.facts import Fact, property_of
from verify.proof.search.inequalities.goals import Inequalities
from verify.proof.search.prover import Prover, Strategy
from verify.proof.search.strategies import eigenvectors
from verify.proof.search.strategies.spectral_terms import EIGENVALUES, LEMMAS_FOR, Claim

MAX_TERMS = 24
_TOPICS = "rank", "roots", "eigenvalues", "eigenvectors"
RULES = " ".join(
    {name for name, lemma in LEMMAS.items() if lemma.file.stem in _TOPICS} - {"root_is_unique"}
    | {"rank_is_trace", "nuclear_is_trace", "order_by_eigenvalues", "eigenvalues_by_order"}
)


def before_search(search: Inequalities, prover: Prover, statement: Node) -> Fact | None:
    written = list(subtrees(*prover.proposition.expanded.hypotheses, statement))
    if not any(node.op in LEMMAS_FOR for node in written):
        return None
    claim = Claim(prover, {node.op for node in written}, written)
    with prover.algebra.budget.share(2):
        _cite_lemmas(claim)
        _use_ranks(search, claim)
        _compare(claim)
        eigenvectors.before_search(prover, statement)  # now with the extreme eigenvalues
    kind, goal = property_of(statement)
    if not (goal.is_scalar and kind in ("zero", "psd", "pd")):
        return None
    if not any(x.op in ("rank", "nuclear", *EIGENVALUES) for x in subtrees(goal)):
        return None
    with prover.algebra.budget.share(2):
        if kind != "zero":
            return _show(search, goal, kind)
        if fact := prover.establish(statement):
            return fact
        if (above := _show(search, goal, "psd")) and (below := _show(search, -goal, "psd")):
            return search.bounds.infer("zero_by_both_signs", [goal], above, below)
    return None


def _cite_lemmas(claim: Claim) -> None:
    """For the terms that are written, and then for the simpler ones that their lemmas bring in."""
    prover, done = claim.prover, set[Node]()
    terms = [node for node in claim.written if node.op in LEMMAS_FOR]
    if claim.has(*EIGENVALUES):
        arguments = (node.args[0] for node in claim.written if node.op == "spectral")
        terms += [b.eig_max(M) for M in arguments if M.is_square]
    if claim.has("rank"):
        equations = (h for h in prover.proposition.expanded.hypotheses if h.op == "equal")
        sides = (side for equation in equations for side in equation.args)
        terms += [b.rank(M) for M in sides if M.op in ("mul", "add") and not M.is_scalar]
    for term in terms:
        if term in done or len(done) == MAX_TERMS:
            continue
        done.add(term)
        (M,) = term.args
        if M.is_square:  # so that it is seen to be symmetric, if it is
            prover.explorer.explore([prover.algebra.expand(M), prover.algebra.expand(M.T)], 0)
        for step in LEMMAS_FOR[term.op](claim, term, M):
            if isinstance(step, Node):
                terms.append(step)
            else:
                prover.assume(*prover.cite(*step))
        prover.basis.interreduce()
        for other in _equal_matrices(prover, M):
            prover.assume(*prover.cite("congruence", term, Node(term.op, other)))
            terms.append(Node(term.op, other))
    prover.basis.interreduce()


def _equal_matrices(prover: Prover, M: Node) -> Iterator[Node]:
    """M as the known equations rewrite it, and what a hypothesis says that it is."""
    others = [prover.basis.rewritten(M)]
    for hypothesis in prover.proposition.expanded.hypotheses:
        if hypothesis.op == "equal" and M in hypothesis.args:
            others += [side for side in hypothesis.args if side is not M.T]
    expand = prover.algebra.expand
    return (other for other in dict.fromkeys(others) if expand(other) != expand(M))


def _use_ranks(search: Inequalities, claim: Claim) -> None:
    """A hypothesis on ranks may say that a matrix is zero, or has a one-sided inverse."""
    prover = claim.prover
    if all(node.op != "rank" for node in subtrees(*prover.proposition.hypotheses)):
        return
    for M in dict.fromkeys(node.args[0] for node in claim.written if node.op == "rank"):
        for rule, N in (
            ("independent_columns", M),
            ("independent_columns", M.T),
            ("zero_by_rank", M),
        ):
            if (inference := prover.inference((rule, N))) is None:
                continue
            if fact := search.show_directly(property_of(inference.premises[0])[1], "psd"):
                prover.learn(fact)
                prover.assume(*prover.cite(rule, N))
                if rule == "independent_columns":
                    prover.assume(*prover.cite("one_sided_inverse", b.pinv(N), N))
                    prover.assume(*prover.cite("pinv_of_independent_columns", N))
    prover.basis.interreduce()


def _compare(claim: Claim) -> None:
    """Roots and ranks keep the semidefinite order, and AX = XB carries over to roots."""
    prover = claim.prover
    for op, rule in (("sqrtm", "root_is_monotone"), ("rank", "rank_is_monotone")):
        arguments = [node.args[0] for node in claim.written if node.op == op]
        for A, B in permutations(arguments if claim.has("psd", "pd") else [], 2):
            prover.assume(*prover.cite(rule, A, B))
    roots = [node for node in claim.written if node.op == "sqrtm"]
    symbols = [node for node in claim.written if node.op == "symbol" and not node.is_scalar]
    for R in roots:
        for S in roots:
            for X in (*symbols, *(X.T for X in symbols), *(roots if R is S else ())):
                if X not in (R, R.args[0]):
                    prover.assume(*prover.cite("root_slides", R.args[0], X, S.args[0]))
                    prover.basis.interreduce()


def _show(search: Inequalities, goal: Node, kind: str) -> Fact | None:
    budget, fact = search.algebra.budget, None
    with budget.share(3):
        fact = search.show(goal, kind, widely=False)
    for term in search.algebra.letters_of(goal) if kind == "psd" else ():
        if term.op in EIGENVALUES and not fact:
            with budget.share(2):
                fact = _by_order(search, goal, term)
    return fact


def _by_order(search: Inequalities, goal: Node, term: Node) -> Fact | None:
    """The goal c - w eig_max(M) follows from cI - wM >= 0, and likewise for the least."""
    algebra, ring, (M,) = search.algebra, search.ring, term.args
    letter, largest = ring.letter_of(term), term.op == "eig_max"
    terms = ring.terms(goal)
    if letter is None or {ring.powers(m).get(letter, 0) for m in terms} - {0, 1}:
        return None
    slope = ring.tree(
        {m - ring.monomial(letter): x for m, x in terms.items() if letter in ring.powers(m)}
    )
    rest = algebra.normalise(goal - slope * term)
    w, c = (-slope, rest) if largest else (slope, -rest)
    if not (sign := search.bounds.sign(b.psd(w))):
        return None
    if not (order := search.show_by_squares(rest * b.identity(M.rows) + slope * M, "psd")):
        return None
    search.prover.learn(sign)
    search.prover.learn(order)
    facts = search.prover.cite("largest_by_order" if largest else "least_by_order", M, w, c)
    return search.bounds.restate(facts[0], goal, "psd") if facts else None


def strategy(prover: Prover) -> Strategy:
    """Build the strategy for one prover, since it keeps its bounds from goal to goal."""
    return Strategy(rules=RULES, before_search=[partial(before_search, Inequalities(prover))])
