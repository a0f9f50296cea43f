"""The move generator."""

from libc.string cimport memcpy

from cython_ext.bitboard cimport (
    Bitboard, around, attacks, between, bit, far_ranks, first, geometry, has, pawn_attacks, pop_first, promotion_zone,
    ray_through, reach, several, whole_board,
)
from cython_ext.board cimport in_check, make, pieces, snipers, unmake
from cython_ext.checks cimport find_checking_squares, is_attacked, is_contact_mate
from cython_ext.intrinsics cimport trailing_zeros
from cython_ext.pieces cimport (
    BISHOP, BLACK, DRAGON, EMPTY, GOLD, HORSE, KINDS, KING, KNIGHT, LANCE, MAX_MOVES, NO_SQUARE, ORIGINS, PAWN,
    PROMOTED, PROMOTION, ROOK, SILVER, SQUARES, WHITE, Hand, board_move, drop_move, dropped_kind, hand_count,
    is_drop, is_promotion, kind_of, origin_of, piece_of, side_of, target_of,
)


# Where a piece may go

cdef inline Bitboard alive(int side, int kind) noexcept nogil:
    """The squares from which the piece could move again."""
    return ~far_ranks(side, 2 if kind == KNIGHT else 1 if kind <= LANCE else 0)


cdef inline Bitboard promoting(int side, int kind, int origin) noexcept nogil:
    if kind >= GOLD:
        return 0
    # Pawns, lances and knights never leave the zone.
    return whole_board() if kind >= SILVER and has(promotion_zone(side), origin) else promotion_zone(side)


cdef inline Bitboard staying(int side, int kind, int origin, bint thorough) noexcept nogil:
    if thorough or kind == KNIGHT or kind == SILVER or kind >= GOLD:
        return alive(side, kind)
    return ~far_ranks(side, 2) if kind == LANCE else ~promoting(side, kind, origin)


cdef inline Bitboard pin_line(const Board* board, int origin) noexcept nogil:
    return ray_through(board.king[board.turn], origin) if has(board.now.pinned, origin) else whole_board()


cdef inline Bitboard capturable(const Board* board) noexcept nogil:
    # A GUI may set up a position with the enemy king in check. Play goes on, and the king stays.
    return board.side[board.turn ^ 1] & ~bit(board.king[board.turn ^ 1])


cdef inline Bitboard vacant(const Board* board) noexcept nogil:
    return whole_board() & ~board.occupied


cdef inline Bitboard answering(const Board* board) noexcept nogil:
    """The targets on which a piece other than the king leaves no check standing."""
    cdef Bitboard checkers = board.now.checkers
    if not checkers:
        return whole_board()
    return 0 if several(checkers) else checkers | between(board.king[board.turn], first(checkers))


cdef inline Bitboard safe_for_king(const Board* board, Bitboard targets) noexcept nogil:
    """Only a slider can attack a target from outside the king's zone, and it sees through the king."""
    cdef int king = board.king[board.turn], square
    cdef Bitboard sliders = board.movers[LANCE] | board.movers[BISHOP] | board.movers[ROOK]
    cdef Bitboard enemies = board.side[board.turn ^ 1] & geometry.king_zone[board.turn][king] & ~sliders
    while enemies:
        square = pop_first(&enemies)
        targets &= ~geometry.reach[board.piece_on[square]][square]
    enemies = board.side[board.turn ^ 1] & sliders
    while enemies:
        square = pop_first(&enemies)
        if geometry.reach[board.piece_on[square]][square] & targets:
            targets &= ~attacks(board.piece_on[square], square, board.occupied ^ bit(king))
    return targets


