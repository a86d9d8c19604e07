"""An axiom on real matrices that stand for complex ones, with J for the imaginary unit."""

from verify.language.build import *
from verify.language.node import Node
from verify.proof.checker.rule import Inference, axiom, given


@axiom("nn nn")
def below_half_trace(J: Node, S: Node) -> Inference:
    """A semidefinite S that commutes with i has double eigenvalues, so 2S <= tr(S) I."""
    return given(*is_complex_linear(J, S), psd(S), then=psd(trace(S) * identity(S.rows) - 2 * S))


def is_complex_linear(J: Node, S: Node) -> list[Node]:
    return [equal(J.T, -J), equal(J * J, -identity(J.rows)), equal(J * S, S * J)]
