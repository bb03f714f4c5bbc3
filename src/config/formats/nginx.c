/* An `upstream` block of an nginx configuration. */
#include "config/formats/directives.h"
#include "config/formats/entry.h"

/* These leave every key on its server, as long as all servers answer. */
#define HARMLESS_DIRECTIVES                                                                        \
    "zone keepalive keepalive_requests keepalive_time keepalive_timeout queue resolver "           \
    "resolver_timeout ntlm check check_http_send check_http_expect_alive"
#define HARMLESS_PARAMETERS "max_fails fail_timeout max_conns slow_start resolve route"
#define HARMLESS_MODULE_PARAMETERS                                                                 \
    "scheme owners pin backups strict load-factor load-floor failure-limit failure-window"

typedef struct upstream {
    list_reader *reader;
    const char *own_scheme;
    bool has_hash;
} upstream;

static bool is(const char *word, const char *expected) {
    return strcmp(word, expected) == 0;
}

/* Cut `name=value` in two, and give the value. */
static char *cut_value(char *name) {
    char *value = name + strcspn(name, "=");
    if (*value != '\0') {
        *value++ = '\0';
    }
    return value;
}

static rondo_status read_server(upstream *block, directive *server) {
    rondo_error *err = block->reader->err;
    if (server->count < 2 || server->count > KEPT_WORDS) {
        return FAIL(err, RONDO_ERR_INVALID, "write a server as: server host:port [weight=N];");
    }
    list_entry entry = {.fields[FIELD_ADDRESS] = server->words[1]};
    bool is_backup = false;
    for (size_t i = 2; i < server->count; i++) {
        char *name = server->words[i];
        char *value = cut_value(name);
        if (is(name, "weight") && *value != '\0') {
            entry.fields[FIELD_WEIGHT] = value;
        } else if (is(name, "down") || is(name, "drain")) {
            entry.fields[FIELD_STATE] = is(name, "down") ? "down" : "draining";
        } else if (is(name, "backup")) {
            is_backup = true;
        } else if (!rondo_word_is_in(name, HARMLESS_PARAMETERS)) {
            return FAIL(
                err, RONDO_ERR_UNSUPPORTED,
                "the server parameter '%s' cannot be honoured; remove it, or add a missing ';'",
                name);
        }
    }
    if (is_backup && block->has_hash) {
        return FAIL(err, RONDO_ERR_UNSUPPORTED,
                    "nginx itself refuses 'backup' after 'hash'; remove that server");
    }
    /* Above `hash` nginx lets one pass, and gives it no points. */
    return is_backup ? RONDO_OK : rondo_entry_add(block->reader, &entry);
}

/* ---- The `rondo` directive of our own module ---- */

static rondo_status read_module_parameter(const upstream *block, char *name) {
    const char *value = cut_value(name);
    for (char *underscore; (underscore = strchr(name, '_')) != NULL;) {
        *underscore = '-';
    }
    if (is(name, "file")) {
        return FAIL(block->reader->err, RONDO_ERR_UNSUPPORTED,
                    "this upstream's ring is kept in '%s'; read that instead", value);
    }
    bool applies =
        is(rondo_draft_scheme(block->reader->draft), block->own_scheme) || is(name, "hash-tag");
    if (!applies || rondo_word_is_in(name, HARMLESS_MODULE_PARAMETERS)) {
        return RONDO_OK;
    }
    value = *value == '\0' || is(value, "on") ? "true" : is(value, "off") ? "false" : value;
    return rondo_reader_set_option(block->reader, name, value);
}

static rondo_status read_module_directive(upstream *block, directive *found) {
    block->has_hash = true;
    rondo_status status = found->count <= KEPT_WORDS
                              ? RONDO_OK
                              : FAIL(block->reader->err, RONDO_ERR_LIMIT,
                                     "a directive has at most %d words", KEPT_WORDS);
    for (size_t i = 2; status == RONDO_OK && i < found->count; i++) {
        status = read_module_parameter(block, found->words[i]);
    }
    return status;
}

