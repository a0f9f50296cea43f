# What is known of a position: its proof and disproof numbers (pn, dn), and a hand and a length once it is solved.

from libc.stdint cimport uint16_t, uint32_t

from cython_ext.pieces cimport Hand

cdef enum:
    PROOF = 0
    DISPROOF = 1

cdef enum:
    INFINITE_NUMBER = 0x7FFFFFFF  # the number of a goal that has been lost
    LONGEST = 2047  # plies
    FOREVER = 0xFFFF
    NO_CYCLE = 0xFFFF

cdef struct Result:
    uint32_t number[2]  # roughly how many leaves a PROOF and a DISPROOF still need; 0 when it is complete
    Hand hand  # the attacker's proof hand, the least that mates, or disproof hand, the greatest that fails
    uint16_t plies  # there is a mate within this many, or none within this many, which may be FOREVER
    uint16_t cycle  # the earliest ply of the path that the result relies on
    bint pawn_barred  # a failure has met a pawn drop that was illegal because it mates


cdef inline Result undecided(uint32_t proof, uint32_t disproof) noexcept nogil:
    cdef Result result
    result.number[PROOF], result.number[DISPROOF] = proof, disproof
    result.hand, result.plies, result.cycle, result.pawn_barred = 0, 0, NO_CYCLE, False
    return result

cdef inline Result proven(Hand hand, int plies) noexcept nogil:
    cdef Result result = undecided(0, INFINITE_NUMBER)
    result.hand, result.plies = hand, plies
    return result

cdef inline Result disproven(Hand hand, int plies, int cycle) noexcept nogil:
    cdef Result result = undecided(INFINITE_NUMBER, 0)
    result.hand, result.plies, result.cycle = hand, plies, cycle
    return result

cdef inline bint is_solved(const Result* result) noexcept nogil:
    return not (result.number[PROOF] and result.number[DISPROOF])
