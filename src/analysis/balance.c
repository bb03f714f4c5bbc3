/* Exact shares, and the balance test. */
#include "analysis/arcs.h"
#include "analysis/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEW_NODES = 6
};

struct rondo_balance {
    rondo_balance_summary summary;
    rondo_placer placer;
    size_t count;
    rondo_share shares[];
};

static void find_extremes(rondo_balance *balance) {
    bool first = true;
    rondo_balance_summary *summary = &balance->summary;
    for (size_t i = 0; i < balance->count; i++) {
        const rondo_share *share = &balance->shares[i];
        if (share->intended > 0) {
            double ratio = share->exact / share->intended;
            summary->most = ratio > summary->most ? ratio : summary->most;
            summary->fewest = first || ratio < summary->fewest ? ratio : summary->fewest;
            first = false;
        }
    }
}

static rondo_status find_shares(rondo_balance *balance, const rondo_progress *progress,
                                rondo_error *err) {
    const rondo_ring *ring = balance->summary.ring;
    uint64_t *sizes = calloc(balance->count + 1, sizeof *sizes);
    if (sizes == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_status status = rondo_measure_shares(&balance->placer, sizes, progress, err);
    double circle = (double)rondo_circle_size(rondo_ring_key_hash(ring));
    double total = rondo_live_weight(rondo_ring_draft(ring));
    for (size_t i = 0; i < balance->count && total > 0; i++) {
        balance->shares[i].intended = live_weight_of(rondo_ring_node(ring, i)) / total;
        balance->shares[i].exact = (double)sizes[i] / circle;
    }
    free(sizes);
    find_extremes(balance);
    return status;
}

rondo_status rondo_balance_new(const rondo_ring *ring, const rondo_progress *progress,
                               rondo_balance **out, rondo_error *err) {
    *out = NULL;
    size_t count = rondo_ring_count(ring);
    rondo_balance *balance = calloc(1, sizeof *balance + count * sizeof(rondo_share));
    if (balance == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    balance->summary.ring = ring;
    balance->count = count;
    rondo_status status = rondo_placer_open(&balance->placer, ring, 1, err);
    if (status == RONDO_OK) {
        status = find_shares(balance, progress, err);
    }
    if (status != RONDO_OK) {
        rondo_balance_free(balance);
        return status;
    }
    *out = balance;
    return RONDO_OK;
}

void rondo_balance_free(rondo_balance *balance) {
    if (balance != NULL) {
        rondo_placer_close(&balance->placer);
        free(balance);
    }
}

static rondo_status check_takes_keys(const rondo_balance *balance, rondo_error *err) {
    rondo_status status = rondo_ring_check(balance->summary.ring, 0, err);
    if (status == RONDO_OK && balance->summary.most == 0) {
        return FAIL(err, RONDO_ERR_ALL_DOWN, "every node is down or draining");
    }
    return status;
}

/* Among a few nodes, each increment would wait for the one before; a sum per node is vectorised. */
static void add_hits(rondo_balance *balance, const rondo_index *primaries, size_t count) {
    if (balance->count <= FEW_NODES) {
        for (size_t node = 0; node < balance->count; node++) {
            uint16_t hits = 0;
            for (size_t i = 0; i < count; i++) {
                hits = (uint16_t)(hits + (primaries[i] == (rondo_index)node));
            }
            balance->shares[node].hits += hits;
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (LIKELY(primaries[i] != RONDO_NO_NODE)) {
            balance->shares[primaries[i]].hits++;
        }
    }
}

static rondo_status count_hits(rondo_balance *balance, const rondo_key *keys, size_t count,
                               rondo_error *err) {
    rondo_status status = rondo_place_keys(&balance->placer, keys, count, err);
    if (status != RONDO_OK) {
        return status;
    }
    add_hits(balance, balance->placer.lists, count);
    balance->summary.keys += count;
    return RONDO_OK;
}

rondo_status rondo_balance_add_keys(rondo_balance *balance, const rondo_key *keys, size_t count,
                                    rondo_error *err) {
    rondo_status status = check_takes_keys(balance, err);
    if (status == RONDO_OK) {
        status = rondo_check_keys(keys, count, err);
    }
    for (size_t done = 0; status == RONDO_OK && done < count; done += CHUNK) {
        status = count_hits(balance, keys + done, min_size(CHUNK, count - done), err);
    }
    return status;
}

enum {
    BLOCK = 1000,
    MAX_DIGITS = 20
};

/*
 * A thousand decimal keys that differ in their last three digits. From one block to the next most
 * bytes stay as they are, so writing the keys costs far less than hashing them.
 */
typedef struct decimal_block {
    char prefix[MAX_DIGITS + 1];
    size_t prefix_len;
    rondo_key keys[BLOCK];
    char digits[BLOCK * (MAX_DIGITS + 3)];
} decimal_block;

static void lay_out(decimal_block *block, size_t prefix_len) {
    size_t len = prefix_len + 3;
    for (size_t i = 0; i < BLOCK; i++) {
        char *key = block->digits + i * len;
        key[len - 3] = (char)('0' + i / 100);
        key[len - 2] = (char)('0' + i / 10 % 10);
        key[len - 1] = (char)('0' + i % 10);
        size_t zeros = prefix_len > 0 ? 0 : (size_t)(i < 100) + (i < 10);
        block->keys[i] = (rondo_key){key + zeros, len - zeros};
    }
    memset(block->prefix, 0, sizeof block->prefix);
    block->prefix_len = prefix_len;
}

static void set_thousands(decimal_block *block, uint64_t thousands) {
    char prefix[MAX_DIGITS + 1];
    size_t prefix_len = (size_t)snprintf(prefix, sizeof prefix, "%" PRIu64, thousands);
    if (prefix_len != block->prefix_len) {
        lay_out(block, prefix_len);
    }
    for (size_t column = 0; column < prefix_len; column++) {
        char digit = prefix[column];
        if (digit != block->prefix[column]) {
            block->prefix[column] = digit;
            for (size_t i = 0; i < BLOCK; i++) {
                block->digits[i * (prefix_len + 3) + column] = digit;
            }
        }
    }
}

rondo_status rondo_balance_test(rondo_balance *balance, uint64_t count,
                                const rondo_progress *progress, rondo_error *err) {
    if (count == 0) {
        return FAIL(err, RONDO_ERR_INVALID, "a balance test needs at least one key");
    }
    rondo_status status = check_takes_keys(balance, err);
    if (status != RONDO_OK) {
        return status;
    }
    decimal_block *block = malloc(sizeof *block);
    if (block == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    lay_out(block, 0);
    for (uint64_t done = 0; status == RONDO_OK && done < count;) {
        size_t first = (size_t)((done + 1) % BLOCK);
        if (first == 0) {
            set_thousands(block, (done + 1) / BLOCK);
        }
        size_t keys = count - done < BLOCK - first ? (size_t)(count - done) : BLOCK - first;
        done += keys;
        status = count_hits(balance, block->keys + first, keys, err);
        if (status == RONDO_OK) {
            status = progress_report(progress, done, count, err);
        }
    }
    free(block);
    return status;
}

const rondo_balance_summary *rondo_balance_summarize(const rondo_balance *balance) {
    return &balance->summary;
}

const rondo_share *rondo_balance_share(const rondo_balance *balance, size_t index) {
    return index < balance->count ? &balance->shares[index] : NULL;
}
