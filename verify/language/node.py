"""The tree type, and the type of the records in `operators`, which say what each node means."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto
from fractions import Fraction
from functools import lru_cache
from threading import Lock
from typing import Any, Generic, Literal, TypeVar, Union, cast
from weakref import WeakValueDictionary

from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.sizes import SCALAR, Shape, Size

MAX_DEPTH, MAX_TEXT = 120, 2000
# How tightly a written piece holds together. A looser piece than its place needs gets brackets.
CLAUSES, SUM, INFIX, PRODUCT, RAISED, ATOM = range(6)
Piece = tuple[str, int]
Operand = Union["Node", int, Fraction]
# The arguments of each begin with a function and its variable.
DERIVATIVES = "gradient", "rate", "jacobian", "hessian", "partial"
OPERATORS: dict[str, "Operator"] = {}
FUNCTIONS: dict[str, "Function"] = {}
TERMS: set[str] = set()
STATEMENTS: set[str] = set()
COMPLEX = {"complex", "i", "adjoint", "conjugate", "re", "im"}
NAMED = {"symbol", "random", "path", "member"}  # the unknowns, each with its name first
_INTERNED: WeakValueDictionary[tuple[Any, ...], "Node"] = WeakValueDictionary()
_INTERNING = Lock()
Value = TypeVar("Value")


class Arguments(Enum):
    EAGER = auto()  # it needs the value of each, so their domains are part of its own
    LAZY = auto()  # its `value` evaluates those that it needs, and its `domain` covers them
    BOUND = auto()  # as LAZY, but it binds a variable: equal values may not stand for each other


class Regularity(Enum):
    POLYNOMIAL = auto()
    SMOOTH = auto()
    POLE = auto()  # smooth on its domain, and unbounded near the edge
    CORNER = auto()  # continuous, with points at which it has no derivative
    JUMP = auto()
    UNKNOWN = auto()  # it depends on time, on chance or on an unknown function


class Linearity(Enum):
    JOINT = auto()  # linear in all of its arguments together
    EACH = auto()  # linear in each argument, and their plain product if it is a scalar
    NONE = auto()


class Transpose(Enum):
    INSIDE = auto()  # f(A, B)' = f(A', B')
    SYMMETRIC = auto()  # f(A)' = f(A)
    OUTSIDE = auto()  # neither


@dataclass(frozen=True)
class Operator:
    """All that the language knows of one type of node. Making a record enters it in `OPERATORS`."""

    name: str
    signature: str
    """The kinds of its arguments. "+" repeats one, and a "dimension" is a size of at least 1."""
    _: KW_ONLY
    kind: Literal["term", "statement"]
    arguments: Arguments
    shape: Callable[["Node"], Any]
    """Raises `ShapeMismatch` unless the arguments fit. A statement counts as a scalar."""
    domain: Callable[["Node"], Sequence["Node"]]
    regularity: Regularity | Callable[["Node"], Regularity]
    derivative: Callable[["Node", Any], "Node | None"] | None
    """From the node and a `Differential`. It must be undefined wherever there is no derivative."""
    adjoint: Callable[["Node", int, "Node"], "Node | None"] | None
    """From the node, the place of a linear child and G: the H with tr(G' node) = tr(H' child)."""
    value: Callable[..., Any] | None
    """From an `Evaluator`, the node, and for an eager term its children's values."""
    text: Callable[["Node"], Piece]
    """Reports store this spelling and `recheck` compares it, so it is part of the format."""
    latex: Callable[[Any, "Node"], Piece]
    linearity: Linearity
    transpose: Transpose
    commutative: bool

    def __post_init__(self) -> None:
        OPERATORS[self.name] = self
        (TERMS if self.kind == "term" else STATEMENTS).add(self.name)

    @property
    def is_product(self) -> bool:
        """Whether it takes several terms, and is linear in each."""
        return self.linearity is Linearity.EACH and self.argument_kinds(2) == ["term", "term"]

    def argument_kinds(self, count: int) -> list[str]:
        """The kind of each argument, with a repeated kind written out to make `count` if it can."""
        kinds = self.signature.removesuffix("+").split()
        return kinds + kinds[-1:] * (count - len(kinds)) * self.signature.endswith("+")


@dataclass(frozen=True)
class Function:
    """A function f of one number, which `each` applies. Making one enters it in `FUNCTIONS`."""

    name: str
    domain: Callable[["Node"], Sequence["Node"]]
    regularity: Regularity
    slope: Callable[["Node", "Node"], "Node"] | None
    """The derivative as a tree, from the trees x and f(x)."""
    value: Callable[[Any, int, Any], Any]
    """From the number type, k and x: the k-th derivative at x, found without `slope`."""
    latex: Callable[[Any, "Node"], Piece]

    def __post_init__(self) -> None:
        FUNCTIONS[self.name] = self


