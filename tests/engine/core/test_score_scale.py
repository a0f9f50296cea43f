import re

import pytest

from engine import Engine
from engine.core.score_scale import ScoreScale
from searchers import MATE

A_BISHOP_DOWN = "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/7R1/LNSGKGSNL b b 1"


def shown_by(gui):
    lines = gui.go(f"sfen {A_BISHOP_DOWN}", "depth 3").lines
    return int(re.findall(r"score cp (-?\d+)", "\n".join(lines))[-1]), lines[-1]


@pytest.mark.parametrize("draw", [0, -500, 77, 9000, 20_000])
def test_the_order_the_draw_and_the_codes_are_kept(draw):
    scale = ScoreScale(1.85, draw)
    shown = [*map(scale.shown, range(-MATE, MATE + 1))]
    assert shown == sorted(shown) and scale.shown(scale.draw_score) == draw
    assert [*map(scale.shown, (0, 100, -6000, 9999, MATE - 3))] == [0, 185, -9999, 9999, MATE - 3]


@pytest.mark.parametrize(("evaluation", "is_scaled"), [("shipped", True), ("handcrafted", False)])
def test_a_gui_and_resign_value_get_the_shown_score_and_python_its_own(launch, evaluation, is_scaled):
    with Engine(USI_Hash=4, EvalFile=evaluation) as engine:
        result = engine.analyse(A_BISHOP_DOWN, depth=3)
        shown = engine.shown(result.lines)[0].score
    assert shown / result.score == pytest.approx(1.8 if is_scaled else 1, abs=0.01)
    for margin, resigns in ((1, False), (0, True)):
        score, bestmove = shown_by(launch().start(EvalFile=evaluation, ResignValue=margin - shown))
        assert (score, bestmove == "bestmove resign") == (shown, resigns)


@pytest.mark.parametrize(
    ("options", "is_scaled"),
    [
        ({"Searcher": "uct"}, False),
        ({"Searcher": "tds-uct"}, False),
        ({"Searcher": "uct", "TreeLeaf": "cut-playout"}, True),
        ({"Searcher": "uct", "SkillLevel": 5}, True),
        ({"Searcher": "puct"}, True),
    ],
    ids=str,
)
def test_a_win_rate_is_not_scaled_again(options, is_scaled):
    with Engine(options, USI_Hash=4) as engine:
        line = engine.analyse(A_BISHOP_DOWN, nodes=5000).lines[0]._replace(score=1000)
        assert (engine.shown([line])[0].score != 1000) == is_scaled
