"""LaTeX to trees, in two stages.

Syntax needs only the text and its macros: `tokens`, `macros` (with `packages`), `typesetting`,
`grammar` and `formulas`, which read their tables from `commands` and make the trees of `syntax`.
"""
