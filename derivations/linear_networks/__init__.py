"""Critical points of regularised linear networks (Taghvaei, Kim and Mehta, 2017).

Start at `model`. The results come from it in the order `hamilton`, `weights`, `characteristic`,
`expansion`, with the tools in `operations`. `variations` gives the derivatives of the cost among
all weights, and `kernels` declares what the solver needs.
"""
