"""One `go`: its limits, its progress, and a legal move whatever the searcher does."""

from __future__ import annotations

import random
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial

from cython_ext import Move, Position
from engine.book import book_path
from engine.book.formations import is_opening
from engine.core import root
from engine.core.answer import Answer
from engine.core.clock import now
from engine.core.evaluation_faults import is_plug_in
from engine.core.jobs import Job, Wakeup
from engine.core.limits import GoLimits
from engine.core.lines import in_order
from engine.core.mates import mating_line
from engine.core.opening import book_step, follows_style
from engine.core.options import DEEPEST, DEFAULT_SEARCHER, FULL_STRENGTH, Settings, rules_of
from engine.core.results import Message, Progress, Result, Statistics
from engine.core.score_scale import ScoreScale
from engine.core.state import EngineState
from engine.core.task import DeadlineError, Task
from engine.core.timed_task import TimedTask
from searchers import MATE, Limits, Line
from searchers.non_promotions import MOST_NODES, mate_by_non_promotion, with_twins_last
from searchers.registry import is_built_in, needs_time
from searchers.search import SharedState

# The gap between progress reports doubles from the first figure to the second. A flood can freeze a GUI.
_FIRST_REPORT_SECONDS = 0.1
_REPORT_SECONDS = 1.0
_MOST_INFOS_A_REPORT = 100
# With no time limit and nobody to say `stop`, a search that counts no node for this long is taken to hang.
_STALL_SECONDS = 5.0
# For the Engine's own work on lines and mates: no more than `stop` can wait for.
_MOST_SPARE_NODES = 20_000
_HURRIED_NODES = 60
_NODES_FOR_A_FORMATION = 40_000
_SHARE_OF_NODES_FOR_A_MATE = 64
# They are spent only where there is a mate, which is worth a few milliseconds on any clock.
_LEAST_NODES_FOR_A_KNOWN_MATE, _MOST_NODES_FOR_A_KNOWN_MATE = 10_000, 500_000
_MOST_NODES_FOR_A_PROVEN_MATE = 2_000_000


def has_limit(limits: GoLimits, settings: Settings) -> bool:
    """Would the search end by itself, were it not held back?"""
    timed = limits.has_clock or limits.movetime is not None
    weakened = settings["SkillLevel"] < FULL_STRENGTH and not _is_analysis(limits, settings)
    return timed or weakened or any(_depth_and_nodes(limits, settings))


