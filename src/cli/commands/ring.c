#include "cli/edits.h"
#include "cli/input.h"
#include "cli/print_stored.h"
#include "cli/ring_source.h"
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
    return cli_with_stash_apart(args, cli_show_ring);
}

static int print_document(const cli_args *args) {
    rondo_document *document;
    int status = cli_read_stored(args, cli_stash_operand(args), &document);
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

static int export(const cli_args *args) {
    return cli_with_stash_apart(args, print_document);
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

static bool is_listed(const rondo_option_info *(*listed)(size_t number), const char *name) {
    for (size_t i = 0; listed(i) != NULL; i++) {
        if (strcmp(listed(i)->name, name) == 0) {
            return true;
        }
    }
    return false;
}

static int add_unsets(const cli_args *args, rondo_change *changes, size_t *count) {
    size_t cursor = 0;
    for (const char *name; (name = cli_next_value(args, "unset", &cursor)) != NULL;) {
        bool is_option = is_listed(rondo_option, name);
        if (!is_option && !is_listed(rondo_setting, name)) {
            return cli_usage(args, "--unset takes the name of a setting or an option, not '%s'",
                             name);
        }
        changes[(*count)++] = (rondo_change){
            .kind = is_option ? RONDO_CHANGE_OPTION : RONDO_CHANGE_SETTING, .name = name};
    }
    return CLI_OK;
}

/* A bad scheme or option is wrong usage here as in every other command. */
static int check_scheme_changes(const cli_args *args) {
    rondo_document *current;
    int status = cli_read_stored(args, NULL, &current);
    if (status == CLI_OK) {
        status = cli_check_scheme(args, rondo_draft_scheme(current->draft));
    }
    rondo_document_free(current);
    return status;
}

static int set(const cli_args *args) {
    rondo_change *changes = calloc(args->setting_count + 1, sizeof *changes);
    if (changes == NULL) {
        return cli_fail("out of memory");
    }
    rondo_edit edit = {.changes = changes};
    int status = add_unsets(args, changes, &edit.change_count);
    if (status == CLI_OK) {
        status = cli_setting_changes(args, changes, &edit.change_count);
    }
    if (status == CLI_OK && cli_list_option_given(args, false) != NULL) {
        add_scheme_changes(args, changes, &edit.change_count);
        status = check_scheme_changes(args);
    }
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
        cli_warn_of_kept_states(current->draft, next->draft, cli_ring_name(args));
        /* A list with nothing new on the scheme must not undo another writer's change to it. */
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
    int status = cli_input_read(path, RONDO_MAX_LIST_BYTES, &text, &len);
    if (status != CLI_OK) {
        return status;
    }
    json_error_t syntax;
    rondo_status parsed = rondo_json_parse(text, len, json, &syntax);
    free(text);
    if (parsed == RONDO_ERR_NO_MEMORY) {
        return cli_fail("out of memory");
    }
    return parsed == RONDO_OK ? CLI_OK
                              : cli_fail("%s:%d: %s; changes are a JSON array",
                                         cli_input_name(path), syntax.line, syntax.text);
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
                     : cli_fail("%s: %s", cli_input_name(path), err.message);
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
        .options = {cli_server_options, CLI_EDIT_OPTIONS, cli_setting_options},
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
        .options = {cli_server_options, changes_option, CLI_EDIT_OPTIONS},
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
        .options = {set_options, CLI_EDIT_OPTIONS, cli_setting_options},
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
        .options = {cli_json_option, cli_store_option},
        .run = export,
    },
    {
        .name = "remove",
        .summary = "remove a ring, keeping it in an automatic stash",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {CLI_EDIT_OPTIONS},
        .run = remove_ring,
    },
    {0},
};

const cli_command cli_ring_command = {
    .name = "ring",
    .summary = "keep named rings in the store",
    .subcommands = subcommands,
};
