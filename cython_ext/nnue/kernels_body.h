/* The four kernels, for the instruction set that kernels.h has just described. Included once for each. */

#define AT(row, i) (*(I16 *)((row) + (i)))
#define LANES (BYTES / 2)
#define OUTPUT_VECTORS (128 / BYTES)

/* One move. `rows` holds 0, 1, 2 or 4 pairs: a row to add, and a row to take away. */
static TARGET void KD(step)(int16_t *sums, const int16_t *before, int width, const int16_t **rows, int pairs) {
    const int16_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3];
    if (pairs == 4) {
        const int16_t *e = rows[4], *f = rows[5], *g = rows[6], *h = rows[7];
        for (int i = 0; i < width; i += LANES)
            AT(sums, i) =
                AT(before, i) + AT(a, i) - AT(b, i) + AT(c, i) - AT(d, i) + AT(e, i) - AT(f, i) + AT(g, i) - AT(h, i);
    } else if (pairs == 2)
        for (int i = 0; i < width; i += LANES) AT(sums, i) = AT(before, i) + AT(a, i) - AT(b, i) + AT(c, i) - AT(d, i);
    else if (pairs == 1)
        for (int i = 0; i < width; i += LANES) AT(sums, i) = AT(before, i) + AT(a, i) - AT(b, i);
    else
        for (int i = 0; i < width; i += LANES) AT(sums, i) = AT(before, i);
}

static TARGET void KD(apply)(
    int16_t *sums, int width, const int16_t **added, int adds, const int16_t **removed, int removes
) {
    for (int row = 0; row < adds; row++) {
        const int16_t *weights = added[row];
        for (int i = 0; i < width; i += LANES) AT(sums, i) += AT(weights, i);
    }
    for (int row = 0; row < removes; row++) {
        const int16_t *weights = removed[row];
        for (int i = 0; i < width; i += LANES) AT(sums, i) -= AT(weights, i);
    }
}

static TARGET int32_t KD(squared_output)(const int16_t *ours, const int16_t *theirs, const int16_t *weights, int width) {
    I32 total = {0};
    for (int i = 0; i < width; i += LANES) {
        total = KD(squares)(total, AT(ours, i), AT(weights, i));
        total = KD(squares)(total, AT(theirs, i), AT(weights + width, i));
    }
    uint32_t sum = 0;
    for (int i = 0; i < BYTES / 4; i++) sum += total[i];
    return (int32_t)sum;
}

KD_PRIMITIVE void KD(feed)(I32 *totals, const uint8_t *inputs, const int8_t (*weights)[32][4], int group) {
    uint32_t four;
    memcpy(&four, inputs + 4 * group, 4);
    for (int i = 0; i < OUTPUT_VECTORS; i++)
        totals[i] = KD(dot)(totals[i], four, (const int8_t *)weights[group] + i * BYTES);
}

KD_PRIMITIVE void KD(activate)(uint8_t *outputs, const I32 *totals, const I32 *more, const int32_t *biases) {
    int32_t sums[32] __attribute__((aligned(64)));
    for (int i = 0; i < OUTPUT_VECTORS; i++) ((I32 *)sums)[i] = totals[i] + more[i] + ((const I32 *)biases)[i];
    for (int i = 0; i < 32; i++) outputs[i] = sums[i] < 0 ? 0 : sums[i] >> 6 > 127 ? 127 : sums[i] >> 6;
}

static TARGET int32_t KD(layered_output)(const int16_t *ours, const int16_t *theirs, const kd_layers *layers) {
    uint8_t inputs[512] __attribute__((aligned(64))), first[32], second[32];
    for (int i = 0; i < 256; i += BYTES) {
        KD(narrow)(inputs + i, AT(ours, i), AT(ours, i + LANES));
        KD(narrow)(inputs + 256 + i, AT(theirs, i), AT(theirs, i + LANES));
    }
    /* Most inputs of a trained network are zero. The two sides are summed side by side, to hide the latency. */
    uint64_t low = 0, high = 0;
    for (int i = 0; i < 256; i += BYTES) {
        low |= KD(nonzero)(*(I32 *)(inputs + i)) << i / 4;
        high |= KD(nonzero)(*(I32 *)(inputs + 256 + i)) << i / 4;
    }
    I32 totals[OUTPUT_VECTORS] = {{0}}, more[OUTPUT_VECTORS] = {{0}};
    for (; low && high; low &= low - 1, high &= high - 1) {
        KD(feed)(totals, inputs, layers->first_weights, __builtin_ctzll(low));
        KD(feed)(more, inputs, layers->first_weights, 64 + __builtin_ctzll(high));
    }
    int half = low ? 0 : 64;
    for (low |= high; low; low &= low - 1) KD(feed)(totals, inputs, layers->first_weights, half + __builtin_ctzll(low));
    KD(activate)(first, totals, more, layers->first_biases);

    for (int i = 0; i < OUTPUT_VECTORS; i++) totals[i] = more[i] = (I32){0};
    for (int group = 0; group < 4; group++) {
        KD(feed)(totals, first, layers->second_weights, group);
        KD(feed)(more, first, layers->second_weights, group + 4);
    }
    KD(activate)(second, totals, more, layers->second_biases);

    int32_t sum = 0;
    for (int i = 0; i < 32; i++) sum += second[i] * layers->output_weights[i];
    return (int32_t)((uint32_t)sum + (uint32_t)layers->output_bias);
}

static const kd_kernels KD(kernels) = {KD_TEXT(SET), KD(step), KD(apply), KD(squared_output), KD(layered_output)};

#undef AT
#undef LANES
#undef OUTPUT_VECTORS
#undef I16
#undef I32
#undef BYTES
#undef TARGET
#undef SET
