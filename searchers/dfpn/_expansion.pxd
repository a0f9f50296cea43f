# Expanding a node: its moves, and what the path, the table or an estimate says of each.

from libc.stdint cimport uint64_t

from cython_ext.board cimport Board, in_check, make, make_pass, piece_after, unmake, unmake_pass, zobrist
from cython_ext.mate cimport quick_mate
from cython_ext.movegen cimport checks, evasions
from cython_ext.pieces cimport MAX_MOVES, NO_MOVE, PASS, Hand, is_drop, move_t, origin_of, target_of
from searchers.dfpn._delayed_expansion cimport CHECKS_ONLY, Candidate, delay_moves
from searchers.dfpn._estimates cimport estimate_check, estimate_evasion
from searchers.dfpn._futile cimport add_futile_captures, are_interpositions, interposition_key, mark_interpositions
from searchers.dfpn._hands cimport both_hands, hand_after_check, hand_before_check
from searchers.dfpn._node cimport (
    Child, Node, Path, add_loss, begin_losses, compute_numbers, lose, move_of, one_ply_earlier, remaining_after,
)
from searchers.dfpn._proof_numbers cimport (
    DISPROOF, FOREVER, LONGEST, NO_CYCLE, PROOF, Result, disproven, is_solved, proven, undecided,
)
from searchers.dfpn._repetition cimport path_key, probe_repetition, repeated_ply
from searchers.dfpn._table cimport TTData, prefetch_bucket, probe
from searchers.dfpn._threats cimport (
    add_defences, add_moves_of_order_two, estimate_in_order_two, perpetual_check_since, threats_key,
)


cdef inline uint64_t board_key_after(const Board* board, move_t move) noexcept nogil:
    if move == PASS:
        return board.now.board_key ^ zobrist.turn
    cdef int origin = origin_of(move), target = target_of(move)
    cdef uint64_t key = board.now.board_key ^ zobrist.turn ^ zobrist.piece[piece_after(board, move)][target]
    if is_drop(move):
        return key
    return key ^ zobrist.piece[board.piece_on[origin]][origin] ^ zobrist.piece[board.piece_on[target]][target]


cdef inline Hand pool_after(const Board* board, move_t move) noexcept nogil:
    return board.hands[board.turn ^ 1] + hand_after_check(board, move)


cdef inline void init_child(Path* path, const Node* node, Child* child, int index) noexcept nogil:
    cdef const Candidate* candidate = &node.candidates[index]
    child.index = index
    child.board_key = board_key_after(&path.board, candidate.move) ^ threats_key(candidate.threats)
    child.hand = hand_after_check(&path.board, candidate.move) if node.aim == PROOF else node.hand
    if candidate.futile:
        child.hand = node.hand
        child.board_key ^= interposition_key(candidate.move) if node.aim == DISPROOF else 0
    prefetch_bucket(path.table, child.board_key)


cdef inline void make_any(Board* board, move_t move) noexcept nogil:
    if move == PASS:
        make_pass(board)
    else:
        make(board, move)


cdef inline void unmake_any(Board* board) noexcept nogil:
    if board.now.move == PASS:
        unmake_pass(board)
    else:
        unmake(board)


cdef inline bint is_mated_next(Board* board, const Candidate* defence, Result* result) noexcept nogil:
    """Such defences are many, and would each add to the proof number until the search got round to them."""
    make_any(board, defence.move)
    cdef move_t mate = NO_MOVE if in_check(board) else quick_mate(board)
    if mate:
        result[0] = proven(hand_before_check(board, mate, 0), 2 - defence.plies if defence.threats < 0 else 0)
    unmake_any(board)
    return mate != NO_MOVE


cdef inline bint is_repetition(Path* path, const Node* node, Child* child) noexcept nogil:
    cdef const Board* board = &path.board
    cdef const Candidate* candidate = &node.candidates[child.index]
    if candidate.move == PASS:
        return False
    cdef int cycle
    if node.threats != CHECKS_ONLY:
        cycle = perpetual_check_since(board, node, path.first_ply, candidate.move)
        if cycle != NO_CYCLE:
            child.result = proven(child.hand, 0)
            child.result.cycle = cycle
            return True
    cycle = repeated_ply(
        board, path.first_ply, child.board_key ^ threats_key(candidate.threats), child.hand,
        pool_after(board, candidate.move), node.aim != PROOF,
    )
    if cycle != NO_CYCLE:
        child.result = disproven(child.hand, FOREVER, cycle)
    return cycle != NO_CYCLE


