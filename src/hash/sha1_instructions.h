/* SHA-1 of one message by x86's SHA instructions, which only some CPUs have. */
#ifndef RONDO_HASH_SHA1_INSTRUCTIONS_H
#define RONDO_HASH_SHA1_INSTRUCTIONS_H

#include "hash/kernel.h"
#include "hash/sha1.h"

typedef struct sha1_functions {
    void (*finish)(const rondo_sha1 *prefix, const void *key, size_t len,
                   uint32_t digest[SHA1_WORDS]);
    rondo_sha1_one *one;
} sha1_functions;

/* NULL if the CPU has none, or `kernel` may not use them. */
const sha1_functions *rondo_sha1_instructions(rondo_kernel kernel);

#endif
