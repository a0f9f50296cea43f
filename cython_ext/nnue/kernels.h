/* The networks' vector arithmetic. Each instruction set supplies a few primitives, and kernels_body.h builds the
   same kernels from them. All sums are exact or wrap round, so the sets agree to the bit. */
#ifndef KODACHI_KERNELS_H
#define KODACHI_KERNELS_H

#include <stdint.h>
#include <string.h>

enum { KD_MAX_INPUTS = 32768, KD_MAX_OUTPUTS = 1024 };

/* Weights are stored as [input / 4][output][input % 4]. Those of 12 more inputs may be read, and count for nothing.
   `outputs` is a multiple of the kernels' lanes. */
typedef struct {
    const int8_t *weights;
    const int32_t *biases;
    int outputs;
} kd_affine;

/* What follows the feature transformer in YaneuraOu's networks: two hidden layers and an output. In an SFNN the first
   layer gets the product of each accumulator's halves, and the second gets the first's squares, and then its values. */
typedef struct {
    kd_affine first, second;
    const int32_t *output_weights;
    int32_t output_bias;
    int is_sfnn;
    int shortcut; /* the output of the first layer that is added to the result, or -1 */
} kd_layer_stack;

/* For plug-ins: a stack of 512-32-32-1 in one block. */
typedef struct {
    int8_t first_weights[128][32][4];
    int8_t second_weights[8][32][4];
    int32_t first_biases[32];
    int32_t second_biases[32];
    int8_t output_weights[32];
    int32_t output_bias;
} kd_layers;

/* Rows and sums are aligned to 64 bytes, and a width is a multiple of 32. */
typedef struct {
    const char *name;
    void (*step)(int16_t *sums, const int16_t *before, int width, const int16_t **rows, int pairs);
    void (*apply)(int16_t *sums, int width, const int16_t **added, int adds, const int16_t **removed, int removes);
    int32_t (*squared_output)(const int16_t *ours, const int16_t *theirs, const int16_t *weights, int width);
    int32_t (*layered_output)(const int16_t *ours, const int16_t *theirs, const kd_layers *layers);
    /* Here a width is a multiple of 64, and in an SFNN of 128. */
    int32_t (*propagate)(const int16_t *ours, const int16_t *theirs, int width, const kd_layer_stack *stack);
    int lanes; /* of 32 bits, in a vector */
    int32_t (*squared_half)(
        const int16_t *sums, const int16_t *weights, int width, const int16_t *rows, const int16_t *features, int count
    );
} kd_kernels;

/* The numbers of the bits that are set in a nibble, 16 bits each. */
#define KD_SET_BITS(n, bit, rest) ((n) >> (bit) & 1 ? (uint64_t)(rest) << 16 | (bit) : (rest))
#define KD_NIBBLE(n) KD_SET_BITS(n, 0, KD_SET_BITS(n, 1, KD_SET_BITS(n, 2, KD_SET_BITS(n, 3, 0))))
#define KD_FOUR_NIBBLES(n) KD_NIBBLE(n), KD_NIBBLE(n + 1), KD_NIBBLE(n + 2), KD_NIBBLE(n + 3)
static const uint64_t kd_set_bits[16] = {KD_FOUR_NIBBLES(0), KD_FOUR_NIBBLES(4), KD_FOUR_NIBBLES(8), KD_FOUR_NIBBLES(12)};

#define KD_JOIN_(a, b) a##_##b
#define KD_JOIN(a, b) KD_JOIN_(a, b)
#define KD_TEXT_(a) #a
#define KD_TEXT(a) KD_TEXT_(a)
#define KD(name) KD_JOIN(KD_JOIN(kd, SET), name)
#define KD_PRIMITIVE static inline __attribute__((always_inline)) TARGET

/* The primitives, on vectors of BYTES bytes:
     squares(total, x, w)   adds v * v * w to 32-bit lanes, where v is x held to 0..255, and |w| < 128
     product(x, y)          x * y / 512, with both held to 0..254; or at most 0 where y is negative
     narrow(low, high)      two vectors as bytes held to 0..127
     clip(x, least, most)   holds signed 32-bit lanes within bounds
     store_bytes(out, x)    writes 32-bit lanes of 0..127 as bytes
     nonzero(bytes)         one bit for each group of four bytes that is not all zero
     dot(total, four, w)    adds to each 32-bit lane its four weights times the same four inputs */

