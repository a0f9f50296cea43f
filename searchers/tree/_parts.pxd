# A Mix, as the hot loop reads it. The numbers follow the order of the choices in mix.py.

cdef enum Leaf:
    PLAYOUT
    CUT_PLAYOUT
    RULE_PLAYOUT
    EVALUATE
    QUIESCENCE
    ALPHABETA
    NETWORK
    LEAF_HOOK

cdef enum Expansion:
    ONE_CHILD
    ALL_CHILDREN
    DELAYED
    NEVER

cdef enum Exploration:
    UCB1
    GREEDY
    FADING
    ANNEALED
    PUCT
    EVEN
    DEEPENING

cdef struct Parts:
    Leaf leaf
    Expansion expansion
    Exploration exploration
    bint depth_first
    int playout_depth
    int leaf_depth
    int expand_after  # visits to an edge before its node is made
    float minimax_share  # 0 backs up the mean, and 1 the minimax value
    double c
    float margin
    float policy_cutoff  # the Mix's `neglect`, or 0 for none
    float temperature


cdef inline bint has_random_leaf(const Parts* parts) noexcept nogil:
    return parts.leaf == PLAYOUT or parts.leaf == CUT_PLAYOUT
