"""An identity in A and its conjugate, as an identity in two unrelated real matrices.

Both sides are then holomorphic wherever their inverses exist. By the identity theorem, if they
agree at all real values they agree at all complex ones, such as A with its true conjugate. That
fails under an equation (A'A = 0 has only one real solution), so no hypothesis is kept but that a
matrix is invertible. Some others serve as substitutions, which change no value.
"""

from contextlib import suppress
from fractions import Fraction
from functools import cache

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.indices import is_closed
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.real_forms.parts import Parts, renamed

# Holomorphic operators that take real arguments to real values, and so commute with conjugation.
HOLOMORPHIC = {"add", "mul", "transpose", "trace", "det", "inverse", "power", "expm", "block"}
HOLOMORPHIC |= {"kron", "hadamard", "vec", "unvec", "diag", "sum", "product", "member"}
HOLOMORPHIC |= {"number", "pi", "size", "identity", "zeros", "ones", "slot", "unit", "symbol"}
ENTIRE = {"exp", "sin", "cos", "sinh", "cosh"}
_I = b.symbol("# i")


class Conjugates:
    """Treats each matrix and its conjugate as unrelated, so that `real` implies the claim."""

    def __init__(self, claim: Proposition) -> None:
        self.claim, self._parts = claim, Parts(claim)
        self.term = cache(self._term)
        self._givens = [part for h in claim.hypotheses for part in b.conjuncts(h)]
        self._conjugates: dict[Node, Node] = {}
        self._definitions: dict[Node, Node] = {}
        self._opaque: dict[Node, Node] = {}
        for given in self._givens:
            if given.op in ("psd", "pd"):
                self._learn(Node("adjoint", *given.args), *given.args)
            elif given.op == "equal":
                self._learn(*given.args)
                self._learn(*given.args[::-1])

    def _learn(self, left: Node, right: Node) -> None:
        match left.form:
            case "adjoint", A if right in (A, -A):
                self._conjugates[A] = right.T
            case "conjugate", A if right is A:
                self._conjugates[A] = A
            case "mul", P, Q if right.op == "identity" and P.is_square:
                for A, other in ((P, Q), (Q, P)):
                    if other.form == ("adjoint", A):
                        self._conjugates[A] = b.inverse(A).T
            case "complex", leaf if leaf.op == "symbol" and left not in self._definitions:
                new = {left: right.replace(self._definitions)}
                if left not in subtrees(new[left]):
                    self._definitions = {
                        k: v.replace(new) for k, v in self._definitions.items()
                    } | new

    @property
    def real(self) -> Proposition:
        hypotheses = []
        for given in self._givens:
            with suppress(Unsupported):
                for A in given.args if given.op in ("invertible", "pd") else ():
                    hypotheses += [b.invertible(self.term(A, bar)) for bar in (False, True)]
        return Proposition(self.statement(self.claim.conclusion), tuple(dict.fromkeys(hypotheses)))

    def statement(self, node: Node) -> Node:
        if node.op == "and":
            return node.with_children(self.statement)
        if node.op != "equal":
            raise Unsupported(f"{node}, which is no equation")
        squares = [square for side in node.args if (square := squared(side))]
        return b.equal(*(self.term(side, False) for side in (squares[1:] and squares) or node.args))

    def _term(self, node: Node, bar: bool) -> Node:
        """The term, or with `bar` its conjugate."""
        if node in self._definitions:
            return self.term(self._definitions[node], bar)
        match node.form:
            case "complex", leaf if leaf.op in ("symbol", "member"):
                if bar and node in self._conjugates and leaf.op == "symbol":
                    return self.term(self._conjugates[node], False)
                return renamed(leaf, "# conj" if bar else "# plain")
            case ("i",):
                return -_I if bar else _I
            case "conjugate", A:
                return self.term(A, not bar)
            case "adjoint", A:
                return self.term(A, not bar).T
            case "re", A:
                return Fraction(1, 2) * (self.term(A, False) + self.term(A, True))
            case "im", A:
                return Fraction(1, 2) * _I * (self.term(A, True) - self.term(A, False))
            case "power", x, k if k.constant in (2, 4) and (square := squared(x)):
                return b.power(self.term(square, False), k.constant // 2)
        if node.op in HOLOMORPHIC or (node.op == "each" and node.args[0] in ENTIRE):
            return node.with_children(lambda child: self.term(child, bar))
        if self._parts.pair(node).im or not is_closed(node):
            raise Unsupported(f"{node}, which is not holomorphic")
        # Any other real term becomes a new symbol, which only makes the claim more general.
        return self._opaque.setdefault(node, b.symbol(f"# {len(self._opaque)}", *node.shape))


def squared(term: Node) -> Node | None:
    """The square of a scalar that is evidently nonnegative, written with no root."""
    match term.form if term.is_scalar else ():
        case "number", value if value >= 0:
            return b.number(value**2)
        case ("each", "abs", A) | ("norm", A):
            return b.trace(Node("adjoint", A) * A)
        case "power", x, k if square := squared(x):
            return b.power(square, k)
        case "inverse", x if square := squared(x):
            return b.inverse(square)
        case "mul", *factors:
            squares = [square for factor in factors if (square := squared(factor))]
            return b.mul(squares) if len(squares) == len(factors) else None
    return None
