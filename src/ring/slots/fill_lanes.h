/* Kernel source: enter one contender at the slots of a run of its ranks. */

typedef uint32_t KERNEL(words) __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

/* Put `mark` in its place among the cell's, and drop the last. */
KERNEL_TARGET ALWAYS_INLINE void KERNEL(enter)(cell *into, int32_t mark) {
#if LANES > 4
    __m128i marks = _mm_loadu_si128((const __m128i *)into);
    __m128i pushed = _mm_max_epi32(_mm_slli_si128(marks, 4), _mm_set1_epi32(mark));
    _mm_storeu_si128((__m128i *)into, _mm_min_epi32(marks, pushed));
#else
    cell marks = *into;
    cell pushed = __builtin_shufflevector(marks, (cell){0}, 4, 0, 1, 2);
    cell later = pushed > mark;
    cell stays = marks < mark;
    *into = (stays & marks) | (~stays & ((later & pushed) | (~later & mark)));
#endif
}

KERNEL_TARGET static void KERNEL(walk)(const race *run, size_t number, uint32_t first,
                                       uint32_t count) {
    const contender *node = &run->table->contenders[number];
    unsigned bits = run->table->bits;
    uint32_t slots[STRIDE];
    KERNEL(words) ranks;
    for (uint32_t lane = 0; lane < LANES; lane++) {
        ranks[lane] = first + lane;
    }
    for (uint32_t i = 0; i < count; i += LANES, ranks += LANES) {
        KERNEL(words) slot = ranks;
        for (size_t round = 0; round < ROUNDS; round++) {
            ROUND_FORWARD(slot, node->add[round], node->multiply[round], bits);
        }
        *(KERNEL(words) *)&slots[i] = slot;
    }

    int32_t marks[STRIDE];
    mark_ranks(run, number, first, count, marks);
    cell *cells = run->cells;
    for (uint32_t i = 0; i < count; i++) {
        KERNEL(enter)(&cells[slots[i]], marks[i]);
    }
}
