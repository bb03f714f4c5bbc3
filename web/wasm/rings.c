/* Schemes, rings and lookups. */
#include "base/support.h"
#include "reply.h"

#include <rondo/router.h>

#include <stdlib.h>

_Static_assert(sizeof(rondo_error) == 1024 && offsetof(rondo_error, message) == 4,
               "module.js makes room for an error and reads its message");

/* A scheme says that it lacks an option before it looks at the value. */
static void reply_options(rondo_draft *draft) {
    reply_list("options");
    const rondo_option_info *option;
    for (size_t i = 0; (option = rondo_option(i)); i++) {
        if (rondo_draft_set_option(draft, option->name, "", NULL) != RONDO_ERR_UNSUPPORTED) {
            reply_object(NULL);
            reply_text("name", option->name);
            reply_text("value", option->value);
            reply_text("help", option->help);
            reply_end();
        }
    }
    reply_end();
}

BINDING rondo_status list_schemes(rondo_error *err) {
    reply_list("schemes");
    const char *name;
    for (size_t i = 0; (name = rondo_scheme_name(i)); i++) {
        rondo_draft *draft;
        rondo_status status = rondo_draft_new(name, &draft, err);
        if (status != RONDO_OK) {
            return status;
        }
        reply_object(NULL);
        reply_text("name", name);
        reply_flag("partitioned", rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS);
        reply_options(draft);
        reply_end();
        rondo_draft_free(draft);
    }
    reply_end();
    return RONDO_OK;
}

BINDING void ring_describe(const rondo_ring *ring) {
    reply_list("nodes");
    const rondo_node *node;
    for (size_t i = 0; (node = rondo_ring_node(ring, i)); i++) {
        reply_object(NULL);
        reply_text("identity", rondo_node_identity(node));
        reply_text("address", node->address);
        reply_count("points", rondo_ring_points(ring, i));
        reply_end();
    }
    reply_end();
    reply_list("warnings");
    const char *warning;
    for (size_t i = 0; (warning = rondo_ring_warning(ring, i)); i++) {
        reply_text(NULL, warning);
    }
    reply_end();
}

BINDING void ring_position(const rondo_ring *ring, const char *key, size_t len) {
    reply_turn("turn", rondo_ring_hash(ring, key, len));
}

static void reply_arc(const rondo_ring *ring, rondo_router *router, size_t arc) {
    uint64_t bounds[2] = {0, UINT64_MAX};
    rondo_ring_arc_starts(ring, arc, min_size(2, rondo_ring_arc_count(ring) - arc), bounds);
    rondo_index owner = RONDO_NO_NODE;
    rondo_index primary = RONDO_NO_NODE;
    rondo_ring_order_hashed(ring, bounds[0], 1, &owner);
    /* With every node down this fails, and there is no primary. */
    rondo_router_assign_hashed_batch(router, bounds, 1, &(rondo_request){.replicas = 1}, &primary,
                                     NULL, NULL);
    reply_object(NULL);
    reply_turn("start", bounds[0]);
    reply_turn("end", bounds[1]);
    reply_node("owner", owner);
    reply_node("primary", primary);
    reply_end();
}

BINDING rondo_status ring_arcs(const rondo_ring *ring, rondo_error *err) {
    rondo_router *router;
    rondo_status status = rondo_router_new(ring, NULL, &router, err);
    if (status != RONDO_OK) {
        return status;
    }
    reply_list("arcs");
    for (size_t arc = 0; arc < rondo_ring_arc_count(ring); arc++) {
        reply_arc(ring, router, arc);
    }
    reply_end();
    rondo_router_free(router);
    return RONDO_OK;
}

/* `lines` holds `count` keys, each ending in a line feed. */
static void split_keys(const char *lines, size_t len, rondo_key *keys, size_t count) {
    const char *end = lines + len;
    for (size_t i = 0; i < count; i++) {
        const char *feed = memchr(lines, '\n', (size_t)(end - lines));
        keys[i] = (rondo_key){lines, (size_t)(feed - lines)};
        lines = feed + 1;
    }
}

/* Each key's primary, as `rondo lookup` gives it. */
BINDING rondo_status ring_primaries(const rondo_ring *ring, const char *lines, size_t len,
                                    size_t count, rondo_error *err) {
    rondo_key *keys = calloc(count + 1, sizeof *keys);
    rondo_index *nodes = calloc(count + 1, sizeof *nodes);
    rondo_router *router = NULL;
    rondo_status status =
        keys && nodes ? rondo_router_new(ring, NULL, &router, err) : FAIL_NO_MEMORY(err);
    if (status == RONDO_OK) {
        split_keys(lines, len, keys, count);
        status = rondo_router_assign_batch(router, keys, count, &(rondo_request){.replicas = 1},
                                           nodes, NULL, err);
        reply_indexes("nodes", nodes, count);
    }
    rondo_router_free(router);
    free(nodes);
    free(keys);
    return status;
}
