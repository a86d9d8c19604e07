"""The audit, and each paper's errata, as HTML files that need nothing else."""

from base64 import b64encode
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from verify.language.names import name_as_latex
from verify.report.documents import documents_of
from verify.report.entries import Audit
from verify.report.findings import Findings, findings_of
from verify.report.graph import BOX_HEIGHT, BOX_WIDTH, box_lines, lay_out
from verify.report.lines import cut
from verify.report.mathml import as_mathml, as_prose
from verify.verdict import Verdict


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("verify.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "math": as_mathml,
        "prose": as_prose,
        "box_lines": box_lines,
        "letter_name": letter_name,
        "cut": cut,
        "symbol": name_as_latex,
        "base64": lambda data: b64encode(data).decode("ascii"),
    }
    return templates


def _template(name: str) -> Template:
    font = files("verify.report").joinpath("templates", "math.woff2").read_bytes()
    return _templates().get_template(name, globals={"font": font})


def letter_name(paper: str) -> str:
    return f"{paper}-errata.html"


def errata_as_letter(findings: Findings) -> str:
    return _template("letter.html").render(paper=findings)


def audit_as_html(audit: Audit) -> str:
    papers = findings_of(audit)
    return _template("page.html").render(
        audit=audit,
        papers=papers,
        documents=documents_of(audit),
        graphs=[(paper, graph) for paper in papers if (graph := lay_out(paper)).boxes],
        box=(BOX_WIDTH, BOX_HEIGHT),
        verdicts=list(Verdict),
    )
