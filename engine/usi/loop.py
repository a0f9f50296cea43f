"""The USI loop. One thread obeys the commands in order, and never blocks on anything but its inbox.

A command that takes time becomes the one current Task, which the loop advances between lines. Commands that
cannot run beside it wait in the backlog, so a script may pipe in a whole session at once.
"""

from __future__ import annotations

import gc
import re
import sys
import threading
from collections import Counter, deque
from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from cython_ext import Position
from engine import __version__
from engine.core.mate import MateSearch
from engine.core.options import Options, declaration
from engine.core.plugins import load_searchers, set_up_seconds
from engine.core.resources import Resources
from engine.core.task import AT_ONCE, NEVER, Steps, Task, now
from engine.core.threads import SWITCH_SECONDS, describe
from engine.core.turn import Turn
from engine.system.memory import give_back_large_blocks
from engine.system.pipes import claim_standard_streams, incoming_lines
from engine.usi import console
from engine.usi.inbox import Inbox
from engine.usi.parsing import parse_go, parse_position, parse_setoption
from engine.usi.reply import Reply, Resignation
from engine.usi.writer import Writer
from searchers.alphabeta import _policy

# ShogiGUI gives up on `readyok` unless it hears something.
_KEEP_ALIVE_SECONDS = 5.0
_END_OF_INPUT = "end of input"


class _Command(NamedTuple):
    word: str
    text: str
    arrived: float
    fault: str | None = None


def serve() -> None:
    """Speaks USI on the standard streams, until `quit` or the end of input."""
    sys.setswitchinterval(SWITCH_SECONDS)
    give_back_large_blocks()
    if sys.platform == "win32":
        from engine.system import windows

        windows.keep_time()
        windows.end_with_launcher()
    gui_input, gui_output = claim_standard_streams()
    loop = _UsiLoop(Writer(gui_output))
    # All that is imported by now stays for good. Frozen, it adds nothing to a collection's pause in mid-move.
    gc.freeze()
    loop.run(gui_input)


