# The moves of lambda df-pn (Yoshizoe, Kishimoto and Müller, 2007), which proves a win by checks and threats of mate.
#
# A mate by checks has order 1, and a win by threats order 2. The attacker has each check in both orders, so the proof
# numbers share the effort between them. After a quiet move the defender first passes. Only when the pass is mated, in
# order 1, is the move a threat, and only then are the real defences expanded.
#
# In order 2 a length counts the plies up to the defence against the last threat. The defender's checks only put the end
# off, so an answer to one counts neither as a threat nor in the length. It must keep a threat up all the same.

from libc.stdint cimport uint16_t, uint64_t
from libc.stdlib cimport abs
from libc.string cimport memset

from cython_ext.board cimport Board, in_check, is_capture, key_after, key_of
from cython_ext.checks cimport gives_check
from cython_ext.movegen cimport legal_moves
from cython_ext.pieces cimport (
    MAX_MOVES, NO_SQUARE, PASS, SQUARES, file_of, is_drop, move_t, origin_of, rank_of, target_of,
)
from searchers.dfpn._delayed_expansion cimport CHECKS_ONLY, Candidate
from searchers.dfpn._estimates cimport LEAF, estimate_check, estimate_evasion, support
from searchers.dfpn._node cimport Node
from searchers.dfpn._proof_numbers cimport DISPROOF, NO_CYCLE, PROOF, Result, undecided

cdef enum:
    ANY_THREATS = 127  # no limit to their number
    DEEPEST_THREAT = 254  # plies from the root


cdef inline uint64_t threats_key(int threats) noexcept nogil:
    """What holds with some threats to spare may not with fewer, so each number has its own entries."""
    return 0xA0761D6478BD642FULL * <uint64_t>(threats - CHECKS_ONLY)


cdef inline int distance(int one, int other) noexcept nogil:
    return max(abs(file_of(one) - file_of(other)), abs(rank_of(one) - rank_of(other)))


cdef inline bint is_check(const Board* board, move_t move) noexcept nogil:
    return board.king[board.turn ^ 1] != NO_SQUARE and gives_check(board, move)


cdef inline Candidate* add_candidate(Node* node, move_t move, int threats, int plies) noexcept nogil:
    node.candidates[node.total] = Candidate(move, 0, False, threats, plies, False)
    node.total += 1
    return &node.candidates[node.total - 1]


cdef inline void add_attacks(const Board* board, Node* node) noexcept nogil:
    cdef move_t[MAX_MOVES] moves
    cdef bint checks, has_time = node.remaining >= 2 and node.ply < DEEPEST_THREAT
    cdef bint may_evade = in_check(board) and node.ply < DEEPEST_THREAT
    cdef int i, fewer = node.threats - (node.threats != ANY_THREATS)
    if not has_time:
        node.losses.plies = max(1, node.remaining)
    for i in range(legal_moves(board, moves, True)):
        checks = is_check(board, moves[i])
        if checks:
            add_candidate(node, moves[i], CHECKS_ONLY, 0)
        if may_evade and not checks:
            add_candidate(node, moves[i], node.threats, -1)
        elif has_time:
            add_candidate(node, moves[i], node.threats if checks else fewer, 1)


cdef inline void add_defences(const Board* board, Node* node) noexcept nogil:
    """Most are far from the king and lose to the mate that was threatened, so each waits for the one before it."""
    cdef move_t[MAX_MOVES] moves
    cdef uint16_t[SQUARES + 1] last_of_chain  # one more than its index; the far moves are under NO_SQUARE
    cdef int i, chain, king = board.king[board.turn]
    cdef bint checks
    cdef Candidate* added
    memset(last_of_chain, 0, sizeof(last_of_chain))
    for i in range(legal_moves(board, moves, True)):
        checks = is_check(board, moves[i])
        added = add_candidate(node, moves[i], node.threats if node.threats or checks else CHECKS_ONLY, 1)
        chain = target_of(moves[i]) if distance(target_of(moves[i]), king) <= 1 or in_check(board) else NO_SQUARE
        if is_drop(moves[i]) or chain == NO_SQUARE and not is_capture(board, moves[i]):
            if last_of_chain[chain]:
                added.delayed, node.candidates[last_of_chain[chain] - 1].next_delayed = True, node.total - 1
            last_of_chain[chain] = node.total


cdef inline void add_moves_of_order_two(const Board* board, Node* node) noexcept nogil:
    node.total = 0
    if node.aim == PROOF:
        add_attacks(board, node)
    elif in_check(board):
        add_defences(board, node)
    else:
        add_candidate(node, PASS, CHECKS_ONLY, 1)


cdef inline Result estimate_in_order_two(const Board* board, const Node* node, Candidate candidate) noexcept nogil:
    cdef move_t move = candidate.move
    if move == PASS:
        return undecided(LEAF, LEAF)
    cdef int king = board.king[board.turn ^ (node.aim == PROOF)], away = distance(target_of(move), king)
    cdef Result estimate
    cdef bint hangs
    if node.aim == DISPROOF:
        estimate = estimate_evasion(board, move)
        if not (in_check(board) or is_capture(board, move) or origin_of(move) == king):
            estimate.number[DISPROOF] += 8 * LEAF * away
    elif is_check(board, move):
        estimate = estimate_check(board, move)
        estimate.number[PROOF] *= 1 if candidate.threats == CHECKS_ONLY else 4
    else:
        hangs = support(board, board.turn, move) < support(board, board.turn ^ 1, move)
        estimate = undecided(LEAF * (1 + away * away + 4 * hangs), 1)
    return estimate


cdef inline int perpetual_check_since(const Board* board, const Node* node, int first_ply, move_t move) noexcept nogil:
    """The ply whose position the move would repeat, if all the defender's moves since are checks. Else NO_CYCLE."""
    cdef uint64_t key = key_after(board, move)
    cdef int back, checks = (board.now - (node.aim == DISPROOF)).checks_in_a_row
    for back in range(1, min(2 * checks, node.ply - first_ply + 1), 2):
        if key_of(board.now - back) == key:
            return node.ply - back
    return NO_CYCLE
