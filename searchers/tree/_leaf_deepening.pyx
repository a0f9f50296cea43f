from libc.math cimport fabsf, logf, rintf

from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.score cimport INFINITE, MATE_BOUND, MAX_EVAL, NO_SCORE, one_ply_earlier
from searchers.thread cimport stopped
from searchers.tree._backup cimport best_value, proof_of, set_proof
from searchers.tree._game cimport score_of_win_rate, win_rate_of
from searchers.tree._nodes cimport PRIOR_SCALE, edges_of
from searchers.tree._priors cimport set_priors, sort_by_prior

cdef enum:
    MAX_DEPTH = 100
    MAX_FIRST_DEPTH = 4  # there is no move to play until every root move has had it
    ASPIRATION_WINDOW = 50
    RE_SEARCH_STEP = 3  # in plies
    HOPELESS = -8000  # below it, win rates are too close to 0 to tell scores apart

cdef float LATE_MOVE_REDUCTION = 0.55
cdef float POLICY_REDUCTION = 0.4  # plies for each factor of e by which a move is less likely


# The candidates

cdef inline bint is_exact(const Edge* edge) noexcept nogil:
    return searched(edge).bound == EXACT_VALUE or edge.proof != NO_SCORE


cdef float value_to_beat(const Node* node, int lines) noexcept nogil:
    """The exact value in that place from the top, or 0 if there are too few."""
    cdef float found = 2, above
    cdef const Edge* edge
    cdef int i, equals
    while lines > 0 and found:
        above, found, equals = found, 0, 0
        for i in range(node.count):
            edge = &edges_of(node)[i]
            if is_exact(edge) and found <= edge.value < above:
                found, equals = edge.value, equals * (edge.value == found) + 1
        lines -= equals
    return found


cdef inline float floor_below(const Parts* parts, float best) noexcept nogil:
    """A candidate scores more than this."""
    cdef float score = rintf(score_of_win_rate(best))
    return max(-INFINITE, score - parts.margin) if score > HOPELESS else -INFINITE


cdef inline bint is_candidate(const Edge* edge, float floor) noexcept nogil:
    return searched(edge).bound == EXACT_VALUE and score_of_win_rate(edge.value) > floor


cdef inline int depth_beside(const Parts* parts, const Edge* edge, float best) noexcept nogil:
    """A move that scores less than the best may be less deep: this is the best's depth that it is enough for."""
    cdef float gap = score_of_win_rate(best) - score_of_win_rate(edge.value)
    return searched(edge).depth + (<int>(gap / parts.temperature) if gap > 0 else 0)


cdef Edge* shallowest(const Parts* parts, const Node* node, float best, bint shuns_threads) noexcept nogil:
    """Other moves come after the candidates, which may all be proven draws. Of equals, the best."""
    cdef float place, first = 1e30, floor = floor_below(parts, best)
    cdef Edge* edge = edges_of(node) - 1
    cdef Edge* chosen = NULL
    for _ in range(node.count):
        edge += 1
        if edge.proof == NO_SCORE:
            place = depth_beside(parts, edge, best) if is_candidate(edge, floor) else 10000 + searched(edge).depth
            place += shuns_threads * edge.virtual_loss - edge.value / 2
            if place < first:
                chosen, first = edge, place
    return chosen


cdef Edge* select_shallowest(const Parts* parts, const Node* node, int lines) noexcept nogil:
    return shallowest(parts, node, value_to_beat(node, lines), True)


cdef int depth_of(const Parts* parts, const Node* node, int lines) noexcept nogil:
    """That all its candidates have reached, in plies after their moves."""
    cdef float best = value_to_beat(node, lines)
    cdef const Edge* edge = shallowest(parts, node, best, False)
    if not edge:
        return MAX_DEPTH
    return depth_beside(parts, edge, best) if is_candidate(edge, floor_below(parts, best)) else searched(edge).depth


# Searching one leaf. The game stands after its move, and scores are for the side that has made it.

cdef inline float search_window(Game game, int depth, float alpha, float beta) noexcept nogil:
    return one_ply_earlier(game.search_window(depth, -beta, -alpha))


cdef inline bint is_final(Game game, float score) noexcept nogil:
    return fabsf(score) >= MAX_EVAL or stopped(game.meter)


cdef float aspiration_search(Game game, int depth, float guess, float floor) noexcept nogil:
    """Exact above `floor`."""
    guess = rintf(guess)
    cdef float width = ASPIRATION_WINDOW + rintf(fabsf(guess) / 16) if depth > 2 else 2 * INFINITE
    cdef float alpha = max(floor, guess - width), beta = min(max(guess, floor) + width, INFINITE), score
    while True:
        score = search_window(game, depth, alpha, beta)
        if alpha < score < beta or score <= floor or is_final(game, score):
            return score
        width *= 2
        if score <= alpha:
            alpha = max(floor, score - width)
        else:
            beta = min(score + width, INFINITE)


cdef void record(Edge* edge, float score, int depth, float floor) noexcept nogil:
    edge.child, edge.visits = 0, max(1, edge.visits)
    edge.value = edge.mean = win_rate_of(score)
    searched(edge)[0] = Searched(depth, EXACT_VALUE if score > floor else UPPER_BOUND)