class SearchTask(TimedTask):
    def __init__(
        self,
        position: Position,
        limits: GoLimits,
        settings: Settings,
        state: EngineState,
        wakeup: Wakeup,
        since: float | None,
    ) -> None:
        analysing = _is_analysis(limits, settings)
        # A player who looks back at a game wants the truth, and not the opinion of the level that played it.
        settings = {**settings, "SkillLevel": FULL_STRENGTH} if analysing else settings
        position = root.root_position(position, rules_of(settings))
        super().__init__(position, root.root_moves(position, limits.searchmoves), limits, settings, wakeup, since)
        self._state = state
        self._answer = Answer(self.position, self.root_moves, self.settings, state, not limits.searchmoves)

        self._next_report = self._began + _FIRST_REPORT_SECONDS
        self._pv_seconds = 0 if analysing else settings["PvInterval"] / 1000
        self._next_pv = self._began + self._pv_seconds
        self._reported: tuple[Line, ...] = ()
        self._shown: tuple[Line, ...] = ()
        self._infos: deque[str] = deque(maxlen=_MOST_INFOS_A_REPORT)
        self._unattended = False
        self._scale_of_book: ScoreScale | None = None
        self._last_advance = (0, self._began)

    def expect_no_stop(self) -> None:
        self._unattended = True
        if self._held or not has_limit(self.limits, self.settings):
            self.stop()

    # The search.

    @property
    def uses_built_in_book(self) -> bool:
        if _is_analysis(self.limits, self.settings) or self.limits.searchmoves or not is_opening(self.position):
            return False
        return follows_style(self.settings, self.limits, has_plug_in=is_plug_in(self._state.evaluation))

    def result_by_book(self) -> Result | None:
        if _is_analysis(self.limits, self.settings) or self.limits.searchmoves:
            return None
        if self._answer.known_mate and self._answer.known_mate.score > 0:
            return None
        return self._result_by_users_book() if book_path(self.settings) else self._result_by_built_in_book()

    def _result_by_built_in_book(self) -> Result | None:
        state, settings = self._state, self.settings
        if not self.uses_built_in_book:
            return None
        if self.position.move_number > settings["BookMoves"] or (self._budget and self._budget.is_nearly_out):
            return None
        depth, node_limit = _depth_and_nodes(self.limits, settings)
        nodes = self._spare(min(_NODES_FOR_A_FORMATION, node_limit or _NODES_FOR_A_FORMATION))
        if not (found := book_step(self.position, self.root_moves, settings, state, Limits(depth, nodes))):
            return None
        state.searched, self._scale_of_book = True, found.scale
        line, statistics = found.line, self._statistics()._replace(nodes=found.nodes)
        return Result(line.pv[0], in_order([line]), statistics, ponder=next(iter(line.pv[1:]), None))

    def _result_by_users_book(self) -> Result | None:
        # A book's author may have a reason not to promote.
        moves = root.without_perpetual_check(self.position, self.position.legal_moves())
        if not (lines := self._state.book.probe(self.settings, self.position, moves, self.wait_half_the_time)):
            return None
        move, ponder, *_ = *lines[0].pv, None
        self._scale_of_book = ScoreScale()
        return self.result(move, in_order(sorted(lines, key=lambda line: -line.score)))._replace(ponder=ponder)

    def look_for_known_mate(self) -> None:
        """Before the search, which may overwrite what the table knows of it."""
        state, position, known = self._state, self.position, None
        state.mates.belong_to((self.settings["Searcher"], self.settings["SkillLevel"]))
        if is_built_in(state.searcher_class(self.settings)):
            nodes = self._spare(_MOST_SPARE_NODES if self._held else _MOST_NODES_FOR_A_KNOWN_MATE)
            table = None if state.skill.limited else state.ready_table
            nodes = max(nodes, _LEAST_NODES_FOR_A_KNOWN_MATE)
            known = self._after_deviation(state.mates.known(position, table, nodes), nodes // 2)
        is_free = not self.limits.searchmoves
        if is_free and not (known or state.skill.limited):
            nodes = self._spare(4 * MOST_NODES) // 4
            pv = self._mate_by_checks(nodes) or mate_by_non_promotion(position, nodes)
            known = mating_line(position, pv, wins=True, depth=len(pv)) if pv else None
        if known and (is_free or (known.score > 0 and known.pv[0] in self.root_moves)):
            self._answer.known_mate = known
            if known.pv[0] not in self.root_moves:
                self.root_moves.append(known.pv[0])

    def _after_deviation(self, known: Line | None, nodes: int) -> Line | None:
        plies = self._state.mates.plies_after_deviation(self.position)
        if not plies or (known and known.score >= MATE - plies):
            return known
        line = self._answer.mate_found_again(self.root_moves, plies, nodes, nodes)
        return line if line and not (known and known.score >= line.score) else known

    def _mate_by_checks(self, most: int) -> tuple[Move, ...]:
        """The default searcher prunes away many a long mate. The others are to show what they find by themselves."""
        depth, nodes = _depth_and_nodes(self.limits, self.settings)
        if depth or self.settings["Searcher"] != DEFAULT_SEARCHER:
            return ()
        return self._state.mates.by_checks(
            self.position, min(most, nodes // _SHARE_OF_NODES_FOR_A_MATE) if nodes else most
        )

    def searcher_limits(self) -> Limits:
        """Without the times, which `attach` and `ponderhit` set."""
        (depth, nodes), skill = _depth_and_nodes(self.limits, self.settings), self._state.skill
        seed = self.settings["Seed"] or random.SystemRandom().getrandbits(31)
        depth, nodes = _tighter(depth, skill.depth), _tighter(nodes, skill.nodes)
        draw_score = self._answer.scale.draw_score
        return Limits(depth, nodes, multipv=self.settings["MultiPV"], seed=seed, draw_score=draw_score)

    def moves_to_search(self) -> list[Move]:
        if self.limits.searchmoves:
            return self.root_moves
        if not self._state.runs_built_in:
            self.root_moves = root.without_perpetual_check(
                self.position, with_twins_last(self.position, self.root_moves)
            )
        return self._state.skill.noticed(self.position, self.root_moves)

    def note_lines(self, lines: tuple[Line, ...]) -> None:
        """Like `note_info` it runs on a search thread, which may be abandoned at any instant. So it calls nobody."""
        self._reported = lines

    def note_info(self, text: str) -> None:
        self._infos.append(text)

    # The result.

    @property
    def scale(self) -> ScoreScale:
        return self._scale_of_book or self._answer.scale

    def result_by_rules(self) -> Result | None:
        if self.position.can_declare() and not self.limits.searchmoves:
            return self.result(None, [Line((), MATE - 1, depth=0)])._replace(declares=True)
        if not self.root_moves:
            return self.result(None, [Line((), -MATE, depth=0)])
        if move := root.winning_try(self.position, self.root_moves):
            return self.result(move, [Line((move,), MATE - 1)])
        return None

    def result_of_search(self) -> Result:
        self._pass_infos_on()
        move, statistics = self._returned_move() or self._reported_move(), self._statistics()
        reported = self.shared.lines_for(move) if self.shared and move else ()
        # One of ours that was stopped before it had any line has returned just the first move.
        if not reported and (statistics.nodes or self.stopped) and self._state.runs_built_in:
            move = None
        find_mate = partial(self._find_mate_again, spent=statistics.nodes)
        spare, before = self._spare(_MOST_SPARE_NODES), self._state.quick_search.nodes
        result = self._answer.result(move, reported, spare, find_mate)
        # The spare nodes are outside a limit, and so outside the count. A mate may have taken more.
        nodes = statistics.nodes + max(0, self._state.quick_search.nodes - before - _MOST_SPARE_NODES)
        return result._replace(statistics=statistics._replace(seconds=self._seconds, nodes=nodes))

    def _find_mate_again(self, proven: Line, spent: int) -> Line | None:
        """With the time that the searcher has left. The clock and `stop` hold for this search too."""
        (_, limit), spare = _depth_and_nodes(self.limits, self.settings), self._spare(_MOST_SPARE_NODES)
        nodes = _tighter(limit and max(spare, limit - spent), _MOST_NODES_FOR_A_PROVEN_MATE) or spare
        return self._answer.mate_found_again(proven.pv[:1], proven.mate or 0, nodes, spare, self.attach)

    def result_in_a_hurry(self) -> Result | None:
        """With the clock nearly out, one of our searchers would be stopped before it had a move."""
        state = self._state
        if not (self._budget and self._budget.is_nearly_out and needs_time(state.searcher)):
            return None
        # Without the clock, which has run out by now.
        return self._search_quickly(Limits(nodes=_HURRIED_NODES), partial(Task.attach, self))

    def search_without_set_up(self) -> Result:
        """While a large table or network is still being made."""
        state = self._state
        state.notify(
            Message("info", "set-up has not finished, so this move is searched on one thread, with a small table")
        )
        return self._search_quickly(self.searcher_limits(), self.attach)

    def _search_quickly(self, limits: Limits, attach: Callable[[SharedState], object]) -> Result:
        state = self._state
        evaluation = state.skill.evaluation(state.safe_evaluation)
        lines = state.quick_search.run(self.position, self.moves_to_search(), evaluation, limits, on_start=attach)
        result = self._answer.result(lines[0].pv[0], lines, self._spare(_MOST_SPARE_NODES))
        return result._replace(statistics=self._statistics())

    def result(self, move: Move | None, lines: Sequence[Line]) -> Result:
        return Result(move, tuple(lines), self._statistics())

    def hold_back(self, result: Result) -> None:
        """During `ponder` and `infinite` no result goes out, but its lines do."""
        if self._held and result.lines:
            self.on_progress(Progress(result.lines, result.statistics))
        while self._held:
            self._wakeup.wait()

    def wait_while_held(self, job: Job) -> None:
        while self._held and not job.done:
            self._wakeup.wait()

    @property
    def _held(self) -> bool:
        return not self.stopped and (self.limits.ponder or self.limits.infinite)

    def _returned_move(self) -> Move | None:
        for move in self.returned:
            if not isinstance(move, Move):
                self._state.report_searcher(f"returned a {type(move).__name__}, not a Move")
            elif move not in self.root_moves:
                self._state.report_searcher(f"returned the illegal move {move}")
            else:
                return move
        return None

    def _reported_move(self) -> Move | None:
        """For when the searcher has not returned a move: the best that it reported, if any."""
        best = self.shared.best_move() if self.shared else None
        if (mate := self.position.mate_in_one()) in self.root_moves:
            return mate
        return best if self.shared and best and self.shared.lines_for(best) else None

    # Progress.

    def _report_progress(self) -> float:
        self._pass_infos_on()
        statistics, reported, lines = self._statistics(), self._reported, tuple[Line, ...]()
        if reported is not self._shown and now() >= self._next_pv:
            self._shown, self._next_pv = reported, now() + self._pv_seconds
            lines = self._answer.progress(reported, self._spare(_MOST_SPARE_NODES) // 4)
        if lines or statistics.seconds >= _REPORT_SECONDS:
            self.on_progress(Progress(lines, statistics))
        self._stop_if_stalled(statistics.nodes)
        return now() + min(_REPORT_SECONDS, max(_FIRST_REPORT_SECONDS, statistics.seconds))

    def _pass_infos_on(self) -> None:
        for _ in range(len(self._infos)):
            self._state.notify(Message("info", self._infos.popleft()))

    def _stop_if_stalled(self, nodes: int) -> None:
        if self.shared and self._state.evaluation_hangs:
            raise DeadlineError
        last_nodes, since = self._last_advance
        if nodes != last_nodes:
            self._last_advance = (nodes, now())
        elif self._unattended and not self._budget and now() - since > _STALL_SECONDS:
            self.stop()

    @property
    def _seconds(self) -> float:
        return 0.0 if self._paused else now() - self._began

    def _statistics(self) -> Statistics:
        seconds, table = self._seconds, self._state.ready_table
        return (
            Statistics(seconds, self.shared.nodes, table.hashfull() if table else 0)
            if self.shared
            else Statistics(seconds)
        )


def _is_analysis(limits: GoLimits, settings: Settings) -> bool:
    return bool(limits.infinite or settings["USI_AnalyseMode"])


def _depth_and_nodes(limits: GoLimits, settings: Settings) -> tuple[int | None, int | None]:
    depth = _tighter(limits.depth, settings["DepthLimit"])
    return depth and min(depth, DEEPEST), _tighter(limits.nodes, settings["NodesLimit"])


def _tighter(argument: int | None, option: int) -> int | None:
    """The lower of a `go` argument, which is at least 1, and an option, for which 0 is no limit."""
    if argument is None:
        return option or None
    return max(1, min(argument, option or argument))
