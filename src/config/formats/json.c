/* Server lists in JSON: an array or a map, alone, beside settings, or among named pools. */
#include "config/formats/entry.h"

#include <jansson.h>

#define LIST_KEYS                                                                                  \
    "servers nodes hosts backends addresses endpoints members instances peers targets serverlist"
/* What other programs call the settings that decide placement. */
#define FOREIGN_SETTINGS                                                                           \
    "hash hashfn hashfunction distribution algorithm vnodes vnodecount virtualnodes replicas "     \
    "compatibility defaultport weights"

/* False for an array or an object. */
static bool scalar_text(const json_t *value, word_buffer text) {
    size_t len = 0;
    if (json_is_string(value)) {
        rondo_word_copy(text, json_string_value(value), json_string_length(value));
        return true;
    }
    if (json_is_number(value) || json_is_boolean(value)) {
        len = json_dumpb(value, text, sizeof(word_buffer) - 1, JSON_ENCODE_ANY);
    }
    text[len] = '\0';
    return len > 0 || value == NULL || json_is_null(value);
}

static rondo_status read_scalar(list_reader *reader, const char *title, const json_t *value,
                                word_buffer text) {
    if (!scalar_text(value, text)) {
        return FAIL(reader->err, RONDO_ERR_INVALID, "'%.64s' must be a string or a number", title);
    }
    return RONDO_OK;
}

static void choose_titles(json_t *object, title_choice choices[FIELD_COUNT]) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        rondo_titles_add(choices, key, 0);
    }
}

/* ---- One server ---- */

/* In a map, `key` is the server's name if the object has an address, and else its address. */
static rondo_status add_object(list_reader *reader, const char *key, json_t *object) {
    title_choice choices[FIELD_COUNT] = {{0}};
    choose_titles(object, choices);
    word_buffer texts[FIELD_COUNT];
    list_entry entry = {0};
    rondo_status status = rondo_titles_check(choices, reader->err);
    for (size_t field = 0; status == RONDO_OK && field < FIELD_COUNT; field++) {
        const char *title = choices[field].title;
        if (title != NULL) {
            status = read_scalar(reader, title, json_object_get(object, title), texts[field]);
            entry.fields[field] = texts[field];
        }
    }
    field_id key_field = entry.fields[FIELD_ADDRESS] == NULL ? FIELD_ADDRESS : FIELD_NAME;
    if (entry.fields[key_field] == NULL) {
        entry.fields[key_field] = key;
    }
    return status == RONDO_OK ? rondo_entry_add(reader, &entry) : status;
}

/* `[host, port, weight]` as PHP has it, or `["host:port", weight]`. */
static rondo_status add_tuple(list_reader *reader, const json_t *tuple) {
    word_buffer texts[3];
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (!scalar_text(json_array_get(tuple, i), texts[i]) ||
            json_array_size(tuple) > COUNT_OF(texts)) {
            return FAIL(reader->err, RONDO_ERR_INVALID,
                        "write a server in an array as [host, port, weight]");
        }
    }
    bool has_port = json_array_size(tuple) == 3 || !rondo_looks_like_server(texts[0]);
    list_entry entry = {.fields = {[FIELD_ADDRESS] = texts[0],
                                   [FIELD_PORT] = has_port ? texts[1] : NULL,
                                   [FIELD_WEIGHT] = texts[1 + has_port]}};
    return rondo_entry_add(reader, &entry);
}

static rondo_status add_element(list_reader *reader, json_t *value) {
    if (json_is_object(value)) {
        return add_object(reader, NULL, value);
    }
    if (json_is_array(value)) {
        return add_tuple(reader, value);
    }
    if (!json_is_string(value)) {
        return FAIL(reader->err, RONDO_ERR_INVALID,
                    "a server is a string such as \"host:11211\", or an object");
    }
    return rondo_entry_add_plain(reader, json_string_value(value));
}

/* `"address": weight`, `"name": "address"`, or either with an object. */
static rondo_status add_member(list_reader *reader, const char *key, json_t *value) {
    word_buffer left;
    word_buffer right;
    rondo_word_copy(left, key, strlen(key));
    if (json_is_object(value)) {
        return add_object(reader, left, value);
    }
    rondo_status status = read_scalar(reader, key, value, right);
    list_entry weighed = {.fields = {[FIELD_ADDRESS] = left, [FIELD_WEIGHT] = right}};
    list_entry named = {.fields = {[FIELD_NAME] = left, [FIELD_ADDRESS] = right}};
    bool is_named = rondo_looks_like_server(right) && !rondo_looks_like_server(left);
    return status == RONDO_OK ? rondo_entry_add(reader, is_named ? &named : &weighed) : status;
}

/* ---- A list ---- */

/* Jansson keeps no lines, so a message gives the server's place in the list. */
static rondo_status add_servers(list_reader *reader, json_t *list) {
    if (json_is_string(list)) {
        return add_element(reader, list);
    }
    rondo_status status = RONDO_OK;
    size_t count = 0;
    for (; status == RONDO_OK && count < json_array_size(list); count++) {
        status = add_element(reader, json_array_get(list, count));
    }
    for (void *member = json_object_iter(list); status == RONDO_OK && member != NULL;
         member = json_object_iter_next(list, member), count++) {
        status = add_member(reader, json_object_iter_key(member), json_object_iter_value(member));
    }
    if (status != RONDO_OK) {
        rondo_error_prefix(reader->err, "server %zu", count);
    }
    return status;
}

static bool is_list(const char *key, const json_t *value) {
    word_buffer simple;
    rondo_title_simplify(simple, key);
    return rondo_word_is_in(simple, LIST_KEYS) && !json_is_number(value);
}

