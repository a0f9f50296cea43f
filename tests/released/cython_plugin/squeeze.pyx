"""A plug-in that plays the move which leaves the opponent the fewest replies, on the engine's own board."""

from libc.string cimport memset

from cython_ext.board cimport Board, copy_board, make, release, unmake
from cython_ext.movegen cimport legal_moves
from cython_ext.pieces cimport MAX_MOVES, move_t
from cython_ext.position cimport Move
from searchers.thread cimport Meter, SearchThread, count_node

from searchers import MATE, Line, Searcher


cdef int replies_to(Board* board, move_t move, Meter* meter) noexcept nogil:
    cdef move_t[MAX_MOVES] replies
    make(board, move)
    count_node(meter)
    cdef int count = legal_moves(board, replies, True)
    unmake(board)
    return count


class Squeeze(Searcher):
    name = "squeeze"

    def think(self, SearchThread main not None):
        cdef Board board
        cdef Move move
        cdef int replies
        lines = []
        memset(&board, 0, sizeof(board))
        if not copy_board(&board, &main.root_pos.board, 1):  # with room for one more ply
            raise MemoryError
        try:
            for move in main.root_moves:
                with nogil:
                    replies = replies_to(&board, move.code, &main.meter)
                lines.append(Line((move,), -replies if replies else MATE - 1))
        finally:
            release(&board)
        lines.sort(key=lambda line: line.score, reverse=True)
        main.report(*lines[: main.limits.multipv])
        return lines[0].pv[0]
