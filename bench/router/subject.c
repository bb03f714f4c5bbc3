#include "subject.h"

#include "base/support.h"

#include <rondo/claim.h>

#include <stdio.h>

enum {
    BATCH = 256,
    MOST_REPLICAS = 100,
    IN_FLIGHT = 1024
};

static rondo_ring *ring_for(const scenario *setting) {
    rondo_error err;
    size_t nodes = setting->nodes != 0 ? setting->nodes : BENCH_NODES;
    rondo_draft *draft = bench_draft(setting->scheme, nodes, setting->zones);
    for (size_t i = 0; i < nodes; i++) {
        char zone[32];
        snprintf(zone, sizeof zone, "lone-%zu", i);
        rondo_node node = *rondo_draft_node(draft, i);
        node.zone = i < setting->lone_nodes ? zone : node.zone;
        node.weight = setting->lopsided && i % 2 == 0 ? 1e6 : 1;
        bench_require(rondo_draft_replace(draft, i, &node, &err), &err);
    }
    if (rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS) {
        bench_require(rondo_draft_set_option(draft, "partitions", "1024", &err), &err);
        bench_require(rondo_draft_claim(draft, SIZE_MAX, NULL, &err), &err);
    }
    rondo_ring *ring = bench_build(draft);
    rondo_draft_free(draft);
    return ring;
}

subject subject_new(const scenario *setting, uint32_t cache_entries) {
    rondo_router_options options = rondo_router_defaults();
    options.min_free_ram_mb = MIN_FREE_RAM_MB;
    options.load_factor = setting->load_factor;
    options.cache_entries = cache_entries;
    rondo_ring *ring = ring_for(setting);
    subject made = {.request = setting->request};
    rondo_error err;
    bench_require(rondo_router_new(ring, &options, &made.router, &err), &err);

    size_t nodes = rondo_ring_count(ring);
    size_t down = (nodes * setting->down_percent + 50) / 100;
    size_t low = (nodes * setting->low_percent + 50) / 100;
    for (size_t i = 0; i < down; i++) {
        rondo_router_mark_down(made.router, (rondo_index)(nodes - 1 - i));
    }
    for (size_t i = down; i < down + low; i++) {
        rondo_router_report_ram(made.router, (rondo_index)(nodes - 1 - i), MIN_FREE_RAM_MB / 2, 0);
    }
    rondo_ring_release(ring);
    return made;
}

ALWAYS_INLINE rondo_assignment assign(const subject *s, const rondo_key *key) {
    rondo_assignment got;
    rondo_error err;
    rondo_status status =
        rondo_router_assign(s->router, key->bytes, key->len, &s->request, &got, &err);
    if (UNLIKELY(status != RONDO_OK)) {
        bench_require(status, &err);
    }
    return got;
}

uint64_t run_assign(const void *context, const bench_keys *keys) {
    uint64_t sum = 0;
    for (const rondo_key *key = keys->keys, *end = key + keys->count; key < end; key++) {
        rondo_assignment got = assign(context, key);
        sum += (uint64_t)got.nodes[0] + got.nodes[got.count - 1];
    }
    return sum;
}

uint64_t run_batch(const void *context, const bench_keys *keys) {
    const subject *s = context;
    uint64_t sum = 0;
    for (size_t done = 0; done < keys->count; done += BATCH) {
        rondo_index nodes[BATCH * MOST_REPLICAS];
        rondo_error err;
        bench_require(rondo_router_assign_batch(s->router, &keys->keys[done],
                                                min_size(keys->count - done, BATCH), &s->request,
                                                nodes, NULL, &err),
                      &err);
        sum += nodes[0];
    }
    return sum;
}

uint64_t run_assign_after_change(const void *context, const bench_keys *keys) {
    const subject *s = context;
    rondo_router_mark_down(s->router, 0);
    rondo_router_mark_up(s->router, 0);
    return run_assign(s, keys);
}

uint64_t run_assign_on_new_ring(const void *context, const bench_keys *keys) {
    const subject *s = context;
    rondo_error err;
    bench_require(rondo_router_set_ring(s->router, rondo_router_ring(s->router), &err), &err);
    return run_assign(s, keys);
}

/* Three requests in ten are for one key. */
uint64_t run_assign_with_leases(const void *context, const bench_keys *keys) {
    const subject *s = context;
    rondo_lease leases[IN_FLIGHT] = {0};
    uint64_t sum = 0;
    for (size_t i = 0; i < keys->count + IN_FLIGHT; i++) {
        rondo_router_release(s->router, leases[i % IN_FLIGHT]);
        if (i < keys->count) {
            rondo_index primary = assign(s, &keys->keys[i % 10 < 3 ? 0 : i]).nodes[0];
            leases[i % IN_FLIGHT] = rondo_router_acquire(s->router, primary);
            sum += primary;
        }
    }
    return sum;
}

/* Each node in turn, without a division. */
static rondo_index next_node(rondo_index node, size_t count) {
    return node + 1U < count ? node + 1 : 0;
}

uint64_t run_ram_reports(const void *context, const bench_keys *keys) {
    rondo_router *router = ((const subject *)context)->router;
    size_t count = rondo_ring_count(rondo_router_ring(router));
    rondo_index node = 0;
    for (uint32_t i = 0; i < keys->count; i++, node = next_node(node, count)) {
        rondo_router_report_ram(router, node, MIN_FREE_RAM_MB + i, i);
    }
    return node;
}

/* After the first few, each lands on a node that is already under pressure. */
uint64_t run_failure_reports(const void *context, const bench_keys *keys) {
    rondo_router *router = ((const subject *)context)->router;
    size_t count = rondo_ring_count(rondo_router_ring(router));
    static int64_t now_ms;
    now_ms++;
    rondo_index node = 0;
    for (size_t i = 0; i < keys->count; i++, node = next_node(node, count)) {
        rondo_router_record_failure(router, node, now_ms);
    }
    return node;
}

uint64_t run_state_changes(const void *context, const bench_keys *keys) {
    const subject *s = context;
    uint64_t sum = 0;
    for (size_t i = 0; i < keys->count; i++) {
        (i % 2 == 0 ? rondo_router_mark_down : rondo_router_mark_up)(s->router, 0);
        sum += assign(s, &keys->keys[i]).nodes[0];
    }
    return sum;
}
