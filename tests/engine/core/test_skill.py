from itertools import pairwise

import pytest
from random_games import MATSURI, START, play, texts
from support import Gui, errors, legal_moves

from cython_ext import Handcrafted, Position
from engine.core.skill import Skill
from searchers.policy import policy_gaps, shipped_policy
from searchers.registry import Registry

DEFAULTS = {"Searcher": "alphabeta", "Threads": 1, "USI_Hash": 4, "USI_AnalyseMode": "false", "Seed": 1}
BISHOP_TAKEN = "7g7f 3c3d 2g2f 2b8h+"


@pytest.fixture(scope="module")
def gui(tmp_path_factory):
    with Gui(tmp_path_factory.mktemp("plugins")) as gui:
        yield gui.start()


def skill(level, seed=1):
    return Skill({"SkillLevel": level, "Seed": seed}, 0)


def game(gui, limits, plies=30, **options):
    gui.configure({**DEFAULTS, **options})
    moves = []
    while len(moves) < plies and "resign" not in moves:
        moves.append(gui.go(f"startpos moves {' '.join(moves)}", limits).move)
    return moves


def test_each_level_may_see_more_than_the_one_before():
    for lower, higher in pairwise(map(skill, range(20))):
        assert lower.nodes < higher.nodes
        assert lower.depth <= higher.depth
    assert all(lower.depth < higher.depth for lower, higher in pairwise(map(skill, range(15, 20))))


def test_full_strength_is_left_alone():
    full, exact, moves = skill(20), Handcrafted(), Position(MATSURI).legal_moves()
    assert (full.depth, full.nodes, full.noticed(Position(MATSURI), moves)) == (0, 0, moves)
    assert full.evaluation(exact) is exact


def test_a_beginner_thinks_of_few_moves_and_may_overlook_a_capture_but_no_recapture():
    position = Position("4k4/9/8p/9/9/9/9/9/4K3R b G 1")
    noticed = [set(texts(skill(0, seed).noticed(position, position.legal_moves()))) for seed in range(1, 41)]
    assert {len(moves - {"1i1c", "1i1c+"}) for moves in noticed} == {1}
    assert {"1i1c+" in moves for moves in noticed} == {True, False}
    position = play("4k4/8p/9/9/9/9/9/9/4K3R w G 1", "1b1c")
    assert all("1i1c+" in texts(skill(0, seed).noticed(position, position.legal_moves())) for seed in range(1, 41))


def test_an_overlooked_piece_is_as_if_it_were_not_there():
    policy, there, gone = shipped_policy(), Position("4k4/9/b8/9/9/9/9/2R6/4K4 b G 1"), "4k4/9/9/9/9/9/9/2R6/4K4 b G 1"
    moves = [move for move in there.legal_moves() if not there.captured_piece(move)]
    bishop, their_king, our_rook = 74, 36, 61
    without = policy_gaps(policy, Position(gone), moves)
    assert policy_gaps(policy, there, moves, {bishop, their_king, our_rook}) == without
    assert policy_gaps(policy, there, moves) != without
    assert there.piece_at("9c") == "b"
    with pytest.raises(ValueError, match="not legal"):
        policy_gaps(policy, Position(), moves)


def test_a_beginner_sees_every_answer_to_check():
    position = Position("4r3k/9/9/9/9/9/9/9/4K4 b G 1")
    assert skill(0).noticed(position, position.legal_moves()) == position.legal_moves()


@pytest.mark.parametrize("level", [0, 5])
def test_no_level_forgets_to_take_a_bishop_back(gui, level):
    for seed in range(1, 21):
        gui.configure({**DEFAULTS, "SkillLevel": level, "Seed": seed})
        assert gui.go(f"startpos moves {BISHOP_TAKEN}", "").move in ("7i8h", "2h8h")


@pytest.mark.parametrize("level", [0, 12])
def test_a_level_plays_the_same_with_more_time_threads_or_memory(gui, level):
    plain = game(gui, "", SkillLevel=level)
    assert game(gui, "btime 0 wtime 0 byoyomi 60000", SkillLevel=level, Threads=3, USI_Hash=8) == plain
    assert game(gui, "btime 900000 wtime 900000 binc 5000 winc 5000", SkillLevel=level) == plain
    assert game(gui, "", SkillLevel=level, Seed=2) != plain


def test_without_a_seed_each_game_has_new_noise(gui):
    assert game(gui, "", SkillLevel=0, Seed=0) != game(gui, "", SkillLevel=0, Seed=0)


def test_a_higher_level_wins(gui, launch):
    gui.configure({**DEFAULTS, "SkillLevel": 0})
    players = [gui, launch().start(SkillLevel=10, Seed=1)]
    position = Position()
    while not (outcome := position.outcome()):
        position.push(players[position.turn].go(f"startpos moves {' '.join(map(str, position.moves))}", "").move)
    assert outcome.winner == 1


@pytest.mark.parametrize("searcher", Registry().classes)
def test_every_searcher_keeps_to_a_level(gui, searcher):
    gui.configure({**DEFAULTS, "SkillLevel": 3, "Searcher": searcher})
    answer = gui.go(f"sfen {MATSURI}", "btime 0 wtime 0 byoyomi 60000")
    assert not errors(answer.lines)
    assert answer.move in legal_moves(f"sfen {MATSURI}")
    # A playout or an expansion that has begun is finished.
    assert answer.last("nodes") < skill(3).nodes + 600


def test_a_tighter_limit_still_holds(gui):
    gui.configure({**DEFAULTS, "SkillLevel": 15})
    assert [gui.go("startpos", f"depth {depth}").last("depth") for depth in (2, 30)] == [2, skill(15).depth]


@pytest.mark.parametrize("option", ["SkillLevel value 20", "USI_AnalyseMode value true"])
def test_no_evaluation_noise_lingers_at_full_strength(gui, option):
    def search():
        answer = gui.go(f"sfen {play(START, BISHOP_TAKEN).sfen()}", "depth 6")
        return answer.move, answer.score, answer.last("nodes")

    gui.configure({**DEFAULTS, "SkillLevel": 20})
    exact = search()
    gui.configure({"SkillLevel": 6})
    assert search() != exact
    gui.send(f"setoption name {option}")
    assert search() == exact


def test_analysis_goes_beyond_the_level(gui):
    gui.configure({**DEFAULTS, "SkillLevel": 0})
    gui.send("position startpos", "go infinite")
    gui.until(tuple(f"info depth {depth} " for depth in range(2, 100)), seconds=10)
    gui.send("stop")
    gui.until("bestmove")
    assert gui.go("startpos", "depth 5").last("depth") == 1


def test_the_noise_lasts_for_the_game_whatever_is_asked_in_between(gui):
    gui.configure({"SkillLevel": 0, "Seed": 0})
    first = gui.go("startpos", "")
    gui.send("go mate 10", "go infinite", "stop")
    gui.until("bestmove")
    second = gui.go("startpos", "")
    assert (first.move, first.score) == (second.move, second.score)
