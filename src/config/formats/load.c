/* From a path to the bytes of a list. */
#include "base/support.h"

#include <rondo/formats.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_READ_BYTES = 64 << 10
};

static rondo_status fail_to_read(const char *path, rondo_error *err) {
    return FAIL(err, RONDO_ERR_IO, "%s: cannot read the server list: %s", path, strerror(errno));
}

/* Stops one byte past the limit, which is enough for the list to be refused. */
static rondo_status read_bytes(FILE *file, const char *path, char **text, size_t *len,
                               rondo_error *err) {
    size_t capacity = 0;
    while (*len == capacity && *len <= RONDO_MAX_LIST_BYTES) {
        capacity = min_size(max_size(4 * capacity, FIRST_READ_BYTES), RONDO_MAX_LIST_BYTES + 1);
        char *grown = realloc(*text, capacity);
        if (grown == NULL) {
            return FAIL_NO_MEMORY(err);
        }
        *text = grown;
        *len += fread(grown + *len, 1, capacity - *len, file);
    }
    return ferror(file) ? fail_to_read(path, err) : RONDO_OK;
}

rondo_status rondo_list_load(const char *path, const rondo_list_request *request, rondo_draft **out,
                             rondo_error *err) {
    *out = NULL;
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        return fail_to_read(path, err);
    }
    char *text = NULL;
    size_t len = 0;
    rondo_status status = read_bytes(file, path, &text, &len, err);
    fclose(file);
    if (status == RONDO_OK) {
        status = rondo_list_read(text, len, path, request, out, err);
    }
    free(text);
    return status;
}
