#include "config/formats/entry.h"

#define DIGITS "0123456789"

typedef char address_buffer[2 * sizeof(word_buffer) + sizeof "[]:"];

bool rondo_looks_like_number(const char *text) {
    const char *dot = strchr(text, '.');
    return text_is_digit(text[0]) && text[strspn(text, DIGITS ".,")] == '\0' &&
           dot == strrchr(text, '.');
}

bool rondo_looks_like_server(const char *text) {
    rondo_address parts;
    return strchr(text, ' ') == NULL && rondo_address_parse(text, &parts, NULL) == RONDO_OK &&
           (parts.port != 0 || parts.path || parts.url);
}

/* Undo a spreadsheet's `11,211` or `11211.0`. Anything else is left for the address's check. */
static void clean_port(word_buffer port, const char *text) {
    size_t lead = strspn(text, DIGITS);
    size_t gap = strcspn(text + lead, DIGITS);
    const char *rest = text + lead + gap;
    uint32_t mark = 0;
    bool has_mark = lead > 0 && gap > 0 && text_decode(text + lead, gap, &mark) == gap &&
                    (mark == ',' || mark == '.' || mark == '\'' || text_is_space(mark));
    bool is_grouped = has_mark && lead <= 2 && strlen(rest) == 3;
    bool is_whole = has_mark && !is_grouped && rest[strspn(rest, "0")] == '\0';
    snprintf(port, sizeof(word_buffer), "%.*s%s", (int)lead, text,
             is_grouped ? rest
             : is_whole ? ""
                        : text + lead);
}

static rondo_status join_address(address_buffer address, const char *host, const char *port_text,
                                 rondo_error *err) {
    if (rondo_looks_like_number(host)) {
        return FAIL(err, RONDO_ERR_INVALID, "'%s' is a number, not an address; write host:port",
                    host);
    }
    word_buffer port;
    clean_port(port, port_text);
    rondo_address parts;
    bool parses = rondo_address_parse(host, &parts, NULL) == RONDO_OK;
    bool has_port = parses && parts.port != 0;
    if (has_port && port[0] != '\0' && strcmp(port, parts.port_text) != 0) {
        return FAIL(err, RONDO_ERR_INVALID, "'%s' is given a second port, %s; keep one", host,
                    port);
    }
    if (port[0] == '\0' || host[0] == '\0' || has_port || (parses && parts.path)) {
        snprintf(address, sizeof(address_buffer), "%s", host);
    } else {
        bool is_bare_ipv6 = host[0] != '[' && strchr(host, ':') != strrchr(host, ':');
        snprintf(address, sizeof(address_buffer), is_bare_ipv6 ? "[%s]:%s" : "%s:%s", host, port);
    }
    return RONDO_OK;
}

static rondo_status read_weight(const list_entry *entry, double *weight, rondo_error *err) {
    word_buffer text;
    snprintf(text, sizeof text, "%s", entry->fields[FIELD_WEIGHT]);
    size_t lead = strspn(text, DIGITS);
    bool has_mark = text[lead] == ',' || (text[lead] == '.' && entry->dots_may_group);
    const char *rest = text + lead + has_mark;
    bool has_one_mark = has_mark && rest[strspn(rest, DIGITS "eE+-")] == '\0';
    if (has_one_mark && lead >= 1 && lead <= 3 && text[0] != '0' && strlen(rest) == 3) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "weight '%s' could mean thousands or a fraction; write %.*s%s or %.*s.%s0",
                    text, (int)lead, text, rest, (int)lead, text, rest);
    }
    if (has_one_mark) {
        text[lead] = '.';
    }
    return text[0] == '\0' ? RONDO_OK : rondo_weight_parse(text, weight, err);
}

/* An empty field leaves `flag` as it is. */
static rondo_status read_flag(const char *text, bool *flag, rondo_error *err) {
    word_buffer simple;
    rondo_title_simplify(simple, text);
    bool is_true = rondo_word_is_in(simple, "true yes y on 1 x");
    if (text[0] != '\0' && !is_true && !rondo_word_is_in(simple, "false no n off 0")) {
        return FAIL(err, RONDO_ERR_INVALID, "'%s' is neither true nor false; write one of those",
                    text);
    }
    *flag = text[0] == '\0' ? *flag : is_true;
    return RONDO_OK;
}

static rondo_status read_state(const list_entry *entry, rondo_state *state, rondo_error *err) {
    word_buffer simple;
    rondo_title_simplify(simple, entry->fields[FIELD_STATE]);
    bool down = rondo_word_is_in(simple, "inactive offline disabled stopped");
    bool enabled = true;
    rondo_status status = RONDO_OK;
    if (entry->fields[FIELD_STATE][0] != '\0' && !down &&
        !rondo_word_is_in(simple, "active online enabled running healthy ok")) {
        status = rondo_state_parse(entry->fields[FIELD_STATE], state, err);
    }
    bool marked_down = false;
    if (status == RONDO_OK) {
        status = read_flag(entry->fields[FIELD_DOWN], &marked_down, err);
    }
    if (status == RONDO_OK) {
        status = read_flag(entry->fields[FIELD_ENABLED], &enabled, err);
    }
    *state = down || marked_down || !enabled ? RONDO_DOWN : *state;
    return status;
}

static rondo_status refuse_other_placement(const list_entry *entry, rondo_error *err) {
    if (entry->fields[FIELD_POINTS][0] != '\0') {
        return FAIL(
            err, RONDO_ERR_UNSUPPORTED,
            "a server's own 'vnodes' or 'copies' cannot be honoured; give it a weight instead");
    }
    bool backup = false;
    rondo_status status = read_flag(entry->fields[FIELD_BACKUP], &backup, err);
    if (backup) {
        return FAIL(err, RONDO_ERR_UNSUPPORTED,
                    "'backup' cannot be honoured, as a key's backups are the next servers in its "
                    "order; remove the server or the mark");
    }
    return status;
}

rondo_status rondo_entry_add(list_reader *reader, const list_entry *given) {
    list_entry entry = *given;
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        entry.fields[field] = entry.fields[field] != NULL ? entry.fields[field] : "";
    }
    address_buffer address;
    rondo_node node = {.address = address,
                       .name = entry.fields[FIELD_NAME],
                       .zone = entry.fields[FIELD_ZONE],
                       .weight = 1};
    rondo_error *err = reader->err;
    rondo_status status =
        join_address(address, entry.fields[FIELD_ADDRESS], entry.fields[FIELD_PORT], err);
    if (status == RONDO_OK) {
        status = read_weight(&entry, &node.weight, err);
    }
    if (status == RONDO_OK) {
        status = read_state(&entry, &node.state, err);
    }
    if (status == RONDO_OK) {
        status = refuse_other_placement(&entry, err);
    }
    return status == RONDO_OK ? rondo_draft_add(reader->draft, &node, err) : status;
}

rondo_status rondo_entry_add_plain(list_reader *reader, const char *text) {
    static const char first_line[] = "line 1: ";
    rondo_error inner;
    rondo_status status = rondo_draft_read_list(reader->draft, text, strlen(text), NULL, &inner);
    if (status == RONDO_OK) {
        return RONDO_OK;
    }
    size_t skipped =
        strncmp(inner.message, first_line, strlen(first_line)) == 0 ? strlen(first_line) : 0;
    return FAIL(reader->err, status, "%s", inner.message + skipped);
}
