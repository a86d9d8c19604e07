"""Anyone's model: from an objective and its constraints to conditions, closed forms and a solver.

statement               the objective, unknowns and constraints, read and checked
samples, compression    equal statements that are cheaper to compute
linear_maps             a Hessian block as a sum of terms A dX B
closed_forms            the blocks that can be solved for, with their steps
structure               what else the solver can use: convexity, scales, a start
lowering, scopes        formulas to code, and that code to nested functions
module                  the generated module's text
problem                 `Problem`, which users call
"""

from derivations.problems.problem import Problem

__all__ = ["Problem"]
