"""The leaderboard, as plain text that reads the same in a terminal and in a pipe."""

from collections.abc import Iterator, Sequence
from math import isnan
from textwrap import fill

from dimlab.scores.result import RunResult
from dimlab.sinks.ranking import rankings
from dimlab.sinks.text import printable

_WIDTH = 80
_MOST_RUNS, _MOST_REMARKS, _MOST_LABELS = 25, 8, 3
_LONGEST_REMARK = 300
# The label comes last, so that a long one never pushes the numbers out of line.
_ROW = "{:>3}  {:>8} {:>5} {:>4} {:>8} {:>5}  {:>9} {:>4}  {}"
_HEADER = _ROW.format("#", "selected", "sd", "dim", "balanced", "kappa", "test peak", "dim", "run")
_KEY = (
    "selected: test accuracy at a dimension chosen without the test rows; sd is over splits. "
    "balanced: the mean of the classes' accuracies there. "
    "test peak: the top of the test curve, which flatters."
)
_CAUTION = (
    "The best of many runs is still picked on test rows, so its score is a little optimistic. "
    "For an unbiased figure, let tune=full or reducer=auto do the choosing."
)


def leaderboard(runs: Sequence[RunResult]) -> str:
    groups = rankings(runs)
    blocks = ["\n".join(_table(title, ranked)) for title, ranked in groups.items()]
    if groups:
        contest = any(len(ranked) > 1 for ranked in groups.values())
        blocks.append(fill(f"{_KEY} {_CAUTION}" if contest else _KEY, _WIDTH))
    if chosen := list(_choices(runs)):
        blocks.append(
            "\n".join(["Chosen on the training rows (all are in splits.csv):", *chosen[:_MOST_REMARKS]])
        )
    for heading, status in (("Notes", "done"), ("Skipped", "skipped"), ("Failed", "failed")):
        if remarks := list(_remarks([run for run in runs if run.status == status])):
            blocks.append("\n".join([f"{heading}:", *remarks]))
    return "\n\n".join(blocks)


def _table(title: str, ranked: Sequence[RunResult]) -> Iterator[str]:
    splits = len(ranked[0].splits)
    yield f"{printable(title)} ({splits} split{'s' * (splits != 1)})"
    yield _HEADER
    rank, previous = 0, None
    for position, run in enumerate(ranked[:_MOST_RUNS], start=1):
        numbers = run.numbers()
        if (score := round(numbers["selected_accuracy"], 12)) != previous:
            rank, previous = position, score
        spread = "-" if isnan(numbers["selected_std"]) else f"{100 * numbers['selected_std']:.1f}"
        selected = f"{score:.2%}", spread, numbers["selected_dim"]
        classwise = f"{numbers['balanced_accuracy']:.2%}", f"{numbers['kappa']:.3f}"
        peak = f"{numbers['peak_accuracy']:.2%}", numbers["peak_dim"]
        numbers_alone = _ROW.format(rank, *selected, *classwise, *peak, "")
        yield _wrapped(printable(run.label), numbers_alone, " " * (len(numbers_alone) + 2))
    if len(ranked) > _MOST_RUNS:
        yield f"     and {len(ranked) - _MOST_RUNS} more in summary.csv"


def _choices(runs: Sequence[RunResult]) -> Iterator[str]:
    searched = [run for run in runs if run.choices()]
    for run in searched:
        for keys, count in run.choices()[: _MOST_REMARKS // min(len(searched), _MOST_REMARKS)]:
            yield _wrapped(printable(f"{run.label}, {count} of {len(run.splits)}: {keys}"), "  ", "    ")


def _remarks(runs: Sequence[RunResult]) -> Iterator[str]:
    """Each distinct reason or note once, after the runs that have it."""
    labels_of: dict[str, list[str]] = {}
    for run in runs:
        for remark in dict.fromkeys(filter(None, (run.reason, *run.notes))):
            labels_of.setdefault(remark, []).append(run.label)
    for remark, labels in list(labels_of.items())[:_MOST_REMARKS]:
        others = f" and {len(labels) - _MOST_LABELS} more" if len(labels) > _MOST_LABELS else ""
        named = printable(", ".join(labels[:_MOST_LABELS]))
        yield _wrapped(f"{named}{others}: {printable(remark, _LONGEST_REMARK)}", "  ", "    ")
    if len(labels_of) > _MOST_REMARKS:
        yield f"  and {len(labels_of) - _MOST_REMARKS} more in summary.csv"


def _wrapped(text: str, first: str, rest: str) -> str:
    return fill(text, _WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False) or first
