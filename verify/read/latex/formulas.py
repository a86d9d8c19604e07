"""A display as chains of links, with the conditions that are written beside them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from verify.read.latex import commands as c
from verify.read.latex.grammar import LAYOUT, parse_side
from verify.read.latex.macros import Macros
from verify.read.latex.syntax import Link, Syntax, head_of, items, name_of, names_in
from verify.read.latex.tokens import Token, Unreadable
from verify.read.latex.typesetting import typeset

_SIGNS = "+", "-", r"\cdot", r"\otimes", r"\odot", "/"
_PUNCTUATION = ",", ".", ";"
_ARROWS = (*c.IMPLICATIONS, *c.EQUIVALENCES)
_CONDITION = re.compile(
    r"\W*(where|with|if|when|whenever|for|given|provided|assuming|s\.? ?t\.|subject to|such that)"
    r"(?![a-z])",
    re.IGNORECASE,
)
_REASON = re.compile(r"\W*(since|as|because)\b|.*\b(symmetry|orthogonality|independen)", re.I)
_CITATION = re.compile(r"\W*(by|using|from|due to)\b", re.IGNORECASE)
_VANISHES = re.compile(r"\\cancelto\{0\}|(?<=\})_\{\s*=\s*0\s*\}")
_ALTERNATIVE = re.compile(r"\b(or|either|unless|not|exists?|otherwise)\b", re.IGNORECASE)
_FILLER = r"\b(is|are|an?|and|has|have|of|real|matrix|matrices|function|be|vector)\b|\W"


@dataclass(frozen=True)
class Formula:
    chains: tuple[tuple[Link, ...], ...]
    conditions: tuple[Link, ...] = ()
    """The links after words such as "where", "if" and "for all"."""
    remarks: tuple[str, ...] = ()
    """Prose in the display that was not read."""
    terms: tuple[Syntax, ...] = ()
    """Formulas that stand in no relation."""
    converses: tuple[Link, ...] = ()
    """The links before an arrow of equivalence, with those after it as their premises."""
    unread_logic: str = ""
    """A word such as "or" or "exists", beside which a link need not hold on its own."""

    def reason(self, citations: bool) -> str:
        """A remark that justifies a step by something that the formula does not state."""
        found = (r for r in self.remarks if _REASON.match(r) or (citations and _CITATION.match(r)))
        return next(found, "")

    @property
    def links(self) -> tuple[Link, ...]:
        return tuple(link for chain in self.chains for link in chain)

    @property
    def has_unread_condition(self) -> bool:
        """Whether a remark may restrict the claim, as "if the data are centred" does."""
        return any(
            _CONDITION.match(remark)
            and not re.fullmatch(r"\W*(for( all| any| every| each)?|where|with|if)\W*", remark)
            for remark in self.remarks
        )


def parse(source: str, macros: Macros | None = None) -> Formula:
    """The formula in a display or in inline mathematics, with or without its delimiters."""
    try:
        tokens = typeset((macros or Macros()).expand(source), source)
        display = _Display(source)
        for clause in _clauses(_with_then(tokens)):
            display.add(clause)
    except RecursionError:
        raise Unreadable("a formula is nested too deeply", source) from None
    chains = tuple(tuple(chain) for chain in display.chains if chain)
    display.remarks += [f"by {note}" for note in _VANISHES.findall(source)]
    logic = [token.text for token in tokens if token.text in c.UNREAD_LOGIC]
    remarks = (remark for remark in display.remarks if not _CITATION.match(remark))
    logic += [found[0] for remark in remarks if (found := _ALTERNATIVE.search(remark))]
    return Formula(
        chains,
        tuple(display.conditions),
        tuple(display.remarks),
        tuple(display.terms),
        tuple(display.converses()),
        next(iter(logic), ""),
    )


def _with_then(tokens: Sequence[Token]) -> Sequence[Token]:
    """The tokens, with "then" for the colon or comma that ends an opening "for all"."""
    shown = [token for token in tokens if token.text not in LAYOUT]
    if not shown or shown[0].text != r"\forall":
        return tokens
    ends = [token for token in shown[:-1] if token.text == ":"][:1]
    commas = [place for place, token in enumerate(shown) if token.text == ","]
    for place, after in pairwise([*commas, len(shown)]) if not ends else ():
        run = [token for token in shown[place + 1 : after] if token.text not in ("_", "^")]
        signs = [k for k, token in enumerate(run) if _is_relation(token)]
        if signs and (signs[0] > 1 or run[signs[0]].text == "=" or after == len(shown)):
            ends = [shown[place]]
            break
    return [t._replace(text="then", font=c.TEXT) if t in ends else t for t in tokens]


def _is_relation(token: Token) -> bool:
    return token.text in c.RELATIONS and token.font != c.TEXT


def _is_bracketed_bound(clause: list[Token]) -> bool:
    """Whether the clause is a side condition such as (x > 0)."""
    inside = (
        clause[0].parts[0] if len(clause) == 1 and clause[0].text == "(" and clause[0].parts else ()
    )
    signs = {c.RELATIONS[token.text] for token in inside if _is_relation(token)}
    plain = not any(token.font == c.TEXT or token.text == "," for token in inside)
    return plain and bool(signs) and signs <= {"<", "<=", ">", ">=", "!=", "succ", "succeq", "in"}


def _properties(token: Token) -> list[str]:
    """The properties that a piece of prose states, if it says nothing else."""
    rest, found = token.text.lower(), []
    for pattern, name in c.PROPERTIES.items() if token.font == c.TEXT else ():
        rest, count = re.subn(rf"\b(?:{pattern})\b", " ", rest)
        found += [name] * bool(count)
    return [] if re.sub(_FILLER, "", rest) else found


def _pieces(tokens: Sequence[Token]) -> Iterator[tuple[list[Token], list[Token]]]:
    """Each run of mathematics, after the breaks, punctuation and prose that stand before it."""
    gap: list[Token] = []
    run: list[Token] = []
    for token in tokens:
        if token.text in (*LAYOUT, *_PUNCTUATION, *_ARROWS, r"\forall") or token.font == c.TEXT:
            if run:
                yield gap, run
                gap, run = [], []
            if gap and gap[-1].font == token.font == c.TEXT:
                token = token._replace(text=f"{gap.pop().text} {token.text}")
            gap.append(token)
        else:
            run.append(token)
    yield gap, run


def _clauses(tokens: Sequence[Token]) -> Iterator[list[Token]]:
    """Each chain's tokens, and between them each arrow or piece of prose on its own."""
    pieces = list(_pieces(tokens))
    clause: list[Token] = []
    for place, (gap, run) in enumerate(pieces):
        words = [t for t in gap if t.font == c.TEXT or t.text in (*_ARROWS, r"\forall")]
        if (
            not words
            and clause
            and run
            and _goes_on(clause, gap, run, pieces[place + 1 : place + 3])
        ):
            clause += [t for t in gap if t.text == "," and not _is_relation(run[0])] + run
            continue
        yield from filter(None, [clause, *([word] for word in words)])
        if any(token.text == c.ROW for token in gap):
            yield []
        clause = run
    yield clause


