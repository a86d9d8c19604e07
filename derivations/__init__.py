"""Symbolic work: from a model, written once in SymPy, to formulas and to NumPy code."""

from derivations.codegen import to_numpy
from derivations.contraction.user_activation import activation
from derivations.matrix.calculus import differential, gradient, hessian, jacobian
from derivations.operators.complexes import ComplexMatrix
from derivations.operators.entrywise import GenericActivation
from derivations.operators.exponential import expm
from derivations.operators.families import Family, product_of, sum_of
from derivations.operators.layout import unvec, vec
from derivations.operators.norms import condition_number, norm, spectral_norm
from derivations.operators.objectives import ScalarFunction
from derivations.operators.processes import Gradient, Path, RandomMatrix, Rate, Time, expectation
from derivations.operators.pseudoinverse import pinv
from derivations.operators.spectra import eig_max, eig_min, nuclear_norm, rank, sqrtm
from derivations.problems import Problem
from derivations.spelling import entry

__all__ = [
    "ComplexMatrix",
    "Family",
    "GenericActivation",
    "Gradient",
    "Path",
    "Problem",
    "RandomMatrix",
    "Rate",
    "ScalarFunction",
    "Time",
    "activation",
    "condition_number",
    "differential",
    "eig_max",
    "eig_min",
    "entry",
    "expectation",
    "expm",
    "gradient",
    "hessian",
    "jacobian",
    "norm",
    "nuclear_norm",
    "pinv",
    "product_of",
    "rank",
    "spectral_norm",
    "sqrtm",
    "sum_of",
    "to_numpy",
    "unvec",
    "vec",
]
