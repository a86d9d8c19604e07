"""The search for proofs about sums, products and sequences.

It reduces a claim to cases in which every sum and every member of a family is a plain letter, and
hands those to the prover. So each strategy of the prover also works at an arbitrary index.

    knowledge      the facts of one case, and the steps that add to them
    instances      the places at which a `for_all` hypothesis is used
    normal_form    a sum, as a combination of basic sums
    entries        the same for sums over rows, columns and entries
    rewriting      the steps that take every sum of a case to its normal form
    estimates      statements to sum: termwise bounds, tangents, Cauchy-Schwarz
    summing        those statements, proved at an arbitrary place and summed
    induction      the statements to try by induction
    shared         the budget of all the cases, and the call of the prover
    planner        the entry point, and the order in which these are tried
"""
