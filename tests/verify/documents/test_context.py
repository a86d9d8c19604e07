"""What holds at each display of a document, and when a step is accused."""

import pickle

import pytest

from verify.documents.verdicts import decide_step
from verify.proof.library import check_certificate


def lines(outcome):
    return sorted({source.location.line for source in outcome.used})


def test_each_link_has_its_line_and_only_the_facts_that_it_used(read):
    reading = read(r"""
Let $G = X^\top X$.
Let $H = G + I$, and let $Z = 2X$.
\begin{align}
  H X^\top &= (G + I) X^\top \label{eq:first} \\
           &= X^\top (X X^\top + I)
\end{align}
""")
    first, second = reading.steps
    assert (first.location.line, first.label, second.location.line) == (4, "eq:first", 5)
    outcome = decide_step(pickle.loads(pickle.dumps(second)))
    assert lines(outcome) == [1]
    check_certificate(outcome.result.proposition, outcome.result.certificate)


@pytest.mark.parametrize(
    "text",
    [
        r"\[ M^\top = B^\top A^\top \] where $M = AB$.",
        r"Then \[ M^\top = B^\top A^\top \] where \[ M = AB. \]",
        r"Let $Q$ be orthogonal. Then \[ \|Q x\|^2 = x^\top x \]",
        r"For any idempotent matrix $P$, \[ (I - P)^2 = I - P \]",
        r"Suppose that \[ AB = BA. \] Then \[ (A + B)(A - B) = A^2 - B^2 \]",
        r"It solves \[ X^\top X w = X^\top y. \] Hence \[ w = (X^\top X)^{-1} X^\top y \]",
        r"\[ J = (A + B)^\top C \] \[ = A^\top C + B^\top C \]",
        r"\[ J = (A + B)^\top C \] Expanding, \[ J = A^\top C + B^\top C \]",
        r"Let $M = A$. Now let $M = AB$. Then \[ M^\top = B^\top A^\top \]",
        r"\[ T = \operatorname{tr}(A + I)\, p(x | (A + B)^\top) \] \[ (A^\top)^\top = A \]",
        "% lemmacheck: given Q orthogonal\nThen \\[ Q^\\top Q A = A \\]",
    ],
)
def test_context_proves_a_step(outcomes, text):
    (outcome,) = outcomes(text)
    assert outcome.result.verdict == "proved"
    assert outcome.unstated == ()


def test_a_derivative_that_is_set_to_zero_is_a_hypothesis(verdicts):
    assert verdicts(r"""
Let $f(w) = \|Xw - y\|^2$. Then \[ \nabla_w f(w) = 2 X^\top (Xw - y). \]
Setting this to zero gives \[ \hat w = (X^\top X)^{-1} X^\top y. \]
""") == ["proved", "proved"]


def test_the_data_are_fixed_in_a_derivative_though_a_model_defines_them(verdicts):
    found = verdicts(r"""
The model is \[ y = X w + r. \] Its loss is \[ L(w) = r^\top r = (y - Xw)^\top (y - Xw). \]
Hence \[ \nabla_w L(w) = 2 X^\top (Xw - y). \]
""")
    assert found == ["proved", "proved"]


def test_symmetry_is_marked_where_it_is_unstated(outcomes):
    step = r"Then \[ x^\top S y + y^\top S x = 2 x^\top S y \]"
    (unstated,), (stated,) = outcomes(step), outcomes(f"Here $S$ is symmetric. {step}")
    assert unstated.result and stated.result
    assert unstated.unstated == (r"S \text{ symmetric}",)
    assert (stated.unstated, lines(stated)) == ((), [1])


@pytest.mark.parametrize(
    ("text", "change"),
    [
        (r"Then \[ (AB)^\top C = A^\top B^\top C \]", "order"),
        (r"\[ J = (x - y)^\top (x - y) = x^\top x - x^\top y + y^\top y \]", "factor 2"),
        (r"Let $M = A + B$. Then \[ M^\top C - A^\top C = - B^\top C \]", "sign"),
        (r"\[ J = \bm x^\top (A + I) \bm x = \bm x A \bm x + \|\bm x\|^2 \]", "transpose"),
    ],
)  # fmt: skip
def test_a_slip_is_refuted_with_a_proved_repair(outcomes, text, change):
    (outcome,) = outcomes(text)
    assert outcome.result.verdict == "refuted"
    assert change in outcome.repair.change
    check_certificate(outcome.repair.proposition, outcome.repair.certificate)


def test_no_repair_is_needed_if_nothing_unread_bears_on_the_symbols(verdicts):
    step = r"Then \[ (A + B)^{-1} = A^{-1} + B^{-1} \]"
    assert verdicts(rf"Let $A, B \in \mathbb{{R}}^{{n \times n}}$. {step}") == ["refuted"]
    assert verdicts(f"We chose $A$ with some care. {step}") == ["undecided"]


