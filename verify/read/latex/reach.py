"""How far a function or an operator reaches, where no bracket closes its argument."""

from collections.abc import Callable

from verify.read.latex.glossary import is_mean
from verify.read.latex.names import without_powers
from verify.read.latex.reader import Reader
from verify.read.latex.syntax import Syntax, bare, name_of, names_in, spanning, walk

_BRACKETS = "(", "[", r"\{", "|", r"\|"


def over_infix(read: Reader, tree: Syntax) -> Syntax | None:
    """The rare reading of `log a / b` or `d/dx x * y`, in which the sign is in the argument."""
    left, right = tree.parts
    starts_anew = any(part.kind == "function" or is_mean(part) for part in walk(right))
    if _has_operator(right) or (starts_anew and not _has_operator(left)):
        return None
    wide = _widened(left, lambda argument: tree.with_parts(argument, right))
    rare = wide and read.choices.unlikely("a sign after an argument", "its end", "a part of it")
    return wide if rare else None


def over_sum(read: Reader, tree: Syntax) -> Syntax | None:
    """A derivative that opens a sum may take all of it, if the later terms have its variable."""
    first, *later = tree.parts
    operator, *operand = first.parts if first.kind == "product" else [first]
    if operator.kind != "operator" or not operator.parts or any(map(_has_operator, later)):
        return None
    variable = names_in(operator.parts[0])
    is_named = len(operand) < 3 and operand and name_of(operand[0]) and operand[-1].kind != "sup"
    if is_named or not all(variable & names_in(term) for term in later):
        return None
    wide = _widened(first, lambda argument: tree.with_parts(argument, *later))
    options = "of the first term", "of the whole sum"
    return wide if wide and read.choices.either(operator.key, *options) == options[1] else None


def _has_operator(tree: Syntax) -> bool:
    return any(part.kind == "operator" for part in walk(tree))


def _widened(tree: Syntax, grow: Callable[[Syntax], Syntax]) -> Syntax | None:
    """The tree with a longer argument for the function or operator that it ends with."""

    def enclosed(argument: Syntax) -> Syntax:
        return tree.made("group", grow(argument), text="(")

    if tree.kind == "function" or (tree.kind, tree.text) == ("range", r"\prod"):
        argument, *rest = tree.parts
        return None if argument.text in _BRACKETS else tree.with_parts(enclosed(argument), *rest)
    if tree.kind != "product":
        return None
    for place, head in reversed(list(enumerate(tree.parts[:-1]))):
        is_bare_mean = is_mean(head) and head.key.startswith(r"\mathbb")
        if is_bare_mean or (head.kind == "operator" and head.parts):
            operand = spanning("product", list(tree.parts[place + 1 :]))
            if tree.parts[-1].text in _BRACKETS or (
                is_bare_mean and without_powers(tree.parts[place + 1])[0].text in _BRACKETS
            ):
                return None
            return tree.with_parts(*tree.parts[: place + 1], enclosed(operand))
    last = _widened(tree.parts[-1], grow)
    return last and tree.with_parts(*tree.parts[:-1], last)


def trace_of_all(read: Reader, head: Syntax, rest: list[Syntax]) -> Syntax | None:
    """In tr (x - m)(x - m)^T the first bracket is only a factor, if the shapes need that."""
    base, scripts = without_powers(head)
    if (base.kind, base.text) != ("function", "tr") or base.parts[0].text != "(":
        return None
    if not scripts and bare(base.parts[0]).kind != "sum":
        return None
    if read.choices.guess(head.key, "of its bracket", "of the product") == "of its bracket":
        return None
    first = base.parts[0]
    for script in scripts:
        first = spanning("sup", [first, script])
    return base.with_parts(base.made("group", spanning("product", [first, *rest]), text="["))
