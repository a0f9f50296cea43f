"""Whole games of alpha-beta against itself, without the GIL."""

cimport cython
from libc.stdint cimport int16_t, int64_t, uint64_t
from libc.stdlib cimport abs
from libc.string cimport memcpy, memset

from cython_ext.bitboard cimport geometry, has
from cython_ext.board cimport Board, copy_board, make
from cython_ext.evaluator cimport Evaluation, Evaluator
from cython_ext.exchange cimport see_ge
from cython_ext.intrinsics cimport atomic_load, atomic_store, next_random, scale_down
from cython_ext.movegen cimport is_legal, legal_moves
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.position cimport Position
from cython_ext.rules cimport NO_REPETITION, REPETITION_DRAW, REPETITION_WIN, can_declare, fourfold_repetition
from cython_ext.score cimport MATE_BOUND, MAX_EVAL, NO_SCORE
from cython_ext.table cimport AGE_STEP, TranspositionTable
from searchers.alphabeta cimport MAX_DEPTH, MAX_PLY, Deepener
from searchers.thread cimport Budget, Meter, stopped

cdef enum:
    MAX_GAME_PLIES = 400
    WINNING_SCORE = 3000
    WINNING_PLIES = 6  # both sides must agree for this long
    HARD_LIMIT_FACTOR = 20
    ROOT_MOVES_PER_DEPTH = 4
    OPEN_SCORE = 2000
    ENTERING_RANKS = 4
    MAX_OPENING_PLIES = 100

UNSCORED = NO_SCORE

cdef enum:  # for Black
    LOSS = -1
    DRAWN = 0
    WIN = 1
    UNDECIDED = 2

cdef struct Ply:  # as the file stores it
    move_t move
    int16_t score  # for the side that moves; NO_SCORE for a move of the opening

cdef struct Game:
    int length
    int result
    Ply[MAX_GAME_PLIES] plies


