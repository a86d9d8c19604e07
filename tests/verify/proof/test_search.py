"""The search finds rules by their triggers, takes strategies as arguments, and keeps its budget."""

import ast
from pathlib import Path

import pytest

from verify.language import build as b
from verify.language.node import Node
from verify.language.proposition import Proposition
from verify.proof import search
from verify.proof.checker.rule import Citation, always, axiom, given
from verify.proof.library import RULES, check_certificate
from verify.proof.search import find_proof
from verify.proof.search.algebra import Algebra
from verify.proof.search.budget import MAX_RESERVE, Budget
from verify.proof.search.prover import USE_THE_DOMAIN, Prover, Strategy
from verify.proof.search.strategies import default_strategies

A, B, Q = (b.symbol(name, "n", "n") for name in "ABQ")
X, I, x = b.symbol("X", "m", "n"), b.identity("n"), b.symbol("x")


def pinv(M):
    return Node("pinv", M)


def f(M):
    return Node("apply", "f", 0, M)


def cited(conclusion, *hypotheses, **options):
    """The names in the proof, or None if there is none."""
    certificate = find_proof(Proposition(conclusion, hypotheses), **options).certificate
    return certificate and {step[1] for step in certificate["steps"] if step[0] == "rule"}


NEW_RULES = {
    "letter": (
        axiom("nn")(lambda M: always(b.equal(f(M) * M, M))),
        b.equal(B * f(A) * f(A) * A, B * A),
    ),
    "nested": (
        axiom("nn nn")(lambda M, N: always(b.equal(f(M * N), f(N) * f(M)))),
        b.equal(f(A * B * Q), f(Q) * f(B) * f(A)),
    ),
    "product": (
        axiom("nn nn")(lambda M, N: always(b.equal(f(M) * b.expm(N), M + N))),
        b.equal(Q * f(A) * b.expm(B) * Q, Q * (A + B) * Q),
    ),
    "trace": (
        axiom("nn nn")(lambda M, N: always(b.equal(b.trace(f(M) * N), b.det(M + N)))),
        b.equal(b.trace(B * f(A)), b.det(A + B)),
    ),
    "property": (
        axiom("nn")(lambda M: given(b.psd(M), then=b.pd(f(M)))),
        b.invertible(f(A.T * A) + I),
    ),
    "inequality": (axiom("11")(lambda t: always(b.le(f(t), t * t))), b.lt(f(x), x * x + 1)),
    "uniqueness": (
        axiom("nn nn")(lambda M, Y: given(b.equal(Y * Y, M), then=b.equal(f(M), Y))),
        b.equal(2 * f(A * A), A + A),
    ),
}


@pytest.mark.parametrize("trigger", NEW_RULES)
def test_a_new_rule_is_used_with_no_search_code(trigger):
    rule, claim = NEW_RULES[trigger]
    assert cited(claim) is None
    assert rule.name in cited(claim, rules=RULES | {rule.name: rule})


PSEUDO_INVERSE = {
    "projector": [b.equal(X * pinv(X) * X * pinv(X), X * pinv(X))],
    "normal equations": [b.equal(X.T * X * pinv(X), X.T)],
    "twice": [b.equal(pinv(pinv(X)), X)],
    "multiple": [b.equal(2 * pinv(2 * X), pinv(X))],
    "invertible": [b.equal(pinv(A), b.inverse(A))],
    "full rank": [b.equal(pinv(X), b.inverse(X.T * X) * X.T)],
    "gram": [b.equal(pinv(X.T * X), pinv(X) * pinv(X).T)],
    "through the gram matrix": [b.equal(pinv(X), pinv(X.T * X) * X.T)],
    "orthogonal factor": [b.equal(pinv(Q * A), pinv(A) * Q.T), b.equal(Q.T * Q, I)],
    "semidefinite": [b.psd(I - pinv(X) * X)],
    "contraction": [b.le(b.spectral(X * pinv(X)), 1)],
}


@pytest.mark.parametrize("name", PSEUDO_INVERSE)
def test_the_pseudo_inverse_follows_from_its_axioms(name):
    conclusion, *hypotheses = PSEUDO_INVERSE[name]
    proposition = Proposition(conclusion, tuple(hypotheses))
    attempt = find_proof(proposition)
    assert attempt.certificate, attempt.reason
    check_certificate(proposition, attempt.certificate)


def test_only_the_given_rules_are_cited():
    claim = b.equal(b.det(A * B), b.det(A) * b.det(B))
    assert "det_product" in cited(claim)
    assert cited(claim, rules={"congruence": RULES["congruence"]}) is None
    assert cited(b.le(b.norm(A + B), b.norm(A) + b.norm(B)), rules={}) is None


def test_a_step_may_cite_a_rule_and_names_a_premise_that_fails():
    proposition = Proposition(b.equal(b.expm(A + B), b.expm(A) * b.expm(B)))
    via, options = [Citation("expm_sum", (A, B))], {"strategies": lambda _: []}
    assert "A*B = B*A" in find_proof(proposition, via, **options).reason
    assert "expm_sum" in cited(proposition.conclusion, b.equal(A * B, B * A), via=via, **options)


def test_a_strategy_can_prove_a_subgoal():
    def through_subgoal(prover, statement):
        if statement.op == "invertible" and (fact := prover.subprover().prove(b.pd(A))):
            prover.assume(fact)
            return prover.cite("invertible_if_definite", A)[0]

    def strategies(prover):
        return [Strategy(before_search=[through_subgoal])]

    assert cited(b.invertible(A), b.pd(A), strategies=lambda _: []) is None
    assert cited(b.invertible(A), b.pd(A), strategies=strategies)


def test_every_name_in_the_search_is_a_rule():
    """A rule that is missing is skipped in silence, so a misspelt name would be too."""
    prover = Prover(Proposition(b.equal(A, A)), RULES, default_strategies, Algebra(Budget(0)))
    names = USE_THE_DOMAIN | {name for each in prover.strategies for name in each.rules.split()}
    for path in Path(search.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case (
                    ast.Call(
                        func=ast.Attribute(attr="cite" | "use" | "infer" | "conclusions")
                        | ast.Name(id="use"),
                        args=[ast.Constant(value=name), *_],
                    )
                    | ast.Yield(value=ast.Tuple(elts=[ast.Constant(value=str(name)), *_]))
                ):
                    names.add(name)
    assert len(names) > 100
    assert names - RULES.keys() == set()


def test_failing_goals_share_one_reserve():
    budget, lost = Budget(search.THOROUGH_STEPS), 0
    for _ in range(5):
        granted = budget.refill()
        budget.spend(granted)
        budget.write_off(granted)
        lost += granted
    assert search.THOROUGH_STEPS < lost <= MAX_RESERVE


def test_a_rule_for_columns_is_used_on_rows():
    u, v = b.symbol("u", "m"), b.symbol("v", "n")
    assert cited(b.equal(b.kron(v.T, u.T), b.vec(u * v.T).T))
