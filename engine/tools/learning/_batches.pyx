"""Puts games and packed positions into a shuffle buffer, and draws shuffled sparse batches from it."""

cimport cython
from libc.math cimport exp
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

from cython_ext.bitboard cimport Bitboard, pop_first
from cython_ext.board cimport Board, copy_board, in_check, is_capture, key_after, key_of, make, release, reserve
from cython_ext.intrinsics cimport next_random, prefetch, scale_down
from cython_ext.movegen cimport is_legal
from cython_ext.nnue.attack_features cimport ALL_FEATURES, MAX_ATTACK_FEATURES, AttackFeatures, list_attack_features
from cython_ext.nnue.features cimport KODACHI, KODACHI_FEATURES, KingBucket, king_buckets, king_relative_feature
from cython_ext.pieces cimport GOLD, PAWN, hand_count, move_t
from cython_ext.position cimport Position
from cython_ext.score cimport SCORE_PER_LOG_ODDS, is_decisive
from cython_ext.system cimport map_pages, unmap_pages
from engine.tools.learning._packed cimport Label, read_record, record_bytes

cdef enum:
    MAX_ACTIVE = 80 + MAX_ATTACK_FEATURES  # a piece has two of its own
    LONGEST_GAME = 65535

MAX_FEATURES = MAX_ACTIVE
MAX_PLIES = LONGEST_GAME
SCORE_SCALE = SCORE_PER_LOG_ODDS

cdef struct Sample:  # all for the side to move
    int16_t features[2][MAX_ACTIVE]  # its own perspective, then the opponent's
    float chance  # of winning, as the searches judged it
    int8_t result
    uint8_t counts[2]


cdef int list_perspective(const Board* board, int perspective, int16_t* features) noexcept nogil:
    cdef const KingBucket* bucket = &king_buckets[KODACHI][perspective][board.king[perspective]]
    cdef Bitboard occupied = board.occupied
    cdef int square, side, kind, held, count = 0
    while occupied:
        square = pop_first(&occupied)
        features[count] = bucket.numbering.on_board[board.piece_on[square]][square]
        features[count + 1] = king_relative_feature(bucket, board.piece_on[square], square)
        count += 1 + (features[count + 1] != KODACHI_FEATURES)
    for side in range(2):
        for kind in range(PAWN, GOLD + 1):
            for held in range(hand_count(board.hands[side], kind)):
                features[count] = bucket.numbering.in_hand[side][kind] + held
                count += 1
    return count


cdef void list_features(const Board* board, Sample* sample) noexcept nogil:
    cdef AttackFeatures attacks[2]
    cdef int perspective, row, count
    list_attack_features(attacks, board)
    for perspective in range(2):
        row = perspective ^ board.turn
        count = list_perspective(board, perspective, sample.features[row])
        memcpy(&sample.features[row][count], attacks[perspective].numbers, 2 * attacks[perspective].count)
        sample.counts[row] = count + attacks[perspective].count


cdef inline bint is_quiet(const Board* board, move_t best, int score) noexcept nogil:
    """The search scores only quiet positions with the network, so those are what it should learn."""
    return not in_check(board) and not (best and is_capture(board, best)) and not is_decisive(score)


cdef inline double chance_of(int score) noexcept nogil:
    return 1 / (1 + exp(-score / <double>SCORE_PER_LOG_ODDS))


cdef void td_targets(const char* plies, int count, int result, double td_lambda, float* chances) noexcept nogil:
    """TD(lambda): each ply's own chance of winning, blended with those that followed it, and at last the result."""
    cdef int16_t score
    cdef int ply
    cdef double later = (1 + result) / 2.0  # for the side that makes the last move
    for ply in range(count - 1, -1, -1):
        memcpy(&score, plies + 4 * ply + 2, 2)
        chances[ply] = td_lambda * later + (1 - td_lambda) * chance_of(score)
        later = 1 - chances[ply]


def active_features(Position position not None):
    """Of the side to move, and of its opponent."""
    cdef Sample sample
    list_features(&position.board, &sample)
    return tuple([[sample.features[side][i] for i in range(sample.counts[side])] for side in range(2)])


