"""The plausible readings of links under hypotheses, each as a `Proposition`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from verify.language import build as b
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.indices import free_names, over
from verify.language.node import NAMED, Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import ONE, Size
from verify.language.storage import check_size
from verify.read.ambiguities import refuse_ambiguities, why_not_refuted
from verify.read.latex.choices import Choices, Search
from verify.read.latex.ellipses import with_ranges
from verify.read.latex.glossary import counting_range
from verify.read.latex.names import plain_name
from verify.read.latex.reader import Reader
from verify.read.latex.recurrences import Recurrences
from verify.read.latex.shapes import Misfit, is_open
from verify.read.latex.statements import statement
from verify.read.latex.syntax import Link, Syntax, free_letters, name_of, names_in
from verify.read.latex.terms import READERS, ends
from verify.read.latex.tokens import Unreadable
from verify.read.latex.usage import Usage

_SIZE_NAMES = "nmpqrd"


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
    doubt: str
    """Why a counterexample would not show that the author is wrong, if there is a reason."""
    strained: str
    """Why a proof would not show that the formula is right as printed, if there is a reason."""


class _InHypothesis(Exception):
    """Marks the hypothesis at which a reading failed."""


def readings(links: Sequence[Link] | Link, given: Sequence[Link] = ()) -> list[Reading]:
    """The readings of the links together, likeliest first. Raises `Unreadable` if there is none.

    A hypothesis that cannot be read is left out, which leaves a proof sound and is a `doubt`.
    """
    links = [
        link.with_sides(with_ranges) for link in ([links] if isinstance(links, Link) else links)
    ]
    origins = {link.with_sides(with_ranges): link for link in given}
    recurrences = Recurrences(links, list(origins))
    origins |= {new: origins[old] for new, old in recurrences.instances()}
    doubts = []
    try:
        while True:
            run = _Run(links, origins)
            search = Search(run)
            if search.found:
                break
            if (culprit := run.culprits.get(id(search.errors[0]))) is None:
                raise run.failure(search, is_doubtful=bool(doubts))
            doubts.append(f"a hypothesis was not read: {search.errors[0]}")
            del origins[culprit]
    except RecursionError:
        raise Unreadable("a formula is nested too deeply") from None
    doubts.append(recurrences.doubt())
    doubts += ["there are too many readings to try"] * (not search.is_complete)
    doubts += [f"another reading failed: {e}" for e in search.errors if not isinstance(e, Misfit)]
    rare = [", ".join(choices.notes("unlikely", departures=True)) for choices, _ in search.found]
    found = {}
    for (_, reading), unlikely in zip(search.found, rare, strict=True):
        strained = reading.strained or ("" if all(rare) or not unlikely else f"it takes {unlikely}")
        doubt = next(filter(None, [reading.doubt, *doubts]), "")
        found.setdefault(reading.proposition, replace(reading, strained=strained, doubt=doubt))
    return sorted(found.values(), key=lambda reading: bool(reading.strained))


class _Run:
    """Reads the links and their hypotheses under one set of choices."""

    def __init__(self, links: list[Link], origins: dict[Link, Link]) -> None:
        self.links, self.origins = links, origins
        self.names = Usage(links, list(origins))
        self.culprits: dict[int, Link] = {}
        """The hypothesis that raised each error, by the error's identity."""
        self.guessed: set[str] = set()
        """The names whose meaning the likeliest reading had to guess."""

    def __call__(self, choices: Choices) -> Reading:
        read = Reader(READERS, self.names, choices)
        hypotheses = self._hypotheses(read)
        try:
            conclusions = [self._statement(read, link, as_claim=True) for link in self.links]
        finally:
            if not choices.taken:
                self.guessed = read.guessed.union(*map(names_in, read.unknown.values()))
        trees = [*conclusions, *(tree for _, tree in hypotheses)]
        _settle(read, trees)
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
        return Reading(
            proposition,
            tuple(conclusions),
            tuple(hypotheses),
            tuple(self.origins[self.names.functions[key].link] for key in sorted(read.used)),
            symbols,
            {
                _label(node): _shape_in_words(node)
                for node, x in symbols.items()
                if not self.names.set_of(x)
            },
            tuple(read.unknown.values()),
            choices.notes("either") + choices.notes("unlikely", departures=True),
            doubt or _unrelated_parts(symbols, self.names),
            read.strain,
        )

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
                    if self.names.is_spent(link) and plain and link.right.plain[0] in "RC":
                        read.shape_in(link.right)
                        continue
                elif self.names.is_spent(link):
                    continue
                found += [(origin, part) for part in b.conjuncts(self._statement(read, link))]
            except Unreadable as error:
                self.culprits[id(error)] = link
                raise
        return found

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
                read = Reader(READERS, self.names, Choices({}))
                self._hypotheses(read)
                read.misfits = {}
                tree = b.all_of([self._statement(read, link, as_claim=True) for link in self.links])
                for stand_in, part in reversed(read.misfits.items()):
                    tree = read.shapes(tree).replace({read.shapes(stand_in): part})
                _settle(read, [tree], may_choose=False)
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


