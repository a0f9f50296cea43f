# The search's constants. Margins are in score units, where a pawn is 100 and capturing one swings 200.
#
# `examples/tuning/tune.py` tunes those with a step, `+-`, by playing a value that much higher against one lower.

cdef enum:
    ASPIRATION_DEPTH = 4
    ASPIRATION_WINDOW = 57  # +-18

    RAZORING_BASE = 288  # +-200
    RAZORING_PER_DEPTH_SQUARED = 222  # +-90
    REVERSE_FUTILITY_DEPTH = 10
    REVERSE_FUTILITY_BASE = 43  # +-50
    REVERSE_FUTILITY_PER_DEPTH = 108  # +-30
    REVERSE_FUTILITY_WHEN_IMPROVING = 91  # +-45
    NULL_MOVE_DEPTH = 3
    NULL_MOVE_MARGIN = -13  # +-70
    NULL_MOVE_REDUCTION = 4  # +-1
    NULL_MOVE_SURPLUS_PER_PLY = 250
    PROBCUT_DEPTH = 5
    PROBCUT_MARGIN = 157  # +-70
    UNGUIDED_DEPTH = 3  # from here, a node without a table move is searched a ply less

    LATE_MOVE_BASE = 10  # +-3.5
    LATE_MOVE_GROWTH = 18  # +-12, in sixteenths
    SURPRISE_BASE = 60  # +-18
    SURPRISE_PER_DEPTH = 12  # +-7
    FUTILITY_DEPTH = 9
    FUTILITY_BASE = 103  # +-60
    FUTILITY_PER_DEPTH = 160  # +-45
    HOPELESS_BASE = 77  # +-70
    HOPELESS_PER_DEPTH = 169  # +-50
    HISTORY_PRUNING_PER_DEPTH = 9257  # +-3000
    QUIET_LOSS_BASE = 229  # +-130
    QUIET_LOSS_PER_DEPTH_SQUARED = 59  # +-22
    CAPTURE_LOSS_PER_DEPTH = 240  # +-110
    CHECK_LOSS_PER_DEPTH = 282  # +-110

    SINGULAR_DEPTH = 7
    SINGULAR_MARGIN_PER_DEPTH = 2
    DOUBLE_EXTENSION_MARGIN = 55

    QUIESCENCE_FUTILITY = 214  # +-120
    QUIESCENCE_LOSS = 100
    QUIESCENCE_MOVES = 2
    QUIESCENCE_FREE_PLIES = 6  # after these, only recaptures

# Reductions, in 1024ths of a ply.
cdef enum:
    PLY = 1024
    REDUCTION_BASE = 121  # +-500
    REDUCTION_PER_LOG_PRODUCT = 549  # +-120
    REDUCTION_PER_SURPRISE = 25  # +-12
    REDUCTION_AT_CUT_NODE = 978  # +-700
    REDUCTION_WHEN_WORSENING = 710  # +-500
    REDUCTION_AFTER_CAPTURE_IN_TABLE = 820  # +-700
    RELIEF_ON_PV = 1534  # +-700
    RELIEF_FOR_CHECK = 1350  # +-700
    RELIEF_FOR_CAPTURE = 715  # +-800
    RELIEF_IN_CHECK = 469  # +-800
    RELIEF_PER_HISTORY = 129  # +-55, for 1024 of it
    RELIEF_AT_ROOT = 1300  # +-800
    ROOT_REDUCTION_PER_SURPRISE = 21  # +-12

# The order of the moves. A share or a weight is in sixteenths.
cdef enum:
    HISTORY_LIMIT = 16384
    BONUS_PER_DEPTH = 376  # +-140
    MALUS_PER_DEPTH = 347  # +-110
    BONUS_OFFSET = 100
    BONUS_LIMIT = 2500
    REPLY_WEIGHT = 15  # +-7
    FOLLOW_UP_WEIGHT = 4  # +-6
    TABLE_HIT_SHARE = 14  # +-9
    SURVIVOR_SHARE = 14  # +-9
    REFUTED_SHARE = 6  # +-8
    SWING_OFFSET = 100
    SWING_LIMIT = 300
    SWING_SHARE = 28  # +-34
    MERIT_PER_LIKELIHOOD = 397  # +-110
    CHECK_BONUS = 1808  # +-4000
    SAFE_CHECK_BONUS = 10000
    GOOD_CAPTURE_LOSS = 283  # +-200

# The evaluation's expected error. Weights are in 1024ths.
cdef enum:
    CORRECTION_LIMIT = 8192
    CORRECTION_RATE = 15  # +-7, in sixteenths
    HANDS_WEIGHT = 16  # +-14
    KINGS_WEIGHT = 17  # +-14
    GENERALS_WEIGHT = 17  # +-14
    LAST_MOVES_WEIGHT = 20  # +-14
