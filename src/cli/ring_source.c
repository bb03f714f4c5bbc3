#include "cli/ring_source.h"

#include "base/support.h"
#include "cli/input.h"
#include "cli/owners.h"
#include "store/etcd/etcd.h"

#include <rondo/formats.h>

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* clang-format off */
#define LIST_OPTIONS \
    {"format", "FORMAT", "plain, csv, tsv, json, twemproxy or nginx (by extension)", false}, \
    {"pool", "NAME", "which pool or upstream, if the file has several", false}
#define SERVER_OPTIONS \
    {"servers", "FILE", "the server list, or a ring document", false}, \
    LIST_OPTIONS, \
    {"scheme", "SCHEME", "the rule from keys to nodes (rondo)", false}, \
    {"owners", "FILE", "riak: each partition's owner, a name per line", false}
#define STORE_OPTION \
    {"store", "DIR", "a directory, or etcd://HOST:PORT/PREFIX ($RONDO_STORE)", false}

const cli_option cli_ring_options[] = {
    SERVER_OPTIONS,
    {"ring", "NAME", "a stored ring, or NAME@STASH, instead of --servers", false},
    STORE_OPTION,
    {0},
};
/* clang-format on */
const cli_option cli_server_options[] = {SERVER_OPTIONS, {0}};
const cli_option cli_list_options[] = {LIST_OPTIONS, {0}};
const cli_option cli_store_option[] = {STORE_OPTION, {0}};

enum {
    MAX_SCHEME_OPTIONS = 32
};

/* How a file or a stored ring is to be read. */
typedef struct reading {
    const cli_args *args;
    const char *scheme;
    const rondo_draft *like;
    bool lenient;      /* pass over the options that the scheme lacks */
    bool keeps_scheme; /* refuse a pool that would silently change the scheme of `like` */
    bool whole;        /* set if it was a stored ring or a ring document */
} reading;

typedef struct option_list {
    rondo_option_value values[MAX_SCHEME_OPTIONS];
    size_t count;
} option_list;

int cli_open_store(const cli_args *args, rondo_store **store) {
    rondo_error err;
    return store_open_any(cli_value(args, "store"), store, &err) == RONDO_OK ? CLI_OK
                                                                             : cli_fail_with(&err);
}

/* The options for `scheme`: those given, then those of `like` if it has the same scheme. */
static int gather_options(const reading *how, const char *scheme, const rondo_draft *like,
                          option_list *options) {
    rondo_error err;
    rondo_draft *trial;
    options->count = 0;
    if (rondo_draft_new(scheme, &trial, &err) != RONDO_OK) {
        return cli_usage(how->args, "%s", err.message);
    }
    bool inherits = like != NULL && !strcmp(rondo_draft_scheme(like), rondo_draft_scheme(trial));
    int status = CLI_OK;
    const rondo_option_info *option;
    for (size_t i = 0; status == CLI_OK && (option = rondo_option(i)) != NULL; i++) {
        const char *value = cli_value(how->args, option->name);
        value = value == NULL && inherits ? rondo_draft_option(like, option->name) : value;
        if (value == NULL) {
            continue;
        }
        if (rondo_draft_set_option(trial, option->name, value, &err) == RONDO_OK) {
            options->values[options->count++] = (rondo_option_value){option->name, value};
        } else if (!how->lenient || err.status != RONDO_ERR_UNSUPPORTED) {
            status = cli_usage(how->args, "%s", err.message);
        }
    }
    rondo_draft_free(trial);
    return status;
}

int cli_check_scheme(const cli_args *args, const char *usual) {
    const char *scheme = cli_value(args, "scheme");
    option_list options;
    return gather_options(&(reading){.args = args}, scheme != NULL ? scheme : usual, NULL,
                          &options);
}

/* ---- Documents ---- */

/* Impose the scheme and the options that were asked for. */
static int adapt_document(const reading *how, const char *source, rondo_document **document) {
    const char *scheme = how->scheme != NULL ? how->scheme : rondo_draft_scheme((*document)->draft);
    option_list options;
    int status = gather_options(how, scheme, NULL, &options);
    if (status != CLI_OK || (how->scheme == NULL && options.count == 0)) {
        return status;
    }
    rondo_change changes[MAX_SCHEME_OPTIONS + 1] = {{.kind = RONDO_CHANGE_SCHEME, .name = scheme}};
    for (size_t i = 0; i < options.count; i++) {
        changes[i + 1] = (rondo_change){.kind = RONDO_CHANGE_OPTION,
                                        .name = options.values[i].name,
                                        .value = options.values[i].value};
    }
    rondo_error err;
    rondo_document *base = *document;
    if (rondo_document_change(base, changes, options.count + 1, 0, document, NULL, &err) !=
        RONDO_OK) {
        status = cli_fail("%s: %s", source, err.message);
    }
    rondo_document_free(base);
    return status;
}

