"""Pseudo-inverses, ranks, roots, extreme eigenvalues and nuclear norms.

Before the search, each such term gets the lemmas that its argument's structure calls for. A bound
on an eigenvalue that they do not give becomes a statement in the semidefinite order.
"""

from collections.abc import Iterator
from functools import partial
from itertools import permutations, product

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.sizes import ONE
from verify.proof.library import LEMMAS
from verify.proof.search.facts import Application, Fact, property_of
from verify.proof.search.inequalities.goals import Inequalities
from verify.proof.search.prover import Prover, Strategy
from verify.proof.search.strategies import eigenvectors
from verify.proof.search.strategies.spectral_terms import EIGENVALUES, LEMMAS_FOR, Claim

MAX_TERMS = 24
_BOUNDS = {
    "eig_max": "largest_by_order",
    "eig_min": "least_by_order",
    "spectral": "norm_by_eigenvalues",
}
_TOPICS = "rank", "roots", "eigenvalues", "eigenvectors"
RULES = " ".join(
    {name for name, lemma in LEMMAS.items() if lemma.file.stem in _TOPICS} - {"root_is_unique"}
    | {"rank_is_trace", "nuclear_is_trace", "order_by_eigenvalues", "eigenvalues_by_order"}
)


def before_search(search: Inequalities, prover: Prover, statement: Node) -> Fact | None:
    written = list(subtrees(*prover.proposition.expanded.hypotheses, statement))
    operators = {node.op for node in written}
    if (
        prover.equations
        and statement.op in ("le", "lt")
        and {x.op for x in statement.args} == {"size"}
    ):
        operators.add("rank")  # only ranks let an equation between matrices compare two sizes
    if operators.isdisjoint(LEMMAS_FOR):
        return None
    if statement.op == "equal" and (fact := prover.establish(statement)):
        return fact
    kind, goal = property_of(statement)
    claim = Claim(prover, operators, written, [])
    is_order = kind in ("psd", "pd") and goal.op == "add" and not goal.is_scalar
    by_least = is_order and claim.has(*EIGENVALUES)
    written += [b.eig_min(goal)] if by_least else []
    with prover.algebra.budget.share(2):
        _order_diagonals(claim)
        _cite_lemmas(claim)
        _use_ranks(search, claim)
        _compare(claim)
        eigenvectors.before_search(prover, statement)  # now with the extreme eigenvalues
        if by_least and (fact := search.show(b.eig_min(goal), kind, widely=False)):
            prover.assume(fact)
    if kind == "psd" and claim.has("pinv") and not goal.is_scalar:  # it may be a projector
        prover.cite("psd_if_equal", goal.T * goal, goal, when="as subgoal")
    if not (goal.is_scalar and kind in ("zero", "psd", "pd")):
        return None
    if not any(term.is_scalar for term in claim.treated):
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
    """Cite lemmas for the written terms, and then for the simpler terms that those bring in."""
    prover, done = claim.prover, claim.treated
    terms = [node for node in claim.written if node.op in LEMMAS_FOR]
    terms += _implied_eigenvalues(claim) if claim.has(*EIGENVALUES) else []
    terms += _implied_ranks(claim) if claim.has("rank") else []
    for term in terms:
        if term in done or len(done) == MAX_TERMS:
            continue
        done.append(term)
        (M,) = term.args
        if M.is_square and not _is_symmetric(claim, M) and term.op in EIGENVALUES:
            continue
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


def _implied_eigenvalues(claim: Claim) -> Iterator[Node]:
    """The extreme eigenvalues that a semidefinite sum bounds, or that give a spectral norm."""
    for hypothesis in claim.prover.proposition.expanded.hypotheses:
        if hypothesis.op in ("psd", "pd") and (S := hypothesis.args[0]).op == "add":
            rule = "nonnegative_eigenvalues" if hypothesis.op == "psd" else "positive_eigenvalues"
            claim.prover.assume(*claim.prover.cite(rule, S))
            yield b.eig_max(S)
    for M in claim.arguments("spectral"):
        if M.is_square and _is_symmetric(claim, M):
            yield b.eig_max(M)
        elif claim.prover.equations or M.op == "inverse":
            for N in (M, M.T):
                claim.prover.assume(*claim.prover.cite("spectral_gram", N))
                yield b.eig_max(N.T * N)


def _is_symmetric(claim: Claim, M: Node) -> bool:
    """Exploring carries the hypotheses inside inverses and other functions first."""
    claim.prover.explorer.explore([claim.prover.algebra.expand(N) for N in (M, M.T)], 0)
    return claim.shows(b.equal(M.T, M))


def _implied_ranks(claim: Claim) -> Iterator[Node]:
    """The sides of the hypotheses, and the simple sums and products of two written arguments."""
    prover = claim.prover
    for hypothesis in prover.proposition.expanded.hypotheses:
        sides = hypothesis.args if hypothesis.op == "equal" else ()
        yield from (b.rank(M) for M in sides if M.op in ("mul", "add", "power") and not M.is_scalar)
    for A, B in permutations(claim.arguments("rank"), 2):
        sums = [A + B, A - B] if A.shape == B.shape and "add" in (A.op, B.op) else []
        yield from (b.rank(M) for M in sums if len(prover.algebra.expand(M)) == 1)
        if A.cols == B.rows and not prover.basis.normal_form(A * B):
            yield b.rank(A * B)