class _Cached(Generic[Value]):
    """As `functools.cached_property`, whose locks can deadlock two threads in Python 3.11."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __get__(self, node: Any, owner: type) -> Value:
        name = self.compute.__name__
        return cast(Value, vars(node).setdefault(name, self.compute(node)) if node else self)


class Node:
    """An immutable term or statement. Equal trees are one object, so `is` compares them.

    Every term is a matrix, real unless `is_complex`, and a scalar is a 1 x 1 matrix. `*` is the
    matrix product, in which a scalar factor scales. Nothing is simplified as a tree is built.
    """

    op: str
    args: tuple[Any, ...]
    children: tuple["Node", ...]
    depth: int
    is_complex: bool
    """Whether a complex operator appears anywhere in the tree."""

    def __new__(cls, op: str, *args: Any) -> "Node":
        return _node(op, args)

    def __reduce__(self) -> tuple[Any, ...]:
        return Node, (self.op, *self.args)

    @property
    def form(self) -> tuple[Any, ...]:
        """The type and then the arguments, for `match`."""
        return self.op, *self.args

    @property
    def operator(self) -> Operator:
        return OPERATORS[self.op]

    @property
    def regularity(self) -> Regularity:
        known = self.operator.regularity
        return known(self) if callable(known) else known

    @_Cached
    def shape(self) -> Shape:
        """Raises `ShapeMismatch` if anything in the tree does not fit."""
        for child in self.children:
            _ = child.shape
        return self.operator.shape(self)

    @property
    def rows(self) -> Size:
        return self.shape[0]

    @property
    def cols(self) -> Size:
        return self.shape[1]

    @_Cached
    def is_scalar(self) -> bool:
        return self.shape == SCALAR

    @property
    def is_square(self) -> bool:
        return self.rows == self.cols

    @property
    def T(self) -> "Node":
        return Node("transpose", self)

    def __add__(self, other: Operand) -> "Node":
        return Node("add", self, as_node(other))

    def __radd__(self, other: Operand) -> "Node":
        return Node("add", as_node(other), self)

    def __mul__(self, other: Operand) -> "Node":
        return Node("mul", self, as_node(other))

    def __rmul__(self, other: Operand) -> "Node":
        return Node("mul", as_node(other), self)

    def __neg__(self) -> "Node":
        return -1 * self

    def __sub__(self, other: Operand) -> "Node":
        return self + -as_node(other)

    def __rsub__(self, other: Operand) -> "Node":
        return as_node(other) + -self

    def text(self, place: int = SUM) -> str:
        """One line of plain text, in brackets if it binds less tightly than its place needs."""
        words, binding = self._spelling
        return words if binding >= place else f"({words})"

    __repr__ = text

    @_Cached
    def _spelling(self) -> Piece:
        words, binding = self.operator.text(self)
        return words if len(words) <= MAX_TEXT else words[:MAX_TEXT] + " ...", binding

    def with_children(self, change: Callable[["Node"], "Node"]) -> "Node":
        return Node(self.op, *[change(a) if isinstance(a, Node) else a for a in self.args])

    def bottom_up(self, change: Callable[["Node"], "Node"]) -> "Node":
        """Apply a change to each distinct subtree, once its children have been changed."""
        done: dict[Node, Node] = {}
        for node in subtrees(self):
            done[node] = change(node.with_children(done.__getitem__))
        return done[self]

    def replace(self, replacements: dict["Node", "Node"]) -> "Node":
        done = dict(replacements)
        for node in subtrees(self):
            if node not in done and not done.keys().isdisjoint(node.children):
                done[node] = node.with_children(lambda child: done.get(child, child))
        return done.get(self, self)


@lru_cache(maxsize=50_000)
def _node(op: str, args: tuple[Any, ...]) -> Node:
    """The one node of this form. The cache keeps recent ones alive, with their shapes."""
    node = object.__new__(Node)
    node.op, node.args, node.depth, node.is_complex = op, args, 1, op in COMPLEX
    node.children = tuple([arg for arg in args if isinstance(arg, Node)])
    for child in node.children:
        if child.depth >= node.depth:
            node.depth = child.depth + 1
        node.is_complex |= child.is_complex
    if node.depth > MAX_DEPTH:
        raise Unsupported(f"a formula is nested more than {MAX_DEPTH} deep")
    with _INTERNING:
        return _INTERNED.setdefault((op, args), node)


def as_node(value: Operand) -> Node:
    return value if isinstance(value, Node) else _number(value)


@lru_cache(maxsize=1024)
def _number(value: int | Fraction) -> Node:
    return Node("number", Fraction(value))


def shape_if_any(term: Node) -> Shape | None:
    """The shape, or None if the parts do not fit. Such a formula is still read and shown."""
    try:
        return term.shape
    except ShapeMismatch:
        return None


def subtrees(*roots: Node) -> Iterator[Node]:
    """Each distinct subtree once, children before their parent."""
    return iter(_subtrees(roots))


@lru_cache(maxsize=2000)
def _subtrees(roots: tuple[Node, ...]) -> tuple[Node, ...]:
    found: dict[Node, None] = {}
    _collect(roots, found)
    return tuple(found)


def _collect(nodes: tuple[Node, ...], found: dict[Node, None]) -> None:
    for node in nodes:
        if node not in found:
            if node.children:
                _collect(node.children, found)
            found[node] = None


def is_random(term: Node) -> bool:
    """Whether a random matrix or path appears outside every expectation."""
    random: set[Node] = set()
    for node in subtrees(term):
        source = node.op == "random" or (node.op == "path" and node.args[4])
        if source or (node.op != "expect" and random.intersection(node.children)):
            random.add(node)
    return term in random
