"""What the cases of one claim share: the rules, a budget, and the prover's answers."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from verify.proof.checker.rule import Rule
from verify.proof.checker.subproofs import Case
from verify.proof.search import attempts
from verify.proof.search.algebra import Algebra
from verify.proof.search.basis import Contradiction
from verify.proof.search.budget import Abandoned, Budget
from verify.proof.search.facts import certificate
from verify.proof.search.prover import Prover, Strategies

Certificate = dict[str, Any]


@dataclass
class Search:
    """What all the cases of one claim share. The algebra's budget bounds them together."""

    rules: Mapping[str, Rule]
    strategies: Strategies
    algebra: Algebra
    tried: dict[Case, tuple[int, Certificate | None]] = field(default_factory=dict)
    is_in_lemma: bool = False

    def by_prover(self, case: Case, steps: int) -> Certificate | None:
        spent, found = self.tried.get(case, (-1, None))
        if found or spent >= steps:
            return found
        budget = Budget(steps)
        for algebra, generic in attempts.orders(case, budget):
            prover = Prover(case, self.rules, self.strategies, algebra, generic)
            granted = budget.left = max(0, min(budget.left, self.algebra.budget.left))
            with suppress(Abandoned, Contradiction):
                prover.assume_givens()
                if shown := prover.prove(case.conclusion):
                    found = certificate(algebra, [shown])
            self.tried[case] = steps, found
            self.algebra.budget.spend((granted - max(budget.left, 0)) // (2 if found else 1))
            if found or budget.left <= 0:
                break
        return found
