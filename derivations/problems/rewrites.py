"""Equal statements that stay in range, or that invert a smaller matrix."""

from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Identity, MatrixExpr, OneMatrix
from sympy.matrices.expressions.applyfunc import ElementwiseApplyFunction

from derivations.codegen.structure import is_diagonal
from derivations.operators import build
from derivations.operators.build import ENTRY, add, depends_on, mul, parts, power, transpose
from derivations.problems.statement import Statement


def exponents_of(column: sp.Basic) -> MatrixExpr | None:
    """The Z of a column log(exp(Z) 1), whose functions are taken entry by entry."""
    return _summed_exponents(column.expr) if _applies(sp.log, column) else None


def _summed_exponents(sums: MatrixExpr) -> MatrixExpr | None:
    match build.split(sums):
        case 1, [E, OneMatrix(cols=1)] if _applies(sp.exp, E):
            return E.expr
    return None


def shifted(statement: Statement) -> tuple[Statement, dict[Expr, MatrixExpr]]:
    """With each log(exp(Z) 1) as m + log(exp(Z - m 1') 1), and the Z of each new symbol m.

    That holds for every m. So m counts as a constant, and code may set it to Z's largest entries.
    """
    shifts: dict[Expr, MatrixExpr] = {}

    def log_sum_exp(Z: MatrixExpr) -> MatrixExpr:
        m, ones = (
            statement.fresh(f"shift_{len(shifts)}", OneMatrix(Z.rows, 1)),
            OneMatrix(Z.cols, 1),
        )
        shifts[m] = Z
        lowered = add(Z, mul(-1, m, transpose(ones)))
        return add(m, _each(sp.log, mul(_each(sp.exp, lowered), ones)))

    new = {}
    for part in parts(statement.objective):
        for turn in (lambda A: A, transpose):
            if _applies(sp.log, part) and (Z := exponents_of(turn(part))) is not None:
                new[part] = turn(log_sum_exp(Z))
            elif isinstance(part, sp.log) and isinstance(part.args[0], sp.Trace):
                scale, factors = build.split(turn(part.args[0].arg))
                factors = [A for A in factors if OneMatrix(1, 1) != A] or factors
                if (Z := _summed_exponents(mul(scale, *factors))) is not None and Z.rows == 1:
                    new[part] = build.trace(log_sum_exp(Z))
    return statement.rewritten(lambda formula: formula.xreplace(new)), shifts


def _each(function: type, A: MatrixExpr) -> MatrixExpr:
    return build.entrywise(ENTRY, function(ENTRY), A)


def _applies(function: type, A: sp.Basic) -> bool:
    return isinstance(A, ElementwiseApplyFunction) and A.function.expr == function(ENTRY)


@dataclass(frozen=True)
class LowRank:
    """A matrix D + c L R, where D is diagonal and L has few columns."""

    D: MatrixExpr
    c: Expr
    L: MatrixExpr
    R: MatrixExpr

    @property
    def is_spherical(self) -> bool:
        return bool(build.peel(self.D)[1].is_Identity)

    @property
    def _inverse_of_D(self) -> MatrixExpr:
        scale, core = build.peel(self.D)
        return mul(1 / scale, power(core, -1))

    @property
    def capacitance(self) -> MatrixExpr:
        return add(Identity(self.L.cols), mul(self.c, self.R, self._inverse_of_D, self.L))

    @property
    def inverse_terms(self) -> tuple[MatrixExpr, MatrixExpr]:
        """The two terms of Woodbury's identity."""
        E = self._inverse_of_D
        return E, mul(-self.c, E, self.L, power(self.capacitance, -1), self.R, E)

    @property
    def log_determinant(self) -> Expr:
        """The logarithm of the determinant, by the matrix determinant lemma."""
        if self.is_spherical:
            first = self.D.rows * sp.log(build.peel(self.D)[0])
        else:
            first = sp.log(build.node(sp.Determinant, self.D))
        return first + sp.log(build.node(sp.Determinant, self.capacitance))


def low_rank_form(K: MatrixExpr) -> LowRank | None:
    terms = sp.MatAdd.make_args(K)
    diagonal, rest = [A for A in terms if is_diagonal(A)], [A for A in terms if not is_diagonal(A)]
    if not diagonal or len(rest) != 1:
        return None
    c, factors = build.split(rest[0])
    for cut, A in enumerate(factors[1:], 1):
        if A.rows != K.rows:
            return LowRank(add(*diagonal), c, mul(*factors[:cut]), mul(*factors[cut:]))
    return None


def by_woodbury(statement: Statement) -> tuple[Statement, LowRank] | None:
    """The statement without the inverse and the determinant of a diagonal plus a low rank."""
    everything = parts(statement.objective)
    inverted = (x.args[0] for x in everything if isinstance(x, sp.Inverse | sp.Determinant))
    for K in inverted:
        if depends_on(K, *statement.unknowns) and (form := low_rank_form(K)):
            break
    else:
        return None
    inverse = power(K, -1)
    new = {sp.log(build.node(sp.Determinant, K)): form.log_determinant}
    # Each of the two terms is a term of the objective, so that their cancellation can be seen.
    for trace in (x for x in everything if isinstance(x, sp.Trace)):
        scale, factors = build.split(trace.arg)
        if factors.count(inverse) == 1:
            products = (
                mul(scale, *(T if inverse == A else A for A in factors)) for T in form.inverse_terms
            )
            new[trace] = add(*map(build.trace, products))
    new[inverse] = add(*form.inverse_terms)
    rewritten = statement.rewritten(lambda formula: formula.xreplace(new))
    return None if depends_on(rewritten.objective, K) else (rewritten, form)
