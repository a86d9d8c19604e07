"""Every lemma has a proof, and the checker lets a lemma say no more than was proved."""

from graphlib import TopologicalSorter

import pytest

from tests.verify.proof.test_checker import handwritten
from verify.language import build as b
from verify.language.node import OPERATORS, Arguments, Node
from verify.language.proposition import Proposition
from verify.language.sizes import Size
from verify.proof.checker import Checker, Rejected
from verify.proof.checker.axioms import AXIOMS
from verify.proof.checker.rule import always, given
from verify.proof.checker.theorems import NOT_POINTWISE, Substitution, Theorem
from verify.proof.library import LEMMAS, check_certificate, rules_used
from verify.proof.library import lemma as declaring
from verify.proof.library.lemma import by, lemma
from verify.proof.prove_lemmas import prove_library
from verify.proof.search import find_proof

n, m, k = map(Size.of, "nmk")
A, B, x = b.symbol("A", n, n), b.symbol("B", n, n), b.symbol("x")
I = b.identity(n)


def cite(name, terms, inference, check=check_certificate):
    """Check a proof of the inference that is one citation."""
    premises, conclusion = inference
    sources = list(range(len(premises)))
    parts = range(len(b.conjuncts(conclusion)))
    steps = [["given", premise] for premise in premises]
    steps += [["rule", name, list(terms), sources, part] for part in parts]
    check(Proposition(conclusion, premises), handwritten(*steps))


def cite_forged(inference, certificate, substitution=None):
    """Cite a lemma from a library that offers this proof and this substitution."""
    offer = Theorem(inference, lambda: certificate), substitution or Substitution()
    cite("forged", [], inference, Checker({"forged": lambda: offer}).check)


@pytest.mark.parametrize("name", LEMMAS)
def test_a_stored_proof_replays(name):
    """If this fails, run `python -m verify.proof.prove_lemmas`."""
    for terms, theorem in LEMMAS[name].cases.items():
        cite(name, terms, theorem.inference)


def test_no_lemma_rests_on_itself_or_hides_behind_an_axiom():
    cited = {
        name: {rule for case in lemma.cases.values() for rule in rules_used(case.certificate())}
        for name, lemma in LEMMAS.items()
    }
    TopologicalSorter(cited).prepare()
    assert LEMMAS.keys().isdisjoint(AXIOMS)


@pytest.mark.parametrize("name", LEMMAS)
@pytest.mark.parametrize("sizes", [(1, 1, 1), (m, n, 1), (n + m, n * k, 2)], ids=str)
def test_a_lemma_holds_at_other_sizes_and_for_terms_that_vary(name, sizes):
    sizes = dict(zip("nmk", map(Size.of, sizes), strict=True))
    for patterns, theorem in LEMMAS[name].cases.items():
        substitution = Substitution(sizes=sizes, functions={"F": ("G", 1)})
        for node in {part for pattern in patterns for part in (pattern, *pattern.children)}:
            if node.op == "symbol":
                noise = Node("random", node.args[0], *map(substitution.size, node.shape))
                substitution.terms[node] = Node("time", "t") * noise
        terms = substitution.of(given(*patterns, then=x)).premises
        inference = LEMMAS[name](*terms)
        assert theorem.inference != inference
        cite(name, terms, inference)


@pytest.mark.parametrize("exponent", [-2, 0, 3, k * -1, n * m - k * 2 + 1], ids=str)
def test_an_exponent_that_may_be_negative_needs_inverses(exponent):
    terms = x, A, b.size(exponent)
    inference = LEMMAS["power_of_multiple"](*terms)
    assert bool(inference.premises) == (exponent not in (0, 3))
    cite("power_of_multiple", terms, inference)


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("det_low_rank", (b.symbol("X", m, n), b.symbol("Y", n, m))),
        ("det_low_rank", (A, B)),
        ("norm_vector", (A,)),
        ("power_of_disjoint_sum", (A, B, b.size(k - 1))),
        ("power_of_inverse", (A, x)),
        ("invertible_product", (A, b.symbol("M", m, m))),
        ("invertible_product", (A,)),
        ("taylor", (b.each("exp", A), A, A, x, x, x, x)),
    ],
)
def test_a_lemma_is_refused_for_terms_that_its_proof_does_not_cover(name, terms):
    with pytest.raises(Rejected, match="not proved for these terms"):
        check_certificate(Proposition(b.equal(x, x)), handwritten(["rule", name, [*terms], [], 0]))


