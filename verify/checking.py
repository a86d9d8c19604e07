"""`check`: read a claim, decide it, and read it a second time before the verdict goes out."""

from typing import Any

from sympy import Expr, sympify

from verify.claim import Lemma
from verify.decide import decide
from verify.formulas import decide_latex
from verify.language import build as b
from verify.language.derivatives import without_derivatives
from verify.language.errors import Unsupported
from verify.language.node import Node
from verify.proof.checker.rule import Citation
from verify.proof.search import Subproof
from verify.proof.search.quantifiers import Inductive, Narrowed, Theorem, Values, equations
from verify.proof.search.sequences.knowledge import quoted
from verify.read.sympy.statements import Translator, as_list, as_statement
from verify.relations import equal
from verify.result import Result
from verify.second_reading.comparison import disagreement
from verify.steps import By, Choose, Induction, Using
from verify.threads import locked
from verify.verdict import Verdict
from verify.witness import Witness


@locked
def check(
    lhs: Any,
    rhs: Any = None,
    assuming: Any = (),
    *,
    via: Any = (),
    witness: Witness | None = None,
    preamble: str = "",
) -> Result:
    """Decide `lhs = rhs`, or the statement `lhs`, for all sizes and all real values.

    >>> check(Trace(A * B), Trace(B * A)).verdict
    <Verdict.PROVED: 'proved'>
    >>> check((A * B).T, A.T * B.T).hint
    "reverse the order in A'*B': ..."

    `via` lists statements to prove on the way, and `witness` is a counterexample to try first.
    Raises `ShapeMismatch` if the shapes of SymPy terms do not fit. A string is LaTeX, as are its
    hypotheses, and `preamble` defines its macros.
    """
    if isinstance(lhs, str):
        formula, hypotheses = latex_claim(lhs, rhs, assuming, via)
        return decide_latex(formula, hypotheses, preamble, witness)
    try:
        translator = Translator(lhs, rhs, assuming)
        return decide_translated(translator, via, witness)
    except Unsupported as error:
        return Result(Verdict.UNDECIDED, reason=f"unsupported: {error}")


def latex_claim(lhs: str, rhs: Any, assuming: Any, via: Any) -> tuple[str, list[str]]:
    """The formula and the hypotheses of a claim in LaTeX."""
    hypotheses = as_list(assuming)
    for part in [*hypotheses, *([] if rhs is None else [rhs])]:
        if not isinstance(part, str):
            raise TypeError(f"a claim in LaTeX needs all of its parts in LaTeX: got {part!r}")
    if as_list(via):
        raise TypeError("a claim in LaTeX takes no `via`: write the steps as a chain, a = b = c")
    return lhs if rhs is None else f"{lhs}\n= {rhs}", hypotheses


def assert_holds(
    lhs: Any, rhs: Any = None, assuming: Any = (), *, via: Any = (), preamble: str = ""
) -> Result:
    """Like `check`, but raise `AssertionError` unless the claim is proved."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    result = check(lhs, rhs, assuming, via=via, preamble=preamble)
    if not result:
        raise AssertionError(str(result))
    return result


@locked
def decide_translated(translator: Translator, via: Any, witness: Witness | None) -> Result:
    result = decide(translator.proposition, read_steps(translator, via), witness)
    if result.counterexample and translator.doubt:
        reason = f"{translator.doubt}. As it was read, the claim fails at {result.counterexample}"
        return _withheld(result, reason)
    return confirmed(translator, result)


@locked
def confirmed(translator: Translator, result: Result) -> Result:
    """The result, unless the claim as it was written evaluates otherwise than its tree."""
    if difference := disagreement(translator, result):
        return _withheld(result, f"a second reading of the claim disagrees: {difference}")
    return result


def _withheld(result: Result, reason: str) -> Result:
    return Result(
        Verdict.UNDECIDED, result.proposition, conditions=result.conditions, reason=reason
    )


def read_steps(translator: Translator, via: Any) -> list[Any]:
    """The intermediate statements of `via`, as trees."""

    def parts(written: Any) -> list[Node]:
        tree = translator.statement(as_statement(written, "a step of `via`"))
        return list(b.conjuncts(without_derivatives(tree)))

    def all_parts(written: Any) -> list[Node]:
        return [part for each in as_list(written) for part in parts(each)]

    def values(written: Any) -> dict[Node, Node]:
        return dict(translator.statement(equal(*pair)).args for pair in written.items())

    def term(written: Any) -> Node:
        if isinstance(written, dict):
            return equations(values(written))
        if isinstance(written, Expr | int):
            return translator.term(sympify(written))
        return quoted(b.all_of(all_parts(written) or [b.equal(0, 0)]))

    steps: list[Any] = []
    for step in as_list(via):
        if isinstance(step, Lemma):
            steps.append(Subproof(all_parts(step.statement), read_steps(translator, step.via)))
        elif isinstance(step, By):
            citation = Citation(step.name, tuple(map(term, step.terms)))
            steps.append(Theorem(citation, [read_steps(translator, each) for each in step.via]))
        elif isinstance(step, Using):
            goal = b.all_of(all_parts(step.statement))
            steps.append(Narrowed(all_parts(step.facts), goal, read_steps(translator, step.via)))
        elif isinstance(step, Choose):
            steps.append(Values(values(step.values)))
        elif isinstance(step, Induction):
            (whole,), name = parts(step.statement), translator.symbols.name(step.k)
            steps.append(Inductive(whole, name, read_steps(translator, step.via)))
        else:
            steps += parts(step)
    return steps
