/* The hashes that take a key a word at a time, seeded as in twemproxy and libmemcached. */
#ifndef RONDO_HASH_WORDWISE_H
#define RONDO_HASH_WORDWISE_H

#include <rondo/base.h>

/* Paul Hsieh's SuperFastHash. */
uint64_t rondo_hsieh(const void *key, size_t len);
void rondo_hsieh_batch(const rondo_key *keys, size_t count, uint64_t *hashes);

/* Austin Appleby's MurmurHash2. */
uint64_t rondo_murmur(const void *key, size_t len);
void rondo_murmur_batch(const rondo_key *keys, size_t count, uint64_t *hashes);

/* Bob Jenkins's lookup3. */
uint64_t rondo_jenkins(const void *key, size_t len);
void rondo_jenkins_batch(const rondo_key *keys, size_t count, uint64_t *hashes);

#endif
