"""From stock SymPy, and the vocabulary of `derivations`, to statement trees."""