cdef inline void probe_child(Path* path, Node* node, Child* child) noexcept nogil:
    if is_repetition(path, node, child):
        return
    cdef const Board* board = &path.board
    cdef const Candidate* candidate = &node.candidates[child.index]
    cdef int remaining = remaining_after(node, candidate)
    cdef TTData tt
    cdef Result estimate
    probe(path.table, child.board_key, child.hand, node.ply + 1, remaining, &tt)
    child.result, child.hit, child.parent_move, child.merged = tt.result, tt.hit, tt.parent_move, tt.merged
    if is_solved(&tt.result):
        return
    if tt.repeats:
        probe_repetition(
            path.table, path_key(node.path, child.board_key, child.hand), child.hand, remaining, &child.result
        )
    if not tt.hit:
        if node.aim == DISPROOF and node.remaining and is_mated_next(&path.board, candidate, &child.result):
            return
        if node.threats != CHECKS_ONLY:
            estimate = estimate_in_order_two(board, node, candidate[0])
        elif node.aim == PROOF:
            estimate = estimate_check(board, candidate.move)
        else:
            estimate = estimate_evasion(board, candidate.move)
        estimate.number[node.aim] += (child.board_key * path.jitter) >> 62
        child.result.number[PROOF] = max(estimate.number[PROOF], tt.result.number[PROOF])
        child.result.number[DISPROOF] = max(estimate.number[DISPROOF], tt.result.number[DISPROOF])
    node.tca |= tt.is_old and not is_solved(&child.result)


cdef inline bint is_better_win(const Node* node, Result win) noexcept nogil:
    if not node.winner:
        return True
    return win.plies < node.result.plies if node.aim == PROOF else win.cycle > node.result.cycle


cdef inline bint resolve_child(Path* path, Node* node, Child* child) noexcept nogil:
    """Acts on a child that may be solved: it wins, or gives its place to a delayed move. Is the place still open?"""
    cdef Result outcome
    cdef int next_delayed
    while is_solved(&child.result):
        outcome = one_ply_earlier(node, &path.board, child)
        if not outcome.number[node.aim]:
            if is_better_win(node, outcome):
                node.result, node.winner = outcome, move_of(node, child)
            return False
        add_loss(node, outcome)
        next_delayed = node.candidates[child.index].next_delayed
        if not next_delayed:
            return False
        # A piece that fails promoted fails unpromoted too, unless it was so strong that a pawn drop became mate.
        if node.aim == PROOF and not outcome.pawn_barred:
            return False
        init_child(path, node, child, next_delayed)
        probe_child(path, node, child)
    return True


cdef inline void open_children(Path* path, Node* node, int first) noexcept nogil:
    """Those of the candidates from `first` on that are not delayed."""
    cdef int i, ready = 0
    for i in range(first, node.total):
        if not node.candidates[i].delayed:
            init_child(path, node, &node.children[ready], i)
            ready += 1
    node.open = 0
    for i in range(ready):
        node.children[node.open] = node.children[i]
        probe_child(path, node, &node.children[node.open])
        node.open += resolve_child(path, node, &node.children[node.open])
        # One win will do. But a failure may have a better one beside it, and the root's caller wants the best move.
        if node.winner and node.result.cycle == NO_CYCLE and node.ply > path.first_ply:
            break


cdef inline void update_node(Path* path, Node* node) noexcept nogil:
    if not (node.winner or node.open) and node.total == 1 and node.candidates[0].move == PASS:
        # The pass is mated, so the last move was a threat.
        add_defences(&path.board, node)
        open_children(path, node, 1)
    if node.winner:
        return
    if node.open:
        compute_numbers(node)
    else:
        lose(node, &path.board)


cdef inline bint add_moves_of_a_mate(Path* path, Node* node) noexcept nogil:
    """False if that has solved the node."""
    cdef Board* board = &path.board
    cdef move_t[MAX_MOVES] moves
    # Below the root, the parent has looked for a mate in one.
    if node.ply == path.first_ply and not in_check(board):
        node.winner = quick_mate(board)
        if node.winner:
            node.result = proven(hand_before_check(board, node.winner, 0), 1)
            return False
    node.total = checks(board, moves, True) if node.aim == PROOF else evasions(board, moves, True)
    cdef bint skips_futile = path.skips_futile and node.aim == DISPROOF and node.ply + node.remaining + 2 <= LONGEST
    if node.total and not node.remaining and not (skips_futile and are_interpositions(board, moves, node.total)):
        # Time is up for the attacker. If the first answer is a drop, the defender has to have that piece.
        node.result = disproven(pool_after(board, moves[0]) if is_drop(moves[0]) else both_hands(board), 1, NO_CYCLE)
        return False
    delay_moves(board, moves, node.total, node.aim == PROOF, node.candidates)
    if skips_futile:
        mark_interpositions(board, node)
    elif node.after_interposition:
        add_futile_captures(board, node)
    return True


cdef inline void expand(Path* path, Node* node) noexcept nogil:
    node.result, node.winner = undecided(1, 1), NO_MOVE
    begin_losses(node, &path.board)
    if node.threats != CHECKS_ONLY:
        add_moves_of_order_two(&path.board, node)
    elif not add_moves_of_a_mate(path, node):
        return
    open_children(path, node, 0)
    update_node(path, node)
