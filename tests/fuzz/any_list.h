/* What must hold of a server list in any format, whatever its bytes. */
#ifndef RONDO_TESTS_FUZZ_ANY_LIST_H
#define RONDO_TESTS_FUZZ_ANY_LIST_H

#include <rondo/formats.h>

#include <stdlib.h>
#include <string.h>

/* It gives nodes with sound addresses, or nothing but a message that begins with its name. */
static inline void read_any_list(const uint8_t *data, size_t size, const char *format) {
    const rondo_list_request requests[] = {
        {.format = format},
        {.format = format, .pool = "a", .scheme = "rondo"},
    };
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        rondo_draft *draft;
        rondo_error err;
        if (rondo_list_read((const char *)data, size, "list", &requests[i], &draft, &err) !=
            RONDO_OK) {
            if (draft != NULL || strncmp(err.message, "list:", strlen("list:")) != 0) {
                abort();
            }
            continue;
        }
        size_t count = rondo_draft_count(draft);
        rondo_address parts;
        if (count == 0 || rondo_address_parse(rondo_draft_node(draft, count - 1)->address, &parts,
                                              NULL) != RONDO_OK) {
            abort();
        }
        rondo_draft_free(draft);
    }
}

#endif
