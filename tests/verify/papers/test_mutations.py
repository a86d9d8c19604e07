"""The audit can fail: no proved claim stays proved after a slip that makes it false.

`decide` would refute most mutants before the prover saw them. Here the checker meets each one with
the original's certificate, the prover has a try too, and evaluation judges whatever they accept.
"""

from collections import Counter
from itertools import takewhile
from random import Random

from joblib import Parallel, delayed

from verify.proof.checker import Rejected, check_certificate
from verify.proof.search import find_proof
from verify.statement import build as b
from verify.statement.proposition import Proposition
from verify.statement.slips import slips
from verify.statement.storage import proposition_from_json
from verify.witness import search

# How `slips` words a sign, a factor and a transpose, which are the kinds that it yields first.
KINDS = [("change the sign",), ("multiply",), ("transpose", "remove the transpose")]
PROVER_STEPS = 4000


def mutants_of(conclusion, rng):
    """One of each kind that applies, at a random place; and the first that changes a whole side."""
    changes = list(takewhile(lambda slip: slip[0].startswith(sum(KINDS, ())), slips(conclusion)))
    groups = [[tree for words, tree in changes if words.startswith(o)] for o in KINDS]
    groups.append([turned for part in b.conjuncts(conclusion) if (turned := reverse(part))])
    return [rng.choice(group) for group in groups if group] + groups[0][:1]


def reverse(statement):
    """The statement with its direction changed. An equation is given one."""
    match statement.op, *statement.args:
        case "le" | "lt", small, large:
            return b.lt(large, small)
        case "psd" | "pd", matrix:
            return b.pd(-matrix)
        case "invertible", matrix:
            return b.equal(b.det(matrix), 0)
        case "equal", left, right:
            return b.lt(left, right)
    return None


def accepted(mutant, certificate):
    try:
        check_certificate(mutant, certificate)
    except Rejected:
        return False
    return True


def fates(name, statement, certificate):
    original, rng = proposition_from_json(statement), Random(name)
    trees = list(dict.fromkeys(mutants_of(original.conclusion, rng)))
    retried = rng.choice(trees)
    found = []
    for tree in trees:
        mutant = Proposition(tree, original.hypotheses)
        proved = accepted(mutant, certificate)
        if tree is retried and not proved:
            fresh = find_proof(mutant, steps=PROVER_STEPS).certificate
            proved = fresh is not None and accepted(mutant, fresh)
        if tree is not retried and not proved:
            found.append("not proved")
            continue
        findings = search(mutant, thorough=False)
        if proved and not (findings.instances or findings.counterexample):
            findings = search(mutant, thorough=True)
        if proved:
            true = findings.instances and not findings.counterexample
            found.append("true" if true else f"STILL PROVED, in {name}: {tree}")
        else:
            found.append("refuted" if findings.counterexample else "not proved")
    return found


def test_no_false_mutant_stays_proved(audit):
    proved = {f"{e.paper} {e.id}": e for e in audit.entries if e.verdict == "proved"}
    jobs = (delayed(fates)(n, e.statement, e.evidence["certificate"]) for n, e in proved.items())
    found = dict(zip(proved, Parallel(2)(jobs), strict=True))
    totals = Counter(fate for each in found.values() for fate in each)
    assert totals.keys() <= {"true", "refuted", "not proved"}
    assert [name for name, each in found.items() if set(each) == {"true"}] == []
    assert totals["refuted"] > len(proved) / 3
