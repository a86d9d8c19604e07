"""One certificate for a conjunction, from those of its parts."""

from collections.abc import Sequence
from typing import Any

from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.language.storage import node_to_json
from verify.proof.checker import Rejected
from verify.proof.library import check_certificate


def joined_certificate(
    whole: Proposition, parts: Sequence[tuple[Proposition | None, Any]]
) -> dict[str, Any] | None:
    """Each part's proof becomes a subproof. None unless the checker accepts the result."""
    proofs = [(part, certificate) for part, certificate in parts if part and certificate]
    givens = list(dict.fromkeys(given for part, _ in proofs for given in part.givens))
    goals = [
        (goal, *proof) for proof in proofs for goal in b.conjuncts(proof[0].expanded.conclusion)
    ]
    nodes = list(subtrees(*givens, *(goal for goal, _, _ in goals)))
    place: dict[Node, int] = {node: index for index, node in enumerate(nodes)}
    steps: list[Any] = [["given", place[given]] for given in givens]
    for goal, part, certificate in goals:
        premises = [[place[given], givens.index(given)] for given in part.givens]
        steps.append(["subproof", "directly", place[goal], [], premises, [certificate]])
    trees = [node_to_json(node, place.__getitem__) for node in nodes]
    joined = {"trees": trees, "unopened": [], "steps": steps}
    try:
        check_certificate(whole, joined)
    except Rejected:
        return None
    return joined
