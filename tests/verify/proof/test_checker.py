"""The checker accepts real proofs, and rejects each way of faking one."""

import json

import pytest

from verify.language import build as b
from verify.language.errors import Malformed
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import Size
from verify.language.storage import node_to_json
from verify.proof.checker import Rejected
from verify.proof.library import check_certificate, rules_used
from verify.proof.search import find_proof

A, B = b.symbol("A", "n", "n"), b.symbol("B", "n", "n")
X, c, I = b.symbol("X", "m", "n"), b.symbol("c"), b.identity("n")
PUSH_THROUGH = Proposition(b.equal(b.inverse(I + A * B) * A, A * b.inverse(I + B * A)))


def handwritten(*steps):
    """A certificate whose steps hold trees, and not their positions."""
    positions, nodes = {}, []

    def write(item):
        if not isinstance(item, Node):
            return [write(part) for part in item] if isinstance(item, list) else item
        for node in subtrees(item):
            if node not in positions:
                positions[node] = len(nodes)
                nodes.append(node_to_json(node, positions.get))
        return positions[item]

    return {"steps": write(list(steps)), "trees": nodes, "unopened": []}


@pytest.fixture
def certificate():
    return json.loads(json.dumps(find_proof(PUSH_THROUGH).certificate))


def test_a_found_proof_replays_from_json(certificate):
    check_certificate(PUSH_THROUGH, certificate)
    assert list(rules_used(certificate)) == ["inverse_cancels"]
    assert rules_used(certificate)["inverse_cancels"].endswith("(axiom)")


def test_a_proof_of_something_else_is_rejected(certificate):
    other = Proposition(b.equal(b.inverse(I + A * B) * B, B * b.inverse(I + B * A)))
    with pytest.raises(Rejected, match="do not reach"):
        check_certificate(other, certificate)


def test_every_step_is_needed(certificate):
    for place in range(len(certificate["steps"])):
        steps = certificate["steps"][:place] + certificate["steps"][place + 1 :]
        with pytest.raises((Rejected, Malformed)):
            check_certificate(PUSH_THROUGH, certificate | {"steps": steps})


def test_a_step_cannot_assume_the_conclusion():
    claim = b.equal(A * B, B * A)
    with pytest.raises(Rejected, match="not given"):
        check_certificate(Proposition(claim), handwritten(["given", claim]))


def test_division_needs_a_divisor_that_is_not_zero():
    product = b.is_zero(c * A)
    steps = [
        ["rule", "inverse_cancels", [c], [0], 1],
        ["combine", [[b.inverse(c), 1, I], [b.number(-1), 2, A]]],
    ]
    nonzero = b.invertible(c)
    proof = handwritten(["given", nonzero], ["given", product], *steps)
    check_certificate(Proposition(b.is_zero(A), (nonzero, product)), proof)
    fake = handwritten(["given", product], ["given", product], *steps)
    with pytest.raises(Rejected, match="lacks a premise"):
        check_certificate(Proposition(b.is_zero(A), (product,)), fake)


def test_a_sum_cannot_mix_shapes():
    """I_n and I_m are both the empty word, so their difference would look like zero."""
    left, right = b.equal(X.T * X, I), b.equal(X * X.T, b.zeros("m", "m"))
    one = b.number(1)
    proof = handwritten(
        ["given", left], ["given", right], ["combine", [[one, 0, one], [one, 1, one]]]
    )
    with pytest.raises(Rejected, match="different shapes"):
        check_certificate(Proposition(b.equal(0, 1), (left, right)), proof)


def test_continuity_needs_an_equation_and_hypotheses_that_survive_a_shift():
    step = handwritten(["generic", A], ["rule", "congruence", [I, I], [], 0])
    check_certificate(Proposition(b.equal(I, I), (b.equal(A.T, A),)), step)
    for claim in [
        Proposition(b.invertible(A)),
        Proposition(b.equal(I, I), (b.is_zero(A * B),)),
        Proposition(b.equal(I, I), (b.equal(A.T, -A),)),
    ]:
        with pytest.raises(Rejected, match="may not be taken"):
            check_certificate(claim, step)


def test_a_matrix_of_negative_size_cannot_be_brought_in():
    small = b.identity(Size.of("n") - 5)
    proof = handwritten(
        ["rule", "evidently_positive", [small], [], 0], ["rule", "pd_relatives", [small], [0], 2]
    )
    with pytest.raises(Rejected, match="positive"):
        check_certificate(Proposition(b.lt(5, b.trace(I))), proof)


@pytest.mark.parametrize(
    "junk",
    [
        None,
        {},
        {"trees": [["import", "os"]], "unopened": [], "steps": []},
        {"trees": [["transpose", 0]], "unopened": [], "steps": []},
        {"trees": [], "unopened": [], "steps": [["given", -1]]},
        {"trees": [], "unopened": [], "steps": [["rule", "no_such_rule", [], [], 0]]},
        {"trees": [], "unopened": [], "steps": [["combine", []]]},
    ],
)
def test_junk_is_malformed(junk):
    with pytest.raises(Malformed):
        check_certificate(PUSH_THROUGH, junk)
