"""Which names depend on time, and which on chance. Authors seldom say, so their use decides."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from verify.read.latex.glossary import CONSTANTS, as_call, is_mean
from verify.read.latex.names import is_bold, is_capital, without_powers
from verify.read.latex.syntax import (
    Syntax,
    bare,
    items,
    name_of,
    names_in,
    walk,
)
from verify.read.latex.usage import Usage

DOT = r"\dot"
DOTS = {DOT: 1, r"\ddot": 2}
_CONSTANT_LETTERS = {
    *"abcABC",
    *("\\" + name for name in ("alpha", "beta", "mu", "theta", "sigma")),
}


class Processes(Usage):
    @cached_property
    def paths(self) -> tuple[Syntax | None, set[str]]:
        """The time, and the names that depend on it with no formula that says how.

        That matters only where a formula is differentiated. Elsewhere dx/dt is one more symbol.
        """
        rates = [(_head(bare(term)), by) for term, by in self._rates()]
        for time in dict.fromkeys(by for _, by in rates if self._is_scalar_variable(by)):
            terms = [term for term, by in rates if by == time]
            at_time = [head for head, after in self.neighbours if _is_called_at(after, time)]
            names = {
                x.key
                for x in (*terms, *at_time)
                if name_of(x) and not (self.has_formula(x) or without_dots(x))
            }
            formulas = [x for x in terms if not name_of(x) or self._is_worked_out(x)]
            if any(names & self.reached(x) for x in formulas) or self._constrains_rate(names):
                return time, self._with_related(names) - {time.key}
        return None, set()

    def _with_related(self, paths: set[str]) -> set[str]:
        """Beside K(t), the L of L L' = K is a path too, or else K could not change."""
        for link in self.links[self.claim_count :] * 2:
            names = set().union(*map(self.reached, link.sides))
            defined = self.definitions.get(link.sides[0].key) == link.right
            is_definition = defined or self.is_spent(link)
            has_rate = any(
                t.kind == "operator" or without_dots(t) for s in link.sides for t in walk(s)
            )
            if link.relation == "=" and names & paths and not (is_definition or has_rate):
                paths = paths | (
                    names - {*self.definitions, *self.functions, *self.sizes, *CONSTANTS}
                )
        return paths

    def moves_in_time(self, name: Syntax) -> bool:
        """Whether a name's formula depends on the time, so that it cannot be a fixed symbol."""
        time, paths = self.paths
        if time is None or name.key not in self.definitions or without_dots(name):
            return False
        return not self.reached(name).isdisjoint({time.key, *paths, *self._dotted_names})

    @cached_property
    def _dotted_names(self) -> set[str]:
        return {tree.key for tree in self.trees if without_dots(tree)}

    def _is_worked_out(self, name: Syntax) -> bool:
        """Whether the rate of a name has to come from the name's own formula."""
        return self.has_formula(name) and not self.has_formula(name.made("accent", name, text=DOT))

    def _constrains_rate(self, names: set[str]) -> bool:
        """Whether a hypothesis bears on a rate that it does not mention, as R R' = I does."""
        given = [k for k in self.links[self.claim_count :] if k.relation == "="]
        sides = [side for link in given if not name_of(link.left) for side in link.sides]
        constrained = set().union(*map(names_in, sides))
        free = self.names - constrained - self.definitions.keys()
        return any(f"{DOT}{{{name}}}" in free for name in names & constrained)

    def _is_scalar_variable(self, name: Syntax) -> bool:
        if space := self.set_of(name):
            return space.kind != "sup"
        return (
            name.kind != "sup"
            and not (is_bold(name) or is_capital(name))
            and name.key not in self._not_scalars
        )

    def _rates(self) -> Iterator[tuple[Syntax, Syntax]]:
        """Each term that is differentiated, with the variable."""
        for tree in self.trees:
            if tree.kind == "derivative" and tree.parts[0].parts:
                yield tree.parts[1], tree.parts[0].parts[0]
            elif dotted := without_dots(tree):
                yield dotted[0], tree.made("letter", text="t")
            for place, factor in enumerate(tree.parts[:-1] if tree.kind == "product" else ()):
                if factor.kind == "operator" and factor.text == r"\partial" and factor.parts:
                    rest = tree.parts[place + 1 :]
                    yield (
                        rest[0] if len(rest) == 1 else tree.made("product", *rest),
                        factor.parts[0],
                    )

    @cached_property
    def random(self) -> tuple[set[str], set[str]]:
        """The stems of all the names that may be random, and of those that have to be."""
        return self._random(fewest=False), self._random(fewest=True)

    @cached_property
    def condition(self) -> str | None:
        """What every expectation is conditional on, if they all agree. It is then held fixed."""
        means = (bare(x) for link in self.links for side in link.sides for x in self._means(side))
        found = {items(x)[-1].key if is_conditional(x) else "" for x in means}
        return found.pop() if len(found) == 1 else None

    def _random(self, fewest: bool) -> set[str]:
        """A name is random if it stands alone under an expectation, or never outside one."""
        stated = [k.left for k in self.links if k.relation in ("sim", "random") and k.left]
        inside: list[set[str]] = []
        outside: set[str] = set()
        for link in self.links:
            means = [mean for side in link.sides for mean in self._means(side)]
            inside += (self._stems_in(items(x)[0] if is_conditional(x) else x) for x in means)
            outside = outside.union(
                *(self._stems_in(items(x)[-1]) for x in means if is_conditional(x))
            )
            for side in link.sides if means else ():
                outside |= self._stems_in(side, but=means)
        found = self._stems(iter(stated)).union(*(names for names in inside if len(names) == 1))
        bodies = {**self.definitions, **{k: f.body for k, f in self.functions.items()}}
        stems = {t.key: self.stem_and_indices(t)[0] for t in self.trees if t.key in bodies}
        parts: dict[str, set[str]] = {}
        for key, body in bodies.items():
            used = self._stems_in(body, but=list(self._means(body)))
            parts.setdefault(stems.get(key, key), set()).update(used)
        for _ in range(len(parts) + 1):
            found |= {name for name, used in parts.items() if used & found}
        usual = {t.key for t in self.trees if t.kind == "letter" and t.plain in _CONSTANT_LETTERS}
        for names in inside:
            if not (names & found and (fewest or stated)):
                found |= names - outside - (usual if names & found else set())
        for _ in range(len(parts) + 1):
            found |= {name for name, used in parts.items() if used & found}
            found = found.union(
                *(v - outside for k, v in parts.items() if k in found and not v & found)
            )
        return found - self.sizes

    def _stems_in(self, tree: Syntax, but: list[Syntax] | None = None) -> set[str]:
        if any(tree is mean for mean in but or ()) or is_mean(tree):
            return set()
        if name_of(tree):
            return {self.stem_and_indices(tree)[0]}
        parts = tree.parts[:1] if tree.kind in ("sub", "sup", "range") else tree.parts
        return set().union(*(self._stems_in(part, but) for part in parts))

    def _means(self, side: Syntax) -> Iterator[Syntax]:
        """What stands under an expectation, a variance or a covariance."""
        for tree in walk(side):
            if tree.kind == "function" and tree.text in ("Var", "Cov"):
                yield from tree.parts[:1] if is_conditional(tree.parts[0]) else items(tree.parts[0])
            for head, after in pairwise(tree.parts if tree.kind == "product" else ()):
                if self.is_expectation(head, after):
                    yield without_powers(after)[0]

    def is_expectation(self, head: Syntax, after: Syntax) -> bool:
        if not is_mean(head) or self.knows(head) or head.key in self.functions:
            return False
        group = without_powers(after)[0]
        return head.key.startswith(r"\mathbb") or (group.kind == "group" and group.text != r"\|")


def is_conditional(group: Syntax) -> bool:
    return group.kind == "group" and (group.parts[0].kind, group.parts[0].text) == ("list", "|")


def without_dots(name: Syntax) -> tuple[Syntax, int] | None:
    """What a dot stands over, and the order of that derivative."""
    if name.kind == "accent" and name.text in DOTS:
        return name.parts[0], DOTS[name.text]
    if name.kind == "sub" and (inner := without_dots(name.parts[0])):
        return name.with_parts(inner[0], name.parts[1]), inner[1]
    return None


def _is_called_at(factor: Syntax, time: Syntax) -> bool:
    group = without_powers(factor)[0]
    return group.kind == "group" and group.text == "(" and group.parts[0] == time


def _head(term: Syntax) -> Syntax:
    call = as_call(term)
    return call.parts[0] if call.kind == "call" else term
