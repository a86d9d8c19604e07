"""A result as typeset mathematics, for a notebook."""

from typing import Any

from verify.language.names import text_as_latex
from verify.report.typeset import Style, typeset


def result_as_latex(result: Any) -> str:
    shown = typeset(result, result.repair, Style())
    hint = result.repair.change if result.repair else ""
    rows = [(rf"\textbf{{{result.verdict}}}", [shown.conclusion])]
    details = {
        "assuming": shown.hypotheses + shown.unstated + shown.domain,
        "because": [[text_as_latex(result.reason)]] if result.reason else [],
        "at": [value.formula for value in shown.witness],
        "with": [[text_as_latex(note)] for note in shown.witness_notes],
        "sides": [value.formula for value in shown.sides],
        "hint": [[text_as_latex(hint)]] if hint else [],
        "proved": [shown.hint, *shown.hint_hypotheses] if hint else [],
    }
    rows += [(text_as_latex(name), formulas) for name, formulas in details.items() if formulas]
    lines = (
        rf"{name} & \displaystyle " + r", \quad ".join(map(" ".join, formulas))
        for name, formulas in rows
    )
    return r"$$\begin{array}{ll} " + r" \\[1ex] ".join(lines) + r" \end{array}$$"
