/* A pool of a twemproxy configuration. */
#include "config/formats/entry.h"

#include <yaml.h>

/* These leave every key on its server, as long as all servers are up. */
#define HARMLESS_SETTINGS                                                                          \
    "listen timeout backlog client_connections redis tcpkeepalive redis_auth redis_db preconnect " \
    "auto_eject_hosts server_connections server_retry_timeout server_failure_limit reuseport"

enum {
    MAX_DEPTH = 16, /* twemproxy needs 3, and libyaml slows down on deep nesting */
    POOL_DEPTH = 2
};

/* A stream of YAML events. After a failure, every event is the end of the stream. */
typedef struct events {
    list_reader *reader;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t depth; /* of the collections that are open */
    rondo_status status;
} events;

static void explain_failure(events *in) {
    rondo_error *err = in->reader->err;
    in->reader->line = in->parser.error == YAML_READER_ERROR ? 0 : in->parser.problem_mark.line + 1;
    in->status = in->parser.error == YAML_MEMORY_ERROR
                     ? FAIL_NO_MEMORY(err)
                     : FAIL(err, RONDO_ERR_INVALID, "not valid YAML: %s", in->parser.problem);
}

static yaml_event_type_t next_event(events *in) {
    yaml_event_delete(&in->event);
    if (in->status == RONDO_OK && !yaml_parser_parse(&in->parser, &in->event)) {
        explain_failure(in);
    }
    if (in->status != RONDO_OK || in->event.type == YAML_NO_EVENT) {
        return YAML_STREAM_END_EVENT;
    }
    yaml_event_type_t type = in->event.type;
    in->reader->line = in->event.start_mark.line + 1;
    in->depth += type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
    in->depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
    if (type == YAML_ALIAS_EVENT || in->depth > MAX_DEPTH) {
        in->status =
            FAIL(in->reader->err, RONDO_ERR_INVALID,
                 "twemproxy takes no YAML aliases or deep nesting; write the pool out plainly");
    }
    return in->status == RONDO_OK ? type : YAML_STREAM_END_EVENT;
}

static void skip_to_depth(events *in, size_t depth) {
    while (in->depth > depth && next_event(in) != YAML_STREAM_END_EVENT) {
    }
}

/* Read a scalar. False at the end of a collection, and for anything else, which is an error. */
static bool next_word(events *in, word_buffer word, const char *expected) {
    yaml_event_type_t type = next_event(in);
    if (type == YAML_SCALAR_EVENT) {
        rondo_word_copy(word, (const char *)in->event.data.scalar.value,
                        in->event.data.scalar.length);
    } else if (type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT) {
        in->status = FAIL(in->reader->err, RONDO_ERR_INVALID, "expected %s, as in a twemproxy pool",
                          expected);
    }
    return type == YAML_SCALAR_EVENT;
}

/* ---- One pool ---- */

/* Cut `text` at its last `mark`, and give what followed; NULL if there is none. */
static char *cut_last(char *text, char mark) {
    char *at = strrchr(text, mark);
    if (at != NULL) {
        *at++ = '\0';
    }
    return at;
}

/* Taken apart from the right, so that an IPv6 host needs no brackets. */
static rondo_status add_server(list_reader *reader, const char *text) {
    word_buffer host;
    word_buffer name;
    size_t len = strcspn(text, " \t");
    if (len >= sizeof host) {
        return FAIL(reader->err, RONDO_ERR_LIMIT, "'%.32s...' is longer than the limit of %d bytes",
                    text, RONDO_MAX_NAME_BYTES);
    }
    rondo_word_copy(host, text, len);
    rondo_word_copy(name, text + len, strlen(text + len));
    const char *weight = cut_last(host, ':');
    const char *port = host[0] == '/' ? "" : cut_last(host, ':');
    if (weight == NULL || port == NULL || weight[0] == '\0' || strpbrk(name, " \t") != NULL) {
        return FAIL(reader->err, RONDO_ERR_INVALID,
                    "'%.300s' is not a twemproxy server; write host:port:weight, then any name",
                    text);
    }
    list_entry entry = {.fields = {[FIELD_ADDRESS] = host,
                                   [FIELD_PORT] = port,
                                   [FIELD_WEIGHT] = weight,
                                   [FIELD_NAME] = name}};
    return rondo_entry_add(reader, &entry);
}