@cython.final
cdef class ShuffleBuffer:
    """Positions waiting to be drawn at random. Its memory is fixed, whatever passes through it."""

    cdef Sample* samples
    cdef Py_ssize_t capacity
    cdef Py_ssize_t size
    cdef uint64_t seed
    cdef double td_lambda
    cdef Board board
    cdef float[LONGEST_GAME] chances

    def __cinit__(self, unsigned int capacity, uint64_t seed, double td_lambda):
        self.capacity, self.seed, self.td_lambda = capacity, seed, td_lambda
        self.samples = <Sample*>map_pages(capacity * sizeof(Sample))
        if not self.samples:
            raise MemoryError("no memory for the shuffle buffer")

    def __dealloc__(self):
        unmap_pages(self.samples, self.capacity * sizeof(Sample))
        release(&self.board)

    def __len__(self):
        return self.size

    def add_game(self, Position start not None, bytes plies not None, int result, int first, int step):
        """Add the quiet ones of plies `first::step`, as far as there is room. `result` is for Black."""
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
        cdef Sample* sample
        td_targets(plies, count, result if (self.board.turn + count) % 2 else -result, self.td_lambda, self.chances)
        for at in range(count):
            memcpy(ply, plies + 4 * at, 4)
            if not is_legal(&self.board, ply[0]):
                return False
            if at % step == first and self.size < self.capacity and is_quiet(&self.board, ply[0], ply[1]):
                sample = &self.samples[self.size]
                list_features(&self.board, sample)
                sample.chance, sample.result = self.chances[at], -result if self.board.turn else result
                self.size += 1
            make(&self.board, ply[0])
        return True

    def add_packed(self, bytes records not None, bint is_hcpe, int first, int step):
        """The same for PSV or hcpe records. Returns how many it has added, and how many it cannot read.

        Where one record's move leads to the next, they are plies of a game, and TD(lambda) goes back along them.
        """
        cdef const uint8_t* data = records
        cdef Py_ssize_t before = self.size
        cdef int at, unread = 0, count = len(records) // record_bytes(is_hcpe)
        cdef uint64_t next_key = 0
        cdef double chance = 0, own
        cdef Label label
        cdef Sample* sample
        if not reserve(&self.board, 0):
            raise MemoryError
        with nogil:
            for at in range(count - 1, -1, -1):
                if not read_record(&self.board, &label, is_hcpe, data + at * record_bytes(is_hcpe)):
                    unread += 1
                    continue
                own = chance_of(label.score)
                if label.move and key_after(&self.board, label.move) == next_key:
                    chance = self.td_lambda * (1 - chance) + (1 - self.td_lambda) * own
                else:
                    chance = own
                next_key = key_of(self.board.now)
                if at % step == first and self.size < self.capacity and is_quiet(&self.board, label.move, label.score):
                    sample = &self.samples[self.size]
                    list_features(&self.board, sample)
                    sample.chance, sample.result = chance, label.result
                    self.size += 1
        return self.size - before, unread

    @cython.boundscheck(False)
    @cython.wraparound(False)
    def take(self, int32_t[::1] features, int32_t[::1] offsets, float[::1] chances, float[::1] results):
        """Draw as many positions as `chances` holds. Row 2n + p is position n from perspective p."""
        cdef Py_ssize_t n, count = len(chances), chosen
        if count > self.size or len(results) != count or len(offsets) != 2 * count + 1:
            raise ValueError("the batch does not fit")
        if len(features) < 2 * MAX_ACTIVE * count:
            raise ValueError("the batch does not fit")
        cdef int perspective, i, end = 0
        cdef Sample* sample
        cdef uint64_t ahead
        with nogil:
            for n in range(count):
                chosen = scale_down(next_random(&self.seed), self.size)
                ahead = self.seed
                sample = &self.samples[scale_down(next_random(&ahead), self.size - 1)]
                for i in range(<int>sizeof(Sample) // 64 + 1):
                    prefetch(<char*>sample + 64 * i)
                sample = &self.samples[chosen]
                for perspective in range(2):
                    offsets[2 * n + perspective] = end
                    for i in range(sample.counts[perspective]):
                        features[end + i] = sample.features[perspective][i]
                    end += sample.counts[perspective]
                chances[n], results[n] = sample.chance, sample.result
                self.size -= 1
                sample[0] = self.samples[self.size]
            offsets[2 * count] = end


@cython.boundscheck(False)
@cython.wraparound(False)
def transpose(const int32_t[::1] features, const int32_t[::1] offsets, int32_t[::1] rows, int32_t[::1] row_offsets):
    """List, for each feature, the rows of a batch from `take` in which it is active. It is a counting sort."""
    cdef int32_t[ALL_FEATURES] places
    cdef int row, i, total = 0, row_count = len(offsets) - 1
    if len(rows) != len(features) or len(row_offsets) != ALL_FEATURES + 1 or offsets[row_count] != len(features):
        raise ValueError("the batch does not fit")
    with nogil:
        memset(places, 0, sizeof(places))
        for i in range(features.shape[0]):
            places[features[i]] += 1
        for i in range(ALL_FEATURES):
            row_offsets[i] = total
            total += places[i]
            places[i] = row_offsets[i]
        row_offsets[ALL_FEATURES] = total
        for row in range(row_count):
            for i in range(offsets[row], offsets[row + 1]):
                rows[places[features[i]]] = row
                places[features[i]] += 1
