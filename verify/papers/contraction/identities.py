"""The identity among the inequalities of Lemma 3."""

from derivations.contraction.model import U, W, mu
from verify import Claim
from verify.papers.contraction.notation import B_1, Q, premises

CLAIMS = [Claim("A37", U, Q * mu + B_1(U, W), assuming=premises(3, 4), depends_on=["8.3", "8.4"])]
