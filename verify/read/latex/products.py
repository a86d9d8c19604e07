"""Factors that stand side by side: which are one name, a call, or under an operator."""

from collections.abc import Sequence

from verify.read.latex.glossary import is_primed
from verify.read.latex.names import is_capital, is_index, without_powers
from verify.read.latex.reach import trace_of_all
from verify.read.latex.reader import Reader
from verify.read.latex.syntax import Syntax, bare, free_letters, letter_of, name_of, spanning

SPECTRA = r"\lambda_{max}", r"\lambda_{min}", r"\sigma_{max}", r"\sigma_{min}"
TIMES = frozenset(["t", "k", "n", "s", r"\tau"])
MAX_NAME = 6  # letters
_FUNCTION_LETTERS = "f", "g", "h", "p", "q", "J", r"\ell", r"\phi", r"\varphi", r"\psi", r"\sigma"


def grouped(read: Reader, factors: Sequence[Syntax]) -> list[Syntax]:
    """The factors, with each name of several letters, call and derivative as one."""
    done: list[Syntax] = []
    rest = list(factors)
    while rest:
        factor, rest = _first(read, rest)
        done.append(factor)
    return done


def _under(tree: Syntax, change: Syntax) -> Syntax:
    """The tree with a new base under its superscripts."""
    if tree.kind != "sup" or name_of(tree):
        return change
    return spanning("sup", [_under(tree.parts[0], change), tree.parts[1]])


def _first(read: Reader, factors: list[Syntax]) -> tuple[Syntax, list[Syntax]]:
    names, (head, *rest) = read.names, factors
    for count in range(min(len(factors), MAX_NAME), 1, -1):
        *front, last = factors[:count]
        if name_of(front[0]) and front[0].key not in names.increments and name_of(letter_of(last)):
            word = spanning("product", [*front, without_powers(last)[0]])
            if word.key in names.atoms or word.key in names.functions:
                return _first(read, [_under(last, word.made("word", word)), *factors[count:]])
    if not rest:
        return head, rest
    if whole := trace_of_all(read, head, rest):
        return whole, []
    after = without_powers(rest[0])[0]
    if head.plain in ("O", "o") and after.text == "(" and not names.knows(head):
        raise head.unreadable("a bound on the order of a term cannot be checked")
    if head.plain == "D" and rest[0].key in names.functions and not names.knows(head):
        head = head.made("operator", text=r"\partial")
    if head.kind == "operator":
        return _operated(read, head, rest)
    if head.key in names.increments:
        operand, rest = _first(read, rest)
        base = without_powers(operand)[0]
        change = spanning("differential", [head, base if name_of(base) else operand])
        return (_under(operand, change) if name_of(base) and base is not operand else change), rest
    if names.is_expectation(head, rest[0]):
        bracketed = after.kind == "group" and after.text in ("[", r"\{", "(")
        longer = bracketed and after.text == "(" and (rest[1:] or after is not rest[0])
        if not bracketed or (
            longer
            and read.choices.either("E(.)", "its bracket", "the whole product") != "its bracket"
        ):
            return spanning("mean", [head, spanning("product", rest)]), []
        return _under(rest[0], spanning("mean", [head, after])), rest[1:]
    head = head.parts[0] if head.kind == "word" and head.parts[0].key in names.functions else head
    if after.kind == "group" and after.text in "([" and _is_call(read, head, after):
        return _under(rest[0], spanning("call", [head, after])), rest[1:]
    return head, rest


def _operated(read: Reader, operator: Syntax, rest: list[Syntax]) -> tuple[Syntax, list[Syntax]]:
    """A derivative takes a call or a defined name alone, and else the rest of the product."""
    names = read.names
    for count in (1, 2) if len(rest) > 1 else ():
        head, group = (
            spanning("product", [operator, *rest[:count]]),
            without_powers(rest[min(count, len(rest) - 1)])[0],
        )
        if head.key in names.functions and group.kind == "group":
            return _under(rest[count], spanning("call", [head, group])), rest[count + 1 :]
    if len(rest) > 1 and name_of(rest[0]) and not operator.parts and not names.knows(rest[0]):
        names.unknown_functions.add(rest[0].key)
    first, others = _first(read, rest)
    base = without_powers(first)[0]
    defined = base.key in names.functions or base.key in names.definitions
    if base.kind == "call" or (name_of(base) and not operator.parts):
        alone = operator.text != r"\partial" or (base is first and not others)
        if alone or read.choices.either(
            operator.key, "of the whole product", "of its first factor"
        ).endswith("factor"):
            return _under(first, spanning("derivative", [operator, base])), others
    elif others and base is first and (defined or first.kind in ("group", "function")):
        options = "of the whole product", "of its first factor"
        if read.choices.either(spanning("product", [operator, first]).key, *options) == options[1]:
            return spanning("derivative", [operator, first]), others
    return spanning("derivative", [operator, spanning("product", [first, *others])]), []


def _is_call(read: Reader, head: Syntax, group: Syntax) -> bool:
    names, inside = read.names, group.parts[0]
    call = spanning("call", [head, group])
    if head.key in names.functions or names.knows(call) or call.key in names.definitions:
        return True
    name = without_powers(head)[0] if is_primed(head) else head
    if name.key in names.unknown_functions or name.key in names.functions or head.plain in SPECTRA:
        return True
    if name_of(head) and inside.kind == "list" and group.text == "(":
        return True
    if not name_of(name) or name.key in names.sizes or name.plain in (*read.indices, "I"):
        return False
    if inside.kind in ("list", "unread"):
        return not names.knows(name) or inside.kind == "unread"
    letter = letter_of(name).plain
    is_time = is_index(inside, TIMES) and name.plain not in free_letters(inside)
    is_simple = bool(name_of(inside)) or (is_time and len(free_letters(inside)) < 2)
    options = "a product", "a function's value"
    if names.knows(name) or name.key in read.arguments:
        if not is_simple or head is not name:
            return False
        if name.key in names.definitions and inside.key in names.reached(name):
            return True
        if is_time and not read.shapes(read.symbol(name)).is_scalar:
            return True
        return (
            read.choices.guess(call.key, *options) == options[1]
            if inside.kind == "sum"
            else (read.choices.either(call.key, *options) == options[1])
        )
    is_word = letter.isalpha() and len(letter) > 1
    if (
        is_word
        or letter_of(name).key.startswith(r"\mathcal")
        or (is_simple and inside.kind != "sum")
    ):
        return head is name or not is_capital(name)
    may_map = letter in _FUNCTION_LETTERS or (letter in "FGuv" and not names.has_matrix_marks)
    if may_map and _is_always_called(read, name):
        return True
    if name.key in _called(read):
        return read.choices.guess(name.key, *options[::-1]) == options[1]
    if letter in _FUNCTION_LETTERS or (is_time and letter in "xyzuvw"):
        return read.choices.either(name.key, *options) == options[1]
    return False


def _is_always_called(read: Reader, name: Syntax) -> bool:
    """Whether the name stands before several different brackets, and nowhere else."""
    after = [without_powers(y)[0] for x, y in read.names.neighbours if x == name]
    groups = [group for group in after if group.text == "("]
    return len(set(groups)) > 1 and len(groups) == read.names.trees.count(name)


def _called(read: Reader) -> set[str]:
    """The keys of the names that stand before a lone name in brackets, as f does in f(x)."""
    groups = ((head, without_powers(after)[0]) for head, after in read.names.neighbours)
    return {head.key for head, x in groups if x.kind == "group" and name_of(bare(x))}
