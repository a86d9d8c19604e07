import re

import pytest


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
