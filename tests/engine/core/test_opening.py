from collections import Counter
from itertools import cycle
from queue import Queue
from unittest.mock import patch

import pytest
from support import bestmoves

from cython_ext import Position
from engine import Engine
from engine.book.formations import FORMATIONS, next_steps, style_of_the_game
from engine.book.joseki import DOUBLE_STATIC_ROOK, joseki_line
from engine.core.results import Result
from engine.core.search_task import SearchTask
from engine.records import read_records
from engine.tools.book.db_file import read_db

CLOCK = {"btime": 0, "wtime": 0, "byoyomi": 60_000}
BISHOPS_IN_HAND = "lnsgkgsnl/1r7/ppppppppp/9/9/9/PPPPPPPPP/7R1/LNSGKGSNL b Bb 1"


def is_by_book(position="", options=None, **limits):
    with Engine(options, USI_Hash=1, NodesLimit=500) as engine, patch.object(SearchTask, "result_of_search") as search:
        search.return_value = Result(None)
        assert not engine.analyse(position or Position(), **limits).errors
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


@pytest.mark.parametrize("moves", ["5g5f 3c3d 6i5h", "6i5h 3c3d 5i6i"])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_ranging_gives_up_a_small_lead_for_the_swing(moves, seed):
    with Engine(USI_Hash=1, OpeningStyle="ranging", Seed=seed) as engine:
        assert engine.analyse(after(moves), nodes=40_000).move in next_steps(after(moves), "ranging", seed)


def test_ranging_takes_a_free_bishop_before_the_swing():
    with Engine(USI_Hash=1, OpeningStyle="ranging", Seed=1) as engine:
        assert str(engine.analyse(after("7g7f 3c3d 7i6h"), nodes=40_000).move) == "2b8h+"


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


@pytest.mark.parametrize("level", [0, 2, 4])
def test_no_step_of_a_level_gives_the_bishop_away(level):
    no_search = patch.object(SearchTask, "result_of_search", return_value=Result(None))
    for seed in range(1, 25):
        with Engine(USI_Hash=1, SkillLevel=level, Seed=seed) as engine, no_search:
            assert str(engine.analyse(after("7g7f 3c3d 2g2f 8c8d"), nodes=4000, **CLOCK).move) != "7i6h"


def test_any_style_prepares_a_swing_as_ranging_does():
    position = after("7g7f 3c3d")
    for seed in [seed for seed in range(1, 40) if style_of_the_game(position, "any", seed) == "ranging"]:
        with Engine(USI_Hash=1, Seed=seed) as any_style, Engine(USI_Hash=1, Seed=seed, OpeningStyle="ranging") as other:
            assert any_style.analyse(position, **CLOCK).move == other.analyse(position, **CLOCK).move


@pytest.mark.parametrize("level", [0, 5])
def test_a_levels_central_rook_swings_before_it_offers_its_bishop(level):
    with Engine(USI_Hash=1, OpeningStyle="ranging", SkillLevel=level, Seed=2) as engine:
        assert str(engine.analyse(after("2g2f 3c3d 7g7f 5c5d 2f2e"), **CLOCK).move) == "8b5b"


def test_an_opposing_rook_goes_on_to_a_mino():
    steps = {*map(str, next_steps(after("7g7f 8c8d 8h7g 3c3d 6g6f 7a6b 2h8h 5a4b"), "any", 2))}
    assert "5i4h" in steps and "2g2f" not in steps


def test_the_king_goes_round_a_silver_that_has_come_first():
    position, waiting = after("7g7f 9c9d 5g5f 9d9e 2h5h 1c1d 8h7g 7a6b 5i4h 6a5b 3i3h 3a3b"), cycle(["5a4b", "4b5a"])
    for step in ("4h3i", "3i2h", "7i6h"):
        assert str(next_steps(position, "ranging", 1)[0]) == step
        position.push(step)
        position.push(next(waiting))


@pytest.mark.parametrize(
    ("moves", "style", "step"),
    [
        ("7g7f 1c1d 6g6f {} 2h6h 5a4b", "ranging", "1g1f"),
        ("2g2f 9c9d 2f2e {} 6i7h 4a3b 3i3h 7a6b", "static", "9g9f"),
        ("7g7f 5c5d 7i6h {} 6h7g 4a3b", "static", "5g5f"),
    ],
)
def test_no_step_meets_a_pawn(moves, style, step):
    file = step[0]
    assert step in map(str, next_steps(after(moves.format("6a5b")), style, 1))
    assert step not in map(str, next_steps(after(moves.format(f"{file}d{file}e")), style, 1))


