"""The text of a problem's generated module."""

import inspect
from collections.abc import Sequence
from dataclasses import replace

import sympy as sp
from sympy import Expr

from derivations.codegen import precise
from derivations.codegen.functions import conversion, is_vector, is_whole, shaped_parts
from derivations.codegen.kernel import Kernel
from derivations.codegen.names import docstring
from derivations.codegen.signature import Signature
from derivations.codegen.source import function_text, standalone, used_names
from derivations.operators.arrays import Code, Value, as_double, axes_of
from derivations.operators.build import is_matrix
from derivations.operators.families import member_shape
from derivations.problems.compression import ROWS, Compression, compression
from derivations.problems.lowering import ModelLowering
from derivations.problems.rewrites import LowRank, by_woodbury, shifted
from derivations.problems.samples import stacked
from derivations.problems.scopes import Scope, Writer
from derivations.problems.special_blocks import orthonormal
from derivations.problems.stages import Stages
from derivations.problems.statement import Statement
from derivations.problems.structure import inner_sizes, is_convex, is_log_variance, start_kind

_FROM_SOLVERS = {
    "balancing": "balanced rescaling_inverse",
    "blocks": "Block block_inverse rank_one",
    "driver": "minimise",
    "exact": "by_rows extreme_axes polar root_of unit_rows",
    "factored": "Factored compressed once overflow_raises row_shifts safeguarded "
    "plus_diagonal times_inverse weighted_gram within",
    "layout": "Layout Part any_flat read_start require_finite start_size",
    "model": "Curvature Model Point Slopes",
}
_OWN_NAMES = (
    "model solve start options unknowns constraints point direction multipliers at feasibility "
    "slopes curvature forward backward jacobian product matrix preconditioner sweep retract "
    "blocks abs len map low_rank dense secant valley"
)
# A rank, or a size that no data shows, is taken to be small when products are ordered.
TYPICAL_RANK = 8
# The most that a step changes a variance's logarithm by. Far below its best value the objective
# is level, and a step that lands there does not find its way back.
LOG_STRIDE = 3


def module_source(statement: Statement, data: Sequence[Expr]) -> str:
    """A module with `solve`, and with the `model` that it hands to the driver."""
    writer = _Module(statement, data)
    model = writer.model()
    arguments = "".join(f"{name}, " for name in writer.signature.names.values())
    solve = function_text(
        f"def solve({arguments}*, start=None, **options):",
        [
            '"""A local minimum. The options are tol, max_iter, restarts, seed and n_jobs."""',
            f"return minimise(model({arguments}start=start), **options)",
        ],
    )
    text = f"{solve}\n\n{model}"
    used = used_names(text)
    if "checked_sum" in used:
        text += "\n\n" + inspect.getsource(precise.checked_sum)
    wanted = {
        file: [x for x in names.split() if x in used] for file, names in _FROM_SOLVERS.items()
    }
    imports = (f"from solvers.{file} import {', '.join(x)}\n" for file, x in wanted.items() if x)
    return f"{docstring(_description(statement))}\n\n{standalone(text, ''.join(imports))}"


def _description(statement: Statement) -> str:
    unknowns = (f"{'symmetric ' * (X in statement.symmetric)}{X}" for X in statement.unknowns)
    lines = [f"Minimise over {', '.join(unknowns)}:", "", f"    {statement.objective}"]
    lines += ["", "subject to", ""] * bool(statement.gaps)
    return "\n".join([*lines, *(f"    {gap} = 0" for gap in statement.gaps), ""])