static int read_stored(reading *how, const char *side, bool could_be_file,
                       rondo_document **document) {
    rondo_store *store;
    int status = cli_open_store(how->args, &store);
    if (status != CLI_OK) {
        return status;
    }
    rondo_error err;
    how->whole = true;
    if (rondo_store_read_named(store, side, document, &err) == RONDO_OK) {
        status = adapt_document(how, side, document);
    } else if (could_be_file &&
               (err.status == RONDO_ERR_NOT_FOUND || err.status == RONDO_ERR_INVALID)) {
        status = cli_fail("there is no file '%s', and %s", side, err.message);
    } else {
        status = cli_fail_with(&err);
    }
    rondo_store_close(store);
    return status;
}

/* ---- Files ---- */

typedef struct source_file {
    const char *name;
    char *text;
    size_t len;
} source_file;

static rondo_status parse_list(const reading *how, const source_file *file, const char *scheme,
                               const option_list *options, rondo_draft **draft, rondo_error *err) {
    rondo_list_request request = {.format = cli_value(how->args, "format"),
                                  .pool = cli_value(how->args, "pool"),
                                  .scheme = scheme,
                                  .options = options->values,
                                  .option_count = options->count};
    return rondo_list_read(file->text, file->len, file->name, &request, draft, err);
}

/* The scheme that a pool or an upstream brings with it; NULL for any other list. */
static const char *own_scheme(const reading *how, const source_file *file, bool *readable) {
    rondo_draft *draft;
    *readable = parse_list(how, file, NULL, &(option_list){0}, &draft, NULL) == RONDO_OK;
    const char *scheme = *readable ? rondo_draft_scheme(draft) : rondo_scheme_name(0);
    rondo_draft_free(draft);
    return strcmp(scheme, rondo_scheme_name(0)) != 0 ? scheme : NULL;
}

static const char *scheme_option_given(const cli_args *args, bool but_for_buckets) {
    const rondo_option_info *option;
    for (size_t i = 0; (option = rondo_option(i)) != NULL; i++) {
        bool of_buckets = strcmp(option->name, "bucket") == 0 || strcmp(option->name, "type") == 0;
        if (cli_given(args, option->name) && !(but_for_buckets && of_buckets)) {
            return option->name;
        }
    }
    return NULL;
}

static int read_list(const reading *how, const source_file *file, rondo_draft **draft) {
    const rondo_draft *like = how->like;
    const char *scheme = how->scheme;
    if (like != NULL || (scheme == NULL && scheme_option_given(how->args, false) != NULL)) {
        bool readable;
        const char *own = own_scheme(how, file, &readable);
        const char *kept = like != NULL ? rondo_draft_scheme(like) : own;
        if (how->keeps_scheme && scheme == NULL && own != NULL && strcmp(own, kept) != 0) {
            return cli_usage(how->args,
                             "%s is for scheme %s and the ring has %s; choose with --scheme",
                             file->name, own, kept);
        }
        if (scheme == NULL && readable) {
            scheme = own != NULL ? own : kept;
        }
        like = own == NULL && readable ? like : NULL;
    }
    option_list options;
    rondo_error err;
    int status = gather_options(how, scheme, like, &options);
    if (status == CLI_OK && parse_list(how, file, scheme, &options, draft, &err) != RONDO_OK) {
        status = cli_fail_with(&err);
    }
    return status;
}

/* Make a document of `draft`, and free the draft. */
static int wrap_draft(int status, rondo_draft *draft, rondo_document **document) {
    rondo_error err;
    if (status == CLI_OK && rondo_document_new(draft, document, &err) != RONDO_OK) {
        status = cli_fail_with(&err);
    }
    rondo_draft_free(draft);
    return status;
}

static int read_file(reading *how, const char *path, rondo_document **document) {
    source_file file = {.name = cli_input_name(path)};
    int status = cli_input_read(path, RONDO_MAX_LIST_BYTES, &file.text, &file.len);
    if (status != CLI_OK) {
        return status;
    }
    rondo_error err;
    how->whole = rondo_is_document(file.text, file.len);
    if (!how->whole) {
        rondo_draft *draft = NULL;
        status = read_list(how, &file, &draft);
        status = wrap_draft(status, draft, document);
    } else if (rondo_document_read(file.text, file.len, file.name, document, &err) == RONDO_OK) {
        status = adapt_document(how, file.name, document);
    } else {
        status = cli_fail_with(&err);
    }
    free(file.text);
    return status;
}

static int start_empty(const reading *how, rondo_document **document) {
    option_list options;
    rondo_draft *draft = NULL;
    rondo_error err;
    int status = gather_options(how, how->scheme, how->like, &options);
    if (status != CLI_OK) {
        return status;
    }
    rondo_status made = rondo_draft_new(how->scheme, &draft, &err);
    for (size_t i = 0; made == RONDO_OK && i < options.count; i++) {
        made = rondo_draft_set_option(draft, options.values[i].name, options.values[i].value, &err);
    }
    return wrap_draft(made == RONDO_OK ? CLI_OK : cli_fail_with(&err), draft, document);
}

/* ---- What commands ask for ---- */

static int keep_if_ok(int status, rondo_document **document) {
    if (status != CLI_OK) {
        rondo_document_free(*document);
        *document = NULL;
    }
    return status;
}

