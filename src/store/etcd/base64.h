/* etcd's JSON gateway carries keys and values in base64. */
#ifndef RONDO_STORE_ETCD_BASE64_H
#define RONDO_STORE_ETCD_BASE64_H

#include <jansson.h>

/* A JSON string, or NULL without memory. */
json_t *base64_encode(const char *bytes, size_t len);

/*
 * The bytes of a JSON string, and a terminator past `*len`; none if `string` is NULL. The caller
 * frees them. NULL if it is not base64, or without memory.
 */
char *base64_decode(const json_t *string, size_t *len);

#endif
