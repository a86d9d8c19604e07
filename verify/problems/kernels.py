"""The functions of a problem's generated module, as kernels that mpmath can be compared with."""

import ast
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sympy import Expr

from derivations import Problem
from derivations.codegen import Kernel
from derivations.matrix.reference import OutsideDomainError
from derivations.operators.build import is_matrix
from verify.kernels.checks import KernelCheck, check_function, typeset


def kernels_of(problem: Problem) -> Iterator[tuple[Kernel, Callable[..., Any]]]:
    """Each kernel, named like the generated function, with a function that calls that."""
    statement = problem.statement
    conditions = {X: statement.condition(X) for X in problem.unknowns}
    gaps = dict(zip(problem.multipliers, statement.gaps, strict=True))
    products = {f"H_{k}": statement.change(G) for k, G in enumerate(conditions.values(), 1)}
    changes = {f"J_{k}": statement.change(gap) for k, gap in enumerate(gaps.values(), 1)}
    values = {"f": problem.objective} | {f"c_{k}": c for k, c in enumerate(gaps.values(), 1)}
    kinds = {
        "at": ("The objective and the constraints.", values),
        "slopes": (
            "The gradient of the Lagrangian.",
            {f"G_{k}": G for k, G in enumerate(conditions.values(), 1)},
        ),
        "product": ("The Hessian of the Lagrangian, times a direction.", products),
        "matrix": ("The whole Hessian, checked by its product with a direction.", products),
        "forward": ("The change of the constraints in a direction.", changes),
        "jacobian": ("The constraints' whole Jacobian, checked by its product.", changes),
    }
    inputs = [*problem.data, *problem.unknowns, *gaps, *statement.directions.values()]
    generated = _functions(problem)
    for name, (doc, outputs) in kinds.items():
        if name in generated:
            draw, whole = partial(_in_domain, problem), [*values.values()]
            kernel = Kernel(name, doc, inputs, outputs, draw=draw, spanning=whole)
            yield kernel, partial(_called, problem, kernel)


def check_problem(module: str, problem: Problem) -> list[KernelCheck]:
    """Each generated function of a problem, at a few random inputs."""
    checks, functions = [], _functions(problem)
    for kernel, function in kernels_of(problem):
        found = check_function(kernel, function)
        description = kernel.name, kernel.doc, typeset(kernel.outputs), functions[kernel.name]
        checks.append(KernelCheck(module, *description, found.error, found.tolerance, found.passed))
    return checks


def _functions(problem: Problem) -> dict[str, str]:
    """The source of each function of the model, without those inside it."""
    sources: dict[str, str] = {}
    tree = ast.parse(problem.source)
    pending = [node for node in tree.body if getattr(node, "name", "") == "model"]
    while pending:
        function: Any = pending.pop()
        inner = [node for node in function.body if isinstance(node, ast.FunctionDef)]
        function.body = [node for node in function.body if node not in inner]
        pending += [node for node in inner if node.name != "feasibility"]
        sources[function.name] = ast.unparse(function)
    return sources | {"at": f"{sources['model']}\n\n{sources['at']}"}


def _in_domain(problem: Problem, values: dict[str, Any], rng: np.random.Generator) -> dict:
    """Symmetric values where they must be, and often positive ones, as logarithms need."""
    statement, style = problem.statement, rng.integers(3)
    drawn = dict(values)
    for symbol in (*problem.data, *problem.unknowns) if style else ():
        value = values[symbol.name]
        if is_matrix(symbol) and symbol.rows == symbol.cols != 1:
            drawn[symbol.name] = (
                abs(value) @ abs(value).T + np.eye(len(value)) * abs(value).max() ** 2
            )
        elif not symbol.is_nonpositive and (style == 2 or symbol in problem.unknowns):
            drawn[symbol.name] = abs(value)
    pairs = zip(problem.multipliers, statement.gaps, strict=True)
    symmetric = [M for M, gap in pairs if statement.is_symmetric(gap)]
    symmetric += [X for S in statement.symmetric for X in (S, statement.directions[S])]
    return drawn | {X.name: (drawn[X.name] + drawn[X.name].T) / 2 for X in symmetric}


def _called(problem: Problem, kernel: Kernel, *arguments: Any) -> Any:
    given = dict(zip(kernel.inputs, arguments, strict=True))

    def model_at(symbols: Any) -> Any:
        data = [given[symbol] for symbol in problem.data]
        return problem.solver().model(*data, start=[given[symbol] for symbol in symbols])

    model = model_at(problem.unknowns)
    try:
        with np.errstate(all="ignore"):
            point = model.at(model.start)
        if not np.isfinite(point.objective):
            raise ArithmeticError
    except (np.linalg.LinAlgError, ArithmeticError) as error:
        raise OutsideDomainError("the model takes this point to be outside its domain") from error

    def like(symbols: Any, arrays: list[Any]) -> list[Any]:
        return [np.reshape(x, np.shape(given[s])) for s, x in zip(symbols, arrays, strict=True)]

    def unpacked(flat: Any) -> list[Any]:
        return like(problem.multipliers, model.multipliers(flat))

    def weight(unit: Any) -> Any:
        pairs = zip(problem.multipliers, unpacked(unit), strict=True)
        return sum(np.vdot(given[M], part) for M, part in pairs)

    if kernel.name == "at":
        return _returned([point.objective, *unpacked(point.constraints)])
    multipliers = np.array([weight(unit) for unit in np.eye(len(point.constraints))])
    direction, slopes = model_at(problem.statement.directions.values()).start, point.slopes()
    match kernel.name:
        case "forward":
            return _returned(unpacked(slopes.forward(direction)))
        case "jacobian":
            return _returned(unpacked(slopes.jacobian() @ direction))
        case "slopes":
            flat = slopes.gradient + (slopes.backward(multipliers) if slopes.backward else 0)
        case "product":
            flat = slopes.curvature(multipliers).product(direction)
        case _:
            flat = slopes.curvature(multipliers).matrix() @ direction
    return _returned(like(problem.unknowns, model.values(flat)))


def _returned(outputs: list[Expr]) -> Any:
    return outputs if len(outputs) > 1 else outputs[0]
