"""The strategies: each chooses instances of rules where a trigger alone would not do."""

from verify.proof.search.prover import Prover, Strategy
from verify.proof.search.strategies import (
    convexity,
    determinants,
    eigenvectors,
    entries,
    exponentials,
    functions,
    inequalities,
    inverses,
    kronecker,
    moments,
    one_entry,
    powers,
    quadratics,
    signs,
    spectra,
    time,
)


def default_strategies(prover: Prover) -> list[Strategy]:
    """The strategies, in the order in which they are called."""
    return [
        entries.STRATEGY,
        kronecker.STRATEGY,
        determinants.STRATEGY,
        exponentials.STRATEGY,
        inverses.STRATEGY,
        functions.STRATEGY,
        moments.STRATEGY,
        powers.STRATEGY,
        one_entry.STRATEGY,
        quadratics.STRATEGY,
        signs.STRATEGY,
        time.STRATEGY,
        convexity.strategy(prover),
        eigenvectors.STRATEGY,
        spectra.strategy(prover),
        inequalities.strategy(prover),  # last, since it is the costliest
    ]