def _goes_on(
    clause: list[Token],
    gap: list[Token],
    run: list[Token],
    after: list[tuple[list[Token], list[Token]]],
) -> bool:
    """Whether the run after a break belongs to the clause before it."""
    breaks = {token.text for token in gap}
    related = any(map(_is_relation, clause))
    if _is_relation(run[0]) or _is_relation(clause[-1]) or clause[-1].text in _SIGNS:
        return True
    if breaks & set(_PUNCTUATION):  # x, y in a set, and i = 1, ..., n
        dots = any(token.text == r"\dots" for token in (*run, *clause[-1:]))
        counted = run[0].text.isdigit() and len(run) == 1
        return "," in breaks and (not related or dots or counted)
    if not related:
        return True
    own_relation = any(map(_is_relation, run)) or any(
        following and _is_relation(following[0]) and {t.text for t in between} == {"&"}
        for between, following in after[:1]
    )
    if run[0].text in _SIGNS:
        return not own_relation or (run[0].text != "-" and c.ROW in breaks)
    remark = len(run) == 1 and run[0].text == "(" and c.ROW not in breaks
    return not (own_relation or remark or (c.ROW not in breaks and len(gap) > 1 and "&" in breaks))


class _Display:
    """Sorts clauses into chains, conditions and remarks."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.chains: list[list[Link]] = []
        self.conditions: list[Link] = []
        self.remarks: list[str] = []
        self.terms: list[Syntax] = []
        self.premises: tuple[Link, ...] = ()
        self.since_arrow = 0
        """The number of chains before the last arrow."""
        self.arrows: list[tuple[str, int]] = []
        """Each arrow, with the number of chains before it."""
        self.aside = ""
        """What the rest of this row is, if it is a condition or a remark."""
        self.subjects: tuple[Syntax, ...] = ()
        """What a property that follows would speak of."""
        self.constant: Syntax | None = None

    def add(self, clause: list[Token]) -> None:
        if not clause:
            self.aside, self.subjects = "", ()
        elif clause[0].text in _ARROWS:
            self.premises = tuple(link for c in self.chains[self.since_arrow :] for link in c)
            self.since_arrow, self.aside = len(self.chains), ""
            self.arrows.append((clause[0].text, len(self.chains)))
        elif clause[0].text == r"\forall":
            self.aside = "condition"
        elif clause[0].font == c.TEXT:
            self._prose(clause[0])
        elif any(map(_is_relation, clause)):
            self._chain(clause)
        elif self.chains and _is_bracketed_bound(clause):
            aside, self.aside = self.aside, self.aside or "condition"
            self._chain(list(clause[0].parts[0]))
            self.aside = aside
        elif self.aside == "constant":  # the L of "f is L-smooth"
            self.constant = parse_side([t for t in clause if t.text != "-"], self.source)
        else:
            term = parse_side(clause, self.source)
            self.subjects = (*self.subjects, *items(term)) if self.aside == "and" else items(term)
            self.terms += [term] * (not self.aside)

    def converses(self) -> list[Link]:
        """After a plain implication both sides of an equivalence are claimed, so it needs none."""
        cuts = [0, *(cut for _, cut in self.arrows), len(self.chains)]
        runs = [
            tuple(replace(link, premises=()) for chain in self.chains[start:end] for link in chain)
            for start, end in pairwise(cuts)
        ]
        arrows = takewhile(lambda arrow: arrow[0] in c.EQUIVALENCES, self.arrows)
        pairs = (pair for _, pair in zip(arrows, pairwise(runs), strict=False))
        return [replace(link, premises=after) for before, after in pairs for link in before]

    def _prose(self, token: Token) -> None:
        word = token.text.strip(" ,.").lower()
        if self.subjects and (found := _properties(token)):
            links = [
                Link(name, subject, self.constant, self.premises, token.start)
                for subject in self.subjects
                for name in found
            ]
            self.terms = [term for term in self.terms if items(term)[0] not in self.subjects]
            self._keep(links)
            self.constant = None
        elif word == "is" and self.subjects:
            self.aside = "constant"
        elif word == "and":
            self.aside = self.aside or ("and" if self.terms else "")
        elif word == "then" and self.aside == "condition":
            self.aside = ""
        elif word:
            self.remarks.append(token.text)
            reason = re.match(r"\W*(by|since|as|because|using|from|or)\b|\(", word)
            self.aside = "condition" if _CONDITION.match(word) else "remark" if reason else ""

    def _keep(self, links: list[Link]) -> None:
        if self.aside == "condition":
            self.conditions += links
        elif self.aside != "remark":
            self.chains.append(links)

    def _chain(self, clause: list[Token]) -> None:
        cuts = [place for place, token in enumerate(clause) if _is_relation(token)]
        sides: list[Syntax | None] = []
        for before, after in pairwise([-1, *cuts, len(clause)]):
            tokens = clause[before + 1 : after]
            sides.append(parse_side(tokens, self.source) if tokens else None)
        goes_on = sides[0] is None and bool(self.chains and self.chains[-1])
        if goes_on and self.aside != "condition":
            sides[0], self.aside = self.chains[-1][-1].right, ""
        links: list[Link] = []
        left = sides[0]
        for cut, right in zip(cuts, sides[1:], strict=True):
            if right is None and cut != cuts[-1]:  # a sign that is repeated after a break
                continue
            links += self._links(clause[cut], left, right)
            left = left if links[-1].relation == "in" else right
        self.subjects = items(sides[0]) if sides[0] else ()
        if goes_on and not self.aside:
            self.chains[-1] += links
        else:
            self._keep(links)

    def _links(self, sign: Token, left: Syntax | None, right: Syntax | None) -> list[Link]:
        relation = c.RELATIONS[sign.text]
        if right is None:
            error = Unreadable("a formula is missing here", self.source, sign.end)
            right = Syntax("unread", "", (), self.source, sign.end, sign.end, error)
        link = Link(relation, left, right, self.premises, sign.start, sign.font == c.IMPOSED)
        if relation == "=:" or (relation == ":=" and name_of(right) and not head_of(left)):
            return [replace(link, relation=":=", left=right, right=left)]
        if sign.text == r"\equiv" and name_of(left) and name_of(left) not in names_in(right):
            return [replace(link, relation=":=")]
        if left and left.kind == "list" and right.kind != "list":
            return [replace(link, left=item) for item in left.parts]
        return [link]
