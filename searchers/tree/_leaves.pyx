"""Leaves: what a position is taken to be worth when the tree first reaches it."""

from libc.math cimport fabsf, logf

from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.score cimport INFINITE, MATE, MATE_BOUND, MAX_EVAL, NO_SCORE, one_ply_earlier
from searchers.thread cimport stopped
from searchers.tree._backup cimport best_value, chance_of_proof, proof_of, settle
from searchers.tree._game cimport MAX_PLAYOUT, chance_of, score_of_chance
from searchers.tree._nodes cimport Edge, edges_of
from searchers.tree._parts cimport ALPHABETA, EVALUATE, PLAYOUT, RULE_PLAYOUT, draws_lots

cdef enum:
    SCORE_PER_DOUBT = 100


cdef move_t best_rated_move(Game game) noexcept nogil:
    cdef move_t[MAX_MOVES] moves
    cdef float[MAX_MOVES] merits
    cdef int i, best = 0, count = game.moves(moves)
    game.rate(moves, count, merits)
    for i in range(count):
        if merits[i] > merits[best]:
            best = i
    return moves[best] if count else 0


cdef float play_out(Game game, const Parts* parts, uint64_t* seed) noexcept nogil:
    """The chance of the side to move. A whole playout that will not end is a draw."""
    cdef int plies = 0, limit = MAX_PLAYOUT if parts.leaf == PLAYOUT else parts.playout_depth
    cdef int span, outcome = NO_SCORE
    cdef move_t move
    while outcome == NO_SCORE and plies < limit and not stopped(game.meter):
        move = best_rated_move(game) if parts.leaf == RULE_PLAYOUT else game.random_move(seed)
        if move:
            game.play(move)
            plies += 1
        outcome = game.outcome(&span) if move else -MATE
    cdef float chance = (
        chance_of_proof(outcome) if outcome != NO_SCORE else 0.5 if parts.leaf == PLAYOUT else chance_of(game.value())
    )
    for _ in range(plies):
        game.undo()
        chance = 1 - chance
    return chance


cdef struct Appraisal:  # of a move, for the side that plays it
    float score
    bint proven


cdef Appraisal appraise(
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
        score = score_of_chance(play_out(game, parts, seed))
    elif parts.leaf == EVALUATE:
        score = game.value()
    else:
        score = game.search(depth, -floor)
        proven = fabsf(score) >= MATE_BOUND
    game.undo()
    return Appraisal(one_ply_earlier(score), proven)


cdef void appraise_all(
    Game game, const Parts* parts, uint64_t* seed, const move_t* moves, int count, Appraisal* found
) noexcept nogil:
    """One ply deeper each round, best first. Only moves within the margin of the best need an exact score."""
    cdef int[MAX_MOVES] order
    cdef int depth, i, place, index
    cdef float best
    cdef Appraisal appraisal
    for i in range(count):
        order[i], found[i] = i, Appraisal(-INFINITE, False)
    for depth in range(parts.leaf_depth if parts.leaf == ALPHABETA else 1):
        best = -MAX_EVAL
        for i in range(count):
            index = order[i]
            if not found[index].proven:
                if stopped(game.meter):
                    return
                appraisal = appraise(game, parts, seed, moves[index], depth, best - parts.margin)
                if stopped(game.meter):
                    return
                found[index] = appraisal
            best = max(best, min(found[index].score, MAX_EVAL))
            place = i if parts.leaf == ALPHABETA else 0
            while place and found[order[place - 1]].score < found[index].score:
                order[place], order[place - 1] = order[place - 1], index
                place -= 1
        if best == MAX_EVAL:
            return


cdef void appraise_likely(
    Game game, const Parts* parts, uint64_t* seed, const move_t* moves, int count, Appraisal* found
) noexcept nogil:
    """An unlikely move is not even made. It starts below the best, and waits until the tree chooses it."""
    cdef float[MAX_MOVES] doubts
    cdef move_t[MAX_MOVES] likely
    cdef Appraisal[MAX_MOVES] judged
    cdef float best = -INFINITE, limit = logf(parts.neglect)
    cdef int i, kept = 0
    likely[0] = 0
    game.doubt(moves, count, doubts)
    for i in range(count):
        likely[kept] = moves[i]
        kept += doubts[i] <= limit
    appraise_all(game, parts, seed, likely, kept, judged)
    for i in range(kept):
        best = max(best, judged[i].score)
    if best <= -MAX_EVAL and kept < count:
        appraise_all(game, parts, seed, moves, count, found)
        return
    kept = 0
    for i in range(count):
        if doubts[i] <= limit:
            found[i] = judged[kept]
            kept += 1
        else:
            found[i] = Appraisal(max(-MAX_EVAL, min(best, MAX_EVAL) - SCORE_PER_DOUBT * doubts[i]), False)


cdef Verdict judge_leaf(Game game, const Parts* parts, uint64_t* seed) noexcept nogil:
    if parts.leaf < EVALUATE:
        return Verdict(play_out(game, parts, seed), NO_SCORE)
    cdef move_t[MAX_MOVES] moves
    cdef Appraisal[MAX_MOVES] found
    cdef int i, count
    cdef float best = -MATE
    if parts.leaf == EVALUATE:
        count = game.moves(moves)
        appraise_all(game, parts, seed, moves, count, found)
        for i in range(count):
            best = max(best, found[i].score)
    else:
        best = game.search(1 if parts.leaf != ALPHABETA else parts.leaf_depth, INFINITE)
    return Verdict(chance_of(best), <int>best if fabsf(best) >= MATE_BOUND else NO_SCORE)


cdef Verdict judge_children(Game game, const Parts* parts, uint64_t* seed, Node* node, bint is_root) noexcept nogil:
    cdef move_t[MAX_MOVES] moves
    cdef Edge* untried[MAX_MOVES]
    cdef Appraisal[MAX_MOVES] found
    cdef int i, count = 0
    moves[0] = 0
    for i in range(node.count):
        if not edges_of(node)[i].visits:
            untried[count], moves[count] = &edges_of(node)[i], edges_of(node)[i].move
            count += 1
    if parts.neglect and not is_root:
        appraise_likely(game, parts, seed, moves, count, found)
    else:
        appraise_all(game, parts, seed, moves, count, found)
    cdef float total = 0
    for i in range(count):
        # A root whose search is stopped at once must still choose among the moves that were judged.
        if found[i].score == -INFINITE:
            continue
        untried[i].visits = 1
        untried[i].value = untried[i].mean = chance_of(found[i].score)
        total += untried[i].value
        if found[i].proven:
            settle(untried[i], <int>found[i].score)
    node.proof = proof_of(node)
    if node.proof != NO_SCORE:
        return Verdict(chance_of_proof(node.proof), node.proof)
    # The best of many random results is nearly always a win, and would say nothing.
    return Verdict(total / count if draws_lots(parts) and count else best_value(node), NO_SCORE)
