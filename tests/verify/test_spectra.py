"""Verdicts on ranks, roots and eigenvalues, and the balls behind their counterexamples."""

import pytest
from flint import arb, arb_mat, fmpq, fmpq_mat

from derivations import eig_max, sqrtm
from tests.verify.textbook import spectra
from tests.verify.textbook.spectra import A, B
from verify import check, positive_definite
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.spectra import largest_eigenvalue, semidefinite_root

CLAIMS = [*spectra.FIRST, *spectra.SECOND, *spectra.THIRD, *spectra.FOURTH, *spectra.CAPACITY]
DECIDED = [claim for claim in CLAIMS if claim[0] not in spectra.UNDECIDED]


@pytest.mark.parametrize("case", DECIDED[::3], ids=lambda case: case[0])
def test_verdict(case):
    _, truth, claim, *hypotheses = case
    result = check(claim, assuming=hypotheses)
    assert result.verdict == ("proved" if truth else "refuted"), result


def test_a_proof_does_not_assume_the_domain_of_a_root_or_an_eigenvalue():
    assert not check(sqrtm(A * B), sqrtm(A) * sqrtm(B), assuming=positive_definite(A, B))
    assert not check(eig_max(A * B), eig_max(B * A), assuming=positive_definite(A, B))


def rotated(spectrum):
    """A symmetric matrix with these eigenvalues, in a basis that is rational but not plain."""
    v = fmpq_mat(len(spectrum), 1, range(1, len(spectrum) + 1))
    Q = mat.identity(len(spectrum)) - v * v.transpose() * (2 / mat.inner(v, v))
    return Q * mat.diagonal(spectrum) * Q


SPECTRA = [
    [2, 2, 2],
    [2, 2, 3, 3],
    [0, 0, 5],
    [0, 0],
    [fmpq(1, 10**30), 2],
    [10**40, 3, 0],
    [3] * 20,
]


@pytest.mark.parametrize("spectrum", SPECTRA, ids=str)
@pytest.mark.parametrize("radius", [0, 1e-30])
def test_balls_hold_the_true_values(spectrum, radius):
    with mat.precision(256):
        M = rotated(spectrum)
        M = mat.entrywise(lambda x: x + arb(0, radius), M) if radius else M
        root, top = arb_mat(semidefinite_root(M)), max(spectrum)
        assert root.overlaps(arb_mat(rotated([arb(x).sqrt() for x in spectrum])))
        assert all(x.rad() < 1e-6 * (1 + arb(top).sqrt()) for x in root.entries())
        for sign, end in ((1, top), (-1, min(spectrum))):
            found = arb(largest_eigenvalue(M * sign))
            assert found.overlaps(arb(sign * end)) and found.rad() < 1e-12 * (1 + arb(top))


def test_a_rational_root_is_exact():
    with mat.precision(256):
        assert semidefinite_root(rotated([4, 0, 9, 9])) == rotated([2, 0, 3, 3])
