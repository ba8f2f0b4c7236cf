"""Accuracy against dimension, a panel for each data set and protocol."""

import warnings
from collections.abc import Sequence
from math import ceil, nan
from typing import Any, BinaryIO

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from dimlab.scores.result import RunResult
from dimlab.sinks.ranking import rankings, short_labels
from dimlab.sinks.text import printable

# Okabe and Ito's colours, less their faint yellow. Marker and dash tell the curves apart without them.
LEADERS = [
    {"color": color, "marker": marker, "linestyle": dash}
    for color, marker, dash in zip(
        ("#000000", "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555"),
        "os^Dv*PX",
        ("-", "--", "-.", ":") * 2,
        strict=True,
    )
]
OTHERS = {"color": "#c4c4c4", "linewidth": 0.8, "zorder": 1}
_LITERAL_TEXT: dict[Any, Any] = {"text.parse_math": False, "text.usetex": False}
_LONG_PATHS: dict[Any, Any] = {"agg.path.chunksize": 1000}
_MOST_PANELS = 24
_LONGEST_LABEL = 48
_DEPTH = (
    0.3  # how far the axis reaches below the lowest named peak; the first dimensions would squash the rest
)


def save_plot(runs: Sequence[RunResult], file: BinaryIO) -> None:
    with rc_context(_LITERAL_TEXT | _LONG_PATHS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        draw(runs).savefig(file, format="png", dpi=110, pil_kwargs={"compress_level": 1})


def draw(runs: Sequence[RunResult]) -> Figure:
    groups = list(rankings(runs).items())
    shown = groups[:_MOST_PANELS]
    columns = 1 if len(shown) <= 3 else 2
    rows = max(ceil(len(shown) / columns), 1)
    figure = Figure(figsize=(10 * columns, 4.4 * rows), layout="constrained" if columns == 1 else None)
    if columns > 1:  # fitting the margins to the text would take longer than many a sweep
        figure.subplots_adjust(0.045, 0.14 / rows, 0.78, 1 - 0.16 / rows, wspace=1.12, hspace=0.3)
    for position, (title, ranked) in enumerate(shown, start=1):
        _panel(figure.add_subplot(rows, columns, position), title, ranked)
    if not groups:
        figure.suptitle("No run finished. See summary.csv.")
    elif len(groups) > len(shown):
        figure.suptitle(f"The first {len(shown)} of {len(groups)} data sets and protocols")
    return figure


def _panel(axes: Axes, title: str, ranked: Sequence[RunResult]) -> None:
    leaders, others = ranked[: len(LEADERS)], ranked[len(LEADERS) :]
    lines, labels, names = [], [], short_labels(ranked)
    for place, (run, style) in enumerate(zip(leaders, LEADERS, strict=False)):
        # Staggered markers keep curves that coincide visible, and the best is drawn on top.
        step = ceil(len(run.dims) / 10)
        marks = {"markevery": (place % step, step), "markersize": 5, "zorder": 3 - place / len(LEADERS)}
        lines.append(_curve(axes, run, style | marks))
        labels.append(f"{run.selected.mean():.1%}  {printable(names[place], _LONGEST_LABEL)}")
    if others:
        lines.append(_crowd(axes, others))
        labels.append(f"{len(others)} more")

    peaks = [run.accuracy.mean(axis=0).max() for run in ranked]
    bottom = max(axes.get_ylim()[0], min(peaks[: len(leaders)]) - _DEPTH)
    axes.set_ylim(bottom, max(peaks) + max(0.04 * (max(peaks) - bottom), 0.002))
    axes.set(xlabel="Dimensions", ylabel="Mean test accuracy")
    axes.set_title(printable(title, 70), loc="left")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(color="#eeeeee")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    layout: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "alignment": "left"}
    axes.legend(
        lines, labels, title="Selected accuracy", frameon=False, fontsize=9, handlelength=3.5, **layout
    )


def _crowd(axes: Axes, runs: Sequence[RunResult]) -> Line2D:
    """Grey curves, and their key. They are one line with gaps, as thousands of lines take seconds."""
    points: list[tuple[float, float]] = []
    dots = []
    for run in runs:
        if run.names["reducer"] == "none":
            _curve(axes, run, OTHERS)
            continue
        if len(run.dims) == 1:
            dots.append(len(points))
        points += [*zip(run.dims, run.accuracy.mean(axis=0), strict=True), (nan, nan)]
    style: dict[str, Any] = OTHERS | {"marker": "." if dots else "", "markevery": dots}
    return axes.plot([x for x, _ in points], [y for _, y in points], **style)[0]


def _curve(axes: Axes, run: RunResult, style: dict[str, Any]) -> Line2D:
    accuracy = run.accuracy.mean(axis=0)
    if run.names["reducer"] == "none":  # a level to beat; its one dimension would stretch the axis
        level: dict[str, Any] = style | {"marker": ""}
        return axes.axhline(accuracy[-1], **level)
    return axes.plot(run.dims, accuracy, **style)[0]
