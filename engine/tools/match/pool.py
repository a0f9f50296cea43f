"""The players' processes: started when needed, kept between games, and all ended together."""

from __future__ import annotations

import threading
from collections import defaultdict
from collections.abc import Sequence

from cython_ext import Rules
from engine.core.options import settings_for
from engine.tools.client import EngineError, UsiClient, errors_in
from engine.tools.match.players import Player, handshake
from engine.tools.terminal import UserError

# Equal for all, under each name that engines use. The grace allows for delay, so no player need hold time back.
_DEFAULT_OPTIONS = {
    "Threads": "1",
    "USI_Hash": "64",
    "Hash": "64",
    "USI_Ponder": "false",
    "USI_OwnBook": "false",
    "NetworkDelay": "0",
    "NetworkDelay2": "0",
    "MinimumThinkingTime": "0",
    "RoundUpToFullSecond": "false",
}


class EnginePool:
    """Players are known by their index in `players`."""

    def __init__(self, players: Sequence[Player], rules: Rules) -> None:
        self._players = players
        self._defaults = _DEFAULT_OPTIONS | {name: str(value) for name, value in settings_for(rules).items()}
        self._lock = threading.Lock()
        self._running: set[UsiClient] = set()
        self._idle: defaultdict[int, list[UsiClient]] = defaultdict(list)
        self._closed = False

    def check(self) -> None:
        """Starts each player once, and refuses the first that reports an error."""
        for number, player in enumerate(self._players):
            try:
                engine = self._launch(player)
                errors = handshake(engine, player, self._defaults)
            except EngineError as error:
                errors = [str(error)]
            _refuse(player, errors)
            self.release(number, engine)

    def acquire(self, number: int, seed: int) -> UsiClient:
        """A process that is ready for a new game. Raises EngineError, or UserError if its set-up is wrong."""
        player = self._players[number]
        has_own_seed = player.path is not None or "seed" in map(str.lower, player.options)
        options = {} if has_own_seed else {"Seed": seed}
        while engine := self._pop_idle(number):
            try:
                _refuse(player, errors_in(engine.configure(options)))
                return engine
            except EngineError:
                # It failed after its last game, which is no reason to lose this one.
                self.discard(engine)
        engine = self._launch(player)
        try:
            errors = handshake(engine, player, self._defaults | {name: str(value) for name, value in options.items()})
        except EngineError:
            self.discard(engine)
            raise
        _refuse(player, errors)
        return engine

    def release(self, number: int, engine: UsiClient) -> None:
        with self._lock:
            self._idle[number].append(engine)

    def discard(self, engine: UsiClient) -> None:
        engine.kill()
        engine.close()
        with self._lock:
            self._running.discard(engine)

    def close(self) -> None:
        """Idle engines get to quit. Those in a game are killed, which ends the game."""
        with self._lock:
            self._closed = True
            running = set(self._running)
            idle = {engine for engines in self._idle.values() for engine in engines}
            self._idle.clear()
        try:
            for engine in running - idle:
                engine.kill()
            for engine in idle:
                engine.close()
        finally:
            for engine in running:
                engine.kill()

    def _pop_idle(self, number: int) -> UsiClient | None:
        with self._lock:
            return self._idle[number].pop() if self._idle[number] else None

    def _launch(self, player: Player) -> UsiClient:
        with self._lock:
            if self._closed:
                raise EngineError("the match is over")
            engine = player.launch()
            self._running.add(engine)
            return engine


def _refuse(player: Player, errors: Sequence[str]) -> None:
    """A player that is not set up as it was named would be rated for something else."""
    if errors:
        raise UserError(f"player {player.name}: {errors[0]}")
