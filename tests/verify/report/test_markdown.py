import re

import pytest
from sympy import exp, symbols

from verify import Claim, Witness, equal, less
from verify.audit.entry import audit_claim
from verify.report import code_host
from verify.report.entries import Audit, Heading
from verify.report.files import write_report
from verify.report.findings import findings_of
from verify.report.markdown import paper_as_markdown
from verify.report.typeset import Style

LINK = re.compile(r"\]\(([\w.-]*)#(.*?)\)")


@pytest.fixture
def markdown(sample_report):
    return (sample_report / "sample_paper-audit.md").read_text(encoding="utf-8")


def test_users_text_stays_text(markdown):
    assert r"&lt;script&gt;alert(1)&lt;/script&gt; \*bold\* \| \[link\](x) \$x\$" in markdown
    assert set(re.findall(r"</?(\w+)", markdown)) == {"a"}
    fences = [line for line in markdown.splitlines() if "```" in line]
    assert fences == ["```math", "```"] * (len(fences) // 2)


def test_each_claim_is_written_once_and_each_link_has_its_anchor(markdown, sample_audit):
    anchors = re.findall(r'<a id="(.*?)">', markdown)
    assert len(set(anchors)) == len(anchors) == len(sample_audit.entries)
    assert set(re.findall(r"\]\(#(.*?)\)", markdown)) <= set(anchors)


def test_exact_witnesses_are_shown_and_measured_digits_are_not(markdown):
    assert r"x = \frac{7}{5}" in markdown
    assert "1.2345e-17" not in markdown


def test_what_floating_point_found_is_left_out_even_where_it_is_round():
    x, y = symbols("x y")
    witness = Witness({y: 4}, near={x: 2.0})
    claims = {
        True: Claim("given", x, 3, assuming=[equal(x**2, y)], witness=witness),
        False: Claim("sought", less(x, 0), assuming=[equal(x + exp(x), 2)]),
    }
    for given, claim in claims.items():
        entry = audit_claim("p", claim, Style(), wants_hint=False)
        assert entry.evidence["witness"]["unknowns"]
        (findings,) = findings_of(Audit([Heading("p", "", "", "", "")], entries=[entry]))
        (page,) = paper_as_markdown(findings).values()
        assert ("y = 4" in page, "Witness:" in page) == (given, given)
        assert not re.search(r"x = 2|approx", page)


def test_a_long_audit_takes_linked_pages_and_a_short_one_removes_them(
    sample_audit, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(code_host, "PAGE_BUDGET", 20)
        write_report(sample_audit, tmp_path)
    pages = {path.name: path.read_text(encoding="utf-8") for path in tmp_path.glob("*.md")}
    links = [(f or name, a) for name in pages for f, a in LINK.findall(pages[name])]
    assert len({file for file, _ in links}) > 1
    assert all(f'<a id="{anchor}">' in pages[file] for file, anchor in links)
    write_report(sample_audit, tmp_path)
    assert [path.name for path in tmp_path.glob("*.md")] == ["sample_paper-audit.md"]


def test_the_papers_pages_are_within_what_github_typesets(audit):
    for findings in findings_of(audit):
        for page in paper_as_markdown(findings).values():
            assert code_host.cost(page) <= 2000
            assert not re.search(r"\\(operatorname|pm)\b|\$`[^$=]*\\approx", page)


def test_braces_go_only_where_the_meaning_stays():
    latex = r"\dot{F}(U_{1})^{\prime}x_{12}^{-1} \operatorname{tr}(A^{\top}B)"
    assert code_host.plain_latex(latex) == r"\dot F(U_1)^\prime x_{12}^{-1} \,\mathrm{tr}(A^\top B)"
