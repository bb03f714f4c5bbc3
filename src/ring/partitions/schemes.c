/* The scheme `riak`: building its table from a draft's recorded owners. */
#include "base/support.h"
#include "hash/xxh3.h"
#include "ring/partitions/chash.h"
#include "ring/partitions/key_of.h"
#include "ring/partitions/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

rondo_status rondo_draft_partitions(const rondo_draft *draft, size_t *partitions,
                                    rondo_error *err) {
    size_t asked = draft->options.number[OPTION_PARTITIONS];
    *partitions = draft->owners != NULL ? draft->owners->partitions : asked;
    if ((draft->options.given & BIT(OPTION_PARTITIONS)) && asked != *partitions) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "partitions is %zu, but owners are recorded for %zu; a ring keeps its number "
                    "of partitions, so leave the option out or make a new ring",
                    asked, *partitions);
    }
    if (!is_power_of_two(*partitions)) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "partitions must be a power of two, such as 64, not %zu", *partitions);
    }
    return RONDO_OK;
}

static rondo_status check_draft(const rondo_draft *draft, size_t *partitions, rondo_error *err) {
    const rondo_options *options = &draft->options;
    if ((options->given & BIT(OPTION_TYPE)) && !(options->given & BIT(OPTION_BUCKET))) {
        return FAIL(err, RONDO_ERR_INVALID, "a type belongs to a bucket; give the bucket too");
    }
    if ((options->given & BIT(OPTION_BUCKET)) &&
        options->number[OPTION_KEY_HASH] != RONDO_HASH_SHA1) {
        return FAIL(err, RONDO_ERR_UNSUPPORTED,
                    "key-hash %s hashes keys as they are; leave out the bucket, or use sha1",
                    options->text[OPTION_KEY_HASH]);
    }
    rondo_status status = rondo_draft_partitions(draft, partitions, err);
    if (status == RONDO_OK && draft->owners == NULL) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "scheme riak needs recorded owners, since a list alone would reshuffle the "
                    "ring at each change; pass --owners FILE, or keep it with `rondo ring create`");
    }
    return status;
}

static rondo_sha1 prefix_of(const rondo_options *options) {
    rondo_key type = {options->text[OPTION_TYPE], strlen(options->text[OPTION_TYPE])};
    rondo_key bucket = {options->text[OPTION_BUCKET], strlen(options->text[OPTION_BUCKET])};
    bool typed = type.len > 0 && strcmp(type.bytes, "default") != 0;
    return rondo_key_prefix(typed ? &type : NULL,
                            options->given & BIT(OPTION_BUCKET) ? &bucket : NULL);
}

static rondo_status find_members(const rondo_draft *draft, rondo_index *nodes, rondo_error *err) {
    for (size_t i = 0; i < draft->owners->member_count; i++) {
        const char *name = draft->owners->members[i];
        nodes[i] = rondo_draft_find_identity(draft, name);
        if (nodes[i] == RONDO_NO_NODE || draft->nodes[nodes[i]].weight == 0) {
            return FAIL(err, RONDO_ERR_INVALID,
                        "'%s' owns partitions but %s; `rondo partitions claim` hands them on", name,
                        nodes[i] == RONDO_NO_NODE ? "is not among the nodes" : "has weight 0");
        }
    }
    return RONDO_OK;
}

