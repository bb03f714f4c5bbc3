/* Partition rings: fixed ranges of a 160-bit circle, each with a recorded owner. */
#ifndef RONDO_PARTITIONS_H
#define RONDO_PARTITIONS_H

#include <rondo/ring.h>

RONDO_BEGIN_DECLS

/* Take one more reference. Returns `chash`. */
RONDO_API rondo_chash *rondo_chash_retain(const rondo_chash *chash);

/* Drop one reference. NULL is allowed. */
RONDO_API void rondo_chash_release(rondo_chash *chash);

RONDO_END_DECLS

#endif
