# The search's constants. Margins are in score units, where a pawn is 100 and capturing one swings 200.
#
# `kodachi tune` tunes those with a step, `+-`, by playing a value that much higher against one lower.

# The margins suit our own network. An nn.bin's scores run higher, so the search takes a share of them, in 256ths.
cdef enum:
    WHOLE_SHARE = 256
    NN_BIN_SHARE = 146

cdef enum:
    ASPIRATION_DEPTH = 4
    ASPIRATION_WINDOW = 57  # +-18

    RAZORING_BASE = 288  # +-200
    RAZORING_PER_DEPTH_SQUARED = 222  # +-90
    REVERSE_FUTILITY_DEPTH = 10
    REVERSE_FUTILITY_BASE = 185  # +-70
    REVERSE_FUTILITY_PER_LOG_DEPTH = 115  # +-70
    REVERSE_FUTILITY_PER_DEPTH = 32  # +-15
    REVERSE_FUTILITY_WHEN_IMPROVING = 70  # +-45
    REVERSE_FUTILITY_PER_LOG_LAST_MOVE_COUNT = 25  # +-30
    REVERSE_FUTILITY_PIECES = 14  # added to those in hand, for a factor in 21sts
    NULL_MOVE_DEPTH = 3
    NULL_MOVE_MARGIN = -45  # +-70
    NULL_MOVE_REDUCTION = 4  # +-1
    NULL_MOVE_SURPLUS_PER_PLY = 250
    PROBCUT_DEPTH = 5
    PROBCUT_MARGIN = 157  # +-70
    IIR_DEPTH = 3  # from here, a node without a TT move is searched a ply less

    FUTILITY_DEPTH = 9
    NODE_FUTILITY_BASE = 110  # +-100
    NODE_FUTILITY_PER_DEPTH = 200  # +-50

    SINGULAR_DEPTH = 7
    SINGULAR_MARGIN_PER_DEPTH = 3
    DOUBLE_EXTENSION_MARGIN = 20  # +-20
    TRIPLE_EXTENSION_MARGIN = 100  # +-50

    DEEPER_MARGIN = 40  # +-25
    DEEPER_MARGIN_PER_DEPTH = 2
    SHALLOWER_MARGIN = 9

    QUIESCENCE_FUTILITY = 214  # +-120
    QUIESCENCE_SEE_MARGIN = 100
    QUIESCENCE_MOVES = 2
    QUIESCENCE_FREE_PLIES = 6  # after these, only recaptures

# The log odds against a move, in hundredths. Histories count in 8192s, a victim in 1024s, and a lead in hundreds.
cdef enum:
    ODDS_BASE = 119
    ODDS_IN_CHECK = 60  # +-130
    ODDS_AFTER_FAIL_LOW = 55  # +-70
    ODDS_LESS_AT_CUT_NODE = 25  # +-60
    ODDS_LESS_PER_LOG_LAST_MOVE_COUNT = 25  # +-30
    ODDS_LESS_PER_LEAD = 26
    ODDS_PER_LOG_MOVE_COUNT = 50
    ODDS_LESS_FOR_CHECK = 95  # +-80
    ODDS_OF_CAPTURE = 35  # +-100
    ODDS_LESS_PER_VICTIM = 64
    ODDS_LESS_FOR_RECAPTURE = 58
    ODDS_LESS_PER_CAPTURE_HISTORY = 106
    ODDS_LESS_PER_HISTORY = 92  # +-30
    ODDS_OF_FUTILE_QUIET = 200  # +-70
    ODDS_OF_FUTILE_CAPTURE = 90
    ODDS_OF_FUTILE_CHECK = 76
    ODDS_PER_POLICY_GAP = 64
    ODDS_LESS_PER_MAX_LOGIT = 28
    ODDS_WITHOUT_POLICY = 100  # +-130
    ODDS_OF_LOSS = 40  # +-50
    ODDS_OF_HEAVY_LOSS = 80
    HEAVY_LOSS = 650

    PRUNING_ODDS_BASE = 260  # +-100
    PRUNING_ODDS_PER_LOG_DEPTH = 130  # +-70
    PRUNING_ODDS_PER_DEPTH = 18  # +-20
    PRUNING_ODDS_ON_PV = 80  # +-100
    LMP_MARGIN = 60  # +-60

# Late move reductions, in 1024ths of a ply.
cdef enum:
    PLY = 1024
    LMR_BASE = 450  # +-800
    LMR_PER_ODDS = 120  # for 100 of them
    LMR_PER_ODDS_AND_LOG_DEPTH = 330  # +-140
    LMR_CUT_NODE = 600  # +-900
    LMR_ALL_NODE = 800  # +-800
    LMR_ALL_NODE_DEPTH = 5
    LMR_TT_CAPTURE = 600  # +-700
    LMR_LESS_ON_PV = 1550  # +-900
    LMR_LESS_FOR_CHECK = 300  # +-900
    LMR_LESS_IN_CHECK = 300  # +-800
    LMR_LESS_AT_ROOT = 1179  # +-800
    LMR_ROOT_PER_LOG_PRODUCT = 370  # +-120
    LMR_ROOT_PER_POLICY_GAP = 13  # +-12

# Move ordering and the histories. A share or a weight is in sixteenths.
cdef enum:
    HISTORY_LIMIT = 16384
    BONUS_PER_DEPTH = 280  # +-140
    MALUS_PER_DEPTH = 260  # +-110
    BONUS_OFFSET = 100
    BONUS_LIMIT = 1950
    COUNTERMOVE_WEIGHT = 15  # +-7
    FOLLOW_UP_WEIGHT = 11  # +-6
    TT_CUTOFF_BONUS_SHARE = 14  # +-9
    FAIL_LOW_BONUS_SHARE = 14  # +-9
    FAIL_LOW_LATE_MOVE = 5  # from this place in its order, a move gets that bonus at any kind of node
    REFUTED_MALUS_SHARE = 6  # +-8
    EVAL_CHANGE_OFFSET = 100
    EVAL_CHANGE_LIMIT = 300
    EVAL_CHANGE_SHARE = 28  # +-34
    SCORE_PER_LOGIT = 280  # +-110
    CHECK_BONUS = 3000  # +-4000
    SAFE_CHECK_BONUS = 10000
    CAPTURE_HISTORY_WEIGHT = 26  # +-18
    RECAPTURE_BONUS = 5500  # +-7000
    GOOD_CAPTURE_SEE_MARGIN = 283  # +-200

# Correction history. Weights are in 1024ths.
cdef enum:
    CORRECTION_LIMIT = 8192
    CORRECTION_RATE = 15  # +-7, in sixteenths
    HANDS_WEIGHT = 16  # +-14
    KINGS_WEIGHT = 17  # +-14
    GENERALS_WEIGHT = 17  # +-14
    LAST_MOVES_WEIGHT = 20  # +-14
