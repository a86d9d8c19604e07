"""Python identifiers and literals for text that may hold anything."""

import keyword
import re
import unicodedata
from collections.abc import Iterable

from derivations.codegen import precise, runtime, wide

_BUILTINS = {"float", "round", "slice", "int", "bool", "tuple", "ValueError", "Any", "Array"}
_RESERVED = {*keyword.kwlist, *_BUILTINS, "given", "expected", "flat"}
_RESERVED |= {*vars(runtime), *vars(wide), *vars(precise)}


class Namespace:
    """Hands out distinct ASCII identifiers that shadow nothing the generated code uses."""

    def __init__(self, reserved: Iterable[str] = ()) -> None:
        self._taken = {*_RESERVED, *reserved}

    def claim(self, text: str) -> str:
        """An unused identifier that looks like `text`."""
        spelled = "".join(map(_spell, text)).replace("'", "_prime")
        name = "_".join(re.findall("[A-Za-z0-9]+", spelled))
        name = name if name[:1].isalpha() else f"x{name}"
        while name in self._taken:
            name += "_"
        self._taken.add(name)
        return name


def _spell(character: str) -> str:
    if character.isascii():
        return character
    word = unicodedata.name(character, "x").split()[-1].replace("LAMDA", "LAMBDA")
    return word.capitalize() if character.isupper() else word.lower()


def docstring(text: str) -> str:
    """A literal for `text` that keeps its line breaks, and that nothing in it can close."""
    lines = (line.encode("unicode_escape").decode("ascii") for line in text.split("\n"))
    return '"""' + "\n".join(lines).replace('"', '\\"') + '"""'
