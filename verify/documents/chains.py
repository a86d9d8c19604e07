"""Which links of a display are steps to check, and which define or impose something."""

from dataclasses import dataclass, field, replace

from verify.documents.cases import (
    follows,
    has_density,
    inner_links,
    is_algebra,
    settled,
    why_unread,
)
from verify.documents.claims import Stance, Step
from verify.read.documents.facts import Fact, Kind
from verify.read.documents.passages import Display, Location
from verify.read.documents.statements import (
    COMPARISONS,
    EQUALITIES,
    Listener,
    is_constant,
    written,
)
from verify.read.documents.wording import Role, Sentence
from verify.read.latex.formulas import Formula
from verify.read.latex.glossary import is_mean
from verify.read.latex.syntax import Link, Syntax, bare, head_of, name_of, names_in, walk

MAX_VALUES = 4
_NO_ALGEBRA = {
    "sim": "it states a distribution",
    "approx": "it is an approximation",
    "propto": "it is a proportion",
    "gets": "it is an assignment",
}


@dataclass
class Thread:
    """The chain that a display may go on with."""

    head: Syntax | None = None
    sides: tuple[Syntax, ...] = ()
    """Its last two sides."""
    is_equation: bool = True
    equation: set[str] = field(default_factory=set)
    """The names in the last equation, unless a definition came after it."""


