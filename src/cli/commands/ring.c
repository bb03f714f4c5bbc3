#include "base/text.h"
#include "cli/edits.h"
#include "cli/print_stored.h"
#include "cli/ring_source.h"
#include "config/file.h"
#include "config/json.h"
#include "report/store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int create(const cli_args *args) {
    rondo_change changes[CLI_MAX_SETTINGS];
    rondo_edit edit = {.kind = RONDO_EDIT_CREATE, .changes = changes};
    rondo_document *document = NULL;
    int status = cli_setting_changes(args, changes, &edit.change_count);
    if (status == CLI_OK) {
        status = cli_open_servers(args, NULL, &document, NULL);
    }
    if (status == CLI_OK) {
        edit.document = document;
        status = cli_edit(args, edit);
    }
    rondo_document_free(document);
    return status;
}

static int show(const cli_args *args) {
    return cli_show_ring(args, NULL);
}

static int export(const cli_args *args) {
    rondo_document *document;
    int status =
        cli_read_stored(args, args->operand_count > 1 ? args->operands[1] : NULL, &document);
    if (status != CLI_OK) {
        return status;
    }
    char *text;
    size_t len;
    rondo_error err;
    if (rondo_document_write(document, &text, &len, &err) == RONDO_OK) {
        fputs(text, stdout);
    } else {
        status = cli_fail_with(&err);
    }
    free(text);
    rondo_document_free(document);
    return status;
}

static int remove_ring(const cli_args *args) {
    return cli_edit(args, (rondo_edit){.kind = RONDO_EDIT_REMOVE});
}

/* ---- set ---- */

static void add_scheme_changes(const cli_args *args, rondo_change *changes, size_t *count) {
    const char *scheme = cli_value(args, "scheme");
    if (scheme != NULL) {
        changes[(*count)++] = (rondo_change){.kind = RONDO_CHANGE_SCHEME, .name = scheme};
    }
    const rondo_option_info *option;
    for (size_t i = 0; (option = rondo_option(i)) != NULL; i++) {
        const char *value = cli_value(args, option->name);
        if (value != NULL) {
            changes[(*count)++] =
                (rondo_change){.kind = RONDO_CHANGE_OPTION, .name = option->name, .value = value};
        }
    }
}

static void add_unsets(const cli_args *args, rondo_change *changes, size_t *count) {
    size_t cursor = 0;
    for (const char *name; (name = cli_next_value(args, "unset", &cursor)) != NULL;) {
        rondo_change *change = &changes[(*count)++];
        *change = (rondo_change){.kind = RONDO_CHANGE_SETTING, .name = name};
        for (size_t i = 0; rondo_option(i) != NULL; i++) {
            change->kind =
                strcmp(rondo_option(i)->name, name) == 0 ? RONDO_CHANGE_OPTION : change->kind;
        }
    }
}

static int set(const cli_args *args) {
    rondo_change *changes = calloc(args->setting_count + 1, sizeof *changes);
    if (changes == NULL) {
        return cli_fail("out of memory");
    }
    rondo_edit edit = {.changes = changes};
    add_unsets(args, changes, &edit.change_count);
    add_scheme_changes(args, changes, &edit.change_count);
    int status = cli_setting_changes(args, changes, &edit.change_count);
    if (status == CLI_OK) {
        status = edit.change_count > 0 ? cli_edit(args, edit)
                                       : cli_usage(args, "name a setting, an option or a scheme");
    }
    free(changes);
    return status;
}

/* ---- apply ---- */

static bool same_rules(const rondo_draft *a, const rondo_draft *b) {
    json_t *left = rondo_options_to_json(a);
    json_t *right = rondo_options_to_json(b);
    bool same =
        json_equal(left, right) && strcmp(rondo_draft_scheme(a), rondo_draft_scheme(b)) == 0;
    json_decref(left);
    json_decref(right);
    return same;
}

static int apply_list(const cli_args *args) {
    rondo_document *current;
    rondo_document *next = NULL;
    bool whole = false;
    int status = cli_read_stored(args, NULL, &current);
    if (status == CLI_OK) {
        status = cli_open_servers(args, current->draft, &next, &whole);
    }
    if (status == CLI_OK && whole) {
        status = cli_edit(args, (rondo_edit){.kind = RONDO_EDIT_PUT, .document = next});
    } else if (status == CLI_OK) {
        /* A list that says nothing new of the scheme must not undo another writer's change to it.
         */
        bool same = same_rules(current->draft, next->draft);
        rondo_change change = {same ? RONDO_CHANGE_NODES : RONDO_CHANGE_LIST, .list = next->draft};
        status = cli_edit(args, (rondo_edit){.changes = &change, .change_count = 1});
    }
    rondo_document_free(next);
    rondo_document_free(current);
    return status;
}

