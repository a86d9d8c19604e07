"""A witness as a person writes it, and the instance that it describes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

import numpy as np
from flint import fmpq_mat

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.real_forms import by_parts
from verify.language.sizes import Size
from verify.witness.errors import NotAnInstance
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.counterexample import Counterexample
from verify.witness.evaluation.curves import Curve
from verify.witness.evaluation.evaluator import Truth, names_in
from verify.witness.evaluation.examination import check_instance, within_limits
from verify.witness.evaluation.grounding import givens, outcome_name
from verify.witness.evaluation.instance import Instance
from verify.witness.evaluation.krawczyk import polish
from verify.witness.evaluation.parabolas import with_parabolas
from verify.witness.evaluation.unrolling import index_names, unrolled


@dataclass(frozen=True)
class Witness:
    """Values at which to examine a claim, keyed by its symbols or by their names.

        Witness({A: [[0, 1], [0, 0]], c: "1/3", F: Curve("softplus")})
        Witness({a: 2}, near={x: 1.4})        # under the hypothesis x**2 = a
        Witness({a: 2}, within={a: 0.001})    # every a from 1.999 to 2.001

    A value is a number, a matrix (a flat list is a column), or a SymPy formula. A float means
    the decimal that was typed. An unknown function takes a `Curve`, or one for each column; a
    path, a formula in its time; a random matrix, a list of equally likely outcomes. A symbol
    with no value takes it from a hypothesis `equal(symbol, formula)`.
    """

    values: Mapping[Any, Any] = field(default_factory=dict)
    sizes: Mapping[Any, int] = field(default_factory=dict)
    """The sizes that the shapes of the values do not show."""
    near: Mapping[Any, Any] = field(default_factory=dict)
    """Guesses at symbols that solve the equations that mention them. A solution is enclosed."""
    within: Mapping[Any, Any] = field(default_factory=dict)
    """Radii. The answer then holds at every point within that distance of each entry."""


def examine(proposition: Proposition, witness: Witness) -> tuple[Truth, Counterexample]:
    """The truth of the conclusion. Raises a `ValueError` that names any condition not met."""
    with within_limits():
        proposition.check_shapes()
        instance = _Reader(by_parts(proposition), _in_parts(witness, proposition)).instance()
        # Whatever is established must also replay, so check what would be stored.
        instance = Instance.from_json(instance.to_json())
        if instance.unknowns:
            instance = polish(givens(by_parts(proposition), instance), instance)
    return check_instance(proposition, instance)


def _in_parts(witness: Witness, claim: Proposition) -> Witness:
    """The witness with each complex symbol's value, guess or radius split into two parts."""
    names = {node.args[0].args[0] for node in subtrees(*claim.statements) if node.op == "complex"}
    if not names:
        return witness
    import sympy as sp

    def split(items: Mapping[Any, Any], *parts: Any) -> dict[str, Any]:
        found = _by_name(items)
        for name in names & found.keys():
            written = found.pop(name)
            array = np.array(written.tolist() if hasattr(written, "tolist") else written, object)
            for prefix, part in zip(("Re", "Im"), parts, strict=True):
                found[f"{prefix} {name}"] = np.asarray(np.frompyfunc(part, 1, 1)(array)).tolist()
        return found

    def real(x: Any) -> Any:
        return x if isinstance(x, str) else sp.re(x) if isinstance(x, sp.Basic) else x.real

    def imaginary(x: Any) -> Any:
        return 0 if isinstance(x, str) else sp.im(x) if isinstance(x, sp.Basic) else x.imag

    values, near = (split(items, real, imaginary) for items in (witness.values, witness.near))
    return replace(witness, values=values, near=near, within=split(witness.within, real, real))


