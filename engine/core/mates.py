"""Mate scores: each is shown with its whole line, and one that has been announced is played out.

A searcher often knows of a mate but not its last moves, and a shorter search on the next turn may not find it again.
"""

from __future__ import annotations

from functools import cached_property

from cython_ext import Ending, Move, Position, TranspositionTable
from cython_ext.position import candidate_moves, plies_of
from searchers import MATE, Line
from searchers.dfpn.solver import BoundedMateSolver

Moves = tuple[Move, ...]

_MOST_REMEMBERED = 20_000
# In nodes, what a position costs here in Python, and what the solver costs to start.
_POSITION_COST, _SOLVER_COST = 10, 100
# Python's stack is short. The solver has no such limit.
_DEEPEST = 120


def mating_line(position: Position, pv: Moves, *, wins: bool, depth: int = 1) -> Line | None:
    """With its score, if by the rules the game ends just after `pv`, and the side to move `wins` or loses it."""
    board = position.copy()
    for ply, move in enumerate(pv):
        if not board.is_legal(move) or (ply and board.outcome()):
            return None
        board.push(move)
    outcome = board.outcome()
    if not (pv and outcome) or outcome.winner is None or (outcome.winner == position.turn) != wins:
        return None
    score = MATE - len(pv) - (outcome.ending == Ending.DECLARATION)
    return Line(pv, score if wins else -score, depth, len(pv))


class Mates:
    """One Engine's. It runs on the Engine's thread, so each call has a budget of nodes."""

    def __init__(self) -> None:
        self._announced: dict[int, tuple[Moves, int]] = {}
        """For each position of an announced line, by its key: the rest of the line, and the plies to mate."""
        self._table: TranspositionTable | None = None
        self._nodes = 0
        self._player: object = None

    def clear(self) -> None:
        self._announced.clear()

    def belong_to(self, player: object) -> None:
        """Another searcher or level does not inherit the mates of the last."""
        if player != self._player:
            self._player = player
            self.clear()

    def announce(self, position: Position, line: Line) -> None:
        if len(self._announced) > _MOST_REMEMBERED:
            self.clear()
        board, plies = position.copy(), line.mate or 0
        for ply, move in enumerate(line.pv if plies else ()):
            self._announced[board.key] = (line.pv[ply:], plies)
            board.push(move)
            plies = 1 - plies if plies > 0 else -1 - plies

    def known(self, position: Position, table: TranspositionTable | None, nodes: int) -> Line | None:
        """A mate that follows from an announced one, or that earlier searches have left in the table."""
        rest, length = self._announced.get(position.key, ((), 0))
        announced = mating_line(position, rest, wins=length > 0, depth=len(rest))
        plies = self.plies_after_deviation(position)
        # The defender may step from the last line into an earlier and longer one.
        if rest and not 0 < plies < length:
            return announced
        self._table, self._nodes = table, nodes
        try:
            plies = plies or self._stored_mate(position)[1]
            pv = self._attack(position.copy(), plies) if plies else None
            return mating_line(position, pv, wins=True, depth=len(pv)) if pv else announced
        finally:
            self._table = None

    def plies_after_deviation(self, position: Position) -> int:
        """If the defender has left an announced line, a mate at least as short is there to be found."""
        if not (self._announced and plies_of(position)):
            return 0
        board = position.copy()
        board.pop()
        plies = self._announced.get(board.key, ((), 0))[1]
        return -plies - 1 if plies < 0 else 0

    def by_checks(self, position: Position, nodes: int) -> Moves:
        return self._solver.solve(position, nodes, shortest=True).line if nodes >= _SOLVER_COST else ()

    def completed(
        self, position: Position, lines: tuple[Line, ...], table: TranspositionTable | None, nodes: int
    ) -> list[Line | None]:
        """The lines, each mate with all its moves. None stands for one that the nodes do not suffice for."""
        self._table, self._nodes = table, nodes
        try:
            return [self._complete(position, line, line.mate) if line.mate else line for line in lines]
        finally:
            # An old table must not be kept alive.
            self._table = None

    @cached_property
    def _solver(self) -> BoundedMateSolver:
        return BoundedMateSolver(2)

    def _complete(self, position: Position, line: Line, mate: int) -> Line | None:
        def whole(pv: Moves | None) -> Line | None:
            found = mating_line(position, pv, wins=mate > 0) if pv else None
            return found and line._replace(pv=found.pv, score=found.score, bound="exact")

        if (found := whole(line.pv)) and found.mate == mate:
            return found
        found = whole(self._go_on(position, line.pv[: abs(mate) - 1], mate))
        if found and found.mate == mate:
            return found
        # A shorter ending would hide that the defender had better earlier on, so every defence is looked at again.
        return whole(self._go_on(position, line.pv[:1], mate))

    def _go_on(self, position: Position, start: Moves, mate: int) -> Moves | None:
        board = position.copy()
        for move in start:
            board.push(move)
        attacks = (board.turn == position.turn) == (mate > 0)
        rest = (self._attack if attacks else self._defend)(board, abs(mate) - len(start))
        return None if rest is None else start + rest

    def _attack(self, board: Position, plies: int) -> Moves | None:
        """A win within `plies` for the side to move."""
        self._nodes -= _POSITION_COST
        if plies < 1:
            return None
        if move := board.mate_in_one():
            return (move,)
        if board.can_declare():
            return ()
        if self._nodes < 0 or plies < 2:
            return None
        move, length = self._stored_mate(board)
        if move and length <= min(plies, _DEEPEST):
            board.push(move)
            rest = self._defend(board, length - 1)
            board.pop()
            if rest is not None:
                return (move, *rest)
        solution = self._solver.solve_within(board, self._nodes // 2, plies - 1 | 1)
        self._nodes -= _SOLVER_COST + solution.nodes
        return solution.line or None

    def _defend(self, board: Position, plies: int) -> Moves | None:
        """The longest resistance, if every move loses within `plies`, or if one takes just that long."""
        if board.outcome():
            return ()
        bounds: dict[Move, int] = {}
        for move in candidate_moves(board):
            board.push(move)
            bounds[move] = 1 if board.mate_in_one() else min(self._stored_mate(board)[1] or plies, plies - 1)
            board.pop()
        self._nodes -= _POSITION_COST * len(bounds)
        longest: Moves = ()
        is_proven = True
        for move in sorted(bounds, key=lambda move: -bounds[move]):
            if bounds[move] < len(longest):
                break
            board.push(move)
            rest = self._attack(board, min(bounds[move], plies - 1))
            board.pop()
            is_proven &= rest is not None
            longest = longest if rest is None else max(longest, (move, *rest), key=len)
        return longest if is_proven or len(longest) == plies else None

    def _stored_mate(self, board: Position) -> tuple[Move | None, int]:
        """The move and the plies of a mate that the table holds for the side to move, or else None and 0."""
        entry = self._table.probe(board.key) if self._table else None
        if not (entry and entry.move and entry.bound != "upper" and board.is_legal(entry.move)):
            return None, 0
        plies = Line((), entry.score).mate or 0
        return (entry.move, plies) if plies > 0 else (None, 0)