cdef inline Bitboard pawn_drop_targets(const Board* board, Bitboard targets) noexcept nogil:
    cdef int us = board.turn
    cdef Bitboard pawns = pieces(board, us, PAWN), last_rank = far_ranks(WHITE, 1)
    # Adding ones to the first eight ranks carries any pawn to the last rank; subtracting then fills free files.
    cdef Bitboard free = ~((pawns & ~last_rank) + (whole_board() ^ last_rank) | pawns) & last_rank
    targets &= (free | free - (free >> 8)) & alive(us, PAWN)
    cdef Bitboard check = targets & reach(us ^ 1, PAWN, board.king[us ^ 1])
    if check and is_contact_mate(board, piece_of(us, PAWN), NO_SQUARE, first(check)):
        targets ^= check
    return targets


# Writing moves. Each function returns the new end of the list.

cdef inline move_t* write(move_t* end, Bitboard targets, int base, int factor) noexcept nogil:
    """Write `base + factor * target` for each target."""
    cdef uint64_t word = <uint64_t>targets
    while word:
        end[0] = base + factor * trailing_zeros(word)
        end += 1
        word &= word - 1
    word = <uint64_t>(targets >> 64)
    while word:
        end[0] = base + factor * (64 + trailing_zeros(word))
        end += 1
        word &= word - 1
    return end


cdef inline move_t* write_pawn_moves(
    const Board* board, int us, move_t* end, Bitboard targets, bint thorough
) noexcept nogil:
    cdef Bitboard held = board.now.pinned & ~(reach(0, LANCE, board.king[us]) | reach(1, LANCE, board.king[us]))
    targets &= pawn_attacks(us, pieces(board, us, PAWN) & ~held)
    # The origin is the target's neighbour, so the move is a multiple of the target too.
    cdef int base = -128 if us else 128
    end = write(end, targets & promotion_zone(us), base + PROMOTION, 129)
    return write(end, targets & (alive(us, PAWN) if thorough else ~promotion_zone(us)), base, 129)


cdef inline move_t* write_piece_moves(
    const Board* board, int us, Bitboard pinned, move_t* end, int kind, Bitboard targets, bint thorough
) noexcept nogil:
    cdef Bitboard reached, origins = pieces(board, us, kind - PROMOTED if kind >= HORSE else kind)
    cdef int origin
    if kind & 7 == BISHOP or kind & 7 == ROOK:
        origins &= board.movers[KING] if kind >= HORSE else ~board.movers[KING]
    while origins:
        origin = pop_first(&origins)
        reached = attacks(piece_of(us, kind), origin, board.occupied) & targets
        if not reached:
            continue
        if has(pinned, origin):
            reached &= ray_through(board.king[us], origin)
        if reached & promoting(us, kind, origin):
            end = write(end, reached & promoting(us, kind, origin), board_move(origin, 0) + PROMOTION, 1)
        end = write(end, reached & staying(us, kind, origin, thorough), board_move(origin, 0), 1)
    return end


cdef inline move_t* write_moves_of_side(
    const Board* board, int us, Bitboard pinned, move_t* end, Bitboard targets, bint thorough
) noexcept nogil:
    end = write_pawn_moves(board, us, end, targets, thorough)
    end = write_piece_moves(board, us, pinned, end, LANCE, targets, thorough)
    end = write_piece_moves(board, us, pinned, end, KNIGHT, targets, thorough)
    end = write_piece_moves(board, us, pinned, end, SILVER, targets, thorough)
    end = write_piece_moves(board, us, pinned, end, GOLD, targets, thorough)
    end = write_piece_moves(board, us, pinned, end, BISHOP, targets, thorough)
    end = write_piece_moves(board, us, pinned, end, ROOK, targets, thorough)
    end = write_piece_moves(board, us, pinned, end, HORSE, targets, thorough)
    return write_piece_moves(board, us, pinned, end, DRAGON, targets, thorough)


cdef move_t* write_board_moves(const Board* board, move_t* end, Bitboard targets, bint thorough) noexcept nogil:
    """Of every piece but the king. The usual cases pass constants, so that each is compiled for itself."""
    if board.now.pinned & board.side[board.turn]:
        return write_moves_of_side(board, board.turn, board.now.pinned, end, targets, thorough)
    if board.turn == BLACK:
        return write_moves_of_side(board, BLACK, 0, end, targets, thorough)
    return write_moves_of_side(board, WHITE, 0, end, targets, thorough)


