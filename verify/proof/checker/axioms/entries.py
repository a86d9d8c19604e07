"""Axioms for Hadamard products, diagonal matrices, blocks and single entries."""

from itertools import pairwise

from verify.language.build import *
from verify.language.derivatives import any_direction, differential
from verify.language.node import Node, is_random, subtrees
from verify.language.operators.layout import block_sizes
from verify.language.proposition import domain_of
from verify.language.sizes import ONE, ZERO
from verify.proof.checker.rule import Inference, always, axiom, given, require

MAX_ENTRIES = 400


@axiom("mn mn m1 n1")
def hadamard_form(A: Node, B: Node, u: Node, v: Node) -> Inference:
    """u'(A o B)v = tr(diag(u) A diag(v) B')."""
    return always(equal(u.T * hadamard(A, B) * v, trace(diag(u) * A * diag(v) * B.T)))


@axiom("mn")
def all_entries(P: Node) -> Inference:
    """A matrix is zero if an arbitrary entry of it is."""
    row, col = any_units(P)
    return given(equal(row.T * P * col, 0), then=is_zero(P))


@axiom("mn")
def nonnegative_entries(P: Node) -> Inference:
    """If an arbitrary entry of a matrix is nonnegative, then all are, and so is their sum."""
    (row, col), total = any_units(P), ones(P.rows).T * P * ones(P.cols)
    return given(le(0, row.T * P * col), then=[le(zeros(*P.shape), P), le(0, total)])


@axiom("mn")
def by_entries(A: Node) -> Inference:
    """A matrix of a small fixed size is the array of its entries."""
    rows, cols = A.rows.constant or 0, A.cols.constant or 0
    require(0 < rows * cols <= MAX_ENTRIES, "the size is not small and fixed")
    return always(equal(A, block([[entry(A, i, j) for j in range(cols)] for i in range(rows)])))


@axiom("mn m1 n1")
def entry_of(M: Node, row: Node, col: Node) -> Inference:
    """An entry of an entrywise operation is that operation on the entries."""
    _require_units(row, col)
    require(M.op in ("hadamard", "each", "apply", "piecewise"), "not an entrywise operation")
    return always(equal(row.T * M * col, M.with_children(lambda part: row.T * part * col)))


@axiom("mn m1 n1")
def entry_nonnegative(M: Node, row: Node, col: Node) -> Inference:
    """Each entry of a matrix that is nonnegative in every entry is nonnegative."""
    _require_units(row, col)
    return given(le(zeros(*M.shape), M), then=le(0, row.T * M * col))


@axiom("mn m1 n1")
def entry_positive(M: Node, row: Node, col: Node) -> Inference:
    """Each entry of a matrix that is positive in every entry is positive."""
    _require_units(row, col)
    return given(lt(zeros(*M.shape), M), then=lt(0, row.T * M * col))


@axiom("n1 n1")
def unit_vector(e: Node, u: Node) -> Inference:
    """A unit vector picks one entry: diag(u) e = (e'u) e, and diag(e) = ee'."""
    _require_units(e)
    return always(equal(diag(u) * e, e * (e.T * u)), equal(diag(e), e * e.T))


@axiom("n1")
def unit_length(e: Node) -> Inference:
    """e'e = e'1 = 1 for a unit vector."""
    _require_units(e)
    return always(equal(e.T * e, 1), equal(e.T * ones(e.rows), 1))


@axiom("mn m1 n1")
def gradient_entry(G: Node, u: Node, v: Node) -> Inference:
    """u' (the gradient of f) v is the derivative of f along uv'."""
    require(G.op == "gradient" and not is_random(u * v.T), "not a gradient along a fixed line")
    f, X = G.children
    smooth = domain_of(f, differential(f, X, any_direction(X)))
    return given(*smooth, then=equal(u.T * G * v, differential(f, X, u * v.T)))


@axiom("mn")
def blocks_cover(M: Node) -> Inference:
    """The identity is block diagonal, in the way that the rows of a block matrix are cut."""
    require(M.op == "block", "not a block matrix")
    heights, _ = block_sizes(M)
    edges = [sum(heights[:i], ZERO) for i in range(len(heights) + 1)]
    slots = [slot(M.rows, start, stop - start) for start, stop in pairwise(edges)]
    return always(
        equal(add(E * E.T for E in slots), identity(M.rows)),
        all_of(equal(E.T * ones(M.rows), ones(E.cols)) for E in slots),
    )


@axiom("nm mk")
def slot_in_slot(E: Node, F: Node) -> Inference:
    """Some of some columns of the identity are columns of the identity."""
    require(E.op == F.op == "slot", "not columns of the identity")
    inner = slot(E.rows, E.args[1] + F.args[1], F.cols)
    return always(equal(E * F, inner), equal(E.T * inner, F))


def any_units(P: Node) -> tuple[Node, Node]:
    """The unit vectors that pick an arbitrary entry of P."""
    require(all(node.op != "any_unit" for node in subtrees(P)), "the entry is not arbitrary")
    return Node("any_unit", 0, P.rows), Node("any_unit", 1, P.cols)


def _require_units(*vectors: Node) -> None:
    for vector in vectors:
        unit = vector.op in ("slot", "unit", "any_unit") and vector.cols == ONE
        require(unit, "not a unit vector")
