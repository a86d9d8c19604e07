"""Customs of writing that once led to a wrong or an unfair verdict. All are model-labelled."""

import pytest

from verify import check

VECTORS = r"x, y \in \mathbb{R}^n"
STEP = r"x_{k+1} = x_k - \eta \nabla f(x_k)"
SMOOTH = r"f(y) \le f(x) + \nabla f(x)^T (y - x) + \frac{L}{2} \|y - x\|^2"
NOISE = r"z \sim N(0, I)", r"u = m + Bz"

PROVED = [
    [r"a + c = b \iff a = b - c"],
    [r"Ax = b \iff x = A^{-1} b"],
    [r"|x| = x \quad (x \ge 0)"],
    [r"|x| = x, \quad x \ge 0"],
    [r"\forall x \ge 0: |x| = x"],
    [r"\forall x \ge 0, \; |x| = x"],
    [r"\nabla_x \|x\|^2 = 2x \stackrel{!}{=} 0"],
    [r"\nabla_x x^T A x + y^T x = (A + A^T) x + y"],
    [r"\frac{d}{dt}(Ax) = A \dot x"],
    [r"\frac{d}{dt}(uv) = \dot u v", r"\dot v = 0"],
    [r"\mathbb{E}[(X + Y)^2] = \mathbb{E}[X^2] + 2\mathbb{E}[XY] + \mathbb{E}[Y^2]"],
    [r"e^{i\theta} e^{-i\theta} = 1"],
    [r"\ln e = 1"],
    [r"A^{\prime -1} A' = I"],
    [r"A \, \mathrm{Id} = A"],
    [r"A A^{-1} = \mathbb{1}"],
    [r"A \bullet B = B \bullet A"],
    [r"x \otimes y = x y^T", VECTORS],
    [r"\mathrm{tr} {x^{(i)}}^T y = y^T x^{(i)}", r"x^{(i)}, y \in \mathbb{R}^n"],
    [r"\mathrm{tr}(x - y)(x - y)^T = \|x - y\|^2", VECTORS],
    [r"\frac{\partial}{\partial w_j} w^T x^{(i)} = x_j^{(i)}", r"w, x^{(i)} \in \mathbb{R}^n"],
    [r"\frac{\partial^2 (x^T x)}{\partial x x^T} = 2I", VECTORS],
    [r"\frac{\partial J(\hat w)}{\partial w} = 2 \hat w", "J(v) = v^T v"],
    [r"\nabla f(w) = \sum_i a_i", r"f(w) = \sum_{i=1}^n f_i(w)", "f_i(w) = a_i^T w"],
    [r"\sum_n W \mathbb{E}[z_n z_n^T] = W \sum_n \mathbb{E}[z_n z_n^T]"],
    [r"\sum_{i=0}^n x_i = \sum_i x_i"],
    [r"f(x_{k+1}) \le f(x_k) + \eta (\frac{L\eta}{2} - 1) \|\nabla f(x_k)\|^2", STEP, SMOOTH],
]
REFUTED = [
    [r"a = b \iff a^2 = b^2"],
    [r"\forall x > 0, \; x + 1 = 2x, \; x + x = 2x"],
    [r"x^2 \ge 0, \quad x \ge 0", "x = a - b"],
    [r"x = y \iff Ax = Ay"],
    [r"\nabla_x \|x\|^2 = x = 0"],
    [r"\mathrm{Var}(X + Y) = \mathrm{Var}(X) + \mathrm{Var}(Y)"],
    [r"\|x_{k+1}\|^2 = \|x_k\|^2 + \eta^2 \|\nabla f(x_k)\|^2", STEP],
    [r"\|2 \nabla f(x)\|^2 = 2 \|\nabla f(x)\|^2"],
    [r"\mathrm{Var}(u) = 2 B B^T", *NOISE],
    [r"\nabla_S \log \det S = 2 S^{-1}", r"S \succ 0"],
]
UNDECIDED = [
    ["constant while", r"\frac{d}{dt}(AB) = \frac{dA}{dt} B"],
    ["constant while", r"\frac{\partial}{\partial s} (u^T v) = u^T \frac{\partial v}{\partial s}"],
    ["constant while", r"d(XY) = dX \, Y"],
    ["constant while", r"\mathbb{E}[XY] = \mathbb{E}[X] Y"],
    ["are scalars", "AB + 1 = BA + 1"],
    ["as scalars", r"\frac{A}{B} C = \frac{CA}{B}"],
    ["not defined", "f(a + b) + f(a - b) = f(2a)"],
    ["not defined", r"\Gamma(n + 1) = n \Gamma(n)"],
    ["not defined", r"\|x_{k+1}\| \le \|x_k\|", STEP],
    ["not understood", r"\begin{aligned} [0, 1) \end{aligned} = x"],
    ["composition", r"f \circ g = g \circ f"],
    ['"or"', r"x^2 = 1 \implies x = 1 \text{ or } x = -1"],
    ["not read", "x > 0", r"x = 1 \text{ or } x = -1"],
    ["not read", "x^3 = 1", r"x^2 = 1 \implies x = 1"],
    ["exists", r"\exists x: x + 1 = 2"],
    ["by symmetry", r"A = A^T \quad \text{by symmetry}"],
    ["not read", r"x^T x + \underbrace{x^T y}_{=0} = x^T x"],
    ["set to zero", r"\nabla_x \|x\|^2 = 2x = 0"],
    ["approx", r"2x \overset{c}{=} 2x + 1"],
    ["definition", r"y = X\beta + \epsilon"],
    ["definition", r"\sum_{i=1}^n x_i = n \bar x"],
    ["definition", r"\mathbb{E}[x^T x] = \operatorname{tr} \Sigma + \mu^T \mu"],
    ["definition", r"e_1^T e_2 = 0"],
    ["update", "w = w - g"],
    ["one name", r"x + \epsilon = x + \varepsilon"],
    ["repeated index", "(AB)_{ij} = A_{ik} B_{kj}"],
    ["transposes", r"\Sigma_{12}^T x = \Sigma_{21} x"],
    ["imaginary", "(a + ib)(a - ib) = a^2 + b^2"],
    ["derivative", "(uv)' = u'v + uv'"],
    ["derivative", "(x^2)' = 2x"],
    ["rounded", r"\sqrt 2 = 1.414"],
    ["one number", "10^{-3} = 1e-3"],
    ["mixed", r"2\frac{1}{2} = \frac52"],
    ["base", r"\log 100 = 2"],
    ["cross", r"x \times y = -y \times x"],
    ["positive part", r"(x - y)^+ \ge x - y"],
    ["adjoint", r"(AB)^\dagger = B^\dagger A^\dagger"],
    ["a norm", r"|A|^2 = \operatorname{tr}(A^T A)"],
    ["a part of it", r"\sin x/2 = \sin(x/2)"],
    ["a part of it", r"\frac{d}{dx} x \cdot \sin x = \sin x + x \cos x"],
    ["argument", r"\log(1 + x)^2 = 2 \log(1 + x)", "x > 0"],
    ["fixed", r"\frac{\partial L}{\partial x} = 2x", "L = x^2 + y^2", "y = 3x"],
    ["constrained", r"\nabla_X \operatorname{tr}(AX) = \frac12 (A + A^T)", "X = X^T"],
    ["only the mean", r"\mathbb{E}[z^4] = 3", r"z \sim N(0, 1)", r"z \in \mathbb{R}"],
    ["independent", r"\mathbb{E}[zv] = 0", r"z \sim N(0, 1)", r"v \sim N(0, 1)"],
]


@pytest.mark.parametrize("case", PROVED, ids=str)
def test_what_the_author_means_is_proved(case):
    assert check(case[0], assuming=case[1:]).verdict == "proved"


@pytest.mark.parametrize("case", REFUTED, ids=str)
def test_a_slip_is_still_refuted(case):
    assert check(case[0], assuming=case[1:]).verdict == "refuted"


@pytest.mark.parametrize("case", UNDECIDED, ids=str)
def test_a_custom_that_may_apply_gives_no_verdict(case):
    result = check(case[1], assuming=case[2:])
    assert result.verdict == "undecided"
    assert case[0] in result.reason


def test_capitals_with_subscripts_make_small_letters_columns():
    assert check("K_1 (w - H_1 u) = K_1 w - K_1 H_1 u").shapes["w"].endswith("x 1")


def test_a_proof_names_what_it_held_constant():
    assert "A as constant" in check(r"\frac{d}{dt}(Ax) = A \dot x").reading


def test_a_repair_keeps_the_order_of_the_terms():
    result = check(r"-(A - I) B = -AB - B")
    assert result.repair_latex.replace(" ", "") == "-(A-I)B=-AB+B"
