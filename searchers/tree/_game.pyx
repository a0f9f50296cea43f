"""The Game interface's default methods, and the adapter for a game written in Python."""

cimport cython

from cython_ext.intrinsics cimport atomic_store, next_random, scale_down
from cython_ext.pieces cimport MAX_MOVES
from cython_ext.score cimport DRAW, INFINITE, MATE, MATE_BOUND, NO_SCORE, one_ply_earlier
from searchers.thread cimport count_node, stopped

import contextlib


cdef class Game:
    def __cinit__(self):
        self.own_meter.budget = &self.own_budget
        self.meter = &self.own_meter

    cdef int moves(self, move_t* moves) noexcept nogil:
        return 0

    cdef void play(self, move_t move) noexcept nogil:
        pass

    cdef void undo(self) noexcept nogil:
        pass

    cdef int outcome(self, int* span) noexcept nogil:
        return NO_SCORE

    cdef uint64_t key(self) noexcept nogil:
        return 0

    cdef float value(self) noexcept nogil:
        return 0

    cdef move_t random_move(self, uint64_t* seed) noexcept nogil:
        cdef move_t[MAX_MOVES] moves
        cdef int count = self.moves(moves)
        return moves[scale_down(next_random(seed), count)] if count else 0

    cdef void rate(self, const move_t* moves, int count, float* logits) noexcept nogil:
        cdef int i
        for i in range(count):
            logits[i] = 0

    cdef void policy(self, const move_t* moves, int count, float* logits) noexcept nogil:
        self.rate(moves, count, logits)

    cdef void policy_gaps(self, const move_t* moves, int count, float* gaps) noexcept nogil:
        cdef int i
        for i in range(count):
            gaps[i] = 0

    cdef float search(self, int depth, float beta) noexcept nogil:
        return negamax(self, depth, -INFINITE, beta)

    cdef float search_window(self, int depth, float alpha, float beta) noexcept nogil:
        return negamax(self, depth, alpha, beta)

    cdef int stored_line(self, const move_t* moves, int count, move_t* line, int most) noexcept nogil:
        return 0

    cdef object describe(self, move_t move):
        return move - 1

    def view(self):
        """What a Python hook gets for the position."""
        return self.copy()

    def is_in_place(self):
        """False if a hook has moved the game through its view."""
        return True

    def raise_if_failed(self):
        pass


cdef float negamax(Game game, int depth, float alpha, float beta) noexcept nogil:
    cdef int span = 0, outcome = game.outcome(&span), i
    if outcome != NO_SCORE:
        return outcome
    if depth == 0:
        return game.value()
    cdef move_t[MAX_MOVES] moves
    cdef float best = -MATE
    for i in range(game.moves(moves)):
        if stopped(game.meter) or best >= beta:
            break
        game.play(moves[i])
        best = max(best, one_ply_earlier(negamax(game, depth - 1, -beta, -max(alpha, best))))
        game.undo()
    return best


def best_by_alphabeta(Game game not None, int depth):
    """The first of the best moves, and its win rate; None if there is no move."""
    cdef move_t[MAX_MOVES] moves
    cdef move_t chosen = 0
    cdef float score, best = -INFINITE
    cdef int i
    for i in range(game.moves(moves)):
        game.play(moves[i])
        with nogil:
            score = one_ply_earlier(negamax(game, depth - 1, -INFINITE, -best))
        game.undo()
        if score > best:
            chosen, best = moves[i], score
    game.raise_if_failed()
    if not chosen:
        return None
    return game.describe(chosen), float(best > 0) if abs(best) >= MATE_BOUND else win_rate_of(best)


@cython.final
cdef class PythonGame(Game):
    """Moves are numbered as the game lists them. After an exception it stops the search and stands still."""

    cdef object game
    cdef list keys  # along the path
    cdef list listed  # the moves of each position on the path, once they have been asked for
    cdef dict numbers  # of the positions in the tree
    cdef int root_parity
    cdef object failure

    def __cinit__(self, game, dict numbers=None):
        """With the `numbers` of an earlier search, it gives positions the keys that they had there."""
        self.game, self.keys, self.listed = game, [game.key()], [None]
        self.numbers = {} if numbers is None else numbers
        self.root_parity = (self.keys[0], 0) not in self.numbers

    def view(self):
        return self.game

    def is_in_place(self):
        return self.game.key() == self.keys[-1]

    def raise_if_failed(self):
        """It first takes back the moves that the failure has left on the caller's game."""
        if self.failure is not None:
            with contextlib.suppress(Exception):
                for _ in self.listed[1:]:
                    self.game.undo()
            raise self.failure

    def attempt(self, action, fallback, *arguments):
        if self.failure is None:
            try:
                return action(*arguments)
            except BaseException as error:
                self.failure = error
                atomic_store(&self.meter.budget.stop, 1)
        return fallback

    def _moves(self):
        if self.listed[-1] is None:
            self.listed[-1] = list(self.game.moves())
        if len(self.listed[-1]) > MAX_MOVES:
            raise ValueError(f"a position has more than {MAX_MOVES} moves")
        return self.listed[-1]

    def _play(self, number):
        self.game.play(self._moves()[number - 1])
        self.listed.append(None)
        self.keys.append(self.game.key())

    def _undo(self):
        del self.listed[-1], self.keys[-1]
        self.game.undo()

    def _outcome(self):
        result = self.game.outcome()
        if result is not None:
            if result not in (0, 0.5, 1):
                raise ValueError(f"an outcome is 1, 0.5, 0 or None, not {result!r}")
            # The side to move may find itself the winner: count that as a win in one.
            return (MATE - 1 if result == 1 else -MATE if result == 0 else DRAW), 0
        earlier = self.keys[-3::-2]
        if self.keys[-1] in earlier:
            return DRAW, 2 * earlier.index(self.keys[-1]) + 2
        return NO_SCORE, 0

    def _value(self):
        cdef double win_rate = self.game.value() if hasattr(self.game, "value") else 0.5
        if not 0 <= win_rate <= 1:
            raise ValueError(f"a value is a win rate from 0 to 1, not {win_rate}")
        return score_of_win_rate(win_rate)

    def _key(self):
        # Numbered, and not hashed: Python gives -1 and -2 the same hash.
        parity = (self.root_parity + len(self.keys) - 1) % 2
        cdef uint64_t seed = self.numbers.setdefault((self.keys[-1], parity), len(self.numbers))
        return next_random(&seed)

    cdef int moves(self, move_t* moves) noexcept nogil:
        cdef int i, count
        with gil:
            count = len(self.attempt(self._moves, ()))
        for i in range(count):
            moves[i] = i + 1
        return count

    cdef void play(self, move_t move) noexcept nogil:
        count_node(self.meter)
        with gil:
            self.attempt(self._play, None, move)

    cdef void undo(self) noexcept nogil:
        with gil:
            self.attempt(self._undo, None)

    cdef int outcome(self, int* span) noexcept nogil:
        cdef int score
        with gil:
            score, span[0] = self.attempt(self._outcome, (DRAW, 0))
        return score

    cdef uint64_t key(self) noexcept nogil:
        with gil:
            return self.attempt(self._key, 0)

    cdef float value(self) noexcept nogil:
        with gil:
            return self.attempt(self._value, 0)

    cdef object describe(self, move_t move):
        return self._moves()[move - 1]
