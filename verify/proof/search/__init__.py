"""The proof search. Nothing here is trusted: the checker replays whatever it finds.

Read it from the bottom up:

    polynomials, algebra    trees, multiplied out into noncommutative polynomials
    facts                   what has been shown and how, and the certificate that says so
    basis, cancelling       equations, completed to a Groebner basis that rewrites the goal
    prover                  the loop, with `exploring` for its terms and `tactics` for its goal
    hooks, topics/          when to cite which rule of the checker's book
    inequalities/           signs and bounds, by exact linear programming
    attempts, weights       the entry point, which runs the prover under a few orders of terms

The words used throughout:

    letter    a term that is not multiplied out: a symbol, an inverse, a trace, a determinant
    word      a product of matrix letters. Scalar letters commute, and are kept apart from it
    slot      some neighbouring columns of the identity. Blocks and entries are written with them
    kind      what a fact says of its term: "zero", "invertible", "psd" or "pd". For a scalar,
              the last three mean nonzero, nonnegative and positive
    stone     a statement that the user offers as a step on the way
"""

from verify.proof.search import topics
from verify.proof.search.attempts import QUICK_STEPS, THOROUGH_STEPS, find_contradiction, find_proof

__all__ = ["QUICK_STEPS", "THOROUGH_STEPS", "find_contradiction", "find_proof", "topics"]
