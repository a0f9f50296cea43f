"""Shogi, as a Game for the tree."""

cimport cython
from libc.math cimport lrintf
from libc.stdint cimport uint64_t
from libc.stdlib cimport abs

from cython_ext.board cimport Board, copy_board, in_check, is_capture, key_of, make, state_number, unmake
from cython_ext.checks cimport gives_check
from cython_ext.exchange cimport capture_value, see_ge
from cython_ext.movegen cimport legal_moves
from cython_ext.pieces cimport (
    MAX_MOVES, NO_SQUARE, file_of, is_drop, is_promotion, move_t, origin_of, rank_of, target_of,
)
from cython_ext.position cimport Position, wrap_move
from cython_ext.rules cimport REPETITION_DRAW, repetition
from cython_ext.score cimport DRAW, INFINITE, MATE, MATE_BOUND, MAX_EVAL, NO_SCORE, is_mated, ruled_score
from searchers.alphabeta cimport MAX_PLY, Deepener, Worker, evaluate, search as alphabeta, stored_line as tt_line
from searchers.policy cimport LOGIT_SCALE, Policy, find_policy_gaps
from searchers.thread cimport SearchThread, count_node
from searchers.tree._game cimport MAX_PLAYOUT, MAX_TREE_DEPTH, Game

cdef enum:
    NEAR_THE_LIMIT = 64


cdef inline int distance(int square, int other) noexcept nogil:
    return max(abs(file_of(square) - file_of(other)), abs(rank_of(square) - rank_of(other)))


cdef float rule_logit(const Board* board, move_t move) noexcept nogil:
    """A beginner's rules: take, promote, check, close in on the king, and give nothing away."""
    cdef int target = target_of(move), king = board.king[board.turn ^ 1]
    cdef float total = 1.0 * is_promotion(move) + 1.0 * gives_check(board, move)
    if king != NO_SQUARE and is_drop(move):
        total += 0.2 - 0.3 * distance(king, target)
    elif king != NO_SQUARE:
        total += 0.3 * (distance(king, origin_of(move)) - distance(king, target))
    if not see_ge(board, move, 0):
        return total - 2
    if is_capture(board, move):
        total += 1.5 + capture_value(board.piece_on[target]) / 700.0
    return total


cdef inline int leaf_score(int score) noexcept nogil:
    """Only a mate is proof. The other decisive scores depend on the path."""
    return score if abs(score) >= MATE_BOUND else max(-MAX_EVAL, min(score, MAX_EVAL))


@cython.final
cdef class Shogi(Game):
    """One thread's board. It borrows an alpha-beta worker, whose history serves the searches at the leaves."""

    cdef Deepener deepener
    cdef Worker* worker
    cdef int root_state

    def __cinit__(self, Policy policy=None):
        self.deepener = Deepener(policy=policy)
        self.worker = self.deepener.worker
        self.board = &self.worker.board

    def attach(self, SearchThread thread not None):
        """Stand at the root of a thread's search. Returns the codes of its root moves."""
        cdef move_t[MAX_MOVES] moves
        cdef int count = self.deepener.attach(thread, moves, MAX_TREE_DEPTH + MAX_PLAYOUT + MAX_PLY + 4)
        self.thread, self.meter = thread, &thread.meter
        self.root_state = state_number(self.board)
        return [move for move in moves[:count]]

    def view(self):
        cdef Position position = Position.__new__(Position)
        if not copy_board(&position.board, self.board, 16):
            raise MemoryError
        return position

    cdef int moves(self, move_t* moves) noexcept nogil:
        return legal_moves(self.board, moves, False)

    cdef void play(self, move_t move) noexcept nogil:
        make(self.board, move)
        count_node(self.meter)

    cdef void undo(self) noexcept nogil:
        unmake(self.board)

    cdef int outcome(self, int* span) noexcept nogil:
        # An outcome counts as proof, so perpetual check is judged by the fourfold rule, as if this were the root.
        cdef int score = ruled_score(self.board, 0, span), plies
        if score != NO_SCORE:
            return score
        if repetition(self.board, state_number(self.board) - self.root_state, &plies) == REPETITION_DRAW:
            span[0] = plies
            return DRAW
        return -MATE if is_mated(self.board) else NO_SCORE

    cdef uint64_t key(self) noexcept nogil:
        # Near the move limit, a position is worth less the later it comes.
        cdef int left = self.board.max_moves - self.board.move_number
        if self.board.max_moves and left < NEAR_THE_LIMIT:
            return key_of(self.board.now) + <uint64_t>(NEAR_THE_LIMIT - left) * 0x9E3779B97F4A7C15ULL
        return key_of(self.board.now)

    cdef float value(self) noexcept nogil:
        return evaluate(self.worker)

    cdef void rate(self, const move_t* moves, int count, float* logits) noexcept nogil:
        cdef int i
        for i in range(count):
            logits[i] = rule_logit(self.board, moves[i])

    cdef void policy(self, const move_t* moves, int count, float* logits) noexcept nogil:
        """The learned policy knows neither captures nor evasions. The rules rate those against its best move."""
        cdef int i
        self.policy_gaps(moves, count, logits)
        for i in range(count):
            if in_check(self.board) or is_capture(self.board, moves[i]):
                logits[i] = rule_logit(self.board, moves[i])
            else:
                logits[i] = -logits[i]

    cdef void policy_gaps(self, const move_t* moves, int count, float* gaps) noexcept nogil:
        cdef int[MAX_MOVES] scaled
        cdef int i
        find_policy_gaps(self.worker.policy, self.board, moves, count, scaled)
        for i in range(count):
            gaps[i] = scaled[i] / <float>LOGIT_SCALE

    cdef float search(self, int depth, float beta) noexcept nogil:
        # The worker's root depth stays 0, so nothing is extended. A null window first, as most children fail it.
        cdef int bound = <int>min(beta, INFINITE), score = -INFINITE
        if depth == 0 and bound < MAX_EVAL and not in_check(self.board):
            # Most children stand pat at once, and need not wait for the table.
            score = evaluate(self.worker)
        if score < bound < MAX_EVAL:
            score = alphabeta(self.worker, bound - 1, bound, depth, 0, True)
        if score < bound:
            score = alphabeta(self.worker, -INFINITE, bound, depth, 0, False)
        return leaf_score(score)

    cdef float search_window(self, int depth, float alpha, float beta) noexcept nogil:
        self.worker.root_depth = depth
        cdef int low = lrintf(alpha), high = max(low + 1, lrintf(beta))
        cdef int score = alphabeta(self.worker, low, high, depth, 0, high == low + 1)
        self.worker.root_depth = 0
        return leaf_score(score)

    cdef int stored_line(self, const move_t* moves, int count, move_t* line, int most) noexcept nogil:
        cdef int i
        for i in range(count):
            make(self.board, moves[i])
        cdef int length = tt_line(self.worker, line, most)
        for _ in range(count):
            unmake(self.board)
        return length

    cdef object describe(self, move_t move):
        return wrap_move(move)
