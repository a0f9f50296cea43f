"""How the time manager spends a clock, in games between an engine that ponders and one that does not.

It needs two idle cores.
"""

from __future__ import annotations

import argparse
import math
import statistics
import time
from dataclasses import dataclass, field

from cython_ext import Color
from engine.records.positions import parse_position, usi_text
from engine.records.random_openings import RandomOpenings
from engine.system.paths import CHECKOUT, KODACHI
from engine.tools.client import SearchOutput, UsiClient
from engine.tools.match.time_control import Clock, TimeControl
from searchers.score import Score

_MOST_PLIES = 320


@dataclass
class Player:
    engine: UsiClient
    ponders: bool
    expected: str | None = None
    """The move that it ponders on."""
    hits: int = 0
    forfeits: int = 0
    spent_ms: list[int] = field(default_factory=list)
    spare_ms: list[int] = field(default_factory=list)
    nodes: list[int] = field(default_factory=list)

    def move(self, position: str, clock: Clock) -> SearchOutput:
        if self.expected != position.split()[-1]:
            self.stop_pondering()
            return self.engine.go(position, clock.go_arguments())
        self.expected, self.hits, began = None, self.hits + 1, time.perf_counter()
        self.engine.send("ponderhit")
        return SearchOutput(self.engine.until("bestmove"), time.perf_counter() - began)

    def ponder(self, position: str, answer: SearchOutput, clock: Clock) -> None:
        if self.ponders and "ponder" in (words := answer.lines[-1].split()):
            self.expected = words[-1]
            self.engine.send(f"position {position} {self.expected}", f"go ponder {clock.go_arguments()}")

    def stop_pondering(self) -> None:
        if self.expected:
            self.expected = None
            self.engine.send("stop")
            self.engine.until("bestmove")

    def __str__(self) -> str:
        return (
            f"{'With' if self.ponders else 'Without'} pondering: {statistics.fmean(self.spent_ms):.0f} ms a move, "
            f"{max(self.spent_ms)} at most, {min(self.spare_ms)} to spare at least, {self.forfeits} forfeits, "
            f"{self.hits / len(self.spent_ms):.0%} ponder hits, "
            f"{math.exp(statistics.fmean(map(math.log, self.nodes))):,.0f} nodes a move (geometric mean)"
        )


def winner(players: list[Player], opening: str, time_control: TimeControl) -> Color | None:
    position, clock = parse_position(opening), Clock(time_control)
    while not (outcome := position.outcome()) and position.move_number <= _MOST_PLIES:
        side = position.turn
        player = players[side]
        answer = player.move(usi_text(position), clock)
        player.spent_ms.append(spent := math.ceil(answer.seconds * 1000))
        player.spare_ms.append(clock.timeout_ms(side) - spent)
        player.nodes.append(answer.last("nodes") or 1)
        player.forfeits += player.spare_ms[-1] < 0
        if player.spare_ms[-1] < 0 or answer.move == "resign":
            return Color(1 - side)
        if answer.move == "win":
            return side
        clock.charge(side, spent)
        position.push(answer.move)
        player.ponder(usi_text(position), answer, clock)
    return outcome.winner if outcome else None


def measure(time_control: TimeControl, games: int, network_delay: int) -> tuple[Player, Player, Score]:
    """The score is that of the first, which ponders."""
    openings, results = RandomOpenings(0), []
    # They resign where the rest of the game would only add many short moves.
    options = {"OpeningStyle": "none", "NetworkDelay": network_delay, "ResignValue": 5000}
    with UsiClient(KODACHI, CHECKOUT) as first, UsiClient(KODACHI, CHECKOUT) as second:
        pair = [Player(first, ponders=True), Player(second, ponders=False)]
        for player in pair:
            player.engine.greet()
        for game in range(games):
            players = pair[::-1] if game % 2 else pair
            for player in pair:
                player.engine.configure({**options, "USI_Ponder": str(player.ponders).lower()})
            side = winner(players, openings.get(game // 2), time_control)
            results.append(None if side is None else players[side].ponders)
            pair[0].stop_pondering()
    return pair[0], pair[1], Score(results.count(True), results.count(False), results.count(None))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", type=int, default=2000, metavar="MS")
    parser.add_argument("--extra", type=int, default=60, metavar="MS", help="the increment, and then the byoyomi")
    parser.add_argument("--network-delay", type=int, default=24, metavar="MS")
    parser.add_argument("--games", type=int, default=24, help="on each clock")
    flags = parser.parse_args()
    for name, clock in (("Fischer", "increment"), ("Byoyomi", "byoyomi")):
        time_control = TimeControl(flags.time, **{clock: flags.extra})
        pondering, plain, score = measure(time_control, flags.games, flags.network_delay)
        print(f"{name}: pondering scores {score}\n  {plain}\n  {pondering}", flush=True)


if __name__ == "__main__":
    main()
