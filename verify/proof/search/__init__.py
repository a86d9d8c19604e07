"""The proof search. Nothing here is trusted: the checker replays whatever it finds.

Equations become noncommutative polynomials (`polynomials`) and are completed to a Groebner
basis (`basis`). Around that core, `prover` cites rules of the checker's book wherever a term
calls for one (`topics`), and tries a few moves on the goal itself (`tactics`).
"""

from verify.proof.search import topics
from verify.proof.search.attempts import QUICK_STEPS, THOROUGH_STEPS, find_contradiction, find_proof

__all__ = ["QUICK_STEPS", "THOROUGH_STEPS", "find_contradiction", "find_proof", "topics"]
