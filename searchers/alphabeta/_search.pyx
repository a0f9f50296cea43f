"""One node of the principal variation search. `search`, at the end, tells the steps in order."""

cimport searchers.alphabeta._tuning as tuning
from cython_ext.board cimport in_check, is_capture, key_of, make_pass, unmake, unmake_pass
from cython_ext.exchange cimport exchange_at_least
from cython_ext.pieces cimport NO_MOVE, PASS, move_t
from cython_ext.rules cimport has_entered
from cython_ext.score cimport INFINITE, MATE, NO_SCORE, is_decisive, is_mated
from cython_ext.table cimport EXACT, LOWER, NO_BOUND, UPPER, prefetch_entry
from searchers.alphabeta._candidates cimport late_move_reduction, next_candidate, skip_hopeless_quiets
from searchers.alphabeta._gossip cimport WORTH_TELLING, tell
from searchers.alphabeta._history cimport context_of, note_swing
from searchers.alphabeta._lessons cimport learn_from_table, praise_last_move, update_correction, update_history
from searchers.alphabeta._node cimport MAX_BLAMED, Candidate, Node
from searchers.alphabeta._picker cimport Picker, next_move, start_picking, start_picking_captures
from searchers.alphabeta._quiescence cimport quiesce
from searchers.alphabeta._worker cimport (
    MAX_DEPTH, NO_DEPTH, best_guess, check_table_move, corrected_eval, enter_node, evaluate, extend_line, mates_at_once,
    play, recall, remember, settles,
)
from searchers.thread cimport stopped


cdef inline int null_window(Node* node, int threshold, int depth, bint cut_node) noexcept nogil:
    """After a move: ask only whether it scores at least `threshold`."""
    return -search(node.worker, -threshold, -threshold + 1, depth, node.ply + 1, cut_node)


# Before the moves: ways to settle the whole node cheaply. Each returns a score, or NO_SCORE to go on.

cdef inline int table_cutoff(Node* node) noexcept nogil:
    if node.is_pv or node.known.depth < node.depth or not settles(&node.known, node.beta):
        return NO_SCORE
    if node.known.score >= node.beta and node.known.move:
        learn_from_table(node)
    return node.known.score


cdef inline void assess(Node* node) noexcept nogil:
    node.improving = False
    node.frame.static_eval = node.guess = NO_SCORE
    if in_check(node.board):
        return
    node.frame.static_eval = corrected_eval(node.worker, &node.known)
    node.guess = best_guess(&node.known, node.frame.static_eval)
    if not node.known.found:
        remember(node.worker, &node.known, node.ply, NO_MOVE, 0, NO_DEPTH, NO_BOUND)
    node.improving = node.ply >= 2 and node.frame.static_eval > node.frame[-2].static_eval
    if node.ply and node.frame[-1].static_eval != NO_SCORE and not node.frame.excluded:
        note_swing(&node.worker.history, node.board, -node.frame.static_eval - node.frame[-1].static_eval)


cdef inline int razoring(Node* node) noexcept nogil:
    """So far below alpha that only a capture could help."""
    if node.guess >= node.alpha - tuning.RAZORING_BASE - tuning.RAZORING_PER_DEPTH_SQUARED * node.depth * node.depth:
        return NO_SCORE
    return quiesce(node.worker, node.alpha, node.beta, node.ply, 0)


cdef inline int reverse_futility(Node* node) noexcept nogil:
    """So far above beta that the opponent will hardly catch up in the plies left."""
    cdef int margin = tuning.REVERSE_FUTILITY_BASE + tuning.REVERSE_FUTILITY_PER_DEPTH * node.depth
    margin = max(0, margin - tuning.REVERSE_FUTILITY_WHEN_IMPROVING * node.improving)
    if node.depth > tuning.REVERSE_FUTILITY_DEPTH or node.known.was_pv or node.guess - margin < node.beta:
        return NO_SCORE
    return (node.guess + node.beta) // 2


