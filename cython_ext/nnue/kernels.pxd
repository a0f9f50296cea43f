from libc.stdint cimport int8_t, int16_t, int32_t


cdef extern from "nnue/kernels.h" nogil:
    enum:
        MAX_INPUTS "KD_MAX_INPUTS"
        MAX_OUTPUTS "KD_MAX_OUTPUTS"

    ctypedef struct Affine "kd_affine":
        const int8_t* weights
        const int32_t* biases
        int outputs

    ctypedef struct LayerStack "kd_layer_stack":
        Affine first
        Affine second
        const int32_t* output_weights
        int32_t output_bias
        bint is_sfnn
        int shortcut

    ctypedef struct Layers "kd_layers":
        int8_t first_weights[128][32][4]
        int8_t second_weights[8][32][4]
        int32_t first_biases[32]
        int32_t second_biases[32]
        int8_t output_weights[32]
        int32_t output_bias

    ctypedef struct Kernels "kd_kernels":
        const char* name
        void (*step)(int16_t*, const int16_t*, int, const int16_t**, int) noexcept nogil
        void (*apply)(int16_t*, int, const int16_t**, int, const int16_t**, int) noexcept nogil
        int32_t (*squared_output)(const int16_t*, const int16_t*, const int16_t*, int) noexcept nogil
        int32_t (*layered_output)(const int16_t*, const int16_t*, const Layers*) noexcept nogil
        int32_t (*propagate)(const int16_t*, const int16_t*, int, const LayerStack*) noexcept nogil
        int lanes
        int32_t (*squared_half)(const int16_t*, const int16_t*, int, const int16_t*, const int16_t*, int) noexcept nogil

    int available_kernels "kd_available_kernels"(const Kernels** sets)
