/*
 * What the benchmarks share. They print rows of tab-separated fields, which scripts/bench gathers:
 *   figure  MEASURE  VALUE  UNIT
 *   target  MEASURE  VALUE  >= or <=  BOUND  UNIT
 */
#ifndef RONDO_BENCH_HARNESS_H
#define RONDO_BENCH_HARNESS_H

#include <rondo/ring.h>

#include <libmemcached/memcached.h>

enum {
    BENCH_KEYS = 1 << 18,
    BENCH_NODES = 96
};

typedef struct bench_keys {
    rondo_key *keys;
    size_t count;
    char *bytes;
} bench_keys;

/* `count` keys of mixed lengths, distinct from 6 bytes up. */
bench_keys bench_keys_new(size_t count, size_t min_len, size_t max_len);
void bench_keys_free(bench_keys *keys);

/* `nodes` servers of weight 1, dealt into `zones` zones if that is not 0. */
rondo_draft *bench_draft(const char *scheme, size_t nodes, size_t zones);
rondo_ring *bench_build(const rondo_draft *draft);
rondo_ring *bench_ring(const char *scheme, size_t nodes);

/* libmemcached's weighted ketama over the same servers. It never connects. */
memcached_st *bench_libmemcached(size_t nodes);

/* One side of a comparison. `run` returns a sum of its answers, so that none is optimised away. */
typedef struct bench_case {
    uint64_t (*run)(const void *subject, const bench_keys *keys);
    const void *subject;
    double ns; /* set by bench_race(): per key, or per run when there are no keys */
} bench_case;

/* Time the cases in turn, round after round, and keep each one's best. `keys` may be NULL. */
void bench_race(bench_case *cases, size_t count, const bench_keys *keys);

/* The same for some seconds, to outlast a busy spell of the machine. */
void bench_long_race(bench_case *cases, size_t count, const bench_keys *keys);

/* Ready-made cases: a memcached_st, and a rondo_ring one key or one batch at a time. */
uint64_t bench_run_libmemcached(const void *subject, const bench_keys *keys);
uint64_t bench_run_owner(const void *subject, const bench_keys *keys);
uint64_t bench_run_owner_batch(const void *subject, const bench_keys *keys);

/* And without keys: build a rondo_draft, or libmemcached's ring of BENCH_NODES. */
uint64_t bench_run_build(const void *draft, const bench_keys *keys);
uint64_t bench_run_libmemcached_build(const void *subject, const bench_keys *keys);

double bench_seconds(void);

/* Stop the benchmark unless `status` is RONDO_OK. */
void bench_require(rondo_status status, const rondo_error *err);

void bench_figure(double value, const char *unit, const char *measure, ...) RONDO_PRINTF(3);
void bench_target(double value, const char *relation, double bound, const char *unit,
                  const char *measure, ...) RONDO_PRINTF(5);

#endif
