"""A line of a document's source."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Location:
    file: str
    line: int
    cell: int | None = None
    """In a notebook, the number of the cell, from 1. The line is then counted in that cell."""

    def below(self, text: str, offset: int) -> "Location":
        """Where an offset lies in a text that starts here."""
        return Location(self.file, self.line + text.count("\n", 0, offset), self.cell)

    def __str__(self) -> str:
        cell = "" if self.cell is None else f"cell {self.cell}:"
        return f"{self.file}:{cell}{self.line}"