/* What `holder` has under a key such as "servers", or NULL. */
static json_t *list_in(json_t *holder) {
    const char *key;
    json_t *value;
    json_object_foreach(holder, key, value) {
        if (is_list(key, value)) {
            return value;
        }
    }
    return NULL;
}

/* Where `holder` has several lists, such as "servers" and "peers", the request must choose. */
static rondo_status add_held_servers(list_reader *reader, json_t *holder) {
    pool_census lists = {0};
    json_t *chosen = list_in(holder);
    const char *key;
    json_t *value;
    json_object_foreach(holder, key, value) {
        if (is_list(key, value) && rondo_pools_add(&lists, reader, key)) {
            chosen = value;
        }
    }
    rondo_status status = lists.count > 1 ? rondo_pools_check(&lists, reader, "list") : RONDO_OK;
    return status == RONDO_OK ? add_servers(reader, chosen) : status;
}

/* ---- Settings beside a list ---- */

/* Beside servers that have their own, a port is just where the file's program listens. */
static rondo_status refuse_shared_port(list_reader *reader, json_t *holder) {
    title_choice choices[FIELD_COUNT] = {{0}};
    choose_titles(holder, choices);
    const char *title = choices[FIELD_PORT].title;
    for (size_t i = 0; title != NULL && i < rondo_draft_count(reader->draft); i++) {
        const char *address = rondo_draft_node(reader->draft, i)->address;
        if (!rondo_looks_like_server(address)) {
            return FAIL(reader->err, RONDO_ERR_UNSUPPORTED,
                        "'%.64s' may be meant for '%s'; write the port in each server's address",
                        title, address);
        }
    }
    return RONDO_OK;
}

static const char *option_called(const char *simple) {
    for (size_t i = 0; rondo_option(i) != NULL; i++) {
        word_buffer option;
        rondo_title_simplify(option, rondo_option(i)->name);
        if (strcmp(simple, option) == 0) {
            return rondo_option(i)->name;
        }
    }
    return NULL;
}

/* Options that came with another scheme than the draft's are passed over, but for the hash tag. */
static rondo_status read_settings(list_reader *reader, json_t *settings, bool same_scheme) {
    const char *key;
    json_t *value;
    json_object_foreach(settings, key, value) {
        word_buffer simple;
        word_buffer text;
        rondo_title_simplify(simple, key);
        const char *option = option_called(simple);
        rondo_status status = RONDO_OK;
        if (rondo_word_is_in(simple, FOREIGN_SETTINGS)) {
            status = rondo_reader_refuse_setting(reader, key);
        } else if (option != NULL && strcmp(option, "type") != 0 &&
                   (same_scheme || strcmp(option, "hash-tag") == 0)) {
            status = read_scalar(reader, key, value, text);
            status = status == RONDO_OK ? rondo_reader_set_option(reader, option, text) : status;
        }
        if (status != RONDO_OK) {
            return status;
        }
    }
    return RONDO_OK;
}

static rondo_status read_holder(list_reader *reader, json_t *holder) {
    const char *scheme = json_string_value(json_object_get(holder, "scheme"));
    rondo_status status = rondo_reader_start(reader, scheme);
    bool same_scheme = status == RONDO_OK &&
                       (scheme == NULL || strcmp(scheme, rondo_draft_scheme(reader->draft)) == 0);
    if (status == RONDO_OK) {
        status = read_settings(reader, holder, same_scheme);
    }
    if (status == RONDO_OK) {
        status = read_settings(reader, json_object_get(holder, "options"), same_scheme);
    }
    if (status == RONDO_OK) {
        status = add_held_servers(reader, holder);
    }
    return status == RONDO_OK ? refuse_shared_port(reader, holder) : status;
}

/* ---- Finding the list ---- */

static bool is_one_server(json_t *object) {
    title_choice choices[FIELD_COUNT] = {{0}};
    choose_titles(object, choices);
    const char *title = choices[FIELD_ADDRESS].title;
    return title != NULL && json_is_string(json_object_get(object, title));
}

/* Set `*root` to the requested pool, if it has pools. */
static rondo_status enter_pool(list_reader *reader, json_t **root) {
    pool_census pools = {0};
    json_t *chosen = *root;
    const char *key;
    json_t *value;
    json_object_foreach(*root, key, value) {
        if ((json_is_array(value) || list_in(value) != NULL) &&
            rondo_pools_add(&pools, reader, key)) {
            chosen = value;
        }
    }
    *root = chosen;
    return pools.count > 0 ? rondo_pools_check(&pools, reader, "list") : RONDO_OK;
}

static rondo_status read_root(list_reader *reader, json_t *root) {
    bool is_alone = list_in(root) == NULL && is_one_server(root);
    rondo_status status = list_in(root) == NULL && !is_alone ? enter_pool(reader, &root) : RONDO_OK;
    if (status == RONDO_OK && list_in(root) != NULL) {
        return read_holder(reader, root);
    }
    if (status == RONDO_OK) {
        status = rondo_reader_start(reader, NULL);
    }
    if (status != RONDO_OK) {
        return status;
    }
    return is_alone ? add_object(reader, NULL, root) : add_servers(reader, root);
}

rondo_status rondo_read_json(list_reader *reader) {
    json_error_t problem;
    json_t *root = json_loadb(reader->text, reader->len, JSON_REJECT_DUPLICATES, &problem);
    if (root == NULL && problem.text[0] == '\0') {
        return FAIL_NO_MEMORY(reader->err); /* the one failure that Jansson does not describe */
    }
    if (root == NULL) {
        reader->line = problem.line > 0 ? (size_t)problem.line : 0;
        return FAIL(reader->err, RONDO_ERR_INVALID, "not valid JSON: %s, at column %d",
                    problem.text, problem.column);
    }
    rondo_status status = read_root(reader, root);
    json_decref(root);
    return status;
}
