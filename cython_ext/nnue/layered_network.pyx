"""YaneuraOu's networks: a feature transformer, a bucket rule, and a stack of layers for each bucket.

`nn_bin.py` fills them in. Every size is padded with zeros to what the kernels take, so any shape runs on the same code.
"""

cimport cython
from cpython.buffer cimport PyBUF_WRITE
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.stdint cimport int8_t, int16_t, int32_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, memmove, memset

from cython_ext.board cimport Board
from cython_ext.evaluator cimport Evaluation, Evaluator
from cython_ext.nnue._half_kpe9 cimport AttackCounts, BoardFeatures, accumulator_with_attacks, count_attacks
from cython_ext.nnue._buckets cimport BucketRule, stack_number
from cython_ext.nnue._feature_transformer cimport (
    AccumulatorStack, FeatureTransformer, allocate_accumulators, set_up_transformer, update_accumulator,
)
from cython_ext.nnue.features cimport BONA_PIECES
from cython_ext.nnue.kernels cimport Affine, LayerStack
from cython_ext.pieces cimport GOLD, PAWN, SQUARES
from cython_ext.score cimport MAX_EVAL
from cython_ext.system cimport map_pages, physical_memory, unmap_pages

import math

from cython_ext.nnue.architectures import FEATURE_SETS, HAND_RULES, PROGRESS_RULES
from cython_ext.notation import PIECE_TEXT

cdef enum:
    YANEURAOU_MAX_SCORE = 31753
    YANEURAOU_PAWN = 90
    HUGE_PAGE = 2 << 20
    MOST_LANES = 16

PROGRESS_BYTES = 4 * (1 + SQUARES * BONA_PIECES)


cdef inline size_t padded(size_t size, size_t unit) noexcept:
    return (size + unit - 1) // unit * unit


def stack_bytes(architecture):
    """In a file, where each layer has its biases and then a row of weights, padded to 32, for each output."""
    return sum([outputs * (4 + padded(inputs, 32)) for inputs, outputs in architecture.layers])


def memory_needed(architecture):
    """In bytes, at most."""
    cdef size_t width = padded_width(architecture)
    cdef size_t first = padded(architecture.layers[0][1], MOST_LANES), second = padded(architecture.second, MOST_LANES)
    inputs, hidden = (width, 2 * first) if architecture.is_sfnn else (2 * width, first)
    stack = sizeof(LayerStack) + first * (inputs + 4) + second * (hidden + 8) + 4 * 64
    transformer = 2 * width * (FEATURE_SETS[architecture.features].size + 1)
    # The kernels may read a little beyond the last weights.
    return padded(transformer + PROGRESS_BYTES + architecture.stacks * stack + 16 * max(first, second) + 128, HUGE_PAGE)


cdef size_t padded_width(architecture):
    return padded(architecture.width, 128 if architecture.is_sfnn else 64)


cdef int fill_rule(BucketRule* rule, architecture) except -1:
    hands, zones = HAND_RULES[architecture.hands], architecture.king_zones
    cdef int kind, stage
    rule.hand_zones, rule.king_zones, rule.king_zone = hands.zones, max(zones) + 1, zones
    for kind in range(PAWN, GOLD + 1):
        rule.hand_bits[kind] = sum([1 << bit for bit, group in enumerate(hands.groups) if PIECE_TEXT[kind] in group])
        rule.hand_points[kind] = hands.points.get(PIECE_TEXT[kind], 0)
    rule.stages = PROGRESS_RULES[architecture.progress]
    for stage in range(1, rule.stages):
        # Progress is a sigmoid, in 256 steps, of a sum that is in 65,536ths.
        step = (256 * stage + rule.stages - 1) // rule.stages
        rule.stage_starts[stage] = round(65536 * math.log(<double>step / (256 - step)))
    return 0


