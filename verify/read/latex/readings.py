"""The plausible readings of links under hypotheses, each as a `Proposition`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from verify.language import build as b
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.indices import free_names, over
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import ONE
from verify.language.storage import check_size
from verify.read.ambiguities import refuse_ambiguities, why_not_refuted
from verify.read.latex.choices import MAX_RUNS, Budget, Choices, Search
from verify.read.latex.conventions import held_fixed, implicit_sums, other_meanings
from verify.read.latex.ellipses import with_ranges
from verify.read.latex.glossary import counting_range
from verify.read.latex.names import INDEX_LETTERS, plain_name
from verify.read.latex.open_sizes import settle
from verify.read.latex.processes import Processes
from verify.read.latex.ranges import ends
from verify.read.latex.reader import Reader
from verify.read.latex.recurrences import Recurrences
from verify.read.latex.shapes import Misfit
from verify.read.latex.statements import statement
from verify.read.latex.syntax import Link, Syntax, free_letters, name_of, names_in, walk
from verify.read.latex.terms import READERS
from verify.read.latex.tokens import Unreadable
from verify.read.latex.unknowns import functions_are_settled, needs_two_moments_only


@dataclass(frozen=True)
class Reading:
    proposition: Proposition
    conclusions: tuple[Node, ...]
    """One statement for each link."""
    hypotheses: tuple[tuple[Link, Node], ...]
    """Each hypothesis of the proposition, after the given link that it came from."""
    used: tuple[Link, ...]
    """The given definitions of functions and families, whose formulas were put in."""
    spellings: dict[Node, Syntax]
    """Each symbol, with the place where the author wrote it."""
    shapes: dict[str, str]
    """The shape of each symbol for which none was stated."""
    opaque: tuple[Syntax, ...]
    """The formulas that were read as one unknown each."""
    notes: tuple[str, ...]
    """How each ambiguity was settled."""
    named_sizes: bool
    """Whether it takes a letter such as n for the side of a matrix, though nothing says so."""
    doubt: str
    """Why a counterexample would not show that the author is wrong, if there is a reason."""
    strained: str
    """Why a proof would not show that the formula is right as printed, if there is a reason."""


def readings(
    links: Sequence[Link] | Link, given: Sequence[Link] = (), max_runs: int = MAX_RUNS
) -> list[Reading]:
    """The readings of the links together, likeliest first. Raises `Unreadable` if there is none.

    A hypothesis that cannot be read is left out, which leaves a proof sound and is a `doubt`.
    """
    links = [
        link.with_sides(with_ranges) for link in ([links] if isinstance(links, Link) else links)
    ]
    origins = {link.with_sides(with_ranges): link for link in given}
    recurrences = Recurrences(links, list(origins))
    origins |= {new: origins[old] for new, old in recurrences.instances()}
    origins = {link: old for link, old in origins.items() if link not in recurrences.replaced}
    doubts: list[str] = []
    budget = Budget()
    try:
        while True:
            run = _Run(links, origins, budget)
            search = Search(run, budget, max_runs)
            if search.found:
                break
            if (culprit := run.culprits.get(id(search.errors[0]))) is None or budget.left < 0:
                raise run.failure(search, is_doubtful=bool(doubts))
            doubts.append(f"a hypothesis was not read: {search.errors[0]}")
            del origins[culprit]
    except RecursionError:
        raise Unreadable("a formula is nested too deeply") from None
    doubts += [recurrences.doubt(), *other_meanings(run.names)]
    fixed = next(held_fixed(run.names), "")
    doubts += ["there are too many readings to try"] * (not search.is_complete)
    doubts += [f"another reading failed: {e}" for e in search.errors if not isinstance(e, Misfit)]
    rare = [", ".join(choices.notes("unlikely", departures=True)) for choices, _ in search.found]
    found: dict[Proposition, Reading] = {}
    for (_, reading), unlikely in zip(search.found, rare, strict=True):
        strained = reading.strained or ("" if all(rare) or not unlikely else f"it takes {unlikely}")
        doubt = next(filter(None, [reading.doubt, *doubts]), "")
        reading = replace(reading, strained=strained or fixed, doubt=doubt)
        found.setdefault(reading.proposition, reading)
    return sorted(found.values(), key=lambda reading: bool(reading.strained))


class _Run:
    """Reads the links and their hypotheses under one set of choices."""

    def __init__(self, links: list[Link], origins: dict[Link, Link], budget: Budget) -> None:
        self.links, self.origins, self.budget = links, origins, budget
        self.names = Processes(links, list(origins))
        self.culprits: dict[int, Link] = {}
        """The hypothesis that raised each error, by the error's identity."""
        self.guessed: set[str] = set()
        """The names whose meaning the likeliest reading had to guess."""

    def __call__(self, choices: Choices) -> Reading:
        read = Reader(READERS, self.names, choices, self.budget)
        hypotheses = self._hypotheses(read)
        try:
            conclusions = [self._statement(read, link, as_claim=True) for link in self.links]
        finally:
            if not choices.taken:
                self.guessed = read.guessed.union(*map(names_in, read.unknown.values()))
        trees = [*conclusions, *(tree for _, tree in hypotheses)]
        named_sizes = settle(read, trees)
        conclusions = [_finished(read, tree) for tree in conclusions]
        hypotheses = [(link, _finished(read, tree)) for link, tree in hypotheses]
        hypotheses = [
            (k, h) for k, h in hypotheses if h.op != "equal" or h.args[0] is not h.args[1]
        ]
        proposition = Proposition(
            b.all_of(conclusions), tuple(dict.fromkeys(h for _, h in hypotheses))
        )
        try:
            check_size(*proposition.statements)
            proposition.check_shapes()
            refuse_ambiguities(proposition)
            doubt = next(iter(read.doubts), "") or why_not_refuted(proposition)
        except (ShapeMismatch, Unsupported) as error:
            raise Unreadable(str(error)) from None
        present = set(subtrees(*proposition.statements))
        symbols = {read.shapes(node): name for name, node in read.symbols.values()}
        symbols = {
            node: name for node, name in symbols.items() if node in present or node.op == "member"
        }
        steady = [x.written for node, x in symbols.items() if node.op == "symbol"]
        constants = [f"{', '.join(steady)} as constant"] if steady and self.names.paths[0] else []
        used = (self.names.functions[key].link for key in sorted(read.used))
        return Reading(
            proposition,
            tuple(conclusions),
            tuple(hypotheses),
            tuple(self.origins[link] for link in used if link),
            symbols,
            {
                _label(node): _shape_in_words(node)
                for node, x in symbols.items()
                if not self.names.set_of(x)
            },
            tuple(read.unknown.values()),
            (*choices.notes("either"), *choices.notes("unlikely", departures=True), *constants),
            named_sizes,
            doubt
            or _unrelated_parts(symbols, self.names)
            or next(self._doubts(read, proposition), ""),
            read.strain,
        )

    def _doubts(self, read: Reader, claim: Proposition) -> Iterator[str]:
        if read.undefined and not functions_are_settled(claim):
            yield f"the function {read.undefined[0].written} is not defined"
        for letter, size in read.identities.items():
            if read.shapes.size(size) == ONE and not self.names.knows(letter):
                yield f"{letter.written} may be a number, and no identity matrix"
        laws = [link.left for link in self.origins if link.relation == "sim" and link.left]
        if laws and not needs_two_moments_only(claim):
            yield f"only the mean and the covariance of {laws[0].written} were used"
        moments = [names_in(link.left) for link in self.origins if link.relation == "="]
        for x, y in combinations(laws, 2):
            if not any(names_in(x) | names_in(y) <= names for names in moments):
                yield f"{x.written} and {y.written} may be independent"
        if free := _entry_indices(*claim.hypotheses):
            yield f"a hypothesis may hold for every {min(free)}"
        yield from implicit_sums(self.links, _entry_indices(claim.conclusion))

    def _hypotheses(self, read: Reader) -> list[tuple[Link, Node]]:
        sizes = [link for link in self.origins if _name_size(read, link)]
        found = []
        for link, origin in self.origins.items():
            try:
                if link in sizes or counting_range(link) or link.relation in (":", "to"):
                    continue
                if link.relation == "in" and link.left and link.right:
                    plain = (
                        link.right.kind != "group"
                        and "_" not in link.right.key
                        and "+" not in link.right.key
                    )
                    if (
                        self.names.is_spent(link)
                        and plain
                        and link.right.plain.startswith(("R", "C"))
                    ):
                        read.shape_in(link.right)
                        continue
                elif self.names.is_spent(link):
                    continue
                if any(r"\infty" in side.key for side in link.sides if link.relation != "in"):
                    self._require_definition(link)
                found += [(origin, part) for part in b.conjuncts(self._statement(read, link))]
            except Unreadable as error:
                self.culprits[id(error)] = link
                raise
        return found

    def _require_definition(self, link: Link) -> None:
        """Any other hypothesis would say more of a finite sum than it does of the infinite one."""
        sums = (t for side in link.sides for t in walk(side) if t.kind == "range")
        infinite = next((t for t in sums if t.parts[-1].key == r"\infty"), None)
        if infinite and self.names.definitions.get(link.sides[0].key) != link.right:
            raise infinite.unreadable("an infinite sum is read in a definition only")

    def _statement(self, read: Reader, link: Link, as_claim: bool = False) -> Node:
        """The link, for each value of any index that it leaves free."""
        free = set().union(*map(free_letters, link.sides)) & self.names.bound
        ranges = {}
        for index in sorted(free - self.names.atoms):
            written = [r.parts[2:] for r in self.names.ranges if r.parts[1].key == index]
            if index in self.names.counters or not as_claim:
                ranges[index] = ends(
                    read, index, () if index in self.names.counters else written[0]
                )
                if len(set(written)) > 1 and not as_claim:
                    read.doubts.append(f"the range of {index} in a hypothesis is not stated")
        read.indices = ranges
        try:
            tree = statement(read, link)
        except (ShapeMismatch, Unsupported) as error:
            raise (
                error if isinstance(error, Unreadable) else link.sides[0].unreadable(str(error))
            ) from None
        read.indices = {}
        for index, (first, last) in ranges.items():
            if (name := plain_name(index)) in free_names(tree):
                tree = b.all_of(
                    over("for_all", name, first, last, part) for part in b.conjuncts(tree)
                )
        return tree

    def failure(self, search: Search[Reading], is_doubtful: bool) -> Unreadable:
        """The error of the likeliest reading."""
        error = search.errors[0]
        if isinstance(error, Misfit):
            misfits = all(isinstance(other, Misfit) for other in search.errors)
            error.is_certain &= (
                misfits and search.is_complete and not (is_doubtful or self.guessed & error.names)
            )
            with suppress(Unsupported, ShapeMismatch):
                read = Reader(READERS, self.names, Choices({}), self.budget)
                self._hypotheses(read)
                read.misfits = {}
                tree = b.all_of([self._statement(read, link, as_claim=True) for link in self.links])
                for stand_in, part in reversed(read.misfits.items()):
                    tree = read.shapes(tree).replace({read.shapes(stand_in): part})
                settle(read, [tree], may_choose=False)
                error.conclusion = read.shapes(tree)
        return error


