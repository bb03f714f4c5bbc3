/* A node's fields: reading each from text, and what makes one valid. */
#include "base/support.h"
#include "base/text.h"
#include "ring/draft.h"

#include <stdlib.h>

static const char *const state_names[] = {"up", "draining", "down"};

const char *rondo_node_identity(const rondo_node *node) {
    return node->name != NULL && node->name[0] != '\0' ? node->name : node->address;
}

const char *rondo_state_name(rondo_state state) {
    return (size_t)state < COUNT_OF(state_names) ? state_names[state] : "unknown";
}

rondo_status rondo_state_parse(const char *text, rondo_state *state, rondo_error *err) {
    for (size_t i = 0; i < COUNT_OF(state_names); i++) {
        if (text_is_word(text, strlen(text), state_names[i])) {
            *state = (rondo_state)i;
            return RONDO_OK;
        }
    }
    return FAIL(err, RONDO_ERR_INVALID, "unknown state '%.64s'; use up, draining or down", text);
}

static rondo_status check_weight(double weight, rondo_error *err) {
    if (weight < 0) {
        return FAIL(err, RONDO_ERR_INVALID, "weight %g is negative; use 0 for no keys", weight);
    }
    if (weight != 0 && !(weight >= 1e-100 && weight <= 1e100)) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "weight %g is out of range; use 0, or a number from 1e-100 to 1e100", weight);
    }
    return RONDO_OK;
}

/* Rewrite `-1.25e3` as `-125e1`: without a decimal point, strtod() ignores the locale. */
static bool drop_decimal_point(const char *text, char *out, size_t size) {
    static const char digits[] = "0123456789";
    bool negative = text[0] == '-';
    const char *whole = text + (negative || text[0] == '+');
    int whole_len = (int)strspn(whole, digits);
    const char *part = whole + whole_len + (whole[whole_len] == '.');
    int part_len = (int)strspn(part, digits);
    const char *rest = part + part_len;

    int exponent = 0;
    if (*rest == 'e' || *rest == 'E') {
        const char *figures = rest + 1 + (rest[1] == '-' || rest[1] == '+');
        uint64_t magnitude;
        if (!text_to_number(figures, strlen(figures), 200, &magnitude)) {
            return false;
        }
        exponent = rest[1] == '-' ? -(int)magnitude : (int)magnitude;
    } else if (*rest != '\0') {
        return false;
    }
    int len = snprintf(out, size, "%s%.*s%.*se%d", negative ? "-" : "", whole_len, whole, part_len,
                       part, exponent - part_len);
    return whole_len + part_len > 0 && (size_t)len < size;
}

rondo_status rondo_weight_parse(const char *text, double *weight, rondo_error *err) {
    char plain[120];
    if (!drop_decimal_point(text, plain, sizeof plain)) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "weight '%.64s' is not a usable number; write one such as 1 or 2.5", text);
    }
    *weight = strtod(plain, NULL);
    return check_weight(*weight, err);
}

static rondo_status parse_port(const char *address, const char *text, rondo_address *parts,
                               rondo_error *err) {
    uint64_t port;
    if (!text_to_number(text, strlen(text), UINT16_MAX, &port) || port == 0) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "address '%.255s' has the bad port '%.32s'; a port is from 1 to 65535", address,
                    text);
    }
    parts->port = (uint16_t)port;
    parts->port_text = text;
    return RONDO_OK;
}

rondo_status rondo_address_parse(const char *address, rondo_address *parts, rondo_error *err) {
    *parts = (rondo_address){
        .host = address,
        .host_len = strlen(address),
        .port_text = "",
        .ipv6 = address[0] == '[',
        .path = address[0] == '/' || strncmp(address, "unix:/", 6) == 0,
    };
    parts->url = !parts->path && strstr(address, "://") != NULL;
    if (parts->path || parts->url) {
        return RONDO_OK;
    }

    parts->host += parts->ipv6;
    parts->host_len = strcspn(parts->host, parts->ipv6 ? "[]" : "[]:");
    const char *rest = parts->host + parts->host_len;
    bool closed = !parts->ipv6 || *rest == ']';
    rest += parts->ipv6 && closed;
    if (!closed || (*rest != '\0' && *rest != ':') || strchr(rest, ':') != strrchr(rest, ':')) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "address '%.255s' is malformed; write host, host:port or [IPv6]:port", address);
    }
    if (parts->host_len == 0) {
        return FAIL(err, RONDO_ERR_INVALID, "address '%.255s' has no host", address);
    }
    return *rest == ':' ? parse_port(address, rest + 1, parts, err) : RONDO_OK;
}

rondo_status rondo_text_check(const char *field, const char *text, rondo_error *err) {
    size_t len = strlen(text);
    if (len > RONDO_MAX_NAME_BYTES) {
        return FAIL(err, RONDO_ERR_LIMIT, "%s '%.32s...' is longer than the limit of %d bytes",
                    field, text, RONDO_MAX_NAME_BYTES);
    }
    for (size_t at = 0, step; at < len; at += step) {
        uint32_t code;
        step = text_decode(text + at, len - at, &code);
        if (step == 0) {
            return FAIL(err, RONDO_ERR_INVALID, "%s '%s' is not UTF-8; save it as UTF-8", field,
                        text);
        }
        if (text_is_control(code)) {
            return FAIL(err, RONDO_ERR_INVALID, "%s '%s' holds a control character; remove it",
                        field, text);
        }
    }
    return RONDO_OK;
}

/* A stray space in an identity would move keys unseen. A name or zone may have some inside. */
static rondo_status check_word(const char *field, const char *text, bool inner_spaces,
                               rondo_error *err) {
    rondo_status status = text == NULL ? RONDO_OK : rondo_text_check(field, text, err);
    size_t len = status == RONDO_OK && text != NULL ? strlen(text) : 0;
    for (size_t at = 0, step; at < len; at += step) {
        uint32_t code;
        step = text_decode(text + at, len - at, &code);
        if (text_is_space(code) && (!inner_spaces || at == 0 || at + step == len)) {
            return FAIL(err, RONDO_ERR_INVALID, "%s '%s' holds a stray space (U+%04X); remove it",
                        field, text, (unsigned)code);
        }
    }
    return status;
}

static rondo_status check_address(const char *address, rondo_error *err) {
    if (address == NULL || address[0] == '\0') {
        return FAIL(err, RONDO_ERR_INVALID, "a node has no address; give one such as host:11211");
    }
    rondo_address parts;
    rondo_status status = check_word("address", address, false, err);
    return status == RONDO_OK ? rondo_address_parse(address, &parts, err) : status;
}

rondo_status rondo_node_check(const rondo_node *node, rondo_error *err) {
    rondo_status status = check_address(node->address, err);
    if (status == RONDO_OK) {
        status = check_word("name", node->name, true, err);
    }
    if (status == RONDO_OK) {
        status = check_word("zone", node->zone, true, err);
    }
    if (status != RONDO_OK) {
        return status;
    }
    if ((size_t)node->state >= COUNT_OF(state_names)) {
        return FAIL(err, RONDO_ERR_INVALID, "%d is not a node state", (int)node->state);
    }
    if (node->data != NULL && node->data_len > RONDO_MAX_DATA_BYTES) {
        return FAIL(err, RONDO_ERR_LIMIT, "a node's data is %zu bytes; the limit is %d",
                    node->data_len, RONDO_MAX_DATA_BYTES);
    }
    return check_weight(node->weight, err);
}
