/* Scheme options: one table gives each its name, help, default and reader. */
#include "base/support.h"
#include "base/text.h"
#include "ring/draft.h"

typedef struct option_row option_row;

typedef rondo_status option_reader(const option_row *row, const rondo_scheme *scheme,
                                   const char *text, uint32_t *number, rondo_error *err);

struct option_row {
    rondo_option_info info;
    const char *preset;
    option_reader *read;
    uint32_t min, max;
    const char *choices[2];
};

static rondo_status read_count(const option_row *row, const rondo_scheme *scheme, const char *text,
                               uint32_t *number, rondo_error *err) {
    (void)scheme;
    size_t len = strlen(text);
    uint64_t value = 0;
    bool fits = text_to_number(text, len, row->max, &value);
    if (!fits || value < row->min) {
        bool too_large = !fits && len > 0 && strspn(text, "0123456789") == len;
        return FAIL(err, too_large ? RONDO_ERR_LIMIT : RONDO_ERR_INVALID,
                    "%s must be a whole number from %u to %u, not '%s'", row->info.name, row->min,
                    row->max, text);
    }
    *number = (uint32_t)value;
    return RONDO_OK;
}

static rondo_status read_power_of_two(const option_row *row, const rondo_scheme *scheme,
                                      const char *text, uint32_t *number, rondo_error *err) {
    rondo_status status = read_count(row, scheme, text, number, err);
    if (status == RONDO_OK && (*number & (*number - 1)) != 0) {
        return FAIL(err, RONDO_ERR_INVALID, "%s must be a power of two, such as %u, not %u",
                    row->info.name, 1U << (32 - __builtin_clz(*number)), *number);
    }
    return status;
}

static rondo_status read_choice(const option_row *row, const rondo_scheme *scheme, const char *text,
                                uint32_t *number, rondo_error *err) {
    (void)scheme;
    for (*number = 0; *number < COUNT_OF(row->choices); ++*number) {
        if (text_is_word(text, strlen(text), row->choices[*number])) {
            return RONDO_OK;
        }
    }
    return FAIL(err, RONDO_ERR_INVALID, "%s must be %s or %s, not '%s'", row->info.name,
                row->choices[0], row->choices[1], text);
}

static rondo_status read_key_hash(const option_row *row, const rondo_scheme *scheme,
                                  const char *text, uint32_t *number, rondo_error *err) {
    char known[256] = "";
    for (*number = 0; *number < RONDO_HASH_KINDS; ++*number) {
        if (scheme->key_hashes & BIT(*number)) {
            const char *name = rondo_hash_name((rondo_hash_kind)*number);
            if (text_is_word(text, strlen(text), name)) {
                return RONDO_OK;
            }
            text_list_add(known, sizeof known, name);
        }
    }
    return FAIL(err, RONDO_ERR_INVALID, "scheme %s has no %s '%s'; use one of %s", scheme->name,
                row->info.name, text, known);
}

static rondo_status read_brackets(const option_row *row, const rondo_scheme *scheme,
                                  const char *text, uint32_t *number, rondo_error *err) {
    (void)scheme;
    *number = 0;
    if (strlen(text) != 2 || (unsigned char)text[0] >= 0x80) {
        return FAIL(err, RONDO_ERR_INVALID, "%s must be two ASCII characters, such as {}, not '%s'",
                    row->info.name, text);
    }
    return RONDO_OK;
}

#define COUNT(least, most) .read = read_count, .min = (least), .max = (most)
#define FLAG .preset = "false", .read = read_choice, .choices = {"false", "true"}

