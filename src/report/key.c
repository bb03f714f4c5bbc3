#include "report/key.h"

#include <stdlib.h>

static json_t *hex_of(const unsigned char *bytes, size_t len) {
    char *hex = malloc(2 * len + 1);
    for (size_t i = 0; hex != NULL && i < len; i++) {
        snprintf(&hex[2 * i], 3, "%02x", bytes[i]);
    }
    json_t *text = json_stringn_nocheck(hex, 2 * len);
    free(hex);
    return text;
}

json_t *report_with_key(json_t *object, const void *key, size_t len) {
    json_t *text = json_stringn(len == 0 ? "" : key, len);
    if (json_object_set_new(object, text ? "key" : "key_hex", text ? text : hex_of(key, len)) < 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}
