"""A test of the symbolic derivatives against dual numbers, for whatever relies on the former.

Each operator is tested on samples of its own, so the test needs no instance of the hypotheses.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import product
from typing import Any

from flint import fmpq, fmpq_mat

from verify.language import build as b
from verify.language.derivatives import differential, gradient, without_derivatives
from verify.language.errors import ShapeMismatch, Unsupported
from verify.language.node import DERIVATIVES, OPERATORS, Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import Size
from verify.witness.errors import NotAnInstance
from verify.witness.evaluation.curves import Curve
from verify.witness.evaluation.evaluator import Evaluator
from verify.witness.evaluation.grounding import ground
from verify.witness.evaluation.instance import Instance
from verify.witness.evaluation.matrices import precision
from verify.witness.evaluation.parabolas import with_parabolas

_A, _x, _u, _t = b.symbol("X", 2, 2), b.symbol("X"), b.symbol("X", 2), Node("time", "t")
# Each argument, with the scales of X to try. The last five meet the rules' special cases.
_ARGUMENTS = {_A: (1, -1, 9), _x: (1, -1, 9), _u: (1,)} | dict.fromkeys(
    [_x * b.symbol("B", 2, 2), b.expm(_A), b.power(_A, 3), b.norm(_A), b.each("abs", -_x)], (1,)
)
_SETTINGS: dict[str, Any] = {"name": ["f"], "count": [2], "dimension": [Size.of(1), Size.of(2)]}
_SETTINGS["size"] = [Size.of(3), Size.of(-2), Size.of(0)]


def confirm_derivatives(proposition: Proposition, certificate: Any = None) -> None:
    """Raise `Unsupported` if a derivative that the two may rely on is wrong."""
    forms = [node.form for node in subtrees(*proposition.statements)]
    pending = set(map(_kind, forms + (_trees(certificate) if certificate else [])))
    # Fermat's theorem takes a gradient, and starts from a `for_every`.
    if pending.isdisjoint((op,) for op in (*DERIVATIVES, "time", "path", "for_every")):
        return
    done, as_matrix = set(), not pending.isdisjoint([("jacobian",), ("hessian",)])
    while pending:
        done.add(kind := min(pending))
        pending = (pending | confirmed(*kind)) - done
        if as_matrix:
            confirmed(*(*kind, "")[:2], as_matrix=True)


def _trees(certificate: Any) -> list[Any]:
    inner = (c for step in certificate["steps"] if step[0] == "subproof" for c in step[-1])
    return [*certificate["trees"], *(tree for c in inner for tree in _trees(c))]


def _kind(form: Any) -> tuple[str, ...]:
    return tuple(form[: 2 if form[0] == "each" else 1])


@cache
def confirmed(op: str, function: str = "", as_matrix: bool = False) -> frozenset[tuple[str, ...]]:
    """Test one operator's derivative and adjoint, or its Jacobian. Returns what they bring in."""
    used: set[tuple[str, ...]] = set()
    for term, X, scale in _samples(op, function) if OPERATORS[op].derivative else ():
        holds = None
        with suppress(ShapeMismatch, Unsupported, NotAnInstance), precision(64):
            f, E = b.trace(b.symbol("W", *term.shape).T * term), b.symbol("E", *X.shape)
            symbolic, dual = gradient(f, X), Node("gradient", f, X)
            if as_matrix:
                dual = Node("jacobian", term * b.symbol("W", term.cols), X)
                symbolic = without_derivatives(dual)
            elif symbolic is None:
                symbolic, dual = differential(f, X, E), b.trace(dual.T * E)
            claim = with_parabolas(b.equal(symbolic, dual))
            instance = _instance(claim, scale)
            holds = Evaluator(instance).holds(ground(claim, instance))
            used.update(_kind(node.form) for node in subtrees(differential(term, X, E)))
        if holds is False:
            raise Unsupported(f"the derivative of {function or op} is wrong in lemmacheck's table")
    return frozenset(used)


def _samples(op: str, function: str) -> Iterator[tuple[Node, Node, int]]:
    kinds, settings = OPERATORS[op].argument_kinds(3), _SETTINGS | {"function": [function]}
    settings |= {"name": ["#i"]} if op == "sum" else {}
    for first, scales in _ARGUMENTS.items():
        X = next(node for node in subtrees(first) if node in (_A, _x, _u))
        terms = iter([first, *(first + b.symbol(name, *first.shape) for name in "CDF")])
        choices = [[next(terms)] if kind == "term" else settings.get(kind, []) for kind in kinds]
        for args, scale in product(product(*choices), scales):
            yield Node(op, *args), X, scale


def _instance(claim: Node, scale: int) -> Instance:
    """Entries between 0 and 1 with no pattern, and those of X times the scale."""
    values = {}
    for name, rows, cols in (node.args for node in subtrees(claim) if node.op == "symbol"):
        m, n = rows.at({}), cols.at({})
        entries = [fmpq(3 + (sum(map(ord, name)) + 5 * k * k + k) % 13, 17) for k in range(m * n)]
        values[name] = fmpq_mat(m, n, entries) * (scale if name == "X" else 1)
    return Instance(values=values, formulas={"f": b.power(_t, 5)}, curves={"f": (Curve("tanh"),)})
