#include "config/formats/titles.h"

/* Of two titles for a field, the one in the earlier row wins: `address` over `node`. */
static const struct {
    field_id field;
    const char *titles;
} meanings[] = {
    {FIELD_ADDRESS, "address addr hostport hostandport ipport addressport"},
    {FIELD_ADDRESS, "endpoint url uri socket"},
    {FIELD_ADDRESS, "host hostname hostaddress fqdn dns dnsname ip ipaddr ipaddress ipv4 ipv6 "
                    "ipv4address ipv6address privateip privateipaddress internalip"},
    {FIELD_ADDRESS, "server node backend instance target upstream machine member peer"},
    {FIELD_ADDRESS, "addresses endpoints hosts servers nodes backends"},
    {FIELD_PORT, "port portnumber portno tcpport"},
    {FIELD_WEIGHT, "weight weights wt wgt weighting"},
    {FIELD_NAME, "name"},
    {FIELD_NAME, "alias"},
    {FIELD_ZONE, "zone az availabilityzone"},
    {FIELD_STATE, "state"},
    {FIELD_STATE, "status"},
    {FIELD_ENABLED, "enabled active"},
    {FIELD_DOWN, "down disabled"},
    {FIELD_BACKUP, "backup"},
    {FIELD_POINTS, "vnodes virtualnodes copies"},
};

static const char *const field_names[FIELD_COUNT] = {
    "address", "port", "weight", "name", "zone", "state", "enabled", "down", "backup", "vnodes"};

void rondo_title_simplify(word_buffer simple, const char *title) {
    size_t len = 0;
    for (; *title != '\0' && *title != '(' && *title != '[' && len < sizeof(word_buffer) - 1;
         title++) {
        char c = text_lower(*title);
        if ((c >= 'a' && c <= 'z') || text_is_digit(c)) {
            simple[len++] = c;
        }
    }
    simple[len] = '\0';
}

static size_t meaning_of(const char *simple) {
    size_t row = 0;
    while (row < COUNT_OF(meanings) && !rondo_word_is_in(simple, meanings[row].titles)) {
        row++;
    }
    return row;
}

/* `server_name` is `name`, and so on. */
static const char *without_owner(const char *simple) {
    static const char *const owners[] = {"server", "node", "backend", "service", "instance"};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        size_t len = strlen(owners[i]);
        if (strncmp(simple, owners[i], len) == 0) {
            return simple + len;
        }
    }
    return simple;
}

static unsigned strength_of(const char *title, field_id *field) {
    word_buffer simple;
    rondo_title_simplify(simple, title);
    size_t row = meaning_of(simple);
    row = row < COUNT_OF(meanings) ? row : meaning_of(without_owner(simple));
    if (row < COUNT_OF(meanings)) {
        *field = meanings[row].field;
        return (unsigned)(COUNT_OF(meanings) - row) + 1;
    }
    /* To pass over `lb_weight` or `Relative weight` would even the weights out unseen. */
    *field = FIELD_WEIGHT;
    return strstr(simple, "weight") != NULL;
}

unsigned rondo_titles_add(title_choice choices[FIELD_COUNT], const char *title, size_t column) {
    field_id field;
    unsigned strength = strength_of(title, &field);
    if (strength > choices[field].strength) {
        choices[field] = (title_choice){strength, column, title, NULL};
    } else if (strength > 0 && strength == choices[field].strength) {
        choices[field].rival = title;
    }
    return strength;
}

rondo_status rondo_titles_check(const title_choice choices[FIELD_COUNT], rondo_error *err) {
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        if (choices[field].rival != NULL) {
            return FAIL(err, RONDO_ERR_INVALID,
                        "both '%.64s' and '%.64s' could be the %s; call just one of them '%s'",
                        choices[field].title, choices[field].rival, field_names[field],
                        field_names[field]);
        }
    }
    return RONDO_OK;
}
