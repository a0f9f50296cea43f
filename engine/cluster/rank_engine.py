"""A rank as a client of the Engine: it turns the commands `set up` and `search` into calls. A `call` needs none."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

from cython_ext import Evaluation, Move
from engine.cluster import protocol
from engine.cluster.calls import Call
from engine.cluster.communicator import RankCommunicator
from engine.cluster.protocol import Message
from engine.core.clock import NEVER
from engine.core.engine import Engine
from engine.core.plugins import load_plug_ins, set_up_seconds
from searchers import Limits, Line
from searchers.communicator import polling
from searchers.search import SharedState


@cache
def _evaluations_in(folder: str) -> tuple[Mapping[str, type[Evaluation]], list[str]]:
    """A rank loads plug-ins only for this. Like the engine, it does so once."""
    faults: list[str] = []
    return load_plug_ins(faults.append, set_up_seconds(faults.append) / 2, Path(folder)).evaluations, faults


class RankEngine:
    def __init__(
        self, communicator: RankCommunicator, on_lines: Callable[[tuple[Line, ...]], None] | None = None
    ) -> None:
        self.search: SharedState | Call | None = None
        """That of the current command, once it has begun."""
        self.move: Move | None = None
        self._communicator = communicator
        self._on_lines = on_lines
        # Each call returns its errors.
        self._engine = Engine(plugins=False, on_message=lambda _: None)
        self._game = None

    @property
    def nodes(self) -> int:
        return self.search.nodes if self.search else 0

    def execute(self, command: Message) -> str | None:
        """Returns what has gone wrong, if anything."""
        self._communicator.begin_command()
        self.search = self.move = None
        errors: Sequence[str]
        if command.get("version", protocol.version()) != protocol.version():
            errors = [f"it runs version {protocol.version()}, and the engine {command['version']}"]
        else:
            errors = {"search": self._search, "set up": self._set_up, "call": self._call}[command["do"]](command)
        return f"rank {self._communicator.rank}: {errors[0]}" if errors else None

    def answer(self) -> Message | None:
        """What rank 0 has for the engine after that command."""
        if isinstance(self.search, Call):
            return {"result": self.search.result}
        if self.search and self.move:
            return {"move": str(self.move), "lines": protocol.pack_lines(self.search.lines_for(self.move))}
        return None

    def _call(self, command: Message) -> Sequence[str]:
        self.search = Call(self._communicator)
        return self.search.run(command["function"], command["arguments"])

    def _set_up(self, command: Message) -> Sequence[str]:
        if command["policy"] != protocol.policy_fingerprint():
            return ["its policy file differs from the engine's"]
        settings = dict(command["settings"])
        if folder := command.get("plug-ins"):
            with polling(self._communicator.drain):
                evaluations, faults = _evaluations_in(folder)
            if not (evaluation := evaluations.get(settings["EvalFile"].lower())):
                return ["; ".join([f"it finds no evaluation {settings['EvalFile']} in {folder}", *faults])]
            settings["EvalFile"] = evaluation
        for name, value in settings.items():
            self._engine.set_option(name, value)
        new_game, self._game = command["game"] != self._game, command["game"]
        # The heartbeat must go on meanwhile.
        with polling(self._communicator.drain):
            errors = self._engine.prepare(new_game=new_game, searcher_seconds=NEVER)
        if not errors and command["network"] != protocol.fingerprint(self._engine.evaluation):
            kind = "evaluation" if folder else "network"
            return [f"its {kind} {command['settings']['EvalFile']} differs from the engine's"]
        return errors

    def _search(self, command: Message) -> Sequence[str]:
        communicator, limits = self._communicator, Limits(*command["limits"])

        def on_start(search: SharedState) -> None:
            if communicator.rank == 0:
                search.set_clock(limits.optimum_ms, limits.maximum_ms, command["spent"])
            self.search = search

        share = limits._replace(
            nodes=limits.nodes and max(1, limits.nodes // communicator.ranks),
            optimum_ms=None,
            maximum_ms=None,
            seed=limits.seed + (communicator.rank << 32),
        )
        result = self._engine.search_as_rank(
            protocol.unpack_position(*command["position"]),
            [*map(Move, command["moves"])],
            share,
            communicator,
            on_clock=command["on clock"],
            on_start=on_start,
            on_lines=self._on_lines,
        )
        self.move = result.move
        return result.errors