cdef inline move_t* write_king_moves(const Board* board, move_t* end, Bitboard targets) noexcept nogil:
    cdef int king = board.king[board.turn]
    targets &= around(king)
    return write(end, safe_for_king(board, targets), board_move(king, 0), 1) if targets else end


cdef inline move_t* write_drop_rows(move_t* end, uint64_t word, int offset, Bitboard row, int kinds) noexcept nogil:
    """`row` holds a drop of each kind on square 0. Adding a target to all its lanes writes them at once."""
    cdef uint64_t lanes, low, high
    while word:
        lanes = (offset + trailing_zeros(word)) * 0x0001000100010001ULL
        low, high = <uint64_t>row + lanes, <uint64_t>(row >> 64) + lanes
        memcpy(end, &low, 8)
        memcpy(end + 4, &high, 8)
        end += kinds
        word &= word - 1
    return end


cdef inline move_t* write_drops_on(move_t* end, Bitboard targets, Bitboard row, int kinds) noexcept nogil:
    if not kinds:
        return end
    end = write_drop_rows(end, <uint64_t>targets, 0, row, kinds)
    return write_drop_rows(end, <uint64_t>(targets >> 64), 64, row, kinds)


cdef inline int add_to_row(Bitboard* row, Hand hand, int kind) noexcept nogil:
    if not hand_count(hand, kind):
        return 0
    row[0] = row[0] << 16 | drop_move(kind, 0)
    return 1


cdef move_t* write_drops(const Board* board, move_t* end, Bitboard targets) noexcept nogil:
    cdef int us = board.turn
    cdef Hand hand = board.hands[us]
    if hand_count(hand, PAWN):
        end = write(end, pawn_drop_targets(board, targets), drop_move(PAWN, 0), 1)
    if hand < 256:
        return end
    # The row grows as the ranks allow: lances join on the second, knights on the third.
    cdef Bitboard row = 0
    cdef int kinds = add_to_row(&row, hand, ROOK)
    kinds += add_to_row(&row, hand, BISHOP)
    kinds += add_to_row(&row, hand, GOLD)
    kinds += add_to_row(&row, hand, SILVER)
    end = write_drops_on(end, targets & ~alive(us, LANCE), row, kinds)
    kinds += add_to_row(&row, hand, LANCE)
    end = write_drops_on(end, targets & alive(us, LANCE) & ~alive(us, KNIGHT), row, kinds)
    kinds += add_to_row(&row, hand, KNIGHT)
    return write_drops_on(end, targets & alive(us, KNIGHT), row, kinds)


# The generators

cdef int captures(const Board* board, move_t* moves, bint thorough) noexcept nogil:
    cdef Bitboard targets = capturable(board)
    return write_king_moves(board, write_board_moves(board, moves, targets, thorough), targets) - moves


cdef int quiets(const Board* board, move_t* moves, bint thorough) noexcept nogil:
    cdef Bitboard targets = vacant(board)
    cdef move_t* end = write_king_moves(board, write_board_moves(board, moves, targets, thorough), targets)
    return write_drops(board, end, targets) - moves


cdef int evasions(const Board* board, move_t* moves, bint thorough) noexcept nogil:
    cdef Bitboard targets = vacant(board) | capturable(board), answers = answering(board)
    cdef move_t* end = write_board_moves(board, write_king_moves(board, moves, targets), targets & answers, thorough)
    if answers & vacant(board):
        end = write_drops(board, end, answers & vacant(board))
    return end - moves


cdef int legal_moves(const Board* board, move_t* moves, bint thorough) noexcept nogil:
    if in_check(board):
        return evasions(board, moves, thorough)
    cdef Bitboard targets = vacant(board) | capturable(board)
    cdef move_t* end = write_king_moves(board, write_board_moves(board, moves, targets, thorough), targets)
    if board.hands[board.turn]:
        end = write_drops(board, end, vacant(board))
    return end - moves


