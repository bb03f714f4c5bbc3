#include "cli/print_stored.h"

#include "base/text.h"
#include "cli/edits.h"
#include "cli/output.h"
#include "cli/ring_source.h"
#include "config/json.h"
#include "report/store.h"

typedef struct column {
    const char *title; /* NULL ends a list */
    const char *field;
} column;

static const column RING_COLUMNS[] = {{"RING", "ring"},
                                      {"SCHEME", "scheme"},
                                      {">NODES", "node_count"},
                                      {"FINGERPRINT", "fingerprint"},
                                      {0}};

static const column STASH_COLUMNS[] = {{"RING", "ring"},
                                       {"STASH", "stash"},
                                       {"SAVED", "saved"},
                                       {"SCHEME", "scheme"},
                                       {">NODES", "node_count"},
                                       {"FINGERPRINT", "fingerprint"},
                                       {0}};

static bool is_set(const json_t *value) {
    return value != NULL && !json_is_null(value);
}

static void add_cell(cli_table *table, const json_t *value) {
    if (json_is_number(value)) {
        cli_table_cell(table, "%.15g", json_number_value(value));
    } else if (json_is_boolean(value)) {
        cli_table_cell(table, "%s", json_is_true(value) ? "true" : "false");
    } else {
        cli_table_cell(table, "%s", json_is_string(value) ? json_string_value(value) : "-");
    }
}

static bool any_has(const json_t *rows, const char *field) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        if (is_set(json_object_get(json_array_get(rows, i), field))) {
            return true;
        }
    }
    return false;
}

/* A column that would be empty is left out. */
static int print_rows(const json_t *rows, const column *columns) {
    const char *fields[8];
    size_t count = 0;
    char header[128] = "";
    for (size_t len = 0; columns->title != NULL; columns++) {
        if (any_has(rows, columns->field)) {
            fields[count++] = columns->field;
            len += (size_t)snprintf(header + len, sizeof header - len, "\t%s", columns->title);
        }
    }
    if (count == 0) {
        return CLI_OK;
    }
    cli_table *table = cli_table_new(header + 1);
    for (size_t i = 0; i < json_array_size(rows) * count; i++) {
        add_cell(table, json_object_get(json_array_get(rows, i / count), fields[i % count]));
    }
    return cli_table_print(table, stdout);
}

const char *cli_points_title(const rondo_ring *ring) {
    static const char *const titles[] = {[RONDO_LAYOUT_SLOTS] = ">SLOTS",
                                         [RONDO_LAYOUT_CONTINUUM] = ">POINTS",
                                         [RONDO_LAYOUT_PARTITIONS] = ">PARTITIONS"};
    return titles[rondo_draft_layout(rondo_ring_draft(ring))];
}

static int print_node_rows(const json_t *report, const rondo_ring *ring) {
    const column columns[] = {{"ADDRESS", "address"},
                              {"NAME", "name"},
                              {"ZONE", "zone"},
                              {">WEIGHT", "weight"},
                              {"STATE", "state"},
                              {cli_points_title(ring), "points"},
                              {0}};
    return print_rows(json_object_get(report, "nodes"), columns);
}

/* Add a row for each single value that is set, but for that of `except`. */
static void add_fields(cli_table *table, json_t *object, const char *except) {
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at)) {
        const char *field = json_object_iter_key(at);
        const json_t *value = json_object_iter_value(at);
        if (is_set(value) && !json_is_array(value) && !json_is_object(value) &&
            strcmp(field, except) != 0) {
            cli_table_cell(table, "%s", field);
            add_cell(table, value);
        }
    }
}

static cli_table *table_titled(const char *field, const char *value) {
    char header[RONDO_MAX_NAME_BYTES + 32];
    snprintf(header, sizeof header, "%s\t%s", field, value);
    return cli_table_new(header);
}

static int print_ring(json_t *report, const rondo_ring *ring, const rondo_settings *settings) {
    json_t *changed = rondo_settings_to_json(settings, false);
    cli_table *table = table_titled("ring", json_string_value(json_object_get(report, "ring")));
    add_fields(table, report, "ring");
    add_fields(table, json_object_get(report, "options"), "");
    add_fields(table, changed, "");
    json_decref(changed);
    int status = cli_table_print(table, stdout);
    if (status == CLI_OK && rondo_ring_count(ring) > 0) {
        putchar('\n');
        status = print_node_rows(report, ring);
    }
    return status;
}

