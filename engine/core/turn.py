"""One `go`, from its limits to a move that is legal and on time whatever the searcher does."""

from __future__ import annotations

import random

from cython_ext import Move, Position
from engine.core import root
from engine.core.clock import FALLBACK_MOVETIME, Allowance, allot
from engine.core.options import DEEPEST, FULL_STRENGTH, Settings, rules_of
from engine.core.resources import Resources
from engine.core.task import NEVER, Steps, now
from engine.core.threads import Workers
from engine.core.watchdog import Watchdog
from engine.usi.info import Effort, info_lines, playable
from engine.usi.parsing import Go
from engine.usi.reply import Reply
from engine.usi.writer import Writer
from searchers import MATE, Limits, Line
from searchers.thread import _Search

# The gap between progress reports doubles from the first figure to the second. A flood can freeze a GUI.
_FIRST_REPORT_SECONDS = 0.1
_REPORT_SECONDS = 1.0
# With no time limit and nobody to say `stop`, a search that counts no node for this long is taken to hang.
_STALL_SECONDS = 5.0


class Turn(Reply):
    def __init__(
        self, go: Go, position: Position, settings: Settings, resources: Resources, writer: Writer, began: float
    ) -> None:
        super().__init__(self._play(), go, writer)
        self._analysing = "infinite" in go.words or settings["USI_AnalyseMode"]
        # A player who looks back at a game wants the truth, and not the opinion of the level that played it.
        self._settings = {**settings, "SkillLevel": FULL_STRENGTH} if self._analysing else settings
        self._resources = resources
        self._position = root.root_position(position, rules_of(settings))
        self._root_moves = root.root_moves(self._position, go.searchmoves)
        self._unattended = False
        self._watchdog = Watchdog(resources)

        self._began = self._clock_began = began
        self._allowance: Allowance | None = None
        self._progress = (0, began)

        self._book_lines: list[Line] = []
        self._reported: tuple[Line, ...] = ()
        self._shown: tuple[Line, ...] = ()

    # What the USI loop tells a turn.

    def stop(self) -> None:
        super().stop()
        self._watchdog.stop()

    def ponderhit(self, clocks: Go, moment: float) -> None:
        if self._pondering:
            super().ponderhit(clocks, moment)
            self._go = self._go._replace(numbers={**self._go.numbers, **clocks.numbers})
            self._start_clock(moment)

    def wind_up(self) -> None:
        super().wind_up()
        self._unattended = True
        if not self._has_limit:
            self.stop()

    def rescue(self) -> Steps:
        self._watchdog.give_up()
        return self._answer(str(self._root_moves[0]) if self._root_moves else "resign", [])

    # The turn, step by step.

    @property
    def _search(self) -> _Search | None:
        return self._watchdog.search

    def _play(self) -> Steps:
        self._check_arguments()
        verdict = self._verdict_of_rules()
        if verdict is None:
            yield from self._watchdog.follow(self._think(), self._began + _FIRST_REPORT_SECONDS, self._show_progress)
            verdict = self._verdict_of_book() or self._verdict_of_search()
        answer, lines = verdict
        yield from self._answer(answer, info_lines(lines, self._effort()))

    def _check_arguments(self) -> None:
        if self._go.fault:
            self._writer.error(self._go.fault)
            if not self._has_limit:
                self._go = self._go._replace(numbers={"movetime": FALLBACK_MOVETIME})
        elif self._go.searchmoves and (illegal := {*self._go.searchmoves} - {*map(str, self._position.legal_moves())}):
            self._writer.error(f"searchmoves: {min(illegal)} is no legal move")

    def _verdict_of_rules(self) -> tuple[str, list[Line]] | None:
        if self._position.can_declare() and not self._go.searchmoves:
            return "win", [Line((), MATE - 1, depth=0)]
        if not self._root_moves:
            return "resign", [Line((), -MATE, depth=0)]
        if move := root.winning_try(self._position, self._root_moves):
            return str(move), [Line((move,), MATE - 1)]
        return None

    def _think(self) -> Steps:
        resources = self._resources
        if self._go.has_clock:
            self._start_clock(self._began)
        for moment in resources.set_up_engine(self._settings):
            yield moment
            # Only a game clock runs during our own set-up: `movetime` is all for the search.
            self._began = self._began if self._go.has_clock else now()
        if not self._allowance:
            self._start_clock(self._began)
        yield from self._consult_book()
        if self._book_lines:
            return
        yield from resources.set_up_searcher(self._settings)
        yield from self._await_ranks()
        if not (resources.searcher and resources.pool and resources.table):
            return

        workers = resources.pool.workers_for(resources.searcher, on_clock=self._go.has_clock or self._pondering)
        if resources.skill.limited:
            workers = Workers([], resources.searcher)
        moves = self._root_moves if self._go.searchmoves else resources.skill.noticed(self._position, self._root_moves)
        evaluation = resources.skill.judgement(resources.evaluation)
        resources.table.new_search()
        self._watchdog.search = _Search(
            self._position, moves, self._limits(), resources.table, evaluation, workers, self._note
        )
        self._pass_clock_on()
        yield from self._watchdog.think(resources.thinker(), workers)

    def _consult_book(self) -> Steps:
        if self._analysing or self._go.searchmoves:
            return
        book = self._resources.book
        yield from self._leaving_time(book.consult(self._settings, self._position, self._root_moves, self._book_lines))

    def _await_ranks(self) -> Steps:
        """Like other set-up, their first start is not taken out of `movetime`. Ranks that run may have stalled."""
        ranks, starting = self._resources.ranks, self._resources.set_up_ranks(self._settings, revive=False)
        if self._go.has_clock or (ranks and ranks.has_ranks):
            yield from self._leaving_time(starting)
            return
        for moment in starting:
            yield moment
            self._began = now()
            self._start_clock(self._began)

    def _leaving_time(self, steps: Steps) -> Steps:
        """A slow disk or network must leave time for a search."""
        for moment in steps:
            half_time = self._clock_began + self._allowance.maximum / 2000 if self._allowance else NEVER
            if now() >= half_time:
                return
            yield min(moment, half_time)

    def _verdict_of_book(self) -> tuple[str, list[Line]] | None:
        return (_move_and_ponder(self._book_lines[0]), self._book_lines) if self._book_lines else None

    def _verdict_of_search(self) -> tuple[str, list[Line]]:
        move = self._returned_move() or self._emergency_move()
        found = self._playable(self._search.lines_for(move)) if self._search else []
        if not found:
            score = self._resources.evaluation.evaluator().evaluate(self._position)
            return str(move), [Line((move,), score)]
        # Some clients cannot read a bound in the last line.
        lines = [line._replace(bound="exact") for line in found]
        best = lines[0]
        if best.score <= -max(1, self._settings["ResignValue"]):
            return "resign", lines
        return _move_and_ponder(best), lines

    def _returned_move(self) -> Move | None:
        for move in self._watchdog.returned:
            if not isinstance(move, Move):
                self._resources.supervisor.blame(f"returned a {type(move).__name__}, not a Move")
            elif move not in self._root_moves:
                self._resources.supervisor.blame(f"returned the illegal move {move}")
            else:
                return move
        return None

    def _emergency_move(self) -> Move:
        """For when the searcher has not returned a move: the best that it reported, if any."""
        reported = self._search.best_move() if self._search else None
        for move in (self._position.mate_in_one(), reported):
            if move and move in self._root_moves:
                return move
        return self._root_moves[0]

    # Limits and time.

    @property
    def _has_limit(self) -> bool:
        timed = self._go.has_clock or "movetime" in self._go.numbers
        return timed or any(self._depth_and_nodes()) or self._settings["SkillLevel"] < FULL_STRENGTH

    def _depth_and_nodes(self) -> tuple[int | None, int | None]:
        depth = _tighter(self._go.numbers.get("depth"), self._settings["DepthLimit"])
        return depth and min(depth, DEEPEST), _tighter(self._go.numbers.get("nodes"), self._settings["NodesLimit"])

    def _limits(self) -> Limits:
        seed = self._settings["Seed"] or random.SystemRandom().getrandbits(31)
        # With the position mixed in, one seed gives one game, and not the same draw on every move.
        random.seed(f"{seed} {self._position.sfen()}")
        optimum, maximum = self._allowance[:2] if self._allowance else (None, None)
        (depth, nodes), skill = self._depth_and_nodes(), self._resources.skill
        depth, nodes = _tighter(depth, skill.depth), _tighter(nodes, skill.nodes)
        return Limits(depth, nodes, optimum, maximum, self._settings["MultiPV"], seed)

    def _start_clock(self, moment: float) -> None:
        if self._pondering or "infinite" in self._go.words:
            return
        only_move = len(self._root_moves) == 1
        self._allowance = allot(self._go, self._position.turn, self._settings["NetworkDelay"], only_move=only_move)
        if self._allowance and self._settings["SkillLevel"] < FULL_STRENGTH:
            # A level spends its nodes on any machine, and only the most that the clock allows cuts it short.
            self._allowance = self._allowance._replace(optimum=None)
        self._clock_began = moment
        self._watchdog.deadline = moment + self._allowance.deadline / 1000 if self._allowance else NEVER
        self._pass_clock_on()

    def _pass_clock_on(self) -> None:
        if self._search and self._allowance:
            self._search.set_clock(self._allowance.optimum, self._allowance.maximum, (now() - self._clock_began) * 1000)

    # Progress.

    def _note(self, lines: tuple[Line, ...]) -> None:
        """The one method that runs on the MainThread. It only leaves the report where the USI loop will find it."""
        self._reported = lines

    def _show_progress(self) -> float:
        """Returns when to do so again."""
        effort, reported = self._effort(), self._reported
        if reported is not self._shown:
            self._shown = reported
            self._writer.send(*info_lines(self._playable(reported), effort))
        elif effort.seconds >= _REPORT_SECONDS:
            self._writer.send(f"info {effort}")
        self._stop_if_stalled(effort.nodes)
        return now() + min(_REPORT_SECONDS, max(_FIRST_REPORT_SECONDS, effort.seconds))

    def _stop_if_stalled(self, nodes: int) -> None:
        last_nodes, since = self._progress
        if nodes != last_nodes:
            self._progress = (nodes, now())
        elif self._unattended and not self._allowance and now() - since > _STALL_SECONDS:
            self.stop()

    def _playable(self, lines: tuple[Line, ...]) -> list[Line]:
        return playable(self._position, lines[: self._settings["MultiPV"]])

    def _effort(self) -> Effort:
        table = self._search and self._resources.table
        return Effort(now() - self._began, self._search.nodes if self._search else 0, table.hashfull() if table else 0)


def _move_and_ponder(line: Line) -> str:
    return " ponder ".join(map(str, line.pv[:2]))


def _tighter(argument: int | None, option: int) -> int | None:
    """The lower of a `go` argument, which is at least 1, and an option, for which 0 is no limit."""
    if argument is None:
        return option or None
    return max(1, min(argument, option or argument))
