# NNUE's feature transformer, the first layer. Its output, the accumulator, is the sum of the weights of the active
# features. There is one for each perspective of each position on a thread's path.
#
# An accumulator is updated incrementally from the one before it, and only when a score is needed. When the king
# changes its bucket it is refreshed instead, from the refresh cache (also called Finny tables).

from libc.stdint cimport int16_t, uint8_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc
from libc.string cimport memcpy, memset

from cython_ext.board cimport Board, State, key_of
from cython_ext.evaluator cimport PATH_SLOTS, slot_of
from cython_ext.intrinsics cimport trailing_zeros
from cython_ext.nnue.features cimport KODACHI_FEATURES, NO_FEATURE, KingBucket, king_buckets, king_relative_feature
from cython_ext.nnue.kernels cimport Kernels, available_kernels
from cython_ext.pieces cimport (
    GOLD, KING, PASS, PAWN, PROMOTED, SQUARES, Hand, dropped_kind, hand_count, hand_kind, is_drop, is_promotion,
    origin_of, piece_of, side_of, target_of,
)

cdef enum:
    MAX_INCREMENTAL_PLIES = 8
    MAX_CHANGES = 88

cdef struct FeatureTransformer:
    const Kernels* kernels
    const KingBucket* lenses[2]  # the king buckets: [perspective][square of its king]
    int width
    bint counts_absent_pieces  # YaneuraOu counts feature 0 once for each piece that is not in the game
    bint has_near_inputs  # king-relative features
    int16_t* biases
    int16_t* weights  # a row for each feature, and then one of zeros

cdef struct RefreshEntry:  # the last position that was refreshed in a bucket: a nearer start than the empty board
    bint taken
    int absent
    Hand hands[2]
    uint8_t piece_on[88]

cdef struct AccumulatorStack:
    uint64_t keys[PATH_SLOTS][2]
    RefreshEntry snapshots[SQUARES][2]  # the refresh cache: [bucket][perspective]
    int16_t* sums  # [PATH_SLOTS + SQUARES][perspective][width]: the path's, and then the refresh cache's

cdef struct FeatureChanges:
    int adds
    int removes
    const int16_t* added[MAX_CHANGES]
    const int16_t* removed[MAX_CHANGES]


cdef inline int set_up_transformer(
    FeatureTransformer* layer, int features, int width, int16_t* memory, str kernels
) except -1:
    """`memory` holds the biases, and then the weights. Without a name, the kernels are the fastest."""
    cdef const Kernels* sets[4]
    cdef int i, count = available_kernels(sets)
    layer.kernels = sets[<int>([sets[i].name.decode() for i in range(count)].index(kernels) if kernels else 0)]
    layer.lenses[0], layer.lenses[1] = &king_buckets[features][0][0], &king_buckets[features][1][0]
    layer.width, layer.biases, layer.weights = width, memory, memory + width
    return 0


