"""Gives each user's file its own helper modules, search path, arguments and working folder.

A file's folder comes last on the search path, so nothing in it hides a module from lemmacheck or
from a library. Where a neighbour has the name of an installed module, as `solvers.py` and
`random.py` do, the user's code gets the names that the neighbour defines, and the rest from the
installed module.
"""

import ast
import builtins
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from pkgutil import iter_modules
from symtable import symtable
from threading import RLock
from types import ModuleType
from typing import Any

PACKAGE = "lemmacheck_paper"
"""The file's folder as a package, through which a neighbour with a taken name is imported."""

_OURS = "derivations", "solvers", "verify"
_ONE_AT_A_TIME = RLock()  # What is swapped belongs to the whole process.
_import = builtins.__import__


class Isolation:
    """What one file has imported and changed. All of its code runs inside `active()`."""

    def __init__(self, file: Path) -> None:
        invalidate_caches()
        self._folder = str(file.resolve().parent)
        package = ModuleSpec(PACKAGE, None, is_package=True)
        package.submodule_search_locations = [self._folder]
        self._modules = {PACKAGE: module_from_spec(package)}
        self._cwd, self._argv = os.getcwd(), [str(file)]
        with _ONE_AT_A_TIME:
            self._outer_path, self._path = sys.path, [*sys.path, self._folder]
            self._clashes = dict(_clashes(self._folder))

    @contextmanager
    def active(self) -> Iterator[None]:
        with _ONE_AT_A_TIME, chdir(self._cwd):
            outer, known = (sys.path, sys.argv, builtins.__import__), set(sys.modules)
            sys.path, sys.argv = self._path, self._argv
            sys.modules.update(self._modules)
            if self._clashes:
                builtins.__import__ = self._import  # type: ignore[assignment]
            try:
                yield
            finally:
                self._path, self._cwd = sys.path, os.getcwd()
                own = [name for name in sys.modules.keys() - known if self._is_own(name)]
                self._modules = {name: sys.modules.pop(name) for name in own}
                sys.path, sys.argv, builtins.__import__ = outer

    def _is_own(self, name: str) -> bool:
        """Whether the module came from the file's folder, or from one that the file added."""
        top = name.partition(".")[0]
        spec = getattr(sys.modules.get(top), "__spec__", None)
        if top in (PACKAGE, *_OURS) or spec is None:
            return top == PACKAGE
        installed = {Path(entry).resolve() for entry in self._outer_path}
        folders = {Path(entry).resolve() for entry in self._path} - installed | {Path(self._folder)}
        # A compiled module cannot be loaded twice, so an added folder of libraries is shared.
        found_in = {place.parent for place in _places(spec)} & folders
        return any(folder.name not in ("site-packages", "dist-packages") for folder in found_in)

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        top, _, rest = name.partition(".")
        neighbour = None if level else self._clashes.get(top)
        if not (neighbour and globals and self._is_own(globals.get("__name__", ""))):
            return _import(name, globals, locals, fromlist, level)
        importer = Path(globals["__file__"]).resolve()
        defined = _defined_by(neighbour, importer)
        is_users = rest.partition(".")[0] in defined
        module = _import(f"{PACKAGE}.{name}" if is_users else name, fromlist=fromlist)
        if rest and fromlist:
            return module
        if "*" in (fromlist or ()):
            return _starred(top, with_neighbour=bool(defined & _undefined_in(importer)))
        return _combined(top, defined)


def _clashes(folder: str) -> Iterator[tuple[str, ModuleSpec]]:
    """The modules in the folder whose names something else on the search path has too."""
    for name in {path.stem for path in Path(folder).glob("*")}:
        if name.isidentifier() and not name.startswith("__"):
            own = PathFinder.find_spec(name, [folder])
            if own and (other := find_spec(name)) and _places(own) != _places(other):
                yield name, own


def _places(spec: ModuleSpec) -> set[Path]:
    """A package's folders, or a module's file."""
    places = spec.submodule_search_locations or [spec.origin] * spec.has_location
    return {Path(str(place)).parent.resolve() / Path(str(place)).name for place in places}


def _combined(name: str, defined: set[str]) -> ModuleType:
    """Both modules as one. The neighbour may be a script, so it runs only if it is needed."""

    def look_up(attribute: str) -> Any:
        if attribute not in defined:
            installed = _import(name, fromlist=[attribute])
            if hasattr(installed, attribute) or attribute.startswith("__"):
                return getattr(installed, attribute)
        return getattr(_import(f"{PACKAGE}.{name}", fromlist=[attribute]), attribute)

    module = ModuleType(name)
    vars(module)["__getattr__"] = look_up
    return module


def _starred(name: str, with_neighbour: bool) -> ModuleType:
    """What `from name import *` gives."""
    module = ModuleType(name)
    for source in map(import_module, [name] + [f"{PACKAGE}.{name}"] * with_neighbour):
        public = getattr(source, "__all__", [key for key in vars(source) if key[0] != "_"])
        vars(module).update({key: getattr(source, key) for key in public})
    return module


def _defined_by(neighbour: ModuleSpec, importer: Path) -> set[str]:
    """Its submodules and, unless it is importing its own name, what its source binds."""
    names = {module.name for module in iter_modules(neighbour.submodule_search_locations or [])}
    file = Path(neighbour.origin or "").resolve()
    if file.suffix != ".py" or file == importer:
        return names
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError:  # It is reported if the file is ever run.
        return names
    borrowed = {
        alias.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and (node.module, node.level) == (neighbour.name, 0)
        for alias in node.names
    }
    symbols = symtable(ast.unparse(tree), str(file), "exec").get_symbols()
    bound = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    return names | (bound - borrowed)


def _undefined_in(file: Path) -> set[str]:
    """The global names that a file uses and never binds."""
    tables = [symtable(ast.unparse(ast.parse(file.read_bytes())), str(file), "exec")]
    for table in tables:
        tables += table.get_children()
    symbols = [symbol for table in tables for symbol in table.get_symbols() if symbol.is_global()]
    bound = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    return {symbol.get_name() for symbol in symbols} - bound
