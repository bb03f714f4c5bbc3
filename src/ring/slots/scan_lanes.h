/* Kernel source: which contenders have reached a slot by a given time, and in what order. */

typedef uint32_t KERNEL(words) __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t KERNEL(ints) __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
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
KERNEL_TARGET ALWAYS_INLINE uint64_t KERNEL(shortlist)(const contender_block *blocks, size_t count,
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

/* Add to `found` until the contenders or its room run out. */
KERNEL_TARGET static void KERNEL(collect)(const slots_table *table, arrivals *found) {
    const unsigned bits = table->bits;
    const arrival last = found->last;
    const int64_t latest = found->latest;
    size_t first = found->next;
    size_t count = found->count;
    for (; first < table->count && count + GROUP <= COUNT_OF(found->list); first += GROUP) {
        uint32_t ranks[GROUP];
        uint64_t near = KERNEL(shortlist)(&table->blocks[first / BLOCK_SIZE],
                                          min_size(table->count - first, GROUP), found->slot, bits,
                                          found->reach, ranks);
        for (; near != 0; near &= near - 1) {
            size_t i = (size_t)__builtin_ctzll(near);
            double time = arrival_time(&table->contenders[first + i], ranks[i], bits);
            arrival next = {sortable(time), first + i};
            found->list[count] = next;
            count += (next.time <= latest) & before(last, next);
        }
    }
    found->next = first;
    found->count = count;
}

/*
 * Counting what comes before each beats any sort that branches. The counts go by rough times,
 * made distinct; an insertion sort, which seldom moves anything, then makes the order exact.
 */
KERNEL_TARGET static void KERNEL(sort_few)(arrival *list, size_t count) {
    arrival unsorted[MOST_COUNTED];
    int32_t rough[MOST_COUNTED + LANES];
    *(KERNEL(ints) *)&rough[count] = (KERNEL(ints)){0};
    for (size_t i = 0; i < count; i++) {
        unsorted[i] = list[i];
        rough[i] = (int32_t)(list[i].time >> 32 >> COUNTED_BITS << COUNTED_BITS | (int64_t)i);
    }
    for (size_t first = 0; first < count; first += LANES) {
        KERNEL(ints) these = *(const KERNEL(ints) *)&rough[first];
        KERNEL(ints) places = {0};
        for (size_t i = 0; i < count; i++) {
            places -= these > rough[i];
        }
        for (size_t i = first; i < min_size(first + LANES, count); i++) {
            list[places[i - first]] = unsorted[i];
        }
    }
    for (size_t i = 1; i < count; i++) {
        for (size_t at = i; at > 0 && UNLIKELY(before(list[at], list[at - 1])); at--) {
            arrival later = list[at - 1];
            list[at - 1] = list[at];
            list[at] = later;
        }
    }
}
