/* The kernels, for the instruction set that kernels.h has just described. Included once for each. */

#define AT(row, i) (*(I16 *)((row) + (i)))
#define LANES (BYTES / 2)
#define WIDE_LANES (BYTES / 4)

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

KD_PRIMITIVE void KD(apply_to_tile)(
    int16_t *sums, int at, int vectors, const int16_t **added, int adds, const int16_t **removed, int removes
) {
    I16 tile[8];
    for (int i = 0; i < vectors; i++) tile[i] = AT(sums + at, i * LANES);
    for (int row = 0; row < adds; row++)
        for (int i = 0; i < vectors; i++) tile[i] += AT(added[row] + at, i * LANES);
    for (int row = 0; row < removes; row++)
        for (int i = 0; i < vectors; i++) tile[i] -= AT(removed[row] + at, i * LANES);
    for (int i = 0; i < vectors; i++) AT(sums + at, i * LANES) = tile[i];
}

/* A tile stays in registers, and all the rows come from memory side by side. */
static TARGET void KD(apply)(
    int16_t *sums, int width, const int16_t **added, int adds, const int16_t **removed, int removes
) {
    int at = 0;
    for (; at + 8 * LANES <= width; at += 8 * LANES) KD(apply_to_tile)(sums, at, 8, added, adds, removed, removes);
    for (; at < width; at += LANES) KD(apply_to_tile)(sums, at, 1, added, adds, removed, removes);
}

KD_PRIMITIVE int32_t KD(sum)(I32 total) {
    uint32_t sum = 0;
    for (int i = 0; i < WIDE_LANES; i++) sum += total[i];
    return (int32_t)sum;
}

static TARGET int32_t KD(squared_output)(const int16_t *ours, const int16_t *theirs, const int16_t *weights, int width) {
    I32 total = {0};
    for (int i = 0; i < width; i += LANES) {
        total = KD(squares)(total, AT(ours, i), AT(weights, i));
        total = KD(squares)(total, AT(theirs, i), AT(weights + width, i));
    }
    return KD(sum)(total);
}

KD_PRIMITIVE I32 KD(squares_of_tile)(
    I32 total, int at, int vectors, const int16_t *sums, const int16_t *weights, int width, const int16_t *rows,
    const int16_t *features, int count
) {
    I16 tile[8];
    for (int i = 0; i < vectors; i++) tile[i] = AT(sums + at, i * LANES);
    for (int feature = 0; feature < count; feature++)
        for (int i = 0; i < vectors; i++) tile[i] += AT(rows + (size_t)features[feature] * width + at, i * LANES);
    for (int i = 0; i < vectors; i++) total = KD(squares)(total, tile[i], AT(weights + at, i * LANES));
    return total;
}

/* One perspective's half of `squared_output`, with the rows of some more features added on the way. */
static TARGET int32_t KD(squared_half)(
    const int16_t *sums, const int16_t *weights, int width, const int16_t *rows, const int16_t *features, int count
) {
    enum { TILE = LANES == 32 ? 4 : 8 };
    I32 total = {0};
    int at = 0;
    for (; at + TILE * LANES <= width; at += TILE * LANES)
        total = KD(squares_of_tile)(total, at, TILE, sums, weights, width, rows, features, count);
    for (; at < width; at += LANES) total = KD(squares_of_tile)(total, at, 1, sums, weights, width, rows, features, count);
    return KD(sum)(total);
}

/* The first layer's inputs, from one accumulator. Most are zero in a trained network, so it lists the groups of four
   that are not, without a branch. */
KD_PRIMITIVE uint16_t *KD(transform)(
    uint8_t *inputs, int first, int count, const int16_t *sums, int is_sfnn, uint16_t *groups
) {
    uint64_t numbers = first / 4 * 0x0001000100010001u;
    for (int i = 0; i < count; i += BYTES) {
        I16 low = AT(sums, i), high = AT(sums, i + LANES);
        if (is_sfnn) low = KD(product)(low, AT(sums + count, i)), high = KD(product)(high, AT(sums + count, i + LANES));
        I32 bytes = *(I32 *)(inputs + first + i) = KD(narrow)(low, high);
        unsigned nonzero = KD(nonzero)(bytes);
        for (int j = 0; j < WIDE_LANES; j += 4, numbers += 0x0004000400040004u) {
            uint64_t listed = kd_set_bits[nonzero >> j & 15] + numbers;
            memcpy(groups, &listed, 8);
            groups += __builtin_popcount(nonzero >> j & 15);
        }
    }
    return groups;
}

/* Some vectors of a layer's outputs, from the listed groups of inputs, or else from all. Sums that run side by side
   hide the latency, so `count` is a multiple of 4. */
