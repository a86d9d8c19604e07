"""A graph of Python expressions, and its rendering as straight-line code."""

import ast
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from sympy import Expr

from derivations.operators.arrays import Code

INLINE_WIDTH = 56


def render(
    results: Sequence[Code],
    result_names: Sequence[str],
    temporaries: Iterator[str],
    size_text: Callable[[Expr], str],
) -> tuple[list[str], list[str]]:
    """Assignments that compute each distinct expression once, and the text of each result."""
    first = merged(results)
    steps = list(dict.fromkeys(first.values()))
    outputs = [first[code] for code in results]
    uses = Counter(outputs)
    # A transpose is free, so it is repeated at each use and not given a name.
    for code in reversed(steps):
        for child in code.children():
            uses[first[child]] += uses[code] if _is_transpose(code) else 1

    # Python reads `a * b @ c` as `(a * b) @ c`, and people do not.
    unclear = {
        first[code.children()[0]]
        for code in steps
        if code.template == "{} @ {}" and code.children()[0].template in ("{} * {}", "{} / {}")
    }

    named = dict(zip(outputs, result_names, strict=False))
    text: dict[Code, str] = {}
    lines = []
    for code in steps:
        parts = (text[first[a]] if isinstance(a, Code) else size_text(a) for a in code.args)
        # Brackets go round every part, and `ast` keeps the ones that are needed.
        bracketed = code.template.format(*(f"({part})" for part in parts))
        source = ast.unparse(ast.parse(bracketed, mode="eval"))
        shared = uses[code] > 1 and not _is_transpose(code)
        too_long = len(source) > INLINE_WIDTH and code not in outputs
        if code.args and (code in named or code in unclear or shared or too_long):
            name = named.get(code) or next(temporaries)
            lines.append(f"{name} = {source}")
            source = name
        text[code] = source
    return lines, [text[code] for code in outputs]


def borrowed(results: Sequence[Code], arguments: Collection[str]) -> list[bool]:
    """For each result, whether it may use the memory of an argument or of an earlier result."""
    first = merged(results)
    owners = [first[code.owner()] for code in results]
    return [
        owner.template in arguments or (bool(owner.args) and owner in owners[:k])
        for k, owner in enumerate(owners)
    ]


def _is_transpose(code: Code) -> bool:
    return code.template in ("{}.T", "{}.mT")


def merged(results: Sequence[Code]) -> dict[Code, Code]:
    """All the code that the results need, in order, each mapped to the first equal to it."""
    reached, stack = set(results), list(results)
    while stack:
        new = set(stack.pop().children()) - reached
        reached |= new
        stack += new
    first: dict[Code, Code] = {}
    by_text: dict[tuple, Code] = {}
    for code in sorted(reached, key=lambda code: code.serial):
        key = code.template, *(first[a] if isinstance(a, Code) else a for a in code.args)
        first[code] = by_text.setdefault(key, code)
    return first