def _equal_matrices(prover: Prover, M: Node) -> Iterator[Node]:
    """M as the known equations rewrite it, and what a hypothesis says that it is."""
    others = [prover.basis.rewritten(M)]
    for hypothesis in prover.proposition.expanded.hypotheses:
        if hypothesis.op == "equal" and M in hypothesis.args:
            others += [side for side in hypothesis.args if side is not M.T]
    expand = prover.algebra.expand
    return (other for other in dict.fromkeys(others) if expand(other) != expand(M))


def _use_ranks(search: Inequalities, claim: Claim) -> None:
    """Ranks may show that a matrix is zero, is singular, or has a one-sided inverse."""
    prover = claim.prover
    if all(node.op != "rank" for node in subtrees(*prover.proposition.hypotheses)):
        return
    for M in [term.args[0] for term in claim.treated if term.op == "rank"]:
        for N in (M, M.T):
            if _cite_by_bounds(search, "independent_columns", N):
                prover.assume(*prover.cite("one_sided_inverse", b.pinv(N), N))
                prover.assume(*prover.cite("pinv_of_independent_columns", N))
        _cite_by_bounds(search, "zero_by_rank", M)
        if claim.has("det"):
            _cite_by_bounds(search, "singular_by_rank", M)
    prover.basis.interreduce()


def _cite_by_bounds(search: Inequalities, rule: str, M: Node) -> bool:
    """Cite a rule whose one premise is an inequality, if the known bounds give that."""
    if not (inference := search.prover.inference((rule, M))):
        return False
    kind, gap = property_of(inference.premises[0])
    if fact := search.show_directly(gap, kind):
        search.prover.learn(fact)
        search.prover.assume(*search.prover.cite(rule, M))
    return bool(fact)


def _compare(claim: Claim) -> None:
    """Roots and ranks keep the semidefinite order, and AX = XB carries over to roots."""
    prover, squares = claim.prover, claim.arguments("sqrtm")
    for op, rule in (("sqrtm", "root_is_monotone"), ("rank", "rank_is_monotone")):
        for A, B in permutations(claim.arguments(op) if claim.has("psd", "pd") else [], 2):
            prover.assume(*prover.cite(rule, A, B))
    symbols = [node for node in claim.written if node.op == "symbol" and not node.is_scalar]
    between = [*symbols, *(X.T for X in symbols), *map(b.sqrtm, squares)]
    slides = [(A, X, B) for A, X, B in product(squares, between, squares) if X is not A]
    for A, v, c in eigenvectors.eigenpairs(prover) if squares else ():
        prover.assume(*prover.cite("root_is_unique", c, b.sqrt(c)))
        slides.append((A, v, c))
    for A, X, B in slides:
        if X is not b.sqrtm(A):
            prover.assume(*prover.cite("root_slides", A, X, B))
            prover.basis.interreduce()


def _order_diagonals(claim: Claim) -> None:
    """A bound on the entries of a column is one on its diagonal matrix."""
    prover = claim.prover
    for fact in list(prover.assumed) if claim.has("diag") else ():
        if fact.kind in ("le", "lt") and fact.subject and fact.subject.cols == ONE:
            rule = "nonnegative_diagonal" if fact.kind == "le" else "positive_diagonal"
            prover.assume(*prover.cite(rule, fact.subject)[:1])
            prover.assume(*prover.cite("diag_of_ones", fact.subject))


def commuting_factors(prover: Prover, M: Node, kind: str) -> Iterator[Application]:
    is_pair = M.op == "mul" and len(M.args) == 2 and M.args[0].shape == M.args[1].shape
    if kind == "psd" and prover.equations and is_pair and not M.is_scalar:
        yield "commuting_product", *M.args


def _show(search: Inequalities, goal: Node, kind: str) -> Fact | None:
    budget, fact = search.algebra.budget, None
    with budget.share(3):
        fact = search.show(goal, kind, widely=False)
    for term in search.algebra.letters_of(goal) if kind == "psd" else ():
        if term.op in (*EIGENVALUES, "spectral") and not fact:
            with budget.share(2):
                fact = _bound_term(search, goal, term)
    return fact


def _bound_term(search: Inequalities, goal: Node, term: Node) -> Fact | None:
    """Solve the goal for an eigenvalue or a spectral norm, and show the bound from its matrix."""
    ring, prover, (M,) = search.ring, search.prover, term.args
    letter, terms = ring.letter_of(term), ring.terms(goal)
    if letter is None or {ring.powers(m).get(letter, 0) for m in terms} - {0, 1}:
        return None
    own = {m - ring.monomial(letter): x for m, x in terms.items() if letter in ring.powers(m)}
    slope = ring.tree(own)
    rest = search.algebra.normalise(goal - slope * term)
    w, c = (slope, -rest) if term.op == "eig_min" else (-slope, rest)
    if not (M.is_square and (sign := search.bounds.sign(b.psd(w)))):
        return None
    prover.learn(sign)
    if term.op != "spectral":
        premises = [search.show_by_squares(rest * b.identity(M.rows) + slope * M, "psd")]
    elif prover.establish(b.equal(M.T, M)):
        ends = c - w * b.eig_max(M), c + w * b.eig_min(M)
        premises = [search.show(gap, "psd", widely=False) for gap in ends]
    else:
        return None
    for fact in filter(None, premises):
        prover.learn(fact)
    facts = prover.cite(_BOUNDS[term.op], M, w, c) if all(premises) else []
    return search.bounds.restate(facts[0], goal, "psd") if facts else None


def strategy(prover: Prover) -> Strategy:
    """Build the strategy for one prover, since it keeps its bounds from goal to goal."""
    return Strategy(
        rules=RULES,
        backward=[commuting_factors],
        before_search=[partial(before_search, Inequalities(prover))],
    )