cdef inline void* allocate_accumulators(const FeatureTransformer* layer, AccumulatorStack* stack) except NULL:
    """Returns what to free."""
    cdef void* memory = calloc((PATH_SLOTS + SQUARES) * 4 * layer.width + 64, 1)
    if not memory:
        raise MemoryError("no memory for an evaluator")
    stack.sums = <int16_t*>((<uintptr_t>memory + 63) // 64 * 64)
    return memory


cdef inline int16_t* accumulator_at(
    const FeatureTransformer* layer, AccumulatorStack* stack, int slot, int perspective
) noexcept nogil:
    return stack.sums + (2 * slot + perspective) * layer.width


cdef inline const int16_t* weight_row(
    const FeatureTransformer* layer, const KingBucket* bucket, int number
) noexcept nogil:
    return layer.weights + <size_t>(bucket.offset + number) * layer.width


cdef inline const KingBucket* bucket_of(const FeatureTransformer* layer, int perspective, int king) noexcept nogil:
    return &layer.lenses[perspective][king]


cdef inline void change_run(
    FeatureChanges* changes, const int16_t* rows, int stride, int before, int after
) noexcept nogil:
    """Of a run of features, the first `before` were active, and now the first `after` are."""
    cdef int i
    for i in range(before, after):
        changes.added[changes.adds] = rows + i * stride
        changes.adds += 1
    for i in range(after, before):
        changes.removed[changes.removes] = rows + i * stride
        changes.removes += 1


cdef inline void find_changes(
    const FeatureTransformer* layer, const KingBucket* bucket, const RefreshEntry* old, const RefreshEntry* new,
    FeatureChanges* changes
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
            number = bucket.numbering.on_board[old.piece_on[square]][square]
            changes.removed[changes.removes] = weight_row(layer, bucket, max(number, 0))
            changes.removes += number != NO_FEATURE
            number = bucket.numbering.on_board[new.piece_on[square]][square]
            changes.added[changes.adds] = weight_row(layer, bucket, max(number, 0))
            changes.adds += number != NO_FEATURE
            if layer.has_near_inputs:
                number = king_relative_feature(bucket, old.piece_on[square], square)
                changes.removed[changes.removes] = weight_row(layer, bucket, number)
                changes.removes += number != KODACHI_FEATURES
                number = king_relative_feature(bucket, new.piece_on[square], square)
                changes.added[changes.adds] = weight_row(layer, bucket, number)
                changes.adds += number != KODACHI_FEATURES
    for side in range(2):
        if old.hands[side] != new.hands[side]:
            for kind in range(PAWN, GOLD + 1):
                change_run(
                    changes, weight_row(layer, bucket, bucket.numbering.in_hand[side][kind]), layer.width,
                    hand_count(old.hands[side], kind), hand_count(new.hands[side], kind),
                )
    change_run(changes, weight_row(layer, bucket, 0), 0, old.absent, new.absent)


cdef inline void refresh_accumulator(
    const FeatureTransformer* layer, AccumulatorStack* stack, const Board* board, const KingBucket* bucket,
    int perspective
) noexcept nogil:
    """Bring the bucket's cache entry up to the board, and copy its accumulator to the path."""
    cdef RefreshEntry* old = &stack.snapshots[bucket.number][perspective]
    cdef int16_t* sums = accumulator_at(layer, stack, PATH_SLOTS + bucket.number, perspective)
    cdef RefreshEntry new
    cdef FeatureChanges changes
    if not old.taken:
        memcpy(sums, layer.biases, 2 * layer.width)
    memset(&new, 0, sizeof(new))
    memcpy(new.piece_on, board.piece_on, SQUARES)
    new.taken, new.hands[0], new.hands[1] = True, board.hands[0], board.hands[1]
    new.absent = board.absent_pieces if layer.counts_absent_pieces else 0
    find_changes(layer, bucket, old, &new, &changes)
    layer.kernels.apply(sums, layer.width, changes.added, changes.adds, changes.removed, changes.removes)
    old[0] = new
    memcpy(accumulator_at(layer, stack, slot_of(board, board.now), perspective), sums, 2 * layer.width)


cdef inline int absolute_rows_of_move(
    const FeatureTransformer* layer, const KingBucket* bucket, const State* state, const int16_t** rows
) noexcept nogil:
    """Write the pairs of rows that the move which led to `state` adds and takes away. Returns how many."""
    if state.move == PASS:
        return 0
    cdef int piece = state.moved, target = target_of(state.move), pairs = 0, kind, number
    cdef const int16_t* in_hand = bucket.numbering.in_hand[side_of(piece)]
    if bucket.numbering.on_board[piece][target] != NO_FEATURE:
        if is_drop(state.move):
            kind = dropped_kind(state.move)
            number = in_hand[kind] + hand_count(state[-1].hand, kind) - 1
        else:
            number = bucket.numbering.on_board[piece - PROMOTED * is_promotion(state.move)][origin_of(state.move)]
        rows[0] = weight_row(layer, bucket, bucket.numbering.on_board[piece][target])
        rows[1] = weight_row(layer, bucket, number)
        pairs = 1
    if state.captured:
        kind = hand_kind(state.captured)
        rows[2 * pairs] = weight_row(layer, bucket, in_hand[kind] + hand_count(state[-1].hand, kind))
        rows[2 * pairs + 1] = weight_row(layer, bucket, bucket.numbering.on_board[state.captured][target])
        pairs += 1
    return pairs


cdef inline int king_relative_rows_of_move(
    const FeatureTransformer* layer, const KingBucket* bucket, const State* state, const int16_t** rows
) noexcept nogil:
    """The same for the king-relative features. The row of zeros stands in where there is none."""
    cdef int target = target_of(state.move), before = state.moved - PROMOTED * is_promotion(state.move)
    rows[0] = weight_row(layer, bucket, king_relative_feature(bucket, state.moved, target))
    rows[1] = rows[2] = weight_row(layer, bucket, KODACHI_FEATURES)
    if not is_drop(state.move):
        rows[1] = weight_row(layer, bucket, king_relative_feature(bucket, before, origin_of(state.move)))
    rows[3] = weight_row(layer, bucket, king_relative_feature(bucket, state.captured, target))
    return 2 if state.captured else 1


cdef inline bint changes_bucket(
    const FeatureTransformer* layer, const State* state, const KingBucket* bucket, int perspective
) noexcept nogil:
    return (
        state.moved == piece_of(perspective, KING)
        and bucket_of(layer, perspective, origin_of(state.move)).number != bucket.number
    )


cdef inline const int16_t* update_accumulator(
    const FeatureTransformer* layer, AccumulatorStack* stack, const Board* board, int perspective
) noexcept nogil:
    """The board's accumulator: go back to a position that has one, and update incrementally from there."""
    cdef const KingBucket* bucket = bucket_of(layer, perspective, board.king[perspective])
    cdef const State* state = board.now
    cdef const int16_t* rows[8]
    cdef int pairs
    while stack.keys[slot_of(board, state)][perspective] != key_of(state):
        if (
            not state.move
            or changes_bucket(layer, state, bucket, perspective)
            or board.now - state == MAX_INCREMENTAL_PLIES
        ):
            refresh_accumulator(layer, stack, board, bucket, perspective)
            state = board.now
            stack.keys[slot_of(board, state)][perspective] = key_of(state)
        else:
            state -= 1
    while state != board.now:
        state += 1
        pairs = absolute_rows_of_move(layer, bucket, state, rows)
        if layer.has_near_inputs and pairs:
            pairs += king_relative_rows_of_move(layer, bucket, state, &rows[2 * pairs])
        layer.kernels.step(
            accumulator_at(layer, stack, slot_of(board, state), perspective),
            accumulator_at(layer, stack, slot_of(board, state - 1), perspective),
            layer.width, rows, pairs,
        )
        stack.keys[slot_of(board, state)][perspective] = key_of(state)
    return accumulator_at(layer, stack, slot_of(board, state), perspective)