@pytest.mark.parametrize(
    "text",
    [
        r"Then \[ J = x^\top A y = x^\top B y \]",
        r"It is tempting, but wrong, to write \[ (AB)^\top C = A^\top B^\top C \]",
        r"We use eigenvectors. Then \[ J = Q^\top A Q x = Q^{-1} A Q x \]",
        r"Then \[ P = V T = T V \]",
        r"\[ J = \|x - y\|^2 \] Instead we now use \[ J = \tfrac12 \|x - y\|^2 \]",
        r"The matrices satisfy \[ A^\top B = B A^\top \]",
        r"\begin{align} H_0: Y &= X B + E \\ H_1: Y &= X B - E \end{align}",
        r"\[ x = x + A^\top r \]",
        r"\[ \hat y = G^\top G M^{-1} y = I y \]",
        r"Suppose that $C w = d$. Then \[ e = C w - d = C (w - w_0) \]",
    ],
)
def test_what_the_text_may_mean_is_not_accused(verdicts, text):
    assert set(verdicts(text)) <= {"undecided"}


def test_an_undecided_step_names_the_comment_that_would_settle_it(outcomes):
    (outcome,) = outcomes(r"Then \[ J = x^\top A y = x^\top B y \]")
    assert outcome.comment == "given B = ..."


@pytest.mark.parametrize(
    ("last", "verdict"), [(r"A^\top (x - y)", "proved"), (r"A^\top (y + x)", "undecided")]
)
def test_a_slip_is_charged_once(verdicts, last, verdict):
    chain = rf"\[ g = A^\top (x + y) = A^\top x - A^\top y = {last} \]"
    assert verdicts(chain) == ["refuted", verdict]


def test_a_theorem_is_no_hypothesis_in_its_own_proof(verdicts):
    assert (
        "proved"
        not in verdicts(r"""
\begin{theorem} Let $A$ and $B$ be matrices. Then \[ A^\top B = C. \] \end{theorem}
\begin{proof} We have \[ B^\top A = C^\top. \] \end{proof}
""")[1:]
    )


def test_a_theorem_is_checked_with_the_definitions_of_its_proof(verdicts):
    assert verdicts(r"""
\begin{theorem} The projection obeys \[ P P = P. \] \end{theorem}
\begin{proof} Define \[ P = X (X^\top X)^{-1} X^\top. \] \end{proof}
""") == ["proved"]


@pytest.mark.parametrize(
    "text",
    [
        r"Suppose that $A^\top B = C$. Then \[ A^\top B = C \]",
        r"Suppose that $A^\top A = I$ and $A^\top A = 2 I$. Then \[ A^\top A x = 3 x \]",
        r"We will show that $A^\top B = C$. We have \[ B^\top A = C^\top \]",
        r"Then \[ A^\top B = C^\top D \] and so \[ A^\top B = C^\top D \]",
    ],
)
def test_nothing_is_proved_from_itself_or_from_a_contradiction(verdicts, text):
    assert "proved" not in verdicts(text)


STEP = r"Then \[ Q^\top Q A = A \]"


@pytest.mark.parametrize(
    ("before", "holds"),
    [
        (r"\section{One} Suppose that $Q^\top Q = I$. \subsection{Two}", True),
        (r"\section{One} Suppose that $Q^\top Q = I$. \section{Two}", False),
        (r"\section{Notation} Suppose that $Q^\top Q = I$. \section{Two}", True),
        (r"\begin{lemma} Let $Q$ be orthogonal. \end{lemma}", False),
        (r"Let $Q$ be orthogonal. \section{Two} Let $Q$ be any matrix.", False),
        ("Let $Q$ be orthogonal.\n\n% lemmacheck: forget Q\n", False),
        ("Let $Q$ be orthogonal.\n\n% lemmacheck: forget\n", False),
        ("Let $Q$ be orthogonal.\n\n% lemmacheck: forget B\n", True),
    ],
)
def test_scope(verdicts, before, holds):
    assert (verdicts(f"{before} {STEP}") == ["proved"]) is holds


def test_a_given_holds_throughout_and_may_use_macros(outcomes):
    text = rf"\newcommand{{\T}}{{^\top}} \section{{One}} Let $Q$ be a matrix. {STEP}"
    (outcome,) = outcomes(text, given=[r"Q\T Q = I"])
    assert outcome.result
    assert [source.location for source in outcome.used] == [None]


def test_every_display_is_accounted_for(read):
    reading = read(
        r"""
$$ M = AB $$

$$ M^\top = B^\top A^\top $$

$$ \int_0^1 g(t)\,dt = \int_0^1 h(t)\,dt $$

<!-- lemmacheck: skip -->
$$ M^\top = A^\top B^\top $$

<!-- lemmacheck: believe me -->
""",
        name="notes.md",
    )
    statuses = [account.status for account in reading.accounts]
    assert statuses == ["definition", "checked", "not read", "skipped"]
    assert r"\int" in reading.accounts[2].unread[0][1]
    assert [location.line for location, _ in reading.warnings] == [10]


@pytest.mark.parametrize("chain", ["a = = b", r"A \text{ is symmetric } = B"])
def test_a_link_with_no_left_side_costs_only_its_display(read, chain):
    reading = read(rf"\[ {chain} \] Also \[ (AB)^\top = B^\top A^\top \]")
    assert decide_step(reading.steps[-1]).result.verdict == "proved"
