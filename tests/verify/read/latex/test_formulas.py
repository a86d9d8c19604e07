"""Formulas as authors type them, through `check`. The labels are model-labelled."""

import pickle

import pytest

from verify import Claim, Witness, assert_holds, check
from verify.audit.declared import decide_claim
from verify.cli import main
from verify.proof.library import check_certificate

SQUARE = r"A, B \in \mathbb{R}^{n \times n}"
DATA = r"X \in \mathbb{R}^{n \times p}", r"y \in \mathbb{R}^n", r"w \in \mathbb{R}^p"
LOSS = r"J(w) = \tfrac12 \|Xw - y\|_2^2"
STEP = r"x_{k+1} = A x_k"
ROWS = r"X = [x_1, \dots, x_n]^T", DATA[0]
MACROS = r"\newcommand{\mat}[1]{\mathbf{#1}} \def\T{^\mathsf{T}}"

# A true formula, the part to change, the slip that makes it false, and the hypotheses.
PAIRS = [
    (r"(AB)^\top = B^\top A^\top", r"B^\top A^\top", r"A^\top B^\top"),
    (r"(AB)^t = B^t A^t", "B^t A^t", "A^t B^t"),
    (r"(AB)^H = B^H A^H", "B^H", "B^T"),
    (r"(A^*)^{-1} A^* = I", "= I", "= A", SQUARE),
    (r"\det(cA) = c^n \det A", "c^n", "c"),
    (r"|AB| = |A||B|", "||", "|+|"),
    (r"||x + y||^2 = \lVert x\rVert^2 + 2\langle x, y\rangle + y \cdot y", "+ 2", "+"),
    ("‖Ax − b‖² = xᵀAᵀAx − 2bᵀAx + bᵀb", "2b", "b"),  # noqa: RUF001
    (r"\mathbf{LL}^\top = (\mathbf L \bm{L}^T)'", r"^\top", ""),
    (r"P^{-T} = P^-", "= P", "= 2P", r"P^- \succ 0"),
    (r"P^{-T} P^T = I", "P^T", "P"),
    (r"A A^+ A = A", "= A", "= 2A"),
    (r"X' = AX", "AX", "AX'", r"X' \in \R^{m \times n}", "X' - AX = 0"),
    (r"(A \otimes B)\operatorname{vec}(X) = \operatorname{vec}(BXA^T)", "A^T", "A"),
    (r"\begin{bmatrix} I & 0 \\ C & I \end{bmatrix}^{-1} = \pmqty{I & \\ -C & I}", "-C", "C"),
    (r"\nabla J(w) = X^T(Xw - y)", "- y", "+ y", LOSS, *DATA),
    (r"\nabla J(w + v) = X^TXv + \nabla J(w)", "Xv", "Xw", LOSS, *DATA),
    (r"\frac{\partial J}{\partial w} = (Xw - y)^T X", "- y", "+ y", LOSS, *DATA),
    (r"\nabla^2 J(w) = X^TX", "= X", "= 2X", LOSS, *DATA),
    (r"\pdv{Ax}{x} = A^T", "= A", "= -A"),
    (r"\frac{d}{dt} A^{-1} = -A^{-1} \frac{dA}{dt} A^{-1}", "= -", "="),
    (r"\dot V = 2 x^T A x", "2 ", "", "V = x^T x", r"\dot x = Ax"),
    (r"\dot e(t) = A e(t)", "= A", "= -A", "e(t) = 2x(t)", r"\dot x(t) = A x(t)"),
    (r"d(X^2) = X\,dX + dX\,X", r"dX\,X", r"X\,dX"),
    (r"\operatorname{tr} A = \sum_i a_{ii}", "a_{ii}", "a_{ii}^2"),
    (r"X^TX = \sum_{i=1}^n x_i x_i^T", r"= \sum", r"= \frac1n \sum", *ROWS),
    (r"\frac1n \sum_i (c + 1) = c + 1", "= c", "= n c"),
    (r"x_{k+2} = A^2 x_k", "A^2", "A^3", STEP),
    (r"x_k = A^k x_0", "A^k", "A^{k+1}", STEP),
    (r"\mathrm{Var}(Ax + b) = A \,\mathrm{Var}(x) A^T", "A^T", "A"),
    (r"f(y) \ge f(x) + \nabla f(x)^T (y - x)", r"\ge", r"\le", r"f \text{ is convex}"),
    (r"A^{-1} \succ 0", r"\succ", r"\prec", r"A \in \mathbb{S}_{++}^n"),
    (r"H^2 = H \quad \text{where } H = I - \tfrac1n \mathbf 1 \mathbf 1^T", "H^2", "2H"),
    (r"AB = I \implies BA = I", "BA = I", "BA = A", SQUARE),
    (r"s = (a+b)^2 = a^2 + 2ab + b^2", "2ab", "ab"),
    (r"\begin{align} (a+b)c &= ac \\ &\quad + bc && \text{(expand)} \end{align}", "+ bc", "- bc"),
]


