"""Bring `solvers/generated/` in line with the derivations. It never imports `solvers`."""

import os
from collections.abc import Iterable
from pathlib import Path

from derivations.codegen import registry
from derivations.codegen.source import BANNER, module_source, runtime_source

ROOT = Path(__file__).resolve().parents[2]
GENERATED = ROOT / "solvers" / "generated"


class RegenerationError(RuntimeError):
    """The generated files may not be written here."""


def regenerate(
    check: bool = False, only: Iterable[str] | None = None, directory: Path = GENERATED
) -> list[Path]:
    """Write each file that differs, remove stale ones, and return the paths of both.

    With `check`, nothing is written. `only` names the modules to look at, and leaves the rest.
    """
    if not check and directory == GENERATED and not _in_checkout():
        raise RegenerationError(
            f"{GENERATED} belongs to an installed package, so it can only be checked; "
            "regenerate in a checkout of the source"
        )
    wanted = {
        directory / "__init__.py": f'{BANNER}"""NumPy kernels, from the derived formulas."""\n',
        directory / "_runtime.py": runtime_source(),
    }
    for module in map(registry.load, registry.MODULES if only is None else only):
        wanted[directory / f"{module.name}.py"] = module_source(module.doc, module.kernels)
    outdated = [path for path, text in wanted.items() if not _holds(path, text)]
    stale = [] if only is not None else [p for p in directory.glob("*.py") if p not in wanted]
    if not check:
        directory.mkdir(parents=True, exist_ok=True)
        for path in outdated:
            draft = path.with_suffix(f".{os.getpid()}.tmp")
            draft.write_text(wanted[path], encoding="utf-8", newline="\n")
            draft.replace(path)
        for path in stale:
            path.unlink()
    return sorted(outdated + stale)


def _in_checkout() -> bool:
    # Some other package may have dropped its own pyproject.toml among the installed ones.
    project = ROOT / "pyproject.toml"
    return project.is_file() and 'name = "lemmacheck"' in project.read_text(encoding="utf-8")


def _holds(path: Path, text: str) -> bool:
    return path.is_file() and path.read_text(encoding="utf-8", errors="replace") == text
