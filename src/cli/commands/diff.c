#include "report/diff.h"

#include "cli/input.h"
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

typedef struct side {
    const char *name;
    rondo_document *document;
    bool whole; /* more than a list */
} side;

/* What `rondo ring apply` would make of a ring and a list, with the states and owners it keeps. */
static rondo_status apply_list(const side *old, side *next, rondo_plan **plan, rondo_error *err) {
    rondo_document *list = next->document;
    rondo_change change = {RONDO_CHANGE_LIST, .list = list->draft};
    cli_warn_of_kept_states(old->document->draft, list->draft, next->name);
    rondo_status status =
        rondo_document_change(old->document, &change, 1, 0, &next->document, plan, err);
    rondo_document_free(list);
    return status;
}

static rondo_status claim(const side *old, side *next, rondo_plan **plan, rondo_error *err) {
    rondo_draft *draft = next->document->draft;
    if (rondo_draft_layout(draft) != RONDO_LAYOUT_PARTITIONS || rondo_draft_owners(draft) != NULL) {
        return RONDO_OK;
    }
    rondo_status status =
        rondo_draft_set_owners(draft, rondo_draft_owners(old->document->draft), err);
    return status == RONDO_OK ? rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, plan, err) : status;
}

static int carry_over(const side *old, side *next) {
    rondo_error err;
    rondo_plan *plan = NULL;
    rondo_status status = old->whole && !next->whole ? apply_list(old, next, &plan, &err)
                                                     : claim(old, next, &plan, &err);
    cli_warn_about_plan(plan, next->name);
    rondo_plan_free(plan);
    return status == RONDO_OK ? CLI_OK : cli_fail("%s: %s", next->name, err.message);
}

static int open_old_side(const cli_args *args, side *old) {
    const char *owners = cli_value(args, "owners");
    const char *scheme = cli_value(args, "scheme");
    scheme = scheme == NULL && owners != NULL ? "riak" : scheme;
    int status = cli_open_side(args, args->operands[0], scheme, NULL, &old->document, &old->whole);
    return status == CLI_OK && owners != NULL ? cli_read_owners(owners, old->document->draft)
                                              : status;
}

static int open_new_side(const cli_args *args, const side *old, side *next) {
    const rondo_draft *before = old->document->draft;
    const char *scheme = cli_value(args, "to-scheme");
    int status =
        cli_open_side(args, args->operands[1], scheme, before, &next->document, &next->whole);
    if (status != CLI_OK) {
        return status;
    }
    rondo_draft *after = next->document->draft;
    const char *own = rondo_draft_scheme(after);
    if (scheme == NULL && cli_given(args, "scheme") &&
        strcmp(own, rondo_draft_scheme(before)) != 0) {
        return cli_usage(args, "%s has its own scheme; add --to-scheme %s, or --to-scheme %s",
                         next->name, own, rondo_draft_scheme(before));
    }
    status = check_options_used(args, before, after);
    const char *setting;
    for (size_t at = 0; status == CLI_OK && (setting = cli_next_value(args, "to-option", &at));) {
        status = set_new_option(args, setting, after);
    }
    return status == CLI_OK ? carry_over(old, next) : status;
}

static int open_sides(const cli_args *args, rondo_ring **before, rondo_ring **after) {
    side old = {.name = cli_input_name(args->operands[0])};
    side next = {.name = cli_input_name(args->operands[1])};
    int status = open_old_side(args, &old);
    if (status == CLI_OK) {
        status = cli_build_ring(old.document->draft, old.name, before);
    }
    if (status == CLI_OK) {
        status = open_new_side(args, &old, &next);
    }
    if (status == CLI_OK) {
        status = cli_build_ring(next.document->draft, next.name, after);
    }
    rondo_document_free(old.document);
    rondo_document_free(next.document);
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
    cli_print_diff_summary(run->diff, stderr);
    return CLI_OK;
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
               "both sides hash keys alike, and otherwise sampled. After a stored ring, a list\n"
               "shows what `rondo ring apply` would do with it.\n"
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