@pytest.mark.parametrize("case", PAIRS, ids=[case[0] for case in PAIRS])
def test_a_formula_is_proved_and_its_slip_is_refuted(case):
    formula, old, new, *given = case
    ask = {"assuming": given, "preamble": r"\usepackage{physics}"}
    assert check(formula, **ask).verdict == "proved"
    before, _, after = formula.rpartition(old)
    assert check(before + new + after, **ask).verdict == "refuted"


@pytest.mark.parametrize(
    ("formula", "given", "reason"),
    [
        (r"\sigma'(x) = \sigma(x)(1 - \sigma(x))", [], "not defined"),
        (r"(1 + h)^2 = 1 + 2h + O(h^2)", [], "order"),
        (r"(x - m)^2 = x^2 - 2mx + \text{const}", [], "any constant"),
        (r"\sum_{k=0}^\infty r^k = \frac{1}{1 - r}", [], "infinite"),
        (r"r = 0", [r"\sum_{k=0}^\infty r^k = \frac{1}{1 - r}"], "not read"),
        (r"A = A^T", [r"A = \int_0^1 B(t) dt"], "not read"),
        (r"A = A^T", [r"\text{the matrix is a covariance}"], "not read"),
        (r"A = A^T \quad \text{if the graph is undirected}", [], "not read"),
        (r"\|AB\| = \|A\| \|B\|", [SQUARE], "determinant"),
        (r"\frac{\partial}{\partial A} \operatorname{tr}(AB) = B", [SQUARE], "transposed"),
        (r"(A + 1)B = AB + B", [SQUARE], "added to a matrix"),
        (r"x_{k+1}^T x_{k+1} = 1", [r"x_k^T x_k = 1"], "other indices"),
        (r"A = A^T", [SQUARE, "A_{ij} = A_{ji}"], "every i"),
        pytest.param("I " * 1000 + "= I", [], "400 sizes", id="too many sizes"),
        (r"a \approx a", [], "approx"),
    ],
)
def test_a_doubtful_reading_gives_no_verdict(formula, given, reason):
    result = check(formula, assuming=given)
    assert result.verdict == "undecided"
    assert reason in result.reason


def test_inferred_shapes_are_as_general_as_the_formula_allows_and_are_shown():
    result = check(r"\operatorname{tr}(AB) + x^T A y = \operatorname{tr}(BA) + y^T A^T x")
    assert result.shapes == {"A": "n x m", "B": "m x n", "x": "n x 1", "y": "m x 1"}
    assert "A: n x m" in str(result)


def test_stated_shapes_that_do_not_fit_refute_and_guessed_ones_do_not():
    assert check("(Xw)^T y = y X w", assuming=DATA).verdict == "refuted"
    assert check("x^T A = A x").verdict == "undecided"


def test_a_caret_marks_what_cannot_be_read():
    *_, line, caret = check(r"A + \oint B = C").reason.splitlines()
    assert line[caret.index("^") :].startswith(r"\oint")


def test_a_link_that_cannot_be_read_hides_no_slip_and_allows_no_proof():
    assert check(r"\int f = AB = BA").verdict == "refuted"
    assert check(r"\int f = A + B = B + A").verdict == "undecided"


