#include "config/json.h"

#include "base/support.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>

static const char HEX_DIGITS[] = "0123456789abcdef";

rondo_status rondo_json_parse(const char *text, size_t len, json_t **root, json_error_t *syntax) {
    size_t bom = text_bom_len(text, len);
    errno = 0;
    *root = json_loadb(len > 0 ? text + bom : "", len - bom, JSON_REJECT_DUPLICATES, syntax);
    if (*root != NULL) {
        return RONDO_OK;
    }
    /* Jansson reports a lack of memory as no error at all, or as a bad token. */
    return errno == ENOMEM ? RONDO_ERR_NO_MEMORY : RONDO_ERR_INVALID;
}

json_t *rondo_json_number(double value) {
    bool whole = value >= 0 && value < 0x1p53 && value == (double)(json_int_t)value;
    return whole ? json_integer((json_int_t)value) : json_real(value);
}

rondo_status rondo_json_text(json_t *object, const char *field, const char **text,
                             rondo_error *err) {
    json_t *value = json_object_get(object, field);
    if (json_is_number(value) || json_is_boolean(value)) {
        char written[32];
        size_t len = json_dumpb(value, written, sizeof written, JSON_ENCODE_ANY);
        value = json_stringn(written, len);
        if (json_object_set_new(object, field, value) != 0) {
            return FAIL_NO_MEMORY(err);
        }
    }
    if (json_is_object(value) || json_is_array(value)) {
        return FAIL(err, RONDO_ERR_INVALID, "'%s' must be a single value", field);
    }
    *text = json_string_value(value);
    return RONDO_OK;
}

static bool is_listed(const char *field, const char *const *known) {
    while (*known != NULL && strcmp(*known, field) != 0) {
        known++;
    }
    return *known != NULL;
}

rondo_status rondo_json_check_fields(json_t *object, const char *const *known, rondo_error *err) {
    if (!json_is_object(object)) {
        return FAIL(err, RONDO_ERR_INVALID, "expected a JSON object");
    }
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at)) {
        if (!is_listed(json_object_iter_key(at), known)) {
            return FAIL(err, RONDO_ERR_INVALID, "unknown field '%s'", json_object_iter_key(at));
        }
    }
    return RONDO_OK;
}

static json_t *hex_of(const unsigned char *bytes, size_t len) {
    char *digits = malloc(2 * len);
    for (size_t i = 0; digits != NULL && i < len; i++) {
        digits[2 * i] = HEX_DIGITS[bytes[i] >> 4];
        digits[2 * i + 1] = HEX_DIGITS[bytes[i] & 15];
    }
    json_t *hex = json_stringn_nocheck(digits, 2 * len);
    free(digits);
    return hex;
}

static int set_data(json_t *object, const rondo_node *node) {
    bool has_nul = memchr(node->data, '\0', node->data_len) != NULL;
    json_t *text = has_nul ? NULL : json_stringn(node->data, node->data_len);
    if (text != NULL) {
        return json_object_set_new(object, "data", text);
    }
    return json_object_set_new(object, "data_hex", hex_of(node->data, node->data_len));
}

/* json_pack() has optional strings, but it leaves one out when memory runs short, too. */
static int set_text(json_t *object, const char *field, const char *text) {
    return text != NULL ? json_object_set_new(object, field, json_string(text)) : 0;
}

json_t *rondo_node_to_json(const rondo_node *node) {
    json_t *object = json_object();
    if (set_text(object, "address", node->address) || set_text(object, "name", node->name) ||
        json_object_set_new(object, "weight", rondo_json_number(node->weight)) ||
        set_text(object, "zone", node->zone) ||
        set_text(object, "state", node->state != RONDO_UP ? rondo_state_name(node->state) : NULL) ||
        (node->data_len > 0 && set_data(object, node))) {
        json_decref(object);
        return NULL;
    }
    return object;
}

