/* The two libmemcached schemes against the library itself, on seeded random lists. */
#include "support/check.h"

#include <libmemcached/memcached.h>

enum {
    LISTS = 90,
    MOST_SERVERS = 100, /* the library aborts past this */
    KEYS = 1500,
    LONGEST_KEY = 250
};

static const struct {
    const char *name;
    memcached_hash_t code;
} hashes[] = {
    {"md5", MEMCACHED_HASH_MD5},           {"one_at_a_time", MEMCACHED_HASH_DEFAULT},
    {"crc32", MEMCACHED_HASH_CRC},         {"fnv1_64", MEMCACHED_HASH_FNV1_64},
    {"fnv1a_64", MEMCACHED_HASH_FNV1A_64}, {"fnv1_32", MEMCACHED_HASH_FNV1_32},
    {"fnv1a_32", MEMCACHED_HASH_FNV1A_32}, {"murmur", MEMCACHED_HASH_MURMUR},
    {"jenkins", MEMCACHED_HASH_JENKINS},
};

/* The same server, as the library takes it and as a list has it. */
typedef struct server {
    char host[64];
    in_port_t port;
    char address[80];
} server;

static server random_server(uint64_t *seed, size_t number) {
    static const char *const hosts[] = {"10.%u.0.%zu", "Cache-%u-%zu.example", "2001:db8:%x::%zx",
                                        "/run/cache-%u-%zu.sock"};
    static const in_port_t ports[] = {11211, 11211, 11212, 1121, 65535};
    uint32_t kind = random_below(seed, COUNT_OF(hosts));
    server made = {.port = ports[random_below(seed, COUNT_OF(ports))]};
    snprintf(made.host, sizeof made.host, hosts[kind], random_below(seed, 256), number);
    made.port = made.host[0] == '/' ? 0 : made.port;
    bool is_ipv6 = strchr(made.host, ':') != NULL;
    int len = snprintf(made.address, sizeof made.address, is_ipv6 ? "[%s]" : "%s", made.host);
    if (made.port != 0 && (made.port != 11211 || random_below(seed, 2) == 0)) {
        snprintf(made.address + len, sizeof made.address - (size_t)len, ":%u", made.port);
    }
    return made;
}

static void add_servers(uint64_t *seed, uint32_t heaviest, memcached_st *peer, rondo_draft *draft) {
    memcached_server_list_st list = NULL;
    for (size_t i = 0, count = 1 + random_below(seed, MOST_SERVERS); i < count; i++) {
        server next = random_server(seed, i);
        uint32_t weight = 1 + random_below(seed, heaviest);
        memcached_return_t outcome;
        list =
            memcached_server_list_append_with_weight(list, next.host, next.port, weight, &outcome);
        rondo_node node = {.address = next.address, .weight = weight};
        assert_ok(rondo_draft_add(draft, &node, &error));
    }
    assert_int_equal(memcached_server_push(peer, list), MEMCACHED_SUCCESS);
    memcached_server_list_free(list);
}

/* Frees both sides. */
static void compare(uint64_t *seed, memcached_st *peer, rondo_draft *draft) {
    static char bytes[KEYS + LONGEST_KEY];
    rondo_key keys[KEYS];
    rondo_index owners[KEYS];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (char)random_next(seed);
    }
    for (size_t i = 0; i < KEYS; i++) {
        keys[i] = (rondo_key){bytes + i, random_below(seed, i % 4 == 0 ? LONGEST_KEY + 1 : 40)};
    }
    FOR_EACH_KERNEL {
        rondo_ring *ring;
        assert_ok(rondo_ring_build(draft, &ring, &error));
        rondo_ring_order_batch(ring, keys, KEYS, 1, owners);
        for (size_t i = 0; i < KEYS; i++) {
            uint32_t theirs = memcached_generate_hash(peer, keys[i].bytes, keys[i].len);
            assert_int_equal(owners[i], theirs);
            assert_int_equal(rondo_ring_owner(ring, keys[i].bytes, keys[i].len), theirs);
        }
        rondo_ring_release(ring);
    }
    rondo_draft_free(draft);
    memcached_free(peer);
}

static void set(memcached_st *peer, memcached_behavior_t behavior, uint64_t value) {
    assert_int_equal(memcached_behavior_set(peer, behavior, value), MEMCACHED_SUCCESS);
}

static rondo_draft *draft_with(const char *scheme, const char *key_hash) {
    rondo_draft *draft;
    assert_ok(rondo_draft_new(scheme, &draft, &error));
    assert_ok(rondo_draft_set_option(draft, "key-hash", key_hash, &error));
    return draft;
}

TEST(weighted_ketama_agrees) {
    static const uint32_t heaviest[] = {1, 3, 10, 1000, UINT32_MAX};
    for (uint64_t list = 0; list < LISTS; list++) {
        uint64_t seed = list;
        size_t hash = list % COUNT_OF(hashes);
        memcached_st *peer = memcached_create(NULL);
        set(peer, MEMCACHED_BEHAVIOR_KETAMA_WEIGHTED, 1);
        set(peer, MEMCACHED_BEHAVIOR_HASH, hashes[hash].code);
        rondo_draft *draft = draft_with("libmemcached", hashes[hash].name);
        add_servers(&seed, heaviest[list % COUNT_OF(heaviest)], peer, draft);
        compare(&seed, peer, draft);
    }
}

/* A hash that is set before the servers are added makes their points too. */
TEST(plain_ketama_agrees_with_the_hash_set_first_or_last) {
    for (uint64_t list = 0; list < LISTS; list++) {
        uint64_t seed = LISTS + list;
        size_t hash = list % COUNT_OF(hashes);
        memcached_st *peer = memcached_create(NULL);
        set(peer, MEMCACHED_BEHAVIOR_KETAMA, 1);
        rondo_draft *draft = draft_with("libmemcached-consistent", hashes[hash].name);
        if (list % 2 == 0) {
            set(peer, MEMCACHED_BEHAVIOR_HASH, hashes[hash].code);
            assert_ok(rondo_draft_set_option(draft, "point-hash", hashes[hash].name, &error));
        }
        add_servers(&seed, 1, peer, draft);
        set(peer, MEMCACHED_BEHAVIOR_HASH, hashes[hash].code);
        compare(&seed, peer, draft);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weighted_ketama_agrees),
        cmocka_unit_test(plain_ketama_agrees_with_the_hash_set_first_or_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
