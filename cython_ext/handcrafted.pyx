"""The hand-written evaluation: material, hands, piece-square values and the pieces near each king."""

cimport cython
from libc.stdint cimport int16_t, uint64_t
from libc.stdlib cimport abs

from cython_ext.bitboard cimport Bitboard, pop_first
from cython_ext.board cimport Board, State, key_of
from cython_ext.evaluator cimport PATH_SLOTS, Evaluation, Evaluator, slot_of
from cython_ext.pieces cimport (
    BISHOP, BLACK, DRAGON, GOLD, KING, KINDS, KNIGHT, LANCE, PASS, PAWN, PIECES, PROMOTED, ROOK, SILVER, SQUARES, WHITE,
    dropped_kind, file_of, hand_count, hand_kind, is_drop, is_promotion, kind_of, origin_of, rank_of, seen_by, side_of,
    target_of,
)

#                                 -    P    L    N    S    B     R    G  K   +P   +L   +N   +S    +B    +R  -
cdef int[KINDS] ON_BOARD = [0, 100, 280, 330, 470, 750, 900, 540, 0, 520, 510, 520, 530, 1000, 1230, 0]
cdef int[KINDS] DEFENCE = [0, 20, 20, 25, 85, 20, 0, 100, 0, 70, 70, 70, 70, 100, 40, 0]
cdef int[KINDS] ATTACK = [0, 60, 40, 70, 110, 40, 60, 110, 0, 140, 130, 130, 130, 130, 170, 0]
cdef int[8] IN_HAND = [0, 100, 330, 380, 560, 880, 1050, 630]
cdef int[9] PERCENT_BY_DISTANCE = [0, 100, 75, 35, 12, 0, -10, -20, -25]

cdef enum:
    FIRST_IN_HAND = 30  # the first of a kind opens new moves; later ones only repeat them
    TEMPO = 30
    MAX_INCREMENTAL_PLIES = 8

# Both for Black. Row NO_SQUARE of `by_king` stays empty.
cdef int16_t[PIECES][SQUARES] by_square
cdef int16_t[2][SQUARES + 1][PIECES][SQUARES] by_king


cdef int square_value(int kind, int square) noexcept:
    """For a Black piece."""
    cdef int advance = 8 - rank_of(square), off_centre = abs(file_of(square) - 4)
    if kind == KING:
        return 22 * min(off_centre, 3) - 35 * max(0, min(advance, 4) - 1) + 90 * max(0, advance - 4)
    if kind == PAWN:
        return 5 * min(advance, 5) - 10
    if kind == LANCE:
        return -8 * advance
    if kind == KNIGHT or kind == SILVER:
        return 7 * min(advance, 4) - 4 * off_centre
    if kind == BISHOP:
        return -4 * off_centre
    return 30 if (kind == ROOK or kind == DRAGON) and advance >= 6 else 0


cdef int king_value(int kind, bint is_friend, int king, int square) noexcept:
    """What a piece is worth to Black for standing near Black's king. The squares in front matter most."""
    cdef int files = abs(file_of(square) - file_of(king)), ahead = rank_of(king) - rank_of(square)
    cdef int percent = PERCENT_BY_DISTANCE[max(files, abs(ahead))]
    if ahead < 0 and percent > 0:
        percent = percent * 2 // 3
    return (DEFENCE[kind] if is_friend else -ATTACK[kind]) * percent // 100


cdef void fill_tables() noexcept:
    cdef int piece, kind, side, square, owner, king
    for piece in range(PIECES):
        kind, side = kind_of(piece), side_of(piece)
        for square in range(SQUARES if PAWN <= kind <= DRAGON else 0):
            by_square[piece][square] = sign(side) * (ON_BOARD[kind] + square_value(kind, seen_by(side, square)))
            for owner in range(2):
                for king in range(SQUARES):
                    by_king[owner][king][piece][square] = sign(owner) * king_value(
                        kind, owner == side, seen_by(owner, king), seen_by(owner, square)
                    )


cdef inline int sign(int side) noexcept nogil:
    return 1 - 2 * side


fill_tables()


cdef inline int piece_value(const Board* board, int piece, int square) noexcept nogil:
    return (
        by_square[piece][square]
        + by_king[BLACK][board.king[BLACK]][piece][square]
        + by_king[WHITE][board.king[WHITE]][piece][square]
    )


cdef inline int held_value(int kind, int held) noexcept nogil:
    return IN_HAND[kind] * held + (FIRST_IN_HAND if held else 0)


cdef int from_scratch(const Board* board) noexcept nogil:
    cdef Bitboard occupied = board.occupied
    cdef int square, kind, total = 0
    while occupied:
        square = pop_first(&occupied)
        total += piece_value(board, board.piece_on[square], square)
    for kind in range(PAWN, GOLD + 1):
        total += held_value(kind, hand_count(board.hands[BLACK], kind))
        total -= held_value(kind, hand_count(board.hands[WHITE], kind))
    return total


cdef inline int change(const Board* board, const State* state) noexcept nogil:
    """What the move that led to `state` added. No king has moved since."""
    if state.move == PASS:
        return 0
    cdef int target = target_of(state.move), piece = state.moved, kind, held
    cdef int total = piece_value(board, piece, target)
    if is_drop(state.move):
        kind = dropped_kind(state.move)
        held = hand_count(state[-1].hand, kind)
        return total - sign(side_of(piece)) * (held_value(kind, held) - held_value(kind, held - 1))
    total -= piece_value(board, piece - PROMOTED * is_promotion(state.move), origin_of(state.move))
    if state.captured:
        kind = hand_kind(state.captured)
        held = hand_count(state[-1].hand, kind)
        total += sign(side_of(piece)) * (held_value(kind, held + 1) - held_value(kind, held))
        total -= piece_value(board, state.captured, target)
    return total


@cython.final
cdef class _HandcraftedEvaluator(Evaluator):
    cdef uint64_t[PATH_SLOTS] keys
    cdef int[PATH_SLOTS] sums  # for Black

    cdef int raw_score(self, const Board* board) noexcept nogil:
        cdef const State* state = board.now
        cdef int total = 0
        while self.keys[slot_of(board, state)] != key_of(state):
            if not state.move or kind_of(state.moved) == KING or board.now - state == MAX_INCREMENTAL_PLIES:
                total = from_scratch(board)
                break
            total += change(board, state)
            state -= 1
        else:
            total += self.sums[slot_of(board, state)]
        self.keys[slot_of(board, board.now)] = key_of(board.now)
        self.sums[slot_of(board, board.now)] = total
        return sign(board.turn) * total + TEMPO


cdef class Handcrafted(Evaluation):
    """The hand-written evaluation."""

    def evaluator(self):
        return _HandcraftedEvaluator()
