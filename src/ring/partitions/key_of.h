/* What comes before a key in Erlang's serialisation of it. */
#ifndef RONDO_RING_PARTITIONS_KEY_OF_H
#define RONDO_RING_PARTITIONS_KEY_OF_H

#include "hash/sha1.h"

/* For a key alone, for {bucket, key} if there is a bucket, and for {{type, bucket}, key}. */
rondo_sha1 rondo_key_prefix(const rondo_key *type, const rondo_key *bucket);

#endif
