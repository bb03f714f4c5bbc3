#include "cli/samples.h"

#include "base/support.h"
#include "base/text.h"

#include <csv.h>
#include <jansson.h>
#include <stdlib.h>

enum {
    MAX_FIELDS = 32,
    NO_COLUMN = MAX_FIELDS
};

typedef struct field {
    const char *text;
    size_t len;
} field;

/* Keys are exact bytes, so a line is read without quoting unless only quoting makes sense of it. */
typedef struct dialect {
    char separator;
    bool quoted;
} dialect;

static const dialect dialects[] = {{'\t', false}, {'\t', true}, {',', true},
                                   {';', true},   {'|', true},  {' ', false}};

typedef struct row {
    field fields[MAX_FIELDS];
    size_t count;
    bool quoted;
    char *spare; /* where unquoted text goes */
} row;

struct cli_sample_reader {
    const char *source;
    json_t *known;          /* a set of the list's addresses and names */
    const dialect *dialect; /* settled by the first header or sample of a known node */
    size_t key_column;      /* these two are NO_COLUMN unless the first row settles them */
    size_t node_column;
    bool any_known;
    size_t line;
    size_t bytes;
    cli_samples samples; /* each one's node and key share one allocation, at `node` */
    size_t capacity;
    char unquoted[RONDO_MAX_KEY_BYTES];
};

cli_sample_reader *cli_sample_reader_new(const rondo_draft *servers, const char *source) {
    cli_sample_reader *reader = calloc(1, sizeof *reader);
    if (reader == NULL) {
        return NULL;
    }
    reader->source = source;
    reader->key_column = reader->node_column = NO_COLUMN;
    reader->known = json_object();
    const rondo_node *node;
    for (size_t i = 0; (node = rondo_draft_node(servers, i)) != NULL; i++) {
        if (json_object_set_new(reader->known, node->address, json_true()) != 0 ||
            json_object_set_new(reader->known, rondo_node_identity(node), json_true()) != 0) {
            cli_sample_reader_free(reader);
            return NULL;
        }
    }
    return reader;
}

static void drop_samples(cli_samples *samples) {
    while (samples->count > 0) {
        free((char *)samples->items[--samples->count].node);
    }
}

void cli_sample_reader_free(cli_sample_reader *reader) {
    if (reader != NULL) {
        drop_samples(&reader->samples);
        free(reader->samples.items);
        free(reader->samples.lines);
        json_decref(reader->known);
        free(reader);
    }
}

/* ---- Fields ---- */

static field trimmed(field whole) {
    field kept = {whole.text, 0};
    for (size_t at = 0, size = 0; at < whole.len; at += max_size(size, 1)) {
        uint32_t code = 0;
        size = text_decode(whole.text + at, whole.len - at, &code);
        if (size == 0 || !text_is_space(code)) {
            kept.text = kept.len == 0 ? whole.text + at : kept.text;
            kept.len = (size_t)(whole.text + at - kept.text) + max_size(size, 1);
        }
    }
    return kept;
}

static void add_unquoted(void *text, size_t len, void *context) {
    row *r = context;
    if (r->count < MAX_FIELDS) {
        r->fields[r->count++] = (field){r->spare, len};
        r->spare = len == 0 ? r->spare : mempcpy(r->spare, text, len);
    }
}

static row split(cli_sample_reader *reader, field line, const dialect *how) {
    row r = {.quoted = how->quoted, .spare = reader->unquoted};
    if (how->quoted) {
        struct csv_parser parser;
        csv_init(&parser, 0);
        csv_set_delim(&parser, (unsigned char)how->separator);
        csv_parse(&parser, line.text, line.len, add_unquoted, NULL, &r);
        csv_fini(&parser, add_unquoted, NULL, &r);
        csv_free(&parser);
        return r;
    }
    const char *end = line.text + line.len;
    for (const char *at = line.text; at != NULL && r.count < MAX_FIELDS;) {
        const char *stop = memchr(at, how->separator, (size_t)(end - at));
        r.fields[r.count++] = (field){at, (size_t)((stop == NULL ? end : stop) - at)};
        at = stop == NULL ? NULL : stop + 1;
    }
    return r;
}