cdef inline int null_move(Node* node) noexcept nogil:
    """If passing still reaches beta, a move will too. Shogi has next to no zugzwang."""
    if node.depth < tuning.NULL_MOVE_DEPTH or node.board.now.move == PASS:
        return NO_SCORE
    if node.guess < node.beta + tuning.NULL_MOVE_MARGIN:
        return NO_SCORE
    cdef int surplus = min((node.guess - node.beta) // tuning.NULL_MOVE_SURPLUS_PER_PLY, 3)
    cdef int depth = node.depth - tuning.NULL_MOVE_REDUCTION - node.depth // 3 - surplus
    make_pass(node.board)
    prefetch_entry(&node.worker.table, key_of(node.board.now))
    cdef int score = null_window(node, node.beta, depth, False)
    unmake_pass(node.board)
    if score < node.beta:
        return NO_SCORE
    return node.beta if is_decisive(score) else score


cdef inline int probcut(Node* node) noexcept nogil:
    """A capture that beats beta by a margin in a shallow search would almost surely beat it in a full one."""
    cdef int threshold = node.beta + tuning.PROBCUT_MARGIN, score
    if node.depth < tuning.PROBCUT_DEPTH or (node.known.bound != NO_BOUND and node.known.score < threshold):
        return NO_SCORE
    cdef Picker picker
    cdef move_t move
    start_picking_captures(&picker, NO_MOVE)
    while not stopped(node.worker.meter):
        move = next_move(&picker, &node.worker.history, &node.context, node.board)
        if not move:
            break
        if not exchange_at_least(node.board, move, threshold - node.frame.static_eval):
            continue
        play(node.worker, move)
        score = null_window(node, threshold, 0, False)
        if score >= threshold:
            score = null_window(node, threshold, node.depth - 4, not node.cut_node)
        unmake(node.board)
        if score >= threshold and not stopped(node.worker.meter):
            remember(node.worker, &node.known, node.ply, move, score, node.depth - 3, LOWER)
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


# The moves that _candidates.pxd lets through.

cdef inline bint may_be_singular(Node* node, move_t move) noexcept nogil:
    """Forced lines in shogi can go on and on, so one is extended to twice the root's depth at most."""
    return (
        move == node.known.move and node.depth >= tuning.SINGULAR_DEPTH and node.known.bound & LOWER != 0
        and node.known.depth >= node.depth - 3 and not is_decisive(node.known.score)
        and node.ply < 2 * node.worker.root_depth
    )


cdef inline int singular_extension(Node* node, move_t move, int* cutoff) noexcept nogil:
    """Extend the table move if all others fall well short of it. If another reaches beta too, set `cutoff`."""
    cdef int threshold = node.known.score - tuning.SINGULAR_MARGIN_PER_DEPTH * node.depth
    node.frame.excluded = move
    cdef int score = search(node.worker, threshold - 1, threshold, (node.depth - 1) // 2, node.ply, node.cut_node)
    node.frame.excluded = NO_MOVE
    if score < threshold:
        return 2 if not node.is_pv and score < threshold - tuning.DOUBLE_EXTENSION_MARGIN else 1
    if score >= node.beta and not node.is_pv and not is_decisive(score):
        cutoff[0] = score
    return -2 if node.known.score >= node.beta or node.cut_node else 0


cdef inline int search_move(Node* node, move_t move, int depth, int reduction) noexcept nogil:
    """The first move gets the whole window. A later one must first show, cheaply, that it beats alpha."""
    cdef int score = node.alpha + 1, reduced = min(depth, max(1, depth - reduction))
    node.frame.tried = node.tried
    play(node.worker, move)
    if node.tried > 1 and reduced < depth:
        score = null_window(node, node.alpha + 1, reduced, True)
    if score > node.alpha and (node.tried > 1 or not node.is_pv):
        score = null_window(node, node.alpha + 1, depth, not node.cut_node)
    if score > node.alpha and node.is_pv:
        score = -search(node.worker, -node.beta, -node.alpha, depth, node.ply + 1, False)
    unmake(node.board)
    return score


cdef inline void record(Node* node, move_t move, int score) noexcept nogil:
    node.best = max(node.best, score)
    if score > node.alpha:
        node.alpha, node.best_move = score, move
        if node.is_pv:
            extend_line(&node.frame.pv, move, &node.frame[1].pv)
    elif node.failure_count < MAX_BLAMED:
        node.failures[node.failure_count] = move
        node.failure_count += 1


cdef inline int search_moves(Node* node) noexcept nogil:
    """Returns NO_SCORE with the result in `node`, or else a score to return at once."""
    cdef bint selective = node.worker.selective
    cdef bint table_move_captures = node.known.move != NO_MOVE and is_capture(node.board, node.known.move)
    cdef Picker picker
    cdef Candidate candidate
    cdef move_t move
    cdef int depth, score, cutoff = NO_SCORE
    node.tried = node.failure_count = 0
    node.best, node.best_move = -INFINITE, NO_MOVE
    node.frame[1].killer = NO_MOVE
    start_picking(&picker, node.known.move, node.frame.killer, not selective)
    if selective:
        skip_hopeless_quiets(node, &picker)
    while node.alpha < node.beta and next_candidate(node, &picker, &candidate):
        move = candidate.move
        depth = node.depth - 1
        if selective and may_be_singular(node, move):
            depth += singular_extension(node, move, &cutoff)
        if cutoff != NO_SCORE or stopped(node.worker.meter):
            return 0 if cutoff == NO_SCORE else cutoff
        score = search_move(node, move, depth, late_move_reduction(node, &candidate, table_move_captures))
        if stopped(node.worker.meter):
            return 0
        record(node, move, score)
    return NO_SCORE


cdef inline int conclude(Node* node) noexcept nogil:
    if node.best == -INFINITE:
        return node.alpha if node.frame.excluded else node.ply - MATE
    if node.best_move:
        update_history(node)
    else:
        praise_last_move(node)
    cdef int bound = LOWER if node.best >= node.beta else EXACT if node.best_move else UPPER
    if not node.frame.excluded:
        remember(node.worker, &node.known, node.ply, node.best_move, node.best, node.depth, bound)
        if node.depth >= WORTH_TELLING and node.worker.gossip:
            tell(node.worker.gossip, node.known.key, &node.known.slot)
        update_correction(node, bound)
    return node.best


cdef int search(Worker* worker, int alpha, int beta, int depth, int ply, bint cut_node) noexcept nogil:
    if depth <= 0 and worker.selective:
        return quiesce(worker, alpha, beta, ply, 0)

    # 1. The rules may have ended the game.
    cdef int score = enter_node(worker, ply)
    if score != NO_SCORE:
        return score
    if depth <= 0:
        return ply - MATE if is_mated(&worker.board) else evaluate(worker)

    # 2. No line from here can beat a shorter mate found elsewhere.
    cdef Node node
    node.worker, node.board, node.frame = worker, &worker.board, &worker.frames[ply]
    node.depth, node.ply, node.cut_node, node.is_pv = min(depth, MAX_DEPTH), ply, cut_node, beta - alpha > 1
    node.alpha, node.beta = max(alpha, ply - MATE - 1), min(beta, MATE - ply)
    if node.alpha >= node.beta:
        return node.alpha

    # 3. The table may know the answer, or there may be a mate in one.
    recall(worker, &node.known, ply)
    node.known.was_pv |= node.is_pv
    if worker.selective and not node.frame.excluded:
        score = table_cutoff(&node)
        if score != NO_SCORE:
            return score
        if mates_at_once(worker, &node.known, ply, node.is_pv):
            return MATE - ply - 1

    # 4. The evaluation may be so far from the window that a cheap test will do.
    node.context = context_of(&worker.history, node.board)
    check_table_move(worker, &node.known)
    assess(&node)
    if worker.selective:
        score = prune_node(&node)
        if score != NO_SCORE:
            return score
        if not node.known.move and node.depth >= tuning.UNGUIDED_DEPTH and (node.is_pv or cut_node):
            node.depth -= 1

    # 5. Search the moves, then learn from the result.
    score = search_moves(&node)
    return conclude(&node) if score == NO_SCORE else score
