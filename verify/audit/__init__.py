"""Loading papers, deciding all their claims, and replaying a stored audit.

`paper` loads a module of claims, through `user_file` if it is a user's own. `run` spreads the
claims over processes, `declared` decides each, and `entry` turns it into plain data for
`verify.report`. `recheck` stands apart: it reads only `report.json`.
"""
