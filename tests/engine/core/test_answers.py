"""What a player sees: the move, the scores and the lines."""

import gc
import threading

import pytest
from output_checker import MateWatcher, blocks_of, complaints
from support import MATE_IN_ONE, MATSURI, errors, eventually, legal_moves

from cython_ext import Handcrafted, Move, Position
from engine import Engine
from engine.core.lines import DECISIVE, in_order
from engine.core.state import EngineState
from engine.records.positions import parse_position
from searchers import MATE, Limits, Line, Searcher, analyse
from searchers.alphabeta import AlphaBeta
from searchers.tree import TreeSearcher

TREES = ["hybrid", "bestfirst", "uct-eval"]
BISHOP_EXCHANGE = "startpos moves 7g7f 3c3d 8h7g"
# After the promotion, the pawn drop that follows would be an illegal mate.
PAWN_DROP_MATE, NON_PROMOTION = "sfen 8k/5G3/9/6RS1/9/9/gs7/9/K8 b P 1", "3d3a"
MATE_IN_17 = "sfen lr5nl/6k2/6bpp/p1p1S1R2/1P1np2P1/P1P1P3P/3K5/1S3G3/LN5NL b 2G6Pbg2sp 95"
FIND_MATE_IN_17 = "nodes 6000000 searchmoves 3d3c+"
MATE_IN_3 = "sfen 7kl/9/5+P3/9/9/9/9/9/9 b GS2r2b3g3s4n3l17p 1"
ONLY_MOVE = "sfen l6nl/6k2/+P3p2p1/1B1p1Pp1p/1p7/7nP/3P1SP1L/2+p3GK1/L6+r1 b B2G2S5Prgs2np 1"
QUIET = "startpos moves 7g7f 3c3d 2g2f 8c8d"


def best(answer):
    return blocks_of(answer.lines)[-1][0]


def checked(gui, position, limits, **how):
    answer = gui.go(position, limits)
    assert complaints(position, answer.lines, **how) + errors(answer.lines) == []
    return answer


@pytest.mark.parametrize("searcher", ["alphabeta", "minimax", "random", "uct", "tds-uct", *TREES])
def test_a_needless_non_promotion_takes_no_line(launch, searcher):
    gui = launch().start(Searcher=searcher, MultiPV=600)
    moves = {info.pv[0] for info in blocks_of(checked(gui, BISHOP_EXCHANGE, "nodes 40000").lines)[-1]}
    assert "2b7g" not in moves
    assert checked(gui, BISHOP_EXCHANGE, "nodes 3000 searchmoves 2b7g", searchmoves=["2b7g"]).move == "2b7g"


def test_analyse_leaves_them_out_too():
    lines = analyse(parse_position(BISHOP_EXCHANGE), Limits(depth=2, multipv=600)).lines
    assert legal_moves(BISHOP_EXCHANGE) - {str(line.pv[0]) for line in lines} == {"2b7g"}


@pytest.mark.parametrize("searcher", ["alphabeta", "minimax", *TREES])
def test_it_declines_to_promote_to_avoid_a_pawn_drop_mate(launch, searcher):
    answer = checked(launch().start(Searcher=searcher), PAWN_DROP_MATE, "nodes 3000")
    assert answer.move == NON_PROMOTION
    assert best(answer).mate > 0


def test_an_only_move_is_searched(launch):
    answer = checked(launch().start(), ONLY_MOVE, "btime 0 wtime 0 byoyomi 8000")
    assert best(answer).mate == -8
    assert " ponder " in answer.lines[-1]


def test_a_searcher_without_a_score_gets_that_of_a_search_and_not_the_evaluation(launch):
    """The rook has just been left to a pawn."""
    gui = launch().start(Searcher="random", EvalFile="handcrafted", ResignValue=500)
    answer = checked(gui, "sfen 4k4/9/9/4r4/4P4/9/9/9/4K4 b - 1", "nodes 10 searchmoves 5e5d")
    assert (answer.move, best(answer).cp > 500) == ("5e5d", True)


