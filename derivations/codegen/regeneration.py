"""Bring generated modules in line with their derivations. It never imports `solvers`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from derivations.codegen import registry
from derivations.codegen.names import Namespace
from derivations.codegen.source import BANNER, runtime_source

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
    problems = registry.declared()
    wanted |= _sources(
        {name: problems[name] for name in (problems if only is None else only)}, directory, ""
    )
    stale = [] if only is not None else [p for p in directory.glob("*.py") if p not in wanted]
    return _update(wanted, stale, directory, check)


def regenerate_file(
    problems: Mapping[str, Any], origin: str, directory: Path, check: bool = False
) -> list[Path]:
    """Write the modules of a user's `PROBLEMS`, and change only what came from that file."""
    mark = f"# It comes from {origin!a}.\n"
    wanted = _sources(problems, directory, mark)
    own = {p for p in directory.glob("*.py") if _text(p).startswith(BANNER + mark)}
    if not check and (taken := [p for p in wanted if p.exists() and p not in own]):
        raise RegenerationError(
            f"{taken[0]} was not generated from {origin}, so it is not replaced: "
            "remove it, or choose another folder or name"
        )
    return _update(wanted, [p for p in own if p not in wanted], directory, check)


def _sources(problems: Mapping[str, Any], directory: Path, mark: str) -> dict[Path, str]:
    names = Namespace()
    return {
        directory / f"{names.claim(name.lower())}.py": BANNER + mark + problem.source
        for name, problem in problems.items()
    }


def _update(wanted: dict[Path, str], stale: list[Path], directory: Path, check: bool) -> list[Path]:
    outdated = [path for path, text in wanted.items() if _text(path) != text]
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


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
