"""The matrix operations that SymPy lacks, from the families that define them."""
# ruff: noqa: F401

from derivations.operators.entrywise import Activated, GenericActivation
from derivations.operators.exponential import MatrixExp, expm
from derivations.operators.layout import Unvec, Vec, unvec, vec
from derivations.operators.norms import (
    FrobeniusNorm,
    SpectralNorm,
    condition_number,
    norm,
    spectral_norm,
)
from derivations.operators.processes import Gradient
