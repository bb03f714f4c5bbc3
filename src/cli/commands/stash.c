#include "cli/edits.h"
#include "cli/output.h"
#include "cli/print_stored.h"
#include "cli/ring_source.h"
#include "report/store.h"

#include <inttypes.h>
#include <string.h>

typedef int store_action(const cli_args *args, rondo_store *store, bool dry_run);

static int with_store(const cli_args *args, store_action *action) {
    rondo_store *store;
    int status = cli_open_store(args, &store);
    if (status == CLI_OK) {
        status = action(args, store, cli_given(args, "dry-run"));
    }
    rondo_store_close(store);
    return status;
}

static const char *ring_or_all(const cli_args *args) {
    return args->operand_count > 0 ? args->operands[0] : NULL;
}

static int print_saved(const cli_args *args, const rondo_document *saved, bool dry_run) {
    const char *name = args->operands[0];
    const char *stash = args->operands[1];
    rondo_ring *ring;
    int status = cli_build_ring(saved->draft, name, &ring);
    if (status == CLI_OK && cli_given(args, "json")) {
        json_t *report = report_ring_summary(name, stash, saved, ring);
        json_object_set(report, "dry_run", json_boolean(dry_run));
        status = cli_print_json(report);
    } else if (status == CLI_OK) {
        printf("Stash %s@%s %s saved: fingerprint %016" PRIx64 ".\n", name, stash,
               dry_run ? "would be" : "is", rondo_ring_fingerprint(ring));
    }
    rondo_ring_release(ring);
    return status;
}

static int save_in(const cli_args *args, rondo_store *store, bool dry_run) {
    rondo_document *saved;
    rondo_error err;
    int status = rondo_store_save_stash(store, args->operands[0], args->operands[1], dry_run,
                                        &saved, &err) == RONDO_OK
                     ? print_saved(args, saved, dry_run)
                     : cli_fail_with(&err);
    rondo_document_free(saved);
    return status;
}

/* `removed` is named as rondo_store_stashes() names them. */
static int print_removed(const cli_args *args, const rondo_names *removed, bool dry_run) {
    const char *ring = ring_or_all(args);
    json_t *names = json_array();
    for (size_t i = 0; i < removed->count; i++) {
        json_t *name = ring != NULL ? json_sprintf("%s@%s", ring, removed->names[i])
                                    : json_string(removed->names[i]);
        if (json_array_append_new(names, name) != 0) {
            json_decref(names);
            return cli_fail("out of memory");
        }
    }
    if (cli_given(args, "json")) {
        return cli_print_json(json_pack("{s:o, s:b}", "removed", names, "dry_run", dry_run));
    }
    for (size_t i = 0; i < removed->count; i++) {
        printf("Stash %s %s removed.\n", json_string_value(json_array_get(names, i)),
               dry_run ? "would be" : "is");
    }
    if (removed->count == 0) {
        puts("There are no stashes to remove.");
    }
    json_decref(names);
    return CLI_OK;
}

static int remove_from(const cli_args *args, rondo_store *store, bool dry_run) {
    rondo_error err;
    if (rondo_store_remove_stash(store, args->operands[0], args->operands[1], dry_run, &err) !=
        RONDO_OK) {
        return cli_fail_with(&err);
    }
    return print_removed(args, &(rondo_names){&args->operands[1], 1}, dry_run);
}

static int clear_from(const cli_args *args, rondo_store *store, bool dry_run) {
    rondo_names removed;
    rondo_error err;
    int status =
        rondo_store_clear_stashes(store, ring_or_all(args), dry_run, &removed, &err) == RONDO_OK
            ? print_removed(args, &removed, dry_run)
            : cli_fail_with(&err);
    rondo_names_free(&removed);
    return status;
}

/* Run `action` on NAME STASH, or on NAME@STASH as other commands and the reports write it. */
static int on_one_stash(const cli_args *args, int (*action)(const cli_args *)) {
    return args->operand_count == 2 || strchr(args->operands[0], '@') != NULL
               ? cli_with_stash_apart(args, action)
               : cli_usage(args, "name the stash too: %s NAME STASH", args->path);
}

static int save_named(const cli_args *args) {
    return with_store(args, save_in);
}

static int save(const cli_args *args) {
    return on_one_stash(args, save_named);
}

static int apply_named(const cli_args *args) {
    return cli_edit(args, (rondo_edit){.kind = RONDO_EDIT_RESTORE, .stash = args->operands[1]});
}

static int apply(const cli_args *args) {
    return on_one_stash(args, apply_named);
}

static int show(const cli_args *args) {
    return on_one_stash(args, cli_show_ring);
}

static int list(const cli_args *args) {
    return cli_list_stashes(args, ring_or_all(args));
}

static int remove_named(const cli_args *args) {
    return with_store(args, remove_from);
}

static int remove_stash(const cli_args *args) {
    return on_one_stash(args, remove_named);
}

static int clear(const cli_args *args) {
    if (cli_given(args, "all") == (args->operand_count > 0)) {
        return cli_usage(args, "name one ring, or give --all for the stashes of every ring");
    }
    return with_store(args, clear_from);
}

static const cli_option dry_run_option[] = {
    {"dry-run", NULL, "say what would be done, and store nothing", false}, {0}};

static const cli_option all_option[] = {{"all", NULL, "the stashes of every ring", false}, {0}};

#define ONE_STASH .operands = "NAME STASH", .min_operands = 1, .max_operands = 2

static const cli_command subcommands[] = {
    {
        .name = "save",
        .summary = "save a whole ring, to go back to",
        ONE_STASH,
        .details = "A stash is never overwritten, and outlives its ring.",
        .examples = "rondo stash save cache before-canary",
        .options = {dry_run_option, cli_json_option, cli_store_option},
        .run = save,
    },
    {
        .name = "apply",
        .summary = "put a ring back as it was saved",
        ONE_STASH,
        .details = "The stash stays, and the ring that it replaces is kept in an automatic stash.\n"
                   "A ring that was removed comes back.",
        .examples = "rondo stash apply cache before-canary",
        .options = {CLI_EDIT_OPTIONS},
        .run = apply,
    },
    {
        .name = "show",
        .summary = "show the ring in a stash",
        ONE_STASH,
        .options = {cli_json_option, cli_store_option},
        .run = show,
    },
    {
        .name = "list",
        .summary = "list the stashes of one ring or of all, oldest first",
        .operands = "[NAME]",
        .max_operands = 1,
        .options = {cli_json_option, cli_store_option},
        .run = list,
    },
    {
        .name = "remove",
        .summary = "remove a stash for good",
        ONE_STASH,
        .options = {dry_run_option, cli_json_option, cli_store_option},
        .run = remove_stash,
    },
    {
        .name = "clear",
        .summary = "remove a ring's stashes for good, automatic ones too",
        .operands = "[NAME]",
        .max_operands = 1,
        .options = {all_option, dry_run_option, cli_json_option, cli_store_option},
        .run = clear,
    },
    {0},
};

const cli_command cli_stash_command = {
    .name = "stash",
    .summary = "save copies of a stored ring, and go back to them",
    .subcommands = subcommands,
};
