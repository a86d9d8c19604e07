"""The error that every solver raises in place of an answer it cannot stand behind."""

from collections.abc import Sequence
from typing import Any


class ConvergenceError(RuntimeError):
    """A solver stopped short of its tolerance.

    `last` is the final iterate, of the type that the solver returns on success, and `history`
    has one record for each step taken.
    """

    def __init__(self, message: str, last: Any = None, history: Sequence[Any] = ()) -> None:
        # Pickling passes the message to the constructor again and restores the attributes.
        super().__init__(message)
        self.last = last
        self.history = history