cdef inline Bitboard uncoverers(const Board* board, int king) noexcept nogil:
    """Our pieces that stand alone between one of our sliders and the enemy king."""
    cdef Bitboard sliders = snipers(board, board.turn, king), blockers, found = 0
    while sliders:
        blockers = between(king, pop_first(&sliders)) & board.occupied
        if not several(blockers):
            found |= blockers
    return found & board.side[board.turn]


cdef int checks(const Board* board, move_t* moves, bint thorough) noexcept nogil:
    cdef int us = board.turn, them = us ^ 1, king = board.king[them], kind, origin
    if king == NO_SQUARE:
        return 0
    cdef Bitboard[KINDS] checking
    find_checking_squares(board, checking)
    cdef Bitboard targets = vacant(board) | capturable(board), answers = answering(board)
    cdef Bitboard discovering = uncoverers(board, king), reached, uncovering
    cdef Bitboard pawns = pawn_attacks(them, around(king)) | discovering
    cdef Bitboard origins = board.side[us] & ~bit(board.king[us]) & (~board.movers[PAWN] | pawns)
    cdef move_t* end = moves
    while origins:
        origin = pop_first(&origins)
        kind = kind_of(board.piece_on[origin])
        reached = attacks(piece_of(us, kind), origin, board.occupied) & targets & answers & pin_line(board, origin)
        uncovering = ~ray_through(king, origin) if has(discovering, origin) else 0
        if kind < GOLD:
            end = write(
                end, reached & promoting(us, kind, origin) & (checking[kind + PROMOTED] | uncovering),
                board_move(origin, 0) + PROMOTION, 1,
            )
        reached &= staying(us, kind, origin, thorough)
        end = write(end, reached & (checking[kind] | uncovering), board_move(origin, 0), 1)
    if has(discovering, board.king[us]):
        end = write_king_moves(board, end, targets & ~ray_through(king, board.king[us]))

    for kind in range(PAWN, GOLD + 1):
        if hand_count(board.hands[us], kind):
            reached = checking[kind] & vacant(board) & answers
            end = write(end, pawn_drop_targets(board, reached) if kind == PAWN else reached, drop_move(kind, 0), 1)
    return end - moves


cdef inline bint is_legal_drop(const Board* board, int kind, int target) noexcept nogil:
    cdef Bitboard allowed = bit(target) & vacant(board) & answering(board) & alive(board.turn, kind)
    if not allowed or not hand_count(board.hands[board.turn], kind):
        return False
    return kind != PAWN or pawn_drop_targets(board, allowed) != 0


cdef bint is_legal(const Board* board, move_t move) noexcept nogil:
    cdef int us = board.turn, origin = origin_of(move), target = target_of(move)
    if target >= SQUARES or origin >= ORIGINS or move >= 2 * PROMOTION:
        return False
    if is_drop(move):
        return not is_promotion(move) and is_legal_drop(board, dropped_kind(move), target)
    cdef int piece = board.piece_on[origin], kind = kind_of(piece)
    if piece == EMPTY or side_of(piece) != us or between(origin, target) & board.occupied:
        return False
    cdef Bitboard allowed = geometry.reach[piece][origin] & (vacant(board) | capturable(board))
    allowed &= promoting(us, kind, origin) if is_promotion(move) else alive(us, kind)
    if kind == KING:
        return has(allowed, target) and not is_attacked(board, us ^ 1, target, board.occupied ^ bit(origin))
    return has(allowed & answering(board) & pin_line(board, origin), target)


cdef uint64_t perft(Board* board, int depth) noexcept nogil:
    """Count the lines of `depth` plies, from 1. The last ply's moves are generated, but not made."""
    cdef move_t[MAX_MOVES] moves
    cdef int i, total = legal_moves(board, moves, True)
    if depth == 1:
        return total
    cdef uint64_t leaves = 0
    for i in range(total):
        make(board, moves[i])
        leaves += perft(board, depth - 1)
        unmake(board)
    return leaves
