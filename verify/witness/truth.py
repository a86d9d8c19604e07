"""Three-valued truth: True and False are certain, and None means that balls could not tell.

A ball that contains 0 never makes an equation true. Sides that are not exact are equal only
where they have the same form.
"""

from collections import Counter
from collections.abc import Hashable, Iterable

from verify.language.node import Node
from verify.witness import matrices as mat
from verify.witness.errors import NotAnInstance, Undetermined
from verify.witness.evaluation import Evaluator
from verify.witness.matrices import Matrix
from verify.witness.spectra import is_semidefinite

Truth = bool | None


def truth(statement: Node, value: Evaluator) -> Truth:
    try:
        return _decide(statement, value)
    except Undetermined:
        return None


def all_true(truths: Iterable[Truth]) -> Truth:
    result: Truth = True
    for part in truths:
        if part is False:
            return False
        result = result and part
    return result


def _negation(part: Truth) -> Truth:
    return None if part is None else not part


def _either(holds: bool, fails: bool) -> Truth:
    return True if holds else False if fails else None


def _decide(statement: Node, value: Evaluator) -> Truth:
    parts = statement.children
    match statement.op:
        case "and":
            return all_true(truth(part, value) for part in parts)
        case "or":
            return _negation(all_true(_negation(truth(part, value)) for part in parts))
        case "not":
            return _negation(truth(parts[0], value))
        case "equal" | "le" | "lt":
            return _compare(statement.op, parts[0], parts[1], value)
        case "psd" | "pd":
            M = value(parts[0])
            symmetric = M.nrows() == 1 or _compare("equal", parts[0].T, parts[0], value)
            if symmetric is False:
                return False
            value.work.spend(M.nrows() ** 3)
            # A matrix that fails the test is indefinite or else asymmetric, and False either way.
            return all_true([symmetric, is_semidefinite(M, strictly=statement.op == "pd")])
        case "invertible":
            return _is_invertible(mat.fit_to_eliminate(value(parts[0])))
        case "integer":
            x = value(parts[0])
            if mat.is_exact(x):
                return x[0, 0].q == 1
            return _either(False, not x[0, 0].contains_integer())
        case "slope":
            name, order, low, high = statement.args
            bounds = [curve.slope_bounds(order) for curve in value.curves(name)]
            low, high = value(low)[0, 0], value(high)[0, 0]
            # The known bounds need not be sharp, so they never show that this is false.
            return all(b and b[0] - low >= 0 and high - b[1] >= 0 for b in bounds) or None
    raise NotAnInstance(f"{statement} is not a statement")


def _compare(relation: str, left: Node, right: Node, value: Evaluator) -> Truth:
    gaps = (value(right) - value(left)).entries()
    if relation == "equal":
        result = _either(all(x == 0 for x in gaps), any(x != 0 for x in gaps))
    elif relation == "le":
        result = _either(all(x >= 0 for x in gaps), any(x < 0 for x in gaps))
    else:
        result = _either(all(x > 0 for x in gaps), any(x <= 0 for x in gaps))
    if result is None and same_form(left, right, value):
        return relation != "lt"
    return result


def _is_invertible(M: Matrix) -> Truth:
    if mat.is_exact(M):
        return M.rank() == M.nrows()
    determinant = M.det()
    return _either(determinant != 0, determinant == 0)


def same_form(left: Node, right: Node, value: Evaluator) -> bool:
    """Whether the terms agree once definitions are unfolded and sums and transposes sorted."""
    forms = _Forms(value)
    return forms.number(left, False) == forms.number(right, False)


class _Forms:
    """Numbers terms so that equal numbers mean equal values."""

    def __init__(self, value: Evaluator) -> None:
        self.value = value
        self.numbers: dict[Hashable, int] = {}
        self.done: dict[tuple[Node, bool], int] = {}

    def number(self, term: Node, turned: bool) -> int:
        """The number of the term, or of its transpose."""
        turned = turned and not term.is_scalar
        if (term, turned) not in self.done:
            self.done[term, turned] = self._number(term, turned)
        return self.done[term, turned]

    def _number(self, term: Node, turned: bool) -> int:
        if term.op == "transpose":
            return self.number(term.args[0], not turned)
        if term.op == "symbol" and term.args[0] in self.value.formulas:
            return self.number(self.value.formulas[term.args[0]], turned)
        return self.numbers.setdefault(self._form(term, turned), len(self.numbers))

    def _form(self, term: Node, turned: bool) -> Hashable:
        M = self.value(term)
        if mat.is_exact(M):
            M = M.transpose() if turned else M
            return "exact", mat.shape(M), tuple(M.entries())
        if term.is_scalar and M[0, 0] != 0 and (square := self.value.exact_square(term)):
            return "root", M[0, 0] > 0, square
        settings = tuple(arg for arg in term.args if not isinstance(arg, Node))
        match term.op:
            case "add" | "hadamard":
                return term.op, self._bag(term.children, turned)
            case "mul":
                factors = _factors(term, turned)
                chain = [(f, t) for f, t in factors if not f.is_scalar]
                scalars = self._bag((f for f, _ in factors if f.is_scalar), False)
                return "mul", scalars, tuple(self.number(f, t) for f, t in chain)
            case "diag":
                return "diag", self.number(term.args[0], False)
            case "inverse" | "power" | "expm" | "each" | "apply" | "kron":
                return term.op, settings, tuple(self.number(c, turned) for c in term.children)
            case "gradient" | "rate":
                return term, turned
        return term.op, settings, turned, tuple(self.number(c, False) for c in term.children)

    def _bag(self, terms: Iterable[Node], turned: bool) -> Hashable:
        return frozenset(Counter(self.number(term, turned) for term in terms).items())


def _factors(term: Node, turned: bool) -> list[tuple[Node, bool]]:
    """The factors of a product or of its transpose. An inner scalar product stays whole."""
    factors: list[tuple[Node, bool]] = []
    for child in reversed(term.children) if turned else term.children:
        flipped = turned
        while child.op == "transpose":
            child, flipped = child.args[0], not flipped
        opens = child.op == "mul" and not child.is_scalar
        factors += _factors(child, flipped) if opens else [(child, flipped)]
    return factors
