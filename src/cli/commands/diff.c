#include "report/diff.h"

#include "cli/keys.h"
#include "cli/output.h"
#include "cli/owners.h"
#include "cli/print_diff.h"
#include "cli/progress.h"
#include "cli/ring_source.h"
#include "report/compose.h"

#include <rondo/claim.h>

#include <stdlib.h>
#include <string.h>

enum {
    USUAL_ROWS = 20
};

static json_t *diff_json(const cli_args *args, const rondo_diff *diff) {
    return cli_given(args, "all") ? report_diff_up_to(diff, SIZE_MAX) : report_diff(diff);
}

/* ---- The two sides ---- */

static int set_new_option(const cli_args *args, const char *setting, rondo_draft *draft) {
    size_t len = strcspn(setting, "=");
    char *name = strndup(setting, len);
    if (name == NULL) {
        return cli_fail("out of memory");
    }
    rondo_error err;
    rondo_status status =
        rondo_draft_set_option(draft, name, setting[len] == '=' ? setting + len + 1 : "true", &err);
    free(name);
    return status == RONDO_OK ? CLI_OK : cli_usage(args, "--to-option: %s", err.message);
}

/* Each side passes over the options that its scheme lacks, but one of them must take each. */
static int check_options_used(const cli_args *args, const rondo_draft *before,
                              const rondo_draft *after) {
    const rondo_option_info *option;
    for (size_t i = 0; (option = rondo_option(i)) != NULL; i++) {
        if (cli_given(args, option->name) && rondo_draft_option(before, option->name) == NULL &&
            rondo_draft_option(after, option->name) == NULL) {
            return cli_usage(args, "the scheme of neither side has the option --%s", option->name);
        }
    }
    return CLI_OK;
}

/* A list has no owners of its own, so it gets those that an edit of the old ring would give it. */
static int claim_new_side(const rondo_draft *before, rondo_draft *after, const char *source) {
    if (rondo_draft_layout(after) != RONDO_LAYOUT_PARTITIONS || rondo_draft_owners(after) != NULL) {
        return CLI_OK;
    }
    rondo_error err;
    rondo_plan *plan = NULL;
    if (rondo_draft_set_owners(after, rondo_draft_owners(before), &err) != RONDO_OK ||
        rondo_draft_claim(after, RONDO_ANY_TRANSFERS, &plan, &err) != RONDO_OK) {
        return cli_fail("%s: %s", source, err.message);
    }
    for (size_t i = 0; plan != NULL && i < plan->warning_count; i++) {
        cli_warn("%s: %s", source, plan->warnings[i]);
    }
    rondo_plan_free(plan);
    return CLI_OK;
}

static int open_new_side(const cli_args *args, const rondo_draft *before, rondo_draft **after) {
    const char *side = args->operands[1];
    const char *scheme = cli_value(args, "to-scheme");
    int status = cli_open_side(args, side, scheme, before, after);
    if (status != CLI_OK) {
        return status;
    }
    const char *own = rondo_draft_scheme(*after);
    if (scheme == NULL && cli_given(args, "scheme") &&
        strcmp(own, rondo_draft_scheme(before)) != 0) {
        return cli_usage(args, "%s has its own scheme; add --to-scheme %s, or --to-scheme %s", side,
                         own, rondo_draft_scheme(before));
    }
    status = check_options_used(args, before, *after);
    const char *setting;
    for (size_t at = 0; status == CLI_OK && (setting = cli_next_value(args, "to-option", &at));) {
        status = set_new_option(args, setting, *after);
    }
    return status == CLI_OK ? claim_new_side(before, *after, side) : status;
}

