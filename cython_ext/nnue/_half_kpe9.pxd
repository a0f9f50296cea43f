# HalfKPE9: each feature of HalfKP comes in nine kinds, by whether each side attacks its square never, once or more.
#
# A move changes the attacks on other pieces too. So an accumulator is not updated by the move: it is made from the
# last one for the same king, by what differs.

from libc.stdint cimport int16_t
from libc.string cimport memcpy, memset

from cython_ext.attack_map cimport AttackMap, add
from cython_ext.bitboard cimport Bitboard, attacks, bit, has, pop_first
from cython_ext.board cimport Board
from cython_ext.evaluator cimport PATH_SLOTS
from cython_ext.nnue._feature_transformer cimport (
    AccumulatorStack, FeatureChanges, FeatureTransformer, RefreshEntry, accumulator_at, bucket_of, find_changes,
    weight_row,
)
from cython_ext.nnue.features cimport BONA_PIECES, KingBucket
from cython_ext.pieces cimport SQUARES, side_of

cdef struct AttackCounts:
    AttackMap side[2]

cdef struct BoardFeatures:  # beside each entry of the refresh cache, which here holds only the hands
    int on_square[SQUARES]  # 0 for none


cdef inline void count_attacks(const Board* board, AttackCounts* counts) noexcept nogil:
    cdef Bitboard pieces = board.occupied
    cdef int square
    memset(counts, 0, sizeof(AttackCounts))
    while pieces:
        square = pop_first(&pieces)
        add(&counts.side[side_of(board.piece_on[square])], attacks(board.piece_on[square], square, board.occupied))


cdef inline void find_board_features(
    const Board* board, const AttackCounts* counts, const KingBucket* bucket, int us, BoardFeatures* features
) noexcept nogil:
    cdef Bitboard pieces = board.occupied & ~bit(board.king[0]) & ~bit(board.king[1])
    cdef int square, ours, theirs
    memset(features, 0, sizeof(BoardFeatures))
    while pieces:
        square = pop_first(&pieces)
        ours = has(counts.side[us].once, square) + has(counts.side[us].twice, square)
        theirs = has(counts.side[us ^ 1].once, square) + has(counts.side[us ^ 1].twice, square)
        features.on_square[square] = (
            bucket.numbering.on_board[board.piece_on[square]][square] + (3 * ours + theirs) * SQUARES * BONA_PIECES
        )


cdef inline const int16_t* accumulator_with_attacks(
    const FeatureTransformer* layer, AccumulatorStack* stack, BoardFeatures* cache, const Board* board,
    const AttackCounts* counts, int perspective
) noexcept nogil:
    """`cache` is laid out as the refresh cache is."""
    cdef const KingBucket* bucket = bucket_of(layer, perspective, board.king[perspective])
    cdef int16_t* sums = accumulator_at(layer, stack, PATH_SLOTS + bucket.number, perspective)
    cdef RefreshEntry* old_hands = &stack.snapshots[bucket.number][perspective]
    cdef RefreshEntry new_hands = old_hands[0]
    cdef BoardFeatures* old = &cache[2 * bucket.number + perspective]
    cdef BoardFeatures new
    cdef FeatureChanges changes
    cdef int square
    if not old_hands.taken:
        memcpy(sums, layer.biases, 2 * layer.width)
    new_hands.taken, new_hands.absent = True, board.absent_pieces
    new_hands.hands[0], new_hands.hands[1] = board.hands[0], board.hands[1]
    find_changes(layer, bucket, old_hands, &new_hands, &changes)
    find_board_features(board, counts, bucket, perspective, &new)
    for square in range(SQUARES):
        if old.on_square[square] != new.on_square[square]:
            changes.removed[changes.removes] = weight_row(layer, bucket, old.on_square[square])
            changes.removes += old.on_square[square] != 0
            changes.added[changes.adds] = weight_row(layer, bucket, new.on_square[square])
            changes.adds += new.on_square[square] != 0
    layer.kernels.apply(sums, layer.width, changes.added, changes.adds, changes.removed, changes.removes)
    old_hands[0], old[0] = new_hands, new
    return sums
