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
from symtable import Symbol, SymbolTable, symtable
from threading import RLock
from types import ModuleType
from typing import Any

PACKAGE = "lemmacheck_paper"
"""The file's folder as a package, through which a neighbour with a taken name is imported."""

_OURS = {
    Path(__file__).resolve().parents[2] / name for name in ("derivations", "solvers", "verify")
}
PROCESS_STATE = RLock()  # Held while the working folder or the import system is changed.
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
        with PROCESS_STATE:
            self._outer_path, self._path = sys.path, [*sys.path, self._folder]
            self._clashes = dict(_clashes(self._folder))

    @contextmanager
    def active(self) -> Iterator[None]:
        with PROCESS_STATE, chdir(self._cwd):
            outer = sys.path, sys.argv, sys.meta_path, builtins.__import__
            sys.path, sys.argv = self._path, self._argv
            # Cached bytecode would miss an edit of the same length within the same second.
            uncached, sys.dont_write_bytecode = sys.dont_write_bytecode, True
            if self._clashes:
                sys.meta_path = [self, *sys.meta_path]
                builtins.__import__ = self._import  # type: ignore[assignment]
            hidden = {name: sys.modules.pop(name) for name in self._modules if name in sys.modules}
            known = set(sys.modules)
            sys.modules.update(self._modules)
            try:
                yield
            finally:
                self._path, self._cwd = sys.path, os.getcwd()
                own = [name for name in sys.modules.keys() - known if self._is_own(name)]
                self._modules = {name: sys.modules.pop(name) for name in own}
                sys.modules.update(hidden)
                sys.dont_write_bytecode = uncached
                sys.path, sys.argv, sys.meta_path, builtins.__import__ = outer

    def find_spec(self, name: str, *_: Any, **__: Any) -> ModuleSpec | None:
        """Finds the installed module of a taken name, even if the file puts its folder first."""
        return PathFinder.find_spec(name, self._outer_path) if name in self._clashes else None

    def _is_own(self, name: str) -> bool:
        """Whether the module came from the file's folder, or from one that the file added."""
        top = name.partition(".")[0]
        spec = getattr(sys.modules.get(top), "__spec__", None)
        if top == PACKAGE or spec is None:
            return top == PACKAGE
        added = {Path(entry).resolve() for entry in self._path if entry not in self._outer_path}
        found_in = {place.parent for place in _places(spec) - _OURS} & {*added, Path(self._folder)}
        # A compiled module cannot be loaded twice, so an added folder of libraries is shared.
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
        starred = "*" in (fromlist or ())
        defined = _defined_by(neighbour, importer, starred)
        is_users = rest.partition(".")[0] in defined
        module = _import(f"{PACKAGE}.{name}" if is_users else name, fromlist=fromlist)
        if rest and fromlist:
            return module
        if starred:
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
    file = [spec.origin] if spec.origin and spec.has_location else []
    places = map(Path, spec.submodule_search_locations or file)
    return {place.parent.resolve() / place.name for place in places}


def _combined(name: str, defined: set[str]) -> ModuleType:
    """Both modules as one. The neighbour may be a script, so it runs only if it is needed."""

    def home(attribute: str) -> ModuleType:
        if attribute not in defined:
            installed = _import(name, fromlist=[attribute])
            if hasattr(installed, attribute) or attribute.startswith("__"):
                return installed
        return _import(f"{PACKAGE}.{name}", fromlist=[attribute])

    class Combined(ModuleType):
        def __getattr__(self, attribute: str) -> Any:
            return getattr(home(attribute), attribute)

        def __setattr__(self, attribute: str, value: Any) -> None:
            setattr(home(attribute), attribute, value)

    return Combined(name)


def _starred(name: str, with_neighbour: bool) -> ModuleType:
    """What `from name import *` gives."""
    module = ModuleType(name)
    for source in map(import_module, [name] + [f"{PACKAGE}.{name}"] * with_neighbour):
        public = getattr(source, "__all__", [key for key in vars(source) if key[0] != "_"])
        vars(module).update({key: getattr(source, key) for key in public})
    return module


def _defined_by(neighbour: ModuleSpec, importer: Path, starred: bool) -> set[str]:
    """The neighbour's submodules and, unless it is importing its own name, what its source binds.

    A name that it imports from its namesake is not its own. For `import *` no absolute import is.
    """
    names = {module.name for module in iter_modules(neighbour.submodule_search_locations or [])}
    file = Path(neighbour.origin or "").resolve()
    if file.suffix != ".py" or file == importer:
        return names
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError:  # It is reported if the file is ever run.
        return names
    borrowed = {
        alias.asname or alias.name.partition(".")[0]
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0)
        if starred or getattr(node, "module", None) == neighbour.name
        for alias in node.names
    }
    return names | (_bound(_scopes(tree)[0].get_symbols()) - borrowed)


def _undefined_in(file: Path) -> set[str]:
    """The global names that a file uses and never binds."""
    scopes = _scopes(ast.parse(file.read_bytes()))
    symbols = [symbol for scope in scopes for symbol in scope.get_symbols() if symbol.is_global()]
    return {symbol.get_name() for symbol in symbols} - _bound(symbols)


def _scopes(tree: ast.Module) -> list[SymbolTable]:
    """The module's scope, and then all that are nested in it."""
    scopes = [symtable(ast.unparse(tree), "", "exec")]
    for scope in scopes:
        scopes += scope.get_children()
    return scopes


def _bound(symbols: list[Symbol]) -> set[str]:
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}
