"""From the passages of a document to its steps, each with what holds where it stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import TypeGuard

from verify.documents.chains import Chains, Thread, has_derivative
from verify.documents.claims import Account, Reading, Step
from verify.read.documents.facts import Context, Kind
from verify.read.documents.passages import (
    Boundary,
    Comment,
    Display,
    Heading,
    Inline,
    Location,
    Passage,
    Preamble,
    Prose,
)
from verify.read.documents.statements import Listener
from verify.read.documents.wording import Role, Sentence, sentences, states_the_setting
from verify.read.latex.formulas import parse
from verify.read.latex.syntax import (
    Link,
    Syntax,
    head_of,
    items,
    name_of,
    names_in,
    substituted,
    walk,
)
from verify.read.latex.tokens import Unreadable

_INTERTEXT = re.compile(r"\\(?:short)?intertext\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_REMARK = re.compile(r"\\(?:text|mbox|tag|(?:short)?intertext)\*?\s*\{([^{}]* [^{}]*)\}")
_USAGE = "a comment must be `given FORMULA`, `forget`, `forget NAMES` or `skip`"
Item = Heading | Boundary | Sentence | Display | Preamble | Comment


def read_steps(passages: Sequence[Passage], given: Sequence[str] = ()) -> Reading:
    """The steps of a document, and an account of each display. `given` holds throughout."""
    parts: list[Item] = []
    for passage in passages:
        parts += sentences(passage) if isinstance(passage, Prose) else [passage]
    return _Reader(parts, list(given)).read()


@dataclass
class _Block:
    """A theorem, an example or the like, and what held before it."""

    kind: str
    outer: Context
    conclusions: list[tuple[int, Sentence]] = field(default_factory=list)
    """A theorem's displays that wait for its proof, by their places, with their leading words."""
    concluding: bool = False


