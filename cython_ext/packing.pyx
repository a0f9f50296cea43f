"""A position in 32 bytes, by Huffman codes: YaneuraOu's packed SFEN, and Apery's Huffman coded position (HCP).

Both have the turn in one bit and each king's square in seven. Then come the other squares, the hands, and the pieces
that are out of the game, which make up exactly 256 bits. Bits are written from the lowest.
"""

from libc.stdint cimport uint8_t
from libc.string cimport memset

from cython_ext.board cimport Board
from cython_ext.pieces cimport (
    EMPTY, GOLD, KING, NO_SQUARE, PAWN, PIECES, PROMOTED, SQUARES, hand_count, hand_kind, kind_of, piece_of,
)
from cython_ext.position cimport Position

from cython_ext import notation
from cython_ext.game import NotationError

cdef struct Code:
    int bits
    int length

cdef struct Codes:
    Code on_board[PIECES]
    Code off_board[3][8]  # [Black's hand, White's, out of the game][kind]

cdef int[7] HAND_ORDER = [1, 2, 3, 4, 7, 5, 6]
cdef int[8] IN_A_SET = [0, 18, 4, 4, 4, 2, 2, 4]
cdef Codes[2] FORMATS  # [is_hcp]


cdef Code code_of(str digits):
    """In the order in which they are written."""
    return Code(int(digits[::-1], 2), len(digits))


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


def pack(Position position not None, bint is_hcp=False):
    """Raises ValueError for a position without both kings, which would take more than 32 bytes."""
    cdef const Board* board = &position.board
    cdef const Codes* codes = &FORMATS[is_hcp]
    cdef uint8_t[40] data
    cdef int[8] left = IN_A_SET
    cdef int square, side, kind, held, at
    if board.king[0] == NO_SQUARE or board.king[1] == NO_SQUARE:
        raise ValueError("only a position with both kings can be packed")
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
    return <bytes>data[:32]


cdef int take(const uint8_t* data, int* at, const Code* codes, int count) except -1:
    """The number of the code that comes next."""
    cdef int i, ahead = (data[at[0] // 8] | data[at[0] // 8 + 1] << 8) >> at[0] % 8
    for i in range(count):
        if codes[i].length and ahead & ((1 << codes[i].length) - 1) == codes[i].bits and at[0] + codes[i].length <= 256:
            at[0] += codes[i].length
            return i
    raise NotationError("these bytes are no packed position")


def unpack(packed, bint is_hcp=False, int move_number=1):
    """Raises NotationError."""
    cdef bytes data = bytes(packed) + b"\0\0"
    cdef const Codes* codes = &FORMATS[is_hcp]
    cdef int square, number, at = 15
    if len(data) != 34:
        raise NotationError(f"a packed position has 32 bytes, not {len(data) - 2}")
    kings = {data[0] >> 1: piece_of(0, KING), data[1] & 127: piece_of(1, KING)}
    if len(kings) < 2 or max(kings) >= SQUARES:
        raise NotationError("these bytes are no packed position")
    pieces, hands = [], ({}, {}, {})
    for square in range(SQUARES):
        pieces.append(kings.get(square) or take(data, &at, codes.on_board, PIECES))
    while at < 256:
        number = take(data, &at, &codes.off_board[0][0], 24)
        letter = notation.PIECE_TEXT[number % 8]
        hands[number // 8][letter] = hands[number // 8].get(letter, 0) + 1
    return Position(notation.sfen_text(notation.Diagram(pieces, data[0] & 1, hands[:2], max(1, move_number))))