static bool is_known(const cli_sample_reader *reader, field node) {
    node = trimmed(node);
    return json_object_getn(reader->known, node.text, node.len) != NULL;
}

static bool has_key(const cli_sample_reader *reader, const row *r) {
    return reader->key_column == NO_COLUMN || reader->key_column < r->count;
}

/* The first field after the key that names a node of the list, or NO_COLUMN. */
static size_t known_column(const cli_sample_reader *reader, const row *r) {
    for (size_t i = 0; i < r->count && has_key(reader, r); i++) {
        bool allowed = reader->node_column == NO_COLUMN ? i > 0 : i == reader->node_column;
        if (allowed && is_known(reader, r->fields[i])) {
            return i;
        }
    }
    return NO_COLUMN;
}

static size_t column_titled(const row *r, const char *const *titles) {
    for (const char *const *title = titles; *title != NULL; title++) {
        for (size_t i = 0; i < r->count; i++) {
            field text = r->fields[i];
            size_t hash = text.len > 0 && text.text[0] == '#';
            text = trimmed((field){text.text + hash, text.len - hash});
            if (text_is_word(text.text, text.len, *title)) {
                return i;
            }
        }
    }
    return NO_COLUMN;
}

/* ---- Lines ---- */

static bool take_header(cli_sample_reader *reader, const row *r) {
    static const char *const keys[] = {"key", "keys", NULL};
    static const char *const nodes[] = {"address", "server",  "node",     "host", "owner",
                                        "primary", "backend", "upstream", "name", NULL};
    size_t key = column_titled(r, keys);
    size_t node = column_titled(r, nodes);
    bool both = key != NO_COLUMN && node != NO_COLUMN;
    bool either = r->count >= 2 && (key == 0 || node != NO_COLUMN);
    if (!(reader->any_known ? both : either)) {
        return false;
    }
    if (both) {
        reader->key_column = key;
        reader->node_column = node;
    }
    if (!reader->any_known) {
        drop_samples(&reader->samples); /* they were titles */
    }
    return true;
}

