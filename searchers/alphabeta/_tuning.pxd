# The search's constants. Margins are in score units, where a pawn is 100 and capturing one swings 200.
#
# `kodachi tune` tunes those with a step, `+-`, by playing a value that much higher against one lower.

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
    IIR_DEPTH = 3  # from here, a node without a TT move is searched a ply less

    LMP_BASE = 10  # +-3.5
    LMP_GROWTH = 18  # +-12, in sixteenths
    POLICY_PRUNING_BASE = 60  # +-18
    POLICY_PRUNING_PER_DEPTH = 12  # +-7
    FUTILITY_DEPTH = 9
    FUTILITY_BASE = 103  # +-60
    FUTILITY_PER_DEPTH = 160  # +-45
    NODE_FUTILITY_BASE = 77  # +-70
    NODE_FUTILITY_PER_DEPTH = 169  # +-50
    HISTORY_PRUNING_PER_DEPTH = 9257  # +-3000
    SEE_QUIET_BASE = 229  # +-130
    SEE_QUIET_PER_DEPTH_SQUARED = 59  # +-22
    SEE_CAPTURE_PER_DEPTH = 240  # +-110
    SEE_CHECK_PER_DEPTH = 282  # +-110

    SINGULAR_DEPTH = 7
    SINGULAR_MARGIN_PER_DEPTH = 2
    DOUBLE_EXTENSION_MARGIN = 55

    QUIESCENCE_FUTILITY = 214  # +-120
    QUIESCENCE_SEE_MARGIN = 100
    QUIESCENCE_MOVES = 2
    QUIESCENCE_FREE_PLIES = 6  # after these, only recaptures

# Late move reductions, in 1024ths of a ply.
cdef enum:
    PLY = 1024
    LMR_BASE = 121  # +-500
    LMR_PER_LOG_PRODUCT = 549  # +-120
    LMR_PER_POLICY_GAP = 25  # +-12
    LMR_CUT_NODE = 978  # +-700
    LMR_NOT_IMPROVING = 710  # +-500
    LMR_TT_CAPTURE = 820  # +-700
    LMR_LESS_ON_PV = 1534  # +-700
    LMR_LESS_FOR_CHECK = 1350  # +-700
    LMR_LESS_FOR_CAPTURE = 715  # +-800
    LMR_LESS_IN_CHECK = 469  # +-800
    LMR_LESS_PER_HISTORY = 129  # +-55, for 1024 of it
    LMR_LESS_AT_ROOT = 1300  # +-800
    LMR_ROOT_PER_POLICY_GAP = 21  # +-12

# Move ordering and the histories. A share or a weight is in sixteenths.
cdef enum:
    HISTORY_LIMIT = 16384
    BONUS_PER_DEPTH = 376  # +-140
    MALUS_PER_DEPTH = 347  # +-110
    BONUS_OFFSET = 100
    BONUS_LIMIT = 2500
    COUNTERMOVE_WEIGHT = 15  # +-7
    FOLLOW_UP_WEIGHT = 4  # +-6
    TT_CUTOFF_BONUS_SHARE = 14  # +-9
    FAIL_LOW_BONUS_SHARE = 14  # +-9
    REFUTED_MALUS_SHARE = 6  # +-8
    EVAL_CHANGE_OFFSET = 100
    EVAL_CHANGE_LIMIT = 300
    EVAL_CHANGE_SHARE = 28  # +-34
    SCORE_PER_LOGIT = 397  # +-110
    CHECK_BONUS = 1808  # +-4000
    SAFE_CHECK_BONUS = 10000
    GOOD_CAPTURE_SEE_MARGIN = 283  # +-200

# Correction history. Weights are in 1024ths.
cdef enum:
    CORRECTION_LIMIT = 8192
    CORRECTION_RATE = 15  # +-7, in sixteenths
    HANDS_WEIGHT = 16  # +-14
    KINGS_WEIGHT = 17  # +-14
    GENERALS_WEIGHT = 17  # +-14
    LAST_MOVES_WEIGHT = 20  # +-14