static int load_json(const char *path, json_t **json) {
    char *text;
    size_t len;
    rondo_error err;
    const char *opened = strcmp(path, "-") == 0 ? "/dev/stdin" : path;
    if (rondo_file_read(opened, RONDO_MAX_LIST_BYTES, &text, &len, &err) != RONDO_OK) {
        return cli_fail_with(&err);
    }
    int status = CLI_OK;
    size_t bom = text_bom_len(text, len);
    json_error_t syntax;
    if (len > RONDO_MAX_LIST_BYTES) {
        status = cli_fail("%s: over the limit of %d MiB", path, RONDO_MAX_LIST_BYTES >> 20);
    } else if ((*json = json_loadb(text + bom, len - bom, JSON_REJECT_DUPLICATES, &syntax)) ==
               NULL) {
        status = cli_fail("%s:%d: %s; changes are a JSON array", path, syntax.line, syntax.text);
    }
    free(text);
    return status;
}

static int apply_changes(const cli_args *args, const char *path) {
    json_t *array = NULL;
    rondo_change *changes = NULL;
    size_t count;
    rondo_error err;
    int status = load_json(path, &array);
    if (status == CLI_OK) {
        status = report_read_changes(array, &changes, &count, &err) == RONDO_OK
                     ? cli_edit(args, (rondo_edit){.changes = changes, .change_count = count})
                     : cli_fail("%s: %s", path, err.message);
    }
    free(changes);
    json_decref(array);
    return status;
}

static int apply(const cli_args *args) {
    const char *changes = cli_value(args, "changes");
    const char *other = cli_list_option_given(args, false);
    if (changes != NULL) {
        return other == NULL ? apply_changes(args, changes)
                             : cli_usage(args, "--%s does not go with --changes", other);
    }
    if (!cli_given(args, "servers")) {
        return cli_usage(args, "give the new list with --servers FILE, or --changes FILE");
    }
    return apply_list(args);
}

/* ---- The command ---- */

static const cli_option changes_option[] = {
    {"changes", "FILE", "a JSON array of changes, instead of a list", false}, {0}};

static const cli_option set_options[] = {
    {"scheme", "SCHEME", "move the ring to this scheme", false},
    {"unset", "NAME", "put a setting or an option back to its default", true},
    {0},
};

#define EDIT_OPTIONS cli_edit_options, cli_json_option, cli_store_option

static const cli_command subcommands[] = {
    {
        .name = "create",
        .summary = "store a new ring, empty or from a list",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .details = "A riak ring is claimed from nothing, unless --owners gives its owners.",
        .examples = "rondo ring create cache --servers servers.txt\n"
                    "rondo ring create web --servers servers.txt --probe http --probe-path /up",
        .options = {cli_server_options, EDIT_OPTIONS, cli_setting_options},
        .takes_scheme_options = true,
        .run = create,
    },
    {
        .name = "list",
        .summary = "list the rings in the store",
        .operands = "",
        .options = {cli_json_option, cli_store_option},
        .run = cli_list_rings,
    },
    {
        .name = "show",
        .summary = "show a ring's scheme, settings and nodes",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {cli_json_option, cli_store_option},
        .run = show,
    },
    {
        .name = "apply",
        .summary = "make many changes as one",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .details = "With --servers, the ring's nodes become those of the list. A node that stays\n"
                   "keeps its state and data unless the list gives others. A ring document\n"
                   "replaces the ring whole. What was there is kept in an automatic stash.\n"
                   "\n"
                   "With --changes, each of these is made in turn, and all or none are stored:\n"
                   "  {\"add\": NODE}  {\"set\": NAME, \"to\": NODE}  {\"remove\": NAME}\n"
                   "  {\"clear\": true}  {\"scheme\": NAME}\n"
                   "  {\"option\": NAME, \"to\": VALUE}  {\"setting\": NAME, \"to\": VALUE}\n"
                   "A NODE has address, name, zone, weight or share, state and data.",
        .examples = "rondo ring apply cache --servers servers.txt --dry-run",
        .options = {cli_server_options, changes_option, EDIT_OPTIONS},
        .takes_scheme_options = true,
        .run = apply,
    },
    {
        .name = "set",
        .summary = "change a ring's settings, options or scheme",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .examples = "rondo ring set cache --probe tcp --slow-start-ms 60000\n"
                    "rondo ring set cache --scheme rondo --dry-run",
        .options = {set_options, EDIT_OPTIONS, cli_setting_options},
        .takes_scheme_options = true,
        .run = set,
    },
    {
        .name = "export",
        .summary = "print a ring, or a stash of it, as a ring document",
        .operands = "NAME [STASH]",
        .min_operands = 1,
        .max_operands = 2,
        .details = "--servers reads the document back whole, in any command.",
        .examples = "rondo ring export cache > cache.json",
        .options = {cli_store_option},
        .run = export,
    },
    {
        .name = "remove",
        .summary = "remove a ring, keeping it in an automatic stash",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {EDIT_OPTIONS},
        .run = remove_ring,
    },
    {0},
};

const cli_command cli_ring_command = {
    .name = "ring",
    .summary = "keep named rings in the store",
    .subcommands = subcommands,
};
