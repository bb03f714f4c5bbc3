#include <rondo/partitions.h>

#include <stdatomic.h>
#include <stdlib.h>

struct rondo_chash {
    atomic_size_t references;
};

rondo_chash *rondo_chash_retain(const rondo_chash *chash) {
    rondo_chash *counted = (rondo_chash *)chash;
    atomic_fetch_add_explicit(&counted->references, 1, memory_order_relaxed);
    return counted;
}

void rondo_chash_release(rondo_chash *chash) {
    if (chash != NULL &&
        atomic_fetch_sub_explicit(&chash->references, 1, memory_order_acq_rel) == 1) {
        free(chash);
    }
}
