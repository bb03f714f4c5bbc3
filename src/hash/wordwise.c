#include "hash/wordwise.h"

#include "hash/bytes.h"
#include "hash/hasher.h"

static uint32_t hsieh_tail(uint32_t hash, uint32_t tail, size_t count) {
    static const uint8_t left[4] = {0, 10, 11, 16};
    static const uint8_t right[4] = {0, 1, 17, 11};
    hash += tail & 0xFFFF;
    hash ^= hash << left[count];
    hash ^= (uint32_t)(int8_t)(tail >> 16) << 18; /* the one byte that twemproxy sign-extends */
    return hash + (hash >> right[count]);
}

uint64_t rondo_hsieh(const void *key, size_t len) {
    uint32_t hash = 0;
    for (size_t at = 0; len - at >= 4; at += 4) {
        uint32_t word = load_u32((const uint8_t *)key + at);
        hash += word & 0xFFFF;
        hash ^= hash << 16 ^ word >> 16 << 11;
        hash += hash >> 11;
    }
    uint32_t with_tail = hsieh_tail(hash, (uint32_t)load_last(key, len, len % 4), len % 4);
    hash = len % 4 != 0 ? with_tail : hash;
    hash ^= hash << 3;
    hash += hash >> 5;
    hash ^= hash << 4;
    hash += hash >> 17;
    hash ^= hash << 25;
    return widen(hash + (hash >> 6));
}

uint64_t rondo_murmur(const void *key, size_t len) {
    const uint32_t factor = 0x5BD1E995;
    uint32_t hash = 0xDEADBEEF * (uint32_t)len ^ (uint32_t)len;
    for (size_t at = 0; len - at >= 4; at += 4) {
        uint32_t word = load_u32((const uint8_t *)key + at) * factor;
        hash = hash * factor ^ (word ^ word >> 24) * factor;
    }
    hash = (hash ^ (uint32_t)load_last(key, len, len % 4)) * (len % 4 != 0 ? factor : 1);
    hash = (hash ^ hash >> 13) * factor;
    return widen(hash ^ hash >> 15);
}

ALWAYS_INLINE void jenkins_mix(uint32_t state[3]) {
    static const uint8_t rotations[] = {4, 6, 8, 16, 19, 4};
    UNROLL
    for (size_t i = 0; i < COUNT_OF(rotations); i++) {
        uint32_t *before = &state[(i + 2) % 3];
        state[i % 3] = (state[i % 3] - *before) ^ ROTATE_LEFT(*before, rotations[i]);
        *before += state[(i + 1) % 3];
    }
}

ALWAYS_INLINE void jenkins_finish(uint32_t state[3]) {
    static const uint8_t rotations[] = {14, 11, 25, 16, 4, 14, 24};
    UNROLL
    for (size_t i = 0; i < COUNT_OF(rotations); i++) {
        uint32_t before = state[(i + 1) % 3];
        state[(i + 2) % 3] = (state[(i + 2) % 3] ^ before) - ROTATE_LEFT(before, rotations[i]);
    }
}

uint64_t rondo_jenkins(const void *key, size_t len) {
    const uint32_t start = 0xDEADBEEF + (uint32_t)len + 13;
    uint32_t state[3] = {start, start, start};
    if (len == 0) {
        return widen(start);
    }
    size_t at = 0;
    for (; len - at > 12; at += 12) {
        for (size_t i = 0; i < 3; i++) {
            state[i] += load_u32((const uint8_t *)key + at + 4 * i);
        }
        jenkins_mix(state);
    }
    size_t front_len = min_size(len - at, 8);
    uint64_t front = load_last(key, at + front_len, front_len);
    state[0] += (uint32_t)front;
    state[1] += (uint32_t)(front >> 32);
    state[2] += (uint32_t)load_last(key, len, len - at - front_len);
    jenkins_finish(state);
    return widen(state[2]);
}

void rondo_hsieh_batch(const rondo_key *keys, size_t count, uint64_t *hashes) {
    hash_in_turn(rondo_hsieh, keys, count, hashes);
}

void rondo_murmur_batch(const rondo_key *keys, size_t count, uint64_t *hashes) {
    hash_in_turn(rondo_murmur, keys, count, hashes);
}

void rondo_jenkins_batch(const rondo_key *keys, size_t count, uint64_t *hashes) {
    hash_in_turn(rondo_jenkins, keys, count, hashes);
}
