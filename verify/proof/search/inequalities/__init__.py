"""The search for inequalities.

Norm rules turn an inequality into one between real numbers, in which each norm or trace is a
letter. That is then written as a nonnegative combination of known facts.

    laurent                  polynomials in those letters
    bounds                   the known inequalities, and their sums and products
    relations, estimates     the identities and bounds that the rules give for one letter
    matching                 further bounds, which the goal's two sides suggest
    cone, simplex            the combination, by exact linear programming
    reductions               changes to the goal itself, such as squaring both sides
    squares                  the semidefinite order
    goals                    the entry point, which drives all these
"""
