# Futile interpositions (muda-ai), which a composer does not count, after Kakinoki's algorithm.
#
# After an interposition the attacker has one more move: to take the piece with the one that gave check, and give it
# back to the defender. That pair of moves adds nothing to the mate's length. No length may be negative, so the
# interposition counts -1, that capture 1, and any other check 3.

from libc.stdint cimport uint64_t

from cython_ext.bitboard cimport first
from cython_ext.board cimport Board, is_capture, zobrist
from cython_ext.pieces cimport Hand, hand_kind, move_t, one_in_hand, origin_of, target_of
from searchers.dfpn._delayed_expansion cimport Candidate
from searchers.dfpn._node cimport Node


cdef inline bint is_interposition(const Board* board, move_t evasion) noexcept nogil:
    return not is_capture(board, evasion) and origin_of(evasion) != board.king[board.turn]


cdef inline bint are_interpositions(const Board* board, const move_t* evasions, int total) noexcept nogil:
    cdef int i
    for i in range(total):
        if not is_interposition(board, evasions[i]):
            return False
    return True


cdef inline bint takes_interposition(const Board* board, move_t check) noexcept nogil:
    return origin_of(check) == first(board.now[-1].checkers) and target_of(check) == target_of(board.now.move)


cdef inline uint64_t interposition_key(move_t move) noexcept nogil:
    """The position after one has a move more than the same position reached otherwise, and so its own entry."""
    return 0xD6E8FEB86659FD93ULL * <uint64_t>(target_of(move) + 1)


cdef inline void mark_interpositions(const Board* board, Node* node) noexcept nogil:
    cdef int i
    for i in range(node.total):
        if is_interposition(board, node.candidates[i].move):
            node.candidates[i].plies, node.candidates[i].futile = -1, True


cdef inline void add_futile_captures(const Board* board, Node* node) noexcept nogil:
    cdef int i, checks = node.total
    cdef Candidate* added
    for i in range(checks):
        if takes_interposition(board, node.candidates[i].move):
            added = &node.candidates[node.total]
            added[0] = node.candidates[i]
            added.next_delayed, added.delayed, added.futile = 0, False, True
            node.total += 1
        node.candidates[i].plies = 3
        if node.remaining < 3:
            node.candidates[i].delayed = True
            node.losses.plies = 2


cdef inline void give_back(Board* board) noexcept nogil:
    """The piece that the last move took."""
    cdef int kind = hand_kind(board.now.captured), defender = board.turn
    board.hands[defender ^ 1] -= one_in_hand(kind)
    board.hands[defender] += one_in_hand(kind)
    board.now.hand = board.hands[defender]
    board.now.hand_key += zobrist.hand[defender][kind] - zobrist.hand[defender ^ 1][kind]


cdef inline void undo_give_back(Board* board) noexcept nogil:
    """Just before the move is unmade."""
    cdef Hand piece = one_in_hand(hand_kind(board.now.captured))
    board.hands[board.turn] -= piece
    board.hands[board.turn ^ 1] += piece
