"""Markdown and notebooks as passages."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.errors import InputError
from verify.read.documents.files import read_document
from verify.read.documents.passages import (
    Boundary,
    Comment,
    Display,
    Heading,
    Inline,
    Preamble,
    Prose,
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notes")

    def read(text, name="notes.md"):
        (folder / name).write_bytes(text.encode())
        return read_document(folder / name)

    return read


def of(kind, document):
    return [passage for passage in document.passages if isinstance(passage, kind)]


def displays(document):
    return ["".join(display.latex.split()) for display in of(Display, document)]


def prose(document):
    parts = (part for paragraph in of(Prose, document) for part in paragraph.parts)
    return " ".join("".join(f"<{p.latex}>" if isinstance(p, Inline) else p for p in parts).split())


@pytest.mark.parametrize(
    "text",
    [
        "$$\na_1 = b\n$$",
        "\n$$a_1 = b$$",
        "$$a_1\n=\n\nb$$",
        "$$\na_1 = b\n$$ (label)",
        "$$\na_1 = b\n$$ {#eq-label}",
        "\\[\na_1 = b\n\\]",
        "\\\\[\na\\_1 = b\n\\\\]",
        "\\begin{equation}\na_1 = b\n\\end{equation}",
        "$$\\begin{align*}\na_1 = b\n\\end{align*}$$",
        "$\\begin{align}\na_1 = b\n\\end{align}$",
        "```math\na_1 = b\n```",
        "```{math} a_1\n= b\n```",
        ":::{math}\na_1 = b\n:::",
        "> $$\n> a_1 = b\n> $$",
        "    $$\n    a_1 = b % = c\n    $$",
        '<script type="math/tex; mode=display">\na_1 = b</script>',
        "```{note}\n$$a_1 = b$$\n```",
        "```{=latex}\n\\[a_1 = b\\]\n```",
        "\n$a_1 = b$.\n",
    ],
)
def test_a_display_is_found_in_every_dialect(read, text):
    document = read(f"Before\n{text}\nafter.")
    assert (displays(document), prose(document), document.gaps) == (["a_1=b"], "Before after.", [])
    (display,) = of(Display, document)
    assert display.location.below(display.latex, display.latex.index("=")).line == 3


@pytest.mark.parametrize(
    "text", ["$x$", r"\(x\)", r"\\(x\\)", "$`x`$", "{math}`x`", "$$x$$", "`$x$`", "**$x$**"]
)
def test_an_inline_formula_is_found_in_every_dialect(read, text):
    assert prose(read(f"Let {text} be [real](a_b.md).")) == "Let <x> be real."


@pytest.mark.parametrize(
    "text",
    [
        "```python\n$$x = y$$\n```",
        "````\n```math\nx = y\n```\n````",
        "~~~{code-cell} ipython3\n$$x = y$$\n~~~",
        "<!-- $$x = y$$ -->",
        "<pre>$$x = y$$</pre>",
        "Type `$$x = y$$` here.",
        r"It costs $5 and $10, or \$3, as in \[1\].",
        "One $ alone.",
        "$$ x = y\n\nThis is never closed.",
    ],
)
def test_code_and_prices_are_no_formulas(read, text):
    document = read(f"{text}\n\n$$a = b$$")
    assert displays(document) == ["a=b"]
    assert "<" not in prose(document)


def test_myst_gives_macros_labels_theorems_and_includes(read):
    read("$$c = d$$", "part.md")
    document = read(
        "---\ntitle: Gains\nmath:\n  '\\T': '^\\top'\n---\nOne\n===\n"
        "````{prf:lemma} Name\n:label: lem\n```{math}\n:label: first\n\na = b\n```\n````\n"
        "<!-- lemmacheck: given $a > 0$ -->\n**Proof.** $\\newcommand{\\x}{y}$\n"
        "```{include} part.md\n```\n## Two\n"
    )
    assert document.title == "Gains"
    assert [p.latex for p in of(Preamble, document)] == [
        r"\newcommand{\T}[0]{^\top}",
        r"\newcommand{\x}{y}",
    ]
    assert [(h.level, h.title) for h in of(Heading, document)] == [(1, "One"), (2, "Two")]
    assert [(b.kind, b.opens) for b in of(Boundary, document)] == [
        (kind, opens) for kind in ("theorem", "proof") for opens in (True, False)
    ]
    assert displays(document) == ["a=b", "c=d"]
    assert of(Display, document)[0].labels == ((0, "first"),)
    assert [(c.location.line, c.text) for c in of(Comment, document)] == [(16, "given $a > 0$")]


def test_a_notebook_is_read_cell_by_cell(read):
    cells = [
        {"cell_type": "markdown", "source": ["```\n", "not closed"]},
        {"cell_type": "code", "source": "print('$$x = y$$')"},
        {"cell_type": "markdown", "source": ["Text\r\n", "$$a = b$$"]},
        {"cell_type": "code", "source": "%%latex\n\\[c = d\\]"},
    ]
    document = read(json.dumps({"cells": cells}), "book.ipynb")
    assert displays(document) == ["a=b", "c=d"]
    assert str(of(Display, document)[0].location).endswith("book.ipynb:cell 3:2")


@pytest.mark.parametrize("text", ['{"cells": [', "[]", '{"cells": 3}'])
def test_a_broken_notebook_is_refused(read, text):
    with pytest.raises(InputError, match="is not a notebook"):
        read(text, "book.ipynb")


def test_line_endings_and_invisible_characters_change_nothing(read):
    text = "---\ntitle: T\n---\n# One\n\nLet $x$ be real.\n\n$$\na = b\n$$\n"
    assert read("\ufeff" + text.replace("\n", "\r\n").replace(" ", "\xa0")) == read(text)


MARKUP = (
    r"$ $$ \[ \] \( \) { } [ ] % # #1 \\ \ ` ``` ::: <!-- --> > * = x {math} --- "
    r"\begin \end {align} {proof} \def \let \a \newcommand \iffalse \else \fi \tag "
    r"\input \section \newtheorem \label \footnote \verb \setcounter \usepackage"
)
PIECES = [*MARKUP.split(), "\n", "\n\n", " "]


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["any.md", "any.tex"]))
def test_any_text_is_read_or_refused_and_its_lines_exist(read, pieces, name):
    text = "".join(pieces)
    try:
        document = read(text, name)
    except InputError:
        return
    assert all(1 <= p.location.line <= text.count("\n") + 1 for p in document.passages)