#define SET plain
#define TARGET
#define BYTES 16
#include "kernels_types.h"
KD_PRIMITIVE I32 KD(squares)(I32 total, I16 x, I16 w) {
    for (int i = 0; i < 8; i++) {
        int v = (int16_t)x[i] < 0 ? 0 : x[i] > 255 ? 255 : x[i];
        total[i / 2] += (uint32_t)(v * v * (int16_t)w[i]);
    }
    return total;
}
KD_PRIMITIVE int KD(held)(int x, int least, int most) { return x < least ? least : x > most ? most : x; }
KD_PRIMITIVE I16 KD(product)(I16 x, I16 y) {
    for (int i = 0; i < 8; i++) x[i] = KD(held)((int16_t)x[i], 0, 254) * KD(held)((int16_t)y[i], 0, 254) >> 9;
    return x;
}
KD_PRIMITIVE I32 KD(narrow)(I16 low, I16 high) {
    uint8_t bytes[16];
    I32 both;
    for (int i = 0; i < 8; i++) {
        bytes[i] = KD(held)((int16_t)low[i], 0, 127);
        bytes[i + 8] = KD(held)((int16_t)high[i], 0, 127);
    }
    memcpy(&both, bytes, 16);
    return both;
}
KD_PRIMITIVE S32 KD(clip)(S32 x, int least, int most) {
    for (int i = 0; i < 4; i++) x[i] = KD(held)(x[i], least, most);
    return x;
}
KD_PRIMITIVE void KD(store_bytes)(uint8_t *out, S32 x) {
    for (int i = 0; i < 4; i++) out[i] = x[i];
}
KD_PRIMITIVE uint64_t KD(nonzero)(I32 bytes) {
    return (bytes[0] != 0) | (bytes[1] != 0) << 1 | (bytes[2] != 0) << 2 | (bytes[3] != 0) << 3;
}
KD_PRIMITIVE I32 KD(dot)(I32 total, uint32_t four, const int8_t *w) {
    for (int i = 0; i < 16; i++) total[i / 4] += (uint32_t)((int)(four >> i % 4 * 8 & 255) * w[i]);
    return total;
}
#include "kernels_body.h"

#if defined(__x86_64__)
#include <cpuid.h>
#include <immintrin.h>

#define SET avx2
#define TARGET __attribute__((target("avx2")))
#define BYTES 32
#include "kernels_types.h"
KD_PRIMITIVE I32 KD(squares)(I32 total, I16 x, I16 w) {
    __m256i v = _mm256_min_epi16(_mm256_max_epi16((__m256i)x, _mm256_setzero_si256()), _mm256_set1_epi16(255));
    return total + (I32)_mm256_madd_epi16(v, _mm256_mullo_epi16(v, (__m256i)w));
}
KD_PRIMITIVE I16 KD(product)(I16 x, I16 y) {
    __m256i most = _mm256_set1_epi16(254), v = _mm256_max_epi16((__m256i)x, _mm256_setzero_si256());
    return (I16)_mm256_mulhi_epi16(_mm256_slli_epi16(_mm256_min_epi16(v, most), 7), _mm256_min_epi16((__m256i)y, most));
}
KD_PRIMITIVE I32 KD(narrow)(I16 low, I16 high) {
    __m256i bytes = _mm256_max_epi8(_mm256_packs_epi16((__m256i)low, (__m256i)high), _mm256_setzero_si256());
    return (I32)_mm256_permute4x64_epi64(bytes, 0xD8);
}
KD_PRIMITIVE S32 KD(clip)(S32 x, int least, int most) {
    return (S32)_mm256_min_epi32(_mm256_max_epi32((__m256i)x, _mm256_set1_epi32(least)), _mm256_set1_epi32(most));
}
KD_PRIMITIVE void KD(store_bytes)(uint8_t *out, S32 x) {
    __m128i words = _mm_packs_epi32(_mm256_castsi256_si128((__m256i)x), _mm256_extracti128_si256((__m256i)x, 1));
    _mm_storel_epi64((__m128i *)out, _mm_packs_epi16(words, words));
}
KD_PRIMITIVE uint64_t KD(nonzero)(I32 bytes) {
    return _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32((__m256i)bytes, _mm256_setzero_si256())));
}
KD_PRIMITIVE I32 KD(dot)(I32 total, uint32_t four, const int8_t *w) {
    __m256i pairs = _mm256_maddubs_epi16(_mm256_set1_epi32(four), _mm256_load_si256((const __m256i *)w));
    return total + (I32)_mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
}
#include "kernels_body.h"

