"""LaTeX to trees, in two stages.

Syntax needs only the text and its macros:

    tokens -> macros (packages) -> typesetting -> grammar -> formulas

Their tables are in `commands`, and they make the trees and links of `syntax`.

Meaning needs the hypotheses too. `glossary`, `usage` and `processes` say what is known of each
name. A `Reader` then builds trees by the table in `terms`, solves for unknown sizes in `shapes`,
and asks `choices` wherever there are several ways to read. `readings` runs it for each way, and
`spelling` writes a tree back in the author's own symbols.

To read a new spelling of something known, add it to a table in `commands` or to `packages`. A new
function is a word in `commands.FUNCTIONS` and a builder in `functions`.
"""