def test_a_chain_has_one_certificate_that_the_checker_accepts():
    result = check(r"(A + B)^T C = (A^T + B^T) C = A^T C + B^T C")
    assert result.proposition.conclusion.op == "and"
    check_certificate(result.proposition, result.certificate)


def test_a_repair_is_in_the_authors_own_macros_and_is_proved():
    result = check(r"(\mat{A}\mat{B})\T = \mat{A}\T\mat{B}\T", preamble=MACROS)
    repair = pickle.loads(pickle.dumps(result)).repair_latex
    assert repair == r"(\mat{A} \mat{B})\T = \mat{B}\T \mat{A}\T"
    assert_holds(repair, preamble=MACROS)


@pytest.mark.parametrize(
    "preamble",
    [r"\def\a{\a}", r"\def\a{\a\a}", r"\def\b#1{\b{#1#1}} \def\a{\b x}", r"\def\a{{\a}}"],
)
def test_runaway_macros_are_refused(preamble):
    assert "recursive" in check(r"\a = 1", preamble=preamble).reason


@pytest.mark.parametrize(
    ("preamble", "formula"),
    [
        (r"\newcommand{\p}[2][2]{(#2)^{#1}}", r"\p{a} \p[3]{a} = a^5"),
        (r"\def\pair(#1,#2){#1^T #2}", r"\pair(x,y) = y^T x"),
        (r"\let\old\hat \renewcommand{\hat}[1]{\old{\mathbf{#1}}}", r"\hat x = \old{\bm x}"),
        (r"\renewcommand{\vec}[1]{\mathbf{#1}}", r"\vec x = \mathbf x"),
        (r"\DeclareMathOperator*{\spur}{tr}", r"\spur(AB) = \spur(BA)"),
        (r"\DeclarePairedDelimiter\len{\lVert}{\rVert}", r"\len*{x}^2 = \len[\big]{-x}^2"),
        (r"\NewDocumentCommand\m{s O{2} m}{\IfBooleanT{#1}{-}#2#3}", r"\m*[3]{a} + \m{a} = -a"),
        (r"\usepackage{amsmath, commath}", r"\od{\del{t^2}}{t} = 2t"),
    ],
)
def test_each_kind_of_definition_expands(preamble, formula):
    assert_holds(formula, preamble=preamble)


def test_a_claim_may_be_in_latex():
    result = decide_claim(
        Claim("1", r"\mat A\T", r"\mat A", unstated=r"\mat A \succ 0", preamble=MACROS)
    )
    assert (result.verdict, list(map(str, result.unstated))) == (
        "proved",
        ["A is positive definite"],
    )
    assert decide_claim(Claim("2", "K := AB", definition=True)).verdict == "definition"
    at_two = Claim("3", "a^2 = 2a", instance=True, witness=Witness({"a": 2}))
    assert decide_claim(at_two).verdict == "certified"


def test_latex_and_sympy_do_not_mix():
    with pytest.raises(TypeError, match="all of its parts in LaTeX"):
        check("A = A", assuming=[True])


def test_the_command_exits_with_0_only_for_a_proof(capsys):
    assert main(["check", "A^T = A", "--given", r"A \succ 0"]) == 0
    assert main(["check", "A^T = A"]) == 1
    assert "counterexample" in capsys.readouterr().out


@pytest.mark.parametrize("word", ["matrix", "function", "cases"])
def test_a_word_is_not_taken_for_a_kind_of_token(word):
    assert check(rf"\text{{{word}}} + 1 = 1 + \text{{{word}}}").verdict == "proved"


def test_a_set_whose_bracket_is_not_closed_is_not_read():
    assert check("X = 2X", assuming=[r"X \in \lbrack\mathbb{ \in \lbrack\mathbb{R}^{n"]).reason
    assert check("X = 2X", assuming=[r"X \in \mathbb{[}"]).verdict == "undecided"


def test_a_name_that_is_let_to_several_letters_takes_no_more_of_the_formula():
    assert check(r"\let\q{dt} 1 = \frac{1}{\q}").verdict != "proved"
