"""A small paper with every kind of evidence, and with names that try to be markup."""

from sympy import Identity, MatrixSymbol, Symbol, Trace, symbols

from derivations.matrix.steps import Step, equation
from verify import Claim, Witness, less, symmetric

TITLE = "<script>alert(1)</script> *bold* | [link](x) $x$ \u03b8"
AUTHORS = ["A. <b>Author</b>", "B & C"]

n, m = symbols("n m", integer=True, positive=True)
A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
X = MatrixSymbol("X", n, m)
odd = MatrixSymbol('</math><img src=x onerror="alert(2)">\n```$}', n, n)
x = Symbol("x")

NOTATION = {r"\hat G": X * X.T}

CLAIMS = [
    Claim(
        ["1", "A1"],
        Trace(A * B),
        Trace(B * A),
        main=True,
        steps=[Step("Rotate <i>it</i>", equation(Trace(A * B), Trace(B * A)))],
    ),
    Claim("2", (A * B).T, A * B, expect="refuted", title="<u>Order</u>", depends_on=["1"]),
    Claim(None, (A * B).T, B * A, assuming=[symmetric(A, B)], repairs="2"),
    Claim(
        "theorem-3",
        (A + B) * (A - B),
        A * A - B * B,
        expect="refuted",
        depends_on=["2"],
        no_repair="None is known.",
        main=True,
    ),
    Claim("4", Trace(X * X.T), 2 * Trace(X.T * X), expect="refuted"),
    Claim("5", X * X.T, X.T * X * Identity(m), expect="refuted", no_repair="It has no meaning."),
    Claim("6", less(x**2, 2), witness=Witness({x: "7/5"}), instance=True, expect="certified"),
    Claim("7", test=lambda: "The worst error was 1.2345e-17.", expect="tested", argument="Plain."),
    Claim("8", MatrixSymbol("Q", n, n), X * X.T, definition=True, expect="definition"),
    Claim("9", expect="undecided", title="A sentence that no formula states"),
    Claim('"><svg onload=alert(3)>', odd * A, A * odd, expect="refuted", no_repair="# No"),
]
