"""Kodachi's own architecture: its weights, and the evaluator that runs them. `files.py` fills them in."""

cimport cython
from libc.stdint cimport int16_t, int32_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from cython_ext.board cimport Board
from cython_ext.evaluator cimport Evaluation, Evaluator, slot_of
from cython_ext.nnue._feature_transformer cimport (
    AccumulatorStack, FeatureTransformer, accumulator_at, allocate_accumulators, set_up_transformer, update_accumulator,
)
from cython_ext.nnue.attack_features cimport ALL_FEATURES, AttackFeatures, list_attack_features
from cython_ext.nnue.features cimport ABSOLUTE_FEATURES, KODACHI, KODACHI_FEATURES
from cython_ext.nnue.kernels cimport Kernels, available_kernels
from cython_ext.score cimport MAX_EVAL
from cython_ext.system cimport map_pages, unmap_pages

cdef enum:
    ONE_ACTIVATION = 255
    ONE_OUTPUT_WEIGHT = 64
    HUGE_PAGE = 2 << 20

FEATURE_COUNT, PIECE_FEATURE_COUNT, ABSOLUTE_FEATURE_COUNT = ALL_FEATURES, KODACHI_FEATURES, ABSOLUTE_FEATURES
MAX_WIDTH = 1024
ACTIVATION_SCALE, OUTPUT_SCALE = ONE_ACTIVATION, ONE_OUTPUT_WEIGHT


def kernel_names():
    """The instruction sets that this machine runs, fastest first."""
    cdef const Kernels* sets[4]
    return [sets[i].name.decode() for i in range(available_kernels(sets))]


@cython.final
cdef class Network(Evaluation):
    """`body` has the weights as a file does, with the attack features or without. `scale` multiplies the output."""

    cdef FeatureTransformer transformer
    cdef int scale
    cdef size_t size
    cdef char* pages
    cdef int16_t* attack_weights  # indexed by feature, as the transformer's are; NULL if it has none
    cdef int16_t* output_weights
    cdef int output_bias

    def __cinit__(self, int width, int scale, bytes body not None, kernels=None):
        if width % 32 or not 0 < width <= MAX_WIDTH:
            raise ValueError(f"no network is {width} wide")
        if not 0 < scale < 65536:
            raise ValueError("a network's scale is from 1 to 65535")
        cdef size_t row = 2 * width, pieces_end = row * (1 + KODACHI_FEATURES), features_end = len(body) - 2 * row - 4
        if features_end != pieces_end and features_end != row * (1 + ALL_FEATURES):
            raise ValueError("it is cut short")
        self.size = (len(body) + row + HUGE_PAGE - 1) // HUGE_PAGE * HUGE_PAGE
        self.pages = <char*>map_pages(self.size)
        if not self.pages:
            raise MemoryError("no memory for the network")
        self.scale = scale
        set_up_transformer(&self.transformer, KODACHI, width, <int16_t*>self.pages, kernels)
        self.transformer.has_near_inputs = True
        # The transformer's row of zeros comes between the two.
        memcpy(self.pages, <const char*>body, pieces_end)
        memcpy(self.pages + pieces_end + row, <const char*>body + pieces_end, len(body) - pieces_end)
        self.attack_weights = self.transformer.weights + width if features_end > pieces_end else NULL
        self.output_weights = <int16_t*>(self.pages + features_end + row)
        memcpy(&self.output_bias, self.output_weights + 2 * width, 4)
        if any([abs(weight) > 127 for weight in self.output_weights[:2 * width]]):
            raise ValueError("an output weight is beyond 127")

    def __dealloc__(self):
        unmap_pages(self.pages, self.size)

    def evaluator(self):
        return _NetworkEvaluator(self)


@cython.final
cdef class _NetworkEvaluator(Evaluator):
    cdef Network network
    cdef void* memory
    cdef AccumulatorStack stack

    def __cinit__(self, Network network not None):
        self.network = network
        self.memory = allocate_accumulators(&network.transformer, &self.stack)

    def __dealloc__(self):
        free(self.memory)

    cdef inline int32_t half_output(self, const Board* board, int perspective, AttackFeatures* attacks) noexcept nogil:
        """Squared clipped ReLU (SCReLU) of the accumulator and the attack features, times the output's weights."""
        cdef const FeatureTransformer* transformer = &self.network.transformer
        return transformer.kernels.squared_half(
            accumulator_at(transformer, &self.stack, slot_of(board, board.now), perspective),
            self.network.output_weights + transformer.width * (perspective ^ board.turn), transformer.width,
            self.network.attack_weights, attacks[perspective].numbers, attacks[perspective].count,
        )

    cdef int raw_score(self, const Board* board) noexcept nogil:
        cdef AttackFeatures attacks[2]
        cdef int perspective
        for perspective in range(2):
            update_accumulator(&self.network.transformer, &self.stack, board, perspective)
            attacks[perspective].count = 0
        if self.network.attack_weights:
            list_attack_features(attacks, board)
        cdef int64_t output = <int64_t>self.half_output(board, 0, attacks) + self.half_output(board, 1, attacks)
        output = (output // ONE_ACTIVATION + self.network.output_bias) * self.network.scale
        return max(-MAX_EVAL, min(output // (ONE_ACTIVATION * ONE_OUTPUT_WEIGHT), MAX_EVAL))

    cdef int score(self, const Board* board) noexcept nogil:
        return self.raw_score(board)
