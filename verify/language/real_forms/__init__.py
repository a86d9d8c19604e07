"""A claim about complex matrices, as claims about real ones.

Every axiom, lemma and value is real, and the checker admits no complex tree. So a complex claim
is first written in one of three real forms. What a form does not know, it refuses.

    parts        A is the pair (Re A, Im A). This form says the same as the claim, so it serves
                 counterexamples too
    embedding    A is a real matrix of twice the size, whose transpose is the adjoint. It serves
                 definiteness, norms and inequalities
    conjugates   A and its conjugate are two unrelated real matrices. It serves identities in
                 determinants and the other holomorphic operators
"""

from collections.abc import Iterator

from verify.language.errors import Unsupported
from verify.language.proposition import Proposition
from verify.language.real_forms.conjugates import Conjugates
from verify.language.real_forms.embedding import Embedding
from verify.language.real_forms.parts import Parts, by_parts, is_real

Form = Conjugates | Parts
# Certificates name their form, so what a form gives for a claim is part of the stored format.
FORMS: dict[str, type[Form]] = {"conjugates": Conjugates, "embedding": Embedding, "parts": Parts}

__all__ = ["FORMS", "Form", "Parts", "by_parts", "is_real", "real_forms"]


def real_forms(claim: Proposition) -> Iterator[tuple[str, Form, Proposition]]:
    """Each different real claim, with its form. Raises `Unsupported` if there is none."""
    seen: set[Proposition] = set()
    for name, kind in FORMS.items():
        try:
            real = (form := kind(claim)).real
        except Unsupported:
            if kind is Parts and not seen:
                raise
        else:
            yield from [(name, form, real)] * (real not in seen)
            seen.add(real)