KD_PRIMITIVE void KD(affine_tile)(
    I32 *outputs, int at, int vectors, const kd_affine *layer, const uint8_t *inputs, const uint16_t *groups, int count
) {
    const int8_t *weights = layer->weights + at * BYTES;
    const size_t stride = 4 * layer->outputs;
    const int chains = vectors == 1 ? 4 : 2;
    I32 totals[4][4] = {{{0}}};
    for (int i = 0; i < count; i += chains)
        for (int chain = 0; chain < chains; chain++) {
            size_t group = groups ? groups[i + chain] : i + chain;
            uint32_t four;
            memcpy(&four, inputs + 4 * group, 4);
            for (int j = 0; j < vectors; j++)
                totals[chain][j] = KD(dot)(totals[chain][j], four, weights + group * stride + j * BYTES);
        }
    for (int j = 0; j < vectors; j++)
        outputs[at + j] = ((const I32 *)layer->biases)[at + j] + totals[0][j] + totals[1][j] + totals[2][j] + totals[3][j];
}

KD_PRIMITIVE void KD(affine)(
    I32 *outputs, const kd_affine *layer, const uint8_t *inputs, const uint16_t *groups, int count
) {
    int at = 0, vectors = layer->outputs / WIDE_LANES;
    for (; at + 4 <= vectors; at += 4) KD(affine_tile)(outputs, at, 4, layer, inputs, groups, count);
    if (vectors & 2) KD(affine_tile)(outputs, at, 2, layer, inputs, groups, count), at += 2;
    if (vectors & 1) KD(affine_tile)(outputs, at, 1, layer, inputs, groups, count);
}

KD_PRIMITIVE S32 KD(clipped_relu)(I32 x) { return KD(clip)((S32)x >> 6, 0, 127); }

KD_PRIMITIVE S32 KD(squared_clipped_relu)(I32 x) {
    S32 held = KD(clip)((S32)x, -8191, 8191);
    return held * held >> 19;
}

static TARGET int32_t KD(propagate)(const int16_t *ours, const int16_t *theirs, int width, const kd_layer_stack *stack) {
    const int half = stack->is_sfnn ? width / 2 : width;
    uint8_t inputs[KD_MAX_INPUTS + 4] __attribute__((aligned(64))), hidden[2 * KD_MAX_OUTPUTS + 16];
    uint16_t groups[KD_MAX_INPUTS / 4 + 4], *end;
    I32 first[KD_MAX_OUTPUTS / WIDE_LANES], second[KD_MAX_OUTPUTS / WIDE_LANES], total = {0};

    if (stack->is_sfnn)
        end = KD(transform)(inputs, half, half, theirs, 1, KD(transform)(inputs, 0, half, ours, 1, groups));
    else
        end = KD(transform)(inputs, half, half, theirs, 0, KD(transform)(inputs, 0, half, ours, 0, groups));
    /* A group of zeros makes up the number. */
    memset(inputs + 2 * half, 0, 4);
    for (int i = 0; i < 4; i++) end[i] = half / 2;
    KD(affine)(first, &stack->first, inputs, groups, (end - groups + 3) & ~3);

    int count = 0, vectors = stack->first.outputs / WIDE_LANES;
    for (int i = 0; stack->is_sfnn && i < vectors; i++, count += WIDE_LANES)
        KD(store_bytes)(hidden + count, KD(squared_clipped_relu)(first[i]));
    for (int i = 0; i < vectors; i++, count += WIDE_LANES) KD(store_bytes)(hidden + count, KD(clipped_relu)(first[i]));
    memset(hidden + count, 0, 16);
    KD(affine)(second, &stack->second, hidden, NULL, (count + 15) / 16 * 4);

    for (int i = 0; i < stack->second.outputs / WIDE_LANES; i++)
        total += (I32)KD(clipped_relu)(second[i]) * ((const I32 *)stack->output_weights)[i];
    uint32_t shortcut = stack->shortcut < 0 ? 0 : first[stack->shortcut / WIDE_LANES][stack->shortcut % WIDE_LANES];
    return (int32_t)((uint32_t)KD(sum)(total) + (uint32_t)stack->output_bias + shortcut);
}

static TARGET int32_t KD(layered_output)(const int16_t *ours, const int16_t *theirs, const kd_layers *layers) {
    int32_t output_weights[32] __attribute__((aligned(64)));
    for (int i = 0; i < 32; i++) output_weights[i] = layers->output_weights[i];
    const kd_layer_stack stack = {
        {(const int8_t *)layers, layers->first_biases, 32},
        {(const int8_t *)layers->second_weights, layers->second_biases, 32},
        output_weights, layers->output_bias, 0, -1,
    };
    return KD(propagate)(ours, theirs, 256, &stack);
}

static const kd_kernels KD(kernels) = {
    KD_TEXT(SET), KD(step), KD(apply), KD(squared_output), KD(layered_output), KD(propagate), WIDE_LANES,
    KD(squared_half),
};

#undef AT
#undef LANES
#undef WIDE_LANES
#undef I16
#undef I32
#undef S32
#undef BYTES
#undef TARGET
#undef SET
