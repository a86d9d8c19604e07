"""Reads a document's file, of whichever format, into passages."""

import json
import re
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.read.documents.markdown import MarkdownReader
from verify.read.documents.passages import Document, Location
from verify.read.documents.source import MAX_NOTEBOOK_BYTES, Files, plain
from verify.read.documents.tex import read_tex

TEX, NOTEBOOK = (".tex", ".ltx", ".latex"), (".ipynb",)
MARKDOWN = ".md", ".markdown", ".myst", ".qmd", ".rmd", ".mdx"
SUFFIXES = *TEX, *MARKDOWN, *NOTEBOOK
_MAGIC = re.compile(r"\s*%%(latex|markdown)\b")


def read_document(path: Path) -> Document:
    """Raises `InputError` if the file cannot be read, or passes a limit."""
    files = Files(path)
    if path.suffix.lower() in TEX:
        return read_tex(files)
    reader = MarkdownReader(files)
    if path.suffix.lower() in NOTEBOOK:
        for number, text in enumerate(map(_text_of, _cells(path, files)), 1):
            reader.read(plain(text), Location(path.as_posix(), 1, number))
    else:
        reader.read(files.text(path), Location(path.as_posix(), 1))
    return reader.out.document


def _cells(path: Path, files: Files) -> list[Any]:
    text = files.read(path, MAX_NOTEBOOK_BYTES)
    try:
        notebook = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a notebook, which is JSON in UTF-8: {error}") from error
    match notebook:
        case {"cells": [*cells]} | {"worksheets": [{"cells": [*cells]}, *_]}:
            return cells
    raise InputError(f'{path} is not a notebook: it has no list of "cells"')


def _text_of(cell: Any) -> str:
    """A cell's Markdown. Of code, only a cell that starts with %%latex or %%markdown has any."""
    match cell:
        case {"cell_type": kind, "source": str() | list() as lines}:
            text = "".join(map(str, lines)).replace("\r\n", "\n")
            if kind == "heading":
                return f"## {text}"
            return text if kind in ("markdown", "raw") or _MAGIC.match(text) else ""
    return ""