class _Module:
    def __init__(self, statement: Statement, data: Sequence[Expr]) -> None:
        self._written = statement
        # Every function reads the families' lengths from the whole problem.
        self._formulas = {str(k): x for k, x in enumerate([statement.objective, *statement.gaps])}
        reserved = " ".join([_OWN_NAMES, *_FROM_SOLVERS.values()]).split()
        self.signature = Signature(Kernel("model", "", data, self._formulas), reserved)
        self._names = dict(self.signature.names)
        self._matrices = shaped_parts([*self._formulas.values(), *data])

    def model(self) -> str:
        signature, data = self.signature, list(self._names)
        opening = self._reading()
        statement, tables = stacked(self._written)
        self._names |= {table: self._names[f] for f, table in tables.items() if f in self._names}
        woodbury = by_woodbury(statement)
        if not woodbury and (short := compression(statement, list(self._names))):
            statement = short.statement
            opening += self._compressing(short)
        moving = [*statement.unknowns, *statement.multipliers, *statement.directions.values()]
        self._names |= {symbol: signature.namespace.claim(symbol.name) for symbol in moving}
        opening += self._layouts(statement)

        values = signature.values()
        values = {s: as_double(v) if is_whole(s, self._matrices) else v for s, v in values.items()}
        for symbol in [s for s in self._names if s not in values]:
            shape = symbol.shape if is_matrix(symbol) else ()
            axes = axes_of("", *shape) if shape else ""
            values[symbol] = Value(Code(self._names[symbol]), axes, *shape)
        kernel = Kernel("model", "", list(values), self._formulas)
        ranks = set(kernel.dimensions()) - {*signature.kernel.dimensions(), ROWS}
        ranks |= inner_sizes(statement)
        ranks |= woodbury[1].L.cols.free_symbols if woodbury else set()
        kernel = replace(kernel, sizes=dict.fromkeys(ranks, TYPICAL_RANK))
        lower = ModelLowering(kernel, values)

        stages = Stages(statement, lower, self._names)
        if woodbury:
            variants = {"low_rank": woodbury[0], "dense": statement}
            inner = [replace(self._point(n, x, lower), optional=True) for n, x in variants.items()]
            inner.append(self._choice(woodbury[1]))
        else:
            inner = [self._point("at", statement, lower)]
        options = ["at", "unknowns.first_point(start, at)", "unknowns.draw"]
        options += ["unknowns.arrays", "constraints.arrays"]
        if all(map(statement.is_linear, statement.gaps)):
            options += ["linear_constraints=True"] * bool(statement.gaps)
            options += ["convex=True"] * is_convex(statement)
        else:
            bare = replace(statement, objective=sp.S.Zero)
            inner.append(Stages(bare, lower, self._names).point("feasibility"))
            options.append("feasibility=feasibility")
            inner += (retraction := stages.retraction())
            options += ["retract=retract"] * bool(retraction)
        if sweep := stages.sweep(signature.namespace):
            inner += sweep
            options.append("sweep=sweep")
            (X, *others) = statement.unknowns
            options += ["direct=True"] * (not others and bool(orthonormal(statement, X)))
        if valley := stages.valley():
            inner += valley
            options.append("valley=valley")
        if any(logs := [is_log_variance(statement, X) for X in statement.unknowns]):
            strides = (str(LOG_STRIDE) if is_log else "np.inf" for is_log in logs)
            options.append(f"strides=unknowns.filled({', '.join(strides)})")
        returns = "Model(\n" + "".join(f"    {option},\n" for option in options) + ")"
        header = f"model({''.join(f'{self._names[s]}, ' for s in data)}*, start=None)"
        scalars = [self._names[s] for s in data if not signature.kernel.shape_of(s)]
        return Writer(Scope(header, returns, [], inner, opening), signature, scalars).text()

    def _point(self, name: str, statement: Statement, lower: ModelLowering) -> Scope:
        statement, shifts = shifted(statement)
        for m, Z in shifts.items():
            lower.define_shift(m, Z)
        return Stages(statement, lower, self._names).point(name)

    def _choice(self, form: LowRank) -> Scope:
        """The function that inverts the smaller matrix, where the sizes and the rounding allow."""
        size, rank = map(self.signature.size_text, form.L.shape)
        cheap = f"safeguarded(low_rank, dense, point, {size})"
        cheap = "low_rank(point)" if form.is_spherical else cheap
        return Scope("at(point)", f"{cheap} if 2 * ({rank}) <= {size} else dense(point)")

    def _reading(self) -> list[str]:
        """The lines that convert and check the arguments, and find every size."""
        signature, unknowns = self.signature, self._written.unknowns
        spans = signature.kernel.spans
        vectors = [name for s, name in signature.names.items() if is_vector(s)]
        lines = [
            '"""The objective and its derivatives, for these data."""',
            f"start = read_start(start, {', '.join(ascii(X.name) for X in unknowns)})",
            f"flat = any_flat({', '.join(['start', *vectors])})",
        ]
        for s, name in signature.names.items():
            if s in spans and member_shape(s).count(1) == 1:
                lines.append(f"flat |= as_real({s.name!a}, {name}).ndim < {2 + len(spans[s])}")
            matrices = self._matrices or {sp.Identity(1)}
            lines.append(f"{name} = {conversion(s, name, matrices, len(spans.get(s, ())))}")
            is_signed = s.is_Symbol and not is_matrix(s) and (s.is_nonnegative or s.is_nonpositive)
            sign = f", sign={1 if s.is_nonnegative else -1}" if is_signed else ""
            lines.append(f"require_finite({s.name!a}, {name}{sign})")
        lines += signature.check()
        known = len(signature.readings)
        for place, X in enumerate(unknowns):
            for axis, size in enumerate(X.shape if is_matrix(X) else ()):
                where = None if 1 in X.shape else axis
                signature.read(size, f"start_size(start, {place}, {where}, {str(size)!a})")
        return lines + signature.readings[known:]

    def _compressing(self, short: Compression) -> list[str]:
        signature, lines = self.signature, []
        self._names |= {new: self._names[old] for old, new in short.tables.items()}
        tables = list(short.tables.values())
        if short.ones:
            self._names[short.ones] = name = signature.namespace.claim("ones")
            lines.append(f"{name} = np.ones({signature.size_text(short.size)})")
            tables.append(short.ones)
        names = [self._names[A] for A in tables]
        turned = [f"{self._names[A]}.T" if A.rows != ROWS else self._names[A] for A in tables]
        lines.append("# These enter only through their products, so fewer rows can stand for them.")
        lines.append(f"({', '.join(names)},) = compressed({', '.join(turned)})")
        known = len(signature.readings)
        signature.read(ROWS, f"len({names[0]})")
        lines += signature.readings[known:]
        return lines + [f"{x} = {y}" for x, y in zip(names, turned, strict=True) if x != y]

    def _layouts(self, statement: Statement) -> list[str]:
        def part(symbol: Expr, symmetric: bool, start: str = "zero") -> str:
            written = symbol.shape if is_matrix(symbol) else ()
            shape = tuple(size for size in written if size != 1)
            fields = [ascii(symbol.name), self.signature.shape_text(shape)]
            fields += [self.signature.shape_text(written)] * (shape != written)
            fields += ["symmetric=True"] * symmetric + [f"start={start!r}"] * (start != "zero")
            return f"Part({', '.join(fields)}), "

        unknowns = (
            part(X, X in statement.symmetric, start_kind(statement, X)) for X in statement.unknowns
        )
        pairs = zip(statement.multipliers, statement.gaps, strict=True)
        constraints = (part(M, statement.is_symmetric(gap)) for M, gap in pairs)
        return [
            f"unknowns = Layout({''.join(unknowns)}flat=flat)",
            "blocks = [*map(Block, unknowns.parts)]",
            f"constraints = Layout({''.join(constraints)}flat=flat)",
        ]
