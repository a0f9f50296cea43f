"""What every searcher must do, seen through the engine."""

import random
import re

import pytest
from output_checker import MateWatcher, blocks_of, complaints
from random_endgames import endgame
from random_games import wander
from support import (
    FREE_ROOK,
    MATE_IN_ONE,
    MATED,
    MATSURI,
    TAKES_THE_ROOK,
    Gui,
    bestmoves,
    errors,
    legal_moves,
    needs_mpi,
    pv_of,
)

from engine.records.positions import usi_text
from engine.system.paths import CHECKOUT
from searchers.registry import Registry

SEARCHERS = [*Registry().classes, "greedy"]
ALONE = [(searcher, threads, 1) for searcher in SEARCHERS for threads in (1, 4)]
ON_RANKS = [
    ("tds-uct", 1, 4),
    ("tds-df-uct", 1, 4),
    ("tds-hybrid", 1, 2),
    ("tds-alphabeta", 1, 3),
    ("alphabeta", 2, 2),
    ("hybrid", 1, 2),
]
PLAYING_OUT = ("montecarlo", "uct", "df-uct", "tds-uct", "tds-df-uct")
FULL_INFO = r"info depth \d+ seldepth \d+ multipv 1 score (cp|mate) -?\d+ time \d+ nodes \d+ nps \d+ hashfull \d+ pv .+"
OPENING = "startpos moves 7g7f 3c3d"


@pytest.fixture(
    scope="module",
    params=[*ALONE, *(pytest.param(each, marks=needs_mpi) for each in ON_RANKS)],
    ids=lambda each: "{}-{}x{}".format(*each),
)
def engine(request):
    searcher, threads, ranks = request.param
    with Gui(CHECKOUT / "examples" / "python_plugin") as gui:
        gui.searcher, gui.threads, gui.ranks = searcher, threads, ranks
        assert not errors(gui.start(Searcher=searcher, Threads=threads, Ranks=ranks, Seed=7).setup_lines)
        yield gui


@pytest.fixture
def gui(engine):
    yield engine
    assert not bestmoves(engine.ask("stop")), "one bestmove too many"


def failures(lines):
    # On a busy machine even a good plug-in can miss its turn on a core.
    return [error for error in errors(lines) if "greedy did not answer in time" not in error]


@pytest.mark.parametrize(
    "limits",
    [
        "depth 2",
        "nodes 2000",
        "movetime 50",
        "btime 0 wtime 0 byoyomi 60",
        "btime 1000 wtime 1000 byoyomi 0",
        "btime 200 wtime 200 binc 30 winc 30",
        "btime 300 wtime 300 movestogo 10",
    ],
)
@pytest.mark.parametrize("position", [OPENING, MATSURI], ids=["opening", "matsuri"])
def test_plays_a_legal_move_after_a_full_info_line(gui, position, limits):
    answer = gui.go(position, limits)
    assert not failures(answer.lines)
    assert answer.move in legal_moves(position)
    assert re.fullmatch(FULL_INFO, answer.lines[-2])
    assert pv_of(answer.lines[-2])[0] == answer.move


def test_keeps_to_the_depth_limit(gui):
    assert gui.go(OPENING, "depth 3").last("depth") <= 3


def test_keeps_to_the_node_limit(gui):
    assert gui.go(OPENING, "nodes 5000").last("nodes") <= 5000 + 2048 * gui.threads


@pytest.mark.parametrize(
    ("limits", "release"),
    [("infinite", "stop"), ("ponder byoyomi 50", "stop"), ("ponder byoyomi 50", "ponderhit"), ("ponder", "gameover")],
)
def test_is_silent_until_released(gui, limits, release):
    gui.send(f"position {OPENING}", f"go {limits}")
    before = gui.until("info depth") + gui.ask()
    gui.send(release)
    after = gui.until("bestmove")
    assert not bestmoves(before)
    assert not failures(before + after)
    assert bestmoves(after)[0] in legal_moves(OPENING)


def test_stop_ends_a_long_search(gui):
    gui.send(f"position {MATSURI}", "go movetime 600000", "stop")
    assert bestmoves(gui.until("bestmove"))[0] in legal_moves(MATSURI)


def test_plays_only_searchmoves(gui):
    assert gui.go(MATE_IN_ONE, "searchmoves 5i4i 5i6i depth 3").move in ("5i4i", "5i6i")


def test_resigns_when_mated(gui):
    assert gui.go(MATED, "depth 2").move == "resign"


def test_finds_a_mate_in_one(gui):
    answer = gui.go(MATE_IN_ONE, "depth 3")
    if gui.searcher == "random":
        assert answer.move in legal_moves(MATE_IN_ONE)
    else:
        assert (answer.move, answer.last("mate")) == ("G*5b", 1)


def test_takes_a_free_rook(gui):
    """The engine would play a mate in one even for a searcher that found nothing."""
    if gui.searcher == "random":
        pytest.skip("it does not search")
    # Whole random games are too noisy to show what a rook is worth.
    gui.configure({"TreeLeaf": "cut-playout" if gui.searcher in PLAYING_OUT else "preset"})
    answer = gui.go(FREE_ROOK, "nodes 300000 depth 6")
    gui.configure({"TreeLeaf": "preset"})
    assert (answer.move, failures(answer.lines)) == (TAKES_THE_ROOK, [])


def test_one_thread_repeats_a_search_exactly(gui):
    def search():
        gui.configure({"Threads": 1, "Ranks": 1})
        answer = gui.go(OPENING, "nodes 30000")
        return re.sub(r"(time|nps) \d+", "", answer.lines[-2]), answer.lines[-1]

    first, second = search(), search()
    gui.configure({"Threads": gui.threads, "Ranks": gui.ranks})
    assert first == second


def seeded_cases(rounds):
    """Positions from random games, which are full of loose pieces and mates, and made-up endgames."""
    for seed in range(12 * rounds):
        rng = random.Random(seed)
        *_, position = wander(seed, rng.randrange(10, 160))
        limits = rng.choice(["nodes 1", "nodes 300", "nodes 7000", "nodes 41000", "depth 2", "movetime 5"])
        yield usi_text(position) if seed % 2 else f"sfen {endgame(seed)}", limits, rng.choice([1, 1, 3, 600])


def test_all_that_it_says_is_sound(gui, request):
    """Where it announces a mate, the game goes on along that line."""
    for position, limits, multipv in seeded_cases(request.config.getoption("fuzz")):
        gui.configure({"MultiPV": multipv})
        watcher = MateWatcher()
        while True:
            lines = gui.go(position, limits).lines
            assert complaints(position, lines) + watcher.complaints(lines) + failures(lines) == [], (position, limits)
            best = blocks_of(lines)[-1][0]
            if not watcher.announced or len(best.pv) < 3:
                break
            position += f"{'' if ' moves ' in position else ' moves'} {' '.join(best.pv[:2])}"
    gui.configure({"MultiPV": 1})
