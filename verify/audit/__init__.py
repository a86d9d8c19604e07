"""Loading papers, deciding all their claims, and replaying a stored audit.

`paper` loads a module of claims; a user's own is run by `user_file`, in its `isolation`. `run`
spreads the claims over processes, `declared` decides each, `notation` reads what is only shown, and
`entry` makes plain data for `verify.report`. `documents` does all this for a paper's own source,
without SymPy. The two share `names`, `workers` and `evidence`. `recheck` stands apart: it reads
only `report.json`. `earlier` keeps an audit for the next, which knows what is unchanged by a
`fingerprint` of each step, or by the `keys` of claims.
"""