@cython.final
cdef class Player:
    """It deepens until it has passed `nodes`, so that a score comes from a finished iteration. For one thread."""

    cdef Deepener deepener
    cdef TranspositionTable table
    cdef Evaluator evaluator
    cdef int64_t nodes
    cdef Budget budget
    cdef Meter meter
    cdef int64_t halted

    def __cinit__(self, Evaluation evaluation not None, int nodes):
        self.deepener = Deepener()
        self.table = TranspositionTable(min(1 + nodes // 10_000, 64))
        self.evaluator = evaluation.checked_evaluator()
        self.nodes = nodes
        self.deepener.worker.table = self.table.table
        self.deepener.worker.evaluator = <void*>self.evaluator
        self.deepener.worker.meter = &self.meter

    def halt(self):
        """From any thread: its game, and any later one, raises InterruptedError."""
        atomic_store(&self.halted, 1)
        atomic_store(&self.budget.stop, 1)

    cdef Ply choose(self, const move_t* moves, int count) noexcept nogil:
        cdef int depth
        memset(&self.budget, 0, sizeof(Budget))
        memset(&self.meter, 0, sizeof(Meter))
        self.meter.budget = &self.budget
        self.deepener.worker.table.age += AGE_STEP
        self.deepener.begin(moves, count)
        for depth in range(1, MAX_DEPTH):
            # So short a search would spend much of its time on the root's least likely moves.
            self.deepener.root.count = min(count, ROOT_MOVES_PER_DEPTH * (depth + 1))
            self.deepener.deepen(depth, 1)
            if self.deepener.root.moves[0].score < -MAX_EVAL and self.deepener.root.count < count:
                self.deepener.root.count = count
                self.deepener.deepen(depth, 1)
            if self.meter.nodes >= self.nodes or stopped(&self.meter) or atomic_load(&self.halted):
                break
            self.budget.node_limit = HARD_LIMIT_FACTOR * self.nodes
        return Ply(self.deepener.root.moves[0].pv.moves[0], self.deepener.root.moves[0].score)


cdef move_t random_move(const Board* board, const move_t* moves, int count, uint64_t* seed) noexcept nogil:
    """Mostly one that does not simply give a piece away."""
    cdef move_t move = 0
    for _ in range(4):
        move = moves[scale_down(next_random(seed), count)]
        if see_ge(board, move, -200):
            break
    return move


cdef int ruled_result(const Board* board, int move_count) noexcept nogil:
    cdef int mover_wins = LOSS if board.turn else WIN
    cdef int repeated = fourfold_repetition(board)
    if not move_count:
        return -mover_wins
    if repeated != NO_REPETITION:
        return DRAWN if repeated == REPETITION_DRAW else mover_wins if repeated == REPETITION_WIN else -mover_wins
    return mover_wins if can_declare(board) else UNDECIDED


cdef bint is_entering(const Board* board) noexcept nogil:
    """Is either king on its way into the other's camp?"""
    return (
        has(geometry.far_ranks[0][ENTERING_RANKS], board.king[0])
        or has(geometry.far_ranks[1][ENTERING_RANKS], board.king[1])
    )


cdef void play(Game* game, Player black, Player white) noexcept nogil:
    """From the end of the opening, which `game` and both players' boards hold."""
    cdef Board* board = &black.deepener.worker.board
    cdef move_t[MAX_MOVES] moves
    cdef int count, score, lead = 0  # plies in a row that Black (or, below zero, White) has been winning
    cdef Ply ply
    while game.length < MAX_GAME_PLIES and not atomic_load(&black.halted):
        count = legal_moves(board, moves, False)
        game.result = ruled_result(board, count)
        if game.result != UNDECIDED:
            return
        ply = white.choose(moves, count) if board.turn else black.choose(moves, count)
        game.plies[game.length] = ply
        game.length += 1
        score = -ply.score if board.turn else ply.score
        lead = 0 if abs(score) < WINNING_SCORE else max(lead, 0) + 1 if score > 0 else min(lead, 0) - 1
        if abs(lead) >= WINNING_PLIES or abs(score) >= MATE_BOUND:
            game.result = WIN if score > 0 else LOSS
            return
        make(board, ply.move)
        if white is not black:
            make(&white.deepener.worker.board, ply.move)
    game.result = DRAWN


cdef int set_up(Game* game, Player player, Position start, bytes opening) except -1:
    cdef Board* board = &player.deepener.worker.board
    cdef int at
    if len(opening) > MAX_OPENING_PLIES * sizeof(Ply):
        raise ValueError("an opening is too long")
    if not copy_board(board, &start.board, MAX_GAME_PLIES + MAX_PLY + 2):
        raise MemoryError
    game.length = len(opening) // sizeof(Ply)
    memcpy(game.plies, <const char*>opening, len(opening))
    for at in range(game.length):
        if not is_legal(board, game.plies[at].move):
            raise ValueError("an opening holds an illegal move")
        make(board, game.plies[at].move)
    return 0


def random_opening(Position start not None, bytes line not None, int plies, Player judge not None, uint64_t seed):
    """`line` and that many random moves, and the score that `judge` finds there: UNSCORED if the game is over."""
    cdef Game game
    cdef Board* board = &judge.deepener.worker.board
    cdef move_t[MAX_MOVES] moves
    cdef int count, score = NO_SCORE
    set_up(&game, judge, start, line)
    cdef int end = min(game.length + plies, MAX_OPENING_PLIES)
    with nogil:
        count = legal_moves(board, moves, False)
        while count and game.length < end:
            game.plies[game.length] = Ply(random_move(board, moves, count, &seed), NO_SCORE)
            make(board, game.plies[game.length].move)
            game.length += 1
            count = legal_moves(board, moves, False)
        if count:
            score = judge.choose(moves, count).score
    if judge.halted:
        raise InterruptedError
    return (<char*>game.plies)[:game.length * sizeof(Ply)], score


def play_game(Position start not None, bytes opening not None, Player black not None, Player white not None):
    """Returns the plies, with those of `opening` first, and the result for Black."""
    cdef Game game
    set_up(&game, black, start, opening)
    set_up(&game, white, start, opening)
    with nogil:
        play(&game, black, white)
    if black.halted or white.halted:
        raise InterruptedError
    return (<char*>game.plies)[:game.length * sizeof(Ply)], game.result


def entering_king_sfen(Position start not None, bytes plies not None):
    """The first position of a game from `play_game` in which a king is entering and the result is open, or None."""
    cdef Position position = start.copy()
    cdef Ply ply
    cdef int at, count = len(plies) // sizeof(Ply)
    if not copy_board(&position.board, &start.board, count):
        raise MemoryError
    for at in range(count):
        memcpy(&ply, <const char*>plies + at * sizeof(Ply), sizeof(Ply))
        if abs(ply.score) < OPEN_SCORE and is_entering(&position.board):
            return position.sfen()
        if not is_legal(&position.board, ply.move):
            raise ValueError("a game holds an illegal move")
        make(&position.board, ply.move)
    return None
