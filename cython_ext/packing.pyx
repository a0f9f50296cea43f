"""A position in 32 bytes, by Huffman codes: YaneuraOu's packed SFEN, and Apery's Huffman coded position (HCP).

Both have the turn in one bit and each king's square in seven. Then come the other squares, the hands, and the pieces
that are out of the game, which make up exactly 256 bits. Bits are written from the lowest.
"""

from libc.string cimport memcpy, memset

from cython_ext.board cimport begin, place
from cython_ext.pieces cimport (
    EMPTY, GOLD, KING, NO_SQUARE, PAWN, PIECES, PROMOTED, SQUARES, Hand, hand_count, hand_kind, kind_of, one_in_hand,
    piece_of,
)

cdef enum:
    BITS = 8 * PACKED_BYTES

cdef struct Code:
    int bits
    int length

cdef struct Codes:
    Code on_board[PIECES]
    Code off_board[3][8]  # [Black's hand, White's, out of the game][kind]
    # The reverse, by the next eight bits. In these, `bits` is an index into the arrays above.
    Code piece_from[256]
    Code place_from[256]

cdef int[7] HAND_ORDER = [1, 2, 3, 4, 7, 5, 6]
cdef int[8] IN_A_SET = [0, 18, 4, 4, 4, 2, 2, 4]
cdef Codes[2] FORMATS  # [is_hcp]


cdef Code code_of(str digits):
    """In the order in which they are written."""
    return Code(int(digits[::-1], 2), len(digits))


cdef void invert(const Code* codes, int count, Code* decoded) noexcept:
    cdef int ahead, i
    for ahead in range(256):
        decoded[ahead] = Code(PAWN, BITS)
        for i in range(count):
            if codes[i].length and ahead & ((1 << codes[i].length) - 1) == codes[i].bits:
                decoded[ahead] = Code(i, codes[i].length)


cdef fill_codes(Codes* codes, bint is_hcp, on_board, in_hand, absent):
    """Each list has a code for P, L, N, S, B, R and G. After it come the flags for promotion and for the side."""
    cdef int kind, side, promoted
    codes.on_board[EMPTY] = code_of("0")
    for kind in range(PAWN, GOLD + 1):
        for side in range(2):
            for promoted in range(1 if kind == GOLD else 2):
                flags = f"{side}" if kind == GOLD else f"{side}{promoted}" if is_hcp else f"{promoted}{side}"
                codes.on_board[piece_of(side, kind + PROMOTED * promoted)] = code_of(on_board[kind - 1] + flags)
            codes.off_board[side][kind] = code_of(f"{in_hand[kind - 1]}{side}")
        codes.off_board[2][kind] = code_of(absent[kind - 1])
    invert(codes.on_board, PIECES, codes.piece_from)
    invert(<Code*>codes.off_board, 3 * 8, codes.place_from)


fill_codes(
    &FORMATS[0], False,
    "10 1100 1101 1110 111110 111111 11110".split(),
    "00 1000 1010 1100 111100 111110 1110".split(),
    "010 10010 10110 11010 1111010 1111110 11011".split(),
)
fill_codes(
    &FORMATS[1], True,
    "10 1100 1110 1101 111110 111111 11110".split(),
    "00 1000 1100 1010 111110 111111 1110".split(),
    "010 10010 11010 10110 1111000 1111010 10111".split(),
)


cdef inline int put(uint8_t* data, int at, Code code) noexcept nogil:
    cdef int shifted = code.bits << at % 8
    data[at // 8] |= shifted
    data[at // 8 + 1] |= shifted >> 8
    return at + code.length


cdef bint pack_board(const Board* board, uint8_t* packed, bint is_hcp) noexcept nogil:
    cdef const Codes* codes = &FORMATS[is_hcp]
    cdef uint8_t[PACKED_BYTES + 8] data
    cdef int[8] left
    cdef int square, side, kind, held, at
    if board.king[0] == NO_SQUARE or board.king[1] == NO_SQUARE:
        return False
    memcpy(left, IN_A_SET, sizeof(left))
    memset(data, 0, sizeof(data))
    at = put(data, 0, Code(board.turn | board.king[0] << 1 | board.king[1] << 8, 15))
    for square in range(SQUARES):
        if kind_of(board.piece_on[square]) != KING:
            at = put(data, at, codes.on_board[board.piece_on[square]])
            left[hand_kind(board.piece_on[square])] -= 1
    for side in range(3):
        for kind in HAND_ORDER:
            held = hand_count(board.hands[side], kind) if side < 2 else left[kind]
            left[kind] -= held
            for _ in range(held):
                at = put(data, at, codes.off_board[side][kind])
    memcpy(packed, data, PACKED_BYTES)
    return True


cdef inline int take(const uint8_t* data, int* at, const Code* decoded) noexcept nogil:
    """What the next code stands for. Bits that are no code lead past the end."""
    cdef unsigned start = at[0]
    cdef const Code* found = &decoded[(data[start // 8] | data[start // 8 + 1] << 8) >> start % 8 & 255]
    at[0] += found.length
    return found.bits


cdef bint unpack_board(Board* board, const uint8_t* packed, bint is_hcp) noexcept nogil:
    cdef const Codes* codes = &FORMATS[is_hcp]
    cdef uint8_t[PACKED_BYTES + 2] data
    cdef uint8_t[SQUARES] pieces
    cdef int[8] counts
    cdef Hand[3] hands
    cdef int square, kind, found, at = 15, black_king = packed[0] >> 1, white_king = packed[1] & 127
    if black_king >= SQUARES or white_king >= SQUARES or black_king == white_king:
        return False
    memcpy(data, packed, PACKED_BYTES)
    data[PACKED_BYTES] = data[PACKED_BYTES + 1] = 0
    memset(counts, 0, sizeof(counts))
    memset(hands, 0, sizeof(hands))
    pieces[black_king], pieces[white_king] = piece_of(0, KING), piece_of(1, KING)
    for square in range(SQUARES):
        if square != black_king and square != white_king:
            pieces[square] = take(data, &at, codes.piece_from)
            counts[hand_kind(pieces[square])] += 1
            if at > BITS:
                return False
    while at < BITS:
        found = take(data, &at, codes.place_from)
        hands[found // 8] += one_in_hand(found % 8)
        counts[found % 8] += 1
    for kind in range(PAWN, GOLD + 1):
        if counts[kind] != IN_A_SET[kind] or at != BITS:
            return False

    board.occupied = board.side[0] = board.side[1] = 0
    memset(board.movers, 0, sizeof(board.movers))
    memset(board.piece_on, 0, sizeof(board.piece_on))
    for square in range(SQUARES):
        if pieces[square]:
            place(board, pieces[square], square)
    board.hands[0], board.hands[1], board.turn = hands[0], hands[1], packed[0] & 1
    begin(board)
    return True
