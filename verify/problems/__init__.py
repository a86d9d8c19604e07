"""Checks of a `Problem`: its derived results as claims, and its generated code against mpmath."""
