"""One node of the principal variation search (PVS; Marsland and Campbell, 1982). Start at `search`, near the end."""

cimport searchers.alphabeta._tuning as tuning
from cython_ext.bitboard cimport count
from cython_ext.board cimport in_check, is_capture, key_of, make_pass, unmake, unmake_pass
from cython_ext.exchange cimport see_ge
from cython_ext.pieces cimport NO_MOVE, PASS, move_t
from cython_ext.rules cimport has_entered
from cython_ext.score cimport INFINITE, MATE, NO_SCORE, is_decisive, is_mated
from cython_ext.table cimport EXACT, LOWER, NO_BOUND, UPPER, prefetch_entry
from searchers.alphabeta._history cimport history_rows, update_from_eval_change
from searchers.alphabeta._history_updates cimport (
    update_correction_history, update_on_best_move, update_on_fail_low, update_on_tt_cutoff,
)
from searchers.alphabeta._logarithms cimport times_log
from searchers.alphabeta._move_picker cimport MovePicker, next_move, start_picking, start_picking_captures
from searchers.alphabeta._node cimport MAX_SEARCHED, Candidate, init_node, last_move_count
from searchers.alphabeta._odds cimport set_node_odds
from searchers.alphabeta._pruning cimport next_candidate, skip_futile_quiets
from searchers.alphabeta._quiescence cimport quiesce
from searchers.alphabeta._reductions cimport late_move_reduction
from searchers.alphabeta._tt_sharing cimport share_entry
from searchers.alphabeta._worker cimport (
    NO_DEPTH, corrected_eval, enter_node, evaluate, has_mate_in_one, play, probe_tt, store_tt,
    tt_adjusted_eval, tt_bound_decides, update_pv, validate_tt_move,
)
from searchers.thread cimport stopped


cdef inline int null_window(Node* node, int threshold, int depth, bint cut_node) noexcept nogil:
    """After a move: ask only whether it scores at least `threshold`."""
    return -search(node.worker, -threshold, -threshold + 1, depth, node.ply + 1, cut_node)


# Before the moves: ways to settle the whole node cheaply. Each returns a score, or NO_SCORE to go on.

cdef inline int tt_cutoff(Node* node) noexcept nogil:
    if node.is_pv or node.tt.depth < node.depth or not tt_bound_decides(&node.tt, node.beta):
        return NO_SCORE
    if node.tt.score >= node.beta and node.tt.move:
        update_on_tt_cutoff(node)
    return node.tt.score


cdef inline void set_static_eval(Node* node) noexcept nogil:
    node.improving = False
    node.frame.static_eval = node.eval = NO_SCORE
    if in_check(node.board):
        return
    node.frame.static_eval = corrected_eval(node.worker, &node.tt)
    node.eval = tt_adjusted_eval(&node.tt, node.frame.static_eval)
    if not node.tt.hit:
        store_tt(node.worker, &node.tt, node.ply, NO_MOVE, 0, NO_DEPTH, NO_BOUND)
    node.improving = node.ply >= 2 and node.frame.static_eval > node.frame[-2].static_eval
    if node.ply and node.frame[-1].static_eval != NO_SCORE and not node.frame.excluded:
        update_from_eval_change(&node.worker.history, node.board, -node.frame.static_eval - node.frame[-1].static_eval)


cdef inline int razoring(Node* node) noexcept nogil:
    """Razoring: so far below alpha that only a capture could help."""
    if node.eval >= node.alpha - tuning.RAZORING_BASE - tuning.RAZORING_PER_DEPTH_SQUARED * node.depth * node.depth:
        return NO_SCORE
    return quiesce(node.worker, node.alpha, node.beta, node.ply, 0)