@pytest.mark.parametrize("searcher", ["alphabeta", "minimax", *TREES])
@pytest.mark.parametrize("cycles", [0, 1])
def test_a_position_that_was_seen_before_the_root_is_no_draw(launch, searcher, cycles):
    game = "sfen ln2k2nl/9/pp2P2pp/9/9/9/PP5PP/9/LN2K2NL b G 1 moves" + " 5i5h 5a4a 5h5i 4a5a" * cycles
    gui = launch().start(Searcher=searcher)
    assert best(checked(gui, f"{game} 5i5h 5a4a 5h5i", "nodes 30000 searchmoves 4a5a")).mate == -2
    assert checked(gui, f"{game} 5i5h 5a4a 5h5i", "nodes 30000").move != "4a5a"


def test_the_fourth_time_is_a_draw(gui):
    game = "sfen ln2k2nl/9/pp2P2pp/9/9/9/PP5PP/9/LN2K2NL b G 1 moves" + " 5i5h 5a4a 5h5i 4a5a" * 2
    answer = checked(gui, f"{game} 5i5h 5a4a 5h5i", "nodes 30000")
    assert (answer.move, best(answer).cp) == ("4a5a", 0)


@pytest.mark.parametrize("searcher", ["alphabeta", "hybrid"])
@pytest.mark.parametrize("defence", [0, -1, None], ids=["first", "last", "expected"])
def test_an_announced_mate_is_played_out(launch, searcher, defence):
    gui, watcher = launch().start(Searcher=searcher, USI_Hash=64, EvalFile="handcrafted"), MateWatcher()
    game, limits = f"{MATE_IN_17} moves", FIND_MATE_IN_17
    while True:
        answer, limits = checked(gui, game, limits), "nodes 300"
        assert watcher.complaints(answer.lines) == [] and watcher.announced
        game += f" {answer.move}"
        if not (replies := sorted(legal_moves(game))):
            break
        game += f" {best(answer).pv[1] if defence is None else replies[defence]}"


@pytest.mark.parametrize("meanwhile", ["a low clock", "go mate", "set-up", "a book"])
def test_nothing_comes_between_a_mate_and_its_end(launch, tmp_path, meanwhile):
    gui, limits = launch().start(USI_Hash=64, EvalFile="handcrafted"), "nodes 50"
    pv = best(checked(gui, MATE_IN_17, FIND_MATE_IN_17)).pv
    reply = min(legal_moves(f"{MATE_IN_17} moves {pv[0]}") - {pv[1]}) if meanwhile == "a low clock" else pv[1]
    game = f"{MATE_IN_17} moves {pv[0]} {reply}"
    if meanwhile == "a low clock":
        limits = "btime 50 wtime 50"
    elif meanwhile == "go mate":
        gui.send("go mate 1")
        gui.until("checkmate")
    elif meanwhile == "set-up":
        gui.send("setoption name USI_Hash value 512")
        limits = "byoyomi 12"
    else:
        (tmp_path / "book.db").write_text(f"sfen {parse_position(game).sfen()}\n9g9f none 0 1 1\n")
        gui.send(f"setoption name BookFile value {tmp_path / 'book.db'}")
    assert 0 < best(checked(gui, game, limits)).mate <= len(pv) - 2


def test_a_books_mate_score_is_shown_as_decisive(launch, tmp_path):
    (tmp_path / "book.db").write_text(f"sfen {Position().sfen()}\n2g2f 8c8d 31995 40 1\n")
    assert best(checked(launch().start(BookFile=tmp_path / "book.db"), "startpos", "depth 1")).cp == DECISIVE


@pytest.mark.parametrize(
    ("options", "cause", "cure"),
    [
        ({"Searcher": "uct", "TreeBackup": "minimax"}, "makes no sense", {"TreeBackup": "mean"}),
        ({"LogFile": "no/such/log"}, "cannot be opened", {"LogFile": "<empty>"}),
        ({"Searcher": "minimax", "Ranks": 2}, "no effect", {"Ranks": 1}),
        ({"Eval_File": "x"}, "no option Eval_File", None),
    ],
)
def test_every_kind_of_wrong_set_up_is_said_again(launch, options, cause, cure):
    gui = launch().start(**options)
    assert sum(cause in line for line in gui.go("startpos", "depth 1").lines) == 1
    if cure:
        gui.configure(cure)
        assert cause not in "".join(gui.go("startpos", "depth 1").lines)


def test_a_long_mate_is_found_and_then_played_on_few_nodes(gui):
    pv = best(checked(gui, MATE_IN_17, "nodes 700000")).pv
    assert len(pv) == 17
    assert best(checked(gui, f"{MATE_IN_17} moves {pv[0]} {pv[1]}", "nodes 3000")).mate == 15


