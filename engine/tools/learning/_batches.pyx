"""Replays games into a pool of positions, and draws shuffled sparse batches from it."""

cimport cython
from libc.math cimport exp
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from cython_ext.bitboard cimport Bitboard, pop_first
from cython_ext.board cimport Board, copy_board, in_check, is_capture, make, release
from cython_ext.intrinsics cimport next_random, prefetch, scale_down
from cython_ext.movegen cimport is_legal
from cython_ext.nnue.inputs cimport KODACHI, KODACHI_INPUTS, Lens, lenses, near_input
from cython_ext.pieces cimport GOLD, PAWN, hand_count, move_t
from cython_ext.position cimport Position
from cython_ext.score cimport SCORE_PER_LOG_ODDS, is_decisive
from cython_ext.system cimport map_pages, unmap_pages

cdef enum:
    MOST_ACTIVE = 80  # two inputs for each piece
    LONGEST_GAME = 65535

MOST_INPUTS = MOST_ACTIVE
MOST_PLIES = LONGEST_GAME
SCORE_SCALE = SCORE_PER_LOG_ODDS

cdef struct Lesson:  # all for the side to move
    int16_t inputs[2][MOST_ACTIVE]  # its own view, then the opponent's
    float chance  # of winning, as the searches judged it
    int8_t result
    uint8_t counts[2]


cdef int list_view(const Board* board, int view, int16_t* inputs) noexcept nogil:
    cdef const Lens* lens = &lenses[KODACHI][view][board.king[view]]
    cdef Bitboard occupied = board.occupied
    cdef int square, side, kind, held, count = 0
    while occupied:
        square = pop_first(&occupied)
        inputs[count] = lens.numbering.on_board[board.piece_on[square]][square]
        inputs[count + 1] = near_input(lens, board.piece_on[square], square)
        count += 1 + (inputs[count + 1] != KODACHI_INPUTS)
    for side in range(2):
        for kind in range(PAWN, GOLD + 1):
            for held in range(hand_count(board.hands[side], kind)):
                inputs[count] = lens.numbering.in_hand[side][kind] + held
                count += 1
    return count


cdef void list_inputs(const Board* board, Lesson* lesson) noexcept nogil:
    cdef int view
    for view in range(2):
        lesson.counts[view] = list_view(board, board.turn ^ view, lesson.inputs[view])


cdef inline bint is_instructive(const Board* board, move_t best, int score) noexcept nogil:
    """The search scores only quiet positions with the network, so those are what it should learn."""
    return not in_check(board) and not is_capture(board, best) and not is_decisive(score)


cdef void judge(const char* plies, int count, int result, double hindsight, float* chances) noexcept nogil:
    """TD(lambda): each ply's own chance of winning, blended with those that followed it, and at last the result."""
    cdef int16_t score
    cdef int ply
    cdef double later = (1 + result) / 2.0  # for the side that makes the last move
    for ply in range(count - 1, -1, -1):
        memcpy(&score, plies + 4 * ply + 2, 2)
        chances[ply] = hindsight * later + (1 - hindsight) / (1 + exp(-score / <double>SCORE_PER_LOG_ODDS))
        later = 1 - chances[ply]


def active_inputs(Position position not None):
    """Of the side to move, and of its opponent."""
    cdef Lesson lesson
    list_inputs(&position.board, &lesson)
    return tuple([[lesson.inputs[view][i] for i in range(lesson.counts[view])] for view in range(2)])


