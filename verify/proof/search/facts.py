"""What the search has shown, and how; and the certificate that says so."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.sizes import SCALAR, Shape
from verify.language.storage import node_to_json
from verify.proof.checker.rule import Inference
from verify.proof.search.algebra import Algebra
from verify.proof.search.polynomials import ONE_POLY, Poly, add_into

Multiple = tuple[Poly, "Fact", Poly]
Application = tuple[Any, ...]  # a rule's name, then its terms

# The rules that come in a weak and a strict form, by the kind of fact that they conclude.
IF_EQUAL = {"psd": "psd_if_equal", "pd": "pd_if_equal"}
MULTIPLE = {"psd": "psd_multiple", "pd": "pd_multiple"}
RELATIVES = {"psd": "psd_relatives", "pd": "pd_relatives"}
SANDWICH = {"psd": "psd_sandwich", "pd": "pd_sandwich"}
SUM = {"psd": "psd_sum", "pd": "pd_sum"}


@dataclass(eq=False, slots=True)
class Fact:
    """`poly` is zero, or has the property `kind`. `step` is as in a certificate."""

    kind: str
    poly: Poly
    shape: Shape
    step: tuple[Any, ...]
    sources: tuple["Fact", ...] = ()
    subject: Node | None = None


@lru_cache(maxsize=4096)
def property_of(statement: Node) -> tuple[str, Node]:
    """A statement as a property of one term, such as ("psd", b - a) for a <= b."""
    op, args = statement.op, statement.args
    if op in ("psd", "pd", "invertible"):
        return op, args[0]
    if op == "not" and args[0].op == "equal" and args[0].args[0].is_scalar:
        return "invertible", _difference(*args[0].args)
    if op == "equal":
        return "zero", _difference(*args)
    if op in ("le", "lt"):
        scalar_kind = "psd" if op == "le" else "pd"
        return scalar_kind if args[0].is_scalar else op, _difference(args[1], args[0])
    return "statement", statement


def _difference(left: Node, right: Node) -> Node:
    return left if right.op == "zeros" or right is b.number(0) else left - right


def stated(algebra: Algebra, statement: Node, step: tuple[Any, ...], *sources: Fact) -> Fact:
    kind, subject = property_of(statement)
    poly = {} if kind == "statement" else algebra.expand(subject)
    return Fact(kind, poly, subject.shape, step, sources, subject)


def concluded(
    algebra: Algebra, application: Application, inference: Inference, sources: list[Fact]
) -> list[Fact]:
    """The conclusions of a rule whose premises are these facts."""
    name, *terms = application
    parts = enumerate(b.conjuncts(inference.conclusion))
    return [stated(algebra, x, ("rule", name, terms, part), *sources) for part, x in parts]


def summed(poly: Poly, shape: Shape, multiples: list[Multiple]) -> Fact:
    """The fact that `poly`, which is the sum of the multiples, is zero."""
    return Fact("zero", poly, shape, ("combine", multiples), tuple(f for _, f, _ in multiples))


def total(poly: Poly, shape: Shape, multiples: list[Multiple]) -> Fact:
    """Like `summed`, but with no needless step, and for an empty sum too."""
    if len(multiples) == 1 and (multiples[0][1].poly, multiples[0][1].shape) == (poly, shape):
        return multiples[0][1]
    if multiples:
        return summed(poly, shape, multiples)
    nothing = b.zeros(*shape)  # it equals itself, by congruence with no arguments
    return Fact("zero", {}, shape, ("rule", "congruence", (nothing, nothing), 0))


def combined(algebra: Algebra, shape: Shape, *multiples: Multiple) -> Fact:
    poly: Poly = {}
    for left, fact, right in multiples:
        add_into(poly, algebra.multiply(left, fact.poly, right))
    return summed(poly, shape, list(multiples))


def once(fact: Fact, factor: Poly = ONE_POLY) -> Multiple:
    return factor, fact, ONE_POLY


def transposed(algebra: Algebra, fact: Fact) -> Fact:
    return Fact("zero", algebra.transpose(fact.poly), fact.shape[::-1], ("transpose",), (fact,))


def traced(algebra: Algebra, fact: Fact) -> Fact:
    return Fact("zero", algebra.trace(fact.poly, fact.shape[0]), SCALAR, ("trace",), (fact,))


def certificate(algebra: Algebra, goals: list[Fact]) -> dict[str, Any]:
    """The steps that the goals rest on, and no others."""
    writer = _Writer(algebra)
    unopened = [writer.tree(node) for node in algebra.unopened]
    pending = goals[::-1]
    while pending:
        waiting = [fact for fact in pending[-1].sources if fact not in writer.positions]
        if waiting:
            pending.extend(dict.fromkeys(waiting))
        else:
            writer.write(pending.pop())
    return {"trees": writer.nodes, "unopened": unopened, "steps": writer.steps}


class _Writer:
    def __init__(self, algebra: Algebra) -> None:
        self.algebra = algebra
        self.nodes: list[Any] = []
        self.steps: list[Any] = []
        self.positions: dict[Fact | Node, int] = {}

    def tree(self, root: Node) -> int:
        if root not in self.positions:
            for node in subtrees(root):
                if node not in self.positions:
                    self.positions[node] = len(self.nodes)
                    self.nodes.append(node_to_json(node, self.positions.__getitem__))
        return self.positions[root]

    def write(self, fact: Fact) -> None:
        if fact in self.positions:
            return
        sources = [self.positions[source] for source in fact.sources]
        match fact.step:
            case "given" | "generic" as name, tree:
                step = [name, self.tree(tree)]
            case "rule", name, terms, part:
                step = ["rule", name, [self.tree(term) for term in terms], sources, part]
            case "combine", multiples:
                step = ["combine", [self.multiple(fact, *multiple) for multiple in multiples]]
            case "subproof", method, goal, names, certificates:
                said = (self.tree(x.subject) for x in fact.sources if x.subject)
                premises = list(map(list, zip(said, sources, strict=True)))
                step = ["subproof", method, self.tree(goal), names, premises, certificates]
            case (name,):
                step = [name, *sources]
        self.positions[fact] = len(self.steps)
        self.steps.append(step)

    def multiple(self, whole: Fact, left: Poly, fact: Fact, right: Poly) -> list[int]:
        before, after = self.algebra.tree(left), self.algebra.tree(right)
        if b.mul([before, b.zeros(*fact.shape), after]).shape != whole.shape:
            after = b.identity(whole.shape[1]) * after  # the product is a multiple of I
        return [self.tree(before), self.positions[fact], self.tree(after)]
