"""The page, in a real browser."""

import re
import shutil
from itertools import pairwise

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
TOO_WIDE = """(all) => all
  .filter((box) => box.checkVisibility() && box.scrollWidth > box.clientWidth + 1)
  .map((box) => box.textContent)"""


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

    def show(audit, fragment=""):
        file.write_text(audit_as_html(audit), encoding="utf-8")
        page.goto(file.as_uri() + fragment)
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
    assert (
        len(page.locator(".formula").evaluate_all(TOO_WIDE)) < page.locator(".formula").count() / 30
    )
    shadow = page.locator(".formula").first.evaluate(
        "f => getComputedStyle(f).backgroundAttachment"
    )
    assert shadow == "local, local, scroll, scroll"
    assert re.findall(r".{0,40}\\[A-Za-z]+", page.evaluate(TEXT_OUTSIDE_CODE)) == []
    assert page.locator(".latex, merror").count() == 0
    assert page.locator("figure img").count() == len(audit.pictures) > 0
    assert page.locator(".kernel").count() == len(audit.kernels) > 0
    dead = "links => links.filter((a) => !document.getElementById(a.getAttribute('href').slice(1)))"
    assert page.locator("a").evaluate_all(dead) == []


@pytest.fixture(scope="module")
def opened(browser, audit, tmp_path_factory):
    """Both works' page on a desktop. It is slow to lay out, so the tests share it."""
    file = tmp_path_factory.mktemp("page") / "index.html"
    file.write_text(audit_as_html(audit), encoding="utf-8")
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto(file.as_uri())
    return page


@pytest.fixture
def desktop(opened):
    opened.select_option("#verdict", "")
    opened.select_option("#paper", "")
    opened.fill("#search", "")
    return opened


def listed(page):
    return page.locator(".claim:not([hidden])").evaluate_all("all => all.map((c) => c.id)")


def assert_at_the_top(page, name):
    """The claim starts just below the filter's bar."""
    page.wait_for_function(
        """(id) => {
          const bar = document.getElementById("filter").getBoundingClientRect().bottom;
          const top = document.getElementById(id).getBoundingClientRect().top;
          return bar - 1 <= top && top < bar + 120;
        }""",
        arg=name,
        timeout=20_000,
    )


def follow(page, name, within="main"):
    """Follows a link by the keyboard, and returns how far down the page the link was left."""
    page.locator(f'{within} a[href="#{name}"]:visible').first.focus()
    left_at = page.evaluate("scrollY")
    page.keyboard.press("Enter")
    assert_at_the_top(page, name)
    return left_at


@pytest.mark.parametrize(
    ("query", "first"),
    [("(21)", "21"), ("(8)", "8"), ("8", "8"), ("eq. 8", "8"), ("Lemma 6", "lemma-6")],
)
def test_a_label_finds_its_own_claims_first(desktop, audit, query, first):
    own = {
        f"contraction-{entry.id}"
        for entry in audit.entries
        if any(re.match(rf"{first}($|[.-])", label) for label in (entry.id, *entry.labels))
    }
    desktop.fill("#search", query)
    found = listed(desktop)
    assert own and set(found[: len(own)]) == own and len(found) < len(audit.entries) / 10


def test_symbols_are_found_as_they_are_shown(desktop):
    found = {}
    for letter in "\u03b8\u03bb\u03a3\u03c3":
        desktop.fill("#search", letter)
        found[letter] = listed(desktop)
    assert "contraction-theorem-1" in found["\u03b8"]
    assert "linear-networks-characteristic-equation" in found["\u03bb"]
    assert set(found["\u03a3"]) - set(found["\u03c3"])


def test_a_match_is_in_view_and_no_match_says_so(desktop):
    follow(desktop, "contraction-theorem-1")
    desktop.fill("#search", "A15")
    assert_at_the_top(desktop, "contraction-A15")
    desktop.fill("#search", "no such words")
    playwright.expect(desktop.get_by_text("Nothing matches")).to_be_in_viewport()


def test_back_and_reload_return_to_each_claim(desktop):
    trail = [f"contraction-{n}" for n in ("theorem-1", "16", "lemma-4.1", "A51", "A48", "A47")]
    follow(desktop, trail[0])
    left = [(name, follow(desktop, to, f'[id="{name}"]')) for name, to in pairwise(trail)]
    moves = [desktop.go_back] * 4 + [desktop.reload]
    for move, (name, left_at) in zip(moves, [*left[:0:-1], left[1]], strict=True):
        move()
        desktop.wait_for_function("(y) => Math.abs(scrollY - y) < 3", arg=left_at)
        playwright.expect(desktop.locator(f'[id="{name}"]')).to_be_in_viewport()


def test_an_address_unfolds_its_claim_and_back_restores_the_filter(desktop):
    desktop.select_option("#verdict", "refuted")
    refuted = listed(desktop)
    desktop.evaluate("location.hash = 'contraction-lemma-2'")
    assert_at_the_top(desktop, "contraction-lemma-2")
    assert desktop.locator("#contraction-lemma-2 details[open]").count() == 1
    desktop.go_back()
    playwright.expect(desktop.locator("#verdict")).to_have_value("refuted")
    assert listed(desktop) == refuted


def test_a_papers_count_shows_that_papers_claims(desktop, audit):
    desktop.click('a[data-paper="linear-networks"][data-verdict="refuted"]')
    count = sum(e.paper == "linear-networks" and e.verdict == "refuted" for e in audit.entries)
    playwright.expect(desktop.locator(".claim:not([hidden])")).to_have_count(count)


def test_print_keeps_hypotheses_fits_the_sheet_and_names_its_filter(desktop):
    desktop.select_option("#verdict", "refuted")
    desktop.set_viewport_size({"width": 673, "height": 1000})  # A4, less its margins
    desktop.emulate_media(media="print")
    desktop.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert desktop.inner_text("#claims h2") == "Some of the claims"
    assert "refuted" in desktop.inner_text("#status")
    for fact in ("Assuming", "Witness", "Where"):
        facts = desktop.locator("#errata dt", has_text=fact)
        assert facts.count() == facts.locator("visible=true").count() > 0
    assert desktop.locator(".formula").evaluate_all(TOO_WIDE) == []
    desktop.emulate_media(media="screen")
    desktop.set_viewport_size({"width": 1280, "height": 800})


def test_a_link_from_outside_opens_its_claim(show, sample_audit):
    page = show(sample_audit, "#sample_paper-4")
    assert_at_the_top(page, "sample_paper-4")
    assert page.locator("#sample_paper-4 details[open]").count() == 1
    assert page.inner_text("#sample_paper-4 .command").split()[2] == "sample_paper.py"
    assert page.locator("#sample_paper-5").inner_text().lower().count("shapes do not fit") == 1
    assert "for all sizes" in page.inner_text(".key")
    assert "Latin Modern Math" in page.inner_text("#trust")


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
