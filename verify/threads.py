"""Arb's precision is one setting for the whole process, so threads take turns."""

from collections.abc import Callable
from functools import wraps
from threading import RLock
from typing import ParamSpec, TypeVar

LOCK = RLock()
_P = ParamSpec("_P")
_R = TypeVar("_R")


def locked(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """The function, holding the lock while it runs."""

    @wraps(function)
    def wrapper(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        with LOCK:
            return function(*args, **kwargs)

    return wrapper
