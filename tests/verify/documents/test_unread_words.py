"""Words that were not read may state a fact, and what the text does state is used."""

import pytest

SWAP = r"\[ M = (AB)^\top C = A^\top B^\top C \]"


@pytest.mark.parametrize(
    "text",
    [
        r"The cross terms cancel, so \[ J = (a + b)^\top (a + b) = a^\top a + b^\top b \]",
        r"\[ g = 2 X^\top (Xw - y). \] The 2 goes into the step, giving \[ g = X^\top (Xw - y) \]",
        f"Both are circulant. Therefore {SWAP}",
        r"Let $K = B H^\top (H B H^\top - R)^{-1}$ and $B = B^\top$, $R = R^\top$."
        r"Let \[ P = (I - K H) B (I - K H)^\top - K R K^\top. \]"
        r"The final form is thus \[ P = (I - K H) B (I - K H)^\top + K R K^\top \]",
        f"Then {SWAP} The last step holds because both are circulant.",
        f"Then {SWAP} only if the two commute.",
        f"Then {SWAP} is false in general.",
        f"Can we write this? {SWAP}",
        r"\[ M = (AB)^\top C \overset{?}{=} A^\top B^\top C \]",
        r"\[ M = (AB)^\top C = A^\top B^\top C \quad \text{(both are circulant)} \]",
        r"$P$ is a permutation. Then \[ B = P A P^{-1} = P A P^\top \]",
        r"$J$ is the symplectic form. Then \[ m = x^\top J y = -y^\top J x \]",
        r"Let $f(w) = \frac12 \|Xw - y\|^2$. \section{Next} The plain sum of squares has the slope"
        r"\[ \nabla f(w) = 2 X^\top (Xw - y) \]",
    ],
)
def test_a_step_that_unread_words_may_explain_is_undecided(verdicts, text):
    assert verdicts(text) == ["undecided"]


@pytest.mark.parametrize(
    "text",
    [
        f"Transposing the product gives {SWAP}",
        r"Let $e = A z + w$, $r = e - F (C e + v)$, $P = E[r r^\top]$, $S = C P C^\top + I$ and"
        r" $K = P C^\top S^{-1}$. Then \[ M = P - K S K^\top = P + K C P \]",
        r"Both are centred. \[ J = (x - y)^\top (x - y) = x^\top x + 2 x^\top y + y^\top y \]",
        r"Let $f(w) = \frac12 \|Xw - y\|^2$. Its slope is \[ \nabla f(w) = 2 X^\top (Xw - y) \]",
    ],
)
def test_a_slip_that_no_words_explain_is_refuted(verdicts, text):
    assert verdicts(text) == ["refuted"]


@pytest.mark.parametrize(
    "text",
    [
        r"Hence \[ H = H^\top \]",
        r"Hence \[ S \succ 0 \]",
        r"\[ g = X^\top (Xw - y) = X^\top X w - X y \]",
        r"Let $M = \begin{bmatrix} A & B \\ B^\top & D \end{bmatrix}$."
        r"Then \[ m = x^\top B y + y^\top B^\top x = 2 y^\top B x \]",
        r"We predict $P = A S A^\top$. Its image is \[ y = P x = A^\top S A x \]",
        r"Take the SVD $X = U D V^\top$, with $U \in \mathbb{R}^{n \times p}$. \[ UU^\top y = y \]",
    ],
)
def test_no_assumption_turns_a_step_into_another_claim(verdicts, text):
    assert "proved" not in verdicts(text)


@pytest.mark.parametrize(
    "text",
    [
        r"Let $e_k = z_k - x_k$, $x_k = A x_{k-1}$ and $z_k = A z_{k-1}$."
        r"Then \[ z_k - x_k = A e_{k-1} \]",
        r"\[ x_{t+1} = x_t - \eta \nabla f(x_t). \]"
        r"Then \[ \|x_{s+1} - z\|^2 = \|x_s - \eta \nabla f(x_s) - z\|^2 \]",
        r"Let $J(w) = \|Aw\|^2 - 2 c^\top w$. Then \[ \nabla J(w) = 2 A^\top A w - 2c. \]"
        r"Setting $\nabla J(w) = 0$ gives \[ A^\top A w = c \]",
        r"Take the SVD $X = U D V^\top$. Then \[ X^\top X = V D^\top D V^\top \]",
        r"The model is \[ y = X b + e. \] Let $\ell = \frac12 \|y - Xb\|^2$."
        r"Then \[ \frac{\partial \ell}{\partial b} = -X^\top (y - Xb) \]",
        r"Let $y = X\beta + u$, where $u \sim N(0, \sigma^2 I)$, and $b = (X^\top X)^{-1}X^\top y$."
        r"Then \[ E[b] = \beta, \quad \mathrm{Var}(b) = \sigma^2 (X^\top X)^{-1} \]",
    ],
)
def test_families_factorisations_and_distributions_give_context(verdicts, text):
    assert set(verdicts(text)) == {"proved"}


def test_a_failed_link_does_not_prove_the_next(verdicts):
    chain = r"Then \[ x^\top (a - b) = x^\top a + x^\top b = (a - b)^\top x \]"
    assert verdicts(chain) == ["refuted", "undecided"]
