"""What a claim and its hypotheses say about their names, before any formula is read."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from verify.read.latex.ellipses import is_dots
from verify.read.latex.names import INDEX_LETTERS, is_index, stem_and_indices, without_powers
from verify.read.latex.syntax import (
    TRANSPOSES,
    Link,
    Syntax,
    bare,
    free_letters,
    items,
    letter_of,
    name_of,
    names_in,
    walk,
    without_fonts,
)

MAX_PARTS = 10_000
CURVATURES = "convex", "strongly convex", "smooth"
INCREMENTS = "d", r"\delta", r"\Delta"
CONSTANTS = "I", "0", "1"
_COUNTING = frozenset("ijklmnpdtNMKD")  # the letters that are whole numbers in an exponent


class Function(NamedTuple):
    parameters: tuple[Syntax, ...]
    body: Syntax
    link: Link | None
    """The hypothesis that says this and nothing more."""


def as_call(tree: Syntax) -> Syntax:
    """A side such as `J(\\theta)` or `\\nabla f(x)`, as a head and its brackets."""
    *head, last = tree.parts or [tree]
    if tree.kind != "product" or last.kind != "group" or last.text not in "([":
        return tree
    if not all(part.kind == "operator" or name_of(part) or is_primed(part) for part in head):
        return tree
    return tree.made("call", head[0] if len(head) == 1 else tree.made("product", *head), last)


def is_primed(tree: Syntax) -> bool:
    base, scripts = without_powers(tree)
    return bool(name_of(base) and scripts) and all(script.key == "'" for script in scripts)


def counting_range(link: Link) -> tuple[Syntax, Syntax, Syntax] | None:
    """The index and the ends in `i = 1, \\dots, n` or `i \\in \\{1, \\dots, n\\}`."""
    if not (link.left and link.right and link.left.kind == "letter"):
        return None
    values = link.right.parts[0] if link.right.text == r"\{" else link.right
    if values.kind == "list" and len(values.parts) > 2 and is_dots(values.parts[-2]):
        first, last = values.parts[0], values.parts[-1]
        steady = len(values.parts) == 3 or (first.key, values.parts[1].key) in (
            ("0", "1"),
            ("1", "2"),
        )
        return (link.left, first, last) if steady and first.kind == "number" else None
    return None


class Glossary:
    def __init__(self, claims: Sequence[Link], given: Sequence[Link]) -> None:
        self.links, self.claim_count = [*claims, *given], len(claims)
        self._stems_found: dict[str, tuple[str, list[Syntax]]] = {}
        self.trees = [tree for link in self.links for side in link.sides for tree in walk(side)]
        if len(self.trees) > MAX_PARTS:
            raise self.trees[0].unreadable(f"the formulas have more than {MAX_PARTS:,} parts")
        products = (tree.parts for tree in self.trees if tree.kind == "product")
        self.neighbours = [pair for factors in products for pair in pairwise(factors)]
        """Each two factors that stand side by side."""
        self.ranges = [tree for tree in self.trees if tree.kind == "range"]
        self.counters = {r[0].plain: r for link in given if (r := counting_range(link))}
        self.bound = {tree.parts[1].plain for tree in self.ranges} | set(self.counters)
        """The letters that are the index of some range."""
        self.letters = self.bound | INDEX_LETTERS | self._range_ends()
        """The letters of which an index may be made."""
        self.names = {name for link in self.links for s in link.sides for name in names_in(s)}
        self.declared: dict[str, Syntax] = {}
        """The set that each name lies in, by its key and by its stem."""
        self.atoms: set[str] = set()
        """The keys of what is one symbol, whatever it looks like."""
        self.definitions: dict[str, Syntax] = {}
        self.functions: dict[str, Function] = {}
        """By the key of the head. A family that a formula defines is one too, by its stem."""
        self.unknown_functions = {
            link.left.key for link in given if link.left and link.relation in (*CURVATURES, ":")
        }
        for link in sorted(given, key=lambda link: not name_of(link.left)):
            if link.relation == "in" and link.left and link.right and not counting_range(link):
                self._declare(link.left, link.right)
        stems = map(self.stem_and_indices, filter(self._may_be_name, self.trees))
        self.families = {
            stem for stem, indices in stems if any(free_letters(i) & self.bound for i in indices)
        }
        for link in given:
            if link.relation in ("=", ":=") and link.left and link.right:
                self._define(link.left, link.right, link)
        self.sizes = set(self._sizes())
        for link in self.links:
            self._define_diagonals(link)

    def stem_and_indices(self, name: Syntax) -> tuple[str, list[Syntax]]:
        if name.key not in self._stems_found:
            self._stems_found[name.key] = stem_and_indices(name, self.letters)
        return self._stems_found[name.key]

    def set_of(self, name: Syntax) -> Syntax | None:
        """The set that is declared for the name, or for another of its family."""
        return self.declared.get(name.key) or self.declared.get(self.stem_and_indices(name)[0])

    def knows(self, name: Syntax) -> bool:
        return name.key in self.atoms or bool(self.set_of(name))

    def has_formula(self, name: Syntax) -> bool:
        return name.key in self.definitions or name.key in self.functions

    def is_spent(self, link: Link) -> bool:
        """Whether all that a hypothesis says is used where its name is read."""
        if link.relation == "in":
            return bool(link.left and self.declared.get(as_call(link.left).key) == link.right)
        return any(function.link is link for function in self.functions.values())

    def _may_be_name(self, tree: Syntax) -> bool:
        """Whether the tree could be a name. `x^k` and `X'` could, but not `A^2`."""
        if tree.kind != "sup":
            return bool(name_of(tree))
        script = tree.parts[1]
        acts = script.kind in ("number", "minus", "frac", "infix") or script.plain in (
            "T",
            r"\top",
            "H",
        )
        return not acts and script.plain != "(-1)" and self._may_be_name(tree.parts[0])

    def _declare(self, left: Syntax, right: Syntax) -> None:
        left = as_call(left)
        if left.kind == "product":  # dx is a name, and Ax is not if A is one
            first = left.parts[0]
            known = first.plain not in INCREMENTS and first.key in self.declared
            if known or not all(map(name_of, left.parts)):
                return
        elif not (self._may_be_name(left) or left.kind in ("call", "derivative")):
            return
        self.declared.setdefault(left.key, right)
        self.declared.setdefault(self.stem_and_indices(left)[0], right)
        self.atoms.add(left.key)

    def _define(self, left: Syntax, right: Syntax, link: Link) -> None:
        left = as_call(left)
        if counting_range(link) or letter_of(left).plain in CONSTANTS:
            return
        inside = names_in(right) if name_of(left) else {tree.key for tree in walk(right)}
        if left.key in inside:
            return
        stem, indices = self.stem_and_indices(left)
        if self._is_entry(left):
            return
        if left.kind == "call":
            self._define_call(left, right, link)
        elif stem in self.families and any(free_letters(index) & self.letters for index in indices):
            recursive = any(self.stem_and_indices(tree)[0] == stem for tree in walk(right))
            general = all(index.plain in self.letters - self._range_ends() for index in indices)
            if general and not recursive:
                self.functions.setdefault(stem, Function(tuple(indices), right, link))
        elif self._may_be_name(left) and (left.key in self.atoms or not is_primed(left)):
            self.definitions.setdefault(left.key, right)
            self.atoms |= {left.key} if name_of(left) else set()
            self._define_parts(left, right, link)
        elif left.kind in ("function", "derivative", "sub") or left.key in self.atoms:
            self.definitions.setdefault(left.key, right)

    def _is_entry(self, name: Syntax) -> bool:
        """Whether this is the A_{ij} or a_{ij} of a matrix A, or the x_i of a vector x."""
        if name.kind != "sub" or name.parts[1].plain not in ("i", "j", "ij", "i,j", "ji"):
            return False
        base, space = name.parts[0].plain, self.set_of(name)
        wholes = (base, base.upper()) if name.parts[1].parts else (base,)
        is_scalar = not (space and space.kind == "sup")
        return is_scalar and any(without_fonts(key) in wholes for key in self.names)

    def _define_call(self, call: Syntax, body: Syntax, link: Link) -> None:
        head, arguments = call.parts[0], _arguments(call.parts[1])
        factors = head.parts if head.kind == "product" else (head,)
        if len(factors) > 1 and factors[0].kind != "operator" and any(map(self.knows, factors)):
            return
        inside = names_in(body) | free_letters(body)
        plain = all(name_of(x) and x.key not in self.definitions for x in arguments)
        general = plain and len(set(arguments)) == len(arguments) and head.key not in names_in(body)
        is_own = (
            head.key.startswith("E")
            and all(x.key in inside for x in arguments)
            and "E" not in inside
        )
        if (is_mean(head) and not is_own) or (
            factors[0].kind == "operator" and factors[-1].key in self.functions
        ):
            self.definitions.setdefault(call.key, body)
        elif general and head.key not in self.functions and not self._is_one_point(call, body):
            self.functions[head.key] = Function(arguments, body, link)
        elif head.key not in self.functions and not self.knows(head):
            self.definitions.setdefault(call.key, body)

    def _is_one_point(self, call: Syntax, body: Syntax) -> bool:
        """Whether f(x) = ... speaks of one point only, as f(x^*) = 0 and f(x) = c do."""
        arguments = _arguments(call.parts[1])
        if any(x.kind == "sup" for x in arguments) or call.parts[0].key in self.definitions:
            return True
        if call.parts[0].key.startswith((r"\dot", r"\ddot")) and call.parts[1].key == "(t)":
            return True  # an ODE, which is a hypothesis on the path under the dot
        inside = names_in(body) | free_letters(body)
        return all(x.key not in inside for x in arguments)

    def _define_parts(self, whole: Syntax, right: Syntax, link: Link) -> None:
        """X = [x_1, ..., x_n] says what each x_i is."""
        run, outer = without_powers(bare(right))
        run = bare(run)
        if run.kind != "range" or run.text not in ("row", "column") or len(run.parts) < 4:
            return
        item, inner = without_powers(run.parts[0])
        stem, indices = self.stem_and_indices(item)
        if indices != [run.parts[1]] or run.parts[2].key != "1":
            return
        if all(script.plain in TRANSPOSES for script in (*outer, *inner)):
            side = ("row", "column")[(run.text == "row") != len(outer) % 2]
            part = whole.made("part", whole, *indices, run.parts[3], text=side)
            turns = [*outer, *inner]
            body = part.made("sup", part, turns[0]) if len(turns) % 2 else part
            self.functions.setdefault(stem, Function(tuple(indices), body, link))

    def _define_diagonals(self, link: Link) -> None:
        """The numbers in diag(s_1, ..., s_n) are the entries of a vector, which proofs prefer."""
        calls = (t for side in link.sides for t in walk(side) if t.text == "diag" and t.parts)
        for run in (bare(call.parts[0]) for call in calls):
            if run.kind != "range" or len(run.parts) < 4 or run.parts[2].key != "1":
                continue
            item, index, _, last = run.parts
            for name in (t for t in walk(item) if t.kind == "sub" and t.parts[1] == index):
                stem, base = self.stem_and_indices(name)[0], name.parts[0]
                if base.key not in self.names and stem not in self.functions:
                    vector = base.made("letter", text=f"{base.key}_{{1:{last.key}}}")
                    entry = base.made("part", vector, index, last, text="entry")
                    self.functions[stem] = Function((index,), entry, None)

    def _range_ends(self) -> set[str]:
        ends = [end for tree in self.ranges for end in tree.parts[2:]]
        ends += [end for _, *both in self.counters.values() for end in both]
        return {name for end in ends for name in names_in(end)} - self.bound

    def _sizes(self) -> Iterator[str]:
        """The keys of the names that stand for positive integers."""
        yield from self._range_ends()
        for name, space in self.declared.items():
            if letter_of(space).key == r"\mathbb{N}" or space.key.startswith(r"\mathbb{Z}_"):
                yield name
        for link in (link for link in self.links if link.relation in ("in", ":", "to")):
            if link.right and link.right.kind == "sup":
                yield from names_in(link.right.parts[1])
        variables = {x.key for tree in self.trees if tree.kind == "operator" for x in tree.parts}
        for tree in self.trees:
            if tree.kind == "sub" and tree.parts[0].plain in CONSTANTS:
                yield from names_in(tree.parts[1]) - self.atoms
            elif tree.kind == "sup" and tree.parts[0].plain != "e" and not name_of(tree):
                yield from (names_in(tree.parts[1]) & _COUNTING) - variables - self.atoms
            elif tree.kind == "sub" and (indices := self.stem_and_indices(tree)[1]):
                counted = {x for index in indices if is_index(index) for x in free_letters(index)}
                yield from counted - variables - self.atoms - self.bound
        yield from {"n", "N"} & self.names - self.atoms - self._matrices()

    def _matrices(self) -> set[str]:
        return {
            t.parts[0].key for t in self.trees if t.kind == "sup" and t.parts[1].plain in TRANSPOSES
        }


def _arguments(group: Syntax) -> tuple[Syntax, ...]:
    return tuple(argument for item in items(group) for argument in items(item))


def is_mean(head: Syntax) -> bool:
    """Whether the head is the E of an expectation, in any font and with any subscript."""
    return (head.parts[0] if head.kind == "sub" else head).plain == "E"
