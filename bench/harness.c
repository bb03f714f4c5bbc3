#include "harness.h"

#include "base/random.h"
#include "base/support.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    LEAST_ROUNDS = 7,
    MOST_ROUNDS = 500,
    BATCH = 1024
};

static void *allocate(size_t size) {
    void *memory = malloc(size);
    if (memory == NULL) {
        perror("bench");
        exit(1);
    }
    return memory;
}

bench_keys bench_keys_new(size_t count, size_t min_len, size_t max_len) {
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    bench_keys made = {allocate(count * sizeof(rondo_key)), count, allocate(count * max_len + 1)};
    uint64_t seed = 1;
    char *at = made.bytes;
    for (size_t i = 0; i < count; i++) {
        size_t len = min_len + random_below(&seed, (uint32_t)(max_len - min_len + 1));
        for (size_t j = 0; j < len; j++) {
            at[j] = letters[j < 6 ? (i >> (6 * j)) & 63 : random_below(&seed, 64)];
        }
        made.keys[i] = (rondo_key){at, len};
        at += len;
    }
    return made;
}

void bench_keys_free(bench_keys *keys) {
    free(keys->keys);
    free(keys->bytes);
}

void bench_require(rondo_status status, const rondo_error *err) {
    if (status != RONDO_OK) {
        fprintf(stderr, "bench: %s\n", err->message);
        exit(1);
    }
}

static void host_of(size_t node, char host[32]) {
    snprintf(host, 32, "10.0.%zu.%zu", node / 250, node % 250 + 1);
}

rondo_draft *bench_draft(const char *scheme, size_t nodes, size_t zones) {
    rondo_error err;
    rondo_draft *draft;
    bench_require(rondo_draft_new(scheme, &draft, &err), &err);
    for (size_t i = 0; i < nodes; i++) {
        char host[32];
        char address[48];
        char zone[32];
        host_of(i, host);
        snprintf(address, sizeof address, "%s:11211", host);
        snprintf(zone, sizeof zone, "zone-%zu", zones == 0 ? 0 : i % zones);
        rondo_node node = {.address = address, .weight = 1, .zone = zones == 0 ? NULL : zone};
        bench_require(rondo_draft_add(draft, &node, &err), &err);
    }
    return draft;
}

rondo_ring *bench_build(const rondo_draft *draft) {
    rondo_error err;
    rondo_ring *ring;
    bench_require(rondo_ring_build(draft, &ring, &err), &err);
    return ring;
}

rondo_ring *bench_ring(const char *scheme, size_t nodes) {
    rondo_draft *draft = bench_draft(scheme, nodes, 0);
    rondo_ring *ring = bench_build(draft);
    rondo_draft_free(draft);
    return ring;
}

memcached_st *bench_libmemcached(size_t nodes) {
    memcached_st *peer = memcached_create(NULL);
    memcached_behavior_set(peer, MEMCACHED_BEHAVIOR_KETAMA_WEIGHTED, 1);
    /* Pushed as one list, so that the continuum is built once and not per server. */
    memcached_server_list_st servers = NULL;
    for (size_t i = 0; i < nodes; i++) {
        char host[32];
        memcached_return_t outcome;
        host_of(i, host);
        servers = memcached_server_list_append_with_weight(servers, host, 11211, 1, &outcome);
    }
    if (memcached_server_push(peer, servers) != MEMCACHED_SUCCESS) {
        fprintf(stderr, "bench: libmemcached refused the servers\n");
        exit(1);
    }
    memcached_server_list_free(servers);
    return peer;
}

double bench_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void race_for(double seconds, bench_case *cases, size_t count, const bench_keys *keys) {
    static volatile uint64_t sink;
    double deadline = bench_seconds() + seconds;
    for (int round = 0; round < MOST_ROUNDS && (round < LEAST_ROUNDS || bench_seconds() < deadline);
         round++) {
        for (size_t i = 0; i < count; i++) {
            double start = bench_seconds();
            sink = sink + cases[i].run(cases[i].subject, keys);
            double ns = (bench_seconds() - start) * 1e9 / (keys ? (double)keys->count : 1);
            cases[i].ns = round == 0 || ns < cases[i].ns ? ns : cases[i].ns;
        }
    }
}

void bench_race(bench_case *cases, size_t count, const bench_keys *keys) {
    race_for(0.1 * (double)count, cases, count, keys);
}

void bench_long_race(bench_case *cases, size_t count, const bench_keys *keys) {
    race_for(5, cases, count, keys);
}

uint64_t bench_run_libmemcached(const void *subject, const bench_keys *keys) {
    uint64_t sum = 0;
    for (const rondo_key *key = keys->keys, *end = key + keys->count; key < end; key++) {
        sum += memcached_generate_hash(subject, key->bytes, key->len);
    }
    return sum;
}

uint64_t bench_run_owner(const void *subject, const bench_keys *keys) {
    uint64_t sum = 0;
    for (const rondo_key *key = keys->keys, *end = key + keys->count; key < end; key++) {
        sum += rondo_ring_owner(subject, key->bytes, key->len);
    }
    return sum;
}

uint64_t bench_run_owner_batch(const void *subject, const bench_keys *keys) {
    uint64_t sum = 0;
    for (size_t done = 0; done < keys->count; done += BATCH) {
        rondo_index owners[BATCH];
        rondo_ring_order_batch(subject, &keys->keys[done], min_size(keys->count - done, BATCH), 1,
                               owners);
        sum += owners[0];
    }
    return sum;
}

uint64_t bench_run_build(const void *draft, const bench_keys *keys) {
    (void)keys;
    rondo_ring *ring = bench_build(draft);
    uint64_t bytes = rondo_ring_bytes(ring);
    rondo_ring_release(ring);
    return bytes;
}

uint64_t bench_run_libmemcached_build(const void *subject, const bench_keys *keys) {
    (void)subject, (void)keys;
    memcached_st *peer = bench_libmemcached(BENCH_NODES);
    uint64_t servers = memcached_server_count(peer);
    memcached_free(peer);
    return servers;
}

void bench_figure(double value, const char *unit, const char *measure, ...) {
    va_list args;
    va_start(args, measure);
    printf("figure\t");
    vprintf(measure, args);
    printf("\t%.6g\t%s\n", value, unit);
    va_end(args);
    fflush(stdout);
}

void bench_target(double value, const char *relation, double bound, const char *unit,
                  const char *measure, ...) {
    va_list args;
    va_start(args, measure);
    printf("target\t");
    vprintf(measure, args);
    printf("\t%.6g\t%s\t%.6g\t%s\n", value, relation, bound, unit);
    va_end(args);
    fflush(stdout);
}
