"""The steps of a proof in a real form of a complex claim: the user's, and some that often help."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.indices import is_closed
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.real_forms import Form
from verify.language.real_forms.embedding import Embedding, J
from verify.language.sizes import ONE
from verify.proof.checker.rule import Citation
from verify.proof.search.attempts import Step, Subproof

MAX_BOUNDS = 4


def steps_in(form: Form, via: Sequence[Step]) -> list[Step]:
    """The user's steps, less those that the form cannot state."""
    steps: list[Step] = []
    for step in via:
        with suppress(Unsupported):
            if isinstance(step, Subproof):
                goals = b.conjuncts(form.statement(b.all_of(step.goals)))
                steps.append(Subproof(goals, steps_in(form, step.via)))
            elif isinstance(step, Node):
                steps += b.conjuncts(form.statement(step))
    return steps


def usual_steps(form: Form, real: Proposition, via: Sequence[Step]) -> list[Step]:
    """What holds for complex numbers, and is sharper than the real rules make it."""
    if not isinstance(form, Embedding):
        return []
    steps: list[Step] = []
    nonzero = [h.args[1] for h in real.hypotheses if h.op == "lt" and h.args[0] is b.number(0)]
    steps += [b.lt(0, x.args[0].T * x.args[0]) for x in nonzero if _is_length(x)]
    if real.conclusion.op == "invertible" and not (M := real.conclusion.args[0]).is_scalar:
        steps += [b.pd(M.T * M), Citation("invertible_factors", (M.T, M))]
    if form.claim.conclusion.op in ("le", "lt"):
        steps += steps_in(form, [*_eigenvalues(form.claim), *_pythagoras(form.claim)])
        nodes = list(subtrees(*form.claim.statements, *(x for x in via if isinstance(x, Node))))
        for source in (_inner_products, _moduli, _double_eigenvalues):
            with suppress(Unsupported):
                steps += islice(dict.fromkeys(source(form, nodes)), MAX_BOUNDS)
    steps = [s for s in steps if all(map(is_closed, getattr(s, "terms", [s])))]
    goal = b.conjuncts(real.conclusion)[0]
    inverses = [x for x in subtrees(goal) if x.op == "inverse" and x.is_scalar and is_closed(x)]
    if steps and inverses and goal.op in ("le", "lt"):
        # Those bounds are polynomials, and so is the goal once its denominators are cleared.
        cleared = goal.with_children(lambda side: _cleared(side, inverses))
        steps = [*(b.lt(0, x.args[0]) for x in inverses), *steps, cleared]
    return steps


def _cleared(side: Node, inverses: list[Node]) -> Node:
    factors = list(side.children) if side.op == "mul" else [side]
    return b.mul(
        [
            *(x for x in factors if x not in inverses),
            *(x.args[0] for x in inverses if x not in factors),
        ]
    )


def _is_length(term: Node) -> bool:
    return term.op == "norm" and term.args[0].cols == ONE


def _eigenvalues(claim: Proposition) -> Iterator[Node]:
    """Steps from Av = cv: that |Av| = |c| |v|, and what definite hypotheses say of c."""
    for given in claim.hypotheses:
        match [side.form for side in given.children]:
            case [("mul", A, v), ("mul", c, w)] if given.op == "equal" and v is w and c.is_scalar:
                if b.each("abs", c) in subtrees(claim.conclusion):
                    yield b.equal(b.norm(A * v), b.each("abs", c) * b.norm(v))
                    yield b.le(b.each("abs", c) * b.norm(v), b.spectral(A) * b.norm(v))
                yield from _by_forms(claim, A, v) if v.cols == ONE else ()


def _by_forms(claim: Proposition, A: Node, v: Node) -> Iterator[Node]:
    """The signs of the forms v^H S v, and then the goal times a positive one."""
    signs = [h for h in claim.hypotheses if h.op in ("pd", "psd") and h.args[0].rows == v.rows]
    weights = [h.args[0] for h in signs if h.op == "pd" and A not in subtrees(h)]
    for sign in signs:
        order = b.lt if sign.op == "pd" else b.le
        yield order(0, b.real_part(b.mul([b.adjoint(v), *sign.args, v])))
    if signs and claim.conclusion.args[0].is_scalar:
        factor = b.real_part(b.mul([b.adjoint(v), *weights[:1], v]))
        yield b.lt(0, factor)
        yield claim.conclusion.with_children(lambda side: b.real_part(side) * factor)


