"""NumPy code for matrix operations, on arrays that store only the axes along which they vary.

An array's axes are a subsequence of "brc": the batch of rows, then the matrix's rows and columns.
So a column is 1-D, a matrix of ones is the number 1, and `ones * b.T` is just b.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count

from sympy import Dummy, Expr, S

# The number of rows that a kernel with `per_row` inputs is called with.
ROWS = Dummy("rows", integer=True, positive=True)
_serials = count()
MASKED = "np.where({}, {}, 0.0)[()]"


class Code:
    """A format string over other `Code` and over sizes, which are SymPy integers.

    A view shares the memory of its first argument.
    """

    def __init__(self, template: str, *args: "Code | Expr", view: bool = False) -> None:
        self.template, self.args, self.view = template, args, view
        self.serial = next(_serials)

    def children(self) -> list["Code"]:
        return [arg for arg in self.args if isinstance(arg, Code)]

    def owner(self) -> "Code":
        """The code whose memory this one uses."""
        return self.children()[0].owner() if self.view else self


@dataclass(frozen=True)
class Value:
    """The code of a matrix or scalar, and the axes that its array has."""

    code: Code
    axes: str = ""
    rows: Expr = S.One
    cols: Expr = S.One

    @property
    def batch(self) -> str:
        return "b" * ("b" in self.axes)

    @property
    def all_axes(self) -> str:
        return axes_of(self.batch, self.rows, self.cols)

    def size(self, axis: str) -> Expr:
        return {"b": ROWS, "r": self.rows, "c": self.cols}[axis]


def axes_of(batch: str, rows: Expr, cols: Expr) -> str:
    return batch + "r" * (rows != 1) + "c" * (cols != 1)


def literal(text: object, rows: Expr = S.One, cols: Expr = S.One) -> Value:
    return Value(Code(str(text)), "", rows, cols)


def size_value(size: Expr) -> Value:
    return literal(size) if size.is_Integer else as_double(Value(Code("{}", size)))


def as_double(whole: Value) -> Value:
    """A Python number as a NumPy double, since arithmetic on integers wraps round or raises."""
    return entrywise("np.float64({})", whole)


def _union(values: Sequence[Value]) -> str:
    return "".join(axis for axis in "brc" if any(axis in value.axes for value in values))


def _slots(number: int) -> str:
    return "{}, " * number


def _aligned(value: Value, axes: str) -> Code:
    """Code that broadcasts against an array with `axes`."""
    if axes.endswith(value.axes):
        return value.code
    index = (":" if axis in value.axes else "None" for axis in axes[axes.index(value.axes[0]) :])
    return Code(f"{{}}[{', '.join(index)}]", value.code, view=True)


def entrywise(template: str, *values: Value) -> Value:
    axes = _union(values)
    rows = next((value.rows for value in values if value.rows != 1), S.One)
    cols = next((value.cols for value in values if value.cols != 1), S.One)
    return Value(Code(template, *(_aligned(value, axes) for value in values)), axes, rows, cols)


def is_masked(value: Value) -> bool:
    """Whether the value is 0 outside a branch. So is its product with anything, even a NaN."""
    return value.code.template == MASKED


def _is_indicator(value: Value) -> bool:
    return is_masked(value) and value.code.args[1].template == "1"


def _as_number(value: Value) -> Value:
    """An indicator without `np.where`, which is slow."""
    return (
        replace(value, code=Code("1.0 * {}", value.code.args[0])) if _is_indicator(value) else value
    )


def times(*values: Value) -> Value:
    """The entrywise product, smallest arrays first."""
    conditions, kept = [], []
    for value in values:
        if is_masked(value):
            condition, inside = (replace(value, code=code) for code in value.code.children())
            # Its two parts broadcast to its axes, so they can stand for it where those are all.
            if _is_indicator(value) or value.axes == _union(values):
                conditions.append(condition)
                value = inside
            else:
                conditions.append(value)
        kept += [value] * (value.code.template != "1")
    factors = sorted(kept, key=lambda v: len(v.axes))
    if len(factors) > 1 and factors[0].code.template == "-1":
        factors[:2] = [entrywise("-{}", factors[1])]
    result = reduce(lambda a, b: entrywise("{} * {}", a, b), factors or [literal(1)])
    for condition in conditions:
        result = entrywise(MASKED, condition, result)
    shape = entrywise("", *values)
    return replace(result, rows=shape.rows, cols=shape.cols)


def total(terms: Sequence[tuple[bool, Value]]) -> Value:
    """The sum of values, each with a flag that says to subtract it."""
    terms = [(minus, _as_number(value)) for minus, value in terms]
    (minus, result), *rest = sorted(terms, key=lambda term: (len(term[1].axes), term[0]))
    for subtract, term in rest:
        if minus and not subtract:
            minus, result = False, entrywise("{} - {}", term, result)
        else:
            result = entrywise("{} - {}" if subtract != minus else "{} + {}", result, term)
    return entrywise("-{}", result) if minus else result


def filled(value: Value, axes: str | None = None) -> Value:
    """The same matrix, stored with `axes`, or with every axis that it has."""
    axes = value.all_axes if axes is None else axes
    if axes == value.axes:
        return value
    sizes = [value.size(axis) for axis in axes]
    if value.axes and all(value.size(axis) == 1 for axis in axes if axis not in value.axes):
        index = ", ".join(":" if axis in value.axes else "None" for axis in axes)
        return replace(value, code=Code(f"{{}}[{index}]", value.code, view=True), axes=axes)
    shape = f"({_slots(len(sizes))})"
    if value.code.template == "0":
        return replace(value, code=Code(f"np.zeros({shape})", *sizes), axes=axes)
    code = Code(f"np.full({shape}, {{}}, float)", *sizes, _aligned(value, axes))
    return replace(value, code=code, axes=axes)


def _swapped(code: Code, attribute: str = "T") -> Code:
    template = f"{{}}.{attribute}"
    return code.children()[0] if code.template == template else Code(template, code, view=True)


def transposed(A: Value) -> Value:
    if "rc" in A.axes:
        return Value(_swapped(A.code, "mT" if A.batch else "T"), A.axes, A.cols, A.rows)
    return Value(A.code, A.axes.translate(str.maketrans("rc", "cr")), A.cols, A.rows)


def summed(A: Value, over: str) -> Value:
    """The sum along each axis in `over`."""
    present = tuple(A.axes.index(axis) for axis in over if axis in A.axes)
    axes = "".join(axis for axis in A.axes if axis not in over)
    where = f"axis={present[0] if len(present) == 1 else present}" if axes else ""
    code = Code(f"{{}}.sum({where})", A.code) if present else A.code
    result = Value(code, axes, S.One if "r" in over else A.rows, S.One if "c" in over else A.cols)
    return times(*(size_value(A.size(axis)) for axis in over if axis not in A.axes), result)


def product(A: Value, B: Value) -> Value:
    if "c" not in A.axes:
        return times(replace(A, cols=S.One), summed(B, "r"))
    if "r" not in B.axes:
        return times(summed(A, "c"), replace(B, rows=S.One))
    match A.axes, B.axes:
        case "c", "br":
            code = Code("{} @ {}", B.code, A.code)
        case "rc", "br":
            code = Code("{} @ {}", B.code, _swapped(A.code))
        case "bc", "br":
            code = Code("np.vecdot({}, {})", A.code, B.code)
        case "brc", "br":
            code = Code("np.matvec({}, {})", A.code, B.code)
        case "bc", "brc":
            code = Code("np.vecmat({}, {})", A.code, B.code)
        case _:
            code = Code("{} @ {}", A.code, B.code)
    axes = (A.batch or B.batch) + "r" * ("r" in A.axes) + "c" * ("c" in B.axes)
    return Value(code, axes, A.rows, B.cols)


def _stored(A: Value) -> tuple[Code, str]:
    """The array under a transposed view, with its axes, so that NumPy reads memory in order."""
    if (A.code.template, A.axes) in (("{}.T", "rc"), ("{}.mT", "brc")):
        return A.code.children()[0], A.batch + "cr"
    return A.code, A.axes


def inner(A: Value, B: Value, over: str = "rc") -> Value:
    """The entrywise product summed along `over`, without storing the product."""
    if not all(axis in A.axes and axis in B.axes for axis in over if A.size(axis) != 1):
        return summed(times(A, B), over)
    axes = "".join(axis for axis in _union([A, B]) if axis not in over)
    (a, left), (b, right) = _stored(A), _stored(B)
    if left == right and not axes:
        # Unlike np.vdot, the operator reports an overflow or an underflow.
        flat = (Code("{}.ravel()", x, view=True) if len(left) > 1 else x for x in (a, b))
        code = Code("{} @ {}" if left else "{} * {}", *flat)
    else:
        code = Code(f"np.einsum('{left},{right}->{axes}', {{}}, {{}})", a, b)
    return Value(code, axes, S.One if "r" in over else A.rows, S.One if "c" in over else A.cols)


def solved(A: Value, B: Value, reuse: bool, flip: bool) -> Value:
    """The inverse of A, transposed if `flip`, times B. With `reuse`, A is factored only once."""
    A, B = filled(A), filled(B, B.batch + "r" + "c" * ("c" in B.axes))
    matrix = transposed(A) if flip else A
    if not A.batch and B.axes == "brc":
        return product(entire("np.linalg.inv({})", matrix), B)
    if A.batch:
        template = "{}, {}[..., None])[..., 0]" if B.axes == "br" else "{}, {})"
        code = Code(f"np.linalg.solve({template}", matrix.code, B.code)
        return replace(B, code=code, axes="b" + B.axes.lstrip("b"))
    right = _swapped(B.code) if B.batch else B.code
    if reuse:
        lu = Code("lu_factor({})", A.code)
        code = Code(f"lu_solve({{}}, {{}}{', transposed=True' * flip})", lu, right)
    else:
        code = Code("np.linalg.solve({}, {})", matrix.code, right)
    return replace(B, code=_swapped(code) if B.batch else code)


def entire(template: str, A: Value, *more: Value) -> Value:
    """A function from whole matrices to a matrix of their shape."""
    axes = _union([A, *more]).rstrip("rc") + "rc"
    result = replace(A, code=Code(template, *(filled(v, axes).code for v in (A, *more))), axes=axes)
    return reshaped(result, A.rows, A.cols)


def measured(template: str, A: Value) -> Value:
    """A function from a whole matrix to a number."""
    return Value(Code(template, filled(A, A.batch + "rc").code), A.batch)


def reshaped(A: Value, rows: Expr, cols: Expr) -> Value:
    """The entries of A, read row by row, in another shape."""
    axes = axes_of(A.batch, rows, cols)
    if (A.axes, A.rows, A.cols) == (axes, rows, cols):
        return A
    source = A if len(A.axes) == 2 + len(A.batch) else filled(A)
    result = Value(source.code, axes, rows, cols)
    if len(source.axes) == len(axes) and 1 in (rows, cols):
        return result
    if len(axes) < 2:
        code = Code("{}.ravel()" if axes else "{}.flat[0]", source.code, view=True)
    else:
        sizes = map(result.size, axes)
        code = Code(f"{{}}.reshape({_slots(len(axes))})", source.code, *sizes, view=True)
    return replace(result, code=code)


def regrouped(A: Value, sizes: tuple[Expr, Expr, Expr, Expr]) -> Value:
    """Read A as a matrix with rows (i, j) and columns (k, l), and swap j with k."""
    i, j, k, l = sizes
    if 1 in (j, k):
        return reshaped(A, i * k, j * l)
    lead = [ROWS] * len(A.batch)
    template = f"{{}}.reshape({_slots(len(lead) + 4)}).swapaxes(-3, -2)"
    code = Code(template, filled(A).code, *lead, *sizes, view=True)
    code = Code(f"{{}}.reshape({_slots(len(lead) + 2)})", code, *lead, i * k, j * l, view=True)
    return Value(code, A.batch + "rc", i * k, j * l)


def batch_product(A: Value, B: Value) -> Value:
    """The sum of A B over the batch, as one product whose inner axis is the batch."""
    if not B.batch:
        return product(summed(A, "b"), B)
    if not A.batch:
        return product(A, summed(B, "b"))
    A, B = filled(A), filled(B)
    if A.cols != 1:
        inside = f"(0, {A.axes.index('c')}), (0, 1)"
        code = Code(f"np.tensordot({{}}, {{}}, ({inside}))[()]", A.code, B.code)
    else:
        code = Code("{} @ {}", _swapped(A.code) if A.rows != 1 else A.code, B.code)
    return Value(code, axes_of("", A.rows, B.cols), A.rows, B.cols)


def sliced(A: Value, start: tuple[Expr, Expr], shape: tuple[Expr, Expr]) -> Value:
    index, bounds, axes = [":"] * len(A.batch), list[Code | Expr](), A.batch
    for axis, first, length in zip("rc", start, shape, strict=True):
        if axis in A.axes:
            index.append("{}" if length == 1 else "{}:{}")
            bounds += map(_index, [first] if length == 1 else [first, first + length])
            axes += axis * (length != 1)
    if not bounds or shape == (A.rows, A.cols):
        return Value(A.code, A.axes, *shape)
    return Value(Code(f"{{}}[{', '.join(index)}]", A.code, *bounds, view=True), axes, *shape)


def _index(index: Expr) -> Code | Expr:
    """An index that NumPy cannot count from the end."""
    return index if index.is_nonnegative else Code("in_range({})", index)


def joined(grid: list[list[Value]]) -> Value:
    """A block matrix."""
    rows, cols = sum(row[0].rows for row in grid), sum(block.cols for block in grid[0])
    parts = [block for row in grid for block in row]
    axes = axes_of(_union(parts).rstrip("rc"), rows, cols)
    if len(parts) == 1:
        return parts[0]
    if all(not block.all_axes for block in parts):
        code = Code(f"np.array([{_slots(len(parts))}], float)", *(block.code for block in parts))
        return reshaped(Value(code, "r", rows * cols), rows, cols)

    def concatenated(codes: list[Code], axis: str) -> Code:
        if len(codes) == 1:
            return codes[0]
        return Code(f"np.concatenate([{_slots(len(codes))}], axis={axes.index(axis)})", *codes)

    strips = [concatenated([filled(block, axes).code for block in row], "c") for row in grid]
    return Value(concatenated(strips, "r"), axes, rows, cols)


def diagonal(A: Value) -> Value:
    """The diagonal of a square matrix, as a column."""
    if "rc" not in A.axes:
        return Value(A.code, A.axes.replace("c", "r"), A.rows)
    code = Code("{}.diagonal(0, 1, 2)" if A.batch else "{}.diagonal()", A.code, view=True)
    return Value(code, A.batch + "r", A.rows)


def diagonal_matrix(column: Value) -> Value:
    n = column.rows
    if n == 1:
        return column
    if column.axes == "r":
        return Value(Code("np.diag({})", column.code), "rc", n, n)
    return times(column, Value(Code("np.eye({})", n), "rc", n, n))
