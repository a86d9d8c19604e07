"""The axioms: textbook facts that are trusted, one module to a topic. None is specific to a paper.

Every operation is total here. Where an inverse, root or logarithm does not exist, it stands for
some matrix that depends on its argument alone, so each rule asks for the conditions it needs.
"""

from verify.proof.checker.rule import Rule, declared_in

AXIOMS = declared_in(__name__, Rule)
