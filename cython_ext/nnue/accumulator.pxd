# The first layer's sums, for each view of each position on a thread's path.

from libc.stdint cimport int16_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from cython_ext.board cimport Board, State, key_of
from cython_ext.evaluator cimport PATH_SLOTS, slot_of
from cython_ext.intrinsics cimport trailing_zeros
from cython_ext.nnue.inputs cimport KODACHI_INPUTS, NO_INPUT, Lens, near_input
from cython_ext.nnue.kernels cimport Kernels
from cython_ext.pieces cimport (
    GOLD, KING, PASS, PAWN, PROMOTED, SQUARES, Hand, dropped_kind, hand_count, hand_kind, is_drop, is_promotion,
    origin_of, piece_of, side_of, target_of,
)

cdef enum:
    MAX_CATCH_UP = 8
    MAX_CHANGES = 88

cdef struct FirstLayer:
    const Kernels* kernels
    const Lens* lenses[2]  # [view][square of its king]
    int width
    bint counts_absent_pieces  # YaneuraOu switches on input 0 once for each piece that is not in the game
    bint has_near_inputs
    int16_t* biases
    int16_t* weights  # a row for each input, and then one of zeros

cdef struct Snapshot:  # the last position seen through a lens: a start nearer than the empty board
    bint taken
    int absent
    Hand hands[2]
    uint8_t piece_on[88]

cdef struct Accumulators:
    uint64_t keys[PATH_SLOTS][2]
    Snapshot snapshots[SQUARES][2]
    int16_t* sums  # [PATH_SLOTS + SQUARES][view][width]: the path's, and then the snapshots'

cdef struct Changes:
    int adds
    int removes
    const int16_t* added[MAX_CHANGES]
    const int16_t* removed[MAX_CHANGES]


cdef inline int16_t* sums_at(const FirstLayer* layer, Accumulators* kept, int slot, int view) noexcept nogil:
    return kept.sums + (2 * slot + view) * layer.width


cdef inline const int16_t* row(const FirstLayer* layer, const Lens* lens, int number) noexcept nogil:
    return layer.weights + <size_t>(lens.offset + number) * layer.width


cdef inline void change_run(Changes* changes, const int16_t* rows, int stride, int before, int after) noexcept nogil:
    """Of a run of inputs, the first `before` were on, and now the first `after` are."""
    cdef int i
    for i in range(before, after):
        changes.added[changes.adds] = rows + i * stride
        changes.adds += 1
    for i in range(after, before):
        changes.removed[changes.removes] = rows + i * stride
        changes.removes += 1


cdef inline void compare(
    const FirstLayer* layer, const Lens* lens, const Snapshot* old, const Snapshot* new, Changes* changes
) noexcept nogil:
    cdef int word, square, side, kind, number
    cdef uint64_t before, after, different
    changes.adds = changes.removes = 0
    for word in range(0, 88, 8):
        memcpy(&before, &old.piece_on[word], 8)
        memcpy(&after, &new.piece_on[word], 8)
        different = ((before ^ after) + 0x7F7F7F7F7F7F7F7FULL) & 0x8080808080808080ULL
        while different:
            square = word + trailing_zeros(different) // 8
            different &= different - 1
            number = lens.numbering.on_board[old.piece_on[square]][square]
            changes.removed[changes.removes] = row(layer, lens, max(number, 0))
            changes.removes += number != NO_INPUT
            number = lens.numbering.on_board[new.piece_on[square]][square]
            changes.added[changes.adds] = row(layer, lens, max(number, 0))
            changes.adds += number != NO_INPUT
            if layer.has_near_inputs:
                number = near_input(lens, old.piece_on[square], square)
                changes.removed[changes.removes] = row(layer, lens, number)
                changes.removes += number != KODACHI_INPUTS
                number = near_input(lens, new.piece_on[square], square)
                changes.added[changes.adds] = row(layer, lens, number)
                changes.adds += number != KODACHI_INPUTS
    for side in range(2):
        if old.hands[side] != new.hands[side]:
            for kind in range(PAWN, GOLD + 1):
                change_run(
                    changes, row(layer, lens, lens.numbering.in_hand[side][kind]), layer.width,
                    hand_count(old.hands[side], kind), hand_count(new.hands[side], kind),
                )
    change_run(changes, row(layer, lens, 0), 0, old.absent, new.absent)


