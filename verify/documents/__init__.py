"""The steps of a document: which links are claims, what holds at each, and its verdict.

    reading, chains      the walk through a document, and the sorting of each display's links
    claims               what the walk and the verdicts give
    cases, trials        the ways to read one step, and cheap tests and short proofs of each
    assumptions          what authors leave unsaid
    verdicts             the search for a proof
    accusing, repairs    the rule for a step that fails
    pasting              a repair as an edit of the author's own text

What the prose says is read in `verify.read.documents`, by `wording`, `statements` and `facts`.
"""
