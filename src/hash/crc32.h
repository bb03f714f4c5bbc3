/* CRC-32, whole (`crc32a`) and cut to the 15 bits that twemproxy and libmemcached call `crc32`. */
#ifndef RONDO_HASH_CRC32_H
#define RONDO_HASH_CRC32_H

#include "hash/hasher.h"

/* The functions for the active kernel. */
rondo_hasher rondo_crc32a_hasher(void);

uint64_t rondo_crc32(const void *key, size_t len);
void rondo_crc32_batch(const rondo_key *keys, size_t count, uint64_t *hashes);

/* The CRC-32 of the bytes that gave `crc` followed by `word` in little-endian order. */
uint32_t rondo_crc32_append_word(uint32_t crc, uint32_t word);

#endif
