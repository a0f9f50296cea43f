"""The Python interface to the rules. Everything is checked here, so that nothing below needs to be."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.ref cimport Py_INCREF
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

cimport cython_ext.mate as mate
cimport cython_ext.movegen as movegen
from cython_ext.bitboard cimport Bitboard, bit, pop_first
from cython_ext.board cimport (
    State, begin, copy_board, in_check, is_capture, key_of, make, make_pass, piece_after, place, plies_played, release,
    reserve, state_number, unmake, unmake_pass,
)
from cython_ext.checks cimport attackers, gives_check
from cython_ext.exchange cimport capture_value, in_line, pop_cheapest
from cython_ext.packing cimport PACKED_BYTES, pack_board, unpack_board
from cython_ext.pieces cimport (
    GOLD, MAX_MOVES, NO_SQUARE, PASS, PAWN, PROMOTED, PROMOTION, SQUARES, Hand, dropped_kind, hand_count, is_drop,
    is_promotion, one_in_hand, origin_of, target_of,
)
from cython_ext.rules cimport (
    NO_REPETITION, REPETITION_DRAW, REPETITION_WIN, Repetition, can_declare, fourfold_repetition, has_scored_try,
    past_move_limit, repetition,
)

from cython_ext import game, notation
from cython_ext.game import Color, Ending, EnteringKingRule, IllegalMoveError, NotationError, Outcome, Rules

cdef enum:
    LONGEST_GAME = 10_000
    MAX_PERFT_DEPTH = 64
    UNINTERRUPTED_PERFT_DEPTH = 3

MAX_GAME_PLIES = LONGEST_GAME

# A search in Python would spend its time making these objects, so each is made once.
cdef tuple COLORS = tuple(Color)
cdef tuple REPETITIONS = (None, *game.Repetition)
cdef tuple PIECE_TEXTS = notation.PIECES
cdef tuple SQUARE_TEXTS = (*notation.SQUARES, None)
cdef dict SQUARE_NUMBERS = {text: number for number, text in enumerate(notation.SQUARES)}
cdef tuple NUMBERS = tuple(range(SQUARES))
cdef int DEFAULT_RULE = Rules().entering_king
cdef list MOVES = [None] * (2 * PROMOTION)  # by code, each from its first use


@cython.final
cdef class Move:
    """A move, made from its USI text: `7g7f`, `8h2b+`, `P*5e` or `pass`."""

    def __cinit__(self):
        self.code = PASS

    def __init__(self, str usi not None):
        if MOVES[self.code] is self:
            raise TypeError("a Move cannot be changed")
        self.code = notation.parse_move(usi)

    @property
    def from_square(self):
        """Such as `7g`; None for a drop or a pass."""
        return None if self.code == PASS or is_drop(self.code) else SQUARE_TEXTS[origin_of(self.code)]

    @property
    def to_square(self):
        """Such as `7f`; None for a pass."""
        return None if self.code == PASS else SQUARE_TEXTS[target_of(self.code)]

    @property
    def from_index(self):
        """`from_square` as an index into `Position.pieces`."""
        return None if self.code == PASS or is_drop(self.code) else NUMBERS[origin_of(self.code)]

    @property
    def to_index(self):
        """`to_square` as an index into `Position.pieces`."""
        return None if self.code == PASS else NUMBERS[target_of(self.code)]

    @property
    def drop(self):
        """The capital letter of the piece dropped, or None."""
        return PIECE_TEXTS[dropped_kind(self.code)] if is_drop(self.code) else None

    @property
    def promotes(self):
        return is_promotion(self.code)

    def __str__(self):
        return notation.move_text(self.code)

    def __repr__(self):
        return f"Move('{self}')"

    def __eq__(self, other):
        return self.code == (<Move>other).code if isinstance(other, Move) else NotImplemented

    def __hash__(self):
        return self.code

    def __reduce__(self):
        return Move, (str(self),)


cdef Move wrap_move(move_t code):
    cdef Move move
    if code < 2 * PROMOTION and MOVES[code] is not None:
        return <Move>MOVES[code]
    move = Move.__new__(Move)
    move.code = code
    if code < 2 * PROMOTION:
        MOVES[code] = move
    return move


cdef inline void set_new_item(list items, int index, item) noexcept:
    """For a list from PyList_New."""
    Py_INCREF(item)
    PyList_SET_ITEM(items, index, item)


cdef list wrap_moves(const move_t* codes, int count):
    cdef list moves = PyList_New(count)
    cdef int i
    for i in range(count):
        set_new_item(moves, i, wrap_move(codes[i]))
    return moves


cdef inline move_t code_of(move) except? 0:
    if isinstance(move, Move):
        return (<Move>move).code
    if isinstance(move, str):
        return notation.parse_move(move)
    raise TypeError(f"a move is a Move or its USI text, not {type(move).__name__}")


cdef inline move_t legal_code(const Board* board, move) except 0:
    cdef move_t code = code_of(move)
    if not movegen.is_legal(board, code):
        raise IllegalMoveError(f"illegal move {notation.move_text(code)} at move {board.move_number}")
    return code


cdef inline int side_number(color) except -1:
    if color is COLORS[0] or color is NUMBERS[0]:
        return 0
    return 1 if color is COLORS[1] or color is NUMBERS[1] else Color(color)


cdef inline int square_number(str square) except -1:
    number = SQUARE_NUMBERS.get(square)
    return notation.parse_square(square) if number is None else number


cdef list hand_counts(Hand hand):
    cdef list counts = PyList_New(GOLD + 1)
    cdef int kind
    for kind in range(GOLD + 1):
        set_new_item(counts, kind, NUMBERS[hand_count(hand, kind) if kind else 0])
    return counts


cdef bint is_hcp(format) except -1:
    if format not in ("psfen", "hcp"):
        raise ValueError(f"a packed position's format is 'psfen' or 'hcp', not {format!r}")
    return format == "hcp"


cdef int recapture_gain(const Board* board, int side, int target, Bitboard occupied, int at_stake) noexcept nogil:
    """What `side` wins by going on with an exchange, which it need not do. It counts as `see_ge` does."""
    cdef int value = pop_cheapest(board, in_line(board, side, target) & occupied, &occupied, target)
    return max(0, at_stake - recapture_gain(board, side ^ 1, target, occupied, value)) if value else 0


cdef clear(Board* board):
    release(board)
    memset(board, 0, sizeof(Board))
    board.king[0] = board.king[1] = NO_SQUARE
    board.move_number = 1
    if not reserve(board, 16):
        raise MemoryError
    begin(board)


cdef uint64_t interruptible_perft(Board* board, int depth) except? 0:
    cdef move_t[MAX_MOVES] moves
    cdef uint64_t leaves = 0
    cdef int i
    PyErr_CheckSignals()
    if depth <= UNINTERRUPTED_PERFT_DEPTH:
        with nogil:
            leaves = movegen.perft(board, depth)
        return leaves
    for i in range(movegen.legal_moves(board, moves, True)):
        make(board, moves[i])
        leaves += interruptible_perft(board, depth - 1)
        unmake(board)
    return leaves


def candidate_moves(Position position not None):
    """The legal moves without the needless non-promotions: of a pawn, bishop or rook, or a lance on the second rank."""
    cdef move_t[MAX_MOVES] moves
    return wrap_moves(moves, movegen.legal_moves(&position.board, moves, False))


def checking_non_promotions(Position position not None):
    """Those of the moves that `candidate_moves` leaves out which give check."""
    cdef move_t[MAX_MOVES] every, usual
    cdef int count = movegen.checks(&position.board, every, True)
    cdef int kept = movegen.checks(&position.board, usual, False)
    return [wrap_move(move) for move in sorted({each for each in every[:count]} - {each for each in usual[:kept]})]


def plies_of(Position position not None):
    """The length of `position.moves`, without making the list."""
    return plies_played(&position.board)


def _replay(sfen, game_rules, moves):
    position = Position(sfen, game_rules)
    for move in moves:
        position.push(move)
    return position


@cython.final
cdef class Position:
    """A position, with the moves that led to it. Raises NotationError for a malformed or impossible SFEN."""

    def __cinit__(self):
        clear(&self.board)

    def __init__(self, str sfen not None=notation.START_SFEN, rules=Rules()):
        diagram = notation.parse_sfen(sfen)
        cdef int square, side, kind
        clear(&self.board)
        for square, piece in enumerate(diagram.pieces):
            if piece:
                place(&self.board, piece, square)
        for side in range(2):
            for kind in range(PAWN, GOLD + 1):
                self.board.hands[side] += diagram.hands[side].get(notation.PIECE_TEXT[kind], 0) * one_in_hand(kind)
        self.board.turn = diagram.turn
        self.board.move_number = diagram.move_number
        begin(&self.board)
        self.rules = rules

    def __dealloc__(self):
        release(&self.board)

    @property
    def rules(self):
        return Rules(EnteringKingRule(self.board.entering_king_rule), self.board.max_moves)

    @rules.setter
    def rules(self, value):
        if not isinstance(value, Rules):
            raise TypeError(f"rules are a Rules, not {type(value).__name__}")
        if value.max_moves < 0:
            raise ValueError("max_moves is negative")
        cdef int rule = EnteringKingRule(value.entering_king), max_moves = value.max_moves
        self.board.entering_king_rule, self.board.max_moves = rule, max_moves

    @property
    def turn(self):
        return COLORS[self.board.turn]

    @property
    def move_number(self):
        """Of the move to be played, counting plies from 1."""
        return self.board.move_number

    @property
    def key(self):
        """The Zobrist key of the board, the hands and the turn."""
        return key_of(self.board.now)

    @property
    def moves(self):
        """Those pushed so far."""
        cdef int number
        return [wrap_move(self.board.states[number].move) for number in range(3, state_number(&self.board) + 1)]

    @property
    def pieces(self):
        """A new list of 81 numbers. `SQUARES` names its places, and `PIECES` its values; 0 is an empty square."""
        cdef list pieces = PyList_New(SQUARES)
        cdef int square
        for square in range(SQUARES):
            set_new_item(pieces, square, NUMBERS[self.board.piece_on[square]])
        return pieces

    @property
    def hands(self):
        """Black's and White's, each as 8 counts by the number of Black's piece. The first is always 0."""
        return hand_counts(self.board.hands[0]), hand_counts(self.board.hands[1])

    cdef object diagram(self):
        return notation.Diagram(self.pieces, self.board.turn, (self.hand(0), self.hand(1)), self.board.move_number)

    def sfen(self):
        return notation.sfen_text(self.diagram())

    def copy(self):
        cdef Position twin = Position.__new__(Position)
        if not copy_board(&twin.board, &self.board, 16):
            raise MemoryError
        return twin

    def piece_at(self, str square not None):
        """The SFEN text of the piece on a square such as `7g`, or None."""
        return PIECE_TEXTS[self.board.piece_on[square_number(square)]]

    def hand(self, color):
        """How many of each kind a side holds, by capital letter."""
        cdef Hand hand = self.board.hands[side_number(color)]
        cdef int kind
        return {PIECE_TEXTS[kind]: hand_count(hand, kind) for kind in range(PAWN, GOLD + 1) if hand_count(hand, kind)}

    def king_square(self, color):
        """Such as `5i`; None for a side without a king."""
        return SQUARE_TEXTS[self.board.king[side_number(color)]]

    def attackers(self, color, str square not None):
        """The squares of that side's pieces which attack or defend `square`, pinned ones too."""
        cdef Bitboard found = attackers(&self.board, side_number(color), square_number(square), self.board.occupied)
        squares = []
        while found:
            squares.append(SQUARE_TEXTS[pop_first(&found)])
        return squares

    def in_check(self):
        return in_check(&self.board)

    def legal_moves(self):
        cdef move_t[MAX_MOVES] moves
        return wrap_moves(moves, movegen.legal_moves(&self.board, moves, True))

    def checks(self):
        """The legal moves that give check."""
        cdef move_t[MAX_MOVES] moves
        return wrap_moves(moves, movegen.checks(&self.board, moves, True))

    def captures(self):
        """The legal moves that take a piece."""
        cdef move_t[MAX_MOVES] moves
        cdef move_t move
        if not in_check(&self.board):
            return wrap_moves(moves, movegen.captures(&self.board, moves, True))
        cdef int count = movegen.evasions(&self.board, moves, True)
        return [wrap_move(move) for move in moves[:count] if is_capture(&self.board, move)]

    def is_legal(self, move):
        return movegen.is_legal(&self.board, code_of(move))

    def gives_check(self, move):
        """Like the next three, it is for a move that is yet to be played, and raises IllegalMoveError."""
        cdef move_t code = legal_code(&self.board, move)
        return self.board.king[self.board.turn ^ 1] != NO_SQUARE and gives_check(&self.board, code)

    def moved_piece(self, move):
        """The SFEN text of the piece that moves or is dropped, before any promotion."""
        return PIECE_TEXTS[piece_after(&self.board, legal_code(&self.board, move) & ~PROMOTION)]

    def captured_piece(self, move):
        """The SFEN text of the piece that the move takes, or None."""
        return PIECE_TEXTS[self.board.piece_on[target_of(legal_code(&self.board, move))]]

    def exchange_value(self, move):
        """Static exchange evaluation (SEE). A free pawn is 200: one side loses it, and the other gains it."""
        cdef const Board* board = &self.board
        cdef move_t code = legal_code(board, move)
        cdef int target = target_of(code), mover = piece_after(board, code) - PROMOTED * is_promotion(code)
        cdef Bitboard occupied = board.occupied & ~bit(min(origin_of(code), NO_SQUARE))
        cdef int loss = recapture_gain(board, board.turn ^ 1, target, occupied, capture_value(mover))
        return capture_value(board.piece_on[target]) - loss

    def push(self, move):
        """Play a legal move, or a pass, which `is_legal` never allows but this does even in check.

        Raises IllegalMoveError for any other.
        """
        cdef move_t code = code_of(move)
        if plies_played(&self.board) >= LONGEST_GAME:
            raise ValueError(f"a game has at most {MAX_GAME_PLIES} plies")
        if state_number(&self.board) + 3 > self.board.capacity and not reserve(&self.board, 2):
            raise MemoryError
        if code == PASS:
            make_pass(&self.board)
        else:
            make(&self.board, legal_code(&self.board, move))

    def pop(self):
        """Take back the last move, and return it."""
        if not plies_played(&self.board):
            raise IndexError("there is no move to take back")
        cdef move_t code = self.board.now.move
        if code == PASS:
            unmake_pass(&self.board)
        else:
            unmake(&self.board)
        return wrap_move(code)

    def outcome(self):
        """How the game has ended, or None. A side that can declare has won."""
        cdef move_t[MAX_MOVES] moves
        us, them = COLORS[self.board.turn], COLORS[self.board.turn ^ 1]
        if has_scored_try(&self.board, self.board.turn ^ 1):
            return Outcome(Ending.TRY, them)
        if not movegen.legal_moves(&self.board, moves, False):
            return Outcome(Ending.CHECKMATE if in_check(&self.board) else Ending.NO_MOVES, them)
        cdef Repetition repeated = fourfold_repetition(&self.board)
        if repeated == REPETITION_DRAW:
            return Outcome(Ending.REPETITION, None)
        if repeated != NO_REPETITION:
            return Outcome(Ending.PERPETUAL_CHECK, us if repeated == REPETITION_WIN else them)
        if past_move_limit(&self.board):
            return Outcome(Ending.MOVE_LIMIT, None)
        return Outcome(Ending.DECLARATION, us) if can_declare(&self.board) else None

    def repetition(self, int plies=LONGEST_GAME):
        """A Repetition if this board has stood here within the last `plies`, or for the fourth time; else None.

        A search passes its distance from the root: what has come round once there can be forced round again.
        """
        cdef int span
        return REPETITIONS[<int>repetition(&self.board, plies, &span)]

    def occurrences(self):
        """How often this position has stood in the game, now included. The fourth time ends it."""
        cdef const State* now = self.board.now
        cdef int number = now.same_bucket, count = 1
        while number >= now.last_pass:
            count += key_of(&self.board.states[number]) == key_of(now)
            number = self.board.states[number].same_bucket
        return count

    def can_declare(self):
        """May the side to move claim an entering-king win?"""
        return can_declare(&self.board)

    def mate_in_one(self):
        """A move that mates at once, or None."""
        cdef move_t code = mate.mate_in_one(&self.board)
        return wrap_move(code) if code else None

    def perft(self, depth):
        """Count the lines of exactly `depth` legal moves."""
        if not 0 <= depth <= MAX_PERFT_DEPTH:
            raise ValueError(f"the depth of perft is from 0 to {MAX_PERFT_DEPTH}")
        cdef int plies = depth
        cdef Position twin = self.copy()
        if not reserve(&twin.board, plies):
            raise MemoryError
        return interruptible_perft(&twin.board, plies) if plies else 1

    def pack(self, format="psfen"):
        """In 32 bytes: YaneuraOu's packed SFEN, or with "hcp" Apery's code. Raises ValueError without both kings."""
        cdef uint8_t[PACKED_BYTES] packed
        if not pack_board(&self.board, packed, is_hcp(format)):
            raise ValueError("only a position with both kings can be packed")
        return <bytes>packed[:PACKED_BYTES]

    @staticmethod
    def unpack(packed, format="psfen"):
        """The reverse of `pack`, at move 1, from bytes or an array of them. Raises NotationError."""
        cdef bytes data = bytes(memoryview(packed))
        cdef Position position = Position.__new__(Position)
        if len(data) != PACKED_BYTES:
            raise NotationError(f"a packed position has {PACKED_BYTES} bytes, not {len(data)}")
        if not unpack_board(&position.board, data, is_hcp(format)):
            raise NotationError(f"these bytes are no position in the format {format}")
        position.board.entering_king_rule = DEFAULT_RULE
        return position

    def japanese(self, move, format="ki2"):
        """A legal move as books write it, such as ▲７六歩, or with "kif" as that format does: ７六歩(77)."""
        from cython_ext import japanese
        if format not in ("ki2", "kif"):
            raise ValueError(f"a Japanese move's format is 'ki2' or 'kif', not {format!r}")
        write = japanese.ki2_name if format == "ki2" else japanese.move_name
        return write(self, wrap_move(legal_code(&self.board, move)))

    def svg(self, flipped=False):
        """A picture of the board and the hands, with the last move marked. `flipped` puts White at the bottom."""
        from cython_ext.svg import board_svg
        return board_svg(self, flipped)

    def _repr_svg_(self):
        return self.svg()

    def _first_sfen(self):
        start = self.copy()
        for _ in range(plies_played(&self.board)):
            start.pop()
        return start.sfen()

    def to_python_shogi(self):
        """A `shogi.Board` with the same moves played."""
        import shogi
        board = shogi.Board(self._first_sfen())
        for move in self.moves:
            board.push(shogi.Move.from_usi(str(move)) if move.to_square else shogi.Move.null())
        return board

    @staticmethod
    def from_python_shogi(board):
        """The position of a `shogi.Board`, with the same moves played."""
        from copy import deepcopy
        start = deepcopy(board)
        while start.move_stack:
            start.pop()
        return _replay(start.sfen(), Rules(), [move.usi() for move in board.move_stack])

    def __str__(self):
        return notation.picture(self.diagram())

    def __repr__(self):
        return f"Position('{self.sfen()}')"

    def __reduce__(self):
        return _replay, (self._first_sfen(), self.rules, self.moves)
