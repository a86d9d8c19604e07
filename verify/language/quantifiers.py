"""Statements about all values of some symbols, or about some values.

They are ("exists", body, variable, ...) and ("for_every", condition, body, variable, ...). Neither
mentions a time or chance, so a value that exists is one matrix, for all times and outcomes.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from verify.language.build import equal
from verify.language.errors import Unsupported
from verify.language.node import DERIVATIVES, Node, subtrees

QUANTIFIERS = "exists", "for_every"
_NOT_PLAIN = {"expect", "time", "moment", "path", "random", "unit", "any_unit", "increment"}
_NOT_PLAIN |= {*DERIVATIVES, "provided"}


def exists(variables: Sequence[Node], body: Node) -> Node:
    return Node("exists", body, *variables)


def for_every(variables: Sequence[Node], condition: Node, body: Node) -> Node:
    return Node("for_every", condition, body, *variables)


def variables_of(statement: Node) -> tuple[Node, ...]:
    return statement.args[1 if statement.op == "exists" else 2 :]


def condition_of(statement: Node) -> Node | None:
    """The condition of a `for_every`, unless it is the 0 = 0 that stands for none."""
    is_stated = statement.op == "for_every" and statement.args[0] is not equal(0, 0)
    return statement.args[0] if is_stated else None


def names_of(variables: Sequence[Node]) -> set[str]:
    return {variable.args[0] for variable in variables}


@lru_cache(maxsize=50_000)
def free_symbols(tree: Node) -> frozenset[str]:
    """The names of the symbols that no quantifier in the tree binds."""
    if tree.op == "symbol":
        return frozenset(tree.args[:1])
    inside = frozenset[str]().union(*map(free_symbols, tree.children))
    return inside - names_of(variables_of(tree)) if tree.op in QUANTIFIERS else inside


def mentions(tree: Node, variables: Sequence[Node]) -> bool:
    return not free_symbols(tree).isdisjoint(names_of(variables))


def check_plain(*trees: Node) -> None:
    """Refuse whatever depends on more than the real values of its symbols."""
    for node in subtrees(*trees):
        if node.op in _NOT_PLAIN or node.is_complex:
            raise Unsupported(f"{node}, under exists or for_every")


def check_variables(variables: Sequence[Node], *scope: Node) -> None:
    """Refuse variables unless they are different symbols, each with one shape in the scope."""
    if any(x.op != "symbol" for x in variables) or len(names_of(variables)) < len(variables):
        raise Unsupported(f"{list(variables)} as variables, which must be different real symbols")
    names = names_of(variables)
    for node in subtrees(*scope):
        if node.op == "symbol" and node.args[0] in names and node not in variables:
            raise Unsupported(f"the variable {node}, with two shapes")


def at_values(tree: Node, values: Mapping[Node, Node]) -> Node:
    """The tree with terms for symbols. Refuses where a quantifier inside would capture one."""
    check_plain(tree, *values.values())
    check_variables(list(values), tree)
    moved = {x: term for x, term in values.items() if x is not term}
    if any(x.shape != term.shape for x, term in moved.items()):
        raise Unsupported("a value whose shape is not that of its variable")
    for inner in (node for node in subtrees(tree) if node.op in QUANTIFIERS):
        if any(mentions(term, variables_of(inner)) for pair in moved.items() for term in pair):
            raise Unsupported(f"a substitution that {inner} would capture")
    return tree.replace(moved)
