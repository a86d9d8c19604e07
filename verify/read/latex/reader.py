"""The state of one reading, and the symbols that its names stand for."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, reduce
from operator import add, mul

from verify.language import build as b
from verify.language.errors import ShapeMismatch
from verify.language.indices import member
from verify.language.node import Node
from verify.language.sizes import ONE, SCALAR, Shape, Size
from verify.read.latex import usage
from verify.read.latex.choices import Budget, Choices
from verify.read.latex.names import is_bold, plain_name
from verify.read.latex.processes import Processes
from verify.read.latex.shapes import Shapes, is_open, misfit
from verify.read.latex.syntax import (
    Syntax,
    bare,
    free_letters,
    items,
    letter_of,
    name_of,
    names_in,
    walk,
)

MAX_DEGREE = 6  # of a size
SPACES = "RCSNZ"
_USUAL_MATRICES = frozenset("ABCPQSUVWXY")
Read = Callable[["Reader", Syntax], Node]


class Reader:
    """Turns syntax into trees by the table `readers`, under one set of choices."""

    def __init__(
        self, readers: Mapping[str, Read], names: Processes, choices: Choices, budget: Budget
    ) -> None:
        self.readers, self.names, self.choices, self.shapes = readers, names, choices, Shapes()
        self.arguments: dict[str, Node] = {}
        """The values of the parameters of the function whose formula is being read."""
        self.indices: dict[str, tuple[Size, Size]] = {}
        """The ends of each range around what is being read, by its index."""
        self.sizes: dict[str, Size] = {}
        """Sizes that a hypothesis gives in terms of others."""
        self.symbols: dict[str, tuple[Syntax, Node]] = {}
        """Each symbol by its key, with where it first stood."""
        self.open_ranges: dict[str, Size] = {}
        """The last index of each sum that states no ends."""
        self.unknown: dict[Node, Syntax] = {}
        """The symbols that stand for formulas which were not read."""
        self.used: set[str] = set()
        """The keys of the functions whose formulas were put in."""
        self.guessed: set[str] = set()
        """The keys of the names that have neither a stated shape nor a definition."""
        self.doubts: list[str] = []
        """Why a counterexample would not show that the author is wrong."""
        self.undefined: list[Syntax] = []
        """The functions that have neither a formula nor a property."""
        self.identities: dict[Syntax, Size] = {}
        """The size of each letter that was read as an identity matrix."""
        self._scalar_capitals: set[str] = set()
        self.strain = ""
        """Why a proof would not show that the formula is right as it is printed."""
        self.misfits: dict[Node, Node] | None = None
        """If set, a stand-in for each part that does not fit, so that reading goes on."""
        self._labels: dict[str, str] = {}
        self._shapes: dict[str, Shape] = {}
        self._defining: set[str] = set()
        self.budget = budget

    def __call__(self, tree: Syntax) -> Node:
        self.budget.spend(tree)
        if tree.key in self.arguments:
            return self.shapes(self.arguments[tree.key])
        if tree.kind not in self.readers:
            raise tree.error or tree.unreadable(f"{tree.written or tree.key} is not understood")
        return self.shapes(self.readers[tree.kind](self, tree))

    def fit(self, node: Node, tree: Syntax) -> Node:
        """The node, once its sizes are made to agree."""
        try:
            return self.shapes.fit(node)
        except ShapeMismatch as error:
            if self.misfits is not None:
                stand_in = b.symbol(f"?{len(self.misfits)}", *(self.shapes.unknown() for _ in "rc"))
                self.misfits[stand_in] = node
                return stand_in
            shapes = [self.shapes(part).shape for part in node.children]
            stated = not any(is_open(*shape) for shape in shapes)
            # A scalar beside a matrix may be shorthand, or a sign that a bracket was misjudged.
            lone_scalar = node.op in ("add", "equal", "le", "lt") and SCALAR in shapes
            raise misfit(str(error), tree, stated and not lone_scalar) from None

    def scalar(self, tree: Syntax, role: str) -> Node:
        return self.as_scalar(self(tree), tree, role)

    def as_scalar(self, term: Node, tree: Syntax, role: str) -> Node:
        if not all(self.shapes.unify(side, ONE) for side in term.shape):
            raise misfit(f"{role} must be a scalar", tree)
        return self.shapes(term)

    def size(self, tree: Syntax) -> Size | None:
        """The tree as a polynomial in positive integers, if it is one."""
        tree = bare(tree)
        if tree.key in self.arguments:
            value = self.arguments[tree.key]
            return value.args[0] if value.op == "size" else None
        if tree.kind == "number":
            return Size.of(int(tree.text)) if tree.text.isdigit() and len(tree.text) < 10 else None
        if name_of(tree):
            key = tree.plain if tree.plain in self.indices else tree.key
            counts = key in self.indices or key in self.names.sizes or key in self.names.bound
            if not counts or (tree.parts and free_letters(tree) & self.indices.keys()):
                return None
            return self.sizes.get(key, Size.of(plain_name(key)))
        parts = [size for part in tree.parts if (size := self.size(part)) is not None]
        if not parts or len(parts) < len(tree.parts):
            return None
        if tree.kind == "sup" and (count := parts[1].constant) in (2, 3):
            parts = [parts[0]] * count
        elif tree.kind in ("sum", "minus"):
            return reduce(add, parts) * (-1 if tree.kind == "minus" else 1)
        elif tree.kind != "product" and tree.text != r"\cdot":
            return None
        degree = sum(max((len(names) for names, _ in p.terms), default=0) for p in parts)
        return reduce(mul, parts) if degree <= MAX_DEGREE else None

    def whole(self, tree: Syntax) -> Size:
        if (size := self.size(tree)) is None:
            raise tree.unreadable(f"{tree.written} is not a whole number or a size")
        return size

    def shape_in(self, space: Syntax) -> Shape:
        """The shape of the members of a set such as R^{m x n}, S^n_{++} or (0, 1)."""
        letter = letter_of(space)
        is_bracket = letter.text in ("(", "[", "(]", "[)") and letter.parts
        if is_bracket and len(items(letter.parts[0])) == 2:
            return SCALAR if space.kind != "sup" else (self.whole(space.parts[1]), ONE)
        if letter.kind != "letter" or letter.plain not in SPACES:
            raise space.unreadable(f"the set {space.written} is not understood")
        if space.kind != "sup" or space.parts[1].kind == "mark":
            return (self.shapes.unknown(proper=True),) * 2 if letter.plain == "S" else SCALAR
        sides = bare(space.parts[1])
        if sides.kind in ("infix", "list") and len(sides.parts) == 2:
            return self.whole(sides.parts[0]), self.whole(sides.parts[1])
        return self.whole(sides), self.whole(sides) if letter.plain == "S" else ONE

    def symbol(self, name: Syntax, like: Shape | None = None) -> Node:
        """The unknown that a name stands for. `like` is its shape if none is stated."""
        stem, indices = self.names.stem_and_indices(name)
        moving = free_letters(name) & self.indices.keys() if name.parts else set()
        if moving - {letter for index in indices for letter in free_letters(index)}:
            raise name.unreadable(f"{name.written} depends on an index in an unknown way")
        shape = tuple(map(self.shapes.size, self.shape_of(name, like)))
        own = self.names.declared.get(name.key, stem) not in (stem, self.names.declared.get(stem))
        if moving or (stem in self.names.families and not own):
            if stem in self._random:
                raise name.unreadable("a family of random terms is not supported")
            node = member(self.label(stem), *shape, *map(self.whole, indices))
        else:
            inner = set().union(*map(free_letters, indices)) if name_of(name) else names_in(name)
            if inner & self.arguments.keys():
                raise name.unreadable(f"{name.written} depends on an argument in an unknown way")
            kind = "random" if stem in self._random else "symbol"
            node = Node(kind, self.label(name.key), *shape)
        space = self.names.set_of(name)
        if (
            letter_of(space).plain == "C"
            if space
            else self.names.is_complex and not self._is_real(name)
        ):
            node = b.complex_valued(node)
        self.symbols.setdefault(name.key, (name, node))
        return node

    def _is_real(self, name: Syntax) -> bool:
        ordered = (k for k in self.names.links if k.relation in ("<", ">", "<=", ">="))
        if any(name in link.sides for link in ordered):
            return True
        return bool(self.names.units) and self.choices.unlikely("letters by i", "complex", "real")

    def opaque(self, tree: Syntax, like: Shape | None = None) -> Node:
        """A symbol for a formula that has no meaning here but what hypotheses give it."""
        node = self.symbol(tree, like)
        self.unknown[node] = tree
        if tree.key not in self.names.definitions and tree.key not in self.names.atoms:
            self.doubts.append(f"{tree.written} is not defined, and was read as one unknown")
        return node

    def label(self, key: str) -> str:
        """A plain name that no other symbol and no size has."""
        if key not in self._labels:
            taken = {*self._labels.values(), *map(plain_name, self.names.sizes | self.names.bound)}
            options = plain_name(key), key, f"{key} "
            self._labels[key] = next(name for name in options if name not in taken)
        return self._labels[key]

    def shape_of(self, name: Syntax, like: Shape | None = None) -> Shape:
        """The stated shape; else that of its definition, or of the name without its marks."""
        stem = self.names.stem_and_indices(name)[0]
        if space := self.names.set_of(name):
            return self._shapes.setdefault(name.key, self.shape_in(space))
        key = stem if stem in self.names.families else name.key
        if key not in self._shapes:
            if (value := self.definition(name)) and value.op != "number":
                like = value.shape
            self._shapes.setdefault(key, like or self._guessed_shape(name, stem))
        return self._shapes[key]

    def definition(self, name: Syntax) -> Node | None:
        """The formula that a hypothesis gives for a name."""
        if name.key not in self.names.definitions or name.key in self._defining:
            return None
        with self.inside(name.key, {}):
            return self(self.names.definitions[name.key])

    @contextmanager
    def inside(self, key: str, arguments: dict[str, Node]) -> Iterator[None]:
        """The scope of a definition."""
        before, self.arguments = self.arguments, arguments
        self._defining.add(key)
        try:
            yield
        finally:
            self.arguments = before
            self._defining.discard(key)

    def is_inside(self, key: str) -> bool:
        return key in self._defining

    def _guessed_shape(self, name: Syntax, stem: str) -> Shape:
        self.guessed |= names_in(name)
        root = name
        while root.parts and not self.names.set_of(root):
            root = root.parts[-1 if root.kind == "product" else 0]
        kinds = self.names.kinds(name.parts[0] if name.kind == "call" else name)
        vague = kinds == (usage.COLUMN, usage.SCALAR) and not self.names.set_of(root)
        if vague and self.choices.unlikely("small letters", "columns", "scalars"):
            return SCALAR
        loose = kinds[0] == usage.MATRIX and self.names.has_scalar_capitals
        if loose and self.choices.unlikely("capitals", "matrices", "scalars"):
            return SCALAR
        like = (f"shaped like {root.key}",) if self.names.set_of(root) else ()
        kind = self.choices.guess(stem, *like, *kinds, name=min(names_in(name), default=""))
        if kinds[0] == usage.COLUMN and kind in (usage.MATRIX, *[usage.ROW] * is_bold(name)):
            self.strain = f"{name.written} is {kind}"
            self.doubts.append(f"the shapes fit only where {self.strain}")
        if (kinds[0], kind) == (usage.MATRIX, usage.SCALAR) and name.plain in _USUAL_MATRICES:
            self._scalar_capitals.add(name.written)
            if len(self._scalar_capitals) > 1:  # as numbers they commute, and as matrices not
                self.strain = f"{' and '.join(sorted(self._scalar_capitals))} are scalars"
        if kind in like:
            return self.shape_of(root)
        rows, cols = (self.shapes.unknown(proper=True) for _ in "rc")
        shapes = {usage.COLUMN: (rows, ONE), usage.ROW: (ONE, cols), usage.MATRIX: (rows, cols)}
        return shapes.get(kind, SCALAR)

    def has_random_family(self, tree: Syntax) -> bool:
        stems = {self.names.stem_and_indices(part)[0] for part in walk(tree)}
        return bool(stems & self.names.families & self._random)

    @contextmanager
    def without_chance(self) -> Iterator[None]:
        """Every name is fixed here, which is enough to find a shape."""
        before, self._random = self._random, set()
        try:
            yield
        finally:
            self._random = before

    @cached_property
    def _random(self) -> set[str]:
        most, fewest = self.names.random
        if most != fewest and self.choices.unlikely(
            ", ".join(sorted(most - fewest)), "random", "fixed"
        ):
            return fewest
        return most
