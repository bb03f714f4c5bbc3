/* Server lists, each read as CSV, as JSON and as a twemproxy pool. */
#include "any_list.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_any_list(data, size, "csv");
    read_any_list(data, size, "json");
    read_any_list(data, size, "twemproxy");
    return 0;
}
