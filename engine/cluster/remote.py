"""The engine's proxy for a searcher that runs on the ranks. If they fail, the engine's own copy takes over."""

from __future__ import annotations

from cython_ext import Move
from engine.cluster import protocol
from engine.cluster.communicator import heartbeat_seconds
from engine.cluster.job import MpiJob
from engine.core.clock import NEVER, now, time_suspended
from searchers import Searcher, SearchThread

_POLL_SECONDS = 0.002
_STALL_SECONDS = 1.0
# For the ranks to answer once they have been told to stop.
_LATE_ANSWER_SECONDS = 0.01
# On a clock, a report from past this share of the time is worth more than a new search.
_FAR_ENOUGH = 0.5
# Ranks that count no node for this share of the time are left, so that the engine can still search. Several heartbeats
# must be missed for that.
_TOO_SILENT = 0.3
_MISSED_HEARTBEATS = 3


class RemoteSearcher(Searcher):
    def __init__(self, job: MpiJob, searcher: Searcher, ranks: int, on_clock: bool) -> None:
        self._job = job
        self._searcher = searcher
        self._on_clock = on_clock
        self._least_silence = _MISSED_HEARTBEATS * heartbeat_seconds(ranks)
        self._reported_at = 0.0

    def think(self, main: SearchThread) -> Move:
        if self._await_idle(main) and (move := self._search_on_ranks(main)):
            return move
        if self._reported_at and (main.should_stop() or self._reported_at > _FAR_ENOUGH * _allowed_ms(main)):
            return main.best_move()
        if not (self._job.ended or main.should_stop()):
            main.info("the ranks are late, so the engine searches this move alone")
        return self._searcher.think(main)

    def _await_idle(self, main: SearchThread) -> bool:
        """A rank may still be busy with the last move, as after a ponder miss."""
        while not self._job.idle.wait(_POLL_SECONDS):
            if main.should_stop() or main.elapsed_ms > _FAR_ENOUGH * _allowed_ms(main):
                return False
        return True

    def _search_on_ranks(self, main: SearchThread) -> Move | None:
        """Passes the clock and `stop` one way, and lines and nodes the other."""
        job, limits, nodes, give_up_at = self._job, main.limits, 0, NEVER
        nodes_reported, advanced_at, looked_at = 0, now(), now()
        root = {"position": protocol.pack_position(main.root_pos), "moves": [*map(str, main.root_moves)]}
        clock = {"limits": limits, "spent": main.elapsed_ms, "on clock": self._on_clock}
        job.start({"do": "search", **root, **clock}, _STALL_SECONDS)
        while not job.ended and now() < give_up_at:
            if message := job.receive(_POLL_SECONDS):
                advanced_at = now() if message.get("nodes", nodes) > nodes else advanced_at
                main.count_nodes(message.get("nodes", nodes) - nodes)
                nodes = message.get("nodes", nodes)
                if message.get("lines"):
                    main.report(*protocol.unpack_lines(message["lines"]))
                    # A tree that has lost a rank makes no progress, though rank 0 goes on reporting it.
                    if nodes > nodes_reported or not self._reported_at:
                        self._reported_at, nodes_reported = main.elapsed_ms, nodes
                if "move" in message:
                    return Move(message["move"])
            if main.limits is not limits:
                limits = main.limits
                job.send({"do": "set clock", "clock": [limits.optimum_ms, limits.maximum_ms, main.elapsed_ms]})
            advanced_at, looked_at = min(now(), advanced_at + time_suspended(looked_at)), now()
            is_silent = now() - advanced_at > max(self._least_silence, _TOO_SILENT * _allowed_ms(main) / 1000)
            if is_silent and not main.should_stop():
                job.send({"do": "stop"})
                return None
            if give_up_at == NEVER and main.should_stop():
                job.send({"do": "stop"})
                give_up_at = now() + _LATE_ANSWER_SECONDS
        return None


def _allowed_ms(main: SearchThread) -> float:
    return main.limits.optimum_ms or main.limits.maximum_ms or NEVER
