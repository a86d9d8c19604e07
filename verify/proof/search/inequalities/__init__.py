"""The search for inequalities.

Norm rules turn an inequality into one between real numbers (`relations`, `estimates`). That is
then written as a nonnegative combination of known facts (`cone`), by exact linear programming
(`simplex`). `goals` drives the search, `moves` changes the goal itself, and `squares` holds the
semidefinite order.
"""
