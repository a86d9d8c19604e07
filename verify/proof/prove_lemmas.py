"""Find and store the proofs that the library lacks: `python -m verify.proof.prove_lemmas`."""

import json
import sys
from typing import Any

from verify.language.errors import Malformed
from verify.language.node import Node
from verify.proof.checker import Checker, Rejected
from verify.proof.checker.axioms import AXIOMS
from verify.proof.checker.rule import Citation, require
from verify.proof.library import LEMMAS
from verify.proof.library.lemma import Lemma, stored
from verify.proof.search import QUICK_STEPS, find_proof


def prove_library(lemmas: dict[str, Lemma]) -> dict[str, str]:
    """Replace each proof that does not replay. Returns why each lemma that is left has none."""
    checker = Checker({name: lemma.match for name, lemma in lemmas.items()})
    proved: dict[str, Lemma] = {}
    left: dict[str, str] = {}
    while len(proved) < len(lemmas):
        count = len(proved)
        proved |= {name: lemma for name, lemma in lemmas.items() if _replays(lemma, checker)}
        for name, lemma in lemmas.items():
            if name not in proved:
                try:
                    proofs = [_prove(lemma, case, proved, checker) for case in lemma.cases]
                except Rejected as error:
                    left[name] = str(error)
                    continue
                stored(lemma.file)[name] = json.dumps([name, *proofs], separators=(",", ":"))
                proved[name] = lemma
        if len(proved) == count:
            break
    for file in {lemma.file for lemma in lemmas.values()}:
        lines = (stored(file).get(name) for name, lemma in lemmas.items() if lemma.file == file)
        partial = file.with_suffix(".partial")
        partial.write_text("".join(f"{line}\n" for line in lines if line), encoding="ascii")
        partial.replace(file)
    return {name: why for name, why in left.items() if name not in proved}


def _replays(lemma: Lemma, checker: Checker) -> bool:
    try:
        for theorem in lemma.cases.values():
            checker.check(theorem.proposition, theorem.certificate(), (theorem.inference,))
    except (Rejected, Malformed):
        return False
    return True


def _prove(lemma: Lemma, case: tuple[Node, ...], proved: dict[str, Lemma], checker: Checker) -> Any:
    """Prove a lemma, citing only those that are already proved, so that no circle can arise."""
    rules, theorem = AXIOMS | proved, lemma.cases[case]
    _, *steps = lemma.outline(*case)
    missing = [s.name for s in steps if isinstance(s, Citation) and s.name not in rules]
    require(not missing, f"it cites {', '.join(missing)}, which is no axiom or proved lemma")
    attempt = find_proof(theorem.proposition, steps, QUICK_STEPS, rules=rules)
    require(attempt.certificate is not None, attempt.reason or "its premises are contradictory")
    checker.check(theorem.proposition, attempt.certificate, (theorem.inference,))
    return attempt.certificate


if __name__ == "__main__":
    unproved = prove_library(LEMMAS)
    sys.exit("\n".join(f"{name}: {why}" for name, why in unproved.items()) or None)
