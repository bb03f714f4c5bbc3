/* xxHash, compiled into its callers: a call would cost as much as hashing a short key. */
#ifndef RONDO_HASH_XXH3_H
#define RONDO_HASH_XXH3_H

#define XXH_INLINE_ALL
#include <xxhash.h>

#endif
