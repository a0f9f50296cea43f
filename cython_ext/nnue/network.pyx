"""Kodachi's own architecture: its weights, and the evaluator that runs them. `files.py` fills them in."""

cimport cython
from libc.stdint cimport int16_t, int64_t
from libc.stdlib cimport free
from libc.string cimport memcpy

from cython_ext.board cimport Board
from cython_ext.evaluator cimport Evaluation, Evaluator
from cython_ext.nnue._feature_transformer cimport (
    AccumulatorStack, FeatureTransformer, allocate_accumulators, set_up_transformer, update_accumulator,
)
from cython_ext.nnue.features cimport ABSOLUTE_FEATURES, KODACHI, KODACHI_FEATURES
from cython_ext.nnue.kernels cimport Kernels, available_kernels
from cython_ext.score cimport MAX_EVAL
from cython_ext.system cimport map_pages, unmap_pages

cdef enum:
    ONE_ACTIVATION = 255
    ONE_OUTPUT_WEIGHT = 64
    HUGE_PAGE = 2 << 20

FEATURE_COUNT, ABSOLUTE_FEATURE_COUNT = KODACHI_FEATURES, ABSOLUTE_FEATURES
MAX_WIDTH = 1024
ACTIVATION_SCALE, OUTPUT_SCALE = ONE_ACTIVATION, ONE_OUTPUT_WEIGHT


def kernel_names():
    """The instruction sets that this machine runs, fastest first."""
    cdef const Kernels* sets[4]
    return [sets[i].name.decode() for i in range(available_kernels(sets))]


@cython.final
cdef class Network(Evaluation):
    """`body` has the weights as a file does, and `scale` multiplies the output."""

    cdef FeatureTransformer transformer
    cdef int scale
    cdef size_t size
    cdef char* pages
    cdef int16_t* output_weights
    cdef int output_bias

    def __cinit__(self, int width, int scale, bytes body not None, kernels=None):
        if width % 32 or not 0 < width <= MAX_WIDTH:
            raise ValueError(f"no network is {width} wide")
        if not 0 < scale < 65536:
            raise ValueError("a network's scale is from 1 to 65535")
        cdef size_t row = 2 * width, transformer_size = row * (KODACHI_FEATURES + 1)
        if <size_t>len(body) != transformer_size + 2 * row + 4:
            raise ValueError("it is cut short")
        self.size = (transformer_size + 3 * row + HUGE_PAGE - 1) // HUGE_PAGE * HUGE_PAGE
        self.pages = <char*>map_pages(self.size)
        if not self.pages:
            raise MemoryError("no memory for the network")
        self.scale = scale
        set_up_transformer(&self.transformer, KODACHI, width, <int16_t*>self.pages, kernels)
        self.transformer.has_near_inputs = True
        # After the row of zeros.
        self.output_weights = <int16_t*>(self.pages + transformer_size + row)
        memcpy(self.pages, <const char*>body, transformer_size)
        memcpy(self.output_weights, <const char*>body + transformer_size, 2 * row)
        memcpy(&self.output_bias, <const char*>body + transformer_size + 2 * row, 4)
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

    cdef int raw_score(self, const Board* board) noexcept nogil:
        cdef const FeatureTransformer* transformer = &self.network.transformer
        cdef const int16_t* sums[2]
        cdef int perspective
        for perspective in range(2):
            sums[perspective ^ board.turn] = update_accumulator(transformer, &self.stack, board, perspective)
        # Squared clipped ReLU (SCReLU), and one output neuron.
        cdef int64_t output = transformer.kernels.squared_output(
            sums[0], sums[1], self.network.output_weights, transformer.width
        )
        output = (output // ONE_ACTIVATION + self.network.output_bias) * self.network.scale
        return max(-MAX_EVAL, min(output // (ONE_ACTIVATION * ONE_OUTPUT_WEIGHT), MAX_EVAL))

    cdef int score(self, const Board* board) noexcept nogil:
        return self.raw_score(board)