cdef inline int reverse_futility_margin(const Node* node) noexcept nogil:
    """A search strays from the evaluation little more for being deep, but much more with many pieces in hand."""
    cdef int margin = (
        tuning.REVERSE_FUTILITY_BASE
        + times_log(tuning.REVERSE_FUTILITY_PER_LOG_DEPTH, node.depth)
        + tuning.REVERSE_FUTILITY_PER_DEPTH * node.depth
        - tuning.REVERSE_FUTILITY_WHEN_IMPROVING * node.improving
        - times_log(tuning.REVERSE_FUTILITY_PER_LOG_LAST_MOVE_COUNT, last_move_count(node))
    )
    cdef int in_hands = 40 - node.board.absent_pieces - count(node.board.occupied)
    return max(0, margin * (tuning.REVERSE_FUTILITY_PIECES + in_hands) // 21)


cdef inline int reverse_futility(Node* node) noexcept nogil:
    """Reverse futility pruning: so far above beta that the opponent will hardly catch up in the plies left."""
    if node.depth > tuning.REVERSE_FUTILITY_DEPTH or node.tt.was_pv:
        return NO_SCORE
    if node.eval - reverse_futility_margin(node) < node.beta:
        return NO_SCORE
    return (node.eval + node.beta) // 2


cdef inline int null_move(Node* node) noexcept nogil:
    """Null move pruning (Donninger, 1993): if a pass reaches beta, a move will too. Shogi has next to no zugzwang."""
    if node.depth < tuning.NULL_MOVE_DEPTH or node.board.now.move == PASS:
        return NO_SCORE
    if node.eval < node.beta + tuning.NULL_MOVE_MARGIN:
        return NO_SCORE
    cdef int surplus = min((node.eval - node.beta) // tuning.NULL_MOVE_SURPLUS_PER_PLY, 3)
    cdef int depth = node.depth - tuning.NULL_MOVE_REDUCTION - node.depth // 3 - surplus
    make_pass(node.board)
    prefetch_entry(&node.worker.table, key_of(node.board.now))
    cdef int score = null_window(node, node.beta, depth, False)
    unmake_pass(node.board)
    if score < node.beta:
        return NO_SCORE
    return node.beta if is_decisive(score) else score


cdef inline int probcut(Node* node) noexcept nogil:
    """ProbCut (Buro, 1995): a capture that beats beta by a margin in a shallow search will do so in a full one."""
    cdef int threshold = node.beta + tuning.PROBCUT_MARGIN, score
    if node.depth < tuning.PROBCUT_DEPTH or (node.tt.bound != NO_BOUND and node.tt.score < threshold):
        return NO_SCORE
    cdef MovePicker picker
    cdef move_t move
    start_picking_captures(&picker, NO_MOVE)
    while not stopped(node.worker.meter):
        move = next_move(&picker, &node.worker.history, &node.rows, node.board)
        if not move:
            break
        if not see_ge(node.board, move, threshold - node.frame.static_eval):
            continue
        play(node.worker, move)
        score = null_window(node, threshold, 0, False)
        if score >= threshold:
            score = null_window(node, threshold, node.depth - 4, not node.cut_node)
        unmake(node.board)
        if score >= threshold and not stopped(node.worker.meter):
            store_tt(node.worker, &node.tt, node.ply, move, score, node.depth - 3, LOWER)
            return score if is_decisive(score) else score - tuning.PROBCUT_MARGIN
    return NO_SCORE


cdef inline int prune_node(Node* node) noexcept nogil:
    if node.is_pv or in_check(node.board) or node.frame.excluded or is_decisive(node.beta):
        return NO_SCORE
    # No evaluation knows that the opponent may be about to declare.
    if has_entered(node.board, node.board.turn ^ 1):
        return NO_SCORE
    cdef int score = razoring(node)
    if score == NO_SCORE:
        score = reverse_futility(node)
    if score == NO_SCORE:
        score = null_move(node)
    return probcut(node) if score == NO_SCORE else score


# The moves that _pruning.pxd lets through.

cdef inline bint may_be_singular(Node* node, move_t move) noexcept nogil:
    """Forced lines in shogi can go on and on, so one is extended to twice the root's depth at most."""
    return (
        move == node.tt.move and node.depth >= tuning.SINGULAR_DEPTH and node.tt.bound & LOWER != 0
        and node.tt.depth >= node.depth - 3 and not is_decisive(node.tt.score)
        and node.ply < 2 * node.worker.root_depth
    )


cdef inline int singular_plies(const Node* node, move_t move, int lead) noexcept nogil:
    """Off the PV, a move that is far ahead of the others gets a double extension, and a quiet one even a triple."""
    if node.is_pv or lead <= tuning.DOUBLE_EXTENSION_MARGIN:
        return 1
    return 2 if lead <= tuning.TRIPLE_EXTENSION_MARGIN or is_capture(node.board, move) else 3


cdef inline int singular_extension(Node* node, move_t move, int* cutoff) noexcept nogil:
    """Singular extension (Anantharaman, Campbell and Hsu, 1990): extend the TT move if all others fall well short.

    Multi-cut (Björnsson and Marsland, 2001): if another move reaches beta too, set `cutoff`.
    """
    cdef int threshold = node.tt.score - tuning.SINGULAR_MARGIN_PER_DEPTH * node.depth
    node.frame.excluded = move
    cdef int score = search(node.worker, threshold - 1, threshold, (node.depth - 1) // 2, node.ply, node.cut_node)
    node.frame.excluded = NO_MOVE
    if score < threshold:
        return singular_plies(node, move, threshold - score)
    if score >= node.beta and not node.is_pv and not is_decisive(score):
        cutoff[0] = score
    return -2 if node.tt.score >= node.beta or node.cut_node else 0


cdef inline int re_search_depth(const Node* node, int score, int depth, int reduced) noexcept nogil:
    """For a reduced move that beats alpha: a ply more if it leads by far, and a ply less if hardly at all."""
    if score > node.best + tuning.DEEPER_MARGIN + tuning.DEEPER_MARGIN_PER_DEPTH * depth:
        return depth + 1
    return depth - (score < node.best + tuning.SHALLOWER_MARGIN and depth - 1 > reduced)


cdef inline int search_move(Node* node, move_t move, int depth, int reduction) noexcept nogil:
    """The first move gets the whole window. A later one must first beat alpha in a null window, reduced by LMR."""
    cdef int score = node.alpha + 1, reduced = min(depth, max(1, depth - reduction))
    node.frame.move_count = node.move_count
    play(node.worker, move)
    if node.move_count > 1 and reduced < depth:
        score = null_window(node, node.alpha + 1, reduced, True)
        depth = re_search_depth(node, score, depth, reduced)
    if score > node.alpha and (node.move_count > 1 or not node.is_pv):
        score = null_window(node, node.alpha + 1, depth, not node.cut_node)
    if score > node.alpha and node.is_pv:
        score = -search(node.worker, -node.beta, -node.alpha, depth, node.ply + 1, False)
    unmake(node.board)
    return score


cdef inline void record_score(Node* node, move_t move, int score) noexcept nogil:
    node.best = max(node.best, score)
    if score > node.alpha:
        node.alpha, node.best_move = score, move
        if node.is_pv:
            update_pv(&node.frame.pv, move, &node.frame[1].pv)
            set_node_odds(node)
    elif node.searched_count < MAX_SEARCHED:
        node.searched[node.searched_count] = move
        node.searched_count += 1


cdef inline int search_moves(Node* node) noexcept nogil:
    """Returns NO_SCORE with the result in `node`, or else a score to return at once."""
    cdef bint selective = node.worker.selective
    cdef bint tt_capture = node.tt.move != NO_MOVE and is_capture(node.board, node.tt.move)
    cdef MovePicker picker
    cdef Candidate candidate
    cdef move_t move
    cdef int depth, score, cutoff = NO_SCORE
    node.move_count = node.searched_count = 0
    node.best, node.best_move = -INFINITE, NO_MOVE
    node.frame[1].killer = NO_MOVE
    start_picking(&picker, node.worker.policy, node.tt.move, node.frame.killer)
    if selective:
        set_node_odds(node)
        skip_futile_quiets(node, &picker)
    while node.alpha < node.beta and next_candidate(node, &picker, &candidate):
        move = candidate.move
        depth = node.depth - 1
        if selective and may_be_singular(node, move):
            depth += singular_extension(node, move, &cutoff)
        if cutoff != NO_SCORE or stopped(node.worker.meter):
            return 0 if cutoff == NO_SCORE else cutoff
        score = search_move(node, move, depth, late_move_reduction(node, &candidate, tt_capture))
        if stopped(node.worker.meter):
            return 0
        record_score(node, move, score)
    return NO_SCORE


cdef inline void soften_fail_high(Node* node) noexcept nogil:
    """A shallow search prunes too much to be believed far above beta, so draw its score toward beta."""
    if not node.worker.softens_fail_highs or is_decisive(node.best) or is_decisive(node.beta):
        return
    if node.best > node.beta:
        node.best = (node.best * node.depth + node.beta) // (node.depth + 1)


cdef inline int finish_node(Node* node) noexcept nogil:
    if node.best == -INFINITE:
        return node.alpha if node.frame.excluded else node.ply - MATE
    if node.best_move:
        update_on_best_move(node)
        soften_fail_high(node)
    else:
        update_on_fail_low(node)
    cdef int bound = LOWER if node.best >= node.beta else EXACT if node.best_move else UPPER
    if not node.frame.excluded:
        store_tt(node.worker, &node.tt, node.ply, node.best_move, node.best, node.depth, bound)
        if node.worker.outbox and node.depth >= node.worker.outbox.min_depth:
            share_entry(node.worker.outbox, node.tt.key, &node.tt.slot)
        update_correction_history(node, bound)
    return node.best


cdef inline int before_moves(
    Node* node, Worker* worker, int alpha, int beta, int depth, int ply, bint cut_node
) noexcept nogil:
    """Returns the node's score, or NO_SCORE if its moves must be searched."""
    # 1. The rules may have ended the game.
    cdef int score = enter_node(worker, ply)
    if score != NO_SCORE:
        return score
    if depth <= 0:
        return ply - MATE if is_mated(&worker.board) else evaluate(worker)

    # 2. Mate distance pruning: no line from here can beat a shorter mate found elsewhere.
    init_node(node, worker, alpha, beta, depth, ply, cut_node)
    if node.alpha >= node.beta:
        return node.alpha

    # 3. The transposition table (TT) may know the answer, or there may be a mate in one.
    probe_tt(worker, &node.tt, ply)
    node.tt.was_pv |= node.is_pv
    if worker.selective and not node.frame.excluded:
        score = tt_cutoff(node)
        if score != NO_SCORE:
            return score
        if has_mate_in_one(worker, &node.tt, ply, node.is_pv):
            return MATE - ply - 1

    # 4. The static evaluation may be so far from the window that a cheap test will do.
    node.rows = history_rows(&worker.history, node.board)
    validate_tt_move(worker, &node.tt)
    set_static_eval(node)
    if worker.selective:
        score = prune_node(node)
        # Internal iterative reduction (IIR): without a TT move, the ordering is too poor to be worth the full depth.
        if not node.tt.move and node.depth >= tuning.IIR_DEPTH and (node.is_pv or cut_node):
            node.depth -= 1
    return score


cdef int search(Worker* worker, int alpha, int beta, int depth, int ply, bint cut_node) noexcept nogil:
    if depth <= 0 and worker.selective:
        return quiesce(worker, alpha, beta, ply, 0)
    cdef Node node
    cdef int score = before_moves(&node, worker, alpha, beta, depth, ply, cut_node)
    if score != NO_SCORE:
        return score

    # 5. Search the moves, then update the histories and the TT.
    score = search_moves(&node)
    return finish_node(&node) if score == NO_SCORE else score


# The same steps one by one, for _split.pyx.

cdef int begin_node(Node* node, Worker* worker, int beta, int depth, int ply, bint cut_node) noexcept nogil:
    return before_moves(node, worker, beta - 1, beta, depth, ply, cut_node)


cdef int end_node(Node* node) noexcept nogil:
    return finish_node(node)
