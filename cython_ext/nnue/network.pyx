"""An NNUE's weights, and the evaluator that runs them. `files.py` fills them in."""

cimport cython
from cpython.buffer cimport PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.stdint cimport int16_t, int64_t, uintptr_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from cython_ext.board cimport Board
from cython_ext.evaluator cimport PATH_SLOTS, Evaluation, Evaluator
from cython_ext.nnue._feature_transformer cimport AccumulatorStack, FeatureTransformer, update_accumulator
from cython_ext.nnue.features cimport ABSOLUTE_FEATURES, HALF_KP, K_P, KODACHI, KODACHI_FEATURES, king_buckets
from cython_ext.nnue.kernels cimport Kernels, Layers, available_kernels
from cython_ext.pieces cimport SQUARES
from cython_ext.score cimport MAX_EVAL
from cython_ext.system cimport map_pages, unmap_pages

from enum import IntEnum

cdef enum:
    ONE_ACTIVATION = 255
    ONE_OUTPUT_WEIGHT = 64
    YANEURAOU_WIDTH = 256
    YANEURAOU_MAX_SCORE = 31753
    YANEURAOU_PAWN = 90
    HUGE_PAGE = 2 << 20

Architecture = IntEnum("Architecture", {"KODACHI": KODACHI, "HALF_KP": HALF_KP, "K_P": K_P}, module=__name__)
FEATURE_COUNTS = {Architecture.KODACHI: KODACHI_FEATURES, Architecture.HALF_KP: 125388, Architecture.K_P: 1710}
ABSOLUTE_FEATURE_COUNT = ABSOLUTE_FEATURES
MAX_WIDTH = 1024
ACTIVATION_SCALE, OUTPUT_SCALE = ONE_ACTIVATION, ONE_OUTPUT_WEIGHT

cdef const Kernels* kernel_sets[4]
cdef int kernel_count = available_kernels(kernel_sets)


def kernel_names():
    """The instruction sets that this machine runs, fastest first."""
    return [kernel_sets[i].name.decode() for i in range(kernel_count)]


cdef const char* regroup(const char* source, char* grouped, int inputs) noexcept:
    """From [output][input] to the kernels' [input / 4][output][input % 4]."""
    cdef int output, group
    for output in range(32):
        for group in range(inputs // 4):
            memcpy(grouped + 128 * group + 4 * output, source + inputs * output + 4 * group, 4)
    return source + 32 * inputs


@cython.final
cdef class Network(Evaluation):
    """`scale` multiplies the output of Kodachi's architecture, and divides that of YaneuraOu's."""

    cdef FeatureTransformer transformer
    cdef int architecture
    cdef int scale
    cdef size_t transformer_size
    cdef size_t size
    cdef char* pages
    cdef Layers* layers
    cdef int16_t* output_weights
    cdef int output_bias

    def __cinit__(self, int architecture, int width, int scale, kernels=None):
        if width % 32 or not 0 < width <= MAX_WIDTH or (architecture != KODACHI and width != YANEURAOU_WIDTH):
            raise ValueError(f"no network is {width} wide")
        if not 0 < scale < 65536:
            raise ValueError("a network's scale is from 1 to 65535")
        self.transformer_size = 2 * width * (FEATURE_COUNTS[architecture] + 1)
        self.size = (self.transformer_size + 6 * width + sizeof(Layers) + HUGE_PAGE - 1) // HUGE_PAGE * HUGE_PAGE
        self.pages = <char*>map_pages(self.size)
        if not self.pages:
            raise MemoryError("no memory for the network")
        self.architecture, self.scale = architecture, scale
        self.transformer.kernels = kernel_sets[<int>(0 if kernels is None else kernel_names().index(kernels))]
        self.transformer.lenses[0] = &king_buckets[architecture][0][0]
        self.transformer.lenses[1] = &king_buckets[architecture][1][0]
        self.transformer.width = width
        self.transformer.counts_absent_pieces = architecture != KODACHI
        self.transformer.has_near_inputs = architecture == KODACHI
        self.transformer.biases = <int16_t*>self.pages
        self.transformer.weights = self.transformer.biases + width
        self.output_weights = <int16_t*>(self.pages + self.transformer_size) + width
        self.layers = <Layers*>(self.output_weights + 2 * width)

    def __dealloc__(self):
        unmap_pages(self.pages, self.size)

    def _read_feature_transformer(self, source):
        """Biases, then weights. They go straight into place, as a second copy of HalfKP would take 64 MB."""
        with PyMemoryView_FromMemory(self.pages, self.transformer_size, PyBUF_WRITE) as view:
            if source.readinto(view) != self.transformer_size:
                raise ValueError("it is cut short")

    def _set_output(self, bytes weights not None, int bias):
        if len(weights) != 4 * self.transformer.width:
            raise ValueError("it is cut short")
        memcpy(self.output_weights, <const char*>weights, len(weights))
        self.output_bias = bias
        if any([abs(weight) > 127 for weight in self.output_weights[:2 * self.transformer.width]]):
            raise ValueError("an output weight is beyond 127")

    def _set_layers(self, bytes data not None):
        if len(data) != 128 + 32 * 512 + 128 + 32 * 32 + 4 + 32:
            raise ValueError("it is cut short")
        cdef const char* source = data
        memcpy(self.layers.first_biases, source, 128)
        source = regroup(source + 128, <char*>self.layers.first_weights, 512)
        memcpy(self.layers.second_biases, source, 128)
        source = regroup(source + 128, <char*>self.layers.second_weights, 32)
        memcpy(&self.layers.output_bias, source, 4)
        memcpy(self.layers.output_weights, source + 4, 32)

    def evaluator(self):
        return _NetworkEvaluator(self)


@cython.final
cdef class _NetworkEvaluator(Evaluator):
    cdef Network network
    cdef void* memory
    cdef AccumulatorStack stack

    def __cinit__(self, Network network not None):
        self.network = network
        self.memory = calloc((PATH_SLOTS + SQUARES) * 4 * network.transformer.width + 64, 1)
        if not self.memory:
            raise MemoryError("no memory for an evaluator")
        self.stack.sums = <int16_t*>((<uintptr_t>self.memory + 63) // 64 * 64)

    def __dealloc__(self):
        free(self.memory)

    cdef int raw_score(self, const Board* board) noexcept nogil:
        cdef const FeatureTransformer* transformer = &self.network.transformer
        cdef const int16_t* sums[2]
        cdef int perspective
        for perspective in range(2):
            sums[perspective ^ board.turn] = update_accumulator(transformer, &self.stack, board, perspective)
        cdef int64_t output
        if self.network.architecture == KODACHI:
            # Squared clipped ReLU (SCReLU), and one output neuron.
            output = transformer.kernels.squared_output(
                sums[0], sums[1], self.network.output_weights, transformer.width
            )
            output = (output // ONE_ACTIVATION + self.network.output_bias) * self.network.scale
            return max(-MAX_EVAL, min(output // (ONE_ACTIVATION * ONE_OUTPUT_WEIGHT), MAX_EVAL))
        output = transformer.kernels.layered_output(sums[0], sums[1], self.network.layers) // self.network.scale
        return max(-YANEURAOU_MAX_SCORE, min(output, YANEURAOU_MAX_SCORE))

    cdef int score(self, const Board* board) noexcept nogil:
        cdef int raw = self.raw_score(board)
        if self.network.architecture == KODACHI:
            return raw
        return max(-MAX_EVAL, min(raw * 100 // YANEURAOU_PAWN, MAX_EVAL))
