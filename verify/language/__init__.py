"""The language of statements: typed trees, their meaning, and their stored form.

Everything that decides or shows a claim works on these trees. The package imports no SymPy, and
no number type: a record computes its value with the evaluator that it is given.

To add an operator, write one `Operator` (see node.py) in its family's file in `operators/`, and
list a new file in `operators/__init__.py`. A function of one number is one `Function` in
`operators/functions.py`. Shapes, domains, derivatives, values, spelling and storage then follow
from the record, and tests/verify/language/test_operators.py takes it through each of them. What
remains is to read it (`verify/read`), and to state the axioms that define it.

A value is written with the evaluator's `linear`, `bilinear`, `inverse`, `each` and the like, so
that it works on dual matrices too. A binder declares `Arguments.BOUND`, and evaluates its body with
`Evaluator.binding`. A derivative that holds only under a condition wraps itself in `provided`.
"""

from verify.language import operators as operators  # fills the tables in node.py
