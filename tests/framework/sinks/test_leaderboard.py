from dimlab.sinks.leaderboard import leaderboard
from made_results import made_result


def rows(text):
    return [line.split() for line in text.splitlines() if "%" in line]


def test_ranks_by_the_selected_accuracy_and_not_by_the_peak():
    text = leaderboard([made_result("lucky", [[0.5, 0.6, 0.99]]), made_result("sound"), made_result("twin")])
    assert rows(text) == [
        ["1", "80.00%", "14.1", "4", "0.00%", "0.000", "85.00%", "6", "sound"],
        ["1", "80.00%", "14.1", "4", "0.00%", "0.000", "85.00%", "6", "twin"],
        ["3", "60.00%", "-", "4", "0.00%", "0.000", "99.00%", "6", "lucky"],
    ]
    assert "test peak" in text
    assert "still picked on test rows" in " ".join(text.split())


def test_each_data_set_and_protocol_has_its_own_ranking():
    settings = [{"protocol.train": 4}, {"protocol.train": 5}, {"dataset": "wine"}]
    text = leaderboard([made_result(curves=[[0.1 * n]], names=names) for n, names in enumerate(settings)])
    assert [row[0] for row in rows(text)] == ["1", "1", "1"]
    assert "faces protocol.train=5 (1 split)" in text


def test_remarks_are_told_once_and_everything_fits_80_columns():
    runs = [made_result(f"kmmc kernel.gamma={n} " * 4, notes=("The graph is split.",)) for n in range(60)]
    runs += [
        made_result("[red]a\x1b[2J", (), status="failed", reason="boom " * 500),
        made_result("lda", (), status="skipped", reason="One row a class."),
    ]
    text = leaderboard(runs)
    assert max(map(len, text.splitlines())) <= 80
    assert " ".join(text.split()).count("and 57 more: The graph is split.") == 1
    assert "and 35 more in summary.csv" in text
    assert "Skipped:\n  lda: One row a class." in text
    assert "Failed:\n  [red]a\\x1b[2J: boom" in text
