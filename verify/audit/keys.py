"""The fingerprint of a user's claim: its formulas as they are now, and all else that it shows."""

from dataclasses import replace

import numpy as np
import sympy as sp
from flint import fmpq

from verify.audit.declared import value_of
from verify.audit.fingerprint import Fingerprints, parts_of
from verify.audit.paper import Paper
from verify.audit.user_file import FORMULAS
from verify.claim import Claim
from verify.read.sympy.statements import Translator, as_list
from verify.steps import By
from verify.threads import locked

parts_of.register(sp.Basic, lambda x: list(x.args) or [sp.srepr(x)])
# A dummy's number is drawn anew in each process. The claim's trees tell namesakes apart.
parts_of.register(sp.Dummy, lambda x: [x.name, sorted(x.assumptions0.items())])
parts_of.register(sp.MatrixBase, lambda x: [x.tolist()])
parts_of.register(sp.FunctionClass, lambda x: [sp.srepr(x)])
parts_of.register(np.ndarray, lambda x: [x.tolist()])
parts_of.register(fmpq, lambda x: [str(x)])
parts_of.register(By, lambda x: [vars(x)])


@locked
def with_key(claim: Claim, paper: Paper) -> tuple[Claim, str]:
    """The claim with its formulas built, and its key. That is empty if it cannot be known."""
    if paper.heading.file is None:  # The installation's own code is all that it depends on.
        return claim, f"{paper.heading.origin} {claim.id}"
    if claim.lhs is None:
        return claim, ""
    try:
        for name in FORMULAS:
            claim = replace(claim, **{name: value_of(getattr(claim, name))})
        hypotheses, style = [claim.assuming, as_list(claim.unstated)], paper.style
        is_latex = isinstance(claim.lhs, str)
        # A class of the user's may keep its name and change its meaning, so the trees count too.
        trees = is_latex or Translator(claim.lhs, claim.rhs, hypotheses).proposition
        names = style.all_names() if style.all_names else style.names
        shown = names, style.transpose, claim.id in paper.explained, paper.heading.id
        written = replace(claim, test=None), claim.test is None
        return claim, Fingerprints().of((written, trees, shown))[0]
    except (Exception, SystemExit):  # Deciding the claim reports the error.
        return claim, ""
