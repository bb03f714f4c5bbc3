/* Keys in JSON. A key is any bytes, and a JSON string is UTF-8. */
#ifndef RONDO_REPORT_KEY_H
#define RONDO_REPORT_KEY_H

#include <jansson.h>

/*
 * Set "key" in `object`; or, for bytes that are not UTF-8, "key_hex". Returns `object`, or drops it
 * and returns NULL without memory. `object` may be NULL.
 */
json_t *report_with_key(json_t *object, const void *key, size_t len);

#endif
