/* Plain server lists: `address [weight [name]] [zone=Z] [state=S]`, and `#` comments. */
#include "base/support.h"
#include "base/text.h"
#include "ring/draft.h"

/* Room for a value and the `name=` before it. Anything longer is refused unread. */
typedef char word_buffer[RONDO_MAX_NAME_BYTES + 32];

typedef struct scanner {
    const char *at, *end;
    size_t line;
} scanner;

enum {
    ADDRESS,
    WEIGHT,
    NAME,
    ZONE,
    STATE,
    FIELDS
};

static const char *const field_names[FIELDS] = {"address", "weight", "name", "zone", "state"};

typedef struct entry {
    word_buffer fields[FIELDS];
    size_t next_positional;
} entry;

/* ---- Words ---- */

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static bool ends_entry(char c) {
    return is_line_end(c) || c == ',' || c == ';';
}

/* The length of the space at the scanner, or 0. */
static size_t space_len(const scanner *in) {
    uint32_t code;
    size_t len = text_decode(in->at, (size_t)(in->end - in->at), &code);
    return text_is_space(code) ? len : 0;
}

static void skip_line(scanner *in) {
    while (in->at < in->end && !is_line_end(*in->at)) {
        in->at++;
    }
}

/* Move to the entry's next word, past spaces and any comment. False if it has no more. */
static bool find_word(scanner *in) {
    for (size_t len; in->at < in->end && !ends_entry(*in->at) && (len = space_len(in)) > 0;) {
        in->at += len;
    }
    if (in->at < in->end && *in->at == '#') {
        skip_line(in);
    }
    return in->at < in->end && !ends_entry(*in->at);
}

static rondo_status take_word(scanner *in, word_buffer word, rondo_error *err) {
    size_t len = 0;
    for (; in->at < in->end && !ends_entry(*in->at) && space_len(in) == 0; in->at++) {
        if (len == sizeof(word_buffer) - 1) {
            return FAIL(err, RONDO_ERR_LIMIT, "'%.32s...' is longer than the limit of %d bytes",
                        word, RONDO_MAX_NAME_BYTES);
        }
        word[len++] = *in->at;
    }
    word[len] = '\0';
    if (len > 2 && (word[0] == '"' || word[0] == '\'') && word[len - 1] == word[0]) {
        memmove(word, word + 1, len - 2);
        word[len - 2] = '\0';
    }
    return RONDO_OK;
}

/* Step over the comma or line end that closed an entry. */
static void finish_entry(scanner *in) {
    bool crlf = in->end - in->at >= 2 && in->at[0] == '\r' && in->at[1] == '\n';
    in->line += is_line_end(*in->at);
    in->at += crlf ? 2 : 1;
}

/* ---- Entries ---- */

static bool is_bullet(const char *word) {
    return strcmp(word, "-") == 0 || strcmp(word, "*") == 0 || strcmp(word, "\xE2\x80\xA2") == 0;
}

static bool is_number(const char *word) {
    return strspn(word, "0123456789.") == strlen(word) && strchr(word, '.') == strrchr(word, '.');
}

static rondo_status set_field(entry *found, size_t field, const char *value, rondo_error *err) {
    if (found->fields[field][0] != '\0') {
        return FAIL(err, RONDO_ERR_INVALID, "the %s is given twice, as '%s' and '%s'",
                    field_names[field], found->fields[field], value);
    }
    memcpy(found->fields[field], value, strlen(value) + 1);
    return RONDO_OK;
}

/* The colon before the weight of `host:port:weight`, or NULL. */
static char *weight_colon(char *word) {
    char *host_end = word[0] == '[' ? strchr(word, ']') : word;
    char *port = host_end == NULL ? NULL : strchr(host_end, ':');
    size_t digits = port == NULL ? 0 : strspn(port + 1, "0123456789");
    char *colon = digits > 0 && port[1 + digits] == ':' ? port + 1 + digits : NULL;
    return colon != NULL && colon[1] != '\0' && strchr(colon + 1, ':') == NULL ? colon : NULL;
}

static rondo_status take_address(entry *found, char *word, rondo_error *err) {
    char *colon = weight_colon(word);
    found->next_positional = colon == NULL ? WEIGHT : NAME;
    if (colon != NULL) {
        *colon = '\0';
        set_field(found, WEIGHT, colon + 1, err);
    }
    return set_field(found, ADDRESS, word, err);
}

static rondo_status take_field(entry *found, char *word, rondo_error *err) {
    if (found->next_positional == ADDRESS) {
        return is_bullet(word) ? RONDO_OK : take_address(found, word, err);
    }
    const char *equals = strchr(word, '=');
    for (size_t field = WEIGHT; equals != NULL && field < FIELDS; field++) {
        if (text_is_word(word, (size_t)(equals - word), field_names[field])) {
            return set_field(found, field, equals + 1, err);
        }
    }
    if (equals != NULL || found->next_positional > NAME) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "unexpected '%s'; a line is: address [weight [name]] [zone=Z] [state=S]", word);
    }
    return set_field(found, found->next_positional++, word, err);
}

