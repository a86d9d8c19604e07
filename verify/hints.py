"""Look for a true statement near a false one. A repair is offered only once it is proved."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, combinations, islice, product, tee
from math import prod
from typing import Any

from flint import fmpq_mat

from verify.conditions import by_name, conditions
from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.indices import has_indices, substitute
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.sizes import ONE, Size
from verify.language.slips import slips, times
from verify.proof.search import QUICK_STEPS, THOROUGH_STEPS
from verify.result import Hint, Result
from verify.witness import Counterexample, Instance, Work, evaluate, instances, search

MAX_SLIPS, MAX_TRIAL_STEPS = 1500, 2_000_000
MAX_PROOFS = 12
Repair = tuple[str, Proposition]
# Given a budget in steps. It certifies only a statement whose hypotheses some instance meets.
Prove = Callable[[Proposition, int], Result]


def find_hints(false: Proposition, found: Counterexample, prove: Prove) -> tuple[Hint, ...]:
    """At most one change to the formula, and one missing hypothesis."""

    def first_proved(candidates: Iterable[Repair], steps: int) -> list[Hint]:
        # A complex claim is tried in each of its real forms.
        for change, candidate in islice(candidates, MAX_PROOFS // (4 if false.is_complex else 1)):
            if certificate := prove(candidate, steps).certificate:
                return [_hint(change, false, candidate, certificate)]
        return []

    edits, again = tee(_edits(false, found.instance))
    missing = (repair for repair in _missing(false) if not assumes_itself(repair[1]))
    hints = first_proved(edits, QUICK_STEPS) + first_proved(missing, QUICK_STEPS)
    # An equation seldom holds on instances by chance, so the likeliest is worth a long search.
    if not hints and false.conclusion.op == "equal":
        hints = first_proved(islice(again, 1), THOROUGH_STEPS)
    # A change that makes both sides the same formula is true, and seldom what was meant.
    return tuple(sorted(hints, key=lambda hint: len(hint.certificate["steps"]) == 1))


def _hint(change: str, false: Proposition, true: Proposition, certificate: dict[str, Any]) -> Hint:
    """A change may bring an inverse or a root, and so a condition that it must name."""
    known = conditions(false)
    new = [condition for condition in conditions(true) if condition not in known]
    unsaid = [str(condition) for condition in new if condition not in true.hypotheses]
    change += f", assuming {' and '.join(unsaid)}" if unsaid else ""
    return Hint(change, true, certificate, tuple(map(str, new)))


def _edits(false: Proposition, witness: Instance) -> Iterator[Repair]:
    """Changes to the conclusion that hold on a few instances, which makes a proof worth a try."""
    trials = list(islice(instances(false, 12), 4))
    if not trials:
        return
    edits = chain(
        constant_factor(false.conclusion, trials), slips(false.conclusion, false.hypotheses)
    )
    # A claim may fail only at special values, and then so do most changes to it.
    is_exact = not (witness.unknowns or witness.taylor)
    work, tests = Work(MAX_TRIAL_STEPS), trials + [witness] * is_exact
    for change, conclusion in islice(edits, MAX_SLIPS):
        if work.left <= 0:
            return
        repaired = Proposition(conclusion, false.hypotheses)
        if _survives(repaired, tests, work) and not is_trivial(conclusion, trials):
            yield change, repaired


def is_trivial(conclusion: Node, trials: list[Instance]) -> bool:
    """Whether the terms cancel as they are written, or 0 lies between two sides that are not 0."""
    if conclusion.op not in ("equal", "le", "lt"):
        return any(is_trivial(part, trials) for part in conclusion.children)
    if _cancels(_gap(conclusion)):
        return True
    sides = conclusion.children
    if any(side.op == "zeros" or side is b.number(0) for side in sides):
        return False
    small, large = (b.is_zero(side).args for side in sides)
    between = b.all_of([b.le(*small), b.le(*large[::-1])])
    return all(_value(between, trial) is True for trial in trials)


def _gap(comparison: Node) -> Node:
    return comparison.args[0] - comparison.args[1]


def _cancels(term: Node) -> bool:
    return not any(_like_terms(term).values())


def _like_terms(term: Node) -> dict[tuple[Node, ...], Fraction]:
    """The coefficient of each product in a sum. No product of sums is multiplied out."""
    match term.op:
        case "zeros":
            return {}
        case "number":
            return {(): term.args[0]}
        case "add":
            total: dict[tuple[Node, ...], Fraction] = {}
            for word, factor in chain(*(_like_terms(child).items() for child in term.children)):
                total[word] = total.get(word, 0) + factor
            return {word: factor for word, factor in total.items() if factor}
        case "mul":
            parts = [_like_terms(child) for child in term.children]
            if sum(len(part) > 1 for part in parts) < 2:
                return {
                    sum((word for word, _ in chosen), ()): Fraction(prod(f for _, f in chosen))
                    for chosen in product(*(part.items() for part in parts))
                }
    return {(term,): Fraction(1)}


def _survives(repaired: Proposition, trials: list[Instance], work: Work) -> bool:
    """Whether the repair fails on no trial and is defined on one: it may divide by 0."""
    exists = False
    for trial in trials:
        with suppress(ValueError, Unsupported):
            if evaluate(repaired.conclusion, trial, work=work) is False:
                return False
            exists = True
    if not exists and has_indices(repaired.conclusion):  # the trials lack a member that it has
        found = search(repaired)
        return found.instances > 0 and not found.counterexample
    return exists


def constant_factor(conclusion: Node, trials: list[Instance]) -> Iterator[tuple[str, Node]]:
    """The ratio of the two sides on an instance, in case it is the same on all."""
    if conclusion.op != "equal":
        return
    for trial in trials:
        left, right = (_value(side, trial) for side in conclusion.children)
        if isinstance(left, fmpq_mat) and isinstance(right, fmpq_mat):
            for x, y in zip(left.entries(), right.entries(), strict=True):
                if x and y:
                    factor, (lhs, rhs) = Fraction(int((x / y).p), int((x / y).q)), conclusion.args
                    change = "change the sign of" if factor == -1 else f"put the factor {factor} on"
                    yield f"{change} the right side", b.equal(lhs, times(factor, rhs))
                    return


def _value(node: Node, instance: Instance) -> object:
    try:
        return evaluate(node, instance)
    except (ValueError, Unsupported):
        return None


def _missing(false: Proposition) -> Iterator[Repair]:
    """Repairs that add a hypothesis which is often left out."""
    symbols = [n for n in subtrees(*false.statements) if n.op == "symbol" and not n.is_scalar]
    unknowns = {n.args[0]: n for n in subtrees(*false.statements) if n.op == "complex"}
    square = [unknowns.get(symbol, symbol) for symbol in symbols if symbol.is_square]
    scalars = [z for z in unknowns.values() if z.is_scalar]
    for group in filter(None, dict.fromkeys([*((z,) for z in scalars[:3]), (*unknowns.values(),)])):
        names = ", ".join(sorted({str(by_name(unknown)) for unknown in group}))
        conclusion, *hypotheses = (_with_real(s, group) for s in false.statements)
        where = "" if conclusion.is_complex else "over the reals, "
        change = f"it is true {where}for real {names}"
        yield change, Proposition(conclusion, tuple(hypotheses))

    def assuming(change: str, *more: Node) -> Repair:
        return change, Proposition(false.conclusion, false.hypotheses + more)

    for group in dict.fromkeys([*((S,) for S in square[:5]), tuple(square)]):
        if group:
            names = ", ".join(map(str, group))
            word = "Hermitian" if any(S.is_complex for S in group) else "symmetric"
            yield assuming(f"assume {names} {word}", *(b.equal(b.adjoint(S), S) for S in group))
    for shape, symbol in {symbol.shape: symbol for symbol in reversed(symbols)}.items():
        rows, cols = shape
        if rows != cols and ONE not in shape and cols.names and cols == Size.of(cols.names[0]):
            conclusion, *hypotheses = (substitute(s, cols.names[0], rows) for s in false.statements)
            change = f"assume {symbol} square ({cols} = {rows})"
            yield change, Proposition(conclusion, tuple(hypotheses))
    for A, B in islice(combinations(square, 2), 3):
        if A.shape == B.shape:
            yield assuming(f"assume that {A} and {B} commute", b.equal(A * B, B * A))


def assumes_itself(repair: Proposition) -> bool:
    """Whether the equation is among its own hypotheses, in some arrangement."""
    equations = [s for s in repair.statements if s.op == "equal"]
    if repair.conclusion.op != "equal":
        return False
    goal, *gaps = map(_gap, equations)
    return any(_cancels(goal - gap) or _cancels(goal + gap) for gap in gaps)


def _with_real(tree: Node, unknowns: tuple[Node, ...]) -> Node:
    build = {"adjoint": b.adjoint, "conjugate": b.conjugate, "re": b.real_part}
    real = tree.replace({unknown: unknown.args[0] for unknown in unknowns})
    return real.bottom_up(lambda node: build[node.op](*node.args) if node.op in build else node)