static void read_servers(events *in) {
    word_buffer word;
    if (next_event(in) != YAML_SEQUENCE_START_EVENT && in->status == RONDO_OK) {
        in->status = FAIL(in->reader->err, RONDO_ERR_INVALID,
                          "'servers' holds no list; write each on a line, as - host:port:weight");
    }
    while (next_word(in, word, "host:port:weight")) {
        in->status = add_server(in->reader, (const char *)in->event.data.scalar.value);
    }
}

static rondo_status apply_setting(list_reader *reader, const char *key, const char *value) {
    if (strcmp(key, "hash_tag") == 0) {
        return value[0] == '\0' ? RONDO_OK : rondo_reader_set_option(reader, "hash-tag", value);
    }
    if (strcmp(key, "hash") == 0) {
        bool applies = strcmp(rondo_draft_scheme(reader->draft), "twemproxy") == 0;
        return applies ? rondo_reader_set_option(reader, "key-hash", value) : RONDO_OK;
    }
    char setting[sizeof "distribution: " + sizeof(word_buffer)];
    snprintf(setting, sizeof setting, "distribution: %s", value);
    return text_is_word(value, strlen(value), "ketama")
               ? RONDO_OK
               : rondo_reader_refuse_setting(reader, setting);
}

static void read_pool(events *in) {
    static const char *const settings[] = {"servers", "hash", "hash_tag", "distribution"};
    bool seen[COUNT_OF(settings) + 1] = {false};
    word_buffer key;
    word_buffer value;
    while (next_word(in, key, "a setting")) {
        size_t setting = 0;
        while (setting < COUNT_OF(settings) && strcmp(key, settings[setting]) != 0) {
            setting++;
        }
        if (setting == COUNT_OF(settings)) {
            in->status = rondo_word_is_in(key, HARMLESS_SETTINGS)
                             ? RONDO_OK
                             : rondo_reader_refuse_setting(in->reader, key);
            next_event(in);
            skip_to_depth(in, POOL_DEPTH);
        } else if (seen[setting]) {
            in->status =
                FAIL(in->reader->err, RONDO_ERR_INVALID, "'%s' is set twice; keep one", key);
        } else if (setting == 0) {
            read_servers(in);
        } else if (next_word(in, value, "one word, in quotes if it is \"{}\"")) {
            in->status = apply_setting(in->reader, key, value);
        }
        seen[setting] = true;
    }
}

/* ---- The file ---- */

/* Count the pools, and if `reads`, read those that the request means. */
static rondo_status walk_pools(list_reader *reader, pool_census *pools, bool reads) {
    events in = {.reader = reader};
    if (!yaml_parser_initialize(&in.parser)) {
        return FAIL_NO_MEMORY(reader->err);
    }
    yaml_parser_set_input_string(&in.parser, (const unsigned char *)reader->text, reader->len);
    for (yaml_event_type_t type; (type = next_event(&in)) != YAML_STREAM_END_EVENT;) {
        word_buffer name;
        while (type == YAML_MAPPING_START_EVENT && next_word(&in, name, "a pool's name")) {
            if (next_event(&in) == YAML_MAPPING_START_EVENT &&
                rondo_pools_add(pools, reader, name) && reads) {
                read_pool(&in);
            }
            skip_to_depth(&in, POOL_DEPTH - 1);
        }
        skip_to_depth(&in, 0);
    }
    yaml_event_delete(&in.event);
    yaml_parser_delete(&in.parser);
    return in.status;
}

rondo_status rondo_read_twemproxy(list_reader *reader) {
    pool_census pools = {0};
    rondo_status status = walk_pools(reader, &pools, false);
    if (status == RONDO_OK && pools.count == 0) {
        reader->line = 0;
        return FAIL(reader->err, RONDO_ERR_INVALID,
                    "no twemproxy pool: expected a pool's name, with its 'servers' under it");
    }
    if (status == RONDO_OK) {
        status = rondo_pools_check(&pools, reader, "pool");
    }
    if (status == RONDO_OK) {
        status = rondo_reader_start(reader, "twemproxy");
    }
    return status == RONDO_OK ? walk_pools(reader, &pools, true) : status;
}
