"""The audit as one HTML file that needs nothing else."""

from base64 import b64encode
from importlib.resources import files
from itertools import chain

from jinja2 import Environment, PackageLoader, StrictUndefined

from verify.language.names import name_as_latex
from verify.report.documents import documents_of
from verify.report.entries import Audit
from verify.report.findings import findings_of
from verify.report.graph import BOX_HEIGHT, BOX_WIDTH, box_lines, lay_out
from verify.report.lines import cut, width
from verify.report.mathml import as_mathml, as_prose
from verify.verdict import Verdict


def audit_as_html(audit: Audit) -> str:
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
        "width": lambda formulas: sum(map(width, chain(*formulas))),
        "cut": cut,
        "symbol": name_as_latex,
        "base64": lambda data: b64encode(data).decode("ascii"),
    }
    papers = findings_of(audit)
    return templates.get_template("page.html").render(
        audit=audit,
        papers=papers,
        documents=documents_of(audit),
        graphs=[(paper, graph) for paper in papers if (graph := lay_out(paper)).boxes],
        box=(BOX_WIDTH, BOX_HEIGHT),
        verdicts=list(Verdict),
        font=files("verify.report").joinpath("templates", "math.woff2").read_bytes(),
    )
