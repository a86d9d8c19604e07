"""Matrix calculus that belongs to no paper.

`vocabulary` and `processes` add the operations that SymPy lacks, and `steps` records a derivation.
The rest keeps a formula in one of two forms:

- Tidy, and as it was written, which suits generated code. `build` has the constructors, and `tidy`
  and `entries` read stock SymPy. `calculus` differentiates, by `differentials` and `adjoints`.
- Multiplied out (`normal_form`), so that `elimination` can compare terms and solve equations.
"""