cdef void search_leaf(Game game, Edge* edge, int depth, int full_depth, float floor) noexcept nogil:
    """A move that a null window does not refute at `depth` must hold at `full_depth` to become a candidate."""
    cdef float score = score_of_win_rate(edge.value)
    cdef bint is_refuted = False
    if floor == -INFINITE:
        depth = full_depth
    elif not is_candidate(edge, floor):
        score = search_window(game, depth, floor, floor + 1)
        while score > floor and depth < full_depth and not is_final(game, score):
            depth = min(depth + RE_SEARCH_STEP, full_depth)
            score = search_window(game, depth, floor, floor + 1)
        is_refuted = score <= floor
    if not is_refuted:
        score = aspiration_search(game, depth, score, floor)
    if not stopped(game.meter):
        record(edge, score, depth, floor)
        if fabsf(score) >= MATE_BOUND:
            set_proof(edge, <int>score)


cdef void deepen_leaf(Game game, const Parts* parts, const Node* node, int lines, Edge* edge) noexcept nogil:
    cdef float best = value_to_beat(node, lines)
    cdef int depth = min(searched(edge).depth + 1, MAX_DEPTH)
    search_leaf(game, edge, depth, depth, -INFINITE if edge.value >= best else floor_below(parts, best))


# Searching a node's moves

cdef void search_move(Game game, Edge* edge, int depth, int full_depth, float floor) noexcept nogil:
    cdef int span = 0
    game.play(edge.move)
    cdef int outcome = game.outcome(&span)
    if outcome == NO_SCORE:
        search_leaf(game, edge, depth, full_depth, floor)
    else:
        record(edge, one_ply_earlier(outcome), full_depth, -INFINITE)
        # A result that depends on the path is left for a descent to find, which can keep it off other paths.
        if not span:
            set_proof(edge, <int>one_ply_earlier(outcome))
    game.undo()


cdef void withdraw_bounds(Node* node, float best) noexcept nogil:
    """When the best value has fallen, a bound above it refutes nothing, and must not be taken for the best."""
    cdef Edge* edge = edges_of(node)
    for _ in range(node.count if best else 0):
        if not is_exact(edge) and edge.value >= best:
            searched(edge).bound = UNKNOWN
            edge.value = edge.mean = best * 0.9999
        edge += 1


cdef void refute_others(Game game, const Parts* parts, Node* node, int lines, int depth) noexcept nogil:
    """All moves but the candidates: the less likely, the less deep, as with late move reductions."""
    cdef move_t[MAX_MOVES] moves
    cdef float[MAX_MOVES] logits
    cdef float reduction, best = value_to_beat(node, lines), floor = floor_below(parts, best)
    cdef Edge* edge
    cdef int i, due
    for i in range(node.count):
        moves[i] = edges_of(node)[i].move
    game.policy(moves, node.count, logits)
    withdraw_bounds(node, best)
    for i in range(node.count):
        edge = &edges_of(node)[i]
        if edge.proof != NO_SCORE or is_candidate(edge, floor) or stopped(game.meter):
            continue
        reduction = LATE_MOVE_REDUCTION * logf(depth + 1) * logf(i + 1) - POLICY_REDUCTION * min(logits[i], 0) - 1
        due = max(0, min(depth - <int>reduction, depth))
        if due > searched(edge).depth or searched(edge).bound == UNKNOWN or not (best or is_exact(edge)):
            search_move(game, edge, due, depth, floor)
            if is_exact(edge):
                best = value_to_beat(node, lines)
                floor = floor_below(parts, best)
                if edge.proof != NO_SCORE and edge.proof > 0:
                    break
    withdraw_bounds(node, best)
    node.proof = proof_of(node)


cdef void search_new_node(Game game, const Parts* parts, Node* node, int lines, const Edge* parent) noexcept nogil:
    # The root's order depends on the position alone, so that the roots of several trees can be merged.
    cdef move_t first = 0
    cdef Edge* edge
    cdef int i
    if parent:
        game.stored_line(NULL, 0, &first, 1)
    set_priors(game, node, 0, True)
    for i in range(node.count):
        if edges_of(node)[i].move == first:
            edges_of(node)[i].prior = PRIOR_SCALE
    sort_by_prior(node)
    for i in range(node.count):
        edge = &edges_of(node)[i]
        searched(edge)[0] = Searched(0, UNKNOWN)
        if parent:
            edge.value = 1 - parent.value
    cdef int depth = searched(parent).depth if parent else min(parts.leaf_depth, MAX_FIRST_DEPTH) - 1
    refute_others(game, parts, node, lines, depth)
    node.visits, node.mean = 1, best_value(node)


cdef void back_up_depth(
    Game game, const Parts* parts, Node* node, int lines, Edge* edge, const Node* child
) noexcept nogil:
    if child:
        searched(edge)[0] = Searched(min(depth_of(parts, child, 1) + 1, MAX_DEPTH), EXACT_VALUE)
    if node.proof == NO_SCORE:
        refute_others(game, parts, node, lines, depth_of(parts, node, lines))
