import pytest

from engine.tools.client import MATE, SearchOutput


@pytest.mark.parametrize(
    ("lines", "score"),
    [
        (["info depth 1 score cp 5", "info depth 2 score cp -30 lowerbound pv 7g7f"], -30),
        (["info multipv 1 score cp 9", "info multipv 2 score cp 1", "info multipv 12 score cp 0"], 9),
        (["info score cp 9", "info string score cp 1", "info nodes 5"], 9),
        (["info score mate 3"], MATE - 3),
        (["info score mate -"], -MATE),
        (["info score cp nonsense"], None),
    ],
)
def test_the_score_is_the_last_of_the_best_line(lines, score):
    assert SearchOutput([*lines, "bestmove 7g7f"], 0).score == score