static rondo_status read_entry(scanner *in, entry *found, rondo_error *err) {
    for (size_t field = 0; field < FIELDS; field++) {
        found->fields[field][0] = '\0';
    }
    found->next_positional = ADDRESS;
    rondo_status status = RONDO_OK;
    while (status == RONDO_OK && find_word(in)) {
        word_buffer word;
        status = take_word(in, word, err);
        if (status == RONDO_OK) {
            status = take_field(found, word, err);
        }
    }
    return status;
}

/* A decimal comma, a cell of CSV or a remark after `;` would otherwise pass for one more server. */
static bool is_stray_word(const rondo_draft *draft, const char *word) {
    bool follows_port = draft->count > 0 && strchr(draft->nodes[draft->count - 1].address, ':');
    return is_number(word) || (follows_port && strpbrk(word, ":./") == NULL);
}

static rondo_status add_entry(rondo_draft *draft, const entry *found, bool after_comma,
                              rondo_error *err) {
    rondo_node node = {
        .address = found->fields[ADDRESS],
        .name = found->fields[NAME],
        .zone = found->fields[ZONE],
        .weight = 1,
    };
    if (after_comma && is_stray_word(draft, node.address)) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "'%s' is not an address. A comma or semicolon starts the next server: write a "
                    "weight as 2.5 after a space, start a comment with #, or read the file as CSV",
                    node.address);
    }
    rondo_status status = RONDO_OK;
    if (found->fields[WEIGHT][0] != '\0') {
        status = rondo_weight_parse(found->fields[WEIGHT], &node.weight, err);
    }
    if (status == RONDO_OK && found->fields[STATE][0] != '\0') {
        status = rondo_state_parse(found->fields[STATE], &node.state, err);
    }
    return status == RONDO_OK ? rondo_draft_add(draft, &node, err) : status;
}

/* ---- Lists ---- */

static bool is_header(const entry *found) {
    static const char *const titles[] = {"address", "server", "host", "node"};
    const char *first = found->fields[ADDRESS];
    const char *second = found->fields[WEIGHT];
    for (size_t i = 0; i < COUNT_OF(titles); i++) {
        if (text_is_word(first, strlen(first), titles[i])) {
            return text_is_word(second, strlen(second), "weight");
        }
    }
    return false;
}

/* Skip a row of column titles, and any prose above it. */
static void skip_header(scanner *in) {
    scanner ahead = *in;
    for (size_t rows = 0; rows < 8 && ahead.at < ahead.end; rows++) {
        entry found;
        bool parsed = read_entry(&ahead, &found, NULL) == RONDO_OK;
        skip_line(&ahead);
        if (is_header(&found)) {
            *in = ahead;
            return;
        }
        bool is_server = parsed && (strpbrk(found.fields[ADDRESS], "0123456789") != NULL ||
                                    text_is_digit(found.fields[WEIGHT][0]));
        if (is_server || ahead.at == ahead.end) {
            return;
        }
        finish_entry(&ahead);
    }
}

static rondo_status read_entries(rondo_draft *draft, scanner *in, rondo_error *err) {
    skip_header(in);
    for (bool after_comma = false;; finish_entry(in)) {
        entry found;
        rondo_status status = read_entry(in, &found, err);
        if (status == RONDO_OK && found.next_positional != ADDRESS) {
            status = add_entry(draft, &found, after_comma, err);
        } else if (!after_comma && in->at < in->end && *in->at == ';') {
            skip_line(in); /* commented out, as in an INI file */
        }
        if (status != RONDO_OK || in->at == in->end) {
            return status;
        }
        after_comma = !is_line_end(*in->at);
    }
}

static rondo_status check_text(const char *text, size_t len, rondo_error *err) {
    if (len > RONDO_MAX_LIST_BYTES) {
        return FAIL(err, RONDO_ERR_LIMIT, "the server list is larger than the limit of %d MiB",
                    RONDO_MAX_LIST_BYTES >> 20);
    }
    if (memchr(text, '\0', len) != NULL) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "the server list holds zero bytes, as UTF-16 does; save it as UTF-8");
    }
    return RONDO_OK;
}

rondo_status rondo_draft_read_list(rondo_draft *draft, const char *text, size_t len,
                                   const char *source, rondo_error *err) {
    text = len == 0 ? "" : text;
    size_t before = draft->count;
    rondo_status status = check_text(text, len, err);
    if (status == RONDO_OK) {
        scanner in = {text, text + len, 1};
        status = read_entries(draft, &in, err);
        if (status != RONDO_OK) {
            rondo_draft_truncate(draft, before);
            rondo_error_prefix(err, "%s%s%zu", source ? source : "", source ? ":" : "line ",
                               in.line);
            return status;
        }
    }
    if (status == RONDO_OK && draft->count == before) {
        status = FAIL(err, RONDO_ERR_INVALID,
                      "no servers: the list is empty; add a line such as 192.0.2.1:11211");
    }
    if (status != RONDO_OK && source != NULL) {
        rondo_error_prefix(err, "%s", source);
    }
    return status;
}
