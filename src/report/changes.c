/* Reading changes from JSON, for `rondo ring apply` and the HTTP API. */
#include "base/support.h"
#include "config/json.h"
#include "report/store.h"

#include <stdlib.h>

rondo_status report_read_node(json_t *object, rondo_change *change, rondo_error *err) {
    rondo_status status =
        rondo_node_from_json(object, "share", &change->node, &change->fields, err);
    json_t *share = json_object_get(object, "share");
    change->share = json_number_value(share);
    if (status != RONDO_OK || share == NULL) {
        return status;
    }
    if (change->fields & RONDO_FIELD_WEIGHT) {
        return FAIL(err, RONDO_ERR_INVALID, "give 'weight' or 'share', not both");
    }
    if (change->share <= 0 || change->share >= 1) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "'share' must be a number between 0 and 1, such as 0.05");
    }
    return RONDO_OK;
}

typedef struct verb {
    const char *name;
    rondo_change_kind kind;
    bool takes_to;
} verb;

static const verb VERBS[] = {
    {"add", RONDO_CHANGE_ADD, false},        {"set", RONDO_CHANGE_SET, true},
    {"remove", RONDO_CHANGE_REMOVE, false},  {"clear", RONDO_CHANGE_CLEAR, false},
    {"scheme", RONDO_CHANGE_SCHEME, false},  {"option", RONDO_CHANGE_OPTION, true},
    {"setting", RONDO_CHANGE_SETTING, true},
};

static rondo_status read_operands(json_t *object, const verb *action, rondo_change *change,
                                  rondo_error *err) {
    json_t *operand = json_object_get(object, action->name);
    json_t *to = json_object_get(object, "to");
    change->kind = action->kind;
    if (action->kind == RONDO_CHANGE_ADD) {
        return report_read_node(operand, change, err);
    }
    if (action->kind == RONDO_CHANGE_CLEAR) {
        return json_is_true(operand) ? RONDO_OK
                                     : FAIL(err, RONDO_ERR_INVALID, "'clear' must be true");
    }
    if ((change->name = json_string_value(operand)) == NULL) {
        return FAIL(err, RONDO_ERR_INVALID, "'%s' must be a string", action->name);
    }
    if (action->takes_to && to == NULL) {
        return FAIL(err, RONDO_ERR_INVALID, "'%s' needs 'to'", action->name);
    }
    return action->kind == RONDO_CHANGE_SET ? report_read_node(to, change, err)
                                            : rondo_json_text(object, "to", &change->value, err);
}

static rondo_status read_change(json_t *object, rondo_change *change, rondo_error *err) {
    for (const verb *action = VERBS; action < VERBS + COUNT_OF(VERBS); action++) {
        if (json_object_get(object, action->name) != NULL) {
            const char *const known[] = {action->name, action->takes_to ? "to" : NULL, NULL};
            rondo_status status = rondo_json_check_fields(object, known, err);
            return status == RONDO_OK ? read_operands(object, action, change, err) : status;
        }
    }
    return FAIL(err, RONDO_ERR_INVALID,
                "expected an object with add, set, remove, clear, scheme, option or setting");
}

rondo_status report_read_changes(json_t *array, rondo_change **changes, size_t *count,
                                 rondo_error *err) {
    *changes = NULL;
    *count = json_array_size(array);
    if (!json_is_array(array)) {
        return FAIL(err, RONDO_ERR_INVALID, "expected an array of changes");
    }
    rondo_change *read = calloc(*count + 1, sizeof *read);
    if (read == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    for (size_t i = 0; i < *count; i++) {
        rondo_status status = read_change(json_array_get(array, i), &read[i], err);
        if (status != RONDO_OK) {
            rondo_error_prefix(err, "change %zu", i + 1);
            free(read);
            return status;
        }
    }
    *changes = read;
    return RONDO_OK;
}
