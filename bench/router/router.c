/*
 * The router beside libmemcached. "Warm" keys have been seen since the last change of state. "After
 * a change" and "on a new ring" time keys that have not, so few that nearly each has a slot of its
 * own: the most that a key can cost.
 */
#include "base/random.h"
#include "base/support.h"
#include "subject.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

enum {
    COLD_KEYS = 4096
};

static bench_keys first_of(const bench_keys *keys, size_t count) {
    return (bench_keys){keys->keys, count, keys->bytes};
}

static void time_cold(const subject *s, const char *name, const bench_keys *keys) {
    bench_keys few = first_of(keys, COLD_KEYS);
    bench_case cases[] = {{run_assign_after_change, s, 0}, {run_assign_on_new_ring, s, 0}};
    bench_race(cases, COUNT_OF(cases), &few);
    bench_figure(cases[0].ns, "ns", "%s: first keys after a change of health", name);
    bench_figure(cases[1].ns, "ns", "%s: first keys on a new ring", name);
}

static void time_targets(const bench_keys *keys) {
    const scenario scenarios[] = {
        {.name = "96 healthy nodes"},
        {.name = "96 nodes, a tenth down", .down_percent = 10},
        {.name = "96 nodes, a tenth low on RAM", .low_percent = 10},
        {.name = "96 nodes, 3 zones", .zones = 3},
        {.name = "96 nodes, 3 zones, a tenth down or low",
         .zones = 3,
         .down_percent = 5,
         .low_percent = 5},
    };
    memcached_st *peer = bench_libmemcached(BENCH_NODES);
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        const char *name = scenarios[i].name;
        subject s = subject_new(&scenarios[i], RONDO_CACHE_AUTO);
        bench_case cases[] = {
            {bench_run_libmemcached, peer, 0}, {run_assign, &s, 0}, {run_batch, &s, 0}};
        bench_long_race(cases, COUNT_OF(cases), keys);
        bench_target(cases[0].ns / cases[1].ns, ">=", i == 0 ? 8 : 4, "x",
                     "router, %s, warm, against libmemcached", name);
        bench_figure(cases[1].ns, "ns", "%s: one key", name);
        bench_figure(cases[2].ns, "ns", "%s: batch", name);
        time_cold(&s, name, keys);
        rondo_router_free(s.router);
    }
    memcached_free(peer);
}

static void time_reports(const bench_keys *keys) {
    const size_t sizes[] = {BENCH_NODES, 10000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        subject calm = subject_new(&(scenario){.nodes = sizes[i]}, RONDO_CACHE_AUTO);
        subject failing = subject_new(&(scenario){.nodes = sizes[i]}, RONDO_CACHE_AUTO);
        bench_case cases[] = {{run_assign, &calm, 0},
                              {run_ram_reports, &calm, 0},
                              {run_failure_reports, &failing, 0}};
        bench_long_race(cases, COUNT_OF(cases), keys);
        bench_target(cases[1].ns / cases[0].ns, "<=", 1, "x",
                     "router, RAM report against a lookup, %zu nodes", sizes[i]);
        bench_target(cases[2].ns / cases[0].ns, "<=", 1, "x",
                     "router, failure report against a lookup, %zu nodes", sizes[i]);
        bench_keys few = first_of(keys, 256);
        bench_case change = {run_state_changes, &calm, 0};
        bench_race(&change, 1, &few);
        bench_figure(change.ns, "ns", "a change of health and the next lookup, %zu nodes",
                     sizes[i]);
        rondo_router_free(calm.router);
        rondo_router_free(failing.router);
    }
}

/* ---- Threads ---- */

typedef struct worker {
    subject subject;
    const bench_keys *keys;
    uint64_t sum;
} worker;

/* On copies, since `context` lies on the other thread's stack, beside what that one writes. */
static void *work(void *context) {
    worker own = *(worker *)context;
    bench_keys keys = *own.keys;
    for (size_t pass = 0; pass < 16; pass++) {
        own.sum += run_assign(&own.subject, &keys);
    }
    ((worker *)context)->sum = own.sum;
    return NULL;
}

static uint64_t run_one_thread(const void *context, const bench_keys *keys) {
    worker alone = {*(const subject *)context, keys, 0};
    work(&alone);
    return alone.sum;
}

