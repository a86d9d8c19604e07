"""The search for inequalities.

Norm rules turn an inequality into one between real numbers (`relations`, `estimates`). That is
then written as a nonnegative combination of known facts (`cone`), by exact linear programming
(`simplex`). `goals` holds the moves on the goal itself, and `squares` the semidefinite order.
"""
