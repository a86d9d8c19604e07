"""Work is counted in steps and not in seconds, so that verdicts do not depend on the machine."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress


class Abandoned(Exception):
    """An attempt has run out of steps, or needs a rule that it may not cite."""


class Budget:
    def __init__(self, steps: int) -> None:
        self.left = steps

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise Abandoned

    @contextmanager
    def share(self, parts: int) -> Iterator[None]:
        """Lend one of so many parts. Running out ends this attempt, and not the whole search."""
        kept = self.left - self.left // parts
        self.left -= kept
        with suppress(Abandoned):
            yield
        self.left += kept
