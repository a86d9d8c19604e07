"""`Problem`: an objective with equality constraints, and all that is derived from it."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import sympy as sp
from sympy import Expr

from derivations.codegen.functions import Generated, shaped_parts
from derivations.matrix.steps import Derived, Step, equation
from derivations.operators.build import add, depends_on, zero_like
from derivations.problems.closed_forms import ClosedForm, NoClosedForm, closed_forms
from derivations.problems.module import module_source
from derivations.problems.statement import listed, matched, read


class Solver(Generated):
    """`solve(*data, start=None, **options)`. `source` is its module, and `model` is in it too."""

    model: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return _compiled, (self.source,)


class Problem:
    """Minimise a scalar over matrices, vectors and scalars, subject to equations.

    >>> X, y, w = MatrixSymbol("X", 2, 1), MatrixSymbol("y", 2, 1), Symbol("w", real=True)
    >>> problem = Problem(norm(X * w - y) ** 2, [w])
    >>> problem.solver([X, y])([1, 2], [3, 6]).values
    [3.0]

    `data` is the order of the arguments where `solver` is given none, as in the module that
    `lemmacheck regenerate` writes.
    """

    def __init__(
        self, objective: Expr, unknowns: Any, subject_to: Any = (), *, data: Any = None
    ) -> None:
        self.statement = read(objective, unknowns, subject_to)
        self.objective, self.unknowns = self.statement.objective, self.statement.unknowns
        self.multipliers = self.statement.multipliers
        self.lagrangian = add(self.objective, self.statement.pull)
        self._order = None if data is None else self._arguments(data)
        self._solvers: dict[tuple[Expr, ...], Solver] = {}

    def __repr__(self) -> str:
        constraints = "".join(f", {gap} = 0" for gap in self.statement.gaps)
        return f"<Problem: minimise {self.objective} over {list(self.unknowns)}{constraints}>"

    @property
    def data(self) -> tuple[Expr, ...]:
        """The solver's arguments: as given, or as `solver` first got them, or else by name."""
        return self._all_data() if self._order is None else self._order

    @property
    def source(self) -> str:
        """The generated module, for the arguments `data`."""
        solver = self._solvers.get(self.data)
        return solver.source if solver else module_source(self.statement, self.data)

    @cached_property
    def conditions(self) -> Derived[tuple[sp.Eq, ...]]:
        """The first-order conditions: one equation for each unknown, then each constraint."""
        statement, steps = self.statement, []
        for X in self.unknowns:
            how = ", and keep the symmetric part" * (X in statement.symmetric)
            gap = statement.condition(X)
            steps.append(Step(f"Differentiate in {X}{how}", equation(gap, zero_like(gap))))
        for M, gap in zip(self.multipliers, statement.gaps, strict=True):
            steps.append(Step(f"Differentiate in {M}", equation(gap, zero_like(gap))))
        equations = tuple(step.formula for step in steps)
        return Derived(equations, (Step("The Lagrangian", self.lagrangian), *steps))

    def closed_form(self, symbol: Any) -> ClosedForm:
        """An unknown or a multiplier, solved from the conditions with the other unknowns fixed.

        Raises `NoClosedForm`, a `ValueError` that says why, if they have no form that is known.
        """
        symbol = matched(symbol, sp.Tuple(*self.unknowns, *self.multipliers))
        if symbol in self.unknowns:
            blocks = [symbol]
        elif symbol in self.multipliers:
            gap = self.statement.gaps[self.multipliers.index(symbol)]
            blocks = [X for X in self.unknowns if depends_on(gap, X)]
        else:
            raise ValueError(f"{symbol} is neither an unknown nor a multiplier of the problem")
        reason = "its unknown is in several constraints"
        for X in blocks:
            try:
                form = closed_forms(self.statement, X).get(symbol)
            except NoClosedForm as error:
                form, reason = None, str(error)
            if form:
                first = self.conditions.steps[1 + self.unknowns.index(X)]
                return ClosedForm(form.value, (first, *form.steps), form.form, form.invertible)
        raise NoClosedForm(f"no closed form was found for {symbol}: {reason}")

    def solver(self, data: Iterable[Any] | None = None) -> Solver:
        """A function from the data, in this order, to a local minimum."""
        arguments = self.data if data is None else self._arguments(data)
        if arguments not in self._solvers:
            self._solvers[arguments] = _compiled(module_source(self.statement, arguments))
        self._order = arguments if self._order is None else self._order
        return self._solvers[arguments]

    def _all_data(self) -> tuple[Expr, ...]:
        """All symbols but the unknowns and the sizes."""
        whole = sp.Tuple(self.objective, *self.statement.gaps)
        sizes = sp.Tuple(*(sp.Tuple(*A.shape) for A in shaped_parts([whole]))).free_symbols
        return tuple(s for s in self.statement.symbols if s not in {*self.unknowns, *sizes})

    def _arguments(self, data: Any) -> tuple[Expr, ...]:
        arguments = tuple(matched(s, sp.Tuple(*self.statement.symbols)) for s in listed(data))
        if both := [s for s in arguments if s in self.unknowns]:
            raise ValueError(f"{both[0]} is an unknown, so it is given in start=, and not as data")
        if missing := [s for s in self._all_data() if s not in arguments]:
            raise ValueError(f"the problem uses {missing[0].name!r}, which is not among the data")
        return arguments


def _compiled(source: str) -> Solver:
    namespace: dict[str, Any] = {}
    exec(compile(source, "<solve>", "exec"), namespace)
    solver = Solver(namespace["solve"])
    solver.source, solver.model = source, namespace["model"]
    return solver
