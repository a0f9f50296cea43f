"""The engine's proxy for a searcher that runs on the ranks. If they fail, the engine's own copy takes over."""

from __future__ import annotations

from cython_ext import Move
from engine.cluster import protocol
from engine.cluster.job import MpiJob
from engine.core.clock import NEVER, now
from searchers import Searcher, SearchThread

_POLL_SECONDS = 0.002
_STALL_SECONDS = 1.0
# For the ranks to finish with the last move, and to answer once they have been told to stop.
_LATE_START_SECONDS = 0.05
_LATE_ANSWER_SECONDS = 0.01
# On a clock, a report from past this share of the time is worth more than a new search.
_FAR_ENOUGH = 0.5


class RemoteSearcher(Searcher):
    def __init__(self, job: MpiJob, searcher: Searcher) -> None:
        self._job = job
        self._searcher = searcher
        self._reported_at = 0.0

    def think(self, main: SearchThread) -> Move:
        allowed_ms = main.limits.optimum_ms or main.limits.maximum_ms or NEVER
        if not self._job.idle.wait(min(_LATE_START_SECONDS, _FAR_ENOUGH * allowed_ms / 1000)):
            return self._searcher.think(main)
        if move := self._search_on_ranks(main):
            return move
        if self._reported_at and (main.should_stop() or self._reported_at > _FAR_ENOUGH * allowed_ms):
            return main.best_move()
        return self._searcher.think(main)

    def _search_on_ranks(self, main: SearchThread) -> Move | None:
        """Passes the clock and `stop` one way, and lines and nodes the other."""
        job, limits, nodes, give_up_at = self._job, main.limits, 0, NEVER
        nodes_reported = 0
        root = {"position": protocol.pack_position(main.root_pos), "moves": [*map(str, main.root_moves)]}
        job.start({"do": "search", **root, "limits": limits, "spent": main.elapsed_ms}, _STALL_SECONDS)
        while not job.ended and now() < give_up_at:
            if message := job.receive(_POLL_SECONDS):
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
            if give_up_at == NEVER and main.should_stop():
                job.send({"do": "stop"})
                give_up_at = now() + _LATE_ANSWER_SECONDS
        return None