static const option_row rows[OPTION_COUNT] = {
    [OPTION_SLOTS] = {{"slots", "N", "rondo: size of the table, a power of two (262144)"},
                      .preset = "262144",
                      .read = read_power_of_two,
                      .min = 1024,
                      .max = RONDO_MAX_POINTS},
    [OPTION_KEY_HASH] = {{"key-hash", "HASH", "twemproxy, libmemcached, riak: the hash of keys"},
                         .read = read_key_hash},
    [OPTION_POINT_HASH] = {{"point-hash", "HASH", "libmemcached-consistent: the hash of points"},
                           .preset = "one_at_a_time",
                           .read = read_key_hash},
    [OPTION_HASH_TAG] = {{"hash-tag", "PAIR", "hash only the part of a key between these, as {}"},
                         .read = read_brackets},
    [OPTION_COPIES] = {{"copies", "N", "erlang-ketama: copies shared by all nodes (40)"},
                       .preset = "40",
                       COUNT(1, RONDO_MAX_POINTS)},
    [OPTION_NO_EXPAND] = {{"no-expand", NULL, "erlang-ketama: one point per copy, not four"}, FLAG},
    [OPTION_MATCH] = {{"match", "ge|gt", "erlang-ketama: a key on a point stays or moves on (ge)"},
                      .preset = "ge",
                      .read = read_choice,
                      .choices = {"ge", "gt"}},
    [OPTION_SEPARATOR] = {{"separator", "TEXT", "erlang-ketama: text before a copy's number (:)"},
                          .preset = ":"},
    [OPTION_EXPLICIT_COPIES] = {{"explicit-copies", NULL,
                                 "erlang-ketama: a node's weight is its copies"},
                                FLAG},
    [OPTION_PARTITIONS] = {{"partitions", "N", "riak: number of partitions (64)"},
                           .preset = "64",
                           COUNT(1, RONDO_MAX_POINTS)},
    [OPTION_BUCKET] = {{"bucket", "TEXT", "riak: the bucket that keys are in"}, .preset = ""},
    [OPTION_TYPE] = {{"type", "TEXT", "riak: the bucket's type"}, .preset = ""},
    [OPTION_SPACING] = {{"spacing", "N", "riak: partitions in a row on different nodes (4)"},
                        .preset = "4",
                        COUNT(1, 64)},
    [OPTION_ZONE_SPACING] = {{"zone-spacing", "N",
                              "riak: partitions in a row in different zones (3)"},
                             .preset = "3",
                             COUNT(1, 64)},
};

const rondo_option_info *rondo_option(size_t number) {
    return number < OPTION_COUNT ? &rows[number].info : NULL;
}

static size_t option_named(const char *name) {
    size_t id = 0;
    while (id < OPTION_COUNT && strcmp(name, rows[id].info.name) != 0) {
        id++;
    }
    return id;
}

static rondo_status assign(rondo_options *options, const rondo_scheme *scheme, size_t id,
                           const char *text, rondo_error *err) {
    const option_row *row = &rows[id];
    uint32_t number = 0;
    rondo_status status = rondo_text_check(row->info.name, text, err);
    if (status == RONDO_OK && row->read != NULL) {
        status = row->read(row, scheme, text, &number, err);
    }
    if (status != RONDO_OK) {
        return status;
    }
    /* One spelling for each value, so that equal options compare and digest alike. */
    char *stored = options->text[id];
    if (row->max > 0) {
        snprintf(stored, sizeof options->text[id], "%u", number);
    } else {
        text = row->read == read_choice     ? row->choices[number]
               : row->read == read_key_hash ? rondo_hash_name((rondo_hash_kind)number)
                                            : text;
        memmove(stored, text, strlen(text) + 1);
    }
    options->number[id] = number;
    return RONDO_OK;
}

void rondo_options_init(rondo_options *options, const rondo_scheme *scheme) {
    memset(options, 0, sizeof *options);
    for (size_t id = 0; id < OPTION_COUNT; id++) {
        if (rows[id].preset != NULL) {
            assign(options, scheme, id, rows[id].preset, NULL);
        }
    }
    options->number[OPTION_KEY_HASH] = scheme->key_hash;
    snprintf(options->text[OPTION_KEY_HASH], sizeof options->text[0], "%s",
             rondo_hash_name(scheme->key_hash));
}

rondo_status rondo_draft_set_option(rondo_draft *draft, const char *name, const char *value,
                                    rondo_error *err) {
    size_t id = option_named(name);
    if (id == OPTION_COUNT) {
        return FAIL(err, RONDO_ERR_INVALID, "no scheme has an option '%.64s'", name);
    }
    if (!(draft->scheme->options & BIT(id))) {
        char takers[256];
        rondo_schemes_list(BIT(id), takers, sizeof takers);
        return FAIL(err, RONDO_ERR_UNSUPPORTED, "scheme %s has no option %s; it belongs to %s",
                    draft->scheme->name, name, takers);
    }
    rondo_status status = assign(&draft->options, draft->scheme, id, value, err);
    if (status == RONDO_OK) {
        draft->options.given |= BIT(id);
    }
    return status;
}

const char *rondo_draft_option(const rondo_draft *draft, const char *name) {
    size_t id = option_named(name);
    return id < OPTION_COUNT && (draft->options.given & BIT(id)) ? draft->options.text[id] : NULL;
}
