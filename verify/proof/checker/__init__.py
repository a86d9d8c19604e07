"""The certificate checker: all that a `proved` verdict has to trust, besides the statement.

It searches for nothing, and imports nothing from the search, from `derivations` or from SymPy.
Blind spot: a true proposition may be vacuous, since the checker accepts hypotheses as given.
"""

from verify.proof.checker.replay import check_certificate, rules_used
from verify.proof.checker.rules.book import Rejected

__all__ = ["Rejected", "check_certificate", "rules_used"]