class _Reader:
    def __init__(self, parts: list[Item], given: list[str]) -> None:
        self.parts, self.given = parts, given
        self.listener, self.thread = Listener(), Thread()
        self.blocks: list[_Block] = []
        self.section, self.lead, self.skips = "", Sentence(), False
        self.done: set[int] = set()
        """The places of parts that were read before their turn."""
        self.found: dict[int, tuple[Account, list[Step]]] = {}
        self.warnings: list[tuple[Location | None, str]] = []
        self.setting = True
        self.has_given = False

    def read(self) -> Reading:
        for place, part in enumerate(self.parts):
            if not (self.has_given or isinstance(part, Preamble | Heading | Boundary)):
                self._enter_givens(final=isinstance(part, Display))
            if place not in self.done:
                self._part(place, part)
        while self.blocks:
            self._close()
        steps: list[Step] = []
        accounts = []
        for _, (account, own) in sorted(self.found.items()):
            accounts.append(replace(account, steps=tuple(range(len(steps), len(steps) + len(own)))))
            steps += own
        return Reading(tuple(steps), tuple(accounts), tuple(self.warnings))

    def _enter_givens(self, final: bool) -> None:
        """They may use the document's macros, so they are read at its first display."""
        if final:
            self.has_given = True
            for latex in self.given:
                self._give(latex, None)

    def _part(self, place: int, part: Item) -> None:
        listener = self.listener
        match part:
            case Preamble():
                listener.macros = listener.macros.with_definitions(part.latex)
            case Comment():
                self._comment(part)
            case Heading():
                self._heading(part)
            case Boundary():
                self._boundary(place, part)
            case Sentence():
                self._sentence(part)
            case Display():
                self._display(place)

    def _comment(self, comment: Comment) -> None:
        word, rest = [*comment.text.split(None, 1), "", ""][:2]
        if word == "given":
            self._give(rest, comment.location)
        elif word == "skip":
            self.skips = True
        elif word == "forget" and not rest:
            self.listener.context.forget(self.listener.seen | self.listener.context.about.keys())
            self._enter_givens(final=self.has_given)
        elif word == "forget" and (terms := self.listener.parsed(rest.replace("$", "")).terms):
            names = (names_in(item) for term in terms for item in items(term))
            self.listener.context.forget(set[str]().union(*names))
        else:
            self.warnings.append((comment.location, _USAGE))

    def _give(self, latex: str, location: Location | None) -> None:
        try:
            self.listener.give(latex, location)
        except Unreadable as error:
            self.warnings.append((location, str(error)))

    def _heading(self, heading: Heading) -> None:
        while self.blocks:
            self._close()
        listener = self.listener
        listener.context.end_section(heading.level)
        listener.block += 1
        listener.depth = None if states_the_setting(heading.title) else heading.level
        self.section, self.lead, self.thread = heading.title, Sentence(), Thread()

    def _boundary(self, place: int, boundary: Boundary) -> None:
        """A theorem's scope takes in its proof. A definition or an assumption has no scope."""
        self.lead = Sentence("Assume" if boundary.opens and boundary.kind == "assumption" else "")
        waiting = bool(self.blocks) and self.blocks[-1].kind == "awaiting"
        if boundary.kind in ("definition", "assumption"):
            self.listener.block += boundary.opens
        elif boundary.opens and boundary.kind == "proof" and waiting:
            self.blocks[-1].kind = "proof"
        elif boundary.opens:
            self.listener.block += boundary.kind in ("theorem", "example")
            self.blocks.append(_Block(boundary.kind, self.listener.context.copy()))
        elif self.blocks and boundary.kind == "theorem" and self._proof_follows(place):
            self.blocks[-1].kind = "awaiting"
        elif self.blocks:
            self._close()

    def _proof_follows(self, place: int) -> bool:
        """A few sentences may stand between a theorem and its proof."""
        for part in self.parts[place + 1 : place + 8]:
            if isinstance(part, Heading | Boundary):
                return isinstance(part, Boundary) and part.kind == "proof" and part.opens
        return False

    def _close(self) -> None:
        block = self.blocks.pop()
        for place, lead in block.conclusions:
            self._read_display(place, lead)
        self.listener.context.return_to(block.outer)

    def _sentence(self, sentence: Sentence) -> None:
        self.lead = sentence
        if self.blocks and self.blocks[-1].kind == "theorem":
            premise, conclusion = sentence.split_at_conclusion()
            self.blocks[-1].concluding = bool(conclusion.text) or (
                self.blocks[-1].concluding and not sentence.states_a_premise
            )
            self.listener.hear(replace(conclusion, text=f"We claim {conclusion.text}"))
            sentence = premise
        self.listener.hear(sentence)

    def _display(self, place: int) -> None:
        display, lead, block = self.parts[place], self.lead, self.blocks[-1:]
        assert isinstance(display, Display)
        skips, self.skips = self.skips, False
        self._read_clauses_after(place, display)
        if skips:
            self.found[place] = Account(display, "skipped"), []
            self.thread = Thread()
        elif block and block[0].kind == "theorem" and self._is_conclusion(block[0], lead):
            block[0].conclusions.append((place, Sentence("Then") if not lead.denies else lead))
        else:
            self._read_display(place, lead)
        if self.lead is lead:
            self.lead = Sentence("Then" if lead.role is Role.DERIVED else "")

    def _is_conclusion(self, block: _Block, lead: Sentence) -> bool:
        return (block.concluding or not lead.text) and not lead.explains_the_last_display

    def _read_clauses_after(self, place: int, display: Display) -> None:
        """A "where" clause after a display holds in it, and so is read first."""
        links = self.listener.parsed(display.latex).links
        names = {name for link in links for side in link.sides for name in names_in(side)}
        names -= {head_of(link.left) for link in links}
        thread = replace(self.thread)
        for at in range(place + 1, len(self.parts), 2):
            sentence, following = [*self.parts[at : at + 2], None][:2]
            if not isinstance(sentence, Sentence):
                break
            goes_on = at > place + 1 and sentence.text.startswith("and")
            if not (goes_on or sentence.explains_the_last_display):
                break
            self.listener.hear(sentence)
            self.done.add(at)
            self.lead = sentence
            if not isinstance(following, Display):
                break
            later = self.listener.parsed(following.latex).links
            if not any(head_of(link.left) in names for link in later):
                break
            self._read_display(at + 1, sentence)
            self.done.add(at + 1)
            self.lead = Sentence()
        self.thread = thread

    def _read_display(self, place: int, lead: Sentence) -> None:
        display, listener = self.parts[place], self.listener
        assert isinstance(display, Display)
        if lead.sets_to_zero:
            self._set_to_zero(display)
        for found in _INTERTEXT.finditer(display.latex):
            for sentence in sentences(_as_prose(found[1], display, found.start())):
                listener.hear(sentence)
        chains = Chains(listener, self.thread, display, lead, *self._words_beside(place, display))
        try:
            chains.read(parse(display.latex, listener.macros))
        except Unreadable as error:
            chains.unread.append(
                (display.location.below(display.latex, error.start), error.message)
            )
        listener.special_cases.clear()
        status = "checked" if chains.steps else "not read" if chains.unread else "definition"
        account = Account(display, status, (), tuple(dict.fromkeys(chains.unread)))  # type: ignore[arg-type]
        self.found[place] = account, [replace(s, section=self.section) for s in chains.steps]

    def _words_beside(self, place: int, display: Display) -> tuple[bool, bool]:
        """Whether they put a display in doubt, and whether they may give a reason for it."""
        before = takewhile(_is_sentence, self.parts[max(place - 2, 0) : place][::-1])
        remarks = (Sentence(text) for text in _REMARK.findall(display.latex))
        after = next(filter(_is_sentence, self.parts[place + 1 : place + 2]), Sentence())
        doubted = after.text[:1].islower() and (after.denies or after.supposes_a_case)
        routine = all(s.is_routine for s in filter(_is_sentence, (*before, *remarks)))
        return doubted or "?" in display.latex, after.gives_a_reason or not routine

    def _set_to_zero(self, display: Display) -> None:
        """Impose that the last derivative vanishes, at the point that the display names."""
        head, sides = self.thread.head, self.thread.sides
        if not (head and sides[1:] and has_derivative(head)):
            return
        links = self.listener.parsed(display.latex).links
        parts = [part for link in links for side in link.sides for part in walk(side)]
        marked = [x for x in parts if x.kind in ("accent", "sup", "sub") and name_of(x)]
        variables = [x for part in walk(head) if part.kind == "operator" for x in part.parts]
        points = {
            v.key: x for v in variables for x in marked if x.parts[0] == v and not _is_index(x)
        }
        link = Link("=", substituted(sides[-1], points), parse("0").terms[0])
        fact = self.listener.fact(link, Kind.EQUATION, display.location, lasts=False)
        self.listener.context.add(fact)
        self.thread.equation = set(fact.names)


def _is_sentence(part: Item) -> TypeGuard[Sentence]:
    return isinstance(part, Sentence)


def _is_index(name: Syntax) -> bool:
    return name.kind == "sub" and len(name.parts[1].plain) == 1 and name.parts[1].plain != "*"


def _as_prose(text: str, display: Display, offset: int) -> Prose:
    location = display.location.below(display.latex, offset)
    pieces = enumerate(text.split("$"))
    return Prose(location, tuple(Inline(location, p) if k % 2 else p for k, p in pieces))
