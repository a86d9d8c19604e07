"""What the use of a name shows, such as its likely shape."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from verify.read.latex.glossary import INCREMENTS, Glossary, is_mean
from verify.read.latex.names import is_bold, is_capital, is_index, without_powers
from verify.read.latex.syntax import (
    TRANSPOSES,
    Syntax,
    bare,
    free_letters,
    is_label,
    items,
    letter_of,
    name_of,
    names_in,
    walk,
    without_fonts,
)

SCALAR, COLUMN, ROW, MATRIX = "a scalar", "a column", "a row", "a matrix"
_SCALAR_LETTERS = {*"cstkh"} | {
    "\\" + name
    for name in "alpha gamma eta lambda sigma tau rho delta nu kappa omega ell".split()  # noqa: SIM905
}
_OF_SCALARS = "log", "sin", "cos", "tan"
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
        if letter in list("UVWXYZ") and self._has_means and not self.has_matrix_marks:
            return SCALAR, COLUMN, MATRIX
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
            or any(
                x.kind == "sub" and is_capital(x) and x.plain[0] != "N" for x, _ in self.neighbours
            )
            or any(space.kind == "sup" for space in self.declared.values())
            or any(
                is_bold(x) or (x.key in self.names - self.sizes and is_capital(x)) for x in letters
            )
        )

    @cached_property
    def has_matrix_marks(self) -> bool:
        """Whether anything but a capital speaks of vectors or matrices."""
        marks = (is_bold(t) or t.plain == "I" or t.kind == "matrix" for t in self.trees)
        spaces = (space.kind == "sup" for space in self.declared.values())
        return bool(self._not_scalars) or any(marks) or any(spaces)

    @cached_property
    def _has_means(self) -> bool:
        bracketed = (head for head, after in self.neighbours if without_powers(after)[0].parts)
        return any(map(is_mean, bracketed)) or any(t.text in ("Var", "Cov") for t in self.trees)

    @cached_property
    def has_scalar_capitals(self) -> bool:
        """Whether a capital is used as a number, and nothing shows that another is a matrix."""
        numbers = (t for t in self.trees if t.key in self._scalars - self.sizes and is_capital(t))
        return not self.has_matrix_marks and any(numbers)

    @cached_property
    def units(self) -> set[str]:
        """The i or j that is used like a number, and never as an index."""
        scripts = [
            t.parts[1]
            for t in self.trees
            if t.kind == "sub" or (t.parts and name_of(t) and t.kind == "sup")
        ]
        indices = self.bound.union(*map(free_letters, scripts), self.atoms, self.sizes)
        return {without_fonts(name) for name in self.names} & {"i", "j"} - indices

    @cached_property
    def exponents(self) -> list[Syntax]:
        """What is written over an e, or after exp. The e of e^2 or e^T may be an error term."""
        raised = (t.parts[1] for t in self.trees if t.kind == "sup" and t.parts[0].plain == "e")
        found = [x for x in raised if x.plain not in (*TRANSPOSES, "2") and not is_label(x)]
        return found + [t.parts[0] for t in self.trees if t.kind == "function" and t.text == "exp"]

    def is_symmetric(self, name: Syntax) -> bool:
        """Whether a hypothesis says so outright."""
        words = "symmetric", "positive definite", "positive semidefinite", "succ", "succeq"
        turned = {f"{name.key}^{{{mark}}}" for mark in TRANSPOSES}
        return any(
            link.relation in words
            or any(side.key in turned for side in link.sides)
            or (link.relation == "in" and letter_of(link.sides[-1]).plain == "S")
            for link in self.links[self.claim_count :]
            if name in link.sides
        )

    def is_vector_or_matrix(self, name: Syntax) -> bool:
        return name.key in self._not_scalars

    @cached_property
    def is_complex(self) -> bool:
        """Whether a formula has a word that is used of complex numbers only."""
        real = any(letter_of(space).key == r"\mathbb{R}" for space in self.declared.values())
        if any(free_letters(exponent) & self.units for exponent in self.exponents):
            return True
        return any(link.relation in ("hermitian", "unitary") for link in self.links) or any(
            tree.key == r"\mathbb{C}"
            or (tree.kind == "function" and tree.text in ("Re", "Im"))
            or (tree.kind == "sup" and not real and _is_adjoint(tree))
            for tree in self.trees
        )

    @cached_property
    def increments(self) -> set[str]:
        """The letters that join the name after them, as the d of dx does."""
        found = set()
        for key in {t.key for t in self.trees if t.kind == "letter" and t.plain in INCREMENTS}:
            after = [y for x, y in self.neighbours if x.key == key]
            named = [y for y in after if name_of(without_powers(y)[0]) and y.plain != "I"]
            joined = after if key in ("d", r"\mathrm{d}") else named
            if len(joined) == sum(t.key == key for t in self.trees) or key == r"\mathrm{d}":
                found.add(key)
        return found - self.atoms - self.sizes

    def with_font(self, name: Syntax) -> Syntax:
        return name if self.knows(name) else self.twins.get(name.plain, name)

    def reached(self, tree: Syntax) -> set[str]:
        """The names in a formula, and in the definitions of those names."""
        found: set[str] = set()
        pending = names_in(tree)
        while pending:
            found |= pending
            bodies = [self.definitions.get(name) for name in pending]
            bodies += [self.functions[name].body for name in pending if name in self.functions]
            pending = set().union(*map(names_in, bodies)) - found
        return found

    @cached_property
    def sums_end(self) -> bool:
        """Whether a finite instance is one of the infinite sums too, with all later members 0."""
        infinite = [tree for tree in self.ranges if tree.parts[-1].key == r"\infty"]
        members = [(self.stem_and_indices(t), t) for t in self.trees if name_of(t)]
        members = [(found, tree) for found, tree in members if found[0] in self.families]
        inside = {id(tree) for total in infinite for tree in walk(total)}
        declared = {id(link.left) for link in self.links if link.relation == "in"}
        return (
            len({total.parts[2].key for total in infinite}) == 1
            and all(any(t in walk(total) for _, t in members) for total in infinite)
            and all(id(tree) in inside | declared for _, tree in members)
            and all(index.kind == "letter" for (_, indices), _ in members for index in indices)
        )

    @cached_property
    def twins(self) -> dict[str, Syntax]:
        """Each stated name by its spelling without fonts, which authors now and then leave out."""
        return {tree.plain: tree for tree in reversed(self.trees) if tree.key in self.atoms}

    @cached_property
    def transposes_with_t(self) -> bool:
        """Whether t stands nowhere but alone in superscripts."""
        raised = sum(tree.kind == "sup" and tree.parts[1].plain == "t" for tree in self.trees)
        return raised == sum(tree.plain == "t" for tree in self.trees)


def _is_adjoint(power: Syntax) -> bool:
    base, script = power.parts
    return script.plain == "H" or (script.plain == "*" and base.kind == "group")
