"""The axioms for ranges on instances, and the cases to which a subproof reduces a statement."""

from functools import partial

import pytest

from tests.verify.proof.test_checker import handwritten
from verify.language import build as b
from verify.language.errors import Malformed
from verify.language.indices import at_place, free_names, member, over, substitute
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import Size
from verify.proof.checker import Rejected
from verify.proof.checker.axioms import AXIOMS
from verify.proof.checker.subproofs import cases
from verify.proof.library import check_certificate
from verify.proof.search import find_proof
from verify.witness import evaluate, instances

T, i, j, m = map(Size.of, "Tijm")
A, u, v = b.symbol("A", "n", "n"), b.symbol("u", "n"), b.symbol("v", "n")
x, y, M, w = (
    member("x", "n", 1, i),
    member("y", "n", 1, i),
    member("M", "n", "n", i),
    member("w", 1, 1, i),
)


def total(term, first=1, last=T, op="sum"):
    return over(op, "i", first, last, term)


def always(statement, first=1, last=T):
    return over("for_all", "i", first, last, statement)


def quoted(statement):
    return Node("provided", statement)


def below(vector):
    return quoted(b.le(total(x.T * vector), total(w)))


CASES = {
    "whole_number": [(b.size(T * (m + k) - k - 1),) for k in range(12)],
    "instance": [(quoted(always(b.le(w, b.size(i)), 0)), b.size(k)) for k in (1, T + 1, m, m - 1)],
    "equals_for_equals": [(below(u), below(v), u, v), (below(v), below(u), u, v)],
    "split_range": [
        (total(M, 0, T + m - 2, op), b.size(cut))
        for op in ("sum", "product")
        for cut in (0, m, T - 1)
    ]
    + [(total(M, T + 1, 1, op), b.size(0)) for op in ("sum", "product")],
    "equal_terms": [
        (total(M, op=op), total(b.size(i) * A, 3, T + 2, op)) for op in ("sum", "product")
    ],
    "sum_is_linear": [
        (total(b.trace(A * (x * y.T)) * u + b.size(i) * v + u, 2),),
        (total(b.block([[A * M.T, A]]) + b.kron(b.ones(1, 2), M), m),),
    ],
    "reverse_sum": [(total(b.size(i) * x, m),), (total(b.power(A, i) * x, 0),)],
    "psd_terms": [(total(M, 2),), (total(w),)],
    "pd_terms": [(total(M),), (total(w, 0),)],
    "sum_cauchy_schwarz": [(total(w * pair, 2),) for pair in (M * x, w * x, b.trace(x * y.T))],
    "over_entries": [(b.symbol("u", rows),) for rows in (1, 2, 3, 4, 5)],
}


@pytest.mark.parametrize("name", CASES)
def test_an_axiom_holds_wherever_its_premises_do(name):
    seen = set()
    for terms in CASES[name]:
        premises, conclusion = AXIOMS[name](*terms)
        for instance in instances(Proposition(conclusion, premises), 40 // len(CASES[name]) + 8):
            assert evaluate(conclusion, instance) is True
            seen.add((terms, str(instance.to_json())))
    assert len(seen) >= 50


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("whole_number", (b.size(T - 2),)),
        ("split_range", (total(x), b.size(2))),
        ("split_range", (total(x, m), b.size(0))),
        ("equal_terms", (total(x), total(x, 0))),
        ("equal_terms", (total(M), total(M, op="product"))),
        ("sum_is_linear", (total(M, op="product"),)),
        ("reverse_sum", (total(M, op="product"),)),
        ("pd_terms", (total(M, 2),)),
        ("psd_terms", (total(M, op="product"),)),
        ("sum_cauchy_schwarz", (total(w * b.trace(w * M)),)),
        ("equals_for_equals", (below(u), below(v), u, A * u)),
        (
            "equals_for_equals",
            (*(quoted(b.is_zero(Node("gradient", z.T * u, u))) for z in (u, v)), u, v),
        ),
    ],
)
def test_an_axiom_refuses_terms_that_it_is_false_for(name, terms):
    with pytest.raises(Rejected):
        AXIOMS[name](*terms)


