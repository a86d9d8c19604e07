"""The audit of the slides on linear networks: one module for each of their results."""

from importlib import import_module

from derivations.linear_networks.model import B, C
from verify.papers.linear_networks import example_1, figures, notation

TITLE = "Critical Points of Linear Networks"
AUTHORS = "Amirhossein Taghvaei, Jin W. Kim and Prashant G. Mehta"
SOURCE = "Slides of a seminar at the University of Illinois, 29 September 2017"

# In the order of the slides.
SECTIONS = [
    "network",
    "scalar",
    "maximum_principle",
    "unregularised",
    "main_result",
    "continuation",
    "small_lambda",
    "example_1",
    "non_normal",
    "large_lambda",
    "example_2",
    "outlook",
]
CLAIMS = [claim for name in SECTIONS for claim in import_module(f"{__name__}.{name}").CLAIMS]

# What the slides themselves leave to future work.
OPEN_QUESTIONS = [
    "How well a network that is fitted to a finite sample generalises.",
    "A second-order analysis of the critical points.",
    "A complete description of the solutions of the characteristic equation.",
    "An extension to nonlinear networks.",
]

FIGURES = figures.FIGURES

NOTATION = {
    "J(C)": lambda: notation.cost(C),
    "J(B)": lambda: notation.cost(B),
    "C": example_1.C,
    "C_n": example_1.logarithm,
}
