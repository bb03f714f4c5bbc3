/* A queue of claimants or zones that gives the most urgent first, and the lowest among equals. */
#ifndef RONDO_RING_PARTITIONS_CLAIM_HEAP_H
#define RONDO_RING_PARTITIONS_CLAIM_HEAP_H

#include <stddef.h>
#include <stdint.h>

typedef struct heap {
    uint64_t *entries;
    size_t count;
} heap;

static inline uint16_t entry_number(uint64_t entry) {
    return (uint16_t)~entry;
}

static inline uint64_t entry_urgency(uint64_t entry) {
    return entry >> 16;
}

static inline uint16_t heap_top(const heap *queue) {
    return entry_number(queue->entries[0]);
}

/* `urgency` is below 2^48. */
static inline void heap_push(heap *queue, uint64_t urgency, size_t number) {
    uint64_t entry = urgency << 16 | (uint16_t)~number;
    size_t at = queue->count++;
    for (; at > 0 && queue->entries[(at - 1) / 2] < entry; at = (at - 1) / 2) {
        queue->entries[at] = queue->entries[(at - 1) / 2];
    }
    queue->entries[at] = entry;
}

static inline uint16_t heap_pop(heap *queue) {
    uint16_t top = heap_top(queue);
    uint64_t entry = queue->entries[--queue->count];
    size_t at = 0;
    for (size_t child = 1; child < queue->count; at = child, child = 2 * at + 1) {
        child += child + 1 < queue->count && queue->entries[child + 1] > queue->entries[child];
        if (queue->entries[child] <= entry) {
            break;
        }
        queue->entries[at] = queue->entries[child];
    }
    queue->entries[at] = entry;
    return top;
}

#endif