@cython.final
cdef class LayeredNetwork(Evaluation):
    """`fv_scale` divides its output."""

    cdef readonly object architecture
    cdef readonly int fv_scale
    cdef FeatureTransformer transformer
    cdef bint counts_attacks
    cdef BucketRule rule
    cdef LayerStack* stacks
    cdef int stacks_added
    cdef char* pages
    cdef size_t size
    cdef size_t used

    def __cinit__(self, architecture, int fv_scale, kernels=None):
        if not 0 < fv_scale < 65536:
            raise ValueError("a network's scale is from 1 to 65535")
        self.architecture, self.fv_scale, self.size = architecture, fv_scale, memory_needed(architecture)
        self.pages = <char*>map_pages(self.size) if self.size < physical_memory() else NULL
        if not self.pages:
            raise MemoryError(f"{architecture} needs {self.size >> 20} MB of memory, which cannot be had")
        features, width = FEATURE_SETS[architecture.features], padded_width(architecture)
        cdef int16_t* rows = <int16_t*>self.take(2 * width * (features.size + 1))
        set_up_transformer(&self.transformer, features.numbering, width, rows, kernels)
        self.transformer.counts_absent_pieces = True
        self.counts_attacks = architecture.features == "halfkpe9"
        fill_rule(&self.rule, architecture)
        self.rule.progress_weights = <int32_t*>self.take(PROGRESS_BYTES)
        self.stacks = <LayerStack*>self.take(architecture.stacks * sizeof(LayerStack))

    def __dealloc__(self):
        unmap_pages(self.pages, self.size)

    cdef void* take(self, size_t size) noexcept:
        self.used += padded(size, 64)
        return self.pages + self.used - padded(size, 64)

    def transformer_buffer(self):
        """For the biases and weights as int16, unpadded. They go straight here: a copy could take a gigabyte."""
        size = 2 * self.architecture.width * (FEATURE_SETS[self.architecture.features].size + 1)
        return PyMemoryView_FromMemory(self.pages, size, PyBUF_WRITE)

    def progress_buffer(self):
        return PyMemoryView_FromMemory(<char*>self.rule.progress_weights, PROGRESS_BYTES, PyBUF_WRITE)

    def finish_transformer(self):
        cdef int16_t* rows = self.transformer.biases
        cdef size_t halves = 2 if self.architecture.is_sfnn else 1
        cdef size_t given = self.architecture.width // halves, wanted = self.transformer.width // halves
        cdef size_t part = halves * (FEATURE_SETS[self.architecture.features].size + 1)
        with nogil:
            while part and given != wanted:
                part -= 1
                memmove(rows + part * wanted, rows + part * given, 2 * given)
                memset(rows + part * wanted + given, 0, 2 * (wanted - given))
        if self.architecture.features == "ka2":
            self.merge_king_features()

    cdef void merge_king_features(self) noexcept:
        """K-A2 has features for either king on a square, for ours, and for theirs. K-P has only the last two."""
        cdef size_t i, plane = SQUARES * self.transformer.width
        cdef int16_t* kings = self.transformer.weights + BONA_PIECES * self.transformer.width
        cdef int16_t either
        for i in range(plane):
            either = kings[i]
            kings[i], kings[plane + i] = either + kings[plane + i], either + kings[2 * plane + i]

    def add_stack(self, bytes data not None):
        architecture = self.architecture
        if len(data) != stack_bytes(architecture) or self.stacks_added == self.stack_count():
            raise ValueError("it is cut short")
        cdef LayerStack* stack = &self.stacks[self.stacks_added]
        cdef const char* source = data
        cdef int i, first = architecture.first, second = architecture.second, inputs = architecture.inputs
        stack.is_sfnn, stack.shortcut = architecture.is_sfnn, first if architecture.has_shortcut else -1
        cdef int outputs = first + (stack.shortcut >= 0), halves = 2 if stack.is_sfnn else 1
        source = self.read_affine(&stack.first, source, outputs, 2, inputs // 2, self.transformer.width // halves)
        if architecture.shards:
            self.keep_shards(&stack.first, outputs, architecture.common, architecture.shards)
        source = self.read_affine(&stack.second, source, second, halves, first, stack.first.outputs)
        memcpy(&stack.output_bias, source, 4)
        cdef int32_t* output_weights = <int32_t*>self.take(4 * stack.second.outputs)
        for i in range(second):
            output_weights[i] = <int8_t>source[4 + i]
        stack.output_weights = output_weights
        self.stacks_added += 1

    cdef int stack_count(self) noexcept:
        return self.rule.hand_zones ** 2 * self.rule.king_zones ** 2 * self.rule.stages

    cdef const char* read_affine(
        self, Affine* layer, const char* source, int outputs, int parts, int given, int wanted
    ) noexcept:
        """The inputs come in `parts` of `given` each, which are padded to `wanted`. Returns where the layer ends."""
        layer.outputs = padded(outputs, self.transformer.kernels.lanes)
        layer.biases = <int32_t*>memcpy(self.take(4 * layer.outputs), source, 4 * outputs)
        layer.weights = <int8_t*>self.take(parts * wanted * layer.outputs)
        source += 4 * outputs
        cdef int output, part, i
        for output in range(outputs):
            for part in range(parts):
                for i in range(given):
                    weight_at(layer, output, part * wanted + i)[0] = source[part * given + i]
            source += padded(parts * given, 32)
        return source

    cdef int keep_shards(self, Affine* layer, int outputs, int common, int shards) except -1:
        """A file has a weight for every input, and those of the other shards do not count."""
        cdef int output, i, inputs = self.architecture.inputs, half = inputs // 2, shard = (inputs - common) // shards
        for output in range(outputs):
            for i in range(common, inputs):
                if (i - common) // shard != output // (outputs // shards):
                    weight_at(layer, output, i // half * self.transformer.width // 2 + i % half)[0] = 0
        return 0

    def evaluator(self):
        if self.stacks_added != self.stack_count():
            raise ValueError("the network has not been read whole")
        return _LayeredEvaluator(self)


cdef inline int8_t* weight_at(const Affine* layer, unsigned output, unsigned input) noexcept:
    return <int8_t*>layer.weights + (input // 4 * layer.outputs + output) * 4 + input % 4


@cython.final
cdef class _LayeredEvaluator(Evaluator):
    cdef LayeredNetwork network
    cdef void* memory
    cdef BoardFeatures* attack_cache
    cdef AccumulatorStack stack

    def __cinit__(self, LayeredNetwork network not None):
        self.network = network
        self.memory = allocate_accumulators(&network.transformer, &self.stack)
        if network.counts_attacks:
            self.attack_cache = <BoardFeatures*>calloc(2 * SQUARES, sizeof(BoardFeatures))
            if not self.attack_cache:
                raise MemoryError("no memory for an evaluator")

    def __dealloc__(self):
        free(self.memory)
        free(self.attack_cache)

    cdef int raw_score(self, const Board* board) noexcept nogil:
        cdef const FeatureTransformer* transformer = &self.network.transformer
        cdef const int16_t* sums[2]
        cdef AttackCounts counts
        cdef int perspective
        if self.attack_cache:
            count_attacks(board, &counts)
        for perspective in range(2):
            sums[perspective ^ board.turn] = (
                accumulator_with_attacks(transformer, &self.stack, self.attack_cache, board, &counts, perspective)
                if self.attack_cache
                else update_accumulator(transformer, &self.stack, board, perspective)
            )
        cdef const LayerStack* layers = &self.network.stacks[stack_number(&self.network.rule, board)]
        cdef int output = transformer.kernels.propagate(sums[0], sums[1], transformer.width, layers)
        return max(-YANEURAOU_MAX_SCORE, min(output // self.network.fv_scale, YANEURAOU_MAX_SCORE))

    cdef int score(self, const Board* board) noexcept nogil:
        return max(-MAX_EVAL, min(self.raw_score(board) * 100 // YANEURAOU_PAWN, MAX_EVAL))