static int open_sides(const cli_args *args, rondo_ring **before, rondo_ring **after) {
    rondo_draft *old_draft = NULL;
    rondo_draft *new_draft = NULL;
    const char *owners = cli_value(args, "owners");
    const char *scheme = cli_value(args, "scheme");
    scheme = scheme == NULL && owners != NULL ? "riak" : scheme;
    int status = cli_open_side(args, args->operands[0], scheme, NULL, &old_draft);
    if (status == CLI_OK && owners != NULL) {
        status = cli_read_owners(owners, old_draft);
    }
    if (status == CLI_OK) {
        status = cli_build_ring(old_draft, args->operands[0], before);
    }
    if (status == CLI_OK) {
        status = open_new_side(args, old_draft, &new_draft);
    }
    if (status == CLI_OK) {
        status = cli_build_ring(new_draft, args->operands[1], after);
    }
    rondo_draft_free(old_draft);
    rondo_draft_free(new_draft);
    return status;
}

/* ---- Over the user's keys ---- */

typedef struct key_run {
    rondo_diff *diff;
    json_t *changes; /* under --json */
    cli_progress progress;
    bool shows_progress; /* not among the keys on a terminal */
    uint64_t keys;
} key_run;

static void print_list(const rondo_ring *ring, const rondo_index *nodes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        putchar_unlocked(i == 0 ? '\t' : ',');
        fputs_unlocked(rondo_ring_node(ring, nodes[i])->address, stdout);
    }
    if (count == 0) {
        putchar_unlocked('\t');
    }
}

static bool print_change(void *context, const rondo_key_change *change) {
    const rondo_diff_summary *summary = rondo_diff_summarize(((key_run *)context)->diff);
    fwrite_unlocked(change->key.bytes, 1, change->key.len, stdout);
    print_list(summary->before, change->before, change->before_count);
    print_list(summary->after, change->after, change->after_count);
    if (summary->replicas > 1) {
        fputs_unlocked(change->cold ? "\tcold" : "\twarm", stdout);
    }
    putchar_unlocked('\n');
    return true;
}

static bool collect_change(void *context, const rondo_key_change *change) {
    key_run *run = context;
    return json_array_append_new(run->changes, report_key_change(run->diff, change)) == 0;
}

static int add_keys(void *context, const rondo_key *keys, size_t count) {
    key_run *run = context;
    rondo_error err;
    rondo_status status = rondo_diff_add_keys(
        run->diff, keys, count, run->changes == NULL ? print_change : collect_change, run, &err);
    if (status != RONDO_OK) {
        return status == RONDO_ERR_CANCELLED ? cli_fail("out of memory") : cli_fail_with(&err);
    }
    run->keys += count;
    if (run->shows_progress) {
        cli_progress_show(&run->progress, run->keys, 0);
    }
    return CLI_OK;
}

static int compare_keys(const cli_args *args, key_run *run) {
    cli_progress_start(&run->progress, "comparing keys");
    int status = cli_keys_from_file(cli_value(args, "keys-from"), add_keys, run);
    cli_progress_end(&run->progress);
    rondo_error err;
    if (status != CLI_OK) {
        return status;
    }
    if (rondo_diff_finish(run->diff, &err) != RONDO_OK) {
        return cli_fail_with(&err);
    }
    if (run->changes != NULL) {
        return cli_print_json(
            report_merge(diff_json(args, run->diff), json_pack("{s:O}", "changes", run->changes)));
    }
    fflush(stdout);
    return cli_print_diff_summary(run->diff, stderr);
}

static int diff_keys(const cli_args *args, const rondo_ring *before, const rondo_ring *after,
                     size_t replicas) {
    key_run run = {.shows_progress = !cli_is_terminal(stdout)};
    if (cli_given(args, "json") && (run.changes = json_array()) == NULL) {
        return cli_fail("out of memory");
    }
    rondo_error err;
    int status = rondo_diff_start(before, after, replicas, &run.diff, &err) == RONDO_OK
                     ? compare_keys(args, &run)
                     : cli_fail_with(&err);
    rondo_diff_free(run.diff);
    json_decref(run.changes);
    return status;
}