def test_a_lemma_may_not_rest_on_its_domain():
    """A claim may: it speaks only of where its inverse exists. A lemma is cited anywhere."""
    cancels = b.equal(A * b.inverse(A), I)
    with pytest.raises(Rejected, match="not given"):
        cite_forged(always(cancels), find_proof(Proposition(cancels)).certificate)


def test_a_lemma_may_use_continuity_only_where_its_inverses_exist():
    proof = handwritten(["generic", A], ["rule", "inverse_cancels", [A], [0], 0])
    with pytest.raises(Rejected, match="may not be taken"):
        cite_forged(always(b.equal(A * b.inverse(A), I)), proof)


def test_a_lemma_may_not_use_that_its_symbols_are_fixed():
    for fixed in b.equal(b.expect(x), x), b.equal(Node("rate", x, Node("time", "t")), 0):
        with pytest.raises(Rejected, match="may not speak of"):
            cite_forged(always(fixed), find_proof(Proposition(fixed)).certificate)


def test_each_operator_is_known_to_be_pointwise_or_not():
    """A new operator that looks at more than the values of its arguments joins NOT_POINTWISE."""
    pointwise = """number pi size symbol identity zeros ones slot any_unit add mul transpose inverse
        pinv power trace det block kron hadamard vec unvec diag each apply activate norm spectral
        member rank sqrtm eig_max eig_min nuclear function_value function_gradient convex smooth
        complex i adjoint conjugate re im det_re det_im are_complex
        expm piecewise equal le lt psd pd invertible integer slope and or not"""
    free = {name for name, op in OPERATORS.items() if op.arguments is not Arguments.BOUND}
    assert free - {*pointwise.split()} == NOT_POINTWISE


@pytest.mark.parametrize(
    ("substitution", "complaint"),
    [
        (Substitution(sizes={"n": n - 1}), "may not be positive"),
        (Substitution(terms={A: b.symbol("M", m, m)}), "does not fit"),
        (Substitution(functions={"F": ("F", -1)}), "not a derivative"),
    ],
)
def test_the_checker_does_not_trust_a_substitution(substitution, complaint):
    true = b.pd(b.size(n))
    proof = handwritten(["rule", "evidently_positive", [b.size(n)], [], 0])
    with pytest.raises(Rejected, match=complaint):
        cite_forged(given(b.psd(A), then=true), proof, substitution)


def test_a_circular_proof_is_rejected():
    with pytest.raises(Rejected, match="circular"):
        cite_forged(always(b.equal(A, B)), handwritten(["rule", "forged", [], [], 0]))


def test_the_command_proves_what_is_missing_in_any_order(tmp_path, monkeypatch):
    @lemma("nn")
    def fourth(A):
        yield given(b.invertible(A), then=b.invertible(A * A * (A * A)))
        yield by("square", A)
        yield by("square", A * A)

    @lemma("nn")
    def square(A):
        yield given(b.invertible(A), then=b.invertible(A * A))
        yield by("one_sided_inverse", A * A, b.inverse(A) * b.inverse(A))

    @lemma("nn nn")
    def false(A, B):
        yield always(b.equal(A * B, B * A))

    monkeypatch.setattr(declaring, "PROOFS", tmp_path)
    square.file.write_text('["square",{"trees":[],"unopened":[],"steps":[]}]\n["gone"]\n')
    assert list(prove_library({rule.name: rule for rule in (fourth, square, false)})) == ["false"]
    declaring.stored.cache_clear()
    assert list(declaring.stored(square.file)) == ["fourth", "square"]
    cite("fourth", [B], fourth(B), Checker({"fourth": fourth.match, "square": square.match}).check)