class _Reader:
    def __init__(self, proposition: Proposition, witness: Witness) -> None:
        self.near, self.within = _by_name(witness.near), _by_name(witness.within)
        self.written = _by_name(witness.values) | _by_name(witness.sizes) | self.near
        self.values: dict[str, fmpq_mat] = {}
        self.formulas: dict[str, Node] = {}
        self.curves: dict[str, tuple[Curve, ...]] = {}
        self.indices: dict[str, int] = {}
        self.outcomes = 1
        self.size_names = set(index_names(*proposition.statements))
        ends = {name: _whole(name, self._written(name)) for name in sorted(self.size_names)}
        written_out = (with_parabolas(unrolled(part, ends)) for part in proposition.statements)
        conclusion, *hypotheses = written_out
        self.proposition = Proposition(conclusion, tuple(hypotheses))
        self.lengths: list[tuple[Size, int]] = []

    def instance(self) -> Instance:
        pending, seen = list(subtrees(*self.proposition.statements)), set()
        while pending:
            node = pending.pop(0)
            if node not in seen:
                seen.add(node)
                self.size_names.update(*(arg.names for arg in node.args if isinstance(arg, Size)))
                self._read(node)
                if node.op in ("symbol", "path") and node.args[0] in self.formulas:
                    pending += subtrees(self.formulas[node.args[0]])
        instance = Instance(self._sizes(), self.values, self.formulas, self.curves, self.indices)
        return replace(
            instance,
            radii={name: self._radius(name) for name in self.within if name in self.values},
            unknowns={
                name: tuple(range(len(self.values[name].entries())))
                for name in sorted(self.near.keys() & self.values.keys())
            },
            outcomes=self.outcomes,
        )

    def _read(self, node: Node) -> None:
        match node.form:
            case "symbol", name, *_ if name not in self.written:
                self.formulas[name] = self._definition(node)
            case "symbol", name, *_:
                self._set(name, node, self.written[name])
            case "time", name:
                self._set(name, node, self.written.get(name, 0))
            case "path", name, *_:
                self.formulas[name] = _formula(self._written(name))
                self._measure(node, [side.constant for side in self.formulas[name].shape])
            case "random", name, *_:
                outcomes = list(self._written(name))
                if self.outcomes not in (1, len(outcomes)):
                    raise NotAnInstance(f"{name} needs {self.outcomes} outcomes, like the others")
                self.outcomes = len(outcomes)
                for k, outcome in enumerate(outcomes):
                    self._set(outcome_name(name, k), node, outcome)
            case "unit", name, _:
                self.indices[name] = _whole(name, self._written(name))
            case "apply" | "activate" | "slope", name, *_:
                curves = self._written(name)
                self.curves[name] = tuple(curves) if isinstance(curves, list | tuple) else (curves,)
                if not all(isinstance(curve, Curve) for curve in self.curves[name]):
                    raise NotAnInstance(f"the function {name} takes a Curve, not {curves!r}")

    def _written(self, name: str) -> Any:
        if name not in self.written:
            raise NotAnInstance(f"the witness gives no value for {name}")
        return self.written[name]

    def _set(self, name: str, symbol: Node, written: Any) -> None:
        try:
            self.values[name] = _matrix(written)
        except (TypeError, ValueError, ZeroDivisionError):
            if name in self.near or name in self.within:
                raise NotAnInstance(f"{name} must be given in numbers") from None
            self.formulas[name] = _formula(written)
            self._measure(symbol, [side.constant for side in self.formulas[name].shape])
        else:
            self._measure(symbol, mat.shape(self.values[name]))

    def _measure(self, symbol: Node, lengths: Any) -> None:
        self.lengths += [pair for pair in zip(symbol.shape, lengths, strict=True) if pair[1]]

    def _definition(self, symbol: Node) -> Node:
        for hypothesis in self.proposition.hypotheses:
            for part in b.conjuncts(hypothesis):
                formula = defining_formula(part, symbol)
                if formula is not None and not self._is_defined_as(formula, symbol):
                    return formula
        return self._written(symbol.args[0])

    def _is_defined_as(self, term: Node, symbol: Node) -> bool:
        return term.op == "symbol" and self.formulas.get(term.args[0]) is symbol

    def _radius(self, name: str) -> fmpq_mat:
        radius, (rows, cols) = _matrix(self.within[name]), mat.shape(self.values[name])
        if mat.shape(radius) == (1, 1):
            return fmpq_mat(rows, cols, radius.entries() * (rows * cols))
        return radius

    def _sizes(self) -> dict[str, int]:
        """Solve each length that is affine in one size still unknown, until none is left."""
        sizes = {n: _whole(n, self.written[n]) for n in self.size_names if n in self.written}
        for size, length in self.lengths * len(self.size_names):
            match [name for name in size.names if name not in sizes]:
                case [name]:
                    at_0, at_1, at_2 = (size.at(sizes | {name: k}) for k in range(3))
                    if at_2 - at_1 == at_1 - at_0 != 0:
                        sizes[name] = max(1, (length - at_0) // (at_1 - at_0))
        if missing := self.size_names - sizes.keys():
            raise NotAnInstance(f"the witness must give the size {min(missing)}, in `sizes`")
        return sizes


def defining_formula(statement: Node, symbol: Node) -> Node | None:
    """The other side, if the statement equates the symbol to a term that is free of it."""
    if statement.op == "equal":
        for side, other in (statement.args, statement.args[::-1]):
            if side is symbol and symbol.args[0] not in names_in(other):
                return other
    return None


def _by_name(items: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(getattr(key, "name", key)): value for key, value in items.items()}


def _whole(name: str, written: Any) -> int:
    if not str(written).isdecimal():
        raise NotAnInstance(f"{name} must be a whole number, not {written!r}")
    return int(written)


def _matrix(written: Any) -> fmpq_mat:
    if getattr(written, "free_symbols", None):
        raise TypeError
    array = np.array(written.tolist() if hasattr(written, "tolist") else written, dtype=object)
    rows, cols = (*array.shape, 1, 1)[:2]
    return fmpq_mat(rows, cols, [mat.rational(Fraction(str(x))) for x in array.flat])


def _formula(written: Any) -> Node:
    # Only a witness that holds formulas needs SymPy.
    import sympy as sp

    from verify.read.sympy.symbols import Symbols
    from verify.read.sympy.terms import Terms

    try:
        expr = sp.sympify(written, strict=True) if not isinstance(written, list) else None
        if expr is None:
            rows = [row if isinstance(row, list) else [row] for row in written]
            expr = sp.ImmutableMatrix([[sp.sympify(x, strict=True) for x in row] for row in rows])
    except ValueError:
        raise NotAnInstance(f"not a number, a matrix or a formula: {written!r:.80}") from None
    return Terms(Symbols([expr]))(expr)
