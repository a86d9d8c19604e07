"""Checks on the labels of data frames and their rows, whose entries are read by position."""

from collections.abc import Mapping
from typing import Any

Labels = tuple[Any, ...]


def rows(value: Any) -> Labels:
    """The index of a data frame or a series, and nothing for any other value."""
    index: Any = getattr(value, "index", None)
    return tuple(index.tolist()) if hasattr(index, "tolist") else ()


def columns(value: Any) -> Labels:
    """The column labels of a data frame, and nothing for any other value."""
    return tuple(getattr(value, "columns", ()))


def require_same_order(name: str, labels: Labels, other_name: str, other: Labels) -> None:
    """Refuse the same labels in two orders, where pairing by position and by label disagree."""
    if labels != other and len(labels) == len(other) and set(labels) == set(other):
        raise ValueError(
            f"{name} and {other_name} have the same labels in different orders. Reorder one to "
            "pair them by label, or pass plain arrays to pair them by position"
        )


def require_same_rows(**values: Any) -> None:
    """Refuse arguments whose rows carry the same labels in different orders."""
    labelled = [(f"the rows of {name}", rows(value)) for name, value in values.items()]
    for position, one in enumerate(labelled):
        for other in labelled[:position]:
            require_same_order(*other, *one)


def in_fitted_order(X: Any, fitted: Labels, width: int) -> Any:
    """X, once its labels are checked against the fit's. A mapping is put in the fit's order."""
    numbered = tuple(range(width))
    fitted = fitted or numbered
    if isinstance(X, Mapping):
        if set(X) != set(fitted):
            raise ValueError(f"X needs the columns {fitted}, as in the fit, and has {tuple(X)}")
        require_same_rows(**{f"X[{label!r}]": X[label] for label in fitted})
        entries = [X[label] for label in fitted]
        return list(zip(*entries, strict=True)) if hasattr(entries[0], "__len__") else entries
    given = {columns(X)}
    # With one input, a series is a column, and its index labels the observations.
    if width > 1:
        parts = [X, *X] if isinstance(X, list | tuple) else [X]
        given |= set(map(_row_labels, parts))
    for labels in given - {(), fitted}:
        if numbered not in (labels, fitted) or set(labels) == set(fitted):
            raise ValueError(f"X needs the columns {fitted}, as in the fit, and has {labels}")
    return X


def _row_labels(row: Any) -> Labels:
    """The labels of a series or a named tuple."""
    return rows(row) if getattr(row, "ndim", 0) == 1 else tuple(getattr(row, "_fields", ()))
