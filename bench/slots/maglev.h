/*
 * The baseline: a Maglev table (Eisenbud et al., 2016) with the choices that Envoy makes. It has
 * 65,537 entries, each a pointer to a host; XXH64 hashes keys and, under seeds 0 and 1, gives each
 * host's offset and skip; and the size is a setting, so the modulo is a real division.
 */
#ifndef RONDO_BENCH_MAGLEV_H
#define RONDO_BENCH_MAGLEV_H

#include <rondo/draft.h>

enum {
    MAGLEV_SIZE = 65537
};

typedef struct maglev maglev;

/* For equal weights. `hosts` is borrowed until the table is freed with free(). */
maglev *maglev_new(const rondo_draft *hosts, size_t size);

__attribute__((nonnull)) const rondo_node *maglev_lookup(const maglev *table, const void *key,
                                                         size_t len);

#endif
