"""The lemmas, one module to a topic, with their stored proofs in `proofs/`.

A lemma yields its statement, and then the steps from which `python -m verify.proof.prove_lemmas`
finds its proof. It may rest on any lemma that does not rest on it, so their order is free.
"""

from collections.abc import Iterator
from typing import Any

from verify.proof.checker import Checker
from verify.proof.checker.axioms import AXIOMS
from verify.proof.checker.rule import Rule, declared_in
from verify.proof.library.lemma import Lemma

LEMMAS = declared_in(__name__, Lemma)
RULES: dict[str, Rule] = {**LEMMAS, **AXIOMS}
check_certificate = Checker({name: lemma.match for name, lemma in LEMMAS.items()}).check


def steps_of(certificate: dict[str, Any]) -> Iterator[list[Any]]:
    """The steps of a certificate, with those of its subproofs."""
    for step in certificate["steps"]:
        yield step
        for inner in step[-1] if step[0] == "subproof" else ():
            yield from steps_of(inner)


def rules_used(certificate: dict[str, Any]) -> dict[str, str]:
    """The description of each axiom and lemma that a certificate cites."""
    names = sorted({step[1] for step in steps_of(certificate) if step[0] == "rule"})
    return {n: f"{RULES[n].description} ({'axiom' if n in AXIOMS else 'lemma'})" for n in names}