def test_a_mate_shrinks_for_both_sides_as_its_line_is_stepped_through(launch):
    gui = launch().start(USI_Hash=64, EvalFile="handcrafted")
    first = best(checked(gui, MATE_IN_17, FIND_MATE_IN_17))
    for ply in range(1, first.mate):
        mate = best(checked(gui, f"{MATE_IN_17} moves {' '.join(first.pv[:ply])}", "nodes 100")).mate
        assert 0 < mate * (-1) ** ply <= first.mate - ply


@pytest.mark.parametrize("searcher", ["alphabeta", "hybrid"])
@pytest.mark.parametrize("multipv", [1, 3])
def test_a_mate_has_its_whole_line(launch, searcher, multipv):
    answer = checked(launch().start(Searcher=searcher, MultiPV=multipv), MATE_IN_3, "nodes 3000000")
    assert (best(answer).mate, len(best(answer).pv)) == (3, 3)


def test_multipv_does_not_cost_the_tree_its_mate(launch):
    answer = checked(launch().start(Searcher="hybrid", MultiPV=3), MATE_IN_17, "nodes 3000000")
    assert best(answer).mate > 0
    assert len(blocks_of(answer.lines)[-1]) == 3


@pytest.mark.parametrize("multipv", [1, 3])
def test_a_search_that_is_stopped_anywhere_ends_on_a_sound_block(launch, multipv):
    gui = launch().start(MultiPV=multipv)
    for nodes in range(1000, 60_000, 1700):
        gui.configure({})
        assert len(blocks_of(checked(gui, QUIET, f"nodes {nodes}").lines)[-1]) == multipv


def test_an_unfinished_line_is_marked_as_a_bound():
    position, limits = parse_position(MATSURI), [Limits(nodes=nodes) for nodes in range(500, 8000, 37)]
    assert {"exact", "lower"} <= {analyse(position, each, evaluation=Handcrafted()).lines[0].bound for each in limits}


@pytest.mark.parametrize("code", [27_000, 28_000, 29_000])
def test_no_internal_score_is_shown(code):
    lines = [Line((Move(move),), score) for move, score in (("7g7f", code), ("2g2f", 50), ("1g1f", -code))]
    assert [line.score for line in in_order(lines)] == [DECISIVE, 50, -DECISIVE]


def test_a_win_by_the_opponents_perpetual_check_is_shown_as_decisive(gui):
    game = "sfen 8k/9/9/9/9/9/9/9/K6R1 b - 1 moves" + " 2i1i 1a2a 1i2i 2a1a" * 2 + " 2i1i 1a2a 1i2i"
    answer = checked(gui, game, "depth 6")
    assert (answer.move, best(answer).cp) == ("2a1a", DECISIVE)


@pytest.mark.parametrize("searcher", ["alphabeta", "hybrid"])
def test_a_level_plays_its_own_move_and_shows_a_true_score(launch, searcher):
    gui, moves = launch().start(Searcher=searcher, EvalFile="handcrafted", SkillLevel=0, ResignValue=300), set()
    for seed in range(1, 9):
        gui.configure({"Seed": seed})
        answer = checked(gui, QUIET, "byoyomi 3000", chooses_freely=True)
        assert abs(best(answer).cp) < 150
        moves.add(answer.move)
    assert len(moves) > 2 and "resign" not in moves


def test_a_plug_ins_mate_is_completed_but_never_played_for_it():
    class Boaster(Searcher):
        name = "boaster"

        def think(self, main):
            main.report(Line((Move("S*3b") if main.root_pos.move_number == 1 else main.root_moves[0],), MATE - 3))
            return main.best_move()

    with Engine(Searcher=Boaster, USI_Hash=1) as engine:
        position, result = parse_position(MATE_IN_3), engine.analyse(MATE_IN_3, nodes=1)
        assert len(result.lines[0].pv) == 3
        for move in result.lines[0].pv[:2]:
            position.push(move)
        assert engine.analyse(position, nodes=1).move != position.mate_in_one()


