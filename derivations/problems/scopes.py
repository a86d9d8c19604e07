"""Code as nested functions, with each part computed in the outermost one that has use for it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from derivations.codegen.program import merged, render
from derivations.codegen.signature import Signature
from derivations.codegen.source import function_text
from derivations.operators.arrays import Code


@dataclass
class Scope:
    """One generated function.

    Attributes:
        header: Its name and parameters.
        returns: A format string over `results`.
        opening: Its first lines, which define its `variables`.
        repeated: It is called many times, so its parent computes all that it can for it.
        optional: It may never be called, and what it needs may be too large to compute.
        guarded: An overflow in it raises, since 1 / inf would pass for an ordinary 0.
    """

    header: str
    returns: str
    results: Sequence[Code] = ()
    inner: list["Scope"] = field(default_factory=list)
    opening: Sequence[str] = ()
    variables: Collection[str] = ()
    repeated: bool = False
    optional: bool = False
    guarded: bool = False

    def needs(self, with_optional: bool = True) -> list[Code]:
        """Its results, and those of the functions inside it."""
        if self.optional and not with_optional:
            return []
        return [*self.results, *(c for scope in self.inner for c in scope.needs(with_optional))]

    def all_variables(self) -> set[str]:
        return {*self.variables}.union(*(scope.all_variables() for scope in self.inner))


class Writer:
    """Writes the text of a scope and of those inside it."""

    def __init__(self, top: Scope, signature: Signature, scalars: Collection[str]) -> None:
        self._top, self._signature = top, signature
        self._temporaries = (signature.namespace.claim(f"t{k}") for k in count())
        self._first = merged(top.needs())
        variables = top.all_variables()
        self._uses: dict[Code, set[str]] = {}
        self._is_free: dict[Code, bool] = {}
        numbers: set[Code] = set()
        for code in dict.fromkeys(self._first.values()):
            below = self._children(code)
            self._uses[code] = ({code.template} & variables).union(*map(self._uses.get, below))  # type: ignore[arg-type]
            is_number = not code.template.isidentifier() or code.template in scalars
            if is_number and len(below) == len(code.args) and numbers.issuperset(below):
                numbers.add(code)
            is_view = code.view and all(self._is_free[child] for child in below)
            self._is_free[code] = code in numbers or is_view or not code.args

    def text(self) -> str:
        return self._function(self._top, {}, set())

    def _children(self, code: Code) -> list[Code]:
        return [self._first[child] for child in code.children()]

    def _reached(self, results: Iterable[Code], known: Collection[Code]) -> set[Code]:
        found, pending = set[Code](), [self._first[code] for code in results]
        while pending:
            if (code := pending.pop()) not in found and code.args and code not in known:
                found.add(code)
                pending += self._children(code)
        return found

    def _function(self, scope: Scope, known: dict[Code, str], variables: set[str]) -> str:
        variables = variables | {*scope.variables}

        def is_ready(code: Code) -> bool:
            return self._uses[code] <= variables

        here, seen = self._reached(scope.results, known), set[Code]()
        for inner in scope.inner:
            ready = set(filter(is_ready, self._reached(inner.needs(False), known)))
            here |= ready if inner.repeated else ready & seen
            seen |= ready
        below = [code for inner in scope.inner for code in inner.needs()]
        on_demand: list[Code] = []
        if scope is self._top:
            wanted = self._borrowed(below, known, is_ready)
            here |= {code for code in wanted if self._is_free[code]}
            on_demand = [code for code in wanted if code not in here]
        shared = self._borrowed(below, known, here.__contains__)
        names = [next(self._temporaries) for _ in shared]
        lines, texts = self._lines([*shared, *scope.results], names, known)
        known = known | dict(zip(shared, texts, strict=False))
        for code in on_demand:
            name = next(self._temporaries)
            body, (result,) = self._lines([code], [], known)
            lines += ["", function_text(f"@once\ndef {name}():", [*body, f"return {result}"])[:-1]]
            known[code] = f"{name}()"
        for inner in scope.inner:
            lines += ["", self._function(inner, known, variables)[:-1]]
        last = "return " + scope.returns.format(*texts[len(shared) :])
        body = [*scope.opening, *lines, *[""] * bool(scope.inner), last]
        guard = "@overflow_raises\n" * scope.guarded
        return function_text(f"{guard}def {scope.header}:", body[body[0] == "" :])

    def _borrowed(
        self, results: list[Code], known: Collection[Code], is_here: Callable[[Code], bool]
    ) -> list[Code]:
        """The largest parts of some results that are computed here."""
        found, seen, pending = [], set(), [self._first[code] for code in results]
        while pending:
            if (code := pending.pop()) not in seen and code.args and code not in known:
                seen.add(code)
                if is_here(code):
                    found.append(code)
                else:
                    pending += self._children(code)
        return sorted(found, key=lambda code: code.serial)

    def _lines(
        self, results: list[Code], names: list[str], known: dict[Code, str]
    ) -> tuple[list[str], list[str]]:
        copies = {code: Code(name) for code, name in known.items()}

        def copy(code: Code) -> Code:
            code = self._first[code]
            return copies.get(code, code)

        for code in sorted(self._reached(results, known), key=lambda code: code.serial):
            args: Iterator = (copy(a) if isinstance(a, Code) else a for a in code.args)
            copies[code] = Code(code.template, *args, view=code.view)
        return render(list(map(copy, results)), names, self._temporaries, self._signature.size_text)
