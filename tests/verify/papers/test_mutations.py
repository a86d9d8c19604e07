"""The audit can fail: no proved claim stays proved after a slip that makes it false.

`decide` would refute most mutants before the prover saw them. Here the checker meets each one with
the original's certificate, the prover has a try too, and evaluation judges whatever they accept.
"""

import sys
from collections import Counter
from fractions import Fraction
from random import Random

from joblib import Parallel, delayed

from verify.language import build as b
from verify.language.node import STATEMENTS, Node, subtrees
from verify.language.proposition import Proposition
from verify.language.quantifiers import QUANTIFIERS
from verify.language.slips import times
from verify.language.storage import proposition_from_json
from verify.proof.checker import Rejected
from verify.proof.library import check_certificate
from verify.proof.search import find_proof
from verify.witness import search

PROVER_STEPS = 4000
FACTORS = [Fraction(-1), Fraction(2)]


def mutants_of(conclusion, rng):
    """A sign, a factor and a transpose, each at a random place, and a change of direction."""
    places = list(dict.fromkeys(places_in(conclusion)))
    terms = [(whole, index) for whole, index in places if whole.op in ("add", *STATEMENTS)]
    squares = [(w, i) for w, i in places if w.args[i].is_square and not w.args[i].is_scalar]
    changes = [(terms, lambda term, factor=factor: times(factor, term)) for factor in FACTORS]
    for candidates, change in [*changes, (squares, lambda matrix: matrix.T)]:
        if candidates:
            whole, index = rng.choice(candidates)
            parts = [change(part) if i == index else part for i, part in enumerate(whole.args)]
            yield conclusion.replace({whole: Node(whole.op, *parts)})
    yield reverse(rng.choice(b.conjuncts(conclusion)))


def places_in(conclusion):
    for whole in subtrees(conclusion):
        for index, part in enumerate(whole.args):
            variable = whole.op in ("gradient", "rate") and index == 1
            variable |= whole.op in QUANTIFIERS
            term = isinstance(part, Node) and part.op not in ("zeros", "identity", *STATEMENTS)
            if term and not variable and part is not b.number(0):
                yield whole, index


def reverse(statement):
    """The statement with its direction changed. An equation is given one."""
    match statement.form:
        case "le" | "lt", small, large:
            return b.lt(large, small)
        case "psd" | "pd", matrix:
            return b.pd(-matrix)
        case "invertible", matrix:
            return b.equal(b.det(matrix), 0)
        case "equal", left, right:
            return b.lt(left, right)
        case "not", opposite:
            return opposite
    return Node("not", statement)


def accepted(mutant, certificate):
    try:
        check_certificate(mutant, certificate)
    except Rejected:
        return False
    return True


def survives(proposition, thorough=False):
    """True on all the instances that were built, False on one, and None if there were none."""
    findings = search(proposition, thorough)
    return False if findings.counterexample else (findings.instances > 0 or None)


def is_true(mutant, original):
    """By evaluation alone. Where no instance meets the hypotheses, it must restate the original."""
    if (verdict := survives(mutant)) is not None:
        return verdict
    news, olds = (b.conjuncts(each.expanded.conclusion) for each in (mutant, original))
    if all(new in olds or any(restates(new, old) for old in olds) for new in news):
        return True
    plain = [h for h in original.expanded.hypotheses if h.op != "equal"]
    weaker = Proposition(mutant.conclusion, (original.conclusion, *plain))
    return bool(survives(weaker) or survives(mutant, thorough=True))


def restates(new, old):
    """Whether the two sides differ by a multiple of the old difference, for all values."""
    if new.op != old.op or new.op not in ("equal", "le", "lt"):
        return False
    gap, old_gap = (left - right for left, right in (new.args, old.args))
    factors = [1, 2, -1] if new.op == "equal" else [1, 2]
    return any(survives(Proposition(b.equal(gap, factor * old_gap))) for factor in factors)


def fates(name, statement, certificate):
    original, rng = proposition_from_json(statement), Random(name)
    trees = list(dict.fromkeys(mutants_of(original.conclusion, rng)))
    mutants = [Proposition(tree, original.hypotheses) for tree in trees]
    proved = [mutant for mutant in mutants if accepted(mutant, certificate)]
    rejected = [mutant for mutant in mutants if mutant not in proved]
    for mutant in rng.sample(rejected, min(1, len(rejected))):
        fresh = find_proof(mutant, steps=PROVER_STEPS).certificate
        if fresh and accepted(mutant, fresh):
            proved.append(mutant)
    return ["not proved"] * (len(mutants) - len(proved)) + [
        "true" if is_true(mutant, original) else f"STILL PROVED, in {name}: {mutant.conclusion}"
        for mutant in proved
    ]


def proved_in(audit):
    return [
        (f"{entry.paper} {entry.id}", entry.statement, entry.evidence["certificate"])
        for entry in audit.entries
        if entry.verdict == "proved"
    ]


def test_no_false_mutant_stays_proved(audit):
    claims = proved_in(audit)
    found = Parallel(2)(delayed(fates)(*claim) for claim in claims)
    totals = Counter(fate for each in found for fate in each)
    assert {name.split()[0] for name, *_ in claims} == {paper.id for paper in audit.papers}
    assert totals.keys() <= {"true", "not proved"}
    assert [c[0] for c, each in zip(claims, found, strict=True) if "not proved" not in each] == []


def test_a_checker_that_accepts_anything_is_caught(sample_audit, monkeypatch):
    monkeypatch.setattr(sys.modules[__name__], "check_certificate", lambda *_: None)
    for claim in proved_in(sample_audit):
        assert sum(fate.startswith("STILL PROVED") for fate in fates(*claim)) >= 3
