"""What one `go` shows and plays, given what its searcher has reported. No score goes out that no search has given."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from cython_ext import Move, Position
from engine.core.lines import in_order, playable, with_known_mate, without_mate
from engine.core.options import Settings
from engine.core.results import Result
from engine.core.score_scale import ScoreScale
from engine.core.state import EngineState
from searchers import MATE, Limits, Line
from searchers.registry import BUILT_IN, scores_by_evaluation
from searchers.search import SharedState

_QUICK_NODES = 3000
_PARTS_OF_A_MATE_SEARCH = (1, 4, 16, 64)


class Answer:
    """Each method takes the nodes that it may spend, which the clock decides."""

    def __init__(
        self, position: Position, root_moves: Sequence[Move], settings: Settings, state: EngineState, searches_all: bool
    ) -> None:
        self._searches_all = searches_all
        self.known_mate: Line | None = None
        self._position, self._root_moves, self._settings, self._state = position, root_moves, settings, state

    @property
    def scale(self) -> ScoreScale:
        state = self._state
        is_built_in = state.searcher_class(self._settings) in BUILT_IN
        # A win rate is on the GUIs' scale already. A level shows the scores of the Engine's own search.
        by_evaluation = is_built_in and (state.skill.limited or scores_by_evaluation(state.searcher))
        return ScoreScale.of(state.evaluation if by_evaluation else None, self._settings, self._position.turn)

    def progress(self, reported: Sequence[Line], nodes: int) -> tuple[Line, ...]:
        """A level's scores are wrong on purpose, so they are not shown."""
        return () if self._state.skill.limited else in_order(self._checked(reported, nodes))

    def result(
        self,
        move: Move | None,
        reported: Sequence[Line],
        nodes: int,
        find_mate: Callable[[Line], Line | None] = lambda _: None,
    ) -> Result:
        """`move` is the searcher's choice, if it has made one, and `reported` its lines for that move.

        `find_mate` gets a mate that the searcher has proved, if its line cannot be completed.
        """
        state, lines = self._state, self._checked(reported, nodes)
        lacks_mate = state.runs_built_in and lines and not lines[0].mate and (reported[0].mate or 0) > 0
        if lacks_mate and (mate := find_mate(reported[0])):
            self.known_mate = mate
            lines = self._checked(reported, nodes)
        if not lines:
            lines = self._true_lines([move] if move else self._root_moves, Limits(depth=1), move)
        elif (lines[0].mate or 0) < 0 and state.runs_built_in and self._searches_all and not state.skill.limited:
            state.mates.announce(self._position, lines[0])
        move, own_line = lines[0].pv[0], lines[0]
        limits = Limits(nodes=min(nodes, _QUICK_NODES), draw_score=self.scale.draw_score)
        if state.skill.limited and (own_line.mate or 0) <= 0:
            lines = self._true_lines(self._root_moves, limits._replace(multipv=self._settings["MultiPV"]), move)
            # Like the nodes, the depth tells how far the level has looked.
            lines = [line._replace(depth=own_line.depth) for line in lines]
        resigns = self.scale.is_hopeless(lines[0], self._settings)
        if lines[0].bound != "exact" and state.runs_built_in and state.evaluation is state.safe_evaluation:
            # Some clients cannot read a bound in the last line. With the table as it is, a whole line is cheap.
            whole = state.quick_search.run(self._position, [move], state.evaluation, limits, table=state.ready_table)
            lines = [*self._checked(whole, nodes), *lines[1:]]
            own_line = lines[0]
        shown = in_order([line._replace(bound="exact") for line in lines])
        return Result(None, shown) if resigns else Result(move, shown, ponder=next(iter(own_line.pv[1:]), None))

    def mate_found_again(
        self,
        moves: Sequence[Move],
        plies: int,
        nodes: int,
        line_nodes: int,
        on_start: Callable[[SharedState], object] = lambda _: None,
    ) -> Line | None:
        """By the Engine's own search, which goes on until the mate is that short, or it is stopped.

        The table may not hold the whole proof, and the solver finds none that has a quiet move.
        """
        state, search, position, best = self._state, self._state.quick_search, self._position, None
        for share in (nodes * parts // sum(_PARTS_OF_A_MATE_SEARCH) + 1 for parts in _PARTS_OF_A_MATE_SEARCH):
            before = search.nodes
            found = search.run(position, moves, state.safe_evaluation, Limits(nodes=share), on_start=on_start)
            best = found if not best or found[0].score > best[0].score else best
            if best[0].score >= MATE - plies or search.nodes - before < share:
                break
        [line] = state.mates.completed(position, best or (), search.table, line_nodes)
        return line if line and (line.mate or 0) > 0 else None

    def _checked(self, reported: Sequence[Line], nodes: int) -> list[Line]:
        state, most = self._state, self._settings["MultiPV"]
        legal = playable(self._position, reported[:most])
        completed = state.mates.completed(self._position, legal, state.ready_table, nodes)
        # A plug-in answers for its own claims, and the Engine plays no mate for it.
        if not state.runs_built_in:
            lines = [whole or line for line, whole in zip(legal, completed, strict=True)]
            return [*lines[:1], *(line for line in lines[1:] if line.pv[0] in self._root_moves)]
        lines = [whole or without_mate(line) for line, whole in zip(legal, completed, strict=True)]
        if self.known_mate:
            lines = with_known_mate(lines, self.known_mate)[:most]
        if lines and (lines[0].mate or 0) > 0:
            self.known_mate = lines[0]
            state.mates.announce(self._position, lines[0])
        return lines

    def _true_lines(self, moves: Sequence[Move], limits: Limits, played: Move | None) -> list[Line]:
        """By the Engine's own search. It announces no mate that the player, a level or a searcher, has not seen."""
        state = self._state
        found = state.quick_search.run(self._position, moves, state.safe_evaluation, limits)
        completed = state.mates.completed(self._position, found, None, _QUICK_NODES)
        return [
            whole
            if whole and ((whole.mate or 0) <= 0 or (whole.mate == 1 and played in (None, whole.pv[0])))
            else without_mate(line)
            for line, whole in zip(found, completed, strict=True)
        ]
