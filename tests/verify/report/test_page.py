"""The page, in a real browser."""

import re
import shutil

import pytest

from verify.report.page import audit_as_html

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no `chromium` is on the PATH")
playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")

TEXT_OUTSIDE_CODE = """() => {
  const page = document.querySelector("main").cloneNode(true);
  page.querySelectorAll("pre").forEach((source) => source.remove());
  return page.textContent;
}"""


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    """Opens an audit at a phone's width, and fails on any error, dialog or request."""
    page = browser.new_page(viewport={"width": 390, "height": 800})
    file, troubles = tmp_path / "index.html", []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda trouble: troubles.append(trouble))
    page.on("request", lambda request: troubles.append(request.url))

    def show(audit):
        file.write_text(audit_as_html(audit), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield show
    page.close()
    assert troubles == [file.as_uri()]


def test_filter_search_and_graph_link(show, audit):
    page = show(audit)
    shown = page.locator(".claim:not([hidden])")
    assert shown.count() == len(audit.entries)

    page.select_option("#verdict", "refuted")
    assert shown.count() == sum(entry.verdict == "refuted" for entry in audit.entries)
    page.select_option("#verdict", "proved")
    page.fill("#search", "a15")
    assert 0 < shown.count() < 10
    assert page.locator("#contraction-A15").is_visible()

    chain = page.locator(".arrow.heavy").evaluate_all("all => all.map((a) => a.dataset.to)")
    assert {"#contraction-lemma-4.1", "#contraction-theorem-1"} <= set(chain)
    page.focus('.graph a[href="#contraction-lemma-4.1"]')
    assert page.locator('.graph a.dim[href="#contraction-theorem-1"]').count() == 0
    assert page.locator('.graph a.dim[href="#contraction-theorem-2"]').count() == 1

    theorem = page.locator("#contraction-theorem-1")
    assert theorem.is_hidden()
    page.click('.graph a[href="#contraction-theorem-1"]')
    playwright.expect(theorem).to_be_in_viewport()

    page.check("#unfold")
    assert page.locator("details:not([open])").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    clipped = "all => all.filter((box) => box.scrollWidth > box.clientWidth).map((box) => box.id)"
    assert page.locator(".claim.refuted").evaluate_all(clipped) == []
    assert re.findall(r".{0,40}\\[A-Za-z]+", page.evaluate(TEXT_OUTSIDE_CODE)) == []
    assert page.locator(".latex, merror").count() == 0
    assert page.locator("figure img").count() == len(audit.pictures) > 0
    assert page.locator(".kernel").count() == len(audit.kernels) > 0
    dead = "links => links.filter((a) => !document.getElementById(a.getAttribute('href').slice(1)))"
    assert page.locator("a").evaluate_all(dead) == []


def test_the_filter_and_graph_of_a_users_paper(show, sample_audit):
    page = show(sample_audit)
    page.select_option("#verdict", "proved")
    assert page.locator(".claim:visible").count() == 2
    page.click('.graph a[href="#sample_paper-theorem-3"]')
    playwright.expect(page.locator("#sample_paper-theorem-3")).to_be_in_viewport()
    assert page.locator("#shown").text_content() == "11 of 11"


def test_users_text_stays_text(show, sample_audit):
    page = show(sample_audit)
    assert page.inner_text(".overview h2") == sample_audit.papers[0].title
    assert page.locator("main :is(script, img, u, [onload], [onerror]), .latex").count() == 0
    assert page.locator(".steps").text_content().strip().startswith("Rotate <i>it</i>")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
