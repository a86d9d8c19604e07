"""Inequalities that are a combination of known ones and of squares, found in a Gram matrix.

The goal, less a multiple of each known inequality, has to be a semidefinite quadratic form in the
vectors. The multipliers are rational functions of the constants: step sizes, mu, L and so on.

    ratios          rational functions of the constants
    substitution    the equations, as rewriting rules that leave a certificate
    form            polynomials, read as quadratic forms in the vectors
    programme       the semidefinite program at some values of the constants, in floating point
    multipliers     exact multipliers and squares, of which that program only suggests the pattern
    combination     the entry point, which proves their signs and adds everything up
"""