class _UsiLoop:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._inbox: Inbox[_Command] = Inbox()
        self._backlog: deque[_Command] = deque()
        self._waiting: Counter[str] = Counter()
        self._task: Task | None = None
        self._idle_since = now()
        self._exit_at = NEVER

        if _policy.FAULT:
            writer.error(_policy.FAULT)
        self._set_up_seconds = set_up_seconds(writer)
        registry = load_searchers(writer, self._set_up_seconds / 2)
        self._options = Options(registry)
        self._resources = Resources(registry, self._options, writer, self._inbox.wake)
        self._position: Position | None = Position()
        self._handlers: dict[str, Callable[[_Command], None]] = {
            "usi": self._usi,
            "setoption": self._setoption,
            "isready": self._isready,
            "usinewgame": lambda _: self._resources.new_game(),
            "position": self._set_position,
            "go": self._go,
            "stop": self._stop,
            "gameover": self._stop,
            "ponderhit": self._ponderhit,
            "quit": self._quit,
            _END_OF_INPUT: self._quit,
            "debug": lambda _: None,
            "register": lambda _: None,
            "d": self._show_board,
            "moves": self._show_moves,
            "eval": self._eval,
            "bench": self._bench,
            "help": lambda _: writer.send(*console.HELP),
        }

    # The loop.

    def run(self, gui_input: BinaryIO) -> None:
        threading.Thread(target=self._listen, args=(gui_input,), name="reader", daemon=True).start()
        while now() < self._exit_at and not self._writer.closed:
            wake_at = self._advance_task()
            if self._backlog and self._may_run(self._backlog[0]):
                self._obey(self._backlog.popleft())
            elif self._task and self._backlog:
                self._hurry(self._task)
                self._receive(self._advance_task())
            else:
                self._receive(wake_at)
        if self._resources.ranks:
            self._resources.ranks.dismiss()

    def _listen(self, gui_input: BinaryIO) -> None:
        """Runs on the reader thread, which notes the moment at which each line arrives."""
        for line, fault in incoming_lines(gui_input):
            if line or fault:
                self._inbox.put(self._find_command(line, now(), fault))
        self._inbox.put(_Command(_END_OF_INPUT, "", now()))

    def _find_command(self, line: str, arrived: float, fault: str | None) -> _Command:
        # USI asks us to skip unknown words until we meet a command.
        for word in re.finditer(r"\S+", line):
            if word[0] in self._handlers:
                return _Command(word[0], line[word.end() :].strip(), arrived, fault)
        return _Command("", line, arrived, fault or f"there is no command '{line.split()[0]}'; try help")

    def _receive(self, until: float) -> None:
        if command := self._inbox.get(min(until, self._exit_at)):
            self._writer.log(">", f"{command.word} {command.text}".strip())
            self._backlog.append(command)
            self._waiting[command.word] += 1

    def _advance_task(self) -> float:
        """Returns the moment at which to look again."""
        if self._task is None:
            return NEVER
        try:
            wake_at = next(self._task.steps, None)
        except Exception as error:
            # A fault of our own, or memory that has run out, must not cost the game.
            self._writer.error(f"internal fault: {describe(error)}")
            self._task.steps = self._task.rescue()
            return AT_ONCE
        if wake_at is None:
            self._task, self._idle_since, self._exit_at = None, now(), NEVER
            return AT_ONCE
        return wake_at

    def _may_run(self, command: _Command) -> bool:
        if self._task is None:
            return True
        # After `stop`, everything waits for the `bestmove`, which must come before the next `readyok`.
        searching = self._task.is_search and not self._task.stopped
        return searching and command.word not in ("go", "bench", "quit", _END_OF_INPUT)

    def _hurry(self, task: Task) -> None:
        """Lets the task know what is waiting behind it."""
        task.wind_up()
        if self._waiting["stop"] or self._waiting["gameover"]:
            task.stop()
        if self._waiting["quit"]:
            task.quit()
            self._exit_at = min(self._exit_at, now() + task.quit_grace)

    def _obey(self, command: _Command) -> None:
        self._waiting[command.word] -= 1
        try:
            # A faulty `position` still voids the board, and a faulty `go` still gets its answer.
            if command.fault and command.word not in ("position", "go"):
                raise ValueError(command.fault)
            self._handlers[command.word](command)
        except ValueError as error:
            self._writer.error(error)

    # USI commands.

    def _usi(self, _: _Command) -> None:
        options = map(declaration, self._options.declared)
        self._writer.send(f"id name Kodachi {__version__}", "id author the Kodachi developers", *options, "usiok")

    def _setoption(self, command: _Command) -> None:
        name, text = parse_setoption(command.text)
        if option := self._options.find(name):
            value = option.parse(text)
            if option.name == "LogFile":
                self._writer.log_to(value)
            self._options.values[option.name] = value

    def _isready(self, _: _Command) -> None:
        if self._task:
            self._writer.send("readyok")
        else:
            self._task = Task(self._get_ready())

    def _get_ready(self) -> Steps:
        settings = dict(self._options.values)
        self._resources.new_game(always=True)
        yield from self._keeping_alive(self._resources.set_up_engine(settings), NEVER)
        yield from self._keeping_alive(self._resources.book.set_up(settings), NEVER)
        yield from self._keeping_alive(self._resources.set_up_searcher(settings), now() + self._set_up_seconds)
        yield from self._keeping_alive(self._resources.set_up_ranks(settings, revive=True), NEVER)
        self._writer.send("readyok")

    def _keeping_alive(self, set_up: Steps, deadline: float) -> Steps:
        next_sign = now() + _KEEP_ALIVE_SECONDS
        for moment in set_up:
            if now() >= deadline:
                self._resources.supervisor.give_up_waiting()
                return
            if now() >= next_sign:
                self._writer.send("")
                next_sign += _KEEP_ALIVE_SECONDS
            yield min(moment, next_sign, deadline)

    def _set_position(self, command: _Command) -> None:
        self._position = None
        if command.fault:
            raise ValueError(command.fault)
        self._position = parse_position(command.text)

    def _go(self, command: _Command) -> None:
        go = parse_go(command.text)
        go = go._replace(fault=command.fault or go.fault)
        if "perft" in go.words:
            if go.fault:
                raise ValueError(go.fault)
            self._task = console.Perft(self._board(), go.numbers["perft"], self._writer)
        elif "mate" in go.words:
            self._task = MateSearch(go, self._position, self._options.values, self._resources, self._writer)
        elif self._position is None:
            self._task = Resignation(go, self._writer)
        else:
            began = max(command.arrived, self._idle_since)
            self._task = Turn(go, self._position, dict(self._options.values), self._resources, self._writer, began)

    def _stop(self, _: _Command) -> None:
        if self._task:
            self._task.stop()

    def _ponderhit(self, command: _Command) -> None:
        clocks = parse_go(command.text)
        if isinstance(self._task, Reply):
            self._task.ponderhit(clocks, max(command.arrived, self._idle_since))
        if clocks.fault:
            raise ValueError(clocks.fault)

    def _quit(self, _: _Command) -> None:
        self._exit_at = AT_ONCE

    # Console commands.

    def _board(self) -> Position:
        if self._position is None:
            raise ValueError("there is no position, because the last one was rejected")
        return self._position

    def _show_board(self, _: _Command) -> None:
        self._writer.send(*str(self._board()).splitlines(), f"sfen {self._board().sfen()}")

    def _show_moves(self, _: _Command) -> None:
        self._writer.send(" ".join(map(str, self._board().legal_moves())))

    def _eval(self, _: _Command) -> None:
        if self._task:
            self._show_eval(self._board())
        else:
            self._task = Task(self._set_up_and_show_eval(self._board()))

    def _set_up_and_show_eval(self, board: Position) -> Steps:
        yield from self._resources.set_up_engine(dict(self._options.values))
        self._show_eval(board)

    def _show_eval(self, board: Position) -> None:
        self._writer.send(f"eval = {self._resources.evaluation.evaluator().raw(board)}")

    def _bench(self, command: _Command) -> None:
        self._task = console.Bench(command.text.split(), self._writer)
