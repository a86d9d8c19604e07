"""What the reader gets: the page, the Markdown, `report.json`, and the terminal's summary.

A claim is typeset in the process that decides it. The files are written later, from plain data.

    typeset, notation, witnesses, signs      one result as LaTeX, in its paper's notation
    entries                                  the plain data
    findings                                 what a paper's verdicts add up to
    documents                                the same for a document, display by display
    page, graph, mathml, templates/          index.html, and the errata as a letter
    markdown, code_host                      the Markdown
    stored                                   report.json
    files                                    writes all of those
    terminal, diagnostics, notebook          the other two displays
    lines                                    how wide LaTeX is, and where it may break
"""