static rondo_status fill_owners(rondo_ring *ring, partition_table *table, rondo_error *err) {
    const rondo_chash *chash = ring->draft->owners;
    rondo_index *nodes = calloc(chash->member_count, sizeof *nodes);
    if (nodes == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_status status = find_members(ring->draft, nodes, err);
    for (size_t i = 0; status == RONDO_OK && i < table->partitions + LEADERS; i++) {
        table->owners[i] = nodes[chash->owners[i & (table->partitions - 1)]];
        ring->points[table->owners[i]] += i < table->partitions;
    }
    free(nodes);
    return status;
}

static bool owners_lead(const partition_table *table, size_t depth) {
    for (size_t position = 0; position < table->partitions; position++) {
        for (size_t ahead = 1; ahead < min_size(depth, LEADERS); ahead++) {
            if (table->owners[position] == table->owners[position + ahead]) {
                return false;
            }
        }
    }
    return true;
}

/*
 * On a spaced ring an order starts with the next few owners. On any other, a position's leaders are
 * its owner and then the next position's; two laps backwards carry that across the wrap.
 */
static rondo_status find_leaders(rondo_ring *ring, partition_table *table, rondo_error *err) {
    if (owners_lead(table, ring->depth)) {
        return RONDO_OK;
    }
    size_t bytes = (table->partitions * LEADERS + 1) * sizeof *table->leaders;
    rondo_index *leaders = calloc(1, bytes);
    if (leaders == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_index row[LEADERS] = {RONDO_NO_NODE, RONDO_NO_NODE, RONDO_NO_NODE};
    for (size_t step = 2 * table->partitions; step-- > 0;) {
        size_t position = step & (table->partitions - 1);
        rondo_index owner = table->owners[position];
        if (owner != row[0]) {
            row[2] = owner == row[1] ? row[2] : row[1];
            row[1] = row[0];
            row[0] = owner;
        }
        memcpy(&leaders[position * LEADERS], row, sizeof row);
    }
    table->leaders = leaders;
    table->stride = LEADERS;
    ring->bytes += bytes;
    return RONDO_OK;
}

static uint64_t digest_of(const rondo_chash *chash, const rondo_sha1 *prefix) {
    uint64_t digest = prefix->len; /* tells an empty bucket from none */
    for (size_t i = 0; i < chash->member_count; i++) {
        digest = XXH3_64bits_withSeed(chash->members[i], strlen(chash->members[i]), digest);
    }
    return XXH3_64bits_withSeed(chash->owners, chash->size * sizeof *chash->owners, digest);
}

static rondo_status build(rondo_ring *ring, rondo_error *err) {
    size_t partitions = 0;
    rondo_status status = check_draft(ring->draft, &partitions, err);
    if (status != RONDO_OK) {
        return status;
    }
    ring->bytes = sizeof(partition_table) + (partitions + LEADERS) * sizeof(rondo_index);
    partition_table *table = ring->table = malloc(ring->bytes);
    if (table == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_options *options = &ring->draft->options;
    *table = (partition_table){.prefix = prefix_of(options),
                               .hash_one = rondo_sha1_one_for_kernel(),
                               .partitions = partitions,
                               .leaders = table->owners,
                               .stride = 1};
    /* The fingerprint is the same whether the option or the owners gave the number. */
    snprintf(options->text[OPTION_PARTITIONS], sizeof options->text[0], "%zu", partitions);
    ring->owners_digest = digest_of(ring->draft->owners, &table->prefix);
    ring->depth = ring->draft->owners->member_count;
    ring->arc_count = partitions;
    ring->no_keys_advice = "it owns no partition, so claim again or use more partitions";
    rondo_partitions_bind(ring);
    status = fill_owners(ring, table, err);
    return status == RONDO_OK ? find_leaders(ring, table, err) : status;
}

static void destroy(void *built) {
    partition_table *table = built;
    if (table->leaders != table->owners) {
        free((void *)table->leaders);
    }
    free(table);
}

static void arc_starts(const rondo_ring *ring, size_t first, size_t count, uint64_t *starts) {
    uint64_t width = UINT64_MAX / ring->arc_count + 1;
    for (size_t i = 0; i < count; i++) {
        starts[i] = (first + i) * width;
    }
}

static const rondo_layout layout = {
    .kind = RONDO_LAYOUT_PARTITIONS,
    .build = build,
    .destroy = destroy,
    .arc_starts = arc_starts,
};

const rondo_scheme rondo_partitions_schemes[] = {
    {
        .name = "riak",
        .layout = &layout,
        .key_hash = RONDO_HASH_SHA1,
        .options = BIT(OPTION_KEY_HASH) | BIT(OPTION_PARTITIONS) | BIT(OPTION_BUCKET) |
                   BIT(OPTION_TYPE) | BIT(OPTION_SPACING) | BIT(OPTION_ZONE_SPACING),
        .key_hashes = BIT(RONDO_HASH_SHA1) | BIT(RONDO_HASH_XXH3),
        .names_place_keys = true,
    },
    {0},
};
