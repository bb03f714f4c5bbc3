#include "analysis/addresses.h"

#include "base/support.h"

#include <rondo/hash.h>

#include <stdlib.h>
#include <string.h>

rondo_status rondo_addresses_open(rondo_addresses *addresses, size_t most, rondo_error *err) {
    uint32_t buckets = 2;
    while (buckets < 2 * most) {
        buckets *= 2;
    }
    *addresses = (rondo_addresses){.texts = calloc(most + 1, sizeof(const char *)),
                                   .mask = buckets - 1,
                                   .buckets = calloc(buckets, sizeof(uint32_t))};
    return addresses->texts == NULL || addresses->buckets == NULL ? FAIL_NO_MEMORY(err) : RONDO_OK;
}

void rondo_addresses_close(rondo_addresses *addresses) {
    free(addresses->texts);
    free(addresses->buckets);
    *addresses = (rondo_addresses){0};
}

static uint32_t *bucket_of(const rondo_addresses *addresses, const char *address) {
    uint32_t at = (uint32_t)rondo_hash(RONDO_HASH_XXH3, address, strlen(address));
    for (;; at++) {
        uint32_t *bucket = &addresses->buckets[at & addresses->mask];
        if (*bucket == 0 || strcmp(addresses->texts[*bucket - 1], address) == 0) {
            return bucket;
        }
    }
}

uint32_t rondo_addresses_add(rondo_addresses *addresses, const char *address) {
    uint32_t *bucket = bucket_of(addresses, address);
    if (*bucket == 0) {
        addresses->texts[addresses->count] = address;
        *bucket = ++addresses->count;
    }
    return *bucket - 1;
}

uint32_t rondo_addresses_find(const rondo_addresses *addresses, const char *address) {
    return *bucket_of(addresses, address) - 1;
}
