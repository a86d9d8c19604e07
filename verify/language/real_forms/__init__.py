"""A claim about complex matrices, as claims about real ones.

Every axiom, lemma and value is real, and the checker admits no complex tree. So a complex claim
is first written in one of three real forms. What a form does not know, it refuses.

    parts        A is the pair (Re A, Im A). This form says the same as the claim, so it serves
                 counterexamples too
    embedding    A is a real matrix of twice the size, whose transpose is the adjoint. It serves
                 definiteness, norms and inequalities
    conjugates   A and its conjugate are two unrelated real matrices. It serves identities in
                 determinants, Kronecker products and the like
"""

from verify.language.real_forms.conjugates import Conjugates
from verify.language.real_forms.embedding import Embedding
from verify.language.real_forms.parts import Parts, by_parts

# Certificates name their form, so what a form gives for a claim is part of the stored format.
FORMS = {"conjugates": Conjugates, "embedding": Embedding, "parts": Parts}

__all__ = ["FORMS", "Conjugates", "Embedding", "Parts", "by_parts"]