int cli_open_servers(const cli_args *args, const rondo_draft *like, rondo_document **document,
                     bool *whole) {
    const char *path = cli_value(args, "servers");
    const char *owners = cli_value(args, "owners");
    reading how = {args, cli_value(args, "scheme"), like, .keeps_scheme = like != NULL};
    if (how.scheme == NULL && owners != NULL && like == NULL) {
        how.scheme = "riak";
    } else if (how.scheme == NULL && path == NULL && like != NULL) {
        how.scheme = rondo_draft_scheme(like);
    }
    *document = NULL;
    int status = path != NULL ? read_file(&how, path, document) : start_empty(&how, document);
    if (status == CLI_OK && owners != NULL && *document != NULL) {
        status = cli_read_owners(owners, (*document)->draft);
    }
    if (whole != NULL) {
        *whole = how.whole;
    }
    return keep_if_ok(status, document);
}

const char *cli_list_option_given(const cli_args *args, bool but_for_buckets) {
    for (const cli_option *option = cli_server_options; option->name != NULL; option++) {
        if (cli_given(args, option->name)) {
            return option->name;
        }
    }
    return scheme_option_given(args, but_for_buckets);
}

int cli_open_document(const cli_args *args, rondo_document **document) {
    const char *ring = cli_value(args, "ring");
    *document = NULL;
    if (cli_ring_name(args) == NULL) {
        return cli_usage(args, "name the servers with --servers FILE, or a ring with --ring NAME");
    }
    if (ring == NULL) {
        return cli_open_servers(args, NULL, document, NULL);
    }
    /* A bucket only says which keys are meant. */
    const char *against = cli_list_option_given(args, true);
    if (against != NULL) {
        return cli_usage(
            args, "--%s does not go with --ring, which brings its own nodes and scheme", against);
    }
    return keep_if_ok(read_stored(&(reading){.args = args}, ring, false, document), document);
}

int cli_open_draft(const cli_args *args, rondo_draft **draft) {
    rondo_document *document;
    int status = cli_open_document(args, &document);
    *draft = NULL;
    if (status == CLI_OK && document != NULL) {
        *draft = document->draft;
        document->draft = NULL;
    }
    rondo_document_free(document);
    return status;
}

int cli_open_side(const cli_args *args, const char *side, const char *scheme,
                  const rondo_draft *like, rondo_document **document, bool *whole) {
    reading how = {args, scheme, like, .lenient = true};
    struct stat about;
    bool is_file = (stat(side, &about) == 0 && !S_ISDIR(about.st_mode)) ||
                   strchr(side, '/') != NULL || strcmp(side, "-") == 0;
    *document = NULL;
    int status =
        is_file ? read_file(&how, side, document) : read_stored(&how, side, true, document);
    *whole = how.whole;
    return keep_if_ok(status, document);
}

const char *cli_ring_name(const cli_args *args) {
    const char *name = cli_value(args, "ring");
    name = name != NULL ? name : cli_value(args, "servers");
    name = name != NULL ? name : cli_value(args, "owners");
    return name != NULL ? cli_input_name(name) : NULL;
}

int cli_build_ring(const rondo_draft *draft, const char *source, rondo_ring **ring) {
    rondo_error err;
    if (rondo_ring_build(draft, ring, &err) != RONDO_OK) {
        return cli_fail("%s: %s", source, err.message);
    }
    cli_warn_about(*ring, source);
    return CLI_OK;
}

void cli_warn_about(const rondo_ring *ring, const char *source) {
    const char *warning;
    for (size_t i = 0; (warning = rondo_ring_warning(ring, i)) != NULL; i++) {
        cli_warn("%s: %s", source, warning);
    }
}

void cli_warn_about_plan(const rondo_plan *plan, const char *source) {
    for (size_t i = 0; plan != NULL && i < plan->warning_count; i++) {
        cli_warn("%s: %s", source, plan->warnings[i]);
    }
}

void cli_warn_of_kept_states(const rondo_draft *ring, const rondo_draft *list, const char *source) {
    const rondo_node *node;
    for (size_t i = 0; (node = rondo_draft_node(ring, i)) != NULL; i++) {
        const char *identity = rondo_node_identity(node);
        const rondo_node *listed = node->state == RONDO_UP
                                       ? NULL
                                       : rondo_draft_node(list, rondo_draft_find(list, identity));
        if (listed != NULL && listed->state == RONDO_UP &&
            strcmp(rondo_node_identity(listed), identity) == 0) {
            cli_warn(
                "%s: '%s' stays %s; a list brings no node back, `rondo node set --state up` does",
                source, identity, rondo_state_name(node->state));
            return;
        }
    }
}

int cli_open_ring(const cli_args *args, rondo_ring **ring) {
    *ring = NULL;
    rondo_draft *draft;
    int status = cli_open_draft(args, &draft);
    if (status == CLI_OK) {
        status = cli_build_ring(draft, cli_ring_name(args), ring);
    }
    rondo_draft_free(draft);
    return status;
}
