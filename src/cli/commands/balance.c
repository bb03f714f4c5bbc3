#include "report/balance.h"

#include "cli/input.h"
#include "cli/keys.h"
#include "cli/output.h"
#include "cli/percent.h"
#include "cli/print_stored.h"
#include "cli/progress.h"
#include "cli/ring_source.h"
#include "store/records.h"

#include <inttypes.h>

enum {
    BAR_COLUMNS = 24
};

/* Which optional columns have anything to show. */
typedef struct columns {
    bool names;
    bool states;
    bool hits;
    double longest_bar;
} columns;

static columns columns_for(const rondo_balance *balance) {
    const rondo_balance_summary *summary = rondo_balance_summarize(balance);
    columns shown = {.hits = summary->keys > 0};
    const rondo_share *share;
    for (size_t i = 0; (share = rondo_balance_share(balance, i)) != NULL; i++) {
        const rondo_node *node = rondo_ring_node(summary->ring, i);
        shown.names |= node->name != NULL;
        shown.states |= node->state != RONDO_UP;
        shown.longest_bar = share->exact > shown.longest_bar ? share->exact : shown.longest_bar;
    }
    return shown;
}

static void add_bar(cli_table *table, double share, double longest) {
    static const char whole[] = "████████████████████████";
    static const char *const parts[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    int eighths = share > 0 ? (int)(share / longest * BAR_COLUMNS * 8 + 0.5) : 0;
    eighths += share > 0 && eighths == 0;
    cli_table_cell(table, "%.*s%s", eighths / 8 * (int)(sizeof whole / BAR_COLUMNS), whole,
                   parts[eighths % 8]);
}

static void add_row(cli_table *table, const rondo_balance *balance, size_t index, columns shown) {
    const rondo_balance_summary *summary = rondo_balance_summarize(balance);
    const rondo_node *node = rondo_ring_node(summary->ring, index);
    const rondo_share *share = rondo_balance_share(balance, index);
    cli_table_cell(table, "%s", node->address);
    if (shown.names) {
        cli_table_cell(table, "%s", node->name == NULL ? "" : node->name);
    }
    if (shown.states) {
        cli_table_cell(table, "%s", rondo_state_name(node->state));
    }
    cli_table_cell(table, "%.10g", node->weight);
    cli_table_cell(table, "%zu", rondo_ring_points(summary->ring, index));
    cli_table_cell(table, "%s", PERCENT(share->intended));
    cli_table_cell(table, "%s", PERCENT(share->exact));
    if (shown.hits) {
        cli_table_cell(table, "%" PRIu64, share->hits);
        cli_table_cell(table, "%s", PERCENT((double)share->hits / (double)summary->keys));
    }
    add_bar(table, share->exact, shown.longest_bar);
}

static int print_shares(const rondo_balance *balance) {
    const rondo_ring *ring = rondo_balance_summarize(balance)->ring;
    columns shown = columns_for(balance);
    char header[128];
    snprintf(header, sizeof header, "NODE\t%s%s>WEIGHT\t%s\t>INTENDED\t>SHARE\t%s",
             shown.names ? "NAME\t" : "", shown.states ? "STATE\t" : "", cli_points_title(ring),
             shown.hits ? ">HITS\t>OF KEYS\t" : "");
    cli_table *table = cli_table_new(header);
    for (size_t i = 0; i < rondo_ring_count(ring); i++) {
        add_row(table, balance, i, shown);
    }
    return cli_table_print(table, stdout);
}

static int print_balance(const rondo_balance *balance) {
    const rondo_balance_summary *summary = rondo_balance_summarize(balance);
    if (rondo_ring_count(summary->ring) == 0) {
        puts("The ring has no nodes.");
        return CLI_OK;
    }
    int status = print_shares(balance);
    if (summary->most == 0) {
        puts("\nNo node takes any keys.");
    } else {
        printf("\nShares are exact, and run from %.3f to %.3f times the intended ones.\n",
               summary->fewest, summary->most);
    }
    rondo_advice advice;
    for (size_t i = 0; rondo_balance_advice(balance, i, &advice); i++) {
        puts(advice.text);
    }
    return status;
}

typedef struct key_test {
    rondo_balance *balance;
    cli_progress progress;
} key_test;

static int add_keys(void *context, const rondo_key *keys, size_t count) {
    key_test *test = context;
    rondo_error err;
    if (rondo_balance_add_keys(test->balance, keys, count, &err) != RONDO_OK) {
        return cli_fail_with(&err);
    }
    cli_progress_show(&test->progress, rondo_balance_summarize(test->balance)->keys, 0);
    return CLI_OK;
}

static int test_file(rondo_balance *balance, const char *path) {
    key_test test = {.balance = balance};
    cli_progress_start(&test.progress, "testing keys");
    int status = cli_keys_from_file(path, add_keys, &test);
    cli_progress_end(&test.progress);
    if (status == CLI_OK && rondo_balance_summarize(balance)->keys == 0) {
        return cli_fail("%s has no keys; give one per line", cli_input_name(path));
    }
    return status;
}

static int measure(const rondo_ring *ring, uint64_t keys, rondo_balance **balance) {
    cli_progress progress;
    rondo_error err;
    rondo_status status =
        rondo_balance_new(ring, cli_progress_start(&progress, "measuring shares"), balance, &err);
    cli_progress_end(&progress);
    if (status == RONDO_OK && keys > 0) {
        status =
            rondo_balance_test(*balance, keys, cli_progress_start(&progress, "testing keys"), &err);
        cli_progress_end(&progress);
    }
    return status == RONDO_OK ? CLI_OK : cli_fail_with(&err);
}

/* Until it ends, `rondo lookup` gives a joining node less than its share. */
static void warn_of_slow_start(const rondo_document *document) {
    uint32_t ramp_ms = document->settings.router.slow_start_ms;
    int64_t settled_ms = rondo_store_now_ms() - ramp_ms;
    const rondo_node *node;
    for (size_t i = 0; ramp_ms > 0 && (node = rondo_draft_node(document->draft, i)) != NULL; i++) {
        if (node->state == RONDO_UP && node->joined_ms > settled_ms) {
            cli_warn("node '%s' is in slow start; these are the shares once that ends",
                     rondo_node_identity(node));
            return;
        }
    }
}

static int open_ring(const cli_args *args, rondo_ring **ring) {
    rondo_document *document = NULL;
    int status = cli_open_document(args, &document);
    if (status == CLI_OK) {
        warn_of_slow_start(document);
        status = cli_build_ring(document->draft, cli_ring_name(args), ring);
    }
    rondo_document_free(document);
    return status;
}

static int run(const cli_args *args) {
    uint64_t keys = 0;
    const char *path = cli_value(args, "keys-from");
    if (!cli_number(args, "keys", 1, INT64_MAX, &keys)) {
        return CLI_USAGE;
    }
    if (keys > 0 && path != NULL) {
        return cli_usage(args, "give --keys or --keys-from, not both");
    }
    rondo_ring *ring = NULL;
    rondo_balance *balance = NULL;
    int status = open_ring(args, &ring);
    if (status == CLI_OK) {
        status = measure(ring, keys, &balance);
    }
    if (status == CLI_OK && path != NULL) {
        status = test_file(balance, path);
    }
    if (status == CLI_OK) {
        status = cli_given(args, "json") ? cli_print_json(report_balance(balance))
                                         : print_balance(balance);
    }
    rondo_balance_free(balance);
    rondo_ring_release(ring);
    return status;
}

static const cli_option options[] = {
    {"keys", "N", "also count hits for the keys 1 to N", false},
    {"keys-from", "FILE", "or for your own keys, one per line; - is stdin", false},
    {0},
};

const cli_command cli_balance_command = {
    .name = "balance",
    .summary = "show each node's share of the keys",
    .operands = "",
    .details = "Shares are exact: they come from the ring itself, not from a sample. A node\n"
               "that is down or draining has none, and its keys count for those that stand in.\n"
               "Advice follows the table when shares stray from the weights by over a tenth.",
    .examples = "rondo balance --servers servers.txt\n"
                "rondo balance --servers servers.txt --scheme ketama --keys 1000000\n"
                "rondo balance --ring cache --keys-from keys.txt",
    .options = {cli_ring_options, options, cli_json_option},
    .takes_scheme_options = true,
    .run = run,
};
