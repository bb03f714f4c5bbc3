/* Putting JSON together. Each call takes what it is given, and NULL passes through as NULL. */
#ifndef RONDO_REPORT_COMPOSE_H
#define RONDO_REPORT_COMPOSE_H

#include <inttypes.h>
#include <jansson.h>

/* Add the members of `more` to `object`. */
static inline json_t *report_merge(json_t *object, json_t *more) {
    if (json_object_update_new(object, more) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static inline json_t *report_append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) != 0) {
        json_decref(array);
        return NULL;
    }
    return array;
}

/* A hash or a fingerprint. */
static inline json_t *report_hex(uint64_t number) {
    return json_sprintf("%016" PRIx64, number);
}

#endif
