"""Decide formulas that are written in LaTeX. One is refuted only if every reading of it is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from verify.conditions import conditions
from verify.decide import decide
from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import DERIVATIVES, Node, subtrees
from verify.language.proposition import Proposition
from verify.proof.conjunction import joined_certificate
from verify.read.latex.conventions import missing_definitions
from verify.read.latex.formulas import Formula, parse
from verify.read.latex.macros import Macros
from verify.read.latex.readings import Reading, readings
from verify.read.latex.roles import at_claimed_points, claims_and_hypotheses, stationary
from verify.read.latex.shapes import Misfit
from verify.read.latex.spelling import in_own_words
from verify.read.latex.syntax import Link, names_in
from verify.read.latex.tokens import Unreadable
from verify.result import Result
from verify.threads import locked
from verify.verdict import Verdict
from verify.witness import Witness

Method = Callable[[Proposition], Result]
_EQUATIONS = "=", ":="


@locked
def decide_latex(
    text: str,
    assuming: Sequence[str] = (),
    preamble: str = "",
    witness: Witness | None = None,
    unstated: Sequence[str] = (),
    method: Method | None = None,
) -> Result:
    """The verdict on all the relations in a formula. `method` stands in for `decide`."""
    try:
        macros = Macros().with_definitions(preamble)
        formula = parse(text, macros)
        stated = {hypothesis: parse(hypothesis, macros) for hypothesis in (*assuming, *unstated)}
    except Unreadable as error:
        return Result(Verdict.UNDECIDED, reason=str(error))
    if formula.unread_logic:
        return Result(Verdict.UNDECIDED, reason=f'"{formula.unread_logic}" is not read')
    usable = (each for each in stated.values() if not each.unread_logic)
    given = [link for each in usable for link in _outright(each)]
    claims, definitions = claims_and_hypotheses(formula, given)
    if method and not claims:
        claims, definitions = definitions, []
    if not claims:
        return Result(Verdict.UNDECIDED, reason=str(_why_no_claim(text, formula)))
    left_out = [link for hypothesis in unstated for link in stated[hypothesis].links]
    judge = _Judge(
        macros,
        cache(method or partial(decide, witness=witness)),
        left_out,
        not (method or witness or left_out),
    )
    given += formula.conditions
    both_ways = [replace(link, premises=()) for link in formula.converses]
    beside_converse = given + [link for link in definitions if link not in both_ways]
    given += definitions
    instances = list(at_claimed_points(given, claims))
    result = judge.formula(claims, given + instances)
    if result:
        result = judge.converses(result, formula.converses, beside_converse)
    if result.verdict == Verdict.REFUTED and (imposed := set(stationary(formula, given))):
        rest = [link for link in claims if link not in imposed]
        others = judge.formula(rest, given) if rest else None
        if others is None or others.verdict != Verdict.REFUTED:
            return _withheld(result, "the derivative may be set to zero, which is no claim")
        result = others
    doubts = [f"a condition was not read: {x}" for x in _unread(formula, stated, given)]
    doubts += ["a bound on a function may hold at other points too"] * bool(instances)
    if doubts and result.verdict == Verdict.REFUTED:
        return _withheld(result, doubts[0])
    if result and (lost := [term for term in formula.terms if term.error or names_in(term)]):
        return _withheld(result, str(lost[0].error or lost[0].unreadable("this is in no relation")))
    return result


def _outright(hypothesis: Formula) -> tuple[Link, ...]:
    """An implication says nothing outright."""
    is_conditional = any(link.premises for link in hypothesis.links)
    return () if is_conditional else (*hypothesis.links, *hypothesis.conditions)


def _unread(formula: Formula, stated: dict[str, Formula], given: list[Link]) -> Iterator[str]:
    """The hypotheses and remarks that may say more than was taken from them."""
    for text, each in stated.items():
        is_partial = (each.remarks or each.terms) and not each.conditions
        if is_partial or each.has_unread_condition or each.unread_logic or not _outright(each):
            yield text
    yield from formula.remarks if formula.has_unread_condition else ()
    if reason := formula.reason(citations=all(link.relation == "in" for link in given)):
        yield reason


def _why_no_claim(text: str, formula: Formula) -> Unreadable:
    if formula.links:
        first = formula.links[0]
        message = "this only defines a name" if first.left else "the left side is missing"
        return Unreadable(message, text, first.start)
    errors = (term.error for term in formula.terms if term.error)
    return next(errors, Unreadable("there is no relation to check", text, len(text)))


@dataclass(frozen=True)
class _Judge:
    macros: Macros
    method: Method
    unstated: list[Link] = field(default_factory=list)
    may_expand: bool = False
    """Whether a claim that stays open is tried again with its definitions put in."""

    def formula(self, claims: list[Link], given: list[Link]) -> Result:
        if any(link.premises for link in claims):
            return self._implication(claims, given)
        result = self.links(claims, given)
        if result.verdict != Verdict.UNDECIDED or len(claims) == 1:
            return result
        # One link that cannot be read must not hide a slip in another.
        each = (self.links([link], given) for link in claims)
        return next((alone for alone in each if alone.verdict == Verdict.REFUTED), result)

    def converses(self, forwards: Result, links: Sequence[Link], given: list[Link]) -> Result:
        """The proof of an equivalence's first direction, if each way back is proved too."""
        for link in links:
            back = self.links([replace(link, premises=())], [*given, *link.premises])
            if not back:
                return replace(back, reason=f"the converse is not proved. {back.reason}".strip())
        return forwards

    def _implication(self, claims: list[Link], given: list[Link]) -> Result:
        """What stands before the first arrow is assumed, unless the rest holds without it."""
        premises = {premise for link in claims for premise in link.premises}
        first = [link for link in claims if link in premises and not link.premises]
        rest = [replace(link, premises=()) for link in claims if link not in first]
        derived = first and any(link.relation in _EQUATIONS for link in given)
        if not (derived and self.formula(rest, given)):
            return self.formula(rest, given + first)
        result = self.formula(first + rest, given)
        doubt = "what stands before the arrow fails, but it may be a supposition"
        return _withheld(result, doubt) if result.verdict == Verdict.REFUTED else result

    def links(self, links: list[Link], given: list[Link]) -> Result:
        try:
            found = readings(links, given)
        except Misfit as error:
            verdict = Verdict.REFUTED if error.is_certain else Verdict.UNDECIDED
            claim = Proposition(error.conclusion) if error.conclusion and error.is_certain else None
            return Result(verdict, claim, reason=f"the shapes do not fit: {error}")
        except Unsupported as error:
            return Result(Verdict.UNDECIDED, reason=str(error))
        failures: list[tuple[Reading, Result]] = []
        for reading in found:
            if reading.strained and any(_is_open(result) for _, result in failures):
                break
            result = self._reading(reading, links)
            if result or result.verdict == Verdict.DEFINITION:
                strain = f"it holds only where {reading.strained}"
                return _withheld(result, strain) if reading.strained else result
            failures.append((reading, result))
        # A reading whose hypotheses contradict each other is not the author's.
        failures = [pair for pair in failures if not pair[1].contradictory] or failures
        for reading, result in failures:
            if result.verdict != Verdict.REFUTED:
                return result
            if doubt := reading.doubt or next(missing_definitions(links, given), ""):
                return _withheld(result, doubt)
        return failures[0][1]

    def _reading(self, reading: Reading, links: list[Link]) -> Result:
        spell = partial(
            in_own_words, spellings=reading.spellings, links=tuple(links), macros=self.macros
        )
        return replace(
            self._decided(reading),
            shapes=reading.shapes,
            reading=reading.notes,
            spell=spell,
            unstated=tuple(tree for link, tree in reading.hypotheses if link in self.unstated),
        )

    def _decided(self, reading: Reading) -> Result:
        result = self._conjunction(reading.proposition, reading.conclusions)
        # Putting a formula in for a name would change what a derivative holds fixed.
        is_plain = not any(x.op in DERIVATIVES for x in subtrees(*reading.proposition.statements))
        if self.may_expand and is_plain and _is_open(result) and not reading.strained:
            whole, parts = _expanded(reading)
            if whole != reading.proposition and (proof := self._conjunction(whole, parts)):
                return proof
        return result

    def _conjunction(self, whole: Proposition, conclusions: Sequence[Node]) -> Result:
        """Each link is decided alone, so that a slip is found where it stands."""
        results = []
        for conclusion in conclusions:
            results.append(self.method(Proposition(conclusion, whole.hypotheses)))
            if results[-1].verdict == Verdict.REFUTED:
                return results[-1]
        if len(results) == 1 or any(map(_is_open, results)):
            return next(filter(_is_open, results), results[0])
        proofs = [(result.proposition, result.certificate) for result in results]
        if not (certificate := joined_certificate(whole, proofs)):
            return self.method(whole)
        reason = next((result.reason for result in results if result.reason), "")
        return Result(
            Verdict.PROVED, whole, certificate, conditions=conditions(whole), reason=reason
        )


def _expanded(reading: Reading) -> tuple[Proposition, list[Node]]:
    """The claim and its links, with each defined symbol replaced by its formula."""
    parts, pending, kept = list(reading.conclusions), list(reading.proposition.hypotheses), []
    while pending:
        name, *formula = (fact := pending.pop(0)).children or [fact]
        if fact.op != "equal" or name.op != "symbol" or name in subtrees(*formula):
            kept.append(fact)
            continue
        parts, pending, kept = (
            [tree.replace({name: formula[0]}) for tree in trees] for trees in (parts, pending, kept)
        )
    return Proposition(b.all_of(parts), tuple(kept)), parts


def _is_open(result: Result) -> bool:
    return result.verdict == Verdict.UNDECIDED and not result.contradictory


def _withheld(result: Result, doubt: str) -> Result:
    if result.counterexample:
        doubt += f"\n  as it was read, it fails at {result.counterexample}"
    return Result(
        Verdict.UNDECIDED,
        result.proposition,
        conditions=result.conditions,
        reason=doubt,
        shapes=result.shapes,
        reading=result.reading,
    )
