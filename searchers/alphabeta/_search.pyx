"""One node of the principal variation search. `search`, at the end, tells the steps in order."""

from libc.math cimport log

from cython_ext.board cimport (
    Board, in_check, is_capture, key_after, key_of, make_pass, piece_after, unmake, unmake_pass,
)
from cython_ext.checks cimport gives_check
from cython_ext.exchange cimport exchange_at_least
from cython_ext.movegen cimport is_legal
from cython_ext.pieces cimport MAX_MOVES, NO_MOVE, PASS, move_t
from cython_ext.rules cimport has_entered
from cython_ext.score cimport INFINITE, MATE, MAX_EVAL, NO_SCORE, is_decisive, is_mated
from cython_ext.table cimport EXACT, LOWER, NO_BOUND, UPPER, prefetch_entry
from searchers.alphabeta cimport _tuning as tuning
from searchers.alphabeta._correction cimport learn_error
from searchers.alphabeta._gossip cimport WORTH_TELLING, tell
from searchers.alphabeta._history cimport (
    Context, bonus_for, capture_history, context_of, malus_for, note_swing, quiet_history, reward, reward_last_move,
)
from searchers.alphabeta._picker cimport Picker, next_move, start_picking, start_picking_captures, surprise
from searchers.alphabeta._quiescence cimport quiesce
from searchers.alphabeta._worker cimport (
    MAX_DEPTH, NO_DEPTH, Frame, Recall, best_guess, check_table_move, corrected_eval, enter_node, evaluate, extend_line,
    mates_at_once, play, recall, remember, settles,
)
from searchers.thread cimport stopped

cdef enum:
    MAX_BLAMED = 32

cdef struct Node:
    Worker* worker
    Board* board
    Frame* frame
    int alpha
    int beta
    int depth
    int ply
    bint is_pv
    bint cut_node
    bint improving  # the evaluation has risen since our last move
    int guess  # at the score, before any move is searched
    Recall known
    Context context
    int tried
    int best
    move_t best_move
    int failure_count
    move_t[MAX_BLAMED] failures  # moves that were searched and were not the best

cdef struct Candidate:
    move_t move
    bint captures
    bint checks
    int history
    int surprise
    int reduction  # in 1024ths of a ply

cdef int[MAX_MOVES] logarithms  # times 32

for _n in range(1, MAX_MOVES):
    logarithms[_n] = <int>(32 * log(_n))


cdef int base_reduction(int depth, int moves_tried) noexcept nogil:
    cdef int product = logarithms[depth] * logarithms[moves_tried]
    return tuning.REDUCTION_BASE + product * tuning.REDUCTION_PER_LOG_PRODUCT // 1024


cdef inline int null_window(Node* node, int threshold, int depth, bint cut_node) noexcept nogil:
    """After a move: ask only whether it scores at least `threshold`."""
    return -search(node.worker, -threshold, -threshold + 1, depth, node.ply + 1, cut_node)


# Before the moves: ways to settle the whole node cheaply. Each returns a score, or NO_SCORE to go on.

cdef inline void blame_last_move(Node* node, int most_tried) noexcept nogil:
    """It has been refuted, though it was among the first tried."""
    if node.ply and node.frame[-1].tried <= most_tried:
        reward_last_move(&node.worker.history, node.board, malus_for(node.depth + 1) * tuning.REFUTED_SHARE >> 4)


cdef inline int table_cutoff(Node* node) noexcept nogil:
    if node.is_pv or node.known.depth < node.depth or not settles(&node.known, node.beta):
        return NO_SCORE
    # The histories would have learned from the search that the table saves.
    if node.known.score >= node.beta and node.known.move:
        blame_last_move(node, 2)
        if is_legal(node.board, node.known.move) and not is_capture(node.board, node.known.move):
            reward(&node.worker.history, node.board, node.known.move, bonus_for(node.depth) * tuning.TABLE_HIT_SHARE >> 4)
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
    node.frame.tried = 0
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


# For each move: whether to search it, and how deep.

cdef inline void size_up(Node* node, Candidate* candidate, move_t move, int surprise) noexcept nogil:
    candidate.move, candidate.surprise = move, surprise
    prefetch_entry(&node.worker.table, key_after(node.board, move))
    candidate.captures = is_capture(node.board, move)
    candidate.checks = gives_check(node.board, move)
    if candidate.captures:
        candidate.history = capture_history(&node.worker.history, node.board, move)[0]
    else:
        candidate.history = quiet_history(&node.context, piece_after(node.board, move), move)
    candidate.reduction = (
        base_reduction(node.depth, node.tried)
        + tuning.REDUCTION_WHEN_WORSENING * (not node.improving)
        + tuning.REDUCTION_PER_SURPRISE * surprise
        - (tuning.RELIEF_PER_HISTORY * candidate.history >> 10)
    )


