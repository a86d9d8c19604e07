"""LaTeX documents as passages: files, macros, what is not printed, numbers and limits."""

from pathlib import Path

import pytest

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


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def read(text, files=None):
    for name, content in {"paper.tex": text, **(files or {})}.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content, encoding="utf-8")
    return read_document(Path("paper.tex"))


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
        r"\[ a = b \]",
        r"$$ a = b $$",
        r"\begin {equation*} a = b \end{equation*}",
        r"\begin{alignat}{2} a = b \end{alignat}",
        r"\begin{IEEEeqnarray}{rCl} a = b \end{IEEEeqnarray}",
        r"\begin{empheq}[box=\fbox]{align} a = b \end{empheq}",
        r"\def\be{\begin{equation}} \def\ee{\end{equation}} \be a = b \ee",
        r"\def\be{\begin{equation}} \def\ee{\end{equation}} \let\bq\be \def\eq{\ee}\bq a = b\eq",
        r"\def\be#1\ee{\begin{align}#1\end{align}} \be a = b \ee",
        r"\def\[#1\]{\begin{align}#1\end{align}} \[ a = b \]",
        r"\newcommand{\eq}[2][x]{\begin{equation}#2\end{equation}} \eq[y]{a = b}",
        r"\newenvironment{eq}{\begin{equation}}{\end{equation}} \begin{eq} a = b \end{eq}",
        r"\newenvironment{eq}{\equation}{\endequation} \begin{eq} a = b \end{eq}",
        r"\NewEnviron{eq}{\begin{equation}\BODY\end{equation}} \begin{eq} a = b \end{eq}",
        r"\let\open\[ \let\close\] \open a = b \close",
        "\\[ a % = c \\]\n = b \\]",
        r"\[ a = \iffalse c \else b \fi \]",
        r"\[ \newcommand{\x}{y} a = b \]",
    ],
)
def test_a_display_is_found_however_it_is_opened(text):
    document = read(f"Before {text} after.")
    assert (displays(document), prose(document), document.gaps) == (["a=b"], "Before after.", [])


@pytest.mark.parametrize(
    "hidden",
    [
        "% \\[ x = y \\]\n",
        r"\iffalse \[ x = y \] \ifx\a\b $z$ \else $z \iff w$ \fi \[ x = y \] \fi",
        r"\if0 \[ x = y \] \fi",
        r"\iftrue \else \[ x = y \] \fi",
        r"\newif\iflong \iflong \[ x = y \] \fi",
        r"\newif\ifshort \shorttrue \ifshort\else \[ x = y \] \fi",
        r"\let\ifdraft\iffalse \ifdraft \[ x = y \] \fi",
        r"\begin{verbatim} \[ x = y \] % \end{verbatim}",
        r"\begin{comment} \[ x = y \] \end{comment}",
        r"\excludecomment{old} \begin{old} \[ x = y \] \end{old}",
        r"\verb|$$| \url{a%b$}",
        r"\newcommand{\hide}[1]{} \hide{\[ x = y \]}",
        r"\begin{tikzpicture} \node {$x = y$}; \end{tikzpicture}",
        r"\cite[p.~3]{key}\label{x}\vspace*{1cm}",
    ],
)
def test_what_is_not_printed_is_not_read(hidden):
    document = read(rf"Before {hidden} \[ a = b \] after. \end{{document}} \[ c = d \]")
    assert (displays(document), prose(document), document.gaps) == (["a=b"], "Before after.", [])


def test_prose_keeps_its_words_and_formulas():
    document = read(
        r"\documentclass{article}\title{On \emph{gains}}\author{$x$}\newcommand{\psd}{semidefinite}"
        r"\let\old\emph \renewcommand{\emph}[1]{\old{#1}}\begin{document}"
        r"Let~$A$ be \emph{\psd}, 5\% of \(B\) by \eqref{one}; $a$$b \text{ if $c$}$ costs \$3."
    )
    assert document.title == "On gains"
    assert prose(document) == (
        r"Let <A> be semidefinite, 5% of <B> by (one); <a><b \text{ if $c$}> costs $3."
    )


