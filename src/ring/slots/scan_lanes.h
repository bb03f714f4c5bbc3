/* Kernel source: which contenders may have reached a slot by a given time. */

typedef uint32_t KERNEL(words) __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t KERNEL(ints) __attribute__((vector_size(4 * LANES)));
typedef float KERNEL(floats) __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

KERNEL_TARGET ALWAYS_INLINE uint64_t KERNEL(at_most)(KERNEL(floats) a, KERNEL(floats) b) {
#if LANES == 16
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
#elif LANES == 8
    return (uint64_t)_mm256_movemask_ps((__m256)(a <= b));
#else
    KERNEL(ints) bits = (a <= b) & (KERNEL(ints)){1, 2, 4, 8};
    return (uint64_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

/* Write the slot's rank for `count` contenders, and set a bit for each within `reach` x pace. */
KERNEL_TARGET static uint64_t KERNEL(shortlist)(const contender_block *blocks, size_t count,
                                                uint32_t slot, unsigned bits, float reach,
                                                uint32_t *ranks) {
    uint64_t near = 0;
    for (size_t i = 0; i < count; i += LANES) {
        const contender_block *block = &blocks[i / BLOCK_SIZE];
        size_t lane = i % BLOCK_SIZE;
        KERNEL(words) rank = (KERNEL(words)){0} + slot;
        for (size_t round = ROUNDS; round-- > 0;) {
            ROUND_BACK(rank, *(const KERNEL(words) *)&block->add[round][lane],
                       *(const KERNEL(words) *)&block->inverse[round][lane], bits);
        }
        *(KERNEL(words) *)&ranks[i] = rank;
        KERNEL(floats) distance = __builtin_convertvector((KERNEL(ints))rank, KERNEL(floats));
        near |= KERNEL(at_most)(distance, *(const KERNEL(floats) *)&block->pace[lane] * reach) << i;
    }
    return near;
}