@dataclass
class Chains:
    """Sorts the links of one display."""

    listener: Listener
    thread: Thread
    display: Display
    lead: Sentence
    """The words that lead into the display."""
    hedged: bool
    explained: bool
    steps: list[Step] = field(default_factory=list)
    unread: list[tuple[Location, str]] = field(default_factory=list)
    heads: set[str] = field(default_factory=set)
    """The left sides so far in this display."""
    lists_cases: bool = False
    """Whether its rows have conditions or names, so that a repeated left side is no chain."""

    def read(self, formula: Formula) -> None:
        lead, listener = self.lead, self.listener
        listener.fresh = set()
        listener.notice_matrices(*formula.links)
        listener.notice_factors(formula, self.display.location, lead)
        self.hedged |= formula.has_unread_condition or lead.denies or lead.supposes_a_case
        named = any(link.relation == ":" for link in formula.links)
        self.lists_cases = named or len(formula.conditions) > 1
        for link in formula.conditions:
            listener.state(link, self._place(link), Sentence("where"))
        for term in formula.terms:
            listener.discuss(term)
        if not formula.links:
            self.unread.append((self.display.location, "it states no relation"))
        if formula.terms and not formula.links:
            self.thread.head, self.thread.sides = formula.terms[-1], formula.terms[-1:]
        premises = {link for later in formula.links for link in later.premises}
        role = lead.role
        for chain in formula.chains:
            if chain[0].premises:
                role = Role.DERIVED
            elif chain[0] in premises:
                role = Role.IMPOSED
            self._chain([replace(link, premises=()) for link in chain], role)
            if lead.sets_to_zero and self.thread.equation:
                role = Role.DERIVED

    def _chain(self, links: list[Link], role: Role) -> None:
        thread = self.thread
        opens = links[0].left is not None
        if links[0].left:
            thread.head, thread.sides, thread.is_equation = links[0].left, (links[0].left,), True
        elif thread.sides:
            links[0] = replace(links[0], left=thread.sides[-1])
        else:
            self.unread.append((self._place(links[0]), "its left side was not found"))
            return
        for place, link in enumerate(links):
            if link.relation not in (*EQUALITIES, *COMPARISONS) or not (link.left and link.right):
                self._other(link)
            elif place == 0 and opens:
                self._opening(link, role)
            else:
                self._later(link, role)
            thread.is_equation &= link.relation in EQUALITIES
            if link.right and link.relation != "in":
                thread.sides = (thread.sides[-1], link.right)
            self.listener.notice(*link.sides)

    def _other(self, link: Link) -> None:
        self.listener.state(link, self._place(link), self.lead)
        if link.right and link.relation not in ("in", "!="):
            reason = _NO_ALGEBRA.get(link.relation, "it is no equation or inequality")
            self.unread.append((self._place(link), reason))

    def _opening(self, link: Link, role: Role) -> None:
        """The first link of a chain defines a name, imposes an equation, or is a step."""
        assert link.left and link.right
        context = self.listener.context
        values = context.chains.get(link.left.key, ()) if link.relation in EQUALITIES else ()
        definition = self.listener.as_definition(link)
        if definition and link.relation == "=" and self._is_worked_out(definition):
            definition = None
        again = link.left.key in self.heads and not self.lists_cases
        self.heads.add(link.left.key)
        if definition and (link.relation == ":=" or (role is Role.DEFINED and not again)):
            self.listener.define(self._fact(definition))
        elif any(value.says(link) for value in values):
            if not definition:
                self._equation(link, role, Stance.HEDGED)
            self._remember(link)
        elif self.lead.sets_to_zero and has_derivative(link.left) and is_constant(link.right):
            self.listener.discuss(link.left)
        elif values and not is_constant(link.right):
            self._repeated(link, values, role, again)
        elif definition:
            self._defining(link, definition, role)
        else:
            self._equation(link, role, self._stance(role))
            self._remember(link)

    def _is_worked_out(self, definition: Link) -> bool:
        """The mean of a variable that has a formula is computed, and not defined."""
        head, *arguments = definition.sides[0].parts or definition.sides
        names = set[str]().union(*map(names_in, arguments))
        is_call = definition.sides[0].kind == "product" and is_mean(head)
        return is_call and any(map(self.listener.context.definition, names))

    def _repeated(self, link: Link, values: tuple[Fact, ...], role: Role, again: bool) -> None:
        """A left side that has a value is being rewritten, or else defined anew."""
        assert link.left and link.right
        links = [Link("=", value.link.right, link.right, (), link.start) for value in values[::-1]]
        if self._names_a_part(links[0]):
            self._remember(link)
            return
        stance = Stance.CHAINED if again and role is not Role.IMPOSED else self._stance(role)
        may_differ = self.lead.changes_the_subject or self.lead.supposes or self.lists_cases
        if not again and (may_differ or (head_of(link.left) and role is not Role.DERIVED)):
            stance = Stance.HEDGED
        step = replace(self._step(links[0], stance, *links[1:3], link), latex=written(link))
        step = replace(step, before=values[-2].link.right if values[1:] else None, values=values)
        reason = why_unread(step)
        goes_on = again or (role is Role.DERIVED and stance is not Stance.HEDGED)
        if reason and (goes_on or not head_of(link.left) or _syntax_error(link)):
            self.unread.append((self._place(link), reason))
        holds = not (reason or goes_on) and follows(step)
        if not reason and (holds or goes_on or not (role is Role.IMPOSED or head_of(link.left))):
            self._keep(step)
        definition = self.listener.as_definition(link)
        if definition and not (holds or goes_on):
            self.listener.define(self._fact(definition))
        else:
            self._remember(link)

    def _defining(self, link: Link, definition: Link, role: Role) -> None:
        """A name gets a value, which may have been solved for from an earlier equation."""
        assert link.left
        name = head_of(definition.left)
        step = self._step(link, self._stance(role))
        solved = [fact for fact in step.facts if name in fact.names and _is_equation(fact)]
        repeats = any(fact.says(link) for fact in solved)
        if solved and not repeats and not why_unread(step):
            in_turn = name in self.thread.equation and role is not Role.IMPOSED
            if follows(step) or (
                in_turn and (role is Role.DERIVED or self.heads != {link.left.key})
            ):
                self._keep(step)
        self.thread.equation = set()
        if reason := _syntax_error(link):
            self.unread.append((self._place(link), reason))
            self.listener.discuss(*link.sides)
        if not (repeats and any(f.says(link) and f.kind is Kind.DEFINITION for f in solved)):
            self.listener.define(self._fact(definition))

    def _equation(self, link: Link, role: Role, stance: Stance) -> None:
        """A relation that defines nothing is a step, unless it is imposed."""
        step, fact = self._step(link, stance), self._fact(link, Kind.EQUATION)
        if reason := why_unread(step):
            self.unread.append((self._place(link), reason))
            self.listener.discuss(*link.sides)
            self.listener.context.add(replace(fact, kind=Kind.PRINTED, depth=self.listener.depth))
            return
        if any(f.says(link) and f.kind not in (Kind.PRINTED, Kind.DOUBT) for f in step.facts):
            return
        holds = follows(step)
        constraint = any(map(is_constant, link.sides)) or any(map(head_of, link.sides))
        continues = bool(self.thread.equation & fact.names)
        imposed = role in (Role.IMPOSED, Role.DEFINED)
        imposed |= role is Role.UNKNOWN and constraint and not continues
        if holds is not False and not (holds is None and imposed):
            self._keep(step)
        elif imposed:
            self.listener.impose(fact, lasts=not self.lead.supposes)
        else:
            self._keep(step)
            self.listener.context.add(replace(fact, kind=Kind.PRINTED, depth=self.listener.depth))
        self.thread.equation = set(fact.names)

    def _later(self, link: Link, role: Role) -> None:
        """A link inside a chain is a step, unless it names the chain's value or sets it to 0."""
        assert link.left and link.right
        head, listener = self.thread.head, self.listener
        turned = link.relation == ":=" and link.left != self.thread.sides[-1]
        named = head_of(link.right) and head_of(link.right) not in listener.seen
        definition = listener.as_definition(
            link if turned else replace(link, left=link.right, right=link.left)
        )
        if definition and (turned or named) and not is_constant(definition.left):
            listener.define(self._fact(definition))
            return
        if is_constant(link.right) or (link.relation == ":=" and not self._names_a_part(link)):
            derived = role is Role.DERIVED and link.relation != ":="
            self._equation(link, role if derived else Role.IMPOSED, self._stance(role))
            return
        if link.relation != ":=" and not self._names_a_part(link):
            self._chained(link)
        if head and self.thread.is_equation and link.relation == "=":
            self._remember(replace(link, left=head))

    def _names_a_part(self, link: Link) -> bool:
        """Define a new name that takes the place of one part of the side before."""
        for inner in inner_links(link):
            name = name_of(inner.right)
            if name and name not in self.listener.seen and inner.left and not name_of(inner.left):
                self.listener.define(self._fact(replace(inner, left=inner.right, right=inner.left)))
                return True
        return False

    def _chained(self, link: Link) -> None:
        head, listener = self.thread.head, self.listener
        before = self.thread.sides[-2] if self.thread.sides[1:] else None
        step, last = self._step(link, Stance.CHAINED), Link("=", before, link.left)
        # If the link before failed, it would prove a return to the right value.
        facts = (f for f in step.facts if f.kind is not Kind.PRINTED or not f.says(last))
        step = replace(step, before=before, facts=tuple(facts))
        defined = listener.context.definition(head_of(head))
        if defined and defined.link.left == before:
            step = replace(step, before=None)
        if reason := why_unread(step):
            self.unread.append((self._place(link), reason))
        else:
            self._keep(step)

    def _remember(self, link: Link) -> None:
        """Note the latest value of a left side. A definition takes it as its latest form."""
        assert link.left and link.right
        if link.relation not in EQUALITIES or is_constant(link.left) or is_constant(link.right):
            return
        context, fact = self.listener.context, self._fact(link, Kind.PRINTED)
        values = [value for value in context.chains.get(link.left.key, ()) if not value.says(link)]
        known = [value for value in context.chains.get(link.left.key, ()) if value.says(link)]
        kept = values if len(values) < MAX_VALUES else values[:1] + values[2:]
        context.chains[link.left.key] = (*kept, known[0] if known else fact)
        self._rewrite_definition(replace(fact, kind=Kind.DEFINITION))

    def _rewrite_definition(self, fact: Fact) -> None:
        """A definition keeps its first form that is algebra, and notes its latest."""
        link, context = fact.link, self.listener.context
        name = head_of(link.left)
        old = context.definition(name)
        if not (name and old and old.link.right and link.right) or old.link.left != link.left:
            return
        if has_density(link.sides[0]) or context.depends_on(link.right, name):
            return
        facts = settled(self._step(link, Stance.HEDGED), deep=False)
        if is_algebra(link.right, facts):
            latest = None if old.says(link) else fact
            new = replace(old, latest=latest) if is_algebra(old.link.right, facts) else fact
            context.about[name] = tuple(new if f is old else f for f in context.about[name])

    def _keep(self, step: Step) -> None:
        if self.steps and self.steps[-1].link.right == step.link.left:
            self.steps[-1] = replace(self.steps[-1], after=step.link.right)
        self.steps.append(step)

    def _stance(self, role: Role) -> Stance:
        if role is Role.DERIVED:
            return Stance.DERIVED
        return Stance.UNCLEAR if role is Role.UNKNOWN else Stance.HEDGED

    def _step(self, link: Link, stance: Stance, *variants: Link) -> Step:
        listener, sides = self.listener, [s for each in (link, *variants) for s in each.sides]
        names = set[str]().union(*map(names_in, sides))
        facts = listener.context.bearing_on(names)
        cases = [fact for fact in listener.special_cases if fact.names & names]
        trees = sides + [s for f in facts if f.kind is Kind.DEFINITION for s in f.link.sides]
        letters = {part.plain for tree in trees for part in walk(tree) if part.kind == "letter"}
        return Step(
            self._place(link),
            written(link),
            replace(link, relation="=") if link.relation == ":=" else link,
            (*cases, *facts, *listener.guesses(trees)),
            Stance.HEDGED if self.hedged else stance,
            variants,
            lookalikes=listener.context.defined_like(letters, names),
            block=listener.block,
            macros=listener.macros,
            matrices=frozenset(listener.matrices.intersection(names.union(*map(names_in, trees)))),
            discussed=bool(letters & listener.discussed) or self.lead.gives_a_reason,
            explained=self.explained,
            unsymmetric=frozenset(listener.unsymmetric & names),
            label=_at(self.display.labels, link.start),
            number=_at(self.display.numbers, link.start),
        )

    def _fact(self, link: Link, kind: Kind = Kind.DEFINITION) -> Fact:
        return self.listener.fact(link, kind, self._place(link), lasts=not self.lead.supposes)

    def _place(self, link: Link) -> Location:
        return self.display.location.below(self.display.latex, link.start)


def has_derivative(side: Syntax) -> bool:
    return any(part.kind == "operator" for part in walk(side))


def _is_equation(fact: Fact) -> bool:
    return fact.kind is not Kind.DOUBT and fact.link.relation in EQUALITIES


def _syntax_error(link: Link) -> str:
    unread = [part for part in map(bare, link.sides) if part.kind == "unread" and part.error]
    return unread[0].error.message if unread and unread[0].error else ""


def _at(marks: tuple[tuple[int, str], ...], offset: int) -> str:
    """The label or number of the row at an offset, or else the next one, or else the last."""
    before = [text for start, text in marks if start <= offset]
    return before[-1] if before else marks[0][1] if marks else ""
