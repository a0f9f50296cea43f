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
            digest = digest * 31 + (uint32_t)sets[set]->layered_output(sums[0], sums[1], &layers);
        }
        printf("%s %llu\n", sets[set]->name, (unsigned long long)digest);
    }
    return 0;
}