def test_a_substitution_is_never_captured():
    inner = over("sum", "j", 1, i, member("a", 1, 1, i, j))
    moved = substitute(inner, "i", Size.of(inner.args[0]))
    assert inner.args[0] in free_names(moved)
    assert at_place(moved, 2) is member("a", 1, 1, inner.args[0], 2)


def test_induction_keeps_its_premises_as_they_are():
    goal, given = always(b.le(0, w)), b.equal(member("w", 1, 1, T), 0)
    base, step = cases("induction", goal, ["k"], [given])
    assert base.givens == (given, b.le(0, b.size(T - 1)))
    assert step.givens == (given, b.le(0, b.size(T - Size.of("k") - 1)), at_place(goal, "k"))


@pytest.mark.parametrize(
    ("method", "names", "premises"),
    [
        ("any place", ["T"], []),
        ("any place", ["m"], [b.le(0, member("w", 1, 1, m))]),
        ("induction", ["#i"], []),
        ("each place", [], []),
        ("slack", ["r", "T"], [b.le(0, b.size(m - T))]),
        ("slack", ["r", "T"], [b.le(0, b.size(T * 2 - m))]),
        ("slack", ["m", "T"], [b.le(0, b.size(T - m))]),
        ("slack", ["r", "T"], [b.le(b.size(m), b.size(T))]),
    ],
)
def test_a_subproof_refuses_a_name_or_bound_that_does_not_fit(method, names, premises):
    with pytest.raises(Rejected):
        cases(method, always(b.le(0, w)), names, premises)


def test_a_case_is_not_given_the_domain_of_what_it_writes():
    (case,) = cases("any place", always(b.equal(b.inverse(M) * M, b.identity("n"))), ["k"], [])
    assert all(node.op != "invertible" for node in subtrees(*case.givens))


def test_a_proof_does_not_carry_over_to_a_shorter_hypothesis():
    goal = b.le(0, total(w))
    claim = Proposition(goal, (always(b.le(0, w)),))
    proof = find_proof(claim).certificate
    check_certificate(claim, proof)
    with pytest.raises(Rejected):
        check_certificate(Proposition(goal, (always(b.le(0, w), 2),)), proof)


e, zero_A = Node("any_unit", 0, Size.of("n")), b.is_zero(A)
loose = total(w).args[3]
said = partial(Node, "provided")
FORGED = {
    "a sum of ranks is not continuous": (
        Proposition(b.equal(total(b.rank(A)), b.size(T * "n"))),
        [["generic", A]],
        "taken to be invertible",
    ),
    "a recurrence ties its matrix": (
        Proposition(zero_A, (always(b.is_zero(A * x)),)),
        [["generic", A]],
        "taken to be invertible",
    ),
    "a sum that may be empty gives no inverse": (
        Proposition(b.equal(total(b.inverse(A), 2), A)),
        [["given", b.invertible(A)]],
        "not given",
    ),
    "an arbitrary entry is no premise of a case": (
        Proposition(zero_A),
        [
            ["rule", "unit_length", [e], [], 0],
            ["subproof", "directly", zero_A, [], [[b.equal(e.T * e, 1), 0]], [handwritten()]],
        ],
        "does not belong",
    ),
    "a term of a sum is not replaced from outside": (
        Proposition(zero_A),
        [["rule", "equals_for_equals", [said(zero_A), said(zero_A), loose, b.number(0)], [], 0]],
        "outside its range",
    ),
    "a case is given nothing but its premises": (
        Proposition(b.is_zero(A.T), (zero_A,)),
        [["subproof", "directly", zero_A, [], [], [handwritten(["given", zero_A])]]],
        "not given",
    ),
    "a place must be shown to lie in the range": (
        Proposition(zero_A, (always(b.is_zero(x)),)),
        [
            ["given", always(b.is_zero(x))],
            ["rule", "instance", [said(always(b.is_zero(x))), b.size(2)], [0], 0],
        ],
        "lacks a premise",
    ),
    "a range may not pass the last row": (
        Proposition(zero_A),
        [["rule", "reverse_sum", [total(b.slot("n", i - 1))], [], 0]],
        "is positive",
    ),
}


@pytest.mark.parametrize("name", FORGED)
def test_a_forged_step_is_rejected(name):
    claim, steps, reason = FORGED[name]
    with pytest.raises((Rejected, Malformed), match=reason):
        check_certificate(claim, handwritten(*steps))
