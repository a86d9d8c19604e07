"""Claims about an unknown convex or smooth function, and others that need a sum of squares."""

import subprocess
import sys

import pytest

from derivations import ComplexMatrix, Gradient, ScalarFunction, gradient, to_numpy
from derivations.operators.build import UnsupportedError
from tests.verify.textbook import methods, optimisation, rates
from tests.verify.textbook.optimisation import A, C, L, S, b, dot, f, g, h, n, sq, step, x, y
from verify import Witness, at_most, check, convex, smooth
from verify.language import build
from verify.language.node import Node
from verify.proof.checker import Rejected
from verify.proof.checker.axioms import AXIOMS
from verify.proof.library import check_certificate
from verify.proof.search.gram.programme import Programme
from verify.witness import SearchResult, replay
from verify.witness.errors import NotAnInstance

# The slower sets are sampled, to keep the suite quick.
CLAIMS = {
    f"{module.__name__.rpartition('.')[2]}: {name}": (verdict, claim)
    for module, stride in ((optimisation, 1), (methods, 4), (rates, 4))
    for verdict, claims in (("proved", module.TRUE), ("refuted", module.FALSE))
    for name, claim in list(claims.items())[::stride]
    if name not in methods.BEYOND_THE_SEARCH | rates.BEYOND_THE_SEARCH
}
MONOTONE = at_most(0, dot(g(x) - g(y), x - y))
DESCENDS = at_most(f(step(x)), f(x))


@pytest.mark.parametrize("name", CLAIMS)
def test_verdict(name):
    verdict, (claim, *hypotheses) = CLAIMS[name]
    assert check(claim, assuming=hypotheses).verdict == verdict


def test_a_proof_needs_its_hypothesis_about_this_function():
    result, other = check(MONOTONE, assuming=[C]), check(MONOTONE, assuming=[convex(h)])
    assert (result.verdict, other.verdict) == ("proved", "refuted")
    with pytest.raises(Rejected):
        check_certificate(other.proposition, result.certificate)


def test_an_axiom_takes_a_value_and_a_point_of_its_shape():
    u, c = build.symbol("u", "n"), build.symbol("c")
    for value, point in ((build.norm(u), u), (Node("function_value", "f", u), c)):
        with pytest.raises(Rejected):
            AXIOMS["convex_lower_bound"](value, point, c)


def test_a_solver_that_accepts_anything_proves_nothing_false(monkeypatch):
    solve = Programme.solve
    monkeypatch.setattr(
        Programme, "solve", lambda self, used, *rest, **_: solve(self, used, (), [0] * len(used))
    )
    monkeypatch.setattr("verify.decide.search", lambda *_: SearchResult(None, 1))
    assert check(DESCENDS, assuming=[C, S]).verdict == "undecided"


@pytest.mark.parametrize("curvature", ["-1/1000", "1000000"])
def test_a_stored_function_has_to_meet_the_hypotheses(curvature):
    result = check(DESCENDS, assuming=[C, S])
    stored = result.counterexample.to_json()
    assert replay(result.proposition, stored) is False
    stored.get("formulas", {}).pop("f[left]", None)
    stored["values"]["f[left]"] = [[curvature]]
    with pytest.raises(NotAnInstance, match="do not meet"):
        replay(result.proposition, stored)


def test_a_witness_gives_the_function():
    huber = {"f[level]": 0, "f[slope]": [[0]], "f[joint]": [[0]], "f[left]": 0, "f[right]": 1}
    claim = at_most(sq(x - y), dot(g(x) - g(y), x - y))
    witness = Witness({x: [[3]], y: [[-2]], **huber})
    found = check(claim, assuming=[C], witness=witness).counterexample
    assert (found.lhs, found.rhs) == (25, 15)


def test_constants_that_no_function_has_give_no_counterexample():
    assert check(DESCENDS, assuming=[convex(f, 2), smooth(f, 1)]).verdict != "refuted"


def test_the_chain_rule():
    assert gradient(f(A * x - b), x) == A.T * g(A * x - b)
    assert str(f(x) * g(y)) == "f(x)*f.gradient(y)"


def test_what_an_unknown_function_lacks_is_refused():
    with pytest.raises(UnsupportedError, match="second derivative"):
        gradient(sq(g(x)), x)
    with pytest.raises(UnsupportedError, match="unknown"):
        to_numpy(f(x), [x])
    assert "unsupported" in check(Gradient(sq(g(x)), x), 2 * g(x)).reason
    u = ComplexMatrix("u", n, 1)
    assert check(at_most(f(u / 2), (f(u) + f(0 * u)) / 2), assuming=[C]).verdict == "undecided"


@pytest.mark.parametrize("misuse", [lambda: f(L), lambda: convex(f(x)), lambda: ScalarFunction("")])
def test_misuse_names_its_cause(misuse):
    with pytest.raises(TypeError, match=r"ScalarFunction|takes a vector"):
        misuse()


def test_the_solver_is_loaded_only_when_needed():
    program = "import sys, verify.decide; sys.exit('clarabel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