def _settle(read: Reader, trees: list[Node], may_choose: bool = True) -> None:
    """Give a name to each size that is still unknown."""
    shapes = read.shapes

    def unknown(nodes: Iterator[Node] | list[Node]) -> list[str]:
        sizes = (arg for node in nodes for arg in shapes(node).args if isinstance(arg, Size))
        return list(dict.fromkeys(x for size in sizes for x in size.names if x.startswith("?")))

    trees = list(map(shapes, trees))
    nodes = list(subtrees(*trees))
    symbols = [node for node in nodes if node.op in NAMED]
    sides = dict.fromkeys(
        side for node in symbols for side in node.args[-3:] if isinstance(side, Size)
    )
    taken = {plain_name(key) for key in read.names.names | read.names.sizes | read.names.bound}
    fresh = (x for x in (*_SIZE_NAMES, *(f"n_{k}" for k in range(1, 10_000))) if x not in taken)
    stated = {name for side in sides for name in side.names}
    counts = sorted(
        {
            x
            for node in nodes
            if node.op in ("size", "power", "identity")
            for x in node.args[-1].names
            if x in list("nmpdNMD")
        }
        - stated
    )
    for name in unknown(symbols):
        free = [x for x in counts if Size.of(x) not in shapes.values.values()] if may_choose else []
        own = "a size of its own"
        meaning = read.choices.either(f"size {name[1:]}", *free, own) if free else own
        shapes.values[name] = Size.of(next(fresh) if meaning == own else meaning)
    lasts = [node.args[2] for node in nodes if node.op == "sum" and not is_open(node.args[2])]
    for last in map(shapes.size, read.open_ranges.values()):
        if is_open(last):
            lasts = lasts or [Size.of(next(fresh))]
            shapes.unify(last, lasts[0])
    options = [side for side in dict.fromkeys(map(shapes.size, sides)) if side != ONE]
    for name in unknown([node for node in nodes if node.op != "zeros"]):
        options = options or [Size.of(next(fresh))]
        words = list(map(str, options))
        meaning = read.choices.either("the size of I or 1", *words) if may_choose else words[0]
        shapes.values[name] = options[words.index(meaning)]
    for name in unknown(nodes):
        shapes.values[name] = ONE


def _finished(read: Reader, tree: Node) -> Node:
    return read.shapes(tree).replace({b.zeros(1, 1): b.number(0)})


def _label(symbol: Node) -> str:
    return str((symbol.args[0] if symbol.op == "complex" else symbol).args[0])


def _shape_in_words(symbol: Node) -> str:
    shape = "scalar" if symbol.is_scalar else f"{symbol.rows} x {symbol.cols}"
    return f"random {shape}" if symbol.op == "random" else shape


def _unrelated_parts(symbols: dict[Node, Syntax], names: Usage) -> str:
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
