"""Small changes that make a failing step true. Each is offered only once it is proved."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice

from verify.documents.assumptions import Assumptions, usual
from verify.documents.cases import Case, cases, choices, settled
from verify.documents.claims import Step
from verify.documents.trials import assuming, holds, needed, samples, short_proof, tester
from verify.hints import MAX_SLIPS, assumes_itself, constant_factor, is_trivial
from verify.language.node import Node
from verify.language.proposition import Proposition
from verify.language.slips import slips
from verify.read.latex.syntax import TRANSPOSES, Syntax, name_of
from verify.result import Hint

MAX_PROOFS, MAX_TRANSPOSES = 3, 30
_DIFFERENTIALS = "d", r"\delta", r"\Delta"


def find_repair(
    false: Proposition, is_fair: Callable[[Node], bool], may_cancel: bool
) -> Hint | None:
    """`may_cancel` allows a change after which the two sides are plainly the same."""
    trials, conclusion = samples(false), false.conclusion
    survives = tester(trials)
    changes = chain(slips(conclusion, false.hypotheses), constant_factor(conclusion, trials))

    def candidates() -> Iterator[tuple[str, Proposition]]:
        for change, new in islice(changes, MAX_SLIPS):
            repaired = replace(false, conclusion=new)
            if survives(new) and is_fair(new):
                plain = is_trivial(new, trials) or assumes_itself(repaired)
                if plain and not may_cancel:
                    return  # it restates an earlier line with one change, and may be correcting it
                yield change, repaired

    for change, repaired in islice(candidates(), MAX_PROOFS):
        if hint := _proved(change, repaired):
            return hint
    return None


def _proved(change: str, repaired: Proposition) -> Hint | None:
    result = short_proof(needed(repaired)) or short_proof(repaired)
    if result.proposition and result.certificate:
        return Hint(change, result.proposition, result.certificate)
    return None


def refit(step: Step) -> tuple[Case, Hint, Assumptions] | None:
    """A transpose, added or removed, with which the shapes fit and the step is proved."""
    link = step.link
    assert link.left and link.right
    links = chain(
        ((change, x, replace(link, right=new)) for change, x, new in _transposed(link.right)),
        ((change, x, replace(link, left=new)) for change, x, new in _transposed(link.left)),
    )
    for change, name, new in islice(links, MAX_TRANSPOSES):
        for case in (cases(new, next(choices(step))) and cases(new, settled(step)))[:1]:
            spellings = case.reading.spellings.items()
            # Transposing a square matrix mends no shapes. It only steers how they are guessed.
            if not any(x == name and not node.is_square for node, x in spellings):
                continue
            for assumed in ({}, next(usual(case.proposition, case.spelling))):
                repaired = assuming(case.proposition, *assumed)
                if holds(repaired) and (hint := _proved(change, repaired)):
                    return case, hint, assumed
    return None


def _transposed(tree: Syntax) -> Iterator[tuple[str, Syntax, Syntax]]:
    """Each way to add or remove the transpose of one name: in words, the name, and the new tree."""
    if tree.kind == "sup" and tree.parts[1].plain in TRANSPOSES and name_of(tree.parts[0]):
        yield f"remove the transpose from {tree.written}", tree.parts[0], tree.parts[0]
    elif name_of(tree):
        if tree.plain not in _DIFFERENTIALS:
            new = tree.made("sup", tree, tree.made("mark", text=r"\top"))
            yield f"transpose {tree.written}", tree, new
    else:
        parts = tree.parts[:1] if tree.kind in ("sub", "sup", "range") else tree.parts
        for place, part in enumerate(parts):
            for change, name, new in _transposed(part):
                before, after = tree.parts[:place], tree.parts[place + 1 :]
                yield change, name, tree.with_parts(*before, new, *after)