static int open_stored(const cli_args *args, const char *stash, rondo_document **document,
                       rondo_ring **ring) {
    *ring = NULL;
    int status = cli_read_stored(args, stash, document);
    return status == CLI_OK ? cli_build_ring((*document)->draft, args->operands[0], ring) : status;
}

/* Whether `report` has been dealt with, as JSON or as a failure, with `*status` to return. */
static bool printed_as_json(const cli_args *args, json_t *report, int *status) {
    if (report == NULL || cli_given(args, "json")) {
        *status = cli_print_json(json_incref(report));
        return true;
    }
    return false;
}

int cli_show_ring(const cli_args *args) {
    const char *stash = cli_stash_operand(args);
    rondo_document *document;
    rondo_ring *ring;
    int status = open_stored(args, stash, &document, &ring);
    if (status == CLI_OK) {
        json_t *report = report_ring(args->operands[0], stash, document, ring);
        if (!printed_as_json(args, report, &status)) {
            status = print_ring(report, ring, &document->settings);
        }
        json_decref(report);
    }
    rondo_ring_release(ring);
    rondo_document_free(document);
    return status;
}

static int print_node(const cli_args *args, const rondo_ring *ring, const char *name) {
    rondo_index index = rondo_draft_find(rondo_ring_draft(ring), name);
    if (index == RONDO_NO_NODE) {
        return cli_fail("ring '%s' has no node '%s'; `rondo node list %s` shows those it has",
                        args->operands[0], name, args->operands[0]);
    }
    int status;
    json_t *report = report_node(ring, index);
    if (!printed_as_json(args, report, &status)) {
        cli_table *table = table_titled("ring", args->operands[0]);
        add_fields(table, report, "");
        status = cli_table_print(table, stdout);
    }
    json_decref(report);
    return status;
}

static int print_nodes(const cli_args *args, const rondo_ring *ring) {
    int status;
    json_t *report = json_pack("{s:o}", "nodes", report_nodes(ring));
    if (!printed_as_json(args, report, &status)) {
        status = print_node_rows(report, ring);
    }
    json_decref(report);
    return status;
}

int cli_show_nodes(const cli_args *args, const char *node) {
    rondo_document *document;
    rondo_ring *ring;
    int status = open_stored(args, NULL, &document, &ring);
    if (status == CLI_OK) {
        status = node != NULL ? print_node(args, ring, node) : print_nodes(args, ring);
    }
    rondo_ring_release(ring);
    rondo_document_free(document);
    return status;
}

static const json_t *rows_of(json_t *listing) {
    return json_object_iter_value(json_object_iter(listing));
}

/* Takes the reference to `report`. */
static int print_listing(const cli_args *args, json_t *report, const column *columns) {
    const json_t *rows = rows_of(report);
    int status;
    if (!printed_as_json(args, report, &status)) {
        status = print_rows(rows, columns);
    }
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *error = json_string_value(json_object_get(json_array_get(rows, i), "error"));
        status = error != NULL ? cli_fail("%s", error) : status;
    }
    json_decref(report);
    return status;
}

static int list_stored(const cli_args *args, bool stashes, const char *ring) {
    rondo_store *store;
    int status = cli_open_store(args, &store);
    if (status != CLI_OK) {
        return status;
    }
    json_t *report;
    rondo_error err;
    rondo_status listed = stashes ? report_stored_stashes(store, ring, &report, &err)
                                  : report_stored_rings(store, &report, &err);
    /* A mistyped store or name would otherwise pass in silence. */
    if (listed == RONDO_OK && json_array_size(rows_of(report)) == 0 && !cli_given(args, "json")) {
        cli_warn("there are no %s%s%s in %s", stashes ? "stashes" : "rings",
                 ring != NULL ? " of " : "", ring != NULL ? ring : "", rondo_store_location(store));
    }
    rondo_store_close(store);
    return listed == RONDO_OK ? print_listing(args, report, stashes ? STASH_COLUMNS : RING_COLUMNS)
                              : cli_fail_with(&err);
}

int cli_list_rings(const cli_args *args) {
    return list_stored(args, false, NULL);
}

int cli_list_stashes(const cli_args *args, const char *ring) {
    return list_stored(args, true, ring);
}
