/* Scheme `rondo` as a layout. */
#include "ring/slots/slots.h"

#include "base/support.h"

#include <stdlib.h>

/* With fewer slots than this, chance moves a node's share by a tenth or more. */
enum {
    ENOUGH_SLOTS = 100
};

static void warn_of_few_slots(rondo_ring *ring, const slots_table *table) {
    const contender *lightest = &table->contenders[0];
    for (size_t i = 1; i < table->count; i++) {
        lightest =
            table->contenders[i].weight < lightest->weight ? &table->contenders[i] : lightest;
    }
    double share = lightest->weight / table->lighter_weight[0];
    uint32_t slots = 1U << table->bits;
    uint32_t enough = slots;
    while (share * enough < ENOUGH_SLOTS && enough < RONDO_MAX_POINTS) {
        enough *= 2;
    }
    if (share * slots < ENOUGH_SLOTS) {
        rondo_error_set(rondo_ring_next_warning(ring), RONDO_OK,
                        "node '%s' expects only %.3g of the %u slots, so its share will be uneven; "
                        "use --slots %u%s (changing the slots moves keys)",
                        rondo_node_identity(&ring->draft->nodes[lightest->index]), share * slots,
                        slots, enough,
                        share * enough < ENOUGH_SLOTS ? " and raise its weight" : "");
    }
}

static rondo_status build(rondo_ring *ring, rondo_error *err) {
    const rondo_draft *draft = ring->draft;
    slots_table *table = ring->table = calloc(1, sizeof *table);
    if (table == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    size_t slots = draft->options.number[OPTION_SLOTS];
    table->bits = (unsigned)__builtin_ctzl(slots);
    table->shift = 64 - table->bits;
    table->wide = draft->count > UINT8_MAX + 1;
    size_t column = slots * (table->wide ? sizeof(rondo_index) : 1);
    table->owners = malloc(column);
    table->backups = malloc(column * (TABLED - 1));
    if (table->owners == NULL || table->backups == NULL || !rondo_slots_enlist(table, draft) ||
        !rondo_slots_fill(table, ring->points)) {
        return FAIL_NO_MEMORY(err);
    }

    ring->depth = table->count;
    ring->arc_count = slots;
    ring->bytes =
        column * TABLED + draft->count * (sizeof(contender) + sizeof(uint16_t) + sizeof(double) +
                                          sizeof(contender_block) / BLOCK_SIZE);
    ring->no_keys_advice = "raise the weight or --slots";
    rondo_slots_bind_lookups(ring);
    warn_of_few_slots(ring, table);
    return RONDO_OK;
}

static void destroy(void *owned) {
    slots_table *table = owned;
    free(table->owners);
    free(table->backups);
    free(table->contenders);
    free(table->numbers);
    free(table->blocks);
    free(table->lighter_weight);
    free(table);
}

static void arc_starts(const rondo_ring *ring, size_t first, size_t count, uint64_t *starts) {
    unsigned shift = ((const slots_table *)ring->table)->shift;
    for (size_t i = 0; i < count; i++) {
        starts[i] = (uint64_t)(first + i) << shift;
    }
}

static const rondo_layout layout = {
    .kind = RONDO_LAYOUT_SLOTS,
    .build = build,
    .destroy = destroy,
    .arc_starts = arc_starts,
};

const rondo_scheme rondo_slots_schemes[] = {
    {
        .name = "rondo",
        .layout = &layout,
        .key_hash = RONDO_HASH_XXH3,
        .options = BIT(OPTION_SLOTS) | BIT(OPTION_HASH_TAG),
        .names_place_keys = true,
    },
    {0},
};
