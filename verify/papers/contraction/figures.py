"""The paper's two figures, redrawn with lemmacheck's solver beside the paper's iteration."""

from typing import TYPE_CHECKING, Any

from verify.papers.contraction import example

if TYPE_CHECKING:
    from matplotlib.figure import Figure

START = "the printed weights"
OURS, ITERATION, PRINTED = "#0072b2", "#d55e00", "#707070"


def _axes(**labels: Any) -> Any:
    from matplotlib.figure import Figure

    axes = Figure(figsize=(7, 4.2), layout="constrained").add_subplot(**labels)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def model_and_data() -> "Figure":
    axes = _axes(xlabel="x", ylabel="y")
    X, y = example.data()
    axes.plot(X[:, 1], y, "o", color="black", markersize=3, label="Data", zorder=3)
    for name, fit, style in (
        ("Printed weights", example.fit_at(example.PRINTED), {"color": PRINTED, "ls": ":"}),
        ("Paper's iteration", example.run_as_printed(START).fit, {"color": ITERATION, "ls": "--"}),
        ("lemmacheck", example.minimum_from(example.PRINTED), {"color": OURS}),
    ):
        label = f"{name} (squared error {example.squared_error(fit):,.0f})"
        axes.plot(X[:, 1], fit.predict(X), label=label, **style)
    axes.legend(frameon=False)
    return axes.figure


def squared_errors() -> "Figure":
    axes = _axes(xlabel="Steps taken", ylabel="Sum of squared errors", yscale="log")
    axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    run = example.run_as_printed(START)
    axes.plot(run.squared_errors, color=ITERATION, label="Paper's iteration, by its own U")
    last = (len(run.squared_errors), example.squared_error(run.fit))
    axes.plot(*last, "X", color=ITERATION, label="Paper's iteration, by its final weights")
    axes.plot(_newton_errors(), "o-", color=OURS, markersize=3, label="lemmacheck")
    axes.set_xlim(left=0)
    axes.figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize="small")
    return axes.figure


def _newton_errors() -> list[float]:
    from solvers import ConvergenceError

    def after(steps: int) -> Any:
        try:
            return example.minimum_from(example.PRINTED, max_iter=steps)
        except ConvergenceError as stopped:
            return stopped.last

    steps = range(example.minimum_from(example.PRINTED).iterations + 1)
    return [example.squared_error(after(count)) for count in steps]


FIGURES = [
    (
        "Figure 1 redrawn: the data, and the network's output. The paper's iteration and "
        "lemmacheck's solver both start from the printed weights.",
        model_and_data,
    ),
    (
        "Figure 2 redrawn: the squared error at each step, from the printed weights. The "
        "iteration's own U is not the state of its weights, so the two can have different errors. "
        "lemmacheck lowers the whole loss at each step, and so lets the error rise a little.",
        squared_errors,
    ),
]
