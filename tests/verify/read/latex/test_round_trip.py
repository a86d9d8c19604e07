"""Random trees, printed in varied styles of LaTeX, are read back as the same trees."""

import random

import pytest

from verify.language import build as b
from verify.language.node import Node
from verify.read.latex.formulas import parse
from verify.read.latex.macros import Macros
from verify.read.latex.readings import readings

PREAMBLE = r"\newcommand{\mat}[1]{\mathbf{#1}} \def\T{^\top} \DeclareMathOperator{\tr}{tr}"
MACROS = Macros().with_definitions(PREAMBLE + r"\usepackage{physics, commath}")
SHAPES = {"A": "nn", "B": "nn", "C": "nm", "G": "mm", "x": "n1", "y": "n1", "u": "m1", "s": "11"}
FONTS = [["%s", "{%s}"], [r"\mathbf{%s}", r"\mathbf %s", r"\bm{%s}", r"{\bf %s}", r"\mat{%s}"]]
BRACKETS = ["(%s)", r"\left(%s\right)", "[%s]", r"\bigl(%s\bigr)", r"\del{%s}", r"\qty(%s)"]
DECORATIONS = [r"\color{red}{%s}", r"\underbrace{%s}_{\text{a note}}", r"\boxed{%s}", r"%s\,"]
STYLES = {
    "transpose": ["%s^T", r"%s^\top", "%s'", r"%s^{\mathsf{T}}", r"%s^\mathrm T", r"%s\T", "%sᵀ"],
    "inverse": ["%s^{-1}", "{%s}^{-1}", "%s⁻¹"],
    "trace": [r"\tr(%s)", r"\mathrm{Tr}\left[%s\right]", r"\text{trace}\{%s\}", "tr(%s)"],
    "det": [r"\det(%s)", r"\left|%s\right|", r"\lvert %s\rvert", r"\operatorname{det}[%s]"],
    "norm": [r"\left\|%s\right\|_F", r"\lVert %s\rVert_{\mathrm{F}}", r"\norm{%s}_F"],
    "add": ["%s + %s", r"%s \\ &\quad + %s", r"%s+{}%s"],
    "mul": ["%s %s", r"%s\,%s", r"%s \; %s"],
    "hadamard": [r"%s \odot %s", r"%s\circ %s", "%s ⊙ %s"],
}
DISPLAYS = ["%s", "$%s$", r"\[ %s . \]", r"\begin{align*} %s \label{eq:a} \end{align*}"]


def symbol(name):
    return b.symbol(name, *(1 if side == "1" else side for side in SHAPES[name]))


def random_tree(draw, shape, depth):
    def part(shape):
        return random_tree(draw, shape, depth - 1)

    names = [name for name, own in SHAPES.items() if own == shape]
    if names and (depth <= 0 or draw.random() < 0.1):
        return symbol(draw.choice(names))
    if depth <= 0:
        return part(shape[::-1]).T
    inner = draw.choice("nm")
    ways = [
        lambda: part(shape) + part(shape),
        lambda: part(shape[0] + inner) * part(inner + shape[1]),
    ]
    if shape == "11":
        ways += [lambda: Node(draw.choice(["trace", "det", "norm"]), part(inner * 2))] * 2
    else:
        ways += [lambda: part(shape[::-1]).T, lambda: part("11") * part(shape)]
        ways += [lambda: b.hadamard(part(shape), part(shape))]
    if shape[0] == shape[1]:
        ways += [lambda: b.inverse(part(shape))]
    return draw.choice(ways)()


def printed(draw, tree, font):
    if tree.op == "symbol":
        return draw.choice(font) % tree.args[0]

    def operand(child):
        latex = printed(draw, child, font)
        is_atom = child.op in ("symbol", "norm") or (tree.op, child.op) == ("add", "mul")
        if tree.op in ("trace", "det", "norm") or is_atom:
            return latex
        latex = draw.choice(BRACKETS) % latex
        return draw.choice(DECORATIONS) % latex if draw.random() < 0.1 else latex

    return draw.choice(STYLES[tree.op]) % tuple(map(operand, tree.children))


@pytest.mark.parametrize("seed", range(4))
def test_a_printed_tree_is_read_back(seed):
    draw = random.Random(seed)
    for _ in range(40):
        shape, font = draw.choice(["nn", "nm", "n1", "11"]), draw.choice(FONTS)
        sides = [random_tree(draw, shape, draw.randint(1, 4)) for _ in range(2)]
        latex = draw.choice(DISPLAYS) % " &= ".join(printed(draw, side, font) for side in sides)
        shapes = (rf"{font[0] % x} \in \R^{{{m} \times {n}}}" for x, (m, n) in SHAPES.items())
        given = [link for text in shapes for link in parse(text, MACROS).links]
        found = [r.proposition.conclusion for r in readings(parse(latex, MACROS).links, given)]
        assert b.equal(*sides) in found, latex
