"""The audit leaves out nothing that the paper prints."""

from itertools import pairwise

from verify.papers.contraction import CLAIMS

LINES = {8: 6, 9: 2, 10: 2, 20: 7, 21: 2, 23: 2, 24: 3, 26: 2}
EQUATIONS = [
    *(str(number) for number in range(1, 28) if number not in LINES),
    *(f"{number}.{line}" for number, count in LINES.items() for line in range(1, count + 1)),
    *(f"A{number}" for number in range(1, 83)),
]
RESULTS = [
    *(f"lemma-{number}" for number in (1, 2, 3, 4.1, 4.2, 5, 6, 7)),
    "theorem-1",
    "theorem-2",
]
SENTENCES = [
    "Prose 2.1: (5) has a unique solution if norm(W)<1",
    "Prose 2.2: semi-circle with radius theta_W",
    "Woodbury remark",
    "Existence (2.4)",
    "Existence for theta_W<=1",
    "Theorem 1, proof step 1 (T maps the box to itself)",
    "Box invariance for small delta above the Theorem 1 threshold",
    'Theorem 1, "small enough delta"',
    "Theorem 2, proof: S is convex",
    "Theorem 2, proof: T maps S to S for small delta",
    "Theorem 2, proof: Omega=inverse of W*",
    "Closing remark 2.4: norm(Q) diverges",
    "Closing remark 2.4: ratio tends to 1/b'b",
    "Closing remark 2.4: conditions loosen with observations or neurons",
    "Abstract: more neurons make convergence easier",
    "Abstract: optimal parameters are unique under the conditions",
    "Abstract: RNN is a contraction with linear parameters",
    "Abstract: first-order conditions reduce to two Sylvester-type equations",
    "Abstract / section 3: loops assure a region of convergence",
    "Prose 1, 3: FNNs are exceptionally hard to train; loops simplify training",
    "Prose 3: 10^11 and 10^8 parameters",
    "Prose 2.1: an FNN is an RNN with some weights zero",
    "Prose 3: FNNs are constrained RNNs of form (18)",
    "Prose 3: strategies a and b are equivalent",
    "Prose after 22: norm_F(W_2)<1/theta_W gives norm(W)<1/theta_W",
    "Section 3, claim a (constrained Theorem 1)",
    "Section 3, claim b (constrained Theorem 2)",
    "Prose 3: an FNN's W is singular",
    "5-neuron example",
    "Prose after A23",
    "Prose after A30: the range of norm(W) is closed",
    "Lemma 3 corollary",
    "Prose after A60",
    "Prose after 21: formula for W",
    "Prose before A77: formula for W",
    "Prose after A72: norm(W)<norm_F(W)",
]


def test_every_label_is_covered():
    covered = {label for claim in CLAIMS for label in claim.labels}
    assert [label for label in EQUATIONS + RESULTS + SENTENCES if label not in covered] == []


def test_the_faulty_step_of_lemma_4_1_leads_to_theorem_1():
    by_id = {claim.id: claim for claim in CLAIMS}
    for premise, result in pairwise(["A47", "A48", "A51", "lemma-4.1", "16", "theorem-1"]):
        assert premise in by_id[result].depends_on