@cython.final
cdef class Pool:
    """Positions waiting to be drawn at random. Its memory is fixed, whatever passes through it."""

    cdef Lesson* lessons
    cdef Py_ssize_t capacity
    cdef Py_ssize_t size
    cdef uint64_t seed
    cdef double hindsight
    cdef Board board
    cdef float[LONGEST_GAME] chances

    def __cinit__(self, unsigned int capacity, uint64_t seed, double hindsight):
        self.capacity, self.seed, self.hindsight = capacity, seed, hindsight
        self.lessons = <Lesson*>map_pages(capacity * sizeof(Lesson))
        if not self.lessons:
            raise MemoryError("no memory for the pool of positions")

    def __dealloc__(self):
        unmap_pages(self.lessons, self.capacity * sizeof(Lesson))
        release(&self.board)

    def __len__(self):
        return self.size

    def add_game(self, Position start not None, bytes plies not None, int result, int first, int step):
        """Add the instructive ones of plies `first::step`, as far as there is room. `result` is for Black."""
        cdef const char* data = plies
        cdef Py_ssize_t before = self.size, count = len(plies) // 4
        cdef bint is_whole
        if count > LONGEST_GAME or not copy_board(&self.board, &start.board, count):
            raise ValueError("a game is too long")
        with nogil:
            is_whole = self.replay(data, count, result, first, step)
        if not is_whole:
            raise ValueError("a game holds an illegal move")
        return self.size - before

    cdef bint replay(self, const char* plies, int count, int result, int first, int step) noexcept nogil:
        cdef int16_t[2] ply
        cdef int at
        cdef Lesson* lesson
        judge(plies, count, result if (self.board.turn + count) % 2 else -result, self.hindsight, self.chances)
        for at in range(count):
            memcpy(ply, plies + 4 * at, 4)
            if not is_legal(&self.board, ply[0]):
                return False
            if at % step == first and self.size < self.capacity and is_instructive(&self.board, ply[0], ply[1]):
                lesson = &self.lessons[self.size]
                list_inputs(&self.board, lesson)
                lesson.chance, lesson.result = self.chances[at], -result if self.board.turn else result
                self.size += 1
            make(&self.board, ply[0])
        return True

    @cython.boundscheck(False)
    @cython.wraparound(False)
    def take(self, int32_t[::1] inputs, int32_t[::1] offsets, float[::1] chances, float[::1] results):
        """Draw as many positions as `chances` holds. View v of position n is `inputs[offsets[2n + v]:]`."""
        cdef Py_ssize_t n, count = len(chances), chosen
        if count > self.size or len(results) != count or len(offsets) != 2 * count + 1:
            raise ValueError("the batch does not fit")
        if len(inputs) < 2 * MOST_ACTIVE * count:
            raise ValueError("the batch does not fit")
        cdef int view, i, end = 0
        cdef Lesson* lesson
        cdef uint64_t ahead
        with nogil:
            for n in range(count):
                chosen = scale_down(next_random(&self.seed), self.size)
                ahead = self.seed
                lesson = &self.lessons[scale_down(next_random(&ahead), self.size - 1)]
                for i in range(6):
                    prefetch(<char*>lesson + 64 * i)
                lesson = &self.lessons[chosen]
                for view in range(2):
                    offsets[2 * n + view] = end
                    for i in range(MOST_ACTIVE):
                        inputs[end + i] = lesson.inputs[view][i]
                    end += lesson.counts[view]
                chances[n], results[n] = lesson.chance, lesson.result
                self.size -= 1
                lesson[0] = self.lessons[self.size]
            offsets[2 * count] = end


@cython.boundscheck(False)
@cython.wraparound(False)
def transpose(const int32_t[::1] inputs, const int32_t[::1] offsets, int32_t[::1] views, int32_t[::1] view_offsets):
    """List, for each input, the views of a batch from `take` in which it is on. It is a counting sort."""
    cdef int32_t[KODACHI_INPUTS] places
    cdef int view, i, total = 0, view_count = len(offsets) - 1
    if len(views) != len(inputs) or len(view_offsets) != KODACHI_INPUTS + 1 or offsets[view_count] != len(inputs):
        raise ValueError("the batch does not fit")
    with nogil:
        memset(places, 0, sizeof(places))
        for i in range(inputs.shape[0]):
            places[inputs[i]] += 1
        for i in range(KODACHI_INPUTS):
            view_offsets[i] = total
            total += places[i]
            places[i] = view_offsets[i]
        view_offsets[KODACHI_INPUTS] = total
        for view in range(view_count):
            for i in range(offsets[view], offsets[view + 1]):
                views[places[inputs[i]]] = view
                places[inputs[i]] += 1
