"""Leaf evaluation: a position's value when the tree first reaches it, by playouts (rollouts) or by a search."""

from libc.math cimport fabsf, logf

from cython_ext.pieces cimport MAX_MOVES
from cython_ext.score cimport INFINITE, MATE, MATE_BOUND, MAX_EVAL, NO_SCORE, one_ply_earlier
from searchers.thread cimport stopped
from searchers.tree._backup cimport best_value, proof_of, set_proof
from searchers.tree._game cimport MAX_PLAYOUT, score_of_win_rate, win_rate_of
from searchers.tree._hooks cimport Hooks
from searchers.tree._nodes cimport Edge, edges_of
from searchers.tree._parts cimport ALPHABETA, EVALUATE, LEAF_HOOK, NETWORK, PLAYOUT, RULE_PLAYOUT, has_random_leaf
from searchers.tree._solver cimport win_rate_of_proof

cdef enum:
    SCORE_PER_LOGIT = 100


cdef move_t best_rated_move(Game game) noexcept nogil:
    cdef move_t[MAX_MOVES] moves
    cdef float[MAX_MOVES] logits
    cdef int i, best = 0, count = game.moves(moves)
    game.rate(moves, count, logits)
    for i in range(count):
        if logits[i] > logits[best]:
            best = i
    return moves[best] if count else 0


cdef float play_out(Game game, const Parts* parts, uint64_t* seed) noexcept nogil:
    """The win rate of the side to move. A whole playout that will not end is a draw."""
    cdef int plies = 0, limit = MAX_PLAYOUT if parts.leaf == PLAYOUT else parts.playout_depth
    cdef int span, outcome = NO_SCORE
    cdef move_t move
    while outcome == NO_SCORE and plies < limit and not stopped(game.meter):
        move = best_rated_move(game) if parts.leaf == RULE_PLAYOUT else game.random_move(seed)
        if move:
            game.play(move)
            plies += 1
        outcome = game.outcome(&span) if move else -MATE
    cdef float win_rate = (
        win_rate_of_proof(outcome) if outcome != NO_SCORE
        else 0.5 if parts.leaf == PLAYOUT
        else win_rate_of(game.value())
    )
    for _ in range(plies):
        game.undo()
        win_rate = 1 - win_rate
    return win_rate


cdef MoveValue evaluate_move(
    Game game, const Parts* parts, uint64_t* seed, move_t move, int depth, float floor
) noexcept nogil:
    """A score at or below `floor` may be an upper bound."""
    cdef int span = 0
    cdef float score
    game.play(move)
    cdef int outcome = game.outcome(&span)
    # A result that depends on the path is left for a descent to find, which can keep it off other paths.
    cdef bint proven = outcome != NO_SCORE and not span
    if proven:
        score = outcome
    elif parts.leaf < EVALUATE:
        score = score_of_win_rate(play_out(game, parts, seed))
    elif parts.leaf == EVALUATE:
        score = game.value()
    elif parts.leaf == LEAF_HOOK:
        score = score_of_win_rate((<Hooks>game.hooks).leaf_value(game))
    else:
        score = game.search(depth, -floor)
        proven = fabsf(score) >= MATE_BOUND
    game.undo()
    return MoveValue(one_ply_earlier(score), proven)


cdef void evaluate_moves(
    Game game, const Parts* parts, uint64_t* seed, const move_t* moves, int count, MoveValue* found
) noexcept nogil:
    """One ply deeper each round, best first. Only moves within the margin of the best need an exact score."""
    cdef int[MAX_MOVES] order
    cdef int depth, i, place, index
    cdef float best
    cdef MoveValue value
    for i in range(count):
        order[i], found[i] = i, MoveValue(-INFINITE, False)
    for depth in range(parts.leaf_depth if parts.leaf == ALPHABETA else 1):
        best = -MAX_EVAL
        for i in range(count):
            index = order[i]
            if not found[index].proven:
                if stopped(game.meter):
                    return
                value = evaluate_move(game, parts, seed, moves[index], depth, best - parts.margin)
                if stopped(game.meter):
                    return
                found[index] = value
            best = max(best, min(found[index].score, MAX_EVAL))
            place = i if parts.leaf == ALPHABETA else 0
            while place and found[order[place - 1]].score < found[index].score:
                order[place], order[place - 1] = order[place - 1], index
                place -= 1
        if best == MAX_EVAL:
            return


