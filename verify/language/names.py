"""Symbols' names as LaTeX. A name is read where it follows a convention, and is text otherwise."""

import re
from itertools import groupby

_GREEK = (
    "alpha beta gamma delta zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega varepsilon varphi vartheta ell "
    "Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"
)
_LETTERS = {name: "\\" + name for name in _GREEK.split()}
_LETTERS |= {"epsilon": r"\varepsilon", "eps": r"\varepsilon", "lam": r"\lambda"}
_LETTERS |= {"lamda": r"\lambda"}
_ACCENTS = "hat|bar|ddot|dot|tilde"
_FONTS = "mathbf|mathcal|mathsf|mathbb|boldsymbol|vec|widehat|widetilde|overline"
_LETTER = rf"\\?(?:{'|'.join(sorted(_LETTERS, key=len, reverse=True))})|[A-Za-z]"
_SCRIPT = r"\\?[A-Za-z0-9]+|[-+*]|\{[A-Za-z0-9,|+*\- ]+\}"
_NAME = re.compile(
    rf"(?:\\(?P<command>{_ACCENTS}|{_FONTS})[ {{])?(?P<letter>{_LETTER})(?(command)\}}?)"
    rf"(?(command)|(?:_?(?P<accent>{_ACCENTS}))?)(?P<star>_?star)?"
    rf"(?:(?P<digits>\d+)|_(?P<below>{_SCRIPT}))?(?:\^(?P<above>{_SCRIPT}))?",
    re.ASCII,
)
# Renderers disagree about escapes inside \text, so these are written between runs of text.
_ESCAPES = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\backslash",
    "^": r"{\wedge}",
    "~": r"{\sim}",
    "<": r"{\lt}",
    ">": r"{\gt}",
    "|": r"\vert",
    "`": r"\grave{\ }",
}


def name_as_latex(name: str) -> str:
    """Reads `theta_W`, `x0`, `Qhat`, `\\bar{x}_k`, `\\mathbf{x}`, `\\nabla J` and `P_{k|k-1}^-`."""
    if prefixed := re.fullmatch(r"(\\(?:nabla|Delta|delta)) ([^ ]+)", name):
        return f"{prefixed[1]} {name_as_latex(prefixed[2])}"
    parts = _NAME.fullmatch(name)
    # A name such as A^T must not pass for an operation on A.
    if parts is None or re.fullmatch(r"[T\d{}-]*[T\d]\}?", parts["above"] or ""):
        return _as_word(name)
    latex = _script(parts["letter"])
    if accent := parts["command"] or parts["accent"]:
        latex = rf"\{accent}{{{latex}}}"
    if below := parts["digits"] or parts["below"]:
        latex += f"_{{{_script(below)}}}"
    if above := "*" * bool(parts["star"]) + _script(parts["above"] or ""):
        latex += f"^{{{above}}}"
    return latex


def text_as_latex(text: str) -> str:
    """Any text at all, with no character of it read as LaTeX, HTML or Markdown."""
    groups = groupby(printable(text), _ESCAPES.__contains__)
    runs = (("".join(run), special) for special, run in groups)
    return " ".join(
        " ".join(map(_ESCAPES.__getitem__, run)) if special else rf"\text{{{run}}}"
        for run, special in runs
    )


def printable(text: str) -> str:
    """Control characters are spelled out, so that they neither end a line nor steer a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _as_word(name: str) -> str:
    if name.isascii() and name.isalpha():
        return rf"\mathit{{{name}}}"
    return f"{{{text_as_latex(name)}}}"


def _script(script: str) -> str:
    def word(found: re.Match[str]) -> str:
        letters = found[1]
        return _LETTERS.get(letters, letters if len(letters) < 3 else rf"\mathrm{{{letters}}}")

    return re.sub(r"\\?([A-Za-z]+)", word, script.strip("{}")).replace("|", r"\vert ")
