"""Accuracy against dimension: the study's own plot, with bands around the best curves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dimlab.numerics.rows import Array
from dimlab.report.figure import Exhibit
from dimlab.scores.result import RunResult
from dimlab.sinks.plot import draw
from dimlab.statistics import interval

_BANDED = 2  # more bands would hide each other
_CAPTION = (
    "Mean test accuracy over the splits. The best two curves have a band, their 95% interval at each dimension. "
    "The best runs are named, and any others are grey."
)


def dimensions(ranked: Sequence[RunResult]) -> Exhibit:
    figure = draw(ranked)
    [axes] = figure.axes
    (bottom, top), curves = axes.get_ylim(), zip(ranked, list(axes.lines), strict=False)
    for run, line in [(run, line) for run, line in curves if run.names["reducer"] != "none"][:_BANDED]:
        low, high = band(run).T
        if len(run.dims) > 1:
            axes.fill_between(run.dims, low, high, color=line.get_color(), alpha=0.1, linewidth=0)
        else:
            axes.vlines(run.dims, low, high, color=line.get_color(), alpha=0.2, linewidth=8)
        bottom, top = min(bottom, low.max()), max(top, high.max() + 0.002)
    axes.set_ylim(bottom, top)
    return Exhibit("dimensions", "Accuracy against dimension", _CAPTION, figure)


def band(run: RunResult) -> Array:
    """The interval's ends at each dimension, were it chosen on every split."""
    at = (tuple(replace(split, selected_dim=dim) for split in run.splits) for dim in run.dims)
    return np.array([interval(replace(run, splits=splits)) for splits in at])
