"""The names by which the command line and the report know papers and claims."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from fnmatch import fnmatchcase

from verify.errors import InputError
from verify.report.entries import Heading


def named_apart(headings: Sequence[Heading]) -> list[Heading]:
    """Files of one name get their folders' names in front of it."""
    uses = Counter(heading.id.casefold() for heading in headings)

    def renamed(heading: Heading) -> Heading:
        if heading.file is None or uses[heading.id.casefold()] == 1:
            return heading
        name = f"{heading.file.parent.name}-{heading.id}"
        title = name if heading.title == heading.id else heading.title
        return replace(heading, id=name, title=title)

    headings = list(map(renamed, headings))
    if name := repeated([heading.id.casefold() for heading in headings]):
        raise InputError(f"two papers are named {name!r}: rename a file, or audit them apart")
    return headings


def matching(names: Sequence[str], patterns: Sequence[str]) -> set[str]:
    """The labels and ids that are one of the patterns, or match it. Each pattern must have one."""
    wanted: set[str] = set()
    for pattern in patterns:
        found = [pattern] if pattern in names else [n for n in names if fnmatchcase(n, pattern)]
        if not found:
            raise InputError(f"no label or id matches {pattern!r}{suggestion(pattern, names)}")
        wanted.update(found)
    return wanted


def repeated(names: list[str]) -> str | None:
    return next((name for name, count in Counter(names).items() if count > 1), None)


def suggestion(name: str, names: Sequence[str]) -> str:
    return "".join(f"; did you mean {near!r}?" for near in get_close_matches(name, names, n=1))
