from collections import Counter
from itertools import cycle
from unittest.mock import patch

import pytest
from support import bestmoves

from cython_ext import Position
from engine import Engine
from engine.book.formations import FORMATIONS, next_steps
from engine.core.results import Result
from engine.core.search_task import SearchTask

CLOCK = {"btime": 0, "wtime": 0, "byoyomi": 60_000}
BISHOPS_IN_HAND = "lnsgkgsnl/1r7/ppppppppp/9/9/9/PPPPPPPPP/7R1/LNSGKGSNL b Bb 1"


def is_by_book(position="", options=None, **limits):
    with Engine(options, USI_Hash=1, NodesLimit=500) as engine, patch.object(SearchTask, "result_of_search") as search:
        search.return_value = Result(None)
        engine.analyse(position or Position(), **limits)
        return not search.called


def after(moves):
    position = Position()
    for move in moves.split():
        position.push(move)
    return position


@pytest.mark.parametrize("name", FORMATIONS)
def test_each_formation_can_be_built(name):
    formation = FORMATIONS[name]
    position = Position(BISHOPS_IN_HAND) if "Bishop Exchange" in name else Position()
    for number, step in enumerate(formation.steps.split()):
        assert position.moved_piece(step[1:]) == step[0]
        position.push(step[1:])
        position.push("5b5a" if number % 2 else "5a5b")


def test_any_style_varies_and_opens_with_a_usual_pawn():
    first = Counter(str(next_steps(Position(), "any", seed)[0]) for seed in range(100))
    assert first.keys() == {"7g7f", "2g2f"} and min(first.values()) > 20


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("level", [0, 20])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_ranging_swings_the_rook_within_eight_moves(side, level, seed):
    position = Position()
    options = {"USI_Hash": 1, "NodesLimit": 2000, "Seed": seed}
    with (
        Engine(options, OpeningStyle="ranging", SkillLevel=level) as ranging,
        Engine(options, OpeningStyle="none") as other,
    ):
        for ply in range(16):
            position.push((ranging if ply % 2 == side else other).analyse(position, **CLOCK).move)
    swings = [{"2h5h", "2h6h", "2h7h"}, {"8b5b", "8b4b", "8b3b"}][side]
    assert swings & {*map(str, position.moves)}


def test_a_recapture_comes_before_the_formation():
    with Engine(USI_Hash=1, NodesLimit=2000, OpeningStyle="ranging") as engine:
        assert engine.analyse(after("7g7f 3c3d 5g5f 2b8h+"), **CLOCK).move.to_square == "8h"


@pytest.mark.parametrize("level", [0, 5, 8])
def test_a_level_does_not_castle_when_it_can_recapture(level):
    position = after(
        "7g7f 3c3d 2g2f 8c8d 6i7h 4c4d 7i6h 4a3b 6h7g 3a4b 3i4h 4b3c 5g5f 7a6b 4i5h 5c5d 5i6i 6a5b 6g6f 5a4a 5h6g 5b4c "
        "8h7i 2b3a 2f2e 8d8e 2e2d 3c2d 7i2d 2c2d"
    )
    assert next_steps(position, "any", 1)
    assert not is_by_book(position, {"SkillLevel": level, "Seed": 1}, **CLOCK)


@pytest.mark.parametrize("seed", range(1, 9))
def test_ranging_swings_the_rook_after_a_bishop_exchange(seed):
    position = after("7g7f 3c3d 8h2b+")
    options = {"USI_Hash": 1, "NodesLimit": 4000, "Seed": seed}
    with Engine(options, OpeningStyle="ranging") as ranging, Engine(options, OpeningStyle="static") as other:
        for ply in range(3, 16):
            position.push((ranging if ply % 2 else other).analyse(position, **CLOCK).move)
    assert {"8b5b", "8b4b", "8b3b"} & {*map(str, position.moves)}


def test_the_castle_waits_for_the_rook():
    assert {*map(str, next_steps(after("7g7f 3c3d 6g6f 8c8d"), "ranging", 1))} == {"2h6h", "2h7h", "2h5h"}


def test_a_step_counts_its_nodes_and_keeps_to_their_limit():
    with Engine(USI_Hash=1) as engine:
        assert 100 < engine.analyse(Position(), nodes=1000, **CLOCK).nodes <= 1000


def test_it_plays_on_a_clock_or_when_a_style_is_asked_for():
    assert is_by_book(**CLOCK)
    assert not is_by_book(movetime=60_000)
    assert is_by_book(options={"OpeningStyle": "static", "Searcher": "hybrid"}, movetime=60_000)
    assert not is_by_book(after("7g7f 3c3d").sfen(), **CLOCK)


@pytest.mark.parametrize(
    "option",
    [
        ("OpeningStyle", "none"), ("USI_OwnBook", False), ("BookFile", "no_book"), ("BookMoves", 0),
        ("USI_AnalyseMode", True), ("MultiPV", 2), ("Searcher", "hybrid"),
    ],
    ids=str,
)  # fmt: skip
def test_what_goes_without_it(option):
    assert not is_by_book(options=dict([option]), **CLOCK)


def test_a_gui_gets_other_openings_in_other_games(launch):
    gui, first = launch().start(OpeningStyle="any"), set()
    for _ in range(40):
        gui.send("usinewgame", "position startpos", "go btime 0 wtime 0 byoyomi 400")
        first |= {*bestmoves(gui.until("bestmove"))}
    assert first >= {"7g7f", "2g2f"}


@pytest.mark.parametrize("level", [0, 5, 10])
def test_a_level_builds_its_castle_and_keeps_it(level):
    position, waiting = Position(), cycle(["5a5b", "5b5a"])
    with Engine(USI_Hash=1, Seed=level + 1, OpeningStyle="ranging", SkillLevel=level) as engine:
        for _ in range(12):
            position.push(engine.analyse(position, **CLOCK).move)
            position.push(next(waiting))
    assert (position.piece_at("2h"), position.piece_at("3h")) == ("K", "S")
