"""Lets the tests reach the primitives that only Cython searchers use. conftest.py compiles it."""

cimport cython_ext.checks as checks
cimport cython_ext.exchange as exchange
cimport cython_ext.mate as mate
cimport cython_ext.movegen as movegen
cimport cython_ext.score as score
from cython_ext.board cimport Board, key_after
from cython_ext.evaluator cimport Evaluation, Evaluator
from cython_ext.pieces cimport MAX_MOVES, PAWN, hand_count, move_t
from cython_ext.position cimport Move, Position, wrap_move
from searchers.tree._nodes cimport Edge, Node, edges_of
from searchers.tree._selection cimport select_by_ucb1
from searchers.tree.hooks cimport SelectionHook


def generate(Position position not None, stage, bint thorough=True):
    cdef move_t[MAX_MOVES] moves
    cdef Board* board = &position.board
    cdef int count = (
        movegen.captures(board, moves, thorough) if stage == "captures"
        else movegen.quiets(board, moves, thorough) if stage == "quiets"
        else movegen.evasions(board, moves, thorough) if stage == "evasions"
        else movegen.checks(board, moves, thorough) if stage == "checks"
        else movegen.legal_moves(board, moves, thorough)
    )
    return [wrap_move(move) for move in moves[:count]]


def legal_codes(Position position not None):
    """Those of all 65,536 codes that pass the test for a TT move."""
    cdef int code
    return [wrap_move(code) for code in range(65536) if movegen.is_legal(&position.board, code)]


def check_and_key_after(Position position not None, Move move not None):
    """Whether a legal move checks, and the key after it."""
    return checks.gives_check(&position.board, move.code), key_after(&position.board, move.code)


def see_ge(Position position not None, Move move not None, int threshold):
    return exchange.see_ge(&position.board, move.code, threshold)


def quick_mate(Position position not None):
    cdef move_t move = mate.quick_mate(&position.board)
    return wrap_move(move) if move else None


def ruled_score(Position position not None, int ply):
    cdef int span, value = score.ruled_score(&position.board, ply, &span)
    return None if value == score.NO_SCORE else value


def ucb1_choice(edges, virtual_losses, float c):
    """The index that UCB1 picks among (value, visits) pairs."""
    cdef bytearray memory = bytearray(sizeof(Node) + MAX_MOVES * sizeof(Edge))
    cdef Node* node = <Node*><char*>memory
    for (value, visits), virtual_loss in zip(edges, virtual_losses):
        edges_of(node)[node.count] = Edge(value, value, visits, 0, 0, 0, virtual_loss, score.NO_SCORE)
        node.count += 1
        node.visits += visits
        node.virtual_loss += virtual_loss
    return select_by_ucb1(node, c, NULL) - edges_of(node)


cdef class FewestVisits(SelectionHook):
    cdef void score(self, const Node* node, int ply, float progress, double* scores) noexcept nogil:  # no-cython-lint
        cdef int i
        for i in range(node.count):
            scores[i] = -edges_of(node)[i].visits


cdef class PawnsInHand(Evaluator):
    cdef int raw_score(self, const Board* board) noexcept nogil:
        return 100 * (hand_count(board.hands[board.turn], PAWN) - hand_count(board.hands[board.turn ^ 1], PAWN))


cdef class Pawns(Evaluation):
    name = "pawns"

    def evaluator(self):
        return PawnsInHand()