def test_each_passage_has_its_file_and_line():
    document = read(
        "\\documentclass{article}\n\\usepackage{amsmath,own}\n\\def\\parts{parts}\n"
        "\\begin{document}\n\\input{\\parts/one}\n\\eq\n{\na = b}\n\\include{parts/two.tex}\n",
        {
            "own.sty": "\\def\\@x{y}\n\\newcommand{\\eq}[1]{%\n\\[\n#1\n\\]}\nNot $printed$.",
            "parts/one.tex": "% a comment\n\\section{One}\nLet\n$x$ be. % lemmacheck: given $x>0$",
            "parts/two.tex": "\\begin{align}\nc &= d \\\\ % lemmacheck: skip\n&= e\\end{align}",
        },
    )
    assert [str(p.location) for p in of(Preamble, document)] == [
        "paper.tex:2",
        "own.sty:2",
        "paper.tex:3",
    ]
    assert [(str(c.location), c.text) for c in of(Comment, document)] == [
        ("parts/one.tex:4", "given $x>0$"),
        ("parts/two.tex:2", "skip"),
    ]
    signs = [d.location.below(d.latex, d.latex.rindex("=")) for d in of(Display, document)]
    assert list(map(str, signs)) == ["paper.tex:8", "parts/two.tex:3"]
    assert str(of(Prose, document)[0].parts[1].location) == "parts/one.tex:4"
    assert prose(document) == "Let <x> be."


def test_numbers_are_those_that_latex_prints():
    document = read(
        r"""\numberwithin{equation}{section} \def\nn{\nonumber}
        \newtheorem{thm}{Theorem}[section] \newtheorem{lem}[thm]{Lemma}
        \section{A} \section*{B} \section{C}
        \begin{thm} \[ a \] \end{thm} \begin{lem}[Name]
        \begin{align} a \nn \\ \begin{bmatrix} b \\ c \end{bmatrix} \label{b} \\ d \tag{$*$} \\
        e \end{align} \end{lem}
        \begin{multline} a \\ b \end{multline} \begin{align*} a \\ b \end{align*}
        \begin{subequations} \begin{gather} a \\ b \end{gather} \end{subequations}
        \appendix \section{D} \begin{equation} a \end{equation}
        \renewcommand{\theequation}{S\roman{equation}} \setcounter{equation}{8}
        \begin{equation} a \end{equation} $$ a \eqno(7) $$"""
    )
    numbers = [number for display in of(Display, document) for _, number in display.numbers]
    assert numbers == ["2.1", "*", "2.2", "2.3", "2.4a", "2.4b", "A.1", "Six", "7"]
    aligned = of(Display, document)[1]
    assert aligned.labels == ((aligned.numbers[0][0], "b"),)
    assert [b.title for b in of(Boundary, document) if b.opens] == ["Theorem 2.1", "Lemma 2.2"]
    assert [heading.number for heading in of(Heading, document)] == ["1", "", "2", "A"]


def test_files_come_only_from_under_the_folder():
    Path("../private.tex").write_text(r"\[ x = y \]", encoding="utf-8")
    Path("link.tex").symlink_to("../private.tex")
    names = "../private", Path("../private").resolve(), "link", '|"touch ran"', "absent", "x" * 300
    document = read("".join(rf"\input{{{name}}}" + "\n" for name in names) + r"\[ a = b \]")
    assert displays(document) == ["a=b"]
    assert [location.line for location, _ in document.gaps] == [1, 2, 3, 4, 5, 6]
    assert not Path("ran").exists()


@pytest.mark.parametrize("opener", ["$", "$$", r"\[", r"\begin{equation}", r"\begin{align}"])
def test_a_formula_that_is_not_closed_costs_only_itself(opener):
    document = read(f"{opener} x = y\n\nText.\n\\begin{{equation}} a = b \\end{{equation}}")
    assert displays(document) == ["a=b"]
    assert [location.line for location, _ in document.gaps] == [1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (r"\def\a{\a} \a", r"paper.tex:1: \\a leads back to itself"),
        (r"\def\a#1{\a{#1#1#1#1}} \a{x}", "past the limit of 10,000,000 characters"),
        (r"\input{paper}", "paper.tex leads back to itself"),
        (
            r"\def\a{x}" + "".join(rf"\def\{b}{{{(chr(92) + a) * 9}}}" for a, b in ["ab", "bc"])
            + r"\def\d{\c\c\c\c\c\c\c\c\c} \def\e{\d\d\d\d\d\d\d\d\d} \e",
            "more than 5,000 macros",
        ),
        ("x" * 10_000_001, "larger than the limit of 10 MB"),
        ("a\0b", "paper.tex:1: a NUL byte"),
        ("\n", "paper.tex is empty"),
    ],
    ids=["recursive", "growing", "loop", "branching", "large", "binary", "empty"],
)  # fmt: skip
def test_a_document_past_the_limits_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)