def test_it_plays_when_the_clocks_come_with_the_ponderhit():
    with Engine(USI_Hash=1, Seed=1, NodesLimit=500) as engine:
        messages = Queue()
        engine.go(Position(), ponder=True, on_message=messages.put)
        assert messages.get().text.endswith("book built-in")
        engine.ponderhit(**CLOCK)
        assert engine.wait().move in next_steps(Position(), "any", 1)


@pytest.mark.parametrize("limit", ["movetime", "nodes"])
def test_a_ponder_with_another_limit_is_on_no_clock(limit):
    with Engine(USI_Hash=1) as engine:
        messages = Queue()
        engine.go(Position(), ponder=True, on_message=messages.put, **{limit: 500})
        assert messages.get().text.endswith("book none")


def test_a_step_keeps_to_a_depth_limit():
    with Engine(USI_Hash=1, OpeningStyle="ranging") as engine:
        assert engine.analyse(Position(), depth=2).lines[0].depth == 2


def test_the_castle_waits_for_the_rook():
    assert {*map(str, next_steps(after("7g7f 3c3d 6g6f 8c8d"), "ranging", 1))} == {"2h6h", "2h7h", "2h5h"}


def test_a_step_counts_its_nodes_and_keeps_to_their_limit():
    with Engine(USI_Hash=1) as engine:
        assert 100 < engine.analyse(after("7g7f 9c9d"), nodes=1000, **CLOCK).nodes <= 1000


@pytest.mark.parametrize(("moves", "guard"), [("2g2f 3c3d 2f2e", "2b3c"), ("7g7f 8c8d 6g6f 8d8e", "8h7g")])
@pytest.mark.parametrize("seed", range(1, 5))
def test_the_rook_pawn_is_met_before_the_swing(moves, guard, seed):
    with Engine(USI_Hash=1, OpeningStyle="ranging", Seed=seed) as engine:
        assert str(engine.analyse(after(moves), **CLOCK).move) == guard


def test_no_castle_is_built_during_a_fight():
    assert next_steps(after("2g2f 3c3d 2f2e 8b4b 9g9f"), "ranging", 1)
    assert not next_steps(after("2g2f 3c3d 2f2e 8b4b 2e2d 2c2d 2h2d"), "ranging", 1)


def test_any_style_keeps_to_what_it_has_shown():
    styles = {
        moves: Counter(style_of_the_game(after(moves), "any", seed) for seed in range(120))
        for moves in ("7g7f 3c3d", "2g2f 3c3d", "2h6h 3c3d")
    }
    assert 10 <= styles["7g7f 3c3d"]["ranging"] <= 30
    assert (styles["2g2f 3c3d"]["ranging"], styles["2h6h 3c3d"]["ranging"]) == (0, 120)


def test_a_step_is_shown_on_one_scale_and_a_lost_game_is_resigned(monkeypatch):
    # In a lost game, chance decides whether a step is within the margin.
    monkeypatch.setattr("engine.core.opening._MARGIN_FOR_A_CHOICE", 10_000)
    a_bishop_down = after("7g7f 3c3d 8h2b+ 3a2b B*3c 2b3c")
    results = []
    for option in ({}, {"Searcher": "uct"}, {"ResignValue": 500}):
        with Engine(option, USI_Hash=1, OpeningStyle="static", Seed=1) as engine:
            results.append(engine.analyse(a_bishop_down, nodes=8000))
    assert results[0].score == results[1].score < -500
    assert [result.resigns for result in results] == [False, False, True]


def test_the_scored_joseki_are_made_from_the_lines():
    book, records = read_db(DOUBLE_STATIC_ROOK.with_suffix(".db")), read_records(DOUBLE_STATIC_ROOK)
    known = {(key, move) for key, node in book.nodes.items() for move, entry in node.entries.items() if entry.count}
    assert known == {
        (position.sfen().rpartition(" ")[0], str(move))
        for record in records
        for position, move in zip(record.positions(), record.moves, strict=False)
    }


def test_joseki_lead_to_a_bishop_exchange_a_double_wing_and_a_yagura():
    played = set()
    for seed in range(100):
        position = Position()
        while line := joseki_line(position, position.legal_moves(), seed):
            position.push(line.pv[0])
        played |= {*map(str, position.moves)}
    assert played >= {"2b7g+", "2h2d", "5g5f"}


@pytest.mark.parametrize(
    ("options", "is_known"), [({}, True), ({"SkillLevel": 10}, False), ({"OpeningStyle": "ranging"}, False)]
)
def test_joseki_are_played_at_once_by_a_static_rook_at_full_strength(options, is_known):
    with Engine({"OpeningStyle": "static"} | options, USI_Hash=1) as engine:
        assert (engine.analyse(after("2g2f"), **CLOCK).nodes == 0) == is_known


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
