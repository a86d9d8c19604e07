"""What was derived from a problem, as claims that the checker proves with its own calculus."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import sympy as sp
from sympy import Expr

from derivations import Gradient, Problem
from derivations.operators.build import depends_on, is_matrix, parts
from derivations.problems.closed_forms import ClosedForm, NoClosedForm
from verify.claim import Claim
from verify.kernels.checks import typeset
from verify.language.names import name_as_latex
from verify.problems.differences import compare_with_differences
from verify.relations import equal, invertible, positive_definite, symmetric


def claims_of(name: str, problem: Problem) -> list[Claim]:
    """A claim for each first-order condition and for each closed form."""
    claims = [_condition(name, problem, X) for X in problem.unknowns]
    for symbol in (*problem.unknowns, *problem.multipliers):
        with suppress(NoClosedForm):
            claims.append(_closed_form(name, problem, symbol, problem.closed_form(symbol)))
    return claims


def in_latex(problem: Problem) -> tuple[str, ...]:
    """A line for the objective, and one for each constraint."""
    statement = problem.statement
    names = {X: name_as_latex(X.name) for X in problem.unknowns}
    objective, *gaps = (typeset({"f": x}, 10**6)["f"] for x in (problem.objective, *statement.gaps))
    constraints = [f"{gap} = 0" for gap in gaps]
    constraints += [rf"{S} = {{{S}}}^\top" for X, S in names.items() if X in statement.symmetric]
    first = rf"\min_{{{', '.join(names.values())}}} \quad {objective}"
    return first, *(rf"\text{{subject to}} \quad {line}" for line in constraints)


def _domain(problem: Problem) -> Iterator[sp.Basic]:
    for S in problem.unknowns:
        if S in problem.statement.symmetric:
            yield positive_definite(S) if S in problem.statement.definite else symmetric(S)


def _condition(name: str, problem: Problem, X: Expr) -> Claim:
    L, place = problem.lagrangian, problem.unknowns.index(X)
    slope = Gradient(L, X) if is_matrix(X) else sp.Derivative(L, X)
    if X in problem.statement.symmetric:
        slope = (slope + slope.T) / 2
    steps = problem.conditions.steps
    return Claim(
        None,
        slope,
        problem.conditions.value[place].lhs,
        list(_domain(problem)),
        id=f"{name}.condition-{X.name}",
        name=f"{name}: condition in {X.name}",
        title=f"The derivative of the Lagrangian in {X.name}, which is zero at a minimum",
        steps=(steps[0], steps[1 + place]),
        test=partial(compare_with_differences, problem),
        may_be_tested=True,
    )


def _closed_form(name: str, problem: Problem, symbol: Expr, form: ClosedForm) -> Claim:
    condition, equations = form.steps[0].formula, problem.conditions.value
    X = problem.unknowns[equations.index(condition)]
    constraints = [e for e in equations[len(problem.unknowns) :] if depends_on(e, X)]
    inverted = [A.base for A in parts(condition) if isinstance(A, sp.Inverse)]
    needed = dict.fromkeys([*form.invertible, *inverted])
    return Claim(
        None,
        symbol,
        form.value,
        [
            *(equal(*e.args) for e in (condition, *constraints)),
            *_domain(problem),
            invertible(*needed),
        ],
        id=f"{name}.closed-form-{symbol.name}",
        name=f"{name}: closed form of {symbol.name}",
        title=f"The condition in {X.name} determines {symbol.name}",
        steps=form.steps,
        via=[equal(*step.formula.args) for step in form.steps[1:-1]],
        depends_on=[f"{name}.condition-{X.name}"],
    )
