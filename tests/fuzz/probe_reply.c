/* The first line names a field or a metric, and the rest is a reply. What is found is an amount. */
#include "serve/probe/free_ram.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = (const char *)data;
    const char *newline = memchr(text, '\n', size);
    if (newline == NULL) {
        return 0;
    }
    char *name = strndup(text, (size_t)(newline - text));
    size_t len = size - (size_t)(newline + 1 - text);
    double in_json = 0;
    double in_metrics = 0;
    rondo_error err;
    if ((serve_free_ram_in_json(newline + 1, len, name, &in_json, &err) == RONDO_OK &&
         (!isfinite(in_json) || in_json < 0)) ||
        (serve_free_ram_in_metrics(newline + 1, len, name, &in_metrics, &err) == RONDO_OK &&
         (!isfinite(in_metrics) || in_metrics < 0))) {
        abort();
    }
    free(name);
    return 0;
}
