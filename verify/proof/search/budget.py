"""Work is counted in steps and not in seconds, so that verdicts do not depend on the machine."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

MAX_RESERVE = 400_000


class Abandoned(Exception):
    """An attempt has run out of steps, or needs a rule that it may not cite."""


class Budget:
    """Grants `steps` to each goal. Those that fail share a reserve, which bounds the time."""

    def __init__(self, steps: int) -> None:
        self.steps = self.left = steps
        self._reserve = min(5 * steps, MAX_RESERVE)

    def refill(self) -> int:
        """Start on a goal. It may take half of the reserve, and never less than a small share."""
        self.left = min(self.steps, max(self._reserve // 2, self.steps // 20))
        return self.left

    def write_off(self, granted: int) -> None:
        """Charge the reserve for a goal that was granted so many steps and has failed."""
        self._reserve -= granted - max(self.left, 0)

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise Abandoned

    @contextmanager
    def share(self, parts: int) -> Iterator[None]:
        """Run a block on 1/parts of the steps left. Running out ends only that block."""
        kept = self.left - self.left // parts
        self.left -= kept
        with suppress(Abandoned):
            yield
        self.left += kept