/* Left to itself, the kernel may keep a short-lived thread on its parent's core. */
static pthread_t start_on_another_core(worker *w) {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    if (CPU_COUNT(&cores) > 1) {
        CPU_CLR((size_t)sched_getcpu(), &cores);
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
    pthread_t thread;
    if (pthread_create(&thread, &attributes, work, w) != 0) {
        abort();
    }
    pthread_attr_destroy(&attributes);
    return thread;
}

static uint64_t run_two_threads(const void *context, const bench_keys *keys) {
    worker second = {((const subject *)context)[1], keys, 0};
    pthread_t thread = start_on_another_core(&second);
    uint64_t sum = run_one_thread(context, keys);
    pthread_join(thread, NULL);
    return sum + second.sum;
}

static void time_threads(const bench_keys *keys) {
    const scenario scenarios[] = {
        {.name = "healthy"},
        {.name = "3 zones, a tenth down", .zones = 3, .down_percent = 10},
    };
    for (size_t i = 0; i < COUNT_OF(scenarios); i++) {
        subject pair[2] = {subject_new(&scenarios[i], RONDO_CACHE_AUTO)};
        rondo_error err;
        bench_require(rondo_router_share(pair[0].router, &pair[1].router, &err), &err);
        subject apart[2] = {pair[0], subject_new(&scenarios[i], RONDO_CACHE_AUTO)};
        bench_case cases[] = {
            {run_one_thread, pair, 0}, {run_two_threads, pair, 0}, {run_two_threads, apart, 0}};
        bench_long_race(cases, COUNT_OF(cases), keys);
        bench_target(2 * cases[0].ns / cases[1].ns, ">=", 1.8, "x",
                     "router, two threads against one, %s", scenarios[i].name);
        bench_figure(2 * cases[0].ns / cases[2].ns, "x",
                     "two threads that share no router against one, %s", scenarios[i].name);
        rondo_router_free(apart[1].router);
        rondo_router_free(pair[0].router);
        rondo_router_free(pair[1].router);
    }
}

/* ---- The cache ---- */

/* Zipf's law: of `users` keys, the n-th most frequent comes 1/n as often as the first. */
static bench_keys skewed_from(const bench_keys *keys, size_t users) {
    bench_keys skewed = bench_keys_new(keys->count / 4, 1, 1);
    uint64_t seed = 1;
    for (size_t i = 0; i < skewed.count; i++) {
        skewed.keys[i] = keys->keys[(size_t)pow((double)users, random_fraction(&seed))];
    }
    return skewed;
}

static void time_cache(const bench_keys *keys) {
    const char *const schemes[] = {"rondo", "nginx", "ketama", "riak"};
    const char *const kinds[] = {"4,000 skewed keys", "distinct keys"};
    bench_keys traffic[] = {skewed_from(keys, 4000), first_of(keys, keys->count / 4)};
    for (size_t i = 0; i < COUNT_OF(schemes) * COUNT_OF(traffic); i++) {
        const char *scheme = schemes[i / COUNT_OF(traffic)];
        const char *kind = kinds[i % COUNT_OF(traffic)];
        subject off = subject_new(&(scenario){.scheme = scheme}, 0);
        subject on = subject_new(&(scenario){.scheme = scheme}, 4096);
        subject usual = subject_new(&(scenario){.scheme = scheme}, RONDO_CACHE_AUTO);
        bench_case cases[] = {{run_assign, &off, 0}, {run_assign, &on, 0}, {run_assign, &usual, 0}};
        bench_race(cases, COUNT_OF(cases), &traffic[i % COUNT_OF(traffic)]);
        bench_figure(cases[0].ns, "ns", "%s, %s: cache off", scheme, kind);
        bench_figure(cases[1].ns, "ns", "%s, %s: cache on", scheme, kind);
        bench_figure(cases[2].ns, "ns", "%s, %s: by default", scheme, kind);
        rondo_router_free(off.router);
        rondo_router_free(on.router);
        rondo_router_free(usual.router);
    }
    bench_keys_free(&traffic[0]);
}

/* ---- Inputs far from the targets' ---- */

static const scenario wide_scenarios[] = {
    {.name = "1 node", .nodes = 1},
    {.name = "3 nodes, one down", .nodes = 3, .down_percent = 33},
    {.name = "96 nodes, a zone each", .zones = BENCH_NODES},
    {.name = "96 nodes, 9 in 10 down", .down_percent = 90},
    {.name = "weights a million to one, 4 zones", .lopsided = true, .zones = 4},
    {.name = "1,000 nodes, 3 zones", .nodes = 1000, .zones = 3},
    {.name = "10,000 nodes, a tenth down", .nodes = 10000, .down_percent = 10},
    {.name = "10,000 nodes, 3 zones", .nodes = 10000, .zones = 3},
    {.name = "10,000 nodes, two alone in their zones", .nodes = 10000, .lone_nodes = 2},
    {.name = "10,000 nodes, 9 in 10 down", .nodes = 10000, .down_percent = 90},
    {.name = "10 replicas", .request.replicas = 10},
    {.name = "96 replicas, 3 zones", .zones = 3, .request.replicas = BENCH_NODES},
    {.name = "pinned", .request.pin = "10.0.0.7:11211"},
    {.name = "10,000 nodes, pinned to one that has left", .nodes = 10000, .request.pin = "gone"},
    {.name = "own minimum, a tenth low",
     .low_percent = 10,
     .request = {.own_minimum = true, .min_free_ram_mb = MIN_FREE_RAM_MB}},
    {.name = "ketama, a tenth down", .scheme = "ketama", .down_percent = 10},
    {.name = "ketama, 3 zones", .scheme = "ketama", .zones = 3},
    {.name = "ketama, 10,000 nodes, 99 in 100 down",
     .scheme = "ketama",
     .nodes = 10000,
     .down_percent = 99},
    {.name = "ketama, 10,000 nodes, two alone in their zones",
     .scheme = "ketama",
     .nodes = 10000,
     .lone_nodes = 2},
    {.name = "riak, a tenth down", .scheme = "riak", .down_percent = 10},
};

static void time_wide(const bench_keys *keys) {
    for (const scenario *setting = wide_scenarios;
         setting < wide_scenarios + COUNT_OF(wide_scenarios); setting++) {
        bool plain = setting->scheme == NULL && setting->request.replicas == 0 &&
                     setting->request.pin == NULL && !setting->request.own_minimum;
        bench_keys some = first_of(keys, plain ? keys->count / 4 : COLD_KEYS);
        subject s = subject_new(setting, 0);
        bench_case cases[] = {{run_assign, &s, 0}, {run_batch, &s, 0}};
        bench_race(cases, COUNT_OF(cases), &some);
        bench_figure(cases[0].ns, "ns", "%s: one key", setting->name);
        bench_figure(cases[1].ns, "ns", "%s: batch", setting->name);
        if (plain) {
            time_cold(&s, setting->name, keys);
        }
        rondo_router_free(s.router);
    }
}

static void time_load_and_long_keys(const bench_keys *keys) {
    subject bounded = subject_new(&(scenario){.load_factor = 1.25}, RONDO_CACHE_AUTO);
    bench_case cases[] = {{run_assign, &bounded, 0}, {run_assign_with_leases, &bounded, 0}};
    bench_keys some = first_of(keys, keys->count / 4);
    bench_race(cases, COUNT_OF(cases), &some);
    bench_figure(cases[0].ns, "ns", "bounded load, idle");
    bench_figure(cases[1].ns, "ns", "bounded load, one key as 30%%, with leases");
    rondo_router_free(bounded.router);

    subject plain = subject_new(&(scenario){0}, RONDO_CACHE_AUTO);
    bench_keys mixed = bench_keys_new(COLD_KEYS, 1, 1000);
    bench_case sides[] = {{run_assign, &plain, 0},
                          {bench_run_owner, rondo_router_ring(plain.router), 0}};
    bench_race(sides, COUNT_OF(sides), &mixed);
    bench_figure(sides[0].ns / sides[1].ns, "x",
                 "keys of 1 to 1,000 bytes, time against the ring's owner alone");
    bench_keys_free(&mixed);
    rondo_router_free(plain.router);
}

/* With an argument, only the part of that name runs. */
int main(int argc, char **argv) {
    const struct {
        const char *name;
        void (*time)(const bench_keys *keys);
    } parts[] = {
        {"targets", time_targets}, {"reports", time_reports}, {"threads", time_threads},
        {"cache", time_cache},     {"wide", time_wide},       {"load", time_load_and_long_keys},
    };
    bench_keys keys = bench_keys_new(BENCH_KEYS, 20, 32);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (argc < 2 || strcmp(argv[1], parts[i].name) == 0) {
            parts[i].time(&keys);
        }
    }
    bench_keys_free(&keys);
    return 0;
}
