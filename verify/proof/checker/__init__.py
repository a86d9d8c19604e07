"""The certificate checker: all that a `proved` verdict has to trust, besides the statement.

It searches for nothing, and imports only the language. Lemmas are handed to it with their proofs.
Blind spot: a true proposition may be vacuous, since the checker accepts hypotheses as given.
"""

from verify.proof.checker.replay import Checker
from verify.proof.checker.rule import Rejected

__all__ = ["Checker", "Rejected"]
