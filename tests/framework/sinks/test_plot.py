from io import BytesIO

import pytest
from PIL import Image

from dimlab.sinks.plot import draw, save_plot
from made_results import made_result


def test_fifty_runs_name_their_leaders_in_styles_that_need_no_colour():
    runs = [made_result(f"_m{n}", [[0.3, 0.4 + n / 100]]) for n in range(50)]
    faces, wine = draw([*runs, made_result(names={"dataset": "wine"})]).axes
    labels = [text.get_text() for text in faces.get_legend().get_texts()]
    assert (labels[0], labels[-1], len(faces.lines)) == ("89.0%  _m49", "42 more", 9)
    assert len(faces.lines[8].get_xdata()) == 42 * (len(faces.lines[0].get_xdata()) + 1)
    assert len({line.get_marker() for line in faces.lines[:8]}) == 8
    assert wine.lines[0].get_xydata().ravel() == pytest.approx([2, 0.6, 4, 0.8, 6, 0.85])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "run",
    [
        made_result(r"$\nosuch$ 顔", names={"dataset": "$a^$"}),
        made_result(curves=[[1.0]], names={"reducer": "none"}),
        made_result(curves=(), status="failed"),
    ],
)
def test_awkward_runs_are_drawn(run):
    file = BytesIO()
    save_plot([run], file)
    assert Image.open(file).convert("L").getextrema()[0] < 50
