#include "cli/edits.h"

#include "cli/output.h"
#include "cli/print_diff.h"
#include "cli/ring_source.h"
#include "report/store.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 12,
    REVISION_DIGITS = 16
};

const cli_option cli_edit_options[] = {
    {"dry-run", NULL, "say what would move, and store nothing", false},
    {"if-revision", "REVISION", "go ahead only if the ring is still at this revision", false},
    {0},
};

/* ---- Settings ---- */

cli_option cli_setting_options[CLI_MAX_SETTINGS + 1];

/* Commands are constant data, and the library's table of settings is only known once linked. */
__attribute__((constructor)) static void list_settings(void) {
    const rondo_option_info *info;
    for (size_t i = 0; i < CLI_MAX_SETTINGS && (info = rondo_setting(i)) != NULL; i++) {
        cli_setting_options[i] = (cli_option){info->name, info->value, info->help, false};
    }
}

int cli_read_settings(const cli_args *args, rondo_settings *settings) {
    rondo_error err;
    for (const cli_option *option = cli_setting_options; option->name != NULL; option++) {
        const char *value = cli_value(args, option->name);
        if (value != NULL && rondo_settings_set(settings, option->name, value, &err) != RONDO_OK) {
            return cli_usage(args, "--%s", err.message);
        }
    }
    return CLI_OK;
}

int cli_setting_changes(const cli_args *args, rondo_change *changes, size_t *count) {
    for (const cli_option *option = cli_setting_options; option->name != NULL; option++) {
        const char *value = cli_value(args, option->name);
        if (value != NULL) {
            changes[(*count)++] =
                (rondo_change){.kind = RONDO_CHANGE_SETTING, .name = option->name, .value = value};
        }
    }
    rondo_settings trial = rondo_settings_defaults();
    return cli_read_settings(args, &trial);
}

/* ---- Edits ---- */

static void print_headline(const char *name, const rondo_outcome *outcome) {
    const rondo_ring *ring = outcome->after != NULL ? outcome->after : outcome->before;
    const char *verb = outcome->after == NULL    ? "removed"
                       : outcome->before == NULL ? "created"
                                                 : "changed";
    size_t count = rondo_ring_count(ring);
    printf("Ring %s %s %s: %zu node%s, scheme %s, fingerprint %016" PRIx64 ".\n", name,
           outcome->dry_run && outcome->changed ? "would be" : "is",
           outcome->changed ? verb : "unchanged", count, count == 1 ? "" : "s",
           rondo_draft_scheme(rondo_ring_draft(ring)), rondo_ring_fingerprint(ring));
}

static int print_moves(const rondo_outcome *outcome) {
    if (outcome->before == NULL || outcome->after == NULL) {
        return CLI_OK;
    }
    if (rondo_ring_fingerprint(outcome->before) == rondo_ring_fingerprint(outcome->after)) {
        puts("No keys move.");
        return CLI_OK;
    }
    rondo_diff *diff;
    rondo_error err;
    int status =
        rondo_diff_rings(outcome->before, outcome->after, NULL, NULL, &diff, &err) == RONDO_OK
            ? cli_print_diff(diff, MOST_ROWS, stdout)
            : cli_fail_with(&err);
    rondo_diff_free(diff);
    return status;
}

/* Pasted without its --store, the command would change a ring of that name in another store. */
static void print_undo(const cli_args *args, const char *stash) {
    printf("To undo this%s: rondo stash apply %s %s\n",
           cli_given(args, "store") ? ", with the same --store" : "", args->operands[0], stash);
}

static int print_outcome(const cli_args *args, const rondo_outcome *outcome) {
    const char *name = args->operands[0];
    if (outcome->after != NULL) {
        cli_warn_about(outcome->after, name);
    }
    cli_warn_about_plan(outcome->plan, name);
    if (cli_given(args, "json")) {
        return cli_print_json(report_outcome(name, outcome));
    }
    print_headline(name, outcome);
    if (outcome->stash[0] != '\0') {
        print_undo(args, outcome->stash);
    }
    return print_moves(outcome);
}

int cli_edit(const cli_args *args, rondo_edit edit) {
    const char *revision = cli_value(args, "if-revision");
    edit.dry_run = cli_given(args, "dry-run");
    if (revision != NULL) {
        edit.if_revision = strtoull(revision, NULL, 16);
        if (strlen(revision) != REVISION_DIGITS || edit.if_revision == 0 ||
            strspn(revision, "0123456789abcdef") != REVISION_DIGITS) {
            return cli_usage(args,
                             "--if-revision takes the 16 hex digits that `rondo ring show` gives");
        }
    }
    rondo_store *store;
    int status = cli_open_store(args, &store);
    if (status != CLI_OK) {
        return status;
    }
    rondo_outcome outcome;
    rondo_error err;
    if (rondo_store_edit(store, args->operands[0], &edit, &outcome, &err) == RONDO_OK) {
        status = print_outcome(args, &outcome);
    } else if (cli_ring_name(args) != NULL && err.status != RONDO_ERR_IO) {
        status = cli_fail("%s is not stored: %s", cli_ring_name(args), err.message);
    } else {
        status = cli_fail_with(&err);
    }
    rondo_outcome_free(&outcome);
    rondo_store_close(store);
    return status;
}

int cli_with_stash_apart(const cli_args *args, int (*action)(const cli_args *)) {
    char *sign = args->operand_count == 1 ? strchr(args->operands[0], '@') : NULL;
    if (sign == NULL) {
        return action(args);
    }
    char *names[] = {strndup(args->operands[0], (size_t)(sign - args->operands[0])), sign + 1};
    cli_args apart = *args;
    apart.operands = names;
    apart.operand_count = 2;
    int status = names[0] != NULL ? action(&apart) : cli_fail("out of memory");
    free(names[0]);
    return status;
}

const char *cli_stash_operand(const cli_args *args) {
    return args->operand_count > 1 ? args->operands[1] : NULL;
}

int cli_read_stored(const cli_args *args, const char *stash, rondo_document **document) {
    rondo_store *store;
    rondo_error err;
    *document = NULL;
    int status = cli_open_store(args, &store);
    if (status == CLI_OK &&
        rondo_store_read(store, args->operands[0], stash, document, &err) != RONDO_OK) {
        status = cli_fail_with(&err);
    }
    rondo_store_close(store);
    return status;
}