/* The scheme must be known before the first server, and the directive can come after it. */
static void find_scheme(list_reader *reader, directive_scanner in, word_buffer scheme) {
    const char *name = "nginx";
    size_t depth = in.depth;
    directive found = {.ending = ';'};
    while (found.ending != '\0' && in.depth >= depth &&
           rondo_directive_next(&in, reader, &found) == RONDO_OK) {
        if (is(found.words[0], "rondo")) {
            name = rondo_scheme_name(0);
            for (size_t i = 2; i < min_size(found.count, KEPT_WORDS); i++) {
                const char *value = cut_value(found.words[i]);
                name = is(found.words[i], "scheme") ? value : name;
            }
            break;
        }
    }
    rondo_word_copy(scheme, name, strlen(name));
}

/* ---- Blocks ---- */

static rondo_status read_directive(upstream *block, directive *found) {
    const char *name = found->words[0];
    if (is(name, "server")) {
        return read_server(block, found);
    }
    if (is(name, "include") || is(name, "state")) {
        return FAIL(block->reader->err, RONDO_ERR_UNSUPPORTED,
                    "'%s' keeps servers in another file; copy them into the upstream", name);
    }
    if (is(name, "rondo")) {
        return read_module_directive(block, found);
    }
    if (is(name, "hash")) {
        block->has_hash = true;
        bool is_consistent = found->count == 3 && is(found->words[2], "consistent");
        return is_consistent
                   ? RONDO_OK
                   : rondo_reader_refuse_setting(block->reader, "hash' without 'consistent");
    }
    bool is_harmless = found->count == 0 || rondo_word_is_in(name, HARMLESS_DIRECTIVES);
    return is_harmless ? RONDO_OK : rondo_reader_refuse_setting(block->reader, name);
}

/* Read from just inside a block to its end. */
static rondo_status read_upstream(list_reader *reader, directive_scanner in) {
    word_buffer scheme;
    find_scheme(reader, in, scheme);
    upstream block = {.reader = reader, .own_scheme = scheme};
    size_t first_line = in.line;
    size_t depth = in.depth;
    rondo_status status = rondo_reader_start(reader, scheme);
    for (directive found = {.ending = ';'};
         status == RONDO_OK && found.ending != '\0' && in.depth >= depth;) {
        bool is_nested = in.depth > depth;
        status = rondo_directive_next(&in, reader, &found);
        if (status == RONDO_OK && !is_nested) {
            status = read_directive(&block, &found);
        }
    }
    if (status == RONDO_OK && !block.has_hash && reader->request->scheme == NULL) {
        reader->line = first_line;
        return FAIL(reader->err, RONDO_ERR_UNSUPPORTED,
                    "without 'hash KEY consistent;' nginx goes round robin; to take just the "
                    "servers, choose a scheme with --scheme");
    }
    return status;
}

rondo_status rondo_read_nginx(list_reader *reader) {
    directive_scanner in = {reader->text, reader->text + reader->len, .line = 1};
    directive_scanner chosen = in; /* a file of bare `server` lines is an upstream's inside */
    bool has_bare_servers = false;
    pool_census pools = {0};
    for (directive found = {.ending = ';'}; found.ending != '\0';) {
        rondo_status status = rondo_directive_next(&in, reader, &found);
        if (status != RONDO_OK) {
            return status;
        }
        has_bare_servers |= is(found.words[0], "server") && in.depth == 0;
        if (is(found.words[0], "upstream") && found.count == 2 && found.ending == '{' &&
            rondo_pools_add(&pools, reader, found.words[1])) {
            chosen = in;
        }
    }
    if (pools.count == 0 && !has_bare_servers) {
        reader->line = 0;
        return FAIL(reader->err, RONDO_ERR_INVALID,
                    "no upstream block; name the file that has it, as 'include' is not followed");
    }
    rondo_status status =
        pools.count > 0 ? rondo_pools_check(&pools, reader, "upstream") : RONDO_OK;
    return status == RONDO_OK ? read_upstream(reader, chosen) : status;
}
