"""Complex matrices with the structures that hypotheses ask for, as formulas in free symbols.

Real and imaginary parts that are drawn one at a time are seldom unitary, definite or normal.
"""

from collections.abc import Iterator
from dataclasses import replace

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.real_forms import Parts, by_parts
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.evaluator import Evaluator
from verify.witness.evaluation.instance import Instance


def complex_formulas(claim: Proposition) -> Iterator[dict[str, Node]]:
    """Formulas for the parts of some symbols: by their structures, none, and all real."""
    givens = [part for h in claim.hypotheses for part in b.conjuncts(h)]
    nodes = subtrees(*claim.statements)
    symbols = [Z for Z in nodes if Z.op == "complex" and Z.args[0].op == "symbol"]
    structured: dict[Node, Node] = {}
    for Z in symbols:
        structured = dict(_structure(Z, givens)) | structured
    pairs = {str(Z.args[0].args[0]): Parts(claim).pair(value) for Z, value in structured.items()}
    if pairs:
        yield {
            f"{part} {name}": value
            for name, z in pairs.items()
            for part, value in (("Re", z.re), ("Im", z.imaginary))
        }
    yield {}
    if givens:
        yield {f"Im {Z.args[0].args[0]}": b.zeros(*Z.shape) for Z in symbols}


def in_numbers(instance: Instance, claim: Proposition) -> Instance:
    """The instance with numbers in place of the formulas for real and imaginary parts."""
    value = Evaluator(instance)
    parts = [n.args[0] for n in subtrees(*by_parts(claim).statements) if n.op == "symbol"]
    parts = [name for name in parts if name in instance.formulas]
    numbers = {name: M for name in parts if mat.is_exact(M := value(instance.formulas[name]))}
    formulas = {name: f for name, f in instance.formulas.items() if name not in numbers}
    values = {k: M for k, M in instance.values.items() if "[free]" not in k or formulas}
    return replace(instance, values=values | numbers, formulas=formulas)


def _structure(Z: Node, givens: list[Node]) -> Iterator[tuple[Node, Node]]:
    """A formula for Z if it needs one, and for its eigenvalues and eigenvectors."""
    (m, n), H = Z.shape, b.adjoint(Z)
    equations = [e.args[::step] for e in givens if e.op == "equal" for step in (1, -1)]
    one = b.number(1)
    has_norm_1 = any(
        (x, one) in equations for x in (b.norm(Z), b.power(b.norm(Z), 2), b.each("abs", Z))
    )
    orthonormal = any(
        left in (H * Z, Z * H, b.trace(H * Z)) and (right.op == "identity" or right is one)
        for left, right in equations
    )
    definite = b.pd(Z) in givens or b.psd(Z) in givens
    eigenpairs = [
        (right.args[0], v)
        for left, right in equations
        if right.op == "mul" and left is Z * (v := right.args[-1]) and right is right.args[0] * v
        if v.op == "complex" and v.cols.constant == 1 and right.args[0].is_scalar
    ]
    G, d = _free(Z, "G", m, m), _free(Z, "d", m, 1)
    orthogonal = m == n and (Z.T * Z, b.identity(m)) in equations
    skew, eye = G - (G.T if orthogonal else b.adjoint(G)), b.identity(m)
    W = (eye - skew) * b.inverse(eye + skew)  # Cayley's transform: unitary, or else orthogonal
    is_normal = (H * Z, Z * H) in equations
    if not (eigenpairs or is_normal):
        if orthonormal or orthogonal or (has_norm_1 and n.constant == 1):
            yield Z, W if m == n else W * b.slot(m, 0, n)
        elif definite:
            gram, is_state = G * b.adjoint(G), (b.trace(Z), one) in equations
            yield Z, b.inverse(b.trace(gram)) * gram if is_state else gram
        return
    D, undo = b.diag(d), b.adjoint(W)
    if definite or orthonormal:
        D = D * b.conjugate(D) if definite else D * b.inverse(b.conjugate(D))
    elif (H, Z) in equations or (H, -Z) in equations:
        D = D + b.conjugate(D) if (H, Z) in equations else D - b.conjugate(D)
    elif not is_normal:
        W, undo = G, b.inverse(G)
    yield Z, b.mul([W, D, undo])
    for k, (eigenvalue, v) in enumerate(dict.fromkeys(eigenpairs)):
        yield v, W * b.slot(m, k)
        if eigenvalue.op == "complex":
            yield eigenvalue, b.entry(D, k, k)


def _free(Z: Node, role: str, rows: b.Dimension, cols: b.Dimension) -> Node:
    return b.complex_valued(b.symbol(f"{Z.args[0].args[0]}[free]{role}", rows, cols))
