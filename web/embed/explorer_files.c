#include "explorer_files.h"

#include <string.h>

/* Written by embed.cmake: `static const explorer_file files[]`. */
#include "explorer_table.inc"

const explorer_file *rondo_explorer_file(const char *path) {
    const char *wanted = strcmp(path, "/") == 0 ? "/index.html" : path;
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        if (strcmp(files[i].path, wanted) == 0) {
            return &files[i];
        }
    }
    return NULL;
}
