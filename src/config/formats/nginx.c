/* An `upstream` block of an nginx configuration. */
#include "config/formats/directives.h"
#include "config/formats/entry.h"

/* These leave every key on its server, as long as all servers answer. */
#define HARMLESS_DIRECTIVES                                                                        \
    "zone keepalive keepalive_requests keepalive_time keepalive_timeout queue resolver "           \
    "resolver_timeout ntlm check check_http_send check_http_expect_alive"
#define HARMLESS_PARAMETERS "max_fails fail_timeout max_conns slow_start resolve route"

typedef struct upstream {
    list_reader *reader;
    bool has_hash;
} upstream;

static bool is(const char *word, const char *expected) {
    return strcmp(word, expected) == 0;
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
        char *value = name + strcspn(name, "=");
        if (*value != '\0') {
            *value++ = '\0';
        }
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

static rondo_status read_directive(upstream *block, directive *found) {
    const char *name = found->words[0];
    if (is(name, "server")) {
        return read_server(block, found);
    }
    if (is(name, "include") || is(name, "state")) {
        return FAIL(block->reader->err, RONDO_ERR_UNSUPPORTED,
                    "'%s' keeps servers in another file; copy them into the upstream", name);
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
    upstream block = {.reader = reader};
    size_t first_line = in.line;
    size_t depth = in.depth;
    rondo_status status = rondo_reader_start(reader, "nginx");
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
