"""Matrix calculus that belongs to no paper. It looks each operator up in `derivations.operators`.

`reference` evaluates a formula in mpmath, and `steps` records a derivation. The rest keeps a
formula in one of two forms:

- Tidy, and as it was written, which suits generated code. `tidy` reads stock SymPy, and `calculus`
  differentiates, by `variation`.
- Multiplied out (`normal_form`), so that `elimination` can compare terms and solve equations.
"""
