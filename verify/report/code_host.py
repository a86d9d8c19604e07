"""What GitHub asks of Markdown with formulas in it.

It refuses \\operatorname. It also charges each formula 1, and 1 more for each `{`, and typesets
nothing more once a page has cost 2,000. So a long audit takes several pages.
"""

import re
from collections.abc import Iterable
from urllib.parse import quote

PAGE_BUDGET = 1900
_FORMULA = re.compile(r"^```math$|\$`", re.MULTILINE)
_ONE_TOKEN = re.compile(
    r"([_^]|\\(?:d?dot|hat|mathbf|mathbb|mathcal))\{([A-Za-z0-9]|\\[A-Za-z]+)\}"
)


def plain_latex(latex: str) -> str:
    """The same formula, with no \\operatorname and with fewer braces."""

    def unbraced(found: re.Match[str]) -> str:
        runs_on = latex[found.end() :][:1].isalnum()
        return found[1] + " " * found[1][-1].isalpha() + found[2] + " " * runs_on

    return _ONE_TOKEN.sub(unbraced, latex).replace(r"\operatorname", r"\,\mathrm")


def cost(markdown: str) -> int:
    return len(_FORMULA.findall(markdown)) + markdown.count("{")


def page_name(paper: str, number: int = 1) -> str:
    """The page's file name, whose suffix keeps it apart from a user's own paper.md."""
    return f"{paper}-audit.md" if number == 1 else f"{paper}-audit-{number}.md"


def paginate(paper: str, heading: str, sections: Iterable[str]) -> dict[str, str]:
    """The pages by file name, with each link leading to the page that has its anchor."""
    bodies = [""]
    for section in sections:
        if bodies[-1] and cost(bodies[-1] + section) > PAGE_BUDGET:
            bodies.append("")
        bodies[-1] += f"\n\n{section}"
    pages = {page_name(paper, number): body for number, body in enumerate(bodies, 1)}
    homes = {a: name for name, body in pages.items() for a in re.findall(r'<a id="(.*?)">', body)}

    def page(name: str) -> str:
        def link(found: re.Match[str]) -> str:
            home = homes.get(found[1], name)
            return found[0] if home == name else f"]({quote(home)}#{found[1]})"

        numbers = (
            f"**{number}**" if other == name else f"[{number}]({quote(other)})"
            for number, other in enumerate(pages, 1)
        )
        turning = f"\n\nPages: {', '.join(numbers)}" if len(pages) > 1 else ""
        return heading + turning + re.sub(r"\]\(#([\w.-]+)\)", link, pages[name]) + turning + "\n"

    return {name: page(name) for name in pages}
