"""The loss, lifted from the ball of admissible W to a sphere on which its penalty is linear.

The penalty holds the root sqrt(1 - theta_W^2 |W|^2), whose derivatives blow up at the edge of the
ball, where minima often lie. Naming that root theta_W * height puts (W, height) on the sphere of
radius 1 / theta_W, and leaves a loss that is smooth everywhere.
"""

from sympy import Pow, S, Symbol, expand

from derivations.contraction.model import theta_W
from derivations.contraction.standard_form import STANDARD

height = Symbol("height", positive=True)
# The multiplier of the constraint that keeps (W, height) on the sphere.
k = Symbol("k", real=True)

(_ROOT,) = (power for power in STANDARD.loss.atoms(Pow) if power.exp == S.Half)
_NAMED_ROOT = theta_W * height

LIFTED_LOSS = STANDARD.loss.xreplace({_ROOT: _NAMED_ROOT})
SPHERE = expand((_NAMED_ROOT**2 - _ROOT**2) / (2 * theta_W**2))

# Equal to the lifted loss on the sphere. It keeps its digits where W is small, because the
# difference 1 - root has been multiplied through by 1 + root.
STABLE_LOSS = STANDARD.loss.xreplace({_ROOT: 1 - (1 - _ROOT**2) / (1 + _NAMED_ROOT)})
