import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_wine
from sklearn.model_selection import GroupKFold, KFold, LeaveOneOut, RepeatedKFold, ShuffleSplit
from sklearn.preprocessing import FunctionTransformer

import dimlab
from dimlab.sinks.ranking import best_first
from dimlab.statistics import against_best, interval
from dimlab.statistics.holm import holm
from dimlab.statistics.paired import p_value
from made_results import made_result, result_of_hits


def once(hits):
    return result_of_hits(hits, [np.arange(len(hits))])


def folds(n, splitter):
    return [test for _, test in splitter.split(np.arange(n))]


@pytest.mark.parametrize("right", [0, 1, 81, 263])
def test_one_test_set_has_the_exact_binomial_interval(right):
    expected = stats.binomtest(right, 263).proportion_ci()
    assert interval(once(np.arange(263) < right)) == pytest.approx(tuple(expected))


def test_mcnemar_gives_the_published_value():
    # Fagerland, Lydersen and Laake (2013): 1 and 7 discordant pairs of 21 give 0.070.
    first, second = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [1, 1, 7, 12], axis=1)
    verdict = against_best([once(second), once(first)])[1]
    assert verdict.p_value == pytest.approx(0.070, abs=5e-4)
    assert verdict.p_value == pytest.approx(stats.binomtest(1, 8).pvalue)
    assert verdict.tied_with_best
    assert "McNemar" in verdict.test


def test_folds_of_groups_have_nadeau_and_bengios_test():
    tests, rows = folds(500, KFold(5)), np.arange(500)
    first = result_of_hits(rows % 100 < 90, tests, grouped=True)
    second = result_of_hits(rows % 100 < np.repeat([85, 60, 75, 80, 50], 100), tests, grouped=True)
    t = stats.ttest_rel(first.selected, second.selected).statistic * np.sqrt((1 / 5) / (1 / 5 + 1 / 4))
    assert p_value(first, second) == pytest.approx(2 * stats.t.sf(t, 4))


def test_leaving_one_out_doubles_the_variance_of_independent_rows():
    tests, rows = folds(400, LeaveOneOut()), np.arange(400)
    first, second = result_of_hits(rows >= 20, tests), result_of_hits(rows < 350, tests)
    assert p_value(first, second) == pytest.approx(2 * stats.norm.sf(30 / np.sqrt(2 * 70)), rel=0.02)
    assert interval(first) == pytest.approx(tuple(stats.binomtest(190, 200).proportion_ci()), abs=1e-3)


@pytest.mark.parametrize("grouped", [False, True])
def test_splits_that_repeat_the_same_rows_prove_no_more_than_one(grouped):
    rows = np.arange(50)
    first, second = (result_of_hits(rows < right, [rows] * 30, grouped=grouped) for right in (45, 42))
    assert p_value(first, second) >= 0.2499
    assert interval(first) == pytest.approx(interval(once(rows < 45)))


def test_runs_on_other_rows_or_on_none_get_no_figure():
    verdict = against_best([once(np.ones(50)), once(np.zeros(40))])[1]
    assert np.isnan(verdict.p_value)
    assert interval(made_result(curves=(), status="failed")) is None


def test_holm_steps_down_and_counts_the_unseen_hypotheses():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005]), 4) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm(np.array([0.2, 0.001]), 10) == pytest.approx([1, 0.01])


@pytest.mark.parametrize(
    "splitter",
    [
        ShuffleSplit(1, test_size=0.5, random_state=0),
        KFold(5),
        RepeatedKFold(n_splits=3, n_repeats=3, random_state=0),
        ShuffleSplit(8, test_size=0.5, random_state=0),
    ],
)
def test_marks_and_intervals_keep_their_rates_and_find_a_worse_run(splitter):
    random, tests, outcomes = np.random.default_rng(0), folds(300, splitter), []
    for _ in range(100):
        runs = [result_of_hits(random.random(300) < chance, tests) for chance in [0.8] * 8 + [0.4]]
        *equal, worse = against_best(best_first(runs))
        low, high = interval(runs[0])
        outcomes.append([all(v.tied_with_best for v in equal), low < 0.8 < high, not worse.tied_with_best])
    assert np.mean(outcomes, axis=0).min() >= 0.93


def test_real_runs_of_equally_good_methods_are_seldom_told_apart():
    y, alarms = np.arange(60) % 2, 0
    views = {str(at): FunctionTransformer(lambda x, at=at: x[:, [at]]) for at in range(3)}
    for seed in range(40):
        rows = np.random.default_rng(seed).normal(size=(60, 3)) + y[:, None]
        summary = dimlab.compare(rows, y, views, cv=3, dims=1, tune="none", n_jobs=1).summary
        assert summary.p_value.notna().all()
        alarms += (summary.p_value <= 0.05).any()
    assert alarms <= 4


def test_the_summary_has_the_interval_and_the_p_value():
    rows, y = load_wine(return_X_y=True)
    reducers = {"blind": FunctionTransformer(lambda x: x[:, [2]]), "lda": "lda"}
    results = dimlab.compare(rows, y, reducers, cv=GroupKFold(10), groups=np.arange(178) % 10, n_jobs=1)
    summary = results.summary
    assert summary.p_value[0] < 0.01 < summary.p_value[1] == 1
    assert summary.selected_accuracy.between(summary.interval_low, summary.interval_high).all()
    assert {(s.n_train + len(s.test_rows), s.grouped) for s in results.runs[0].splits} == {(178, True)}
