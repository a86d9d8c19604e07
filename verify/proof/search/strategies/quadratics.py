"""Complete the square in a matrix or vector, and move between Schur complements.

A goal that is V'SV + V'L + L'V + C, with S positive definite, is a square plus C - L'S^-1 L. That
rest no longer holds V, and is shown to be zero or to have a sign in its turn.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from flint import fmpq

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.proof.search.algebra import Algebra, first_column, is_slot
from verify.proof.search.facts import IF_EQUAL, SUM, Application, Fact, concluded, property_of
from verify.proof.search.inequalities.relations import is_two_by_two
from verify.proof.search.polynomials import (
    Poly,
    Word,
    add_into,
    rotations,
    scaled,
    untransposed,
    without,
)
from verify.proof.search.prover import Factors, Prover, Strategy

MAX_VARIABLES = 2
Term = tuple[Word, fmpq, list[Word]]  # scalar letters, a number, and the ways to write one word


def by_completing(prover: Prover, statement: Node) -> Fact | None:
    kind, goal = property_of(statement)
    if kind not in ("psd", "pd", "invertible") or prover.algebra.unopened:
        return None
    regular = kind != "psd" and not goal.is_scalar
    divides = not goal.is_scalar and any(node.op == "inverse" for node in subtrees(goal))
    if not (regular or divides or goal.op == "block" or _inverses(goal, *_equations(prover))):
        return None
    with prover.algebra.budget.share(2):
        form = _spelt_out(prover, goal)
        if kind != "invertible" and not (regular and goal.op == "block"):
            found = ((x, q) for x in _variants(prover, form) for q in _quadratics(prover, x))
            for variant, quadratic in islice(found, MAX_VARIABLES):
                if fact := _completed(prover, goal, kind, variant, *quadratic):
                    return fact
        if not goal.is_scalar:
            return _by_schur(prover, goal, kind, form)
        if kind == "psd":
            return _by_order(prover, goal, form)
    return None


def _variants(prover: Prover, form: Node) -> Iterator[Node]:
    """The form, and then with one use of an implicit equation such as Lyapunov's."""
    yield form
    for left, right in (equation.args for equation in _equations(prover)):
        if left.shape == form.shape and left in subtrees(right):
            yield form - left + right


def _worker(prover: Prover) -> Prover:
    return prover.subprover([*prover.assumed, *prover.equations])


def _inverses(*trees: Node) -> list[Node]:
    return [x.args[0] for x in subtrees(*trees) if x.op == "inverse" and not x.is_scalar]


def _equations(prover: Prover) -> list[Node]:
    return [h for h in prover.proposition.expanded.hypotheses if h.op == "equal"]


def _spelt_out(prover: Prover, goal: Node) -> Node:
    """The goal with definitions put in, and squared norms as traces. It only guides the search."""
    for name, formula in [equation.args for equation in _equations(prover)] * 2:
        if name.op == "symbol" and name not in subtrees(formula):
            goal = goal.replace({name: formula})
    for node in subtrees(goal):
        if node.op == "power" and node.args[0].op == "norm" and node.args[1].constant == 2:
            (M,) = node.args[0].children
            goal = goal.replace({node: b.trace(M.T * M)})
    return goal


def _terms(algebra: Algebra, form: Node) -> Iterator[Term]:
    for (scalars, word), value in algebra.expand(form).items():
        if word:
            yield scalars, value, [word]
        for letter in dict.fromkeys(scalars) if form.is_scalar else ():
            if own := algebra.letters[letter].trace_of:
                ways = [own, algebra.reverse(own)]
                if not algebra.letters[own[0]].is_row:
                    ways = [turned for way in ways for turned in rotations(way)]
                yield without(scalars, (letter,)), value, ways