static rondo_status keep(cli_sample_reader *reader, field key, field node, rondo_error *err) {
    cli_samples *samples = &reader->samples;
    if (samples->count == reader->capacity) {
        size_t capacity = 2 * reader->capacity + 64;
        rondo_sample *items = reallocarray(samples->items, capacity, sizeof *items);
        samples->items = items == NULL ? samples->items : items;
        size_t *lines = reallocarray(samples->lines, capacity, sizeof *lines);
        samples->lines = lines == NULL ? samples->lines : lines;
        if (items == NULL || lines == NULL) {
            return FAIL_NO_MEMORY(err);
        }
        reader->capacity = capacity;
    }
    char *copy = calloc(node.len + 1 + key.len, 1);
    if (copy == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    memcpy(copy, node.text, node.len);
    memcpy(copy + node.len + 1, key.text, key.len);
    samples->lines[samples->count] = reader->line;
    samples->items[samples->count++] = (rondo_sample){{copy + node.len + 1, key.len}, copy};
    return RONDO_OK;
}

static rondo_status take_sample(cli_sample_reader *reader, const row *r, size_t node,
                                rondo_error *err) {
    field key = r->fields[0];
    if (reader->key_column != NO_COLUMN) {
        key = r->fields[reader->key_column];
    } else if (!r->quoted) {
        /* All that comes before the node, since a key can hold the separator. */
        const field *last = &r->fields[node - 1];
        key.len = (size_t)(last->text + last->len - key.text);
        key = key.text[key.len] == ' ' ? trimmed(key) : key;
    }
    return keep(reader, key, trimmed(r->fields[node]), err);
}

static bool is_blank(field line) {
    for (size_t i = 0; i < line.len; i++) {
        if (strchr(" \t,;|\"`", line.text[i]) == NULL) {
            return trimmed(line).len == 0;
        }
    }
    return true;
}

/* The column of a sample whose node is not in the list, or NO_COLUMN if it is no sample. */
static size_t stranger_column(const cli_sample_reader *reader, const row *r) {
    size_t column = reader->node_column == NO_COLUMN ? 1 : reader->node_column;
    field node =
        column < r->count && has_key(reader, r) ? trimmed(r->fields[column]) : (field){"", 0};
    return node.len > 0 && memchr(node.text, ' ', node.len) == NULL ? column : NO_COLUMN;
}

/* A sample that disagrees must never be passed over, or a wrong scheme could fit. */
static rondo_status take_unknown(cli_sample_reader *reader, field line, rondo_error *err) {
    field text = trimmed(line);
    if (text.text[0] == '#' && (text.len == 1 || text.text[1] == ' ' || text.text[1] == '#')) {
        return RONDO_OK;
    }
    for (const dialect *how = dialects; how < dialects + COUNT_OF(dialects); how++) {
        if (reader->dialect == NULL || how == reader->dialect) {
            row r = split(reader, line, how);
            size_t column = stranger_column(reader, &r);
            bool is_prose = column != NO_COLUMN && how->separator == ' ' &&
                            memchr(r.fields[column].text, ':', r.fields[column].len) == NULL &&
                            reader->dialect == NULL;
            if (column != NO_COLUMN && !is_prose) {
                return take_sample(reader, &r, column, err);
            }
        }
    }
    if (reader->dialect == NULL || text.text[0] == '#') {
        return RONDO_OK; /* a title, or a comment */
    }
    return FAIL(err, RONDO_ERR_INVALID,
                "%s:%zu: '%.*s' is not a sample; write a key, a tab and its server's address",
                reader->source, reader->line, (int)min_size(text.len, 80), text.text);
}

static bool may_be(const cli_sample_reader *reader, const dialect *how) {
    return reader->dialect == NULL || how->separator == reader->dialect->separator;
}

static rondo_status take_line(cli_sample_reader *reader, field line, rondo_error *err) {
    if (is_blank(line)) {
        return RONDO_OK;
    }
    for (const dialect *how = dialects; how < dialects + COUNT_OF(dialects); how++) {
        if (!may_be(reader, how)) {
            continue;
        }
        row r = split(reader, line, how);
        size_t node = known_column(reader, &r);
        if (node == NO_COLUMN && reader->dialect == NULL && r.count == 2 &&
            is_known(reader, r.fields[0])) {
            node = reader->node_column = 0;
            reader->key_column = 1;
        }
        if (node != NO_COLUMN) {
            reader->dialect = how;
            reader->any_known = true;
            return take_sample(reader, &r, node, err);
        }
        if ((how->separator != ' ' || r.count == 2) && take_header(reader, &r)) {
            reader->dialect = how->separator == ' ' ? reader->dialect : how;
            return RONDO_OK;
        }
    }
    return take_unknown(reader, line, err);
}

rondo_status cli_sample_reader_add(cli_sample_reader *reader, rondo_key line, rondo_error *err) {
    const char *text = line.len == 0 ? "" : line.bytes;
    reader->bytes += line.len + 1;
    if (reader->bytes > CLI_MAX_SAMPLE_BYTES || line.len > sizeof reader->unquoted) {
        return FAIL(err, RONDO_ERR_LIMIT,
                    "%s: the limit is %d MiB of samples, and %d MiB a line; a few hundred samples "
                    "are enough",
                    reader->source, CLI_MAX_SAMPLE_BYTES >> 20, RONDO_MAX_KEY_BYTES >> 20);
    }
    rondo_status status = RONDO_OK;
    for (const char *end = text + line.len; status == RONDO_OK && text != NULL;) {
        const char *stop = memchr(text, '\r', (size_t)(end - text));
        reader->line++;
        status =
            take_line(reader, (field){text, (size_t)((stop == NULL ? end : stop) - text)}, err);
        text = stop == NULL || stop + 1 == end ? NULL : stop + 1;
    }
    return status;
}

rondo_status cli_sample_reader_finish(cli_sample_reader *reader, cli_samples *samples,
                                      rondo_error *err) {
    *samples = reader->samples;
    if (samples->count == 0) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "%s: no samples; on each line write a key, a tab and its server's address",
                    reader->source);
    }
    if (!reader->any_known) {
        return FAIL(err, RONDO_ERR_NOT_FOUND,
                    "%s:%zu: '%.255s' is not in the server list, nor is any other sample's server; "
                    "write addresses as the list does",
                    reader->source, samples->lines[0], samples->items[0].node);
    }
    return RONDO_OK;
}