cdef void evaluate_likely_moves(
    Game game, const Parts* parts, uint64_t* seed, const move_t* moves, int count, MoveValue* found
) noexcept nogil:
    """The policy cut-off: an unlikely move is not made. It starts below the best, and waits to be selected."""
    cdef float[MAX_MOVES] gaps
    cdef move_t[MAX_MOVES] likely
    cdef MoveValue[MAX_MOVES] values
    cdef float best = -INFINITE, limit = logf(parts.policy_cutoff)
    cdef int i, kept = 0
    likely[0] = 0
    game.policy_gaps(moves, count, gaps)
    for i in range(count):
        likely[kept] = moves[i]
        kept += gaps[i] <= limit
    evaluate_moves(game, parts, seed, likely, kept, values)
    for i in range(kept):
        best = max(best, values[i].score)
    if best <= -MAX_EVAL and kept < count:
        evaluate_moves(game, parts, seed, moves, count, found)
        return
    kept = 0
    for i in range(count):
        if gaps[i] <= limit:
            found[i] = values[kept]
            kept += 1
        else:
            found[i] = MoveValue(max(-MAX_EVAL, min(best, MAX_EVAL) - SCORE_PER_LOGIT * gaps[i]), False)


cdef void evaluate_all_moves(
    Game game, const Parts* parts, uint64_t* seed, const move_t* moves, int count, MoveValue* found, bint is_root
) noexcept nogil:
    if parts.policy_cutoff and not is_root:
        evaluate_likely_moves(game, parts, seed, moves, count, found)
    else:
        evaluate_moves(game, parts, seed, moves, count, found)


cdef LeafValue evaluate_leaf(Game game, const Parts* parts, uint64_t* seed) noexcept nogil:
    if parts.leaf < EVALUATE:
        return LeafValue(play_out(game, parts, seed), NO_SCORE)
    if parts.leaf == LEAF_HOOK:
        return LeafValue((<Hooks>game.hooks).leaf_value(game), NO_SCORE)
    cdef move_t[MAX_MOVES] moves
    cdef MoveValue[MAX_MOVES] found
    cdef int i, count
    cdef float best = -MATE
    if parts.leaf == EVALUATE:
        count = game.moves(moves)
        evaluate_moves(game, parts, seed, moves, count, found)
        for i in range(count):
            best = max(best, found[i].score)
    else:
        best = game.search(parts.leaf_depth if parts.leaf == ALPHABETA else 0 if parts.leaf == NETWORK else 1, INFINITE)
    return LeafValue(win_rate_of(best), <int>best if fabsf(best) >= MATE_BOUND else NO_SCORE)


cdef LeafValue evaluate_children(
    Game game, const Parts* parts, uint64_t* seed, Node* node, bint is_root
) noexcept nogil:
    cdef move_t[MAX_MOVES] moves
    cdef Edge* untried[MAX_MOVES]
    cdef MoveValue[MAX_MOVES] found
    cdef int i, count = 0
    moves[0] = 0
    for i in range(node.count):
        if not edges_of(node)[i].visits:
            untried[count], moves[count] = &edges_of(node)[i], edges_of(node)[i].move
            count += 1
    evaluate_all_moves(game, parts, seed, moves, count, found, is_root)
    cdef float total = 0
    for i in range(count):
        # A root whose search is stopped at once must still choose among the moves that were evaluated.
        if found[i].score == -INFINITE:
            continue
        untried[i].visits = 1
        untried[i].value = untried[i].mean = win_rate_of(found[i].score)
        total += untried[i].value
        if found[i].proven:
            set_proof(untried[i], <int>found[i].score)
    node.proof = proof_of(node)
    if node.proof != NO_SCORE:
        return LeafValue(win_rate_of_proof(node.proof), node.proof)
    # The best of many random results is nearly always a win, and would say nothing.
    return LeafValue(total / count if has_random_leaf(parts) and count else best_value(node), NO_SCORE)