#define SET avx512
#define TARGET __attribute__((target("avx512f,avx512bw,avx512vnni")))
#define BYTES 64
#include "kernels_types.h"
KD_PRIMITIVE I32 KD(squares)(I32 total, I16 x, I16 w) {
    __m512i v = _mm512_min_epi16(_mm512_max_epi16((__m512i)x, _mm512_setzero_si512()), _mm512_set1_epi16(255));
    return total + (I32)_mm512_madd_epi16(v, _mm512_mullo_epi16(v, (__m512i)w));
}
KD_PRIMITIVE I16 KD(product)(I16 x, I16 y) {
    __m512i most = _mm512_set1_epi16(254), v = _mm512_max_epi16((__m512i)x, _mm512_setzero_si512());
    return (I16)_mm512_mulhi_epi16(_mm512_slli_epi16(_mm512_min_epi16(v, most), 7), _mm512_min_epi16((__m512i)y, most));
}
KD_PRIMITIVE I32 KD(narrow)(I16 low, I16 high) {
    __m512i bytes = _mm512_max_epi8(_mm512_packs_epi16((__m512i)low, (__m512i)high), _mm512_setzero_si512());
    return (I32)_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), bytes);
}
KD_PRIMITIVE S32 KD(clip)(S32 x, int least, int most) {
    return (S32)_mm512_min_epi32(_mm512_max_epi32((__m512i)x, _mm512_set1_epi32(least)), _mm512_set1_epi32(most));
}
KD_PRIMITIVE void KD(store_bytes)(uint8_t *out, S32 x) {
    _mm_storeu_si128((__m128i *)out, _mm512_cvtepi32_epi8((__m512i)x));
}
KD_PRIMITIVE uint64_t KD(nonzero)(I32 bytes) { return _mm512_test_epi32_mask((__m512i)bytes, (__m512i)bytes); }
KD_PRIMITIVE I32 KD(dot)(I32 total, uint32_t four, const int8_t *w) {
    return (I32)_mm512_dpbusd_epi32((__m512i)total, _mm512_set1_epi32(four), _mm512_load_si512(w));
}
#include "kernels_body.h"

/* Fills `sets` with those that this machine runs, fastest first, and returns their number. It asks cpuid itself,
   as __builtin_cpu_supports needs start-up code that not every toolchain links. */
static inline int kd_available_kernels(const kd_kernels **sets) {
    unsigned a, b, c, d, saved = 0;
    int count = 0;
    if (__get_cpuid(1, &a, &b, &c, &d) && c & bit_OSXSAVE) __asm__("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if (!__get_cpuid_count(7, 0, &a, &b, &c, &d)) b = c = 0;
    /* Xeons from before VBMI slow their clock for any 512-bit instruction, by more than the kernels gain. */
    if ((saved & 0xE6) == 0xE6 && b & bit_AVX512F && b & bit_AVX512BW && c & bit_AVX512VNNI && c & bit_AVX512VBMI)
        sets[count++] = &kd_avx512_kernels;
    if ((saved & 6) == 6 && b & bit_AVX2) sets[count++] = &kd_avx2_kernels;
    sets[count++] = &kd_plain_kernels;
    return count;
}

#elif defined(__aarch64__)
#include <arm_neon.h>

#define SET neon
#define TARGET
#define BYTES 16
#include "kernels_types.h"
KD_PRIMITIVE I32 KD(squares)(I32 total, I16 x, I16 w) {
    int16x8_t v = vminq_s16(vmaxq_s16((int16x8_t)x, vdupq_n_s16(0)), vdupq_n_s16(255));
    int16x8_t weighted = vmulq_s16(v, (int16x8_t)w);
    return total + (I32)vmlal_high_s16(vmull_s16(vget_low_s16(v), vget_low_s16(weighted)), v, weighted);
}
KD_PRIMITIVE I16 KD(product)(I16 x, I16 y) {
    int16x8_t most = vdupq_n_s16(254), v = vminq_s16(vmaxq_s16((int16x8_t)x, vdupq_n_s16(0)), most);
    return (I16)vqdmulhq_s16(vshlq_n_s16(v, 6), vminq_s16((int16x8_t)y, most));
}
KD_PRIMITIVE I32 KD(narrow)(I16 low, I16 high) {
    return (I32)vmaxq_s8(vqmovn_high_s16(vqmovn_s16((int16x8_t)low), (int16x8_t)high), vdupq_n_s8(0));
}
KD_PRIMITIVE S32 KD(clip)(S32 x, int least, int most) {
    return (S32)vminq_s32(vmaxq_s32((int32x4_t)x, vdupq_n_s32(least)), vdupq_n_s32(most));
}
KD_PRIMITIVE void KD(store_bytes)(uint8_t *out, S32 x) {
    for (int i = 0; i < 4; i++) out[i] = x[i];
}
KD_PRIMITIVE uint64_t KD(nonzero)(I32 bytes) {
    return vaddvq_u32(vandq_u32(vtstq_u32((uint32x4_t)bytes, (uint32x4_t)bytes), (uint32x4_t){1, 2, 4, 8}));
}
KD_PRIMITIVE I32 KD(dot)(I32 total, uint32_t four, const int8_t *w) {
    int8x16_t inputs = (int8x16_t)vdupq_n_u32(four), weights = vld1q_s8(w);
    int16x8_t low = vmull_s8(vget_low_s8(inputs), vget_low_s8(weights)), high = vmull_high_s8(inputs, weights);
    return total + (I32)vpaddlq_s16(vpaddq_s16(low, high));
}
#include "kernels_body.h"

static inline int kd_available_kernels(const kd_kernels **sets) {
    sets[0] = &kd_neon_kernels;
    sets[1] = &kd_plain_kernels;
    return 2;
}

#else
#error "Kodachi runs on x86-64 and arm64"
#endif

#endif
