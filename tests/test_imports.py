"""The import rule: read from the sources, and watched in a fresh interpreter."""

import ast
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UNTRUSTED = ["verify.proof.search", "derivations", "solvers", "sympy"]
FORBIDDEN = {
    "derivations": ["solvers", "verify"],
    "solvers": ["derivations", "verify", "sympy"],
    "verify/language": UNTRUSTED,
    "verify/report": ["verify.read", "derivations", "sympy"],
    "verify/proof/checker": [*UNTRUSTED, "verify.proof.library", "verify.witness", "verify.read"],
    "verify/proof/library": UNTRUSTED,
}


def imports_of(path):
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def within(modules, packages):
    return sorted(m for m in modules if any(f"{m}.".startswith(f"{p}.") for p in packages))


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_sources_keep_the_import_rule(folder):
    paths = list((ROOT / folder).rglob("*.py"))
    found = {path: within(imports_of(path), FORBIDDEN[folder]) for path in paths}
    assert paths
    assert {path: names for path, names in found.items() if names} == {}


def import_graph():
    """What each module imports anywhere in its source, in functions and for types too."""
    paths = [p for top in ("derivations", "solvers", "verify") for p in (ROOT / top).rglob("*.py")]
    modules = {p.relative_to(ROOT).with_suffix("").parts: p for p in paths}

    def home(name):
        """The file that gives an imported name: a module, or a package's __init__."""
        parts = tuple(name.split("."))
        candidates = parts, (*parts, "__init__"), parts[:-1], (*parts[:-1], "__init__")
        return next((module for module in candidates if module in modules), None)

    return {module: set(map(home, imports_of(path))) - {None} for module, path in modules.items()}


def cycle_among_siblings(graph):
    """A cycle among the modules and subpackages of one folder. A cycle of modules makes one."""
    siblings = {}
    for module, imported in graph.items():
        for other in imported - {module}:
            depth = next(i for i, part in enumerate(module) if part != other[i]) + 1
            siblings.setdefault(".".join(module[:depth]), set()).add(".".join(other[:depth]))
    try:
        TopologicalSorter(siblings).prepare()
    except CycleError as error:
        return " imports ".join(reversed(error.args[1]))
    return None


def test_no_modules_and_no_subpackages_import_each_other():
    graph = import_graph()
    assert ("verify", "audit", "run") in graph["verify", "cli"]  # a late import
    assert cycle_among_siblings(graph) is None


def test_a_cycle_of_subpackages_is_found_where_no_modules_form_one():
    graph = {("p", "a", "one"): {("p", "b", "one")}, ("p", "b", "two"): {("p", "a", "two")}}
    assert cycle_among_siblings(graph) == "p.a imports p.b imports p.a"


@pytest.mark.parametrize(
    ("code", "forbidden"),
    [
        ("import verify.proof.checker", UNTRUSTED),
        ("import verify.audit.recheck", UNTRUSTED),
        ("import verify.cli", ["sympy", "numpy", "flint"]),
        ("from verify import *; import verify.audit.run", ["solvers", "matplotlib", "joblib"]),
        (
            "from derivations.codegen.registry import declared; declared()",
            ["solvers", "verify"],
        ),
        ("from solvers import *", FORBIDDEN["solvers"]),
    ],
    ids=["checker", "recheck", "help", "verify", "regeneration", "solvers"],
)
def test_nothing_forbidden_is_loaded_on_the_way(code, forbidden):
    script = f"{code}\nimport sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True)
    assert within(loaded.split(), forbidden) == []
