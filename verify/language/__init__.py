"""The language of statements: typed trees, their meaning, and their stored form.

Everything that decides or shows a claim works on these trees. The package imports no SymPy.
"""
