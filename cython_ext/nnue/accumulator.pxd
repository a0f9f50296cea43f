# Aliases for plug-ins: the older names of what _feature_transformer.pxd declares. The accumulator's code is there.

from libc.stdint cimport int16_t

from cython_ext.board cimport Board, State
from cython_ext.nnue._feature_transformer cimport (  # no-cython-lint
    MAX_CHANGES, MAX_INCREMENTAL_PLIES as MAX_CATCH_UP, AccumulatorStack as Accumulators, FeatureChanges as Changes,
    FeatureTransformer as FirstLayer, RefreshEntry as Snapshot, absolute_rows_of_move, accumulator_at, change_run,
    changes_bucket, find_changes, king_relative_rows_of_move, refresh_accumulator, update_accumulator, weight_row,
)
from cython_ext.nnue.inputs cimport Lens


cdef inline int16_t* sums_at(const FirstLayer* layer, Accumulators* kept, int slot, int view) noexcept nogil:
    return accumulator_at(layer, kept, slot, view)

cdef inline const int16_t* row(const FirstLayer* layer, const Lens* lens, int number) noexcept nogil:
    return weight_row(layer, lens, number)

cdef inline void compare(
    const FirstLayer* layer, const Lens* lens, const Snapshot* old, const Snapshot* new, Changes* changes
) noexcept nogil:
    find_changes(layer, lens, old, new, changes)

cdef inline void refresh(
    const FirstLayer* layer, Accumulators* kept, const Board* board, const Lens* lens, int view
) noexcept nogil:
    refresh_accumulator(layer, kept, board, lens, view)

cdef inline int rows_of_move(
    const FirstLayer* layer, const Lens* lens, const State* state, const int16_t** rows
) noexcept nogil:
    return absolute_rows_of_move(layer, lens, state, rows)

cdef inline int near_rows_of_move(
    const FirstLayer* layer, const Lens* lens, const State* state, const int16_t** rows
) noexcept nogil:
    return king_relative_rows_of_move(layer, lens, state, rows)

cdef inline bint changes_lens(const FirstLayer* layer, const State* state, const Lens* lens, int view) noexcept nogil:
    return changes_bucket(layer, state, lens, view)

cdef inline const int16_t* catch_up(
    const FirstLayer* layer, Accumulators* kept, const Board* board, int view
) noexcept nogil:
    return update_accumulator(layer, kept, board, view)
