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
    "example_1",
    "example_2",
    "outlook",
]
CLAIMS = [claim for name in SECTIONS for claim in import_module(f"{__name__}.{name}").CLAIMS]

FIGURES = figures.FIGURES

NOTATION = {
    "J(C)": lambda: notation.cost(C),
    "J(B)": lambda: notation.cost(B),
    "C": example_1.C,
    "C_n": example_1.logarithm,
}
