"""The trusted part: whether a statement holds on an instance. It imports nothing of the search.

examination                     checks an instance; every refutation ends here
instance, curves                a value for every size, symbol and unknown function
grounding, odes                 paths and random matrices, reduced to plain symbols
evaluator, forms                the value of a term, and the truth of a statement
arithmetic, matrices, spectra   dual matrices, over exact numbers and balls
krawczyk                        that an equation has a solution near an approximate one
crosscheck                      that the symbolic derivatives agree with dual numbers
counterexample                  a checked instance, to show and to store
"""
