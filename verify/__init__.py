"""Decide matrix claims for all dimensions, and audit papers."""

from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Loaded on first use, so that the command starts quickly and the checker runs without SymPy.
_MODULES = {
    "checking": ["assert_holds", "check"],
    "claim": ["Claim", "Lemma"],
    "papers.contraction.certification": ["certify_fit"],
    "problems.properties": ["assert_properties"],
    "read.to_sympy": ["from_latex"],
    "relations": [
        "at_most",
        "convex",
        "equal",
        "exists",
        "for_all",
        "for_every",
        "hermitian",
        "idempotent",
        "invertible",
        "less",
        "normal",
        "orthogonal",
        "positive_definite",
        "positive_semidefinite",
        "skew_symmetric",
        "slope_between",
        "smooth",
        "symmetric",
        "unitary",
    ],
    "result": ["Result"],
    "language.errors": ["ShapeMismatch"],
    "steps": ["By", "Choose", "Induction", "Using"],
    "verdict": ["Verdict"],
    "witness": ["Curve", "Witness"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'verify' has no attribute {name!r}")
    return getattr(import_module(f"verify.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
