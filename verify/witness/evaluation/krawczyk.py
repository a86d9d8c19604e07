"""Existence of a solution to the hypotheses near an approximate one, by Krawczyk's test.

Let x be the approximation, Y any matrix, X a box around x, and J(X) an enclosure of the Jacobian
of f over it. If x - Y f(x) + (I - Y J(X)) (X - x) lies inside X, then it holds a zero of f, and
X holds no other. Where values are boxes, that is so for each of their points.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from verify.language.derivatives import without_derivatives
from verify.language.node import DERIVATIVES, Node, subtrees
from verify.witness.errors import NotAnInstance, TooLarge, Undetermined
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.evaluator import Evaluator, Work
from verify.witness.evaluation.grounding import shaped_like, without_increments
from verify.witness.evaluation.instance import Instance
from verify.witness.evaluation.matrices import Matrix

MAX_UNKNOWNS = 500
DIGITS = 32
_NEWTON_STEPS = 40
_INFLATIONS = 4


class System:
    """The equations among the givens that mention an unknown, as a function of the unknowns."""

    def __init__(self, givens: Sequence[Node], value: Evaluator) -> None:
        self.value = value
        self.places = value.instance.unknowns
        self.equations: list[Node] = []
        self.gaps: list[Node] = []
        self.symbols: dict[str, Node] = {}
        for given in givens:
            if given.op == "equal":
                self._consider(given)
        for name, places in self.places.items():
            if name not in self.symbols or name in value.instance.radii:
                raise NotAnInstance(f"the unknown {name} must be in an equation, and have no box")
            entries = len(value(self.symbols[name]).entries())
            if len(set(places)) < len(places) or max(places) >= entries:
                raise NotAnInstance(f"the unknown entries of {name} do not fit it")
        self.count = sum(map(len, self.places.values()))
        self.height = sum(rows * cols for rows, cols in map(value.shape, self.gaps))
        if max(self.count, self.height) > MAX_UNKNOWNS:
            raise TooLarge(f"an existence test takes at most {MAX_UNKNOWNS} unknowns")

    def _consider(self, equation: Node) -> None:
        left, right = map(self._unfolded, equation.children)
        unknowns = [
            n for n in subtrees(left, right) if n.op == "symbol" and n.args[0] in self.places
        ]
        if unknowns and left is not right:
            self.equations.append(equation)
            self.gaps.append(left - right)
            for symbol in unknowns:
                if self.symbols.setdefault(symbol.args[0], symbol) is not symbol:
                    raise NotAnInstance(f"{symbol} has two shapes")

    def _unfolded(self, term: Node) -> Node:
        term, formulas = without_derivatives(without_increments(term)), self.value.formulas
        if any(node.op in DERIVATIVES for node in subtrees(term)):
            raise NotAnInstance(f"an existence test cannot differentiate {term}")
        defined = [n for n in subtrees(term) if n.op == "symbol" and n.args[0] in formulas]
        instance = self.value.instance
        return term.replace(
            {n: shaped_like(n, self._unfolded(formulas[n.args[0]]), instance) for n in defined}
        )

    def start(self) -> Matrix:
        values = self.value.instance.values
        entries = [values[name].entries()[k] for name, ks in self.places.items() for k in ks]
        return fmpq_mat(self.count, 1, entries)

    def move_to(self, point: Matrix) -> None:
        coordinates = iter(point.entries())
        for name, places in self.places.items():
            original = self.value.instance.values[name]
            entries = original.entries()
            for place in places:
                entries[place] = next(coordinates)
            self.value.assign(name, mat.matrix(*mat.shape(original), entries))

    def residual(self) -> Matrix:
        return arb_mat([[x] for gap in self.gaps for x in self.value(gap).entries()])

    def jacobian(self) -> Matrix:
        columns = []
        for name, places in self.places.items():
            slopes = [self.value.derivatives(gap, self.symbols[name], places) for gap in self.gaps]
            columns += [
                [x for M in parts for x in M.entries()] for parts in zip(*slopes, strict=True)
            ]
        return arb_mat(columns).transpose()

    def require_square(self) -> None:
        if self.height != self.count:
            raise NotAnInstance(
                f"{self.count} unknown entries cannot be enclosed by {self.height} equations: "
                + "; ".join(map(str, self.equations))
            )


def _approximate_inverse(jacobian: Matrix) -> Matrix:
    try:
        inverse = np.linalg.inv(mat.to_floats(jacobian))
    except np.linalg.LinAlgError:
        raise Undetermined("the equations have a singular Jacobian") from None
    return mat.from_floats(inverse)


def enclose(givens: Sequence[Node], value: Evaluator) -> list[Node]:
    """Put a box that holds a solution in place of the unknowns. Returns the equations solved."""
    system = System(givens, value)
    system.require_square()
    centre, n = system.start(), system.count
    system.move_to(arb_mat(centre))
    residual = system.residual()
    # A box this small usually passes at once, and then one Jacobian serves for Y and for the test.
    floor = arb(10) ** (8 - DIGITS)
    offsets = arb_mat([[(1 + abs(arb(x))) * floor * arb(0, 1)] for x in centre.entries()])
    Y = None
    for _ in range(_INFLATIONS):
        system.move_to(offsets + centre)
        jacobian = system.jacobian()
        Y = _approximate_inverse(jacobian) if Y is None else Y
        value.work.spend(n**3 / 20)
        image = (mat.identity(n) - Y * jacobian) * offsets - Y * residual
        pairs = list(zip(offsets.entries(), image.entries(), strict=True))
        if all(new.is_finite() and box.contains_interior(new) for box, new in pairs):
            system.move_to(image + centre)
            return system.equations
        offsets = arb_mat([[arb(0, (box.rad() + 4 * abs(new)).upper())] for box, new in pairs])
        mat.checked(offsets)
    raise Undetermined("Krawczyk's test finds no solution near the given one")


def polish(givens: Sequence[Node], instance: Instance, work: Work | None = None) -> Instance:
    """Newton's method on the unknowns, to `DIGITS` digits. It establishes nothing."""
    with mat.precision(5 * DIGITS):
        system = System(givens, Evaluator(replace(instance, radii={}), work))
        system.require_square()
        point, Y, last = arb_mat(system.start()), None, np.inf
        for _ in range(_NEWTON_STEPS):
            system.move_to(point)
            Y = _approximate_inverse(system.jacobian()) if Y is None else Y
            step = Y * system.residual()
            point = (point - step).mid()
            length = np.max(abs(mat.to_floats(step)) / (1 + abs(mat.to_floats(point))))
            if length < 10.0**-DIGITS:
                break
            # Keep the Jacobian for as long as it gains digits quickly.
            Y, last = (Y if length < min(1e-4, last / 100) else None), length
        system.move_to(mat.entrywise(_rounded, point))
    solved = {name: system.value.values[name] for name in instance.unknowns}
    return replace(instance, values={**instance.values, **solved})


def _rounded(x: arb) -> fmpq:
    return fmpq((x.mid().fmpq() * 10**DIGITS).round(), 10**DIGITS) if abs(x) > 1e-300 else fmpq(0)
