"""How sure the scores are: intervals, tests against the best run, and ranks across data sets."""

from dimlab.statistics.friedman import Friedman, across_data_sets
from dimlab.statistics.holm import RATE
from dimlab.statistics.intervals import interval
from dimlab.statistics.paired import Verdict, against_best

__all__ = ["RATE", "Friedman", "Verdict", "across_data_sets", "against_best", "interval"]
