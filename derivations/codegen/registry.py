"""The modules of `solvers.generated`. Each work declares its own, as `PROBLEMS` in problems.py."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

from derivations.codegen.kernel import Kernel
from derivations.codegen.source import module_source


@dataclass(frozen=True)
class Kernels:
    """The kernels of a solver whose control flow is written by hand, and a line about them."""

    doc: str | None
    derive: Callable[[], list[Kernel]]

    @cached_property
    def kernels(self) -> list[Kernel]:
        return self.derive()

    @property
    def source(self) -> str:
        return module_source((self.doc or "Kernels.").splitlines()[0], self.kernels)


def declared() -> dict[str, Any]:
    """Each `Problem` or `Kernels` of the built-in works, by the name of its generated module."""
    works = sorted(path.parent.name for path in Path(__file__).parents[1].glob("*/problems.py"))
    modules = (import_module(f"derivations.{work}.problems") for work in works)
    return {name: problem for module in modules for name, problem in module.PROBLEMS.items()}
