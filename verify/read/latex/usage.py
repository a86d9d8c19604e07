"""What the use of a name shows: its likely shape, and whether it is random or depends on time."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from verify.read.latex.glossary import INCREMENTS, Glossary, as_call, is_mean
from verify.read.latex.names import is_bold, is_capital, is_index, without_powers
from verify.read.latex.syntax import (
    TRANSPOSES,
    Syntax,
    bare,
    free_letters,
    items,
    letter_of,
    name_of,
    names_in,
    walk,
)

SCALAR, COLUMN, ROW, MATRIX = "a scalar", "a column", "a row", "a matrix"
DOTS = {r"\dot": 1, r"\ddot": 2}
_SCALAR_LETTERS = {*"cstkh"} | {
    "\\" + name
    for name in "alpha gamma eta lambda sigma tau rho delta nu kappa omega ell".split()  # noqa: SIM905
}
_OF_SCALARS = "log", "sin", "cos", "tan"
_CONSTANT_LETTERS = {
    *"abcABC",
    *("\\" + name for name in ("alpha", "beta", "mu", "theta", "sigma")),
}
_OF_MATRICES = "tr", "det", "logdet", "rank", "vec", "expm", "pinv"


class Usage(Glossary):
    def kinds(self, name: Syntax) -> tuple[str, ...]:
        """What a name with no stated shape may be, likeliest first."""
        stem = self.stem_and_indices(name)[0]
        scalar = () if stem in self._not_scalars else (SCALAR,)
        if stem in self._scalars and scalar:
            return SCALAR, MATRIX if is_capital(name) else COLUMN
        letter = letter_of(name).plain
        word = letter.isalpha() and len(letter) > 1
        if is_capital(name) and not word:
            return MATRIX, COLUMN, *scalar, ROW
        if is_bold(name) or not scalar:
            return COLUMN, ROW, MATRIX
        if word or letter in _SCALAR_LETTERS or not self._has_matrices:
            return SCALAR, COLUMN
        return COLUMN, SCALAR

    def _stems(self, trees: Iterator[Syntax]) -> set[str]:
        return {self.stem_and_indices(bare(tree))[0] for tree in trees}

    @cached_property
    def _not_scalars(self) -> set[str]:
        def uses() -> Iterator[Syntax]:
            for tree in self.trees:
                if tree.kind == "sup" and tree.parts[1].plain in (*TRANSPOSES, "H"):
                    if (base := bare(tree.parts[0])) is tree.parts[0]:
                        yield base
                    elif base.kind == "sum" and not is_index(base):  # but not x(t+1)^T
                        yield from (t.parts[0] if t.kind == "minus" else t for t in base.parts)
                elif tree.kind == "product":  # x(t)^T
                    for head, after in pairwise(tree.parts):
                        group, scripts = without_powers(after)
                        turned = any(script.plain in TRANSPOSES for script in scripts)
                        if turned and group.kind == "group" and is_index(group.parts[0]):
                            yield head
                elif tree.kind == "group" and tree.text in (r"\|", r"\langle"):
                    yield from items(tree.parts[0])
                elif tree.kind == "function" and tree.text in _OF_MATRICES:
                    yield from filter(is_capital, walk(tree.parts[0]))

        return self._stems(uses())

    @cached_property
    def _scalars(self) -> set[str]:
        def uses() -> Iterator[Syntax]:
            for tree in self.trees:
                if tree.kind == "frac" or (tree.kind == "infix" and tree.text == "/"):
                    below = bare(tree.parts[1])
                    for factor in below.parts if below.kind == "product" else [below]:
                        yield without_powers(factor)[0]
                    yield from (x for x in tree.parts[:1] if not (is_bold(x) or self._has_matrices))
                elif tree.kind == "sup" and tree.parts[1].kind in ("number", "minus"):
                    yield from (x for x in tree.parts[:1] if not is_capital(x))
                elif tree.kind == "sqrt" or (tree.kind == "function" and tree.text in _OF_SCALARS):
                    yield from (x for x in tree.parts[:1] if not is_bold(bare(x)))
            for link in self.links:
                if link.relation in ("<", ">", "<=", ">="):
                    yield from (side for side in link.sides if not is_bold(side))

        return self._stems(uses())

    @cached_property
    def _has_matrices(self) -> bool:
        """Whether anything in the formulas speaks of vectors or matrices."""
        letters = (tree for tree in self.trees if tree.kind == "letter")
        signs = (tree.text in (r"\|", r"\nabla", r"\otimes", r"\odot") for tree in self.trees)
        return (
            bool(self._not_scalars)
            or any(signs)
            or any(space.kind == "sup" for space in self.declared.values())
            or any(
                is_bold(x) or (x.key in self.names - self.sizes and is_capital(x)) for x in letters
            )
        )

    @cached_property
    def is_complex(self) -> bool:
        """Whether a formula has a word that is used of complex numbers only."""
        real = any(letter_of(space).key == r"\mathbb{R}" for space in self.declared.values())
        return any(link.relation in ("hermitian", "unitary") for link in self.links) or any(
            tree.key == r"\mathbb{C}"
            or (tree.kind == "function" and tree.text in ("Re", "Im"))
            or (tree.kind == "sup" and not real and _is_adjoint(tree))
            for tree in self.trees
        )

    @cached_property
    def increments(self) -> set[str]:
        """The letters that join the name after them, as the d of dx does."""
        products = [tree.parts for tree in self.trees if tree.kind == "product"]
        found = set()
        for key in {t.key for t in self.trees if t.kind == "letter" and t.plain in INCREMENTS}:
            after = [y for factors in products for x, y in pairwise(factors) if x.key == key]
            named = [y for y in after if name_of(without_powers(y)[0]) and y.plain != "I"]
            joined = after if key in ("d", r"\mathrm{d}") else named
            if len(joined) == sum(t.key == key for t in self.trees) or key == r"\mathrm{d}":
                found.add(key)
        return found - self.atoms - self.sizes

    def reached(self, tree: Syntax) -> set[str]:
        """The names in a formula, and in the definitions of those names."""
        found: set[str] = set()
        pending = names_in(tree) | free_letters(tree)
        while pending:
            found |= pending
            bodies = [self.definitions.get(name) for name in pending]
            bodies += [self.functions[name].body for name in pending if name in self.functions]
            pending = set().union(*map(names_in, bodies)) - found
        return found

    @cached_property
    def paths(self) -> tuple[Syntax | None, set[str]]:
        """The time, and the names that depend on it with no formula that says how.

        That matters only where a formula is differentiated. Elsewhere dx/dt is one more symbol.
        """
        rates = [(bare(term), by) for term, by in self._rates()]
        formulas = self.definitions.keys() | self.functions.keys()
        heads = [(_head(term), term, by) for term, by in rates]
        unknown = [
            (head, by)
            for head, term, by in heads
            if name_of(head) and by.key not in self.reached(head) and head.key not in formulas
        ]
        for head, term, by in heads:
            stated = self.definitions.keys() | self.functions.keys()
            worked = not name_of(head) or (
                head.key in formulas and rf"\dot{{{head.key}}}" not in stated
            )
            names = {x.key for x, other in unknown if other == by and x.key in self.reached(term)}
            if worked and names and self._is_scalar_variable(by):
                calls = (
                    as_call(t.made("product", *pair))
                    for t in self.trees
                    if t.kind == "product"
                    for pair in pairwise(t.parts)
                )
                names = {x.key for x, other in unknown if other == by}
                names |= {
                    c.parts[0].key for c in calls if c.kind == "call" and bare(c.parts[1]) == by
                }
                return by, {name for name in names - formulas if not name.startswith(tuple(DOTS))}
        return None, set()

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

    @cached_property
    def transposes_with_t(self) -> bool:
        """Whether t stands nowhere but alone in superscripts."""
        raised = sum(tree.kind == "sup" and tree.parts[1].plain == "t" for tree in self.trees)
        return raised == sum(tree.plain == "t" for tree in self.trees)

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
        parts = {k: self._stems_in(v, but=list(self._means(v))) for k, v in bodies.items()}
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


def _head(term: Syntax) -> Syntax:
    call = as_call(term)
    return call.parts[0] if call.kind == "call" else term


def _is_adjoint(power: Syntax) -> bool:
    base, script = power.parts
    return script.plain == "H" or (script.plain == "*" and base.kind == "group")
