/* Distinct addresses, numbered from 0, so that nodes of different rings compare as integers. */
#ifndef RONDO_ANALYSIS_ADDRESSES_H
#define RONDO_ANALYSIS_ADDRESSES_H

#include <rondo/draft.h>

#define NO_ADDRESS UINT32_MAX

/* The strings are borrowed. */
typedef struct rondo_addresses {
    const char **texts;
    uint32_t count;
    uint32_t mask;
    uint32_t *buckets; /* a number + 1, or 0 */
} rondo_addresses;

/* Make room for `most`. Close it even if this fails. */
rondo_status rondo_addresses_open(rondo_addresses *addresses, size_t most, rondo_error *err);
void rondo_addresses_close(rondo_addresses *addresses);

/* The number of `address`, which is added if it is new. */
uint32_t rondo_addresses_add(rondo_addresses *addresses, const char *address);

/* Its number, or NO_ADDRESS. */
uint32_t rondo_addresses_find(const rondo_addresses *addresses, const char *address);

#endif
