"""The recurrent network of the contraction paper: its model, and what follows from it.

Start at `model`. The paper's own results come from it in the order `first_order`, `weights`,
`sylvester`, `partial_solution`. The solvers are built on its `standard_form`, and Newton's method
needs `sphere` and `sensitivity` besides. Each `*_kernels` declares one module of
`solvers.generated`. `user_activation` and `ranges` check an activation that a user writes.
"""