def _name_size(read: Reader, link: Link) -> bool:
    """Take an equation such as m = n + 1 as a name for a size, so that shapes fit."""
    if link.relation not in ("=", ":=") or not (link.left and link.right and name_of(link.left)):
        return False
    old, new = read.size(link.left), read.size(link.right)
    if (
        old is None
        or new is None
        or not new.at_least(1)
        or old.names != [str(old)]
        or str(old) in new.names
    ):
        return False
    read.shapes.values[str(old)] = new
    read.sizes[link.left.key] = new
    return True


def _finished(read: Reader, tree: Node) -> Node:
    return read.shapes(tree).replace({b.zeros(1, 1): b.number(0)})


def _label(symbol: Node) -> str:
    return str((symbol.args[0] if symbol.op == "complex" else symbol).args[0])


def _shape_in_words(symbol: Node) -> str:
    shape = "scalar" if symbol.is_scalar else f"{symbol.rows} x {symbol.cols}"
    return f"random {shape}" if symbol.op == "random" else shape


def _entry_indices(*statements: Node) -> set[str]:
    slots = (node for node in subtrees(*statements) if node.op == "slot")
    return {name for slot in slots for name in slot.args[1].names} & INDEX_LETTERS


def _unrelated_parts(symbols: dict[Node, Syntax], names: Processes) -> str:
    """Rows x_i beside a matrix X, with nothing that says how they are related."""
    wholes = {name.plain.lower() for node, name in symbols.items() if not node.is_scalar}
    for node, name in symbols.items():
        indexed = node.op == "member" or (
            name.kind == "sub" and name.parts[1].plain in ("i", "j", "ij")
        )
        if (
            indexed
            and name.parts
            and name.parts[0].plain.lower() in wholes
            and not names.knows(name.parts[0])
        ):
            return f"{name.written} may be a part of a matrix beside it"
    return ""