/* ---- Over all keys ---- */

static int print_diff(const cli_args *args, const rondo_diff *diff) {
    const rondo_diff_summary *summary = rondo_diff_summarize(diff);
    const char *before = rondo_draft_scheme(rondo_ring_draft(summary->before));
    const char *after = rondo_draft_scheme(rondo_ring_draft(summary->after));
    if (strcmp(before, after) != 0) {
        printf("From scheme %s to scheme %s.\n", before, after);
    }
    return cli_print_diff(diff, cli_given(args, "all") ? SIZE_MAX : USUAL_ROWS, stdout);
}

static int diff_rings(const cli_args *args, const rondo_ring *before, const rondo_ring *after,
                      const rondo_diff_options *options) {
    cli_progress progress;
    rondo_diff *diff = NULL;
    rondo_error err;
    rondo_diff_rings(before, after, options, cli_progress_start(&progress, "comparing"), &diff,
                     &err);
    cli_progress_end(&progress);
    if (diff == NULL) {
        return cli_fail_with(&err);
    }
    int status =
        cli_given(args, "json") ? cli_print_json(diff_json(args, diff)) : print_diff(args, diff);
    rondo_diff_free(diff);
    return status;
}

static int run(const cli_args *args) {
    uint64_t replicas = 1;
    uint64_t samples = 0;
    if (!cli_number(args, "replicas", 1, RONDO_DIFF_MAX_REPLICAS, &replicas) ||
        !cli_number(args, "samples", 1, INT64_MAX, &samples)) {
        return CLI_USAGE;
    }
    if (samples > 0 && cli_given(args, "keys-from")) {
        return cli_usage(args, "give --samples or --keys-from, not both");
    }
    rondo_ring *before = NULL;
    rondo_ring *after = NULL;
    int status = open_sides(args, &before, &after);
    if (status == CLI_OK) {
        rondo_diff_options options = {.replicas = (size_t)replicas, .samples = samples};
        status = cli_given(args, "keys-from") ? diff_keys(args, before, after, options.replicas)
                                              : diff_rings(args, before, after, &options);
    }
    rondo_ring_release(before);
    rondo_ring_release(after);
    return status;
}

static const cli_option options[] = {
    {"scheme", "SCHEME", "the scheme of OLD, and of NEW if that is a list", false},
    {"to-scheme", "SCHEME", "the scheme of NEW", false},
    {"to-option", "NAME=VALUE", "a scheme option for NEW alone, such as slots=1048576", true},
    {"owners", "FILE", "riak: each partition's owner in OLD, a name per line", false},
    {"replicas", "K", "compare whole lists of K nodes (1)", false},
    {"keys-from", "FILE", "print which of these keys move; - is stdin", false},
    {"samples", "N", "keys to sample if the diff cannot be exact (1000000)", false},
    {"all", NULL, "print every row, however many there are", false},
    {0},
};

const cli_command cli_diff_command = {
    .name = "diff",
    .summary = "show which keys a change would move",
    .operands = "OLD NEW",
    .min_operands = 2,
    .max_operands = 2,
    .details = "Each side is a server list, a stored ring or RING@STASH. A key moves when the\n"
               "address that `rondo lookup` prints for it changes. The figures are exact if\n"
               "both sides hash keys alike, and otherwise sampled.\n"
               "\n"
               "With --keys-from, each key that moves is printed with a tab, its old address,\n"
               "a tab and its new one. With --replicas too, those are lists joined by commas,\n"
               "and a last field is `cold` if the new primary held no copy, else `warm`.",
    .examples = "rondo diff servers.txt grown.txt\n"
                "rondo diff servers.txt servers.txt --scheme ketama --to-scheme rondo\n"
                "rondo diff cache@before cache --keys-from keys.txt > moves.tsv",
    .options = {options, cli_list_options, cli_store_option, cli_json_option},
    .takes_scheme_options = true,
    .run = run,
};
