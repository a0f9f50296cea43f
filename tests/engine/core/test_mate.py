"""`go mate`."""

import pytest
from random_endgames import assert_mates
from support import MATE_IN_ONE, MATED, bestmoves, errors

LONG_MATE = "9/5k3/4PB3/3+N5/4s3s/3+R5/9/9/9 b N 1"
# The checks go on for longer than any test waits.
ENDLESS = "sfen 9/9/9/9/4k4/9/9/9/9 b 2R2Nb4g4s4l18p 1"


def mate(gui, position, limit="infinite"):
    gui.send(f"position {position}", f"go mate {limit}")
    return gui.until("checkmate")


@pytest.mark.parametrize("searcher", ["alphabeta", "random", "uct"])
def test_it_answers_whichever_searcher_is_chosen_and_the_game_goes_on(launch, searcher):
    gui = launch().start(Searcher=searcher)
    lines = mate(gui, MATE_IN_ONE, 5000)
    assert lines[-1] == "checkmate G*5b"
    assert "score mate 1 " in lines[-2]
    assert not errors(gui.go("startpos", "nodes 500").lines)
    assert not bestmoves(gui.ask())


@pytest.mark.parametrize("position", ["startpos", MATED, "sfen 8k/9/9/9/9/9/9/9/R8 b - 1"])
def test_nomate(gui, position):
    assert mate(gui, position)[-1] == "checkmate nomate"


@pytest.mark.parametrize("limit", ["30", "infinite nodes 100"])
def test_timeout(gui, limit):
    assert mate(gui, ENDLESS, limit)[-1] == "checkmate timeout"


def test_it_shows_progress_and_obeys_stop(gui):
    gui.send(f"position {ENDLESS}", "go mate infinite")
    assert " nodes " in gui.until("info")[-1]
    assert gui.ask() == []
    gui.send("stop")
    assert gui.until("checkmate")[-1] == "checkmate timeout"


def test_the_end_of_input_stops_it(gui):
    gui.send(f"position {ENDLESS}", "go mate infinite")
    assert gui.end_input()[-1] == "checkmate timeout"


@pytest.mark.parametrize("threads", [1, 4])
def test_a_long_mate_on_threads(launch, threads):
    gui = launch().start(Threads=threads)
    for _ in range(3):
        assert_mates(LONG_MATE, mate(gui, f"sfen {LONG_MATE}")[-1].split()[1:])
        assert mate(gui, "sfen 4n1k2/3l5/4+P1l2/8L/7G1/6N2/9/9/9 b GLsp 1")[-1] == "checkmate nomate"


def test_the_shortest_mate_so_far_is_the_answer_when_the_limit_comes(gui):
    gui.configure({"MateShorteningTime": 0})
    first = mate(gui, f"sfen {LONG_MATE}")
    assert first[-3].endswith(", not proven shortest") and " lowerbound " in first[-2]
    nodes = int(first[-2].partition(" nodes ")[2].split()[0])
    gui.configure({"ShortestMate": True})
    cut_short, shortest = (mate(gui, f"sfen {LONG_MATE}", f"infinite nodes {n}")[-1] for n in (nodes + 10, 300_000))
    assert cut_short == first[-1]
    assert len(shortest) < len(cut_short)
    assert_mates(LONG_MATE, shortest.split()[1:])


@pytest.mark.parametrize("threads", [1, 2])
def test_the_first_mate_is_shortened_by_default(launch, threads):
    lines = mate(launch().start(Threads=threads), "sfen 5+P1k1/9/5+rB2/9/9/9/9/9/9 b RPb4g4s4n4l16p 1")
    assert (len(lines[-1].split()[1:]), lines[-3]) == (7, "info string mate in 7, proven shortest")


def test_bad_input_gets_one_error_and_one_answer(gui):
    lines = mate(gui, MATE_IN_ONE, "soon")
    assert (len(errors(lines)), lines[-1]) == (1, "checkmate G*5b")
    lines = mate(gui, "sfen nonsense")
    assert (len(errors(lines)), lines[-1]) == (1, "checkmate timeout")
    lines = mate(gui, "sfen 4k4/4G4/9/9/9/9/9/9/9 b G 1")
    assert ("defender is in check" in errors(lines)[0], lines[-1]) == (True, "checkmate timeout")
