# A position on the path, and how its children's proof and disproof numbers make its own.
#
# OR nodes, where the attacker moves, and AND nodes mirror each other. The side to move has an aim, PROOF or DISPROOF,
# which one child is enough to reach: its number is the children's least. The other aim's number is their sum.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from cython_ext.board cimport Board
from cython_ext.pieces cimport Hand, move_t
from searchers.dfpn._delayed_expansion cimport CHECKS_ONLY, Candidate, is_pawn_drop_barred
from searchers.dfpn._hands cimport (
    both_hands, hand_before_check, least_of_each, most_of_each, untried_interpositions, without_untried_drops,
)
from searchers.dfpn._proof_numbers cimport (
    DISPROOF, FOREVER, INFINITE_NUMBER, LONGEST, NO_CYCLE, PROOF, Result, disproven, proven,
)
from searchers.dfpn._table cimport Table

cdef enum:
    INFLATED = 1 << 20  # only double counting makes a number this large, so it is not added to others like it

cdef struct Child:
    Result result
    uint64_t board_key
    Hand hand
    uint32_t parent_move  # as the table has it
    uint32_t merged
    uint16_t index  # among the candidates
    uint8_t hit

cdef struct Node:
    Result result
    Result losses  # what the children that have been lost add up to
    uint32_t threshold[2]  # the search goes back up when a number reaches its threshold
    uint32_t second  # the second least number for the aim
    uint32_t others  # what the other children add to the best one's number for the other side's aim
    uint32_t merged
    uint64_t board_key
    uint64_t path
    int64_t nodes_before
    Hand hand  # the attacker's
    int aim
    int ply
    int remaining  # plies in which to mate
    int threats  # that the attacker may still make, or CHECKS_ONLY
    bint after_interposition  # which may be futile
    Candidate* candidates
    Child* children  # those that are open
    Child* best
    int total
    int open
    bint tca  # it or an ancestor has an old child, so the thresholds below it are raised
    move_t winner

cdef struct Path:  # one thread's search
    Board board
    Table* table
    Node* nodes  # by ply
    int first_ply
    uint64_t jitter
    bint skips_futile  # futile interpositions do not count


cdef inline move_t move_of(const Node* node, const Child* child) noexcept nogil:
    return node.candidates[child.index].move

cdef inline bint lowers_order(const Node* node, const Candidate* candidate) noexcept nogil:
    """From a search by threats to a mate, which may have any length."""
    return node.threats != CHECKS_ONLY and candidate.threats == CHECKS_ONLY

cdef inline int remaining_after(const Node* node, const Candidate* candidate) noexcept nogil:
    return LONGEST - node.ply - 1 if lowers_order(node, candidate) else node.remaining - candidate.plies

cdef inline uint32_t merge_bit(const Child* child) noexcept nogil:
    return 1U << child.index if child.index < 32 else 0

cdef inline bint is_merged(const Node* node, const Child* child) noexcept nogil:
    return node.merged & merge_bit(child) or child.result.number[node.aim ^ 1] >= INFLATED


cdef inline void compute_numbers(Node* node) noexcept nogil:
    """Finds the most-proving child, and the numbers of an open node."""
    cdef int i, aim = node.aim
    cdef uint32_t least = INFINITE_NUMBER, second = INFINITE_NUMBER, summed = 0, greatest = 0, number
    cdef Child* child
    for i in range(node.open):
        child = &node.children[i]
        number = child.result.number[aim]
        second = min(second, max(least, number))
        if number < least:
            least, node.best = number, child
        number = child.result.number[aim ^ 1]
        if is_merged(node, child):
            greatest = max(greatest, number)
        else:
            summed += number
    node.second = second
    node.result.number[aim] = least
    node.result.number[aim ^ 1] = min(summed + greatest, INFINITE_NUMBER - 1)
    node.others = summed if is_merged(node, node.best) else summed + greatest - node.best.result.number[aim ^ 1]


cdef inline Result one_ply_earlier(const Node* node, const Board* board, const Child* child) noexcept nogil:
    """A solved child's result, in its parent's terms."""
    cdef const Candidate* candidate = &node.candidates[child.index]
    cdef Result after = child.result
    if lowers_order(node, candidate):
        after.plies = FOREVER if after.number[PROOF] else 0
    if after.plies != FOREVER:
        after.plies = max(0, after.plies + candidate.plies)
    if node.aim == PROOF and not candidate.futile:
        after.hand = hand_before_check(board, candidate.move, after.hand)
    else:
        after.hand = least_of_each(after.hand, both_hands(board))
    # Beside a threat any piece may be dropped anywhere, so all of the hand matters.
    if after.cycle != NO_CYCLE or node.threats != CHECKS_ONLY:
        after.hand = node.hand
    # A cycle that closes here is there on every path.
    if after.cycle >= node.ply:
        after.cycle = NO_CYCLE
    return after


cdef inline void begin_losses(Node* node, const Board* board) noexcept nogil:
    node.losses = disproven(both_hands(board), FOREVER, NO_CYCLE) if node.aim == PROOF else proven(0, 0)


cdef inline void add_loss(Node* node, Result loss) noexcept nogil:
    cdef Result* losses = &node.losses
    losses.cycle = min(losses.cycle, loss.cycle)
    if node.aim == DISPROOF:
        losses.hand, losses.plies = most_of_each(losses.hand, loss.hand), max(losses.plies, loss.plies)
    else:
        losses.hand, losses.plies = least_of_each(losses.hand, loss.hand), min(losses.plies, loss.plies)
        losses.pawn_barred |= loss.pawn_barred


cdef inline void lose(Node* node, const Board* board) noexcept nogil:
    """Every move has lost."""
    node.result = node.losses
    if node.threats != CHECKS_ONLY:
        node.result.hand = node.hand
    elif node.aim == DISPROOF:
        node.result.hand = most_of_each(node.losses.hand, untried_interpositions(board))
    else:
        node.result.hand = least_of_each(node.losses.hand, without_untried_drops(board))
        node.result.pawn_barred |= is_pawn_drop_barred(board)
