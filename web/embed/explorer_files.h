/* The explorer's files, built into the command. */
#ifndef RONDO_EXPLORER_FILES_H
#define RONDO_EXPLORER_FILES_H

#include <stddef.h>

/* The strictest Content-Security-Policy that the page runs under. */
#define EXPLORER_POLICY                                                                            \
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; "                 \
    "img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "                    \
    "frame-ancestors 'none'"

typedef struct explorer_file {
    const char *path;
    const char *content_type;
    const unsigned char *bytes;
    size_t len;
} explorer_file;

/*
 * The file at a URL path without its query, such as "/" or "/rondo.wasm", or NULL if there is
 * none. Files are static, so any thread may ask. In a build without the WebAssembly toolchain the
 * only file is "/", which says how to get the explorer.
 */
const explorer_file *rondo_explorer_file(const char *path);

#endif
