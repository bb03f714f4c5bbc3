#include "base/support.h"
#include "cli/output.h"
#include "cli/ring_source.h"
#include "cli/what_if.h"
#include "report/assignment.h"

#include <rondo/partitions.h>

#include <inttypes.h>
#include <string.h>

enum {
    MOST_SKIPS_IN_A_ROW = 12 /* a longer run is cut short; --json has it whole */
};

static void print_position(const rondo_ring *ring, uint64_t hash) {
    const rondo_draft *draft = rondo_ring_draft(ring);
    rondo_hash_kind kind = rondo_ring_key_hash(ring);
    unsigned bits = rondo_hash_bits(kind);
    size_t arcs = rondo_ring_arc_count(ring);
    printf("scheme    %s (fingerprint %016" PRIx64 ")\n", rondo_draft_scheme(draft),
           rondo_ring_fingerprint(ring));
    printf("hash      %0*" PRIx64 " (%s)\n", (int)bits / 4, hash >> (64 - bits),
           rondo_hash_name(kind));
    printf("position  %.4f%% round the circle", (double)hash * 0x1p-64 * 100);
    if (rondo_draft_layout(draft) == RONDO_LAYOUT_SLOTS) {
        printf(", slot %" PRIu64 " of %zu", hash / (UINT64_MAX / arcs + 1), arcs);
    } else if (rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS) {
        printf(", partition %zu of %zu", rondo_ring_partition(ring, hash), arcs);
    }
    printf("\n");
}

/* The columns that only some rings need. */
typedef struct columns {
    bool address;
    bool zone;
} columns;

static columns columns_for(const rondo_ring *ring) {
    columns shown = {0};
    for (size_t i = 0; i < rondo_ring_count(ring); i++) {
        shown.address = shown.address || rondo_ring_node(ring, i)->name != NULL;
        shown.zone = shown.zone || rondo_ring_node(ring, i)->zone != NULL;
    }
    return shown;
}

static void add_node_cells(cli_table *table, columns shown, const char *identity,
                           const char *address, const char *zone) {
    cli_table_cell(table, "%s", identity);
    if (shown.address) {
        cli_table_cell(table, "%s", address);
    }
    if (shown.zone) {
        cli_table_cell(table, "%s", zone != NULL ? zone : "-");
    }
}

static void add_step(cli_table *table, const rondo_ring *ring, columns shown, rondo_step step) {
    const rondo_node *node = rondo_ring_node(ring, step.node);
    add_node_cells(table, shown, rondo_node_identity(node), node->address, node->zone);
    if (step.place > 0) {
        cli_table_cell(table, "backup %d", step.place);
    } else {
        cli_table_cell(table, step.place == 0 ? "primary" : "skipped");
    }
    cli_table_cell(table, "%s", rondo_reason_text(step.reason));
}

static size_t skips_from(const rondo_explanation *explanation, size_t first) {
    size_t end = first;
    while (end < explanation->walk_count && explanation->walk[end].place < 0) {
        end++;
    }
    return end - first;
}

static void add_walk(cli_table *table, const rondo_ring *ring, columns shown,
                     const rondo_explanation *explanation) {
    size_t in_a_row = 0;
    for (size_t i = 0; i < explanation->walk_count; i++) {
        in_a_row = explanation->walk[i].place < 0 ? in_a_row + 1 : 0;
        size_t left_out = in_a_row == MOST_SKIPS_IN_A_ROW ? skips_from(explanation, i) : 0;
        if (left_out > 1) {
            cli_table_cell(table, "...");
            add_node_cells(table, shown, "...", "", "");
            cli_table_cell(table, "skipped");
            cli_table_cell(table, "%zu more nodes", left_out);
            i += left_out - 1;
        } else {
            cli_table_cell(table, "%zu", i + 1);
            add_step(table, ring, shown, explanation->walk[i]);
        }
    }
}

static bool is_in_walk(const rondo_explanation *explanation, rondo_step taken) {
    for (size_t i = 0; i < explanation->walk_count; i++) {
        if (explanation->walk[i].place == taken.place) {
            return true;
        }
    }
    return false;
}

static int print_walk(const rondo_ring *ring, const rondo_explanation *explanation) {
    columns shown = columns_for(ring);
    char header[64];
    snprintf(header, sizeof header, ">ORDER\tNODE\t%s%sROLE\tWHY", shown.address ? "ADDRESS\t" : "",
             shown.zone ? "ZONE\t" : "");
    cli_table *table = cli_table_new(header);
    add_walk(table, ring, shown, explanation);
    /* A pin can lie past the walk's end, and a preference list can take a node again. */
    for (size_t i = 0; i < explanation->taken_count; i++) {
        if (!is_in_walk(explanation, explanation->taken[i])) {
            cli_table_cell(table, "-");
            add_step(table, ring, shown, explanation->taken[i]);
        }
    }
    return cli_table_print(table, stdout);
}

static int print_text(const rondo_ring *ring, const rondo_request *request,
                      const rondo_explanation *explanation) {
    print_position(ring, explanation->hash);
    if (request->pin != NULL && explanation->pin.place < 0) {
        printf("pin       does not hold: its node is %s\n",
               rondo_reason_text(explanation->pin.reason));
    }
    printf("\n");
    return print_walk(ring, explanation);
}

static int explain(const cli_args *args, rondo_router *router, const rondo_request *request) {
    rondo_key key = {args->operands[0], strlen(args->operands[0])};
    rondo_explanation explanation;
    rondo_error err;
    bool assigned =
        rondo_router_explain(router, key.bytes, key.len, request, &explanation, &err) == RONDO_OK;
    int status = CLI_OK;
    if (explanation.walk_count > 0) {
        const rondo_ring *ring = rondo_router_ring(router);
        status = cli_given(args, "json")
                     ? cli_print_json(report_explanation(ring, key, request, &explanation))
                     : print_text(ring, request, &explanation);
    }
    return assigned ? status : cli_fail_with(&err);
}

static int run(const cli_args *args) {
    rondo_request request = {.replicas = RONDO_DEFAULT_REPLICAS};
    rondo_router *router;
    int status = cli_open_router(args, &request, &router);
    if (status == CLI_OK) {
        status = explain(args, router, &request);
    }
    rondo_router_free(router);
    return status;
}

static const cli_option options[] = {
    {"replicas", "K", "nodes to assign: the primary, then backups (3)", false},
    {0},
};

const cli_command cli_explain_command = {
    .name = "explain",
    .summary = "show how a key finds its servers",
    .operands = "KEY",
    .min_operands = 1,
    .max_operands = 1,
    .details = "Prints the key's hash and position, then its order as far as that had a\n"
               "bearing, with why each node was taken or skipped. If no node can take the key\n"
               "the order is still printed, and the exit status is 1.",
    .examples = "rondo explain --servers servers.txt alice\n"
                "rondo explain --ring chat --free-ram chat-2=100 --min-free-ram 512 alice",
    .options = {cli_ring_options, options, cli_what_if_options, cli_json_option},
    .takes_scheme_options = true,
    .run = run,
};
