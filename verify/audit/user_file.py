"""Runs a user's file of claims, so that a formula that SymPy refuses breaks only its own claim."""

import ast
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from verify.audit.isolation import PACKAGE
from verify.errors import InputError, describe

FORMULAS = ("lhs", "rhs", "assuming", "unstated", "via", "steps", "witness")
_GUARD = "__lemmacheck_attempt__"


def run_file(path: Path) -> ModuleType:
    """Runs the file as a module. Call it inside the file's `Isolation`."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    module = ModuleType(f"{PACKAGE}.__paper__")
    vars(module).update({"__file__": str(path.absolute()), _GUARD: _attempt})
    sys.modules[module.__name__] = module
    try:
        tree = _GuardFormulas().visit(ast.parse(source, path))
        exec(compile(ast.fix_missing_locations(tree), path, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        raise InputError(f"{path}{''.join(lines[-1:])}: {describe(error)}") from error
    return module


def _attempt(build: Callable[[], Any]) -> Any:
    """The formula or, if building it fails, a function that fails when the claim is decided."""
    try:
        return build()
    except Exception as error:

        def fail(failure: Exception = error) -> NoReturn:
            raise failure

        return fail


class _GuardFormulas(ast.NodeTransformer):
    """Turns `Claim("3", A * B)` into `Claim("3", _attempt(lambda: A * B))`."""

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return node  # A lambda cannot see the names of a class's body.

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node.func:
            case ast.Name(id="Claim") | ast.Attribute(attr="Claim"):
                if not any(isinstance(argument, ast.Starred) for argument in node.args):
                    node.args[1:4] = map(_guarded, node.args[1:4])
                for keyword in node.keywords:
                    if keyword.arg in FORMULAS:
                        keyword.value = _guarded(keyword.value)
        return node


def _guarded(formula: ast.expr) -> ast.expr:
    if any(isinstance(part, ast.NamedExpr) for part in ast.walk(formula)):
        return formula  # Inside a lambda, := would bind its name for the lambda alone.
    build = ast.Lambda(ast.arguments([], [], None, [], [], None, []), formula)
    return ast.copy_location(ast.Call(ast.Name(_GUARD, ast.Load()), [build], []), formula)
