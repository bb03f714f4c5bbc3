/* From nodes to contenders: the permutations that their identities key. */
#include "base/support.h"
#include "hash/xxh3.h"
#include "ring/slots/slots.h"

#include <stdlib.h>
#include <string.h>

typedef struct named_index {
    const char *identity;
    rondo_index index;
} named_index;

static int by_identity(const void *a, const void *b) {
    return strcmp(((const named_index *)a)->identity, ((const named_index *)b)->identity);
}

static int heaviest_first(const void *a, const void *b) {
    double left = *(const double *)a;
    double right = *(const double *)b;
    return (left < right) - (left > right);
}

static contender contender_of(named_index node, double weight) {
    size_t len = strlen(node.identity);
    contender made = {
        .fraction = (uint32_t)(XXH3_64bits_withSeed(node.identity, len, 0) >> 32),
        .index = node.index,
        .weight = weight,
    };
    for (size_t round = 0; round < ROUNDS; round++) {
        uint64_t hash = XXH3_64bits_withSeed(node.identity, len, round + 1);
        made.add[round] = (uint32_t)hash;
        made.multiply[round] = (uint32_t)(hash >> 32) | 1;
    }
    return made;
}

static bool list_contenders(slots_table *table, const rondo_draft *draft) {
    named_index *sorted = malloc(draft->count * sizeof *sorted);
    if (sorted == NULL) {
        return false;
    }
    size_t count = 0;
    for (size_t i = 0; i < draft->count; i++) {
        if (draft->nodes[i].weight > 0) {
            sorted[count++] = (named_index){rondo_node_identity(&draft->nodes[i]), (rondo_index)i};
        }
    }
    qsort(sorted, count, sizeof *sorted, by_identity);
    for (size_t i = 0; i < count; i++) {
        table->contenders[i] = contender_of(sorted[i], draft->nodes[sorted[i].index].weight);
        table->numbers[sorted[i].index] = (uint16_t)i;
    }
    table->count = count;
    free(sorted);
    return count > 0;
}

static void sum_lighter_weights(slots_table *table) {
    double *sums = table->lighter_weight;
    for (size_t i = 0; i < table->count; i++) {
        sums[i] = table->contenders[i].weight;
    }
    qsort(sums, table->count, sizeof *sums, heaviest_first);
    for (size_t i = table->count; i > 1; i--) {
        sums[i - 2] += sums[i - 1];
    }
    table->pace_unit = sums[min_size(table->count, TABLED) - 1];
}

/* Modulo 2^32, by Newton's method: an odd number is its own inverse to 3 bits. */
static uint32_t inverse_of(uint32_t odd) {
    uint32_t inverse = odd;
    for (int bits = 3; bits < 32; bits *= 2) {
        inverse *= 2 - odd * inverse;
    }
    return inverse;
}

static void lay_out_blocks(slots_table *table, size_t block_count) {
    for (size_t i = 0; i < block_count * BLOCK_SIZE; i++) {
        contender_block *block = &table->blocks[i / BLOCK_SIZE];
        size_t lane = i % BLOCK_SIZE;
        const contender *node = &table->contenders[min_size(i, table->count - 1)];
        for (size_t round = 0; round < ROUNDS; round++) {
            block->add[round][lane] = node->add[round];
            block->inverse[round][lane] = inverse_of(node->multiply[round]);
        }
        /* Clamped to what a float holds. Either way a scan only looks at the node more often. */
        double pace = node->weight / table->pace_unit;
        pace = pace < 1e-20 ? 1e-20 : pace > 1e10 ? 1e10 : pace;
        block->pace[lane] = i < table->count ? (float)pace : -1;
    }
}

bool rondo_slots_enlist(slots_table *table, const rondo_draft *draft) {
    size_t most_blocks = (draft->count + BLOCK_SIZE - 1) / BLOCK_SIZE;
    table->contenders = malloc(draft->count * sizeof *table->contenders);
    table->numbers = malloc(draft->count * sizeof *table->numbers);
    table->lighter_weight = malloc(draft->count * sizeof *table->lighter_weight);
    table->blocks = malloc(most_blocks * sizeof *table->blocks);
    if (table->contenders == NULL || table->numbers == NULL || table->lighter_weight == NULL ||
        table->blocks == NULL || !list_contenders(table, draft)) {
        return false;
    }
    sum_lighter_weights(table);
    lay_out_blocks(table, most_blocks);
    return true;
}

double rondo_slots_time(const slots_table *table, size_t number, uint32_t slot) {
    const contender_block *block = &table->blocks[number / BLOCK_SIZE];
    size_t lane = number % BLOCK_SIZE;
    uint32_t rank = slot;
    for (size_t round = ROUNDS; round-- > 0;) {
        ROUND_BACK(rank, block->add[round][lane], block->inverse[round][lane], table->bits);
    }
    return arrival_time(&table->contenders[number], rank, table->bits);
}

double rondo_slots_horizon(const slots_table *table, size_t depth, double arrivals) {
    const double mean_unit_wait = 1.4427 * 0x1p48; /* log2(e), in fixed point */
    return arrivals * mean_unit_wait / table->lighter_weight[depth - 1];
}