cdef inline void refresh(
    const FirstLayer* layer, Accumulators* kept, const Board* board, const Lens* lens, int view
) noexcept nogil:
    """Bring the lens's snapshot up to the board, and copy its sums to the path."""
    cdef Snapshot* old = &kept.snapshots[lens.number][view]
    cdef int16_t* sums = sums_at(layer, kept, PATH_SLOTS + lens.number, view)
    cdef Snapshot new
    cdef Changes changes
    if not old.taken:
        memcpy(sums, layer.biases, 2 * layer.width)
    memset(&new, 0, sizeof(new))
    memcpy(new.piece_on, board.piece_on, SQUARES)
    new.taken, new.hands[0], new.hands[1] = True, board.hands[0], board.hands[1]
    new.absent = board.absent_pieces if layer.counts_absent_pieces else 0
    compare(layer, lens, old, &new, &changes)
    layer.kernels.apply(sums, layer.width, changes.added, changes.adds, changes.removed, changes.removes)
    old[0] = new
    memcpy(sums_at(layer, kept, slot_of(board, board.now), view), sums, 2 * layer.width)


cdef inline int rows_of_move(
    const FirstLayer* layer, const Lens* lens, const State* state, const int16_t** rows
) noexcept nogil:
    """Write the pairs of rows that the move which led to `state` adds and takes away. Returns how many."""
    if state.move == PASS:
        return 0
    cdef int piece = state.moved, target = target_of(state.move), pairs = 0, kind, number
    cdef const int16_t* in_hand = lens.numbering.in_hand[side_of(piece)]
    if lens.numbering.on_board[piece][target] != NO_INPUT:
        if is_drop(state.move):
            kind = dropped_kind(state.move)
            number = in_hand[kind] + hand_count(state[-1].hand, kind) - 1
        else:
            number = lens.numbering.on_board[piece - PROMOTED * is_promotion(state.move)][origin_of(state.move)]
        rows[0], rows[1] = row(layer, lens, lens.numbering.on_board[piece][target]), row(layer, lens, number)
        pairs = 1
    if state.captured:
        kind = hand_kind(state.captured)
        rows[2 * pairs] = row(layer, lens, in_hand[kind] + hand_count(state[-1].hand, kind))
        rows[2 * pairs + 1] = row(layer, lens, lens.numbering.on_board[state.captured][target])
        pairs += 1
    return pairs


cdef inline int near_rows_of_move(
    const FirstLayer* layer, const Lens* lens, const State* state, const int16_t** rows
) noexcept nogil:
    """The same for the second inputs. The row of zeros stands in where there is none."""
    cdef int target = target_of(state.move), before = state.moved - PROMOTED * is_promotion(state.move)
    rows[0] = row(layer, lens, near_input(lens, state.moved, target))
    rows[1] = rows[2] = row(layer, lens, KODACHI_INPUTS)
    if not is_drop(state.move):
        rows[1] = row(layer, lens, near_input(lens, before, origin_of(state.move)))
    rows[3] = row(layer, lens, near_input(lens, state.captured, target))
    return 2 if state.captured else 1


cdef inline bint changes_lens(const FirstLayer* layer, const State* state, const Lens* lens, int view) noexcept nogil:
    return state.moved == piece_of(view, KING) and layer.lenses[view][origin_of(state.move)].number != lens.number


cdef inline const int16_t* catch_up(
    const FirstLayer* layer, Accumulators* kept, const Board* board, int view
) noexcept nogil:
    """The board's sums in one view: go back to a position whose sums are known, and step forward from there."""
    cdef const Lens* lens = &layer.lenses[view][board.king[view]]
    cdef const State* state = board.now
    cdef const int16_t* rows[8]
    cdef int pairs
    while kept.keys[slot_of(board, state)][view] != key_of(state):
        if not state.move or changes_lens(layer, state, lens, view) or board.now - state == MAX_CATCH_UP:
            refresh(layer, kept, board, lens, view)
            state = board.now
            kept.keys[slot_of(board, state)][view] = key_of(state)
        else:
            state -= 1
    while state != board.now:
        state += 1
        pairs = rows_of_move(layer, lens, state, rows)
        if layer.has_near_inputs and pairs:
            pairs += near_rows_of_move(layer, lens, state, &rows[2 * pairs])
        layer.kernels.step(
            sums_at(layer, kept, slot_of(board, state), view), sums_at(layer, kept, slot_of(board, state - 1), view),
            layer.width, rows, pairs,
        )
        kept.keys[slot_of(board, state)][view] = key_of(state)
    return sums_at(layer, kept, slot_of(board, state), view)