cdef inline bint has_tried_enough(Node* node) noexcept nogil:
    """Late move pruning: with good ordering, a quiet move this far down the list is hardly ever best."""
    cdef int enough = tuning.LATE_MOVE_BASE + (tuning.LATE_MOVE_GROWTH * node.depth * node.depth >> 4)
    return node.tried >= (enough if node.improving else enough // 2)


cdef inline int quiet_ceiling(Node* node) noexcept nogil:
    """The most to hope for from a quiet move that gives no check. Below alpha, such moves are not even generated."""
    if node.is_pv or in_check(node.board) or is_decisive(node.alpha) or node.depth >= tuning.FUTILITY_DEPTH:
        return INFINITE
    return node.frame.static_eval + tuning.HOPELESS_BASE + tuning.HOPELESS_PER_DEPTH * max(0, node.depth - 2)


cdef inline bint is_futile(Node* node, Candidate* candidate) noexcept nogil:
    """It gives away too much, is too unlikely, or starts too far below alpha, for the depth left."""
    if candidate.checks:
        return not exchange_at_least(node.board, candidate.move, -tuning.CHECK_LOSS_PER_DEPTH * node.depth)
    if candidate.captures:
        return not exchange_at_least(node.board, candidate.move, -tuning.CAPTURE_LOSS_PER_DEPTH * node.depth)
    if candidate.history < -tuning.HISTORY_PRUNING_PER_DEPTH * node.depth:
        return True
    if candidate.surprise > tuning.SURPRISE_BASE + tuning.SURPRISE_PER_DEPTH * node.depth:
        return True
    cdef int depth = max(0, node.depth - 1 - candidate.reduction // tuning.PLY)
    if not in_check(node.board) and depth < tuning.FUTILITY_DEPTH:
        if node.frame.static_eval + tuning.FUTILITY_BASE + tuning.FUTILITY_PER_DEPTH * depth <= node.alpha:
            return True
    cdef int loss = tuning.QUIET_LOSS_BASE + tuning.QUIET_LOSS_PER_DEPTH_SQUARED * depth * depth
    return not exchange_at_least(node.board, candidate.move, -max(0, loss))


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


cdef inline int late_move_reduction(Node* node, Candidate* candidate, bint table_move_captures) noexcept nogil:
    if node.depth < 2 or not node.worker.selective:
        return 0
    return max(0, (
        candidate.reduction
        + tuning.REDUCTION_AT_CUT_NODE * node.cut_node
        + tuning.REDUCTION_AFTER_CAPTURE_IN_TABLE * table_move_captures
        - tuning.RELIEF_ON_PV * node.known.was_pv
        - tuning.RELIEF_IN_CHECK * in_check(node.board)
        - tuning.RELIEF_FOR_CHECK * candidate.checks
        - tuning.RELIEF_FOR_CAPTURE * candidate.captures
    ) // tuning.PLY)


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
    if selective and quiet_ceiling(node) <= node.alpha:
        picker.checks_only, node.best = True, quiet_ceiling(node)
    while node.alpha < node.beta:
        move = next_move(&picker, &node.worker.history, &node.context, node.board)
        if not move:
            break
        if move == node.frame.excluded:
            continue
        node.tried += 1
        size_up(node, &candidate, move, surprise(&picker))
        # Nothing is skipped until some move avoids a loss, or we would report false mates.
        if selective and node.best >= -MAX_EVAL:
            picker.skip_quiets = has_tried_enough(node)
            if is_futile(node, &candidate):
                continue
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


# After the moves: learn from the result.

cdef inline void update_history(Node* node) noexcept nogil:
    cdef bint is_quiet = not is_capture(node.board, node.best_move)
    cdef int i
    reward(&node.worker.history, node.board, node.best_move, bonus_for(node.depth))
    if is_quiet:
        node.frame.killer = node.best_move
    for i in range(node.failure_count):
        if is_quiet or is_capture(node.board, node.failures[i]):
            reward(&node.worker.history, node.board, node.failures[i], malus_for(node.depth))
    blame_last_move(node, 1)


cdef inline void praise_last_move(Node* node) noexcept nogil:
    """No reply to it was good enough, though one was expected to be."""
    if node.ply and not node.frame.excluded and (node.cut_node or node.is_pv):
        reward_last_move(&node.worker.history, node.board, bonus_for(node.depth) * tuning.SURVIVOR_SHARE >> 4)


cdef inline void update_correction(Node* node, int bound) noexcept nogil:
    if in_check(node.board) or is_decisive(node.best) or (node.best_move and is_capture(node.board, node.best_move)):
        return
    cdef int error = node.best - node.frame.static_eval
    if bound & (LOWER if error > 0 else UPPER):
        learn_error(&node.worker.errors[node.board.turn], node.board, error, node.depth)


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
