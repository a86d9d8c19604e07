"""The paper's two figures, redrawn from its iteration and from a local minimum of its loss."""

from typing import TYPE_CHECKING, Any

from verify.papers.contraction import example

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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
    run = example.run_as_printed(example.SEEDS[0])
    minimum, printed = example.minimum_from(example.PRINTED), example.fit_at(example.PRINTED)
    for name, output, style in (
        ("A local minimum", minimum.predict(X), {"color": OURS}),
        ("Paper's iteration, by its own U", run.output, {"color": ITERATION, "ls": "--"}),
        ("State of the printed weights", printed.predict(X), {"color": PRINTED, "ls": ":"}),
    ):
        label = f"{name} (squared error {((y - output) ** 2).sum():,.0f})"
        axes.plot(X[:, 1], output, label=label, **style)
    axes.legend(frameon=False)
    return axes.figure


def squared_errors() -> "Figure":
    axes = _axes(xlabel="Steps taken", ylabel="Sum of squared errors", yscale="log")
    runs = list(map(example.run_as_printed, example.SEEDS))
    lines = [axes.plot(run.squared_errors, color=ITERATION, linewidth=1)[0] for run in runs]
    lines[0].set_label("Paper's iteration, by its own U")
    stops = [(len(run.squared_errors), run.squared_errors[-1]) for run in runs if run.stopped]
    axes.plot(*zip(*stops, strict=True), "o", color="black", ms=4, label="Stopping rule met")
    least = example.squared_error(example.minimum_from(example.PRINTED))
    axes.axhline(least, color=OURS, linewidth=1, zorder=1, label="A local minimum")
    axes.set_xlim(0, example.MAX_STEPS)
    axes.figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize="small")
    return axes.figure


FIGURES = [
    (
        "Figure 1 redrawn: the data, and the network's output. Where the paper's iteration stops, "
        "from the first random start, its own U fits about as well as a local minimum does. That U "
        "is not yet the state that the weights give through (5).",
        model_and_data,
    ),
    (
        "Figure 2 redrawn: the squared error at each step of the paper's iteration, from six "
        "random starts in U and mu.",
        squared_errors,
    ),
]
