"""A complex term as its real and imaginary parts."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache, partial, reduce
from typing import NamedTuple

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import NAMED, STATEMENTS, Node, subtrees
from verify.language.proposition import Proposition, domain_of

LINEAR = {"add", "transpose", "trace", "block", "vec", "unvec", "diag", "expect", "sum"}
# Write each entry x + iy as [x -y; y x]. These operators commute with that,
MATRIX_FUNCTIONS = {"inverse", "power", "expm", "pinv", "sqrtm", "product"}
# and these real numbers are their own values on the real matrix, times a factor.
SPECTRAL = dict.fromkeys(("spectral", "eig_min", "eig_max"), Fraction(1))
SPECTRAL |= dict.fromkeys(("rank", "nuclear"), Fraction(1, 2))
MAX_WRITTEN_OUT_POWER = 8


class Pair(NamedTuple):
    re: Node
    im: Node | None = None
    """None where the term is known to be real."""

    @property
    def imaginary(self) -> Node:
        return self.im or (b.number(0) if self.re.is_scalar else b.zeros(*self.re.shape))

    @property
    def embedded(self) -> Node:
        return b.block([[self.re, -self.imaginary], [self.imaginary, self.re]])

    @property
    def squared_modulus(self) -> Node:
        return b.add(x * x if x.is_scalar else b.hadamard(x, x) for x in self if x)


def renamed(leaf: Node, prefix: str) -> Node:
    return Node(leaf.op, f"{prefix} {leaf.args[0]}", *leaf.args[1:])


def product(times: Callable[[Node, Node], Node], left: Pair, right: Pair) -> Pair:
    (x, y), (u, v) = left, right
    mixed = [times(p, q) for p, q in ((x, v), (y, u)) if p and q]
    return Pair(
        times(x, u) - times(y, v) if y and v else times(x, u), b.add(mixed) if mixed else None
    )


class Parts:
    """`real` says what the claim says, of the symbols Re A and Im A."""

    def __init__(self, claim: Proposition) -> None:
        for node in subtrees(*claim.statements):
            if node.op in NAMED and node.args[0].startswith(("Re ", "Im ", "# ")):
                raise Unsupported(f"the name {node.args[0]!r}, in a complex claim")
        self.claim = claim
        self.pair = cache(self._pair)

    @property
    def real(self) -> Proposition:
        # A root or a logarithm is the real function, so its domain says that its argument is real.
        signs = [c for c in self.claim.domain if c.is_complex and c.op != "invertible"]
        givens = map(self.statement, (*self.claim.hypotheses, *signs))
        hypotheses = dict.fromkeys(part for given in givens for part in b.conjuncts(given))
        return Proposition(self.statement(self.claim.conclusion), tuple(hypotheses))

    def statement(self, node: Node) -> Node:
        if not node.is_complex:
            return node
        terms = [self.pair(child) for child in node.children if child.op not in STATEMENTS]
        return self._relation(node, terms)

    def _relation(self, node: Node, terms: list[Pair]) -> Node:
        if not any(term.im for term in terms):
            return node.with_children(
                lambda child: (
                    self.statement(child) if child.op in STATEMENTS else self.pair(child).re
                )
            )
        x, y = terms[0], terms[-1]
        match node.op:
            case "equal":
                return b.all_of([b.equal(x.re, y.re), b.equal(x.imaginary, y.imaginary)])
            case "le" | "lt":
                real = [b.equal(z.im, Pair(z.re).imaginary) for z in (x, y) if z.im]
                return b.all_of([Node(node.op, x.re, y.re), *real])
            case "psd" | "pd":
                hermitian = [b.equal(x.re.T, x.re), b.equal(x.imaginary.T, -x.imaginary)]
                return b.all_of([*hermitian, Node(node.op, x.re if x.re.is_scalar else x.embedded)])
            case "invertible":
                return b.invertible(x.squared_modulus if x.re.is_scalar else x.embedded)
        raise Unsupported(f"{node}, for complex values")

    def _pair(self, node: Node) -> Pair:
        return self._by_operator(node) if node.is_complex else Pair(node)

    def _by_operator(self, node: Node) -> Pair:
        match node.form:
            case "complex", leaf:
                return Pair(renamed(leaf, "Re"), renamed(leaf, "Im"))
            case ("i",):
                return Pair(b.number(0), b.number(1))
            case "adjoint", A:
                return self.pair(Node("conjugate", A.T))
            case "conjugate", A:
                x, y = self.pair(A)
                return Pair(x, y and -y)
            case "re" | "im", A:
                return Pair(self.pair(A).re if node.op == "re" else self.pair(A).imaginary)
            case "power", A, k if A.form[:2] == ("each", "abs") and A.is_scalar and k.constant == 2:
                return Pair(self.pair(A.args[1]).squared_modulus)
            case "rate", A, time if time.op == "time":
                rates = Pair(*(Node("rate", x, time) for x in self.pair(A) if x))
                if all({*domain_of(x)} <= {*domain_of(x.args[0])} for x in rates if x):
                    return rates
        if node.op in ("rate", "gradient"):
            raise Unsupported(f"{node}, which may not exist for complex values")
        parts = list(map(self.pair, node.children))
        if not any(part.im for part in parts):
            return Pair(node.with_children(lambda child: self.pair(child).re))
        return self._operation(node, parts)

    def _operation(self, node: Node, parts: list[Pair]) -> Pair:
        op, z = node.op, parts[0]
        if op in LINEAR:
            imaginary = node.with_children(lambda child: self.pair(child).imaginary)
            return Pair(node.with_children(lambda child: self.pair(child).re), imaginary)
        if node.operator.is_product:
            return reduce(partial(product, partial(Node, op)), parts)
        if op == "power" and node.args[1].constant in range(1, MAX_WRITTEN_OUT_POWER):
            return reduce(partial(product, Node.__mul__), parts * node.args[1].constant)
        if op == "inverse" and node.is_scalar:
            scale = b.inverse(z.squared_modulus)
            return Pair(scale * z.re, -scale * z.imaginary)
        if op in MATRIX_FUNCTIONS:
            (m, n), whole = node.shape, node.with_children(lambda _: z.embedded)
            first = b.slot(n * 2, 0, n)
            return Pair(*(b.mul([b.slot(m * 2, k, m).T, whole, first]) for k in (m * 0, m)))
        if op in SPECTRAL:
            return Pair(SPECTRAL[op] * Node(op, z.embedded))
        if op == "norm":
            return Pair(b.norm(b.block([[z.re], [z.imaginary]])))
        if op == "det":
            return Pair(*(Node(part, z.re, z.imaginary) for part in ("det_re", "det_im")))
        if op == "each" and (value := _function(node.args[0], z)):
            return value
        raise Unsupported(f"{node}, for complex values")


def _function(name: str, z: Pair) -> Pair | None:
    def both(f: str, g: str) -> Node:
        return b.hadamard(b.each(f, z.re), b.each(g, z.imaginary))

    match name:
        case "abs":
            return Pair(b.sqrt(z.squared_modulus))
        case "log" | "sqrt":
            return Pair(b.each(name, z.re))
        case "exp":
            return Pair(both("exp", "cos"), both("exp", "sin"))
        case "sin":
            return Pair(both("sin", "cosh"), both("cos", "sinh"))
        case "cos":
            return Pair(both("cos", "cosh"), -both("sin", "sinh"))
    return None


@lru_cache(maxsize=256)
def by_parts(claim: Proposition) -> Proposition:
    """The real claim that says the same, which is the claim itself if that is real."""
    return Parts(claim).real if claim.is_complex else claim


def is_real(term: Node) -> bool:
    """Whether it is real by its form alone, as a modulus is."""
    return not (term.is_complex and Parts(Proposition(term)).pair(term).im)
