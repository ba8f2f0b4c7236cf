"""Which runs may be ranked against each other, and in what order."""

from collections.abc import Iterable

from dimlab.scores.result import RunResult

# A run with another value of one of these was tested on other rows.
_SETTING = ("dataset", "protocol", "seed")


def rankings(runs: Iterable[RunResult]) -> dict[str, list[RunResult]]:
    """The finished runs of each data set and protocol, under its title, best first."""
    groups: dict[str, list[RunResult]] = {}
    for run in runs:
        if run.status == "done":
            groups.setdefault(_title(run), []).append(run)
    return {title: best_first(group) for title, group in groups.items()}


def best_first(runs: Iterable[RunResult]) -> list[RunResult]:
    """By `selected_accuracy`. Ties keep the order of the sweep."""
    return sorted(runs, key=lambda run: -round(float(run.selected.mean()), 12))


def _title(run: RunResult) -> str:
    swept = (key for key in run.names if key != "dataset" and key.partition(".")[0] in _SETTING)
    return " ".join([str(run.names["dataset"]), *(f"{key}={run.names[key]}" for key in swept)])