/* Turn `data_hex` into `data`, so that the object owns the bytes. */
static rondo_status decode_hex_data(json_t *object, rondo_error *err) {
    const char *hex = json_string_value(json_object_get(object, "data_hex"));
    if (hex == NULL || strlen(hex) % 2 != 0 || hex[strspn(hex, HEX_DIGITS)] != '\0') {
        return FAIL(err, RONDO_ERR_INVALID, "'data_hex' must be pairs of lower-case hex digits");
    }
    if (json_is_string(json_object_get(object, "data"))) {
        return FAIL(err, RONDO_ERR_INVALID, "give 'data' or 'data_hex', not both");
    }
    size_t len = strlen(hex) / 2;
    char *bytes = malloc(len + 1);
    for (size_t i = 0; bytes != NULL && i < len; i++) {
        bytes[i] = (char)strtol((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
    }
    int failed = json_object_set_new(object, "data", json_stringn_nocheck(bytes, len));
    free(bytes);
    json_object_del(object, "data_hex");
    return failed ? FAIL_NO_MEMORY(err) : RONDO_OK;
}

static rondo_status read_weight(json_t *object, rondo_node *node, unsigned *fields,
                                rondo_error *err) {
    json_t *weight = json_object_get(object, "weight");
    if (weight != NULL && !json_is_number(weight)) {
        return FAIL(err, RONDO_ERR_INVALID, "'weight' must be a number");
    }
    node->weight = weight != NULL ? json_number_value(weight) : 1;
    *fields |= weight != NULL ? RONDO_FIELD_WEIGHT : 0;
    return RONDO_OK;
}

static rondo_status read_strings(json_t *object, rondo_node *node, unsigned *fields,
                                 rondo_error *err) {
    const char *state = NULL;
    const char *data = NULL;
    const struct {
        const char *name;
        rondo_field field;
        const char **text;
    } strings[] = {
        {"address", RONDO_FIELD_ADDRESS, &node->address},
        {"name", RONDO_FIELD_NAME, &node->name},
        {"zone", RONDO_FIELD_ZONE, &node->zone},
        {"state", RONDO_FIELD_STATE, &state},
        {"data", RONDO_FIELD_DATA, &data},
    };
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        json_t *value = json_object_get(object, strings[i].name);
        if (value != NULL && !json_is_string(value) && !json_is_null(value)) {
            return FAIL(err, RONDO_ERR_INVALID, "'%s' must be a string", strings[i].name);
        }
        *strings[i].text = json_string_value(value);
        *fields |= value != NULL ? strings[i].field : 0;
    }
    node->data = data;
    node->data_len = json_string_length(json_object_get(object, "data"));
    return state != NULL ? rondo_state_parse(state, &node->state, err) : RONDO_OK;
}

rondo_status rondo_node_from_json(json_t *object, const char *extra, rondo_node *node,
                                  unsigned *fields, rondo_error *err) {
    const char *const known[] = {"address", "name",     "weight", "zone", "state",
                                 "data",    "data_hex", extra,    NULL};
    *node = (rondo_node){0};
    *fields = 0;
    rondo_status status = rondo_json_check_fields(object, known, err);
    if (status == RONDO_OK && json_object_get(object, "data_hex") != NULL) {
        status = decode_hex_data(object, err);
    }
    if (status == RONDO_OK) {
        status = read_weight(object, node, fields, err);
    }
    return status == RONDO_OK ? read_strings(object, node, fields, err) : status;
}

json_t *rondo_options_to_json(const rondo_draft *draft) {
    json_t *options = json_object();
    const rondo_option_info *option;
    for (size_t i = 0; (option = rondo_option(i)) != NULL; i++) {
        const char *value = rondo_draft_option(draft, option->name);
        if (value != NULL && json_object_set_new(options, option->name, json_string(value)) != 0) {
            json_decref(options);
            return NULL;
        }
    }
    return options;
}
