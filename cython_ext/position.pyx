"""The Python interface to the rules. Everything is checked here, so that nothing below needs to be."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uint64_t
from libc.string cimport memset

cimport cython_ext.mate as mate
cimport cython_ext.movegen as movegen
from cython_ext.board cimport (
    begin, copy_board, in_check, key_of, make, make_pass, place, plies_played, release, reserve, state_number, unmake,
    unmake_pass,
)
from cython_ext.pieces cimport (
    GOLD, MAX_MOVES, NO_SQUARE, PASS, PAWN, SQUARES, dropped_kind, hand_count, is_drop, is_promotion, one_in_hand,
    origin_of, target_of,
)
from cython_ext.rules cimport (
    NO_REPETITION, REPETITION_DRAW, REPETITION_WIN, Repetition, can_declare, fourfold_repetition, has_scored_try,
    past_move_limit,
)

from cython_ext import notation
from cython_ext.game import Color, Ending, EnteringKingRule, IllegalMoveError, Outcome, Rules

MAX_GAME_PLIES = 10_000

cdef enum:
    MAX_PERFT_DEPTH = 64
    UNINTERRUPTED_PERFT_DEPTH = 3


@cython.final
cdef class Move:
    """A move, made from its USI text: `7g7f`, `8h2b+`, `P*5e` or `pass`."""

    def __cinit__(self):
        self.code = PASS

    def __init__(self, str usi not None):
        self.code = notation.parse_move(usi)

    @property
    def from_square(self):
        """Such as `7g`; None for a drop or a pass."""
        return None if self.code == PASS or is_drop(self.code) else notation.SQUARE_TEXT[origin_of(self.code)]

    @property
    def to_square(self):
        """Such as `7f`; None for a pass."""
        return None if self.code == PASS else notation.SQUARE_TEXT[target_of(self.code)]

    @property
    def drop(self):
        """The capital letter of the piece dropped, or None."""
        return notation.PIECE_TEXT[dropped_kind(self.code)] if is_drop(self.code) else None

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
    cdef Move move = Move.__new__(Move)
    move.code = code
    return move


cdef move_t code_of(move) except? 0:
    if isinstance(move, Move):
        return (<Move>move).code
    if isinstance(move, str):
        return notation.parse_move(move)
    raise TypeError(f"a move is a Move or its USI text, not {type(move).__name__}")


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
    return [wrap_move(move) for move in moves[:movegen.legal_moves(&position.board, moves, False)]]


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
        return Color(self.board.turn)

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

    cdef object diagram(self):
        pieces = [self.board.piece_on[square] for square in range(SQUARES)]
        return notation.Diagram(pieces, self.board.turn, (self.hand(0), self.hand(1)), self.board.move_number)

    def sfen(self):
        return notation.sfen_text(self.diagram())

    def copy(self):
        cdef Position twin = Position.__new__(Position)
        if not copy_board(&twin.board, &self.board, 16):
            raise MemoryError
        return twin

    def piece_at(self, str square not None):
        """The SFEN text of the piece on a square such as `7g`, or None."""
        return notation.PIECE_TEXT.get(self.board.piece_on[<int>notation.parse_square(square)])

    def hand(self, color):
        """How many of each kind a side holds, by capital letter."""
        cdef int side = Color(color), kind
        return {
            notation.PIECE_TEXT[kind]: hand_count(self.board.hands[side], kind)
            for kind in range(PAWN, GOLD + 1)
            if hand_count(self.board.hands[side], kind)
        }

    def in_check(self):
        return in_check(&self.board)

    def legal_moves(self):
        cdef move_t[MAX_MOVES] moves
        return [wrap_move(move) for move in moves[:movegen.legal_moves(&self.board, moves, True)]]

    def is_legal(self, move):
        return movegen.is_legal(&self.board, code_of(move))

    def push(self, move):
        """Play a legal move, or a pass, which `is_legal` never allows but this does even in check.

        Raises IllegalMoveError for any other.
        """
        cdef move_t code = code_of(move)
        if plies_played(&self.board) >= MAX_GAME_PLIES:
            raise ValueError(f"a game has at most {MAX_GAME_PLIES} plies")
        if not reserve(&self.board, 2):
            raise MemoryError
        if code == PASS:
            make_pass(&self.board)
        elif movegen.is_legal(&self.board, code):
            make(&self.board, code)
        else:
            raise IllegalMoveError(f"illegal move {notation.move_text(code)} at move {self.board.move_number}")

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
        us, them = self.turn, Color(self.board.turn ^ 1)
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
