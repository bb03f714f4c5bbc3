/* Reading an owners file: a name per line, as editors, shells and spreadsheets save it. */
#include "base/support.h"
#include "base/text.h"
#include "ring/partitions/chash.h"

typedef struct reader {
    const char *at;
    const char *end;
    size_t line;
    size_t name_line;
    size_t crowded_line; /* the first with more than a name on it, or 0 */
    bool commas_separate;
} reader;

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* The text without the space around it, or a comment after it. */
static rondo_key trimmed(const char *at, const char *end) {
    const char *first = NULL;
    const char *last = NULL;
    for (bool after_space = true; at < end && !(after_space && *at == '#');) {
        uint32_t code = 0;
        size_t size = text_decode(at, (size_t)(end - at), &code);
        after_space = size > 0 && text_is_space(code);
        first = first == NULL && !after_space ? at : first;
        at += max_size(size, 1);
        last = after_space ? last : at;
    }
    return (rondo_key){first, first == NULL ? 0 : (size_t)(last - first)};
}

static bool is_separator(char c) {
    return c == ',' || c == ';';
}

static bool is_quote(char c) {
    return c == '"' || c == '\'';
}

/* Spreadsheets pad a row with separators. Erlang prints a list as ['one', 'two']. */
static rondo_key bare(reader *in, rondo_key name) {
    const char *text = name.bytes;
    size_t len = name.len;
    while (len > 0 &&
           (is_separator(text[len - 1]) || text[len - 1] == ' ' || text[len - 1] == '\t')) {
        len--;
    }
    len -= len >= 2 && text[len - 1] == ']' && is_quote(text[len - 2]);
    if (len >= 2 && text[0] == '[' && is_quote(text[1])) {
        text++;
        len--;
    }
    if (len >= 2 && is_quote(text[0]) && text[len - 1] == text[0] &&
        !memchr(text + 1, text[0], len - 2)) {
        return (rondo_key){text + 1, len - 2};
    }
    for (size_t i = 0; i < len && in->crowded_line == 0; i++) {
        in->crowded_line = is_separator(text[i]) ? in->line : 0;
    }
    return (rondo_key){text, len};
}

/* The next name, or an empty one at the end. */
static rondo_key next_name(void *context, size_t position) {
    (void)position;
    reader *in = context;
    rondo_key name = {NULL, 0};
    while (name.len == 0 && in->at < in->end) {
        const char *start = in->at;
        bool splits = in->commas_separate;
        while (in->at < in->end && !is_line_end(*in->at) && !(splits && *in->at == ',')) {
            splits &= *in->at++ != '#';
        }
        name = bare(in, trimmed(start, in->at));
        in->name_line = in->line;
        if (in->at < in->end) {
            char ending = *in->at++;
            in->at += ending == '\r' && in->at < in->end && *in->at == '\n';
            in->line += is_line_end(ending);
        }
    }
    return name;
}

static size_t count_names(reader in, size_t *crowded_line) {
    size_t count = 0;
    while (count <= RONDO_MAX_POINTS + 1 && next_name(&in, 0).len > 0) {
        count++;
    }
    *crowded_line = in.crowded_line;
    return count;
}

/* Whether a file with one name too many begins with its column's title. */
static bool has_header(reader in, size_t count) {
    static const char *const titles[] = {"owner", "owners", "node", "nodes", "name"};
    rondo_key first = next_name(&in, 0);
    bool titled = false;
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        titled |= text_is_word(first.bytes, first.len, titles[i]);
    }
    return titled && !is_power_of_two(count) && is_power_of_two(count - 1);
}

rondo_status rondo_chash_read(const char *text, size_t len, const char *source, rondo_chash **out,
                              rondo_error *err) {
    *out = NULL;
    source = source != NULL ? source : "owners";
    text = len == 0 ? "" : text;
    reader in = {.at = text + text_bom_len(text, len), .end = text + len, .line = 1};
    size_t crowded_line = 0;
    size_t count = count_names(in, &crowded_line);
    if (count == 1) {
        in.commas_separate = true;
        count = count_names(in, &crowded_line);
    }
    if (has_header(in, count)) {
        next_name(&in, 0);
        count--;
    }

    rondo_status status = rondo_owner_count_check(count, err);
    if (memchr(text, '\0', len) != NULL) {
        status = FAIL(err, RONDO_ERR_INVALID, "this is UTF-16, or not text; save it as UTF-8");
    } else if (crowded_line != 0) {
        return FAIL(
            err, RONDO_ERR_INVALID,
            "%s:%zu: there are several columns; keep only the owner, or put its name in quotes",
            source, crowded_line);
    }
    if (status != RONDO_OK) {
        rondo_error_prefix(err, "%s", source);
        return status;
    }
    status = rondo_chash_collect(count, next_name, &in, out, err);
    if (status != RONDO_OK && status != RONDO_ERR_NO_MEMORY) {
        rondo_error_prefix(err, "%s:%zu", source, in.name_line);
    }
    return status;
}