@pytest.mark.parametrize("word", ["resign", "win", "rep_draw", "timeout", "break"])
def test_a_closing_word_is_dropped(gui, word):
    gui.go(QUIET, "depth 1")
    for game in (QUIET, "startpos", MATE_IN_ONE):
        answer = gui.go(f"{game} {word}", "depth 1")
        assert (answer.move in legal_moves(game), errors(answer.lines)) == (True, [])
    assert errors(gui.ask(f"position {QUIET} {word}", f"position {QUIET} {word} 2f2e"))


def test_each_games_first_search_says_what_is_still_wrong_and_what_is_in_use(launch):
    gui = launch().start(EvalFile="missing.knet", BookFile="missing.db", Threads="many")
    for _ in range(2):
        said = [line for line in gui.go("startpos", "nodes 100").lines if line.startswith("info string")]
        assert [sum(word in line for line in said) for word in ("missing.knet", "missing.db", "many")] == [1, 1, 1]
        assert said[3:] == ["info string evaluation shipped, book none"]
        assert not [line for line in gui.go("startpos", "nodes 100").lines if line.startswith("info string")]
        gui.send("usinewgame")
    gui.configure({"EvalFile": "handcrafted", "BookFile": "no_book", "Threads": 1})
    assert gui.go("startpos", "nodes 100").lines[:-2] == ["info string evaluation handcrafted, book none"]


@pytest.mark.parametrize("options", [{}, {"Searcher": "hybrid"}, {"SkillLevel": 12}], ids=str)
def test_no_set_up_costs_a_move_its_search(monkeypatch, options):
    may_finish, make_table = threading.Event(), EngineState._make_table
    with Engine(USI_Hash=1, **options) as engine:
        monkeypatch.setattr(EngineState, "_make_table", lambda *given: may_finish.wait() and make_table(*given))
        engine.set_option("USI_Hash", 2)
        for _ in range(2):
            result = engine.analyse("startpos moves 7g7f 3c3d 2g2f 2b8h+", byoyomi=600, depth=6)
            assert (result.move.to_square, result.nodes > 30, result.errors) == ("8h", True, ())
        may_finish.set()
        assert engine.analyse(Position(), depth=1).move and engine.searcher.name == engine.options["Searcher"]


def test_an_engine_that_is_dropped_ends_its_threads():
    before = set(threading.enumerate())
    Engine(USI_Hash=1, Threads=2).analyse(Position(), depth=1)
    gc.collect()
    assert eventually(lambda: set(threading.enumerate()) <= before, seconds=20)


def test_a_trees_mate_by_quiet_moves_shrinks_when_the_defender_leaves_its_line(launch):
    gui, watcher = launch().start(Searcher="hybrid"), MateWatcher()
    game, announced = "sfen 8k/9/8P/9/9/9/9/r8/K8 b - 1 moves", []
    for moves in ("", " 9i9h 1a2b", " R*4c 2b3b", " 4c5c+ 3b4a"):
        game += moves
        assert watcher.complaints(checked(gui, game, "nodes 100000").lines) == []
        announced.append(watcher.announced)
    # The lengths that it finds depend on the shipped network.
    assert all(announced) and announced == sorted(set(announced), reverse=True)


@pytest.mark.parametrize("built_in", [TreeSearcher, AlphaBeta])
@pytest.mark.parametrize(("board", "mates"), [("9/6k2/5R2P/9/9/9/9/K8/9", True), ("9/9/5R3/9/9/9/6k2/K8/9", False)])
def test_a_mate_without_its_line_is_looked_for_again_and_shown_only_if_found(built_in, board, mates):
    class Claims(built_in):
        name = "claims"

        def think(self, main):
            main.report(Line((Move("4c5c+"),), MATE - 7))
            return Move("4c5c+")

    with Engine(Searcher=Claims, USI_Hash=1, EvalFile="handcrafted") as engine:
        result = engine.analyse(f"sfen {board} b - 1", nodes=100_000)
    [line] = result.lines
    assert mates or 50_000 < result.nodes <= 100_000
    assert (line.mate == len(line.pv)) if mates else (line.score == DECISIVE)


def test_the_built_in_book_is_named_where_it_applies(launch):
    handicap = "sfen lnsgkgsnl/1r7/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL w - 1"
    for position, book in (("startpos", "built-in"), (handicap, "none")):
        answer = launch().start(OpeningStyle="any").go(position, "byoyomi 300")
        assert f"info string evaluation shipped, book {book}" in answer.lines
