/* Routers over numbered nodes: node i is called "n<i>", and key i is "key-<i>". */
#ifndef RONDO_TESTS_ROUTER_FLEET_H
#define RONDO_TESTS_ROUTER_FLEET_H

#include "support/check.h"

#include <rondo/claim.h>
#include <rondo/router.h>

typedef struct word {
    char text[32];
} word;

static inline word numbered(const char *stem, size_t number) {
    word made;
    snprintf(made.text, sizeof made.text, "%s%zu", stem, number);
    return made;
}

/* `node` brings all but the strings. A negative zone is none. */
static inline void add_numbered(rondo_draft *draft, size_t number, int zone, rondo_node node) {
    word address;
    snprintf(address.text, sizeof address.text, "10.0.%u.%u:11211", (uint8_t)(number / 250),
             (uint8_t)(number % 250 + 1));
    word name = numbered("n", number);
    word zone_name = numbered("z", (size_t)zone);
    node.address = address.text;
    node.name = name.text;
    node.zone = zone < 0 ? NULL : zone_name.text;
    assert_ok(rondo_draft_add(draft, &node, &error));
}

/* Few slots, since the tests build many rings. */
static inline rondo_draft *empty_draft(const char *scheme) {
    rondo_draft *draft = NULL;
    assert_ok(rondo_draft_new(scheme, &draft, &error));
    if (rondo_draft_layout(draft) == RONDO_LAYOUT_SLOTS) {
        assert_ok(rondo_draft_set_option(draft, "slots", "4096", &error));
    }
    return draft;
}

/* Nodes `first` to `end` - 1, dealt into `zones` zones if that is not 0. */
static inline rondo_draft *fleet_draft(const char *scheme, size_t first, size_t end, size_t zones) {
    rondo_draft *draft = empty_draft(scheme);
    for (size_t i = first; i < end; i++) {
        add_numbered(draft, i, zones > 0 ? (int)(i % zones) : -1, (rondo_node){.weight = 1});
    }
    return draft;
}

/* Frees the draft. */
static inline rondo_ring *built(rondo_draft *draft) {
    if (rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS && rondo_draft_owners(draft) == NULL) {
        assert_ok(rondo_draft_claim(draft, SIZE_MAX, NULL, &error));
    }
    rondo_ring *ring = NULL;
    assert_ok(rondo_ring_build(draft, &ring, &error));
    rondo_draft_free(draft);
    return ring;
}

/* Frees the draft. */
static inline rondo_router *router_on(rondo_draft *draft, const rondo_router_options *options) {
    rondo_ring *ring = built(draft);
    rondo_router *router = NULL;
    assert_ok(rondo_router_new(ring, options, &router, &error));
    rondo_ring_release(ring);
    return router;
}

/* Frees the draft. */
static inline void swap_to(rondo_router *router, rondo_draft *draft) {
    rondo_ring *ring = built(draft);
    assert_ok(rondo_router_set_ring(router, ring, &error));
    rondo_ring_release(ring);
}

static inline rondo_index node_called(rondo_router *router, const char *name) {
    rondo_index node = RONDO_NO_NODE;
    assert_ok(rondo_router_find(router, name, &node, &error));
    return node;
}

/* An assignment that outlasts the next one. */
typedef struct answer {
    rondo_status status;
    rondo_reason reason;
    bool cached;
    size_t count;
    rondo_index nodes[16];
} answer;

static inline answer ask(rondo_router *router, size_t key, rondo_request request) {
    word text = numbered("key-", key);
    rondo_assignment got;
    answer kept = {
        .status = rondo_router_assign(router, text.text, strlen(text.text), &request, &got, &error),
    };
    kept.reason = got.reason;
    kept.cached = got.cached;
    kept.count = got.count;
    for (size_t i = 0; i < COUNT_OF(kept.nodes); i++) {
        kept.nodes[i] = i < got.count ? got.nodes[i] : RONDO_NO_NODE;
    }
    return kept;
}

static inline answer ask_at(rondo_router *router, size_t key, int64_t now_ms) {
    return ask(router, key, (rondo_request){.now_ms = now_ms});
}

static inline bool names(answer given, rondo_index node) {
    for (size_t i = 0; i < COUNT_OF(given.nodes); i++) {
        if (given.nodes[i] == node) {
            return true;
        }
    }
    return false;
}

#define assert_same_nodes(a, b) assert_memory_equal((a).nodes, (b).nodes, sizeof((a).nodes))

#endif
