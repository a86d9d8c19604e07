"""The audit of the contraction paper: one module for each of its sections and lemmas."""

from importlib import import_module

from derivations.contraction.model import U, mu, ones
from verify.papers.contraction import (
    convergence,
    figures,
    global_minimum,
    lemma_4,
    lemma_7,
    notation,
    repaired_theorem,
    theorems,
)

TITLE = (
    "Calibrating Neural Networks' parameters through Optimal Contraction in a Prediction Problem"
)
AUTHORS = "Gonzalo Valdes"
SOURCE = "arXiv:2406.10703"
TRANSPOSE = r"\prime"

# In the order of the paper, and then the two repairs that it has no place for.
SECTIONS = [
    "network",
    "first_order",
    "existence",
    "theorems",
    "theorem_steps",
    "constrained",
    "feedforward",
    "experiment",
    "lemma_1",
    "lemma_2",
    "lemma_2_bound",
    "lemma_3",
    "lemma_4",
    "lemma_5",
    "lemma_6",
    "lemma_7",
    "repaired_theorem",
    "convergence",
    "global_minimum",
]
CLAIMS = [claim for name in SECTIONS for claim in import_module(f"{__name__}.{name}").CLAIMS]

FIGURES = figures.FIGURES

NOTATION = {
    **theorems.NOTATION,
    r"\mathbf{1}": ones,
    r"\mathcal{L}": notation.lagrangian,
    r"\hat{\mathcal{L}}": notation.constrained_lagrangian,
    r"W_1(U,\mu)": notation.W_1(U, mu),
    "W_2": notation.W_2,
    r"G_{X,\beta}": notation.G_X_beta,
    r"\hat G_{X,\beta}": notation.G_X_beta_hat,
    r"G_{U,\mu}": notation.G_U_mu(),
    r"\sup\mu": notation.sup_mu,
    # As free symbols, where a claim holds for any bounds.
    **dict(zip((r"\sup F", r"\sup \mu"), notation.sup_symbols, strict=True)),
    r"\sup U": notation.sup_U,
    "Q": notation.Q,
    r"\hat Q": notation.Q_hat,
    r"W(U,\mu)": notation.W_of(U, mu),
    r"B_1(U,\mu)": lambda: notation.B_1(U, notation.W_of(U, mu)),
    r"B_2(U,\mu)": lambda: notation.B_2(U, mu, notation.W_of(U, mu)),
    r"W\left(\frac{U_1+U_2}{2},\frac{\mu_1+\mu_2}{2}\right)": lambda: notation.W_of(
        (notation.U_1 + notation.U_2) / 2, (notation.mu_1 + notation.mu_2) / 2
    ),
    r"W(U_1,\mu_1)": notation.W_of(notation.U_1, notation.mu_1),
    r"W(U_2,\mu_2)": notation.W_of(notation.U_2, notation.mu_2),
    **lemma_4.NOTATION,
    **lemma_7.NOTATION,
    **repaired_theorem.NOTATION,
    **convergence.NOTATION,
    **global_minimum.NOTATION,
}
