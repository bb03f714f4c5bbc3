/* From stems to labels, and from labels to points. */
#include "base/support.h"
#include "hash/crc32.h"
#include "hash/md5.h"
#include "ring/continuum/continuum.h"

#include <stdlib.h>
#include <string.h>

enum {
    BATCH = 192,
    NUMBER_BYTES = sizeof "4294967295" - 1,
    LONGEST_LABEL = sizeof(continuum_stem) + RONDO_MAX_NAME_BYTES + NUMBER_BYTES
};

/* Labels waiting to be hashed together, from as many nodes as it takes to fill the lanes. */
typedef struct label_batch {
    const continuum_rules *rules;
    continuum_point *next_point;
    size_t count, bytes_used;
    rondo_key labels[BATCH];
    rondo_index nodes[BATCH];
    char bytes[BATCH * LONGEST_LABEL];
} label_batch;

static void hash_to_four_points(label_batch *batch) {
    bool big_endian = batch->rules->point_hash == RONDO_HASH_MD5_BE;
    continuum_point *point = batch->next_point;
    md5_digest digests[BATCH];
    rondo_md5_digest_batch(batch->labels, batch->count, digests);
    for (size_t i = 0; i < batch->count; i++) {
        for (size_t j = 0; j < 4; j++) {
            uint32_t word = digests[i].words[j];
            *point++ =
                (continuum_point){big_endian ? __builtin_bswap32(word) : word, 0, batch->nodes[i]};
        }
    }
}

static void hash_to_one_point(label_batch *batch) {
    uint64_t hashes[BATCH];
    rondo_hash_batch(batch->rules->point_hash, batch->labels, batch->count, hashes);
    for (size_t i = 0; i < batch->count; i++) {
        uint64_t hash = hashes[i];
        batch->next_point[i] =
            (continuum_point){(uint32_t)(hash >> 32), (uint32_t)hash, batch->nodes[i]};
    }
}

static void flush(label_batch *batch) {
    if (batch->rules->points_per_label == 4) {
        hash_to_four_points(batch);
    } else {
        hash_to_one_point(batch);
    }
    batch->next_point += batch->count * batch->rules->points_per_label;
    batch->count = batch->bytes_used = 0;
}

static size_t write_number(char *to, uint32_t number) {
    size_t len = 1;
    for (uint32_t rest = number; rest >= 10; rest /= 10) {
        len++;
    }
    for (size_t i = len; i-- > 0; number /= 10) {
        to[i] = (char)('0' + number % 10);
    }
    return len;
}

static void add_numbered_labels(label_batch *batch, const continuum_member *member) {
    const continuum_rules *rules = batch->rules;
    char prefix[LONGEST_LABEL];
    size_t prefix_len = member->stem.len;
    memcpy(prefix, member->stem.bytes, prefix_len);
    for (const char *next = rules->separator; *next != '\0'; next++) {
        prefix[prefix_len++] = *next;
    }
    for (uint32_t i = 0; i < member->labels; i++) {
        char *label = batch->bytes + batch->bytes_used;
        memcpy(label, prefix, prefix_len);
        size_t len = prefix_len + write_number(label + prefix_len, rules->first_number + i);
        batch->bytes_used += len;
        batch->labels[batch->count] = (rondo_key){label, len};
        batch->nodes[batch->count] = member->node;
        if (++batch->count == BATCH) {
            flush(batch);
        }
    }
}

static void make_chained_points(const continuum_member *members, size_t count,
                                continuum_point *points) {
    for (const continuum_member *member = members; member < members + count; member++) {
        uint32_t stem_crc =
            (uint32_t)(rondo_hash(RONDO_HASH_CRC32A, member->stem.bytes, member->stem.len) >> 32);
        uint32_t position = 0;
        for (uint32_t i = 0; i < member->labels; i++) {
            position = rondo_crc32_append_word(stem_crc, position);
            *points++ = (continuum_point){position, 0, member->node};
        }
    }
}

bool rondo_continuum_make_points(const continuum_rules *rules, const continuum_member *members,
                                 size_t count, continuum_point *points) {
    if (rules->separator == NULL) {
        make_chained_points(members, count, points);
        return true;
    }
    label_batch *batch = malloc(sizeof *batch);
    if (batch == NULL) {
        return false;
    }
    batch->rules = rules;
    batch->next_point = points;
    batch->count = batch->bytes_used = 0;
    for (size_t i = 0; i < count; i++) {
        add_numbered_labels(batch, &members[i]);
    }
    flush(batch);
    free(batch);
    return true;
}
