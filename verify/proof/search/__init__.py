"""The proof search. Nothing here is trusted: the checker replays whatever it finds.

Read it from the bottom up:

    polynomials, algebra    trees, multiplied out into noncommutative polynomials
    facts                   what has been shown and how, and the certificate that says so
    basis, cancelling       equations, completed to a Groebner basis that rewrites the goal
    exploring, triggers     the terms in play, and the instances of rules that match them
    prover                  the loop, `cite`, and the `Strategy` record
    strategies/             instances that no trigger would find
    inequalities/           signs and bounds, by exact linear programming
    attempts, weights       the entry point, which runs the prover under a few orders of terms
    sequences/              sums and induction, reduced to cases for the prover
    quantifiers             written proofs about all values or some, reduced in the same way

A new axiom or lemma needs no code here: `triggers` says when it is cited.

To add a strategy, write one file in `strategies/` that ends in `STRATEGY = Strategy(...)`, and add
one line to `default_strategies`. One that keeps state is built by a function of the prover, as
`strategies/inequalities.py` shows. Its functions call `prover.cite(name, *terms)` to learn a rule's
conclusions, `prover.establish(statement)` for a quick premise, and
`prover.subprover(facts).prove(statement)` for a subgoal. Charge other work to
`prover.algebra.budget`, within `budget.share(parts)`, which leaves some for the other strategies.

The words used throughout:

    letter    a term that is not multiplied out: a symbol, an inverse, a trace, a determinant
    word      a product of matrix letters. Scalar letters commute, and are kept apart from it
    slot      some neighbouring columns of the identity. Blocks and entries are written with them
    kind      what a fact says of its term: "zero", "invertible", "psd" or "pd". For a scalar,
              the last three mean nonzero, nonnegative and positive
    rule      an axiom or a lemma. A citation is its name with the terms for its variables
"""

from functools import partial

from verify.proof.library import RULES
from verify.proof.search import attempts, quantifiers
from verify.proof.search.attempts import QUICK_STEPS, THOROUGH_STEPS, Step, Subproof
from verify.proof.search.strategies import default_strategies

__all__ = ["QUICK_STEPS", "THOROUGH_STEPS", "Step", "Subproof", "find_contradiction", "find_proof"]

# While a lemma is proved, pass `rules=` with only the axioms and the earlier lemmas.
find_proof = partial(quantifiers.find_proof, rules=RULES, strategies=default_strategies)
find_contradiction = partial(
    attempts.find_contradiction, rules=RULES, strategies=default_strategies
)