def _pythagoras(claim: Proposition) -> Iterator[Node]:
    """Where a formula for the least of some lengths is claimed, the excess is a square."""
    match [side.form for side in claim.conclusion.children]:
        case [("power", x, j), ("power", y, k)] if x.op == y.op == "norm" and j == k == ONE * 2:
            (X,), (Y,) = x.args, y.args
            if X.shape == Y.shape and any(n.op == "inverse" and n.is_scalar for n in subtrees(X)):
                yield b.equal(b.power(y, 2), b.power(x, 2) + b.power(b.norm(Y - X), 2))


def _moduli(form: Embedding, nodes: list[Node]) -> Iterator[Citation]:
    """The triangle inequality, for each modulus of a sum."""
    for node in nodes:
        if node.form[:2] == ("each", "abs") and node.is_scalar and node.args[1].op == "add":
            terms = node.args[1].children
            for k in range(1, len(terms)):
                z, w = form.pair(b.add(terms[:k])), form.pair(terms[k])
                yield Citation("modulus_of_sum", (z.re, z.imaginary, w.re, w.imaginary))


def _double_eigenvalues(form: Embedding, nodes: list[Node]) -> Iterator[Citation]:
    matrices = [n.args[0] for n in nodes if n.op == "norm" and ONE not in n.args[0].shape]
    if any((node.op == "mul" and not node.is_scalar) or node.op == "spectral" for node in nodes):
        for M in (form.matrix(A) for A in matrices if A.op != "mul"):
            yield Citation("complex_norms", (J(M.cols), M))
    traced = {node.args[0] for node in nodes if node.op == "trace"}
    for given in form.claim.hypotheses:
        if given.op in ("psd", "pd") and given.args[0] in traced and not given.args[0].is_scalar:
            S = form.matrix(given.args[0])
            yield Citation("below_half_trace", (J(S.rows), S))


def _inner_products(form: Embedding, nodes: list[Node]) -> Iterator[Citation]:
    """Cauchy and Schwarz's bound, which bounds both parts of an inner product at once."""
    givens = [part for h in form.claim.hypotheses for part in b.conjuncts(h)]
    weights = [given.args[0] for given in givens if given.op in ("psd", "pd")]
    moduli = [n.children[0] for n in nodes if n.op == "norm" or n.form[:2] == ("each", "abs")]
    values = [side for given in givens if given.op == "equal" for side in given.args]
    for z in (z for z in moduli + values if z.is_scalar and is_closed(z)):
        product = z.args[0] if z.op == "trace" else z
        operands = product.children if product.op == "mul" else [product]
        factors = [M for M in operands if not M.is_scalar]
        if len(factors) == 1 and z.op == "trace":
            factors.insert(0, b.identity(factors[0].rows))
        cuts = range(1, len(factors))
        for cut in [k for k in cuts if b.norm(b.mul(factors[k:])) in nodes][:1] or cuts:
            left, right = b.mul(factors[:cut]), b.mul(factors[cut:])
            if right.rows == ONE:
                continue
            A, B = form.matrix(left).T, form.matrix(right)
            triples = [(b.identity(B.rows), A, B)]
            for weight in (S for S in weights if S.rows == right.rows):
                S = form.matrix(weight)
                if factors[cut] is weight and factors[cut + 1 :]:
                    triples = [(S, A, form.matrix(b.mul(factors[cut + 1 :])))]
                elif b.inverse(weight) in nodes and len(factors) == 2:
                    triples = [(S, A, b.inverse(S) * B), (S, B, b.inverse(S) * A)]
            yield from (
                Citation("complex_cauchy_schwarz", (J(B.rows), *terms)) for terms in triples
            )
