/* Runs every kernel set on the same pseudo-random data, and prints a digest of each one's results. */
#include <stdio.h>

#include "nnue/kernels.h"

static uint64_t state;
static int draw(int least, int most) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return least + (int)((state >> 33) % (uint64_t)(most - least + 1));
}

static _Alignas(64) int16_t rows[8][256], sums[2][256], weights[512];
static _Alignas(64) kd_layers layers;
static _Alignas(64) int8_t stack_weights[2][(512 + 12) * 112];
static _Alignas(64) int32_t stack_numbers[3][112];

/* Layers of 16 to 112 outputs, which take every size of tile. */
static kd_layer_stack random_stack(int bound) {
    for (int i = 0; i < 2 * (512 + 12) * 112; i++) stack_weights[i % 2][i / 2] = draw(-bound - 1, bound);
    for (int i = 0; i < 3 * 112; i++) stack_numbers[i % 3][i / 3] = i % 3 < 2 ? draw(-4000, 4000) : draw(-128, 127);
    kd_layer_stack stack = {{stack_weights[0], stack_numbers[0]}, {stack_weights[1], stack_numbers[1]}, stack_numbers[2]};
    stack.first.outputs = 16 * draw(1, 7);
    stack.second.outputs = 16 * draw(1, 7);
    stack.is_sfnn = draw(0, 1);
    stack.shortcut = draw(-1, 15);
    return stack;
}

int main(void) {
    const kd_kernels *sets[4];
    for (int set = 0, count = kd_available_kernels(sets); set < count; set++) {
        uint64_t digest = state = 1;
        for (int round = 0; round < 300; round++) {
            int spread = round % 3 ? 100 : 32767, bound = round % 2 ? 127 : 6;
            for (int i = 0; i < 8 * 256; i++) rows[i / 256][i % 256] = draw(-spread, spread);
            for (int i = 0; i < 512; i++) weights[i] = draw(-127, 127);
            for (size_t i = 0; i < sizeof layers; i++) ((int8_t *)&layers)[i] = draw(-bound - 1, bound);
            for (int i = 0; i < 32; i++) layers.first_biases[i] %= 4000, layers.second_biases[i] %= 4000;
            const int16_t *listed[] = {rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7], rows[2]};
            sets[set]->step(sums[0], rows[0], 256, listed, (1 << round % 4) / 2);
            sets[set]->step(sums[1], sums[0], 256, listed + 1, 2);
            sets[set]->apply(sums[1], 256, listed, 3, listed + 3, 4);
            digest = digest * 31 + (uint32_t)sets[set]->squared_output(sums[0], sums[1], weights, 32 << round % 4);
            const int16_t features[] = {5, 0, 7};
            digest += (uint32_t)sets[set]->squared_half(sums[0], weights, 32 << round % 4, rows[0], features, round % 3);
            digest = digest * 31 + (uint32_t)sets[set]->layered_output(sums[0], sums[1], &layers);
            const kd_layer_stack stack = random_stack(bound);
            digest = digest * 31 + (uint32_t)sets[set]->propagate(sums[0], sums[1], 128 << round % 2, &stack);
        }
        printf("%s %llu\n", sets[set]->name, (unsigned long long)digest);
    }
    return 0;
}
