"""The built-in activations, with their first two derivatives and the bound on the second."""

from sympy import DiracDelta, Expr, S, Symbol, exp, log, tanh

from derivations.codegen import Kernel
from derivations.contraction.ranges import largest_magnitude

u = Symbol("u", real=True)
alpha = Symbol("alpha", positive=True)

BUILT_IN = {
    "softplus": log(1 + exp(alpha * u)) / alpha,
    "tanh": tanh(u),
    "logistic": 1 / (1 + exp(-u)),
    "identity": u,
}


def kernels() -> list[Kernel]:
    found = []
    for name, f in BUILT_IN.items():
        parameters = [alpha] if f.has(alpha) else []
        bound = largest_magnitude(derivatives(f)[2], u)
        found += activation_kernels(name, f, parameters)
        doc = f"The largest magnitude of {name}'s second derivative."
        found.append(Kernel(f"{name}_max_curvature", doc, parameters, {"bound": bound}))
    return found


def derivatives(f: Expr) -> tuple[Expr, Expr, Expr]:
    """f and its first two derivatives in u. The second is taken away from any kinks."""
    slope = f.diff(u)
    return f, slope, slope.diff(u).replace(DiracDelta, lambda *_: S.Zero)


def activation_kernels(name: str, f: Expr, parameters: list[Symbol]) -> list[Kernel]:
    """The kernels `name`, `name_slope` and `name_curvature`."""
    labels = {"value": name, "slope": f"{name}_slope", "curvature": f"{name}_curvature"}
    return [
        Kernel(label, f"The {role} of {name}.", [u, *parameters], {role: formula}, entrywise=True)
        for (role, label), formula in zip(labels.items(), derivatives(f), strict=True)
    ]
