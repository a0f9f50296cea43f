# Double counting. When two moves lead to one position, a sum counts its work twice, and a row of such transpositions
# doubles it again and again. So the node where they branch is found, and counts only the greater of their numbers.

from libc.stdint cimport uint32_t, uint64_t

from cython_ext.board cimport Board, piece_after, zobrist
from cython_ext.pieces cimport (
    PROMOTED, Hand, dropped_kind, hand_kind, is_drop, is_promotion, move_t, one_in_hand, origin_of, target_of,
)
from searchers.dfpn._node cimport Child, Node, Path, merge_bit, move_of
from searchers.dfpn._proof_numbers cimport FOREVER, LONGEST, PROOF, is_solved
from searchers.dfpn._table cimport TTData, probe

cdef enum:
    MAX_PLIES_BACK = 24
    LITTLE_WORK = 12

cdef struct Ancestor:  # a position that is known by its keys alone
    uint64_t board_key
    Hand hand
    bint attacking


cdef inline uint32_t pack_parent_move(move_t move, int moved, int captured) noexcept nogil:
    return move | moved << 16 | captured << 24


cdef inline void step_back(Ancestor* ancestor, uint32_t parent_move) noexcept nogil:
    cdef move_t move = <move_t>parent_move
    cdef int moved = parent_move >> 16 & 255, captured = parent_move >> 24, target = target_of(move)
    ancestor.attacking = not ancestor.attacking
    ancestor.board_key ^= zobrist.turn ^ zobrist.piece[moved][target] ^ zobrist.piece[captured][target]
    if not is_drop(move):
        ancestor.board_key ^= zobrist.piece[moved - PROMOTED * is_promotion(move)][origin_of(move)]
    if ancestor.attacking and is_drop(move):
        ancestor.hand += one_in_hand(dropped_kind(move))
    elif ancestor.attacking and captured:
        ancestor.hand -= one_in_hand(hand_kind(captured))


cdef inline Node* on_path(Path* path, const Ancestor* ancestor) noexcept nogil:
    cdef const Board* board = &path.board
    cdef int number = board.latest[ancestor.board_key % (sizeof(board.latest) // 2)]
    while number >= path.first_ply + 2:
        if path.nodes[number - 2].board_key == ancestor.board_key and path.nodes[number - 2].hand == ancestor.hand:
            return &path.nodes[number - 2]
        number = board.states[number].same_bucket
    return NULL


cdef inline void merge(Node* branch, move_t move) noexcept nogil:
    cdef int i
    for i in range(branch.open):
        if move_of(branch, &branch.children[i]) == move and &branch.children[i] != branch.best:
            branch.merged |= merge_bit(&branch.children[i]) | merge_bit(branch.best)


cdef inline void find_double_count(Path* path, Node* node) noexcept nogil:
    """If the best child was last reached another way, follows that way back to where it left this path."""
    cdef const Child* meeting = node.best
    cdef move_t move = move_of(node, meeting)
    cdef uint32_t parent_move = meeting.parent_move
    if not parent_move:
        return
    if parent_move == pack_parent_move(move, piece_after(&path.board, move), path.board.piece_on[target_of(move)]):
        return
    cdef Ancestor ancestor = Ancestor(meeting.board_key, meeting.hand, node.aim != PROOF)
    cdef TTData tt
    cdef Node* branch
    cdef uint64_t shared
    cdef int counted, _
    tt.result = meeting.result
    for _ in range(MAX_PLIES_BACK):
        step_back(&ancestor, parent_move)
        branch = on_path(path, &ancestor)
        if branch:
            # Two branches that share little of their work are better added.
            counted = branch.aim ^ 1
            shared = meeting.result.number[counted]
            if max(tt.result.number[counted], branch.best.result.number[counted]) <= shared * 3 // 2 + LITTLE_WORK:
                merge(branch, <move_t>parent_move)
            return
        probe(path.table, ancestor.board_key, ancestor.hand, FOREVER, LONGEST, &tt)
        if not tt.parent_move or is_solved(&tt.result):
            return
        parent_move = tt.parent_move
