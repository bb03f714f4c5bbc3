#include "cli/what_if.h"

#include "base/support.h"
#include "base/text.h"
#include "cli/ring_source.h"
#include "store/records.h"

#include <stdlib.h>

const cli_option cli_what_if_options[] = {
    {"down", "NODE", "suppose that this node is down", true},
    {"free-ram", "NODE=MB", "suppose that this node has so much free RAM", true},
    {"min-free-ram", "MB", "a node with less is a backup only when no better is left", false},
    {"pin", "NODE", "keep this node as the primary unless it is down", false},
    {"strict", NULL, "fail when the owner is down, instead of naming a stand-in", false},
    {0},
};

static int find_node(rondo_router *router, const char *option, const char *name,
                     rondo_index *node) {
    rondo_error err;
    if (rondo_router_find(router, name, node, &err) == RONDO_OK) {
        return CLI_OK;
    }
    return cli_fail("--%s: %s; give a node's name, or its address as the list has it", option,
                    err.message);
}

static int suppose_free_ram(const cli_args *args, rondo_router *router, const char *setting) {
    const char *equals = strrchr(setting, '=');
    uint64_t free_ram_mb = 0;
    if (equals == NULL ||
        !text_to_number(equals + 1, strlen(equals + 1), UINT32_MAX, &free_ram_mb)) {
        return cli_usage(args, "--free-ram takes a node, '=' and whole megabytes, not '%s'",
                         setting);
    }
    char *name = strndup(setting, (size_t)(equals - setting));
    rondo_index node = RONDO_NO_NODE;
    int status =
        name != NULL ? find_node(router, "free-ram", name, &node) : cli_fail("out of memory");
    rondo_router_report_ram(router, node, (uint32_t)free_ram_mb, 0);
    free(name);
    return status;
}

static int suppose(const cli_args *args, rondo_router *router, const char *pin) {
    rondo_index node = RONDO_NO_NODE;
    int status = pin != NULL ? find_node(router, "pin", pin, &node) : CLI_OK;
    const char *value;
    for (size_t at = 0; status == CLI_OK && (value = cli_next_value(args, "down", &at)) != NULL;) {
        status = find_node(router, "down", value, &node);
        rondo_router_mark_down(router, node);
    }
    for (size_t at = 0;
         status == CLI_OK && (value = cli_next_value(args, "free-ram", &at)) != NULL;) {
        status = suppose_free_ram(args, router, value);
    }
    return status;
}

/* More replicas than a list can have would only pad each one. */
static size_t longest_list(const rondo_ring *ring) {
    bool repeats = rondo_draft_layout(rondo_ring_draft(ring)) == RONDO_LAYOUT_PARTITIONS;
    size_t longest = repeats ? rondo_ring_arc_count(ring) : rondo_ring_depth(ring);
    return min_size(longest, RONDO_MAX_NODES);
}

/* A stored ring brings its own options, and the command's add to those. */
static int choose_options(const cli_args *args, rondo_router_options *options) {
    uint64_t minimum_mb = options->min_free_ram_mb;
    if (!cli_number(args, "min-free-ram", 0, UINT32_MAX, &minimum_mb)) {
        return CLI_USAGE;
    }
    if (cli_given(args, "free-ram") && minimum_mb == 0 && !cli_given(args, "min-free-ram")) {
        return cli_usage(args, "--free-ram needs --min-free-ram MB, to say how much is enough");
    }
    options->min_free_ram_mb = (uint32_t)minimum_mb;
    options->strict = options->strict || cli_given(args, "strict");
    options->load_factor = 0;
    options->cache_entries = 0;
    return CLI_OK;
}

static int make_router(const cli_args *args, rondo_document *document, rondo_router **router) {
    rondo_ring *ring = NULL;
    int status = choose_options(args, &document->settings.router);
    if (status == CLI_OK) {
        status = cli_build_ring(document->draft, cli_ring_name(args), &ring);
    }
    rondo_error err;
    if (status == CLI_OK &&
        (rondo_ring_check(ring, 0, &err) != RONDO_OK ||
         rondo_router_new(ring, &document->settings.router, router, &err) != RONDO_OK)) {
        status = cli_fail_with(&err);
    }
    rondo_ring_release(ring);
    return status;
}

int cli_open_router(const cli_args *args, rondo_request *request, rondo_router **router) {
    *router = NULL;
    uint64_t replicas = request->replicas;
    if (!cli_number(args, "replicas", 1, UINT32_MAX, &replicas)) {
        return CLI_USAGE;
    }
    rondo_document *document = NULL;
    int status = cli_open_document(args, &document);
    if (status == CLI_OK) {
        status = make_router(args, document, router);
    }
    rondo_document_free(document);
    if (status != CLI_OK) {
        return status;
    }
    request->now_ms = rondo_store_now_ms();
    request->replicas = min_size(replicas, longest_list(rondo_router_ring(*router)));
    request->pin = cli_value(args, "pin");
    return suppose(args, *router, request->pin);
}
