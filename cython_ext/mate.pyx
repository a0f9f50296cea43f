"""Mate in one."""

from cython_ext.bitboard cimport (
    Bitboard, around, attacks, bit, geometry, has, pawn_attacks, pop_first, reach,
)
from cython_ext.board cimport make, pieces, unmake
from cython_ext.checks cimport is_contact_mate
from cython_ext.movegen cimport checks, evasions, is_legal
from cython_ext.pieces cimport (
    BISHOP, GOLD, KING, KNIGHT, LANCE, MAX_MOVES, NO_MOVE, NO_SQUARE, PAWN, PROMOTED, PROMOTION, ROOK, SILVER,
    SQUARES, board_move, drop_move, hand_count, kind_of, piece_of,
)

# [side][king][mover]: the squares from which that side's piece could reach a square next to the king.
cdef Bitboard[2][SQUARES][KING + 1] near


cdef void fill_near() noexcept:
    cdef int side, king, mover, square
    for side in range(2):
        for king in range(SQUARES):
            for mover in range(PAWN, KING + 1):
                for square in range(SQUARES):
                    if reach(side, mover, square) & around(king):
                        near[side][king][mover] |= bit(square)


fill_near()


cdef struct Net:  # the squares next to the enemy king
    int king
    Bitboard besiegers  # our pieces that may attack them
    Bitboard once  # attacked by us
    Bitboard twice
    Bitboard escapes  # neither attacked nor held by the king's own pieces


cdef inline void cover(Net* net, Bitboard attacked) noexcept nogil:
    net.twice |= net.once & attacked
    net.once |= attacked


cdef inline void cover_with(Net* net, const Board* board, int mover, Bitboard occupied) noexcept nogil:
    cdef int us = board.turn
    cdef Bitboard origins = pieces(board, us, mover) & near[us][net.king][mover]
    net.besiegers |= origins
    while origins:
        cover(net, attacks(piece_of(us, mover), pop_first(&origins), occupied))


cdef inline void cast_net(Net* net, const Board* board) noexcept nogil:
    cdef int us = board.turn
    cdef Bitboard occupied = board.occupied ^ bit(net.king), ring = around(net.king)
    net.besiegers = pieces(board, us, PAWN) & near[us][net.king][PAWN]
    net.once, net.twice = pawn_attacks(us, net.besiegers), 0
    cover_with(net, board, LANCE, occupied)
    cover_with(net, board, KNIGHT, occupied)
    cover_with(net, board, SILVER, occupied)
    cover_with(net, board, GOLD, occupied)
    cover_with(net, board, KING, occupied)
    cover_with(net, board, BISHOP, occupied)
    cover_with(net, board, ROOK, occupied)
    net.once &= ring
    net.twice &= ring
    net.escapes = ring & ~net.once & ~board.side[us ^ 1]


cdef bint mates(const Board* board, int piece, int origin, int target) noexcept nogil:
    return is_contact_mate(board, piece, origin, target)


cdef inline bint closes(const Net* net, int piece, int target) noexcept nogil:
    """Could the piece check the king and take all its escapes?"""
    return not (net.escapes | bit(net.king)) & ~geometry.reach[piece][target]


cdef inline move_t mating_drop(const Net* net, const Board* board, int kind, Bitboard targets) noexcept nogil:
    cdef int piece = piece_of(board.turn, kind), target
    if not hand_count(board.hands[board.turn], kind):
        return NO_MOVE
    targets &= reach(board.turn ^ 1, kind, net.king) & ~board.occupied
    while targets:
        target = pop_first(&targets)
        if closes(net, piece, target) and mates(board, piece, NO_SQUARE, target):
            return drop_move(kind, target)
    return NO_MOVE


cdef inline move_t mating_move(const Net* net, const Board* board, Bitboard origins, Bitboard targets) noexcept nogil:
    cdef int origin, target, piece
    cdef Bitboard reached
    cdef move_t move
    while origins:
        origin = pop_first(&origins)
        piece = board.piece_on[origin]
        reached = geometry.reach[piece][origin] & targets & ~board.side[board.turn]
        while reached:
            target = pop_first(&reached)
            move = board_move(origin, target)
            if kind_of(piece) < GOLD and has(around(net.king), target) and closes(net, piece + PROMOTED, target):
                if is_legal(board, move + PROMOTION) and mates(board, piece + PROMOTED, origin, target):
                    return move + PROMOTION
            if closes(net, piece, target) and is_legal(board, move) and mates(board, piece, origin, target):
                return move
    return NO_MOVE


cdef move_t quick_mate(const Board* board) noexcept nogil:
    cdef int us = board.turn
    cdef Net net
    net.king = board.king[us ^ 1]
    if net.king == NO_SQUARE:
        return NO_MOVE
    cast_net(&net, board)
    cdef move_t move = NO_MOVE
    # A piece next to the king needs support: one attacker if it is dropped, and a second if it moves there.
    if net.once & ~board.occupied:
        move = (
            mating_drop(&net, board, GOLD, net.once) or mating_drop(&net, board, SILVER, net.once)
            or mating_drop(&net, board, ROOK, net.once) or mating_drop(&net, board, BISHOP, net.once)
            or mating_drop(&net, board, LANCE, net.once)
        )
    if not move and net.twice:
        move = mating_move(&net, board, net.besiegers & ~bit(board.king[us]), net.twice)
    if move or net.escapes:
        return move
    cdef Bitboard jumps = reach(us ^ 1, KNIGHT, net.king)
    return mating_drop(&net, board, KNIGHT, jumps) or mating_move(&net, board, pieces(board, us, KNIGHT), jumps)


cdef move_t mate_in_one(Board* board) noexcept nogil:
    cdef move_t[MAX_MOVES] moves, replies
    cdef int i, escapes
    # Where a needless non-promotion mates, so does the promotion.
    for i in range(checks(board, moves, False)):
        make(board, moves[i])
        escapes = evasions(board, replies, False)
        unmake(board)
        if not escapes:
            return moves[i]
    return NO_MOVE
