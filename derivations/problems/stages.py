"""The nested functions of a generated model: at a point, its slopes, its curvature, and a sweep."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import sympy as sp
from sympy import Expr, MatrixExpr

from derivations.codegen.cancellation import check_cancellation
from derivations.codegen.names import Namespace
from derivations.codegen.structure import is_diagonal
from derivations.matrix.jacobians import jacobian_formula
from derivations.matrix.variation import Variation
from derivations.operators import build
from derivations.operators.arrays import Code
from derivations.operators.build import UnsupportedError, add, depends_on, is_matrix, parts
from derivations.problems.closed_forms import NoClosedForm, linear_block, one_sided
from derivations.problems.linear_maps import LinearMap, Term, Weights, gathered
from derivations.problems.lowering import ModelLowering
from derivations.problems.scopes import Scope
from derivations.problems.secants import with_secants
from derivations.problems.special_blocks import (
    on_orthonormal,
    orthonormal,
    retraction,
    weighted_rows,
)
from derivations.problems.statement import Statement, without_kinks
from derivations.problems.structure import factor_pairs, magnitude, summands

# More terms than this take longer to write and to add up than they save.
MAX_TERMS = 48


def call(name: str, codes: Iterable[Code]) -> Code:
    codes = list(codes)
    return Code(f"{name}({', '.join(['{}'] * len(codes))})", *codes)


def slots(number: int) -> str:
    return ", ".join(["{}"] * number)


class Stages:
    """Builds the scopes of one statement. `names` has the variable of each symbol."""

    def __init__(self, statement: Statement, lower: ModelLowering, names: dict[Expr, str]) -> None:
        self._statement, self._lower, self._names = statement, lower, names
        self._unknowns = statement.unknowns

    def _taking(self, symbols: Iterable[Expr], layout: str, argument: str) -> dict:
        """The opening of a function that splits a flat vector."""
        names = [self._names[symbol] for symbol in symbols]
        targets = ", ".join(names) if len(names) > 1 else f"({''.join(names)},)"
        opening = [f"{targets} = {layout}.split({argument})"] * bool(names)
        return {"opening": opening, "variables": names}

    def _codes(self, formulas: Iterable[Expr]) -> list[Code]:
        return [self._lower.code(formula) for formula in formulas]

    def _map(self, name: str, argument: str, layout: str, formulas: Sequence[Expr]) -> Scope:
        statement = self._statement
        if argument == "direction":
            taking = self._taking(statement.directions.values(), "unknowns", argument)
        else:
            taking = self._taking(statement.multipliers, "constraints", argument)
        returns = f"{layout}.join({slots(len(formulas))})"
        return Scope(f"{name}({argument})", returns, self._codes(formulas), repeated=True, **taking)

    def point(self, name: str) -> Scope:
        statement, lower = self._statement, self._lower
        terms = list(summands(statement.objective))
        check_cancellation(codes := self._codes(terms))
        sizes = [Code("abs({})", code) for code in codes]
        objective = lower.code(sp.Add(*terms))
        if inside := self._domain():
            objective = call("within", [objective, *inside])
        results = [objective, Code(" + ".join(["{}"] * len(sizes)), *sizes)]
        returns = "Point({}, {}, slopes"
        for formulas in (statement.gaps, map(magnitude, statement.gaps)) if statement.gaps else ():
            results += self._codes(formulas)
            returns += f", constraints.join({slots(len(statement.gaps))})"
        taking = self._taking(self._unknowns, "unknowns", "point")
        header, inner = f"{name}(point)", [self._slopes()]
        return Scope(header, returns + ")", results, inner, repeated=True, guarded=True, **taking)

    def _domain(self) -> list[Code]:
        """Conditions that the formulas take for granted."""
        found = []
        for X in self._unknowns:
            if X in self._statement.definite:
                found.append(Code("{}.sign() > 0", self._lower.factored(X)))
            elif not is_matrix(X) and (X.is_nonnegative or X.is_nonpositive):
                found.append(
                    Code(f"{{}} {'>' if X.is_nonnegative else '<'} 0", self._lower.code(X))
                )
        return found if self._statement.objective != 0 else []

    def _slopes(self) -> Scope:
        statement = self._statement
        # The derivative of a determinant needs the whole inverse, so the other terms may use it.
        for part in parts(statement.objective):
            is_moving = isinstance(part, sp.Determinant) and depends_on(part, *self._unknowns)
            if is_moving and not is_diagonal(part.arg):
                self._lower.code(build.power(part.arg, -1))
        results = self._codes(statement.gradients.values())
        inner = []
        if statement.gaps:
            changes = [statement.change(gap) for gap in statement.gaps]
            inner.append(self._map("forward", "direction", "constraints", changes))
            inner.append(
                self._map("backward", "multipliers", "unknowns", [*statement.forces.values()])
            )
            inner += self._jacobian()
        inner.insert(0, self._curvature())
        functions = ", ".join(scope.header.split("(")[0] for scope in inner)
        if reweighted := with_secants(statement):
            # A Hessian that holds the slope itself, and not only its derivative, has no code.
            with suppress(UnsupportedError):
                inner.append(Stages(reweighted, self._lower, self._names)._curvature("secant"))
                functions += ", secant=secant"
        returns = f"Slopes(unknowns.join({slots(len(results))}), {functions})"
        return Scope("slopes()", returns, results, inner, guarded=True)

    def _curvature(self, name: str = "curvature") -> Scope:
        statement = self._statement
        changes = [statement.change(G) for G in statement.stationarity.values()]
        are_scalars = not any(map(is_matrix, self._unknowns))
        if are_scalars:  # Then the few entries of the Hessian are all that a product needs.
            changes = [
                add(*(self._second(x, y) * D for y, D in statement.directions.items()))
                for x in self._unknowns
            ]
        inner = [self._map("product", "direction", "unknowns", changes), *self._matrix()]
        if statement.objective != 0 and not are_scalars:
            inner += self._preconditioner()
        named = (scope.header.split("(")[0] for scope in inner)
        returns = f"Curvature({', '.join(f'{name}={name}' for name in named)})"
        taking = self._taking(statement.multipliers, "constraints", "multipliers")
        return Scope(f"{name}(multipliers)", returns, [], inner, guarded=True, **taking)

    def _second(self, x: Expr, y: Expr) -> Expr:
        """The second derivative in two scalars, spelled as `_matrix` spells it."""
        first, last = sorted((x, y), key=self._unknowns.index)
        return without_kinks(Variation.partial(self._statement.stationarity[first], last))

    def _dense(self, pairs: Iterable[tuple[Expr, Expr]]) -> list[Code]:
        """The Jacobians of vectors by vectors, or nothing if one has no cheap formula."""
        formulas = []
        for F, X in pairs:
            if any(is_matrix(A) and 1 not in A.shape for A in (F, X)):
                return []
            try:
                formulas.append(gathered(without_kinks(jacobian_formula(F, X))))
            except UnsupportedError:
                return []
        if any(isinstance(part, sp.KroneckerProduct) for part in parts(sp.Tuple(*formulas))):
            return []
        return self._codes(formulas)

    def _matrix(self) -> list[Scope]:
        slopes = self._statement.stationarity
        pairs = [(X, Y) for k, X in enumerate(self._unknowns) for Y in self._unknowns[: k + 1]]
        # A vector's slope by a scalar is the simpler of the two formulas for their block.
        blocks = self._dense((slopes[X], Y) if is_matrix(X) else (slopes[Y], X) for X, Y in pairs)
        returns = f"unknowns.hessian({slots(len(blocks))})"
        return [Scope("matrix()", returns, blocks, optional=True)] if blocks else []

    def _jacobian(self) -> list[Scope]:
        blocks = self._dense((gap, X) for gap in self._statement.gaps for X in self._unknowns)
        returns = f"unknowns.jacobian(constraints, {slots(len(blocks))})"
        return [Scope("jacobian()", returns, blocks, optional=True)] if blocks else []

    def _terms(self, terms: Sequence[Term]) -> tuple[str, list[Code]]:
        """A list of terms for `solvers.blocks`, as a format string and its codes."""
        texts, codes = [], []
        for term in terms:
            texts.append(f"({{}}, [{slots(len(term.left))}], [{slots(len(term.right))}])")
            codes += [
                self._lower.code(term.scale),
                *map(self._lower.factor, term.left + term.right),
            ]
        return f"[{', '.join(texts)}]", codes

    def _preconditioner(self) -> list[Scope]:
        statement, texts, codes = self._statement, [], []
        for X in self._unknowns:
            if is_matrix(X):
                change = statement.change(statement.stationarity[X], X)
                terms = LinearMap(change, statement.directions[X], X in statement.symmetric).terms
            else:
                terms = [Term(self._second(X, X))]
            if not terms or len(terms) > MAX_TERMS:
                return []
            chains = sp.Tuple(*(A for term in terms for A in term.left + term.right))
            if chains.has(Weights) and all(map(is_diagonal, chains)):
                return []  # The Hessian is diagonal, and the driver finds that exactly.
            text, own = self._terms(terms)
            texts.append(f"    {text},\n")
            codes += own
        returns = f"block_inverse(\n    unknowns,\n    blocks,\n{''.join(texts)})"
        return [Scope("preconditioner()", returns, codes, optional=True)]

    def sweep(self, namespace: Namespace) -> list[Scope]:
        """The function of each block's closed form, and last the one that calls them in turn."""
        statement, names = self._statement, [self._names[X] for X in self._unknowns]
        if not any(is_matrix(X) and 1 not in X.shape for X in self._unknowns):
            return []
        scopes, lines = [], []

        def step(name: str, targets: str, returns: str, codes: list[Code]) -> None:
            header = f"{namespace.claim(name)}({', '.join(names)})"
            scopes.append(Scope(header, returns, codes, variables=names, optional=True))
            lines.append(f"{targets} = {header}")

        for place, X in enumerate(self._unknowns):
            for form in (self._best, self._best_orthonormal, self._best_by_rows):
                with suppress(NoClosedForm):
                    step(f"best_{names[place]}", names[place], *form(place, X))
                    break
        for pair in factor_pairs(statement):
            with suppress(NoClosedForm):
                step("rescaled", *self._rescaled(*pair))
        if not scopes:
            return []
        taking = self._taking(self._unknowns, "unknowns", "point")
        returns = f"unknowns.join({', '.join(names)})"
        return [*scopes, Scope("sweep(point)", returns, opening=taking["opening"] + lines)]

    def _rescaled(self, U: Expr, V: Expr, a: Expr, b: Expr) -> tuple[str, str, list[Code]]:
        """The best factors of the same U V', which keep E V where a constraint fixes that."""
        X, Y = (A.arg if isinstance(A, sp.Transpose) else A for A in (U, V))
        on_U, on_V = ([g for g in self._statement.gaps if depends_on(g, Z)] for Z in (X, Y))
        if on_U and not on_V:
            return self._rescaled(V, U, b, a)
        codes, turned = self._codes([U, V, a, b]), (U != X, V != Y)
        if on_V:
            axis, E = one_sided(self._statement, on_V, Y)
            if on_U or axis != turned[1]:
                raise NoClosedForm(f"the constraints fix the scale of {X} and {Y}")
            codes.append(self._lower.code(build.mul(build.transpose(E) if axis else E, V), "rc"))
        returns = f"balanced({slots(4)}, {turned}{', {}' * bool(on_V)})"
        return f"{self._names[X]}, {self._names[Y]}", returns, codes

    def valley(self) -> list[Scope]:
        """The inverse Hessian along the rescalings of a product U V', without constraints."""
        for U, V, a, b in () if self._statement.gaps else factor_pairs(self._statement):
            X, Y = (A.arg if isinstance(A, sp.Transpose) else A for A in (U, V))
            where = f"{tuple(map(self._unknowns.index, (X, Y)))}, {U != X, V != Y}"
            returns = f"rescaling_inverse(unknowns, point, {where}, {{}}, {{}})"
            return [Scope("valley(point)", returns, self._codes([a, b]), optional=True)]
        return []

    def retraction(self) -> list[Scope]:
        """The way back to the constraints, if each of them has one for an unknown of its own."""
        forms = {X: form for X in self._unknowns if (form := retraction(self._statement, X))}
        moved = sum(form != "{}" for form in forms.values())
        if len(forms) != len(self._unknowns) or moved != len(self._statement.gaps):
            return []
        texts = ", ".join(form.format(self._names[X]) for X, form in forms.items())
        opening = self._taking(self._unknowns, "unknowns", "point")["opening"]
        return [Scope("retract(point)", f"unknowns.join({texts})", opening=opening)]

    def _best_orthonormal(self, _: int, X: MatrixExpr) -> tuple[str, list[Code]]:
        constraint = orthonormal(self._statement, X)
        if constraint is None or 1 in X.shape:
            raise NoClosedForm(f"{X} is not an orthonormal matrix")
        terms, C = on_orthonormal(self._statement, X, constraint)
        turned, metric = constraint
        root = [call("root_of", map(self._lower.factor, metric))] if metric else []
        if not terms:
            return f"polar({slots(1 + len(root))}){'.T' * turned}", [
                self._lower.code(C, "rc"),
                *root,
            ]
        text, codes = self._terms(terms)
        shape = Code(f"{{}}{'.T' * turned}.shape", self._lower.code(X, "rc"))
        return f"extreme_axes({text}, *{slots(1 + len(root))}){'.T' * turned}", [
            *codes,
            shape,
            *root,
        ]

    def _best_by_rows(self, _: int, X: MatrixExpr) -> tuple[str, list[Code]]:
        rows, code = weighted_rows(self._statement, X), self._lower.code
        plain, codes = self._terms(rows.plain)
        weighted, more = self._terms([Term(rows.scale, rows.A, rows.B)])
        codes += [*more, code(rows.W, "rc"), code(rows.C, "rc")]
        return f"by_rows({plain}, {weighted[1:-1]}, {{}}, {{}})" + ".T" * rows.turned, codes

    def _best(self, place: int, X: MatrixExpr) -> tuple[str, list[Code]]:
        statement = self._statement
        terms, C = linear_block(statement, X)
        sides = {term.left for term in terms}, {term.right for term in terms}
        if len(terms) > 2 and {()} not in sides:
            raise NoClosedForm(f"the condition in {X} has more than two terms")
        text, codes = self._terms(terms)
        codes.append(self._lower.code(C, "rc"))
        kept = ""
        if gaps := [gap for gap in statement.gaps if depends_on(gap, X)]:
            axis, E = one_sided(statement, gaps, X)
            kept = f", {axis}, {{}}, {{}}"
            codes += [self._lower.code(E, "rc"), self._lower.code(X, "rc")]
        return f"blocks[{place}].solve({text}, {{}}{kept})", codes
