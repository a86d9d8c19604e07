"""The forms that the search gives to paths and random matrices, with symbols left to choose."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from random import Random

from verify.language import build as b
from verify.language.indices import free_names, has_indices
from verify.language.node import Node, is_random, subtrees
from verify.language.operators.objectives import CURVATURES
from verify.language.proposition import Proposition
from verify.language.sizes import ONE
from verify.witness.errors import NotAnInstance
from verify.witness.evaluation.evaluator import Evaluator, names_in
from verify.witness.evaluation.grounding import outcome_name
from verify.witness.evaluation.instance import Instance
from verify.witness.evaluation.odes import Ode, odes_in, paths_in
from verify.witness.evaluation.unrolling import index_names

OUTCOMES = 5
LENGTHS, LONG_LENGTHS = (3, 1, 2, 5), (12, 100)
MAX_WHITE_LENGTH, MAX_WHITE_VECTORS = 3, 5
_TIME = Node("time", "t")


def templates(proposition: Proposition) -> Iterator[Instance]:
    """Instances with no values yet, and only the sizes that end ranges. The best come first."""
    for sizes in _lengths(proposition):
        yield from (replace(form, sizes=sizes) for form in _forms(proposition))


def _lengths(proposition: Proposition) -> Iterator[dict[str, int]]:
    """Small values for the ends of ranges, that meet the hypotheses on those alone."""
    names = index_names(*proposition.statements)
    if not names:
        yield {}
        return
    stated = [*proposition.hypotheses, *(b.le(1, b.size(x)) for x in proposition.size_limits)]
    plain = [h for h in stated if free_names(h) and free_names(h) <= {*names}]
    plain = [h for h in plain if not (names_in(h) or has_indices(h) or h.op in CURVATURES)]

    def allowed(choices: Iterable[Sequence[int]]) -> Iterator[dict[str, int]]:
        for sizes in (dict(zip(names, x, strict=True)) for x in dict.fromkeys(map(tuple, choices))):
            with suppress(NotAnInstance):
                if all(map(Evaluator(Instance(sizes)).holds, plain)):
                    yield sizes

    rng, count = Random(0), len(LENGTHS)
    short = [[LENGTHS[(k + j * (k > 0)) % count] for j in range(len(names))] for k in range(count)]
    short += [rng.choices(range(1, 4 + k // 10), k=len(names)) for k in range(300)]
    yield from islice(allowed(short), count)
    # With no family, a long range has no more unknowns than a short one.
    has_family = any(node.op == "member" for node in subtrees(*proposition.statements))
    yield from allowed([length] * len(names) for length in LONG_LENGTHS[: 2 - has_family])


def _forms(proposition: Proposition) -> Iterator[Instance]:
    nodes = list(subtrees(*proposition.expanded.statements))
    paths = {path.args[0]: path for path in paths_in(*proposition.statements)}
    random = any(node.op == "random" for node in nodes) or any(map(is_random, paths.values()))
    highest = max([2, *(path.args[1] for path in paths_in(*nodes))])

    def polynomials(degree: int) -> Instance:
        formulas = {name: _polynomial(path, degree) for name, path in paths.items()}
        return Instance(formulas=formulas, outcomes=OUTCOMES if random else 1)

    if odes := odes_in(proposition):
        yield replace(polynomials(highest), taylor=True)
    yield polynomials(highest)
    constants = polynomials(0)
    solved = {name: _solution(ode, constants) for name, ode in odes.items()}
    if solutions := {name: formula for name, formula in solved.items() if formula}:
        yield replace(constants, formulas={**constants.formulas, **solutions})
    if paths:
        yield constants
    vectors = [node for node in nodes if node.op == "random" and node.cols == ONE]
    if proposition.hypotheses and 0 < len(vectors) <= MAX_WHITE_VECTORS:
        yield _white(vectors, constants)


def _polynomial(path: Node, highest: int) -> Node:
    """A path with symbols for coefficients."""
    name, _, rows, cols, random, _ = path.args
    kind = "random" if random else "symbol"
    coefficients = [Node(kind, f"{name}[t^{k}]", rows, cols) for k in range(highest + 1)]
    return b.add(b.mul([_TIME] * k + [term]) for k, term in enumerate(coefficients))


def _solution(ode: Ode, constants: Instance) -> Node | None:
    """exp(tL) C exp(tR), if dP/dt = LP + PR once the other paths are held constant."""
    name, order, *rest = ode.derivative.args
    P = Node("path", name, 0, *rest)
    others = [path for path in paths_in(ode.value) if path is not P]
    if order > 1 or any(path.args[0] == name or path.args[1] for path in others):
        return None
    left, right = list[Node](), list[Node]()
    for factors in _terms(ode.value.replace({p: constants.formulas[p.args[0]] for p in others}), P):
        scale = [factor for factor in factors if factor.is_scalar and factor is not P]
        word = [factor for factor in factors if factor not in scale]
        if word.count(P) != 1 or P not in (word[0], word[-1]):
            return None
        if word[-1] is P:
            left.append(b.mul([*scale, b.identity(P.rows), *word[:-1]]))
        else:
            right.append(b.mul([*scale, *word[1:]]))
    if any(node.op in ("path", "time") for node in subtrees(*left, *right)):
        return None
    # Transposed twice, exp(tR) has the derivative exp(tR) R, as the ODE has it.
    before = [b.expm(_TIME * b.add(left))] if left else []
    after = [b.expm(_TIME * b.add(right).T).T] if right else []
    return b.mul([*before, constants.formulas[name], *after])


def _terms(term: Node, P: Node) -> list[list[Node]]:
    """The factors of each term, once all that holds P is multiplied out."""
    if term.op not in ("add", "mul") or P not in subtrees(term):
        return [[term]]
    parts = [_terms(child, P) for child in term.children]
    if term.op == "add":
        return [factors for part in parts for factors in part]
    return [[factor for factors in choice for factor in factors] for choice in product(*parts)]


def _white(vectors: list[Node], template: Instance) -> Instance:
    """Each vector is a matrix times white noise of its own, so that E[xx'] = I can be met.

    The noise is made of columns of a Hadamard matrix, which are orthogonal and have mean zero.
    """
    outcomes, formulas = (
        2 ** (MAX_WHITE_LENGTH * len(vectors)).bit_length(),
        dict(template.formulas),
    )
    for (place, x), k in product(enumerate(vectors), range(outcomes)):
        columns = range(1 + place * MAX_WHITE_LENGTH, 1 + (place + 1) * MAX_WHITE_LENGTH)
        noise = b.block([[b.number((-1) ** (k & column).bit_count())] for column in columns])
        root = b.symbol(f"{x.args[0]}[root]", x.rows, x.rows)
        formulas[outcome_name(x.args[0], k)] = root * (b.slot(noise.rows, 0, x.rows).T * noise)
    return Instance(formulas=formulas, outcomes=outcomes)
