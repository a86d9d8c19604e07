"""Anyone's model: from an objective and its constraints to conditions, closed forms and a solver.

A problem passes through these in turn:

    statement                       the objective, unknowns and constraints, read and checked
    linear_maps                     a Hessian block as a sum of terms A dX B
    closed_forms, special_blocks    the blocks that can be solved for
    samples, compression, rewrites  equal statements that are cheaper or safer to compute
    structure                       what else a solver can use: convexity, scales, a start
    secants                         a robust loss as reweighted least squares
    lowering, scopes                formulas to code, and any code to nested functions
    stages, module                  the functions of a model, and the generated module's text

`problem` has `Problem`, which users call.
"""

from derivations.problems.problem import Problem

__all__ = ["Problem"]
