#include "cli/locate.h"
#include "cli/output.h"
#include "cli/owners.h"
#include "cli/plan.h"
#include "cli/ring_source.h"
#include "report/compose.h"
#include "report/plan.h"

#include <string.h>

/* A name that an owners file would take for a comment or for columns goes in quotes. */
static void print_owners(const rondo_chash *owners) {
    for (size_t position = 0; position < rondo_chash_size(owners); position++) {
        const char *owner = rondo_chash_owner(owners, position);
        printf(owner[0] == '#' || strpbrk(owner, ",;") != NULL ? "\"%s\"\n" : "%s\n", owner);
    }
}

static int print_json_with_owners(json_t *report, const rondo_plan *plan) {
    return cli_print_json(
        report_merge(report, json_pack("{so}", "owners", report_owners(plan->owners))));
}

/* ---- claim ---- */

static int print_claim(const cli_args *args, const rondo_plan *plan) {
    if (cli_given(args, "json")) {
        return print_json_with_owners(report_plan(plan), plan);
    }
    print_owners(plan->owners);
    if (plan->transfer_count > 0 && cli_print_transfers(plan, stderr) != CLI_OK) {
        return CLI_FAILED;
    }
    return cli_print_plan(plan, stderr);
}

static int claim(const cli_args *args) {
    uint64_t max_transfers = RONDO_ANY_TRANSFERS;
    if (!cli_number(args, "max-transfers", 0, UINT32_MAX, &max_transfers)) {
        return CLI_USAGE;
    }
    if (!cli_given(args, "owners")) {
        return cli_usage(args, "name the present owners with --owners FILE; for a new ring, use "
                               "`rondo ring create NAME --scheme riak --servers FILE`");
    }
    rondo_draft *draft;
    int status = cli_open_draft(args, &draft);
    if (status == CLI_OK) {
        rondo_plan *plan;
        rondo_error err;
        status = rondo_claim(draft, (size_t)max_transfers, &plan, &err) == RONDO_OK
                     ? print_claim(args, plan)
                     : cli_fail("%s: %s", cli_ring_name(args), err.message);
        rondo_plan_free(plan);
    }
    rondo_draft_free(draft);
    return status;
}

/* ---- show ---- */

static int print_partitions(const rondo_draft *draft, const rondo_plan *review) {
    bool zoned = review->zone_spacing > 0;
    cli_table *table =
        cli_table_new(zoned ? ">position\t>index\towner\tzone" : ">position\t>index\towner");
    for (size_t position = 0; position < rondo_chash_size(review->owners); position++) {
        const char *owner = rondo_chash_owner(review->owners, position);
        char index[RONDO_WIDE_TEXT_BYTES];
        cli_table_cell(table, "%zu", position);
        cli_table_cell(table, "%s",
                       rondo_wide_decimal(rondo_chash_index(review->owners, position), index));
        cli_table_cell(table, "%s", owner);
        if (zoned) {
            const char *zone = rondo_draft_node(draft, rondo_draft_find(draft, owner))->zone;
            cli_table_cell(table, "%s", zone != NULL ? zone : "-");
        }
    }
    return cli_table_print(table, stdout);
}

static int print_standing(const rondo_plan *review) {
    cli_table *table = cli_table_new("node\t>quota\t>partitions");
    for (size_t i = 0; i < review->holding_count; i++) {
        cli_table_cell(table, "%s", review->holdings[i].identity);
        cli_quota_cell(table, &review->holdings[i]);
        cli_table_cell(table, "%zu", review->holdings[i].after);
    }
    putchar('\n');
    int status = cli_table_print(table, stdout);
    cli_print_spacing(review, stdout);
    if (review->least_transfers > 0) {
        printf("out of balance by %zu; `rondo partitions claim` plans the transfers\n",
               review->least_transfers);
    }
    return status;
}

static int print_review(const cli_args *args, const rondo_ring *ring, const rondo_plan *review) {
    if (cli_given(args, "json")) {
        return print_json_with_owners(report_standing(review), review);
    }
    if (cli_given(args, "list")) {
        print_owners(review->owners);
        return CLI_OK;
    }
    int status = print_partitions(rondo_ring_draft(ring), review);
    return status == CLI_OK ? print_standing(review) : status;
}

static int show(const cli_args *args) {
    rondo_ring *ring;
    int status = cli_open_partition_ring(args, &ring);
    if (status == CLI_OK) {
        rondo_plan *review;
        rondo_error err;
        status = rondo_claim_review(ring, &review, &err) == RONDO_OK
                     ? print_review(args, ring, review)
                     : cli_fail_with(&err);
        rondo_plan_free(review);
    }
    rondo_ring_release(ring);
    return status;
}

static const cli_option locate_options[] = {
    {"replicas", "N", "partitions for each key (3)", false},
    {"down", "NODE,...", "suppose that these nodes are down", true},
    {"json", NULL, "print a JSON object on each line", false},
    {0},
};

static const cli_option claim_options[] = {
    {"max-transfers", "N", "give up zone spacing rather than move more partitions", false},
    {0},
};

static const cli_option show_options[] = {
    {"list", NULL, "print only the owners, as --owners reads them", false},
    {0},
};

static const cli_command subcommands[] = {
    {
        .name = "locate",
        .summary = "print each key's partitions, or its preference list",
        .operands = "[KEY...]",
        .max_operands = CLI_ANY_NUMBER,
        .details = "Keys come from the arguments, or else from the lines of stdin. Each answer is\n"
                   "the key, then a tab and the decimal index of each of its partitions, as Riak\n"
                   "gives them for any number of partitions.\n"
                   "\n"
                   "With --owners or --ring the answer is Riak's preference list. Each entry is\n"
                   "INDEX:NODE:primary, or INDEX:NODE:fallback where the owner is down.",
        .examples = "rondo partitions locate --partitions 64 --bucket users alice bob\n"
                    "rondo partitions locate --owners owners.txt --bucket users --down db2 alice",
        .options = {locate_options, cli_ring_options},
        .takes_scheme_options = true,
        .run = cli_locate,
    },
    {
        .name = "claim",
        .summary = "choose new owners for a changed list of nodes",
        .details = "Prints the new owners, a name per line in position order, and the plan on\n"
                   "stderr. The goals, most important first: balance by weight, different nodes\n"
                   "on any --spacing partitions in a row, different zones on any --zone-spacing,\n"
                   "and few transfers. A goal that cannot be met is a warning. Without --servers\n"
                   "the nodes are the present owners, with equal weights.",
        .examples = "rondo partitions claim --owners owners.txt --servers nodes.txt > next.txt",
        .options = {cli_server_options, claim_options, cli_json_option},
        .takes_scheme_options = true,
        .run = claim,
    },
    {
        .name = "show",
        .summary = "list a ring's partitions, and check its balance and spacing",
        .examples = "rondo partitions show --owners owners.txt --servers nodes.txt\n"
                    "rondo partitions show --ring kv --list > owners.txt",
        .options = {cli_ring_options, show_options, cli_json_option},
        .takes_scheme_options = true,
        .run = show,
    },
    {0},
};

const cli_command cli_partitions_command = {
    .name = "partitions",
    .summary = "work with rings of fixed partitions, as Riak has",
    .subcommands = subcommands,
};
