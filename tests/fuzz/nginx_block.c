/* The upstream blocks of an nginx configuration. */
#include "any_list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_any_list(data, size, "nginx");
    return 0;
}
