/*
 * How the bindings hand structs to JavaScript, which then needs to know no struct's layout. Each
 * call adds a field to the reply that page/js/librondo/module.js is building. `name` is a string
 * literal, and is NULL inside a list.
 *
 * A public function that takes and gives only numbers and pointers needs no binding: exports.txt
 * lists those.
 */
#ifndef RONDO_WASM_REPLY_H
#define RONDO_WASM_REPLY_H

#include <rondo/ring.h>

#include <string.h>

#define BINDING __attribute__((visibility("default")))

#ifdef __wasm__
#define FROM_PAGE(name) __attribute__((import_module("reply"), import_name(name)))
#else
#define FROM_PAGE(name)
#endif

FROM_PAGE("object") void reply_object(const char *name);
FROM_PAGE("list") void reply_list(const char *name);
FROM_PAGE("end") void reply_end(void);
FROM_PAGE("number") void reply_number(const char *name, double number);
FROM_PAGE("flag") void reply_flag(const char *name, bool flag);
FROM_PAGE("bytes") void reply_bytes(const char *name, const void *utf8, size_t len);
FROM_PAGE("indexes") void reply_indexes(const char *name, const rondo_index *nodes, size_t count);

/* NULL becomes the empty string. */
static inline void reply_text(const char *name, const char *text) {
    reply_bytes(name, text, text ? strlen(text) : 0);
}

static inline void reply_count(const char *name, uint64_t count) {
    reply_number(name, (double)count);
}

/* RONDO_NO_NODE becomes -1. */
static inline void reply_node(const char *name, rondo_index node) {
    reply_number(name, node == RONDO_NO_NODE ? -1 : node);
}

/* A hash, as the part of a turn round the circle. */
static inline void reply_turn(const char *name, uint64_t hash) {
    reply_number(name, (double)hash * 0x1p-64);
}

#endif