def _quadratics(prover: Prover, form: Node) -> Iterator[tuple[Node, Node, Node]]:
    """Each S, V and L, where V is the end of a word and starts with a symbol that is free."""
    algebra, terms = prover.algebra, list(_terms(prover.algebra, form))
    ends = (
        word[-count:]
        for *_, ways in terms
        for word in ways
        for count in range(1, len(word) // 2 + 1)
        if word[:count] == algebra.reverse(word[-count:])
    )
    inside = set(subtrees(*_inverses(form)))
    for end in dict.fromkeys(ends):
        first = untransposed(algebra.letters[end[0]].node)
        if first in inside or not (first.op in ("symbol", "member") or is_slot(first)):
            continue
        V, start = algebra.word_tree(end), algebra.reverse(end)
        square: Poly = {}
        cross: Poly = {}
        for scalars, value, ways in terms:
            rest = next((way[len(end) :] for way in ways if way[: len(end)] == start), None)
            if rest is not None and rest[-len(end) :] == end:
                add_into(square, {(scalars, rest[: -len(end)]): value})
            elif rest is not None:
                add_into(cross, {(scalars, rest): value / 2 if form.is_scalar else value})
        S, L = algebra.tree(square, (V.rows, V.rows)), algebra.tree(cross, V.shape)
        if first not in subtrees(S, L):
            yield from _with_constraint(prover, S, V, L, first)


def _with_constraint(
    prover: Prover, S: Node, V: Node, L: Node, symbol: Node
) -> Iterator[tuple[Node, Node, Node]]:
    """The quadratic, if it is definite. A hypothesis X'V = C adds Lagrange's multiplier to L."""
    algebra = prover.algebra
    if not _definite(prover, S):
        return
    for left, C in (equation.args for equation in _equations(prover)):
        for side, value in ((left, C), (left.T, C.T))[: 2 - left.is_scalar]:
            terms = list(_terms(algebra, side))
            words = map(algebra.trees, terms[0][2] if len(terms) == 1 else ())
            word = next((word for word in words if word[1:] and word[-1] is V), None)
            if word and symbol not in subtrees(value, *word[:-1]):
                scale = algebra.tree({(terms[0][0], ()): terms[0][1]})
                X, undo = b.mul([scale, *word[:-1]]).T, _inverse(prover, S)
                weights = algebra.normalise(X.T * undo * X)
                if prover.establish(b.invertible(weights)):
                    L = L - X * b.inverse(weights) * (value + X.T * undo * L)
    if algebra.expand(L):
        yield S, V, L


def _inverse(prover: Prover, M: Node) -> Node:
    M = prover.algebra.normalise(M)
    return M.args[0] if M.op == "inverse" else b.inverse(M)


def _definite(prover: Prover, S: Node) -> tuple[Node, Node] | None:
    """S as a positive number times a definite matrix, which the claim inverts if that can be."""
    algebra, own = prover.algebra, prover.algebra.expand(S)
    if not own:
        return None
    for known in [*_inverses(*prover.proposition.expanded.statements), S]:
        theirs = algebra.expand(known)
        if known.shape == S.shape and theirs.keys() == own.keys():
            ratio = own[algebra.lead(own)] / theirs[algebra.lead(own)]
            if ratio > 0 and scaled(theirs, ratio) == own and prover.establish(b.pd(known)):
                return algebra.number_tree(ratio), known
    return None


def _completed(
    prover: Prover, goal: Node, kind: str, form: Node, S: Node, V: Node, L: Node
) -> Fact | None:
    scale, S = _definite(prover, S) or (b.number(1), S)
    worker = _worker(prover)
    facts = worker.cite("completed_square", S, V, b.inverse(scale) * L)
    if not (facts and (square := facts[0].subject)):
        return None
    if goal.is_scalar and not square.is_scalar:
        worker.cite("psd_relatives", square)
        square = b.trace(square)
    worker.cite("psd_multiple", scale, square)
    square = scale * square
    with prover.algebra.budget.share(2):
        if kind == "psd" and (fact := _deduced(worker, "psd_if_equal", square, goal)):
            return fact
    rest = _without(prover.algebra, form - square, V)
    fact = _deduced(worker, SUM[kind], rest, square)
    return fact and _deduced(worker, IF_EQUAL[kind], rest + square, goal)


def _without(algebra: Algebra, form: Node, V: Node) -> Node:
    """The terms that do not hold the symbol with which V starts."""
    symbol, poly = untransposed(algebra.letters_of(V)[0]), algebra.expand(form)
    kept = [(s, word) for s, word in poly if symbol not in subtrees(*algebra.trees(s + word))]
    return algebra.tree({monomial: poly[monomial] for monomial in kept}, form.shape)


def _by_order(prover: Prover, goal: Node, form: Node) -> Fact | None:
    """From the semidefinite order: tr(MW) >= 0 for a semidefinite W, and det A <= det B."""
    algebra, terms = prover.algebra, list(_terms(prover.algebra, form))
    match [letter.args[0] for letter in algebra.letters_of(goal) if letter.op == "det"]:
        case [A, B] if algebra.expand(goal).keys() == algebra.expand(b.det(A) + b.det(B)).keys():
            A, B = (A, B) if algebra.expand(goal) == algebra.expand(b.det(B) - b.det(A)) else (B, A)
            if _deduced(worker := _worker(prover), "monotone_in_order", A, B):
                return worker.establish(b.psd(goal))
    ends = [{way[-1]: way[:-1] for way in reversed(ways)} for *_, ways in terms]
    for letter in ends[0] if ends else ():
        W = algebra.letters[letter].node
        if W.is_square and all(letter in end for end in ends) and prover.establish(b.psd(W)):
            half: Poly = {}
            for (scalars, value, _), end in zip(terms, ends, strict=True):
                add_into(half, {(scalars, end[letter]): value / 2})
            M = algebra.tree(add_into(algebra.transpose(half), half), W.shape)
            if _deduced(worker := _worker(prover), "psd_pair", M, W):
                return _deduced(worker, "psd_if_equal", b.trace(M * W), goal)
    return None


def _by_schur(prover: Prover, goal: Node, kind: str, form: Node) -> Fact | None:
    """A block matrix or a Schur complement has a sign or an inverse, because another one has."""
    for citation in _schur_citations(prover, goal, kind, form):
        worker = _worker(prover)
        if (fact := _deduced(worker, *citation)) and (known := fact.subject):
            rest = prover.algebra.tree(
                worker.basis.remainder(prover.algebra.expand(form - known)), goal.shape
            )
            if kind == "pd" and worker.establish(b.psd(rest)):
                known = known + rest if worker.cite("pd_sum", known, rest) else known
            if fact := _deduced(worker, f"{kind}_if_equal", known, goal):
                return fact
    return None


def _schur_citations(prover: Prover, goal: Node, kind: str, form: Node) -> Iterator[Application]:
    if kind == "pd" and is_two_by_two(goal):
        yield "pd_blocks", *goal.children[:2], goal.children[3]
    if kind == "invertible" and is_two_by_two(goal):
        yield "invertible_blocks", *goal.children
    for variant in islice(_variants(prover, form), 1, None) if kind == "pd" else ():
        if prover.establish(b.pd(variant := prover.algebra.normalise(variant))):
            yield "pd_if_equal", variant, goal
    for M in (fact.subject for fact in prover.assumed if fact.kind == kind == "pd"):
        if M and is_two_by_two(M) and M.children[0].is_square:
            A, B, C, D = M.children
            if D in _inverses(form) and A.shape == goal.shape:
                yield "pd_sandwich", M, b.block([[b.identity(A.rows)], [-b.inverse(D) * C]])
            if A in _inverses(form) and D.shape == goal.shape:
                yield "pd_sandwich", M, b.block([[-b.inverse(A) * B], [b.identity(D.rows)]])
    match [(c.args[0], *word) for c, word in prover.algebra.terms(form) if c.op == "number"]:
        case [(1, A), (-1, B)] | [(-1, B), (1, A)] if A.op == B.op == "inverse" and kind == "psd":
            yield "inverse_reverses_order", A.args[0], B.args[0]
    for others, U, S, V in _complements(prover.algebra, form):
        first, whole = (prover.algebra.normalise(x) for x in (others[0], b.add(others)))
        if kind == "invertible":
            yield "woodbury_invertible", whole, U, S, b.mul(V)
        elif kind == "pd":
            yield from (("schur_swap", C, S, b.mul(V)) for C in dict.fromkeys([first, whole]))
        elif V[-1] is whole:
            yield "psd_update", whole, S, b.mul(V[:-1] or [b.identity(form.rows)])


def _complements(algebra: Algebra, form: Node) -> Iterator[tuple[Factors, Node, Node, Factors]]:
    """Each way to read the form as C - U S^-1 V: the terms of C, U, S and the factors of V."""
    I, terms = b.identity(form.rows), algebra.terms(form)
    for undo in (letter for letter in algebra.letters_of(form) if letter.op == "inverse"):
        holding = [(c, word) for c, word in terms if undo in (*word, *algebra.letters_of(c))]
        others = [b.mul([c, I, *word]) for c, word in terms if (c, word) not in holding]
        if not others or len(holding) != 1:
            continue
        ((c, word),) = holding
        if not undo.is_scalar and undo in word:
            left, right = word[: word.index(undo)], word[word.index(undo) + 1 :]
            yield others, b.mul([-c, I, *left]), undo.args[0], right or [I]
        elif undo.is_scalar and c is algebra.normalise(-undo) and (cut := first_column(word)):
            yield others, b.mul(word[:cut]), undo.args[0], word[cut:]


def _deduced(worker: Prover, name: str, *terms: Node) -> Fact | None:
    """Learn a rule's conclusions, with a full search for each premise, and return the first."""
    inference, sources = worker.inference((name, *terms)), []
    if inference is None:
        return None
    for premise in inference.premises:
        if not (fact := worker.establish(premise) or worker.prove(premise)):
            return None
        sources.append(replace(fact, subject=property_of(premise)[1]))
    facts = concluded(worker.algebra, (name, *terms), inference, sources)
    for fact in facts:
        worker.learn(fact)
    return facts[0]


STRATEGY = Strategy(before_search=[by_completing])
