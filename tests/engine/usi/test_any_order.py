"""Random commands at random moments, against a model of what USI allows the engine to say."""

import random
from collections import deque
from dataclasses import dataclass

import pytest
from support import MATE_IN_ONE, MATED, MATSURI, errors, legal_moves

from engine.core.clock import now
from searchers.registry import Registry

SEARCHERS = list(Registry().classes)
POSITIONS = ["startpos", "startpos moves 7g7f", MATSURI, MATE_IN_ONE, MATED]
LIMITED = ["depth 1", "nodes 500", "movetime 5", "btime 90 wtime 90", "btime 0 wtime 0 byoyomi 15", "mate 5"]
ENDLESS = ["infinite", "ponder btime 0 wtime 0 byoyomi 15", "ponder", "mate infinite", "movetime 600000"]
SETTINGS = [
    *(f"{name} value {value}" for name in ("Threads", "USI_Hash", "MultiPV") for value in (1, 3)),
    *("SkillLevel value 3", "SkillLevel value 20", "SkillLevel value 20"),
    *("EvalFile value handcrafted", "EvalFile value shipped", "USI_Ponder value true"),
]


@dataclass
class Go:
    words: list
    moves: set
    held: bool
    stopped: bool = False


class Model:
    """It is told each line that is sent, and checks each line that comes."""

    def __init__(self):
        self.position = "startpos"
        self.goes = deque()
        self.readies = deque()  # for each `isready`, the searches that must be answered before it

    def send(self, line):
        command, *words = line.split()
        if command == "position":
            self.position = " ".join(words)
        elif command == "isready":
            self.readies.append([go for go in self.goes if go.stopped])
        for go in self.goes:
            go.stopped |= command in ("stop", "gameover", "quit")
            go.held &= not go.stopped and command != "go" and not (command == "ponderhit" and "ponder" in go.words)
        if command == "go":
            self.goes.append(Go(words, legal_moves(self.position), words[0] in ("infinite", "ponder")))

    def hear(self, line):
        assert not errors([line])
        word, *rest = line.split() or [""]
        if word == "readyok":
            assert not [go for go in self.readies.popleft() if any(go is other for other in self.goes)]
        elif word in ("bestmove", "checkmate"):
            go = self.goes.popleft()
            assert not go.held
            assert (word == "checkmate") == ("mate" in go.words)
            assert rest[0] in (go.moves | {"nomate", "timeout"} if word == "checkmate" else go.moves or {"resign"})
        else:
            assert word in ("info", "")


def draw_command(rng, searcher):
    return rng.choice(
        [
            *(f"go {rng.choice(limits)}" for limits in (LIMITED, LIMITED, ENDLESS, ENDLESS)),
            *("stop", "stop", "ponderhit", "ponderhit btime 0 wtime 0 byoyomi 15", "gameover lose"),
            *("isready", "usinewgame", f"position {rng.choice(POSITIONS)}", f"position {rng.choice(POSITIONS)}"),
            f"setoption name {rng.choice(SETTINGS)}",
            f"setoption name Searcher value {rng.choice((searcher, searcher, searcher, rng.choice(SEARCHERS)))}",
        ]
    )


@pytest.mark.parametrize("searcher", SEARCHERS)
def test_every_answer_is_one_that_usi_allows(launch, searcher, pytestconfig):
    times = pytestconfig.getoption("fuzz")
    rng, model, gui = random.Random(f"{searcher} {times}"), Model(), launch().start(Searcher=searcher)

    def send(line):
        model.send(line)
        gui.send(line)

    for _ in range(times):
        for _ in range(150):
            send(draw_command(rng, searcher))
            until = now() + rng.choice((0, 0, 0, 0.0003, 0.002, 0.02))
            while now() < until and (line := gui.read(until - now())) is not None:
                model.hear(line)
        send("stop")
        while model.goes or model.readies:
            model.hear(gui.until("")[0])
    for _ in range(rng.randrange(1, 6)):
        send(draw_command(rng, searcher))
    send("quit")
    for line in gui.rest(60):
        model.hear(line)
    assert gui.process.wait(60) == 0
    assert not model.goes
