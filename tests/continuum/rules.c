/* What the recorded answers leave out: whole orders, stems, odd weights and limits. */
#include "support/check.h"

#include <openssl/evp.h>

enum {
    NODES = 70,
    POINTS_EACH = 160,
    POINTS = NODES * POINTS_EACH
};

static rondo_status try_list(const char *scheme, const char *list) {
    rondo_ring *ring;
    rondo_status status = rondo_ring_from_list(scheme, list, &ring, &error);
    rondo_ring_release(ring);
    return status;
}

/* `options` are names and values in turn, up to a NULL. */
static rondo_status build_erlang(const char *list, const char *const *options, rondo_ring **ring) {
    rondo_draft *draft;
    assert_ok(rondo_draft_new("erlang-ketama", &draft, &error));
    assert_ok(rondo_draft_read_list(draft, list, strlen(list), NULL, &error));
    for (; *options != NULL; options += 2) {
        assert_ok(rondo_draft_set_option(draft, options[0], options[1], &error));
    }
    rondo_status status = rondo_ring_build(draft, ring, &error);
    rondo_draft_free(draft);
    return status;
}

/* ---- Orders, against a plain walk over points made here ---- */

typedef struct point {
    uint64_t position;
    rondo_index node;
} point;

static int by_position(const void *a, const void *b) {
    uint64_t left = ((const point *)a)->position;
    uint64_t right = ((const point *)b)->position;
    return (left > right) - (left < right);
}

static void make_points(point *points, const char *label_format, const EVP_MD *hash, int bytes) {
    for (size_t i = 0; i < POINTS; i++) {
        char label[40];
        uint8_t digest[EVP_MAX_MD_SIZE];
        int len = snprintf(label, sizeof label, label_format, i / POINTS_EACH, i % POINTS_EACH);
        assert_true(EVP_Digest(label, (size_t)len, digest, NULL, hash, NULL));
        points[i] = (point){0, (rondo_index)(i / POINTS_EACH)};
        for (int j = 0; j < bytes; j++) {
            points[i].position |= (uint64_t)digest[j] << (56 - 8 * j);
        }
    }
    qsort(points, POINTS, sizeof *points, by_position);
}

static void check_walk(const rondo_ring *ring, uint64_t hash, const point *points, size_t at,
                       size_t step) {
    rondo_index wanted[NODES];
    bool seen[NODES] = {false};
    for (size_t len = 0; len < NODES; at += step) {
        rondo_index node = points[at % POINTS].node;
        wanted[len] = node;
        len += !seen[node];
        seen[node] = true;
    }
    static const size_t depths[] = {1, 2, 4, 5, NODES, NODES + 1};
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        rondo_index order[NODES + 1];
        size_t len = min_size(depths[i], NODES);
        assert_int_equal(rondo_ring_order_hashed(ring, hash, depths[i], order), len);
        assert_memory_equal(order, wanted, len * sizeof *order);
    }
}

static rondo_ring *numbered_ring(const char *scheme, size_t nodes) {
    char *list = malloc(nodes * 16);
    assert_non_null(list);
    for (size_t i = 0, len = 0; i < nodes; i++) {
        len += (size_t)sprintf(list + len, "n%zu:1\n", i);
    }
    rondo_ring *ring = ring_of(scheme, list);
    free(list);
    return ring;
}

TEST(an_order_walks_forwards_from_the_next_point) {
    static point points[POINTS];
    make_points(points, "n%zu:1-%zu", EVP_md5(), 8);
    rondo_ring *ring = numbered_ring("uhashring", NODES);
    for (size_t i = 0; i < POINTS; i++) {
        check_walk(ring, points[i].position - 1, points, i, 1);
        check_walk(ring, points[i].position, points, i + 1, 1);
    }
    check_walk(ring, 0, points, 0, 1);
    check_walk(ring, UINT64_MAX, points, 0, 1);
    rondo_ring_release(ring);
}

TEST(dalli_walks_backwards) {
    static point points[POINTS];
    make_points(points, "n%zu:1:%zu", EVP_sha1(), 4);
    rondo_ring *ring = numbered_ring("dalli", NODES);
    for (size_t i = 0; i < POINTS; i++) {
        check_walk(ring, points[i].position, points, i, POINTS - 1);
        check_walk(ring, points[i].position - (1ULL << 32), points, i + POINTS - 1, POINTS - 1);
    }
    check_walk(ring, 0, points, POINTS - 1, POINTS - 1);
    check_walk(ring, UINT64_MAX, points, POINTS - 1, POINTS - 1);
    rondo_ring_release(ring);
}

TEST(a_large_table_answers_alike_in_batches) {
    static uint64_t hashes[1000];
    static rondo_index orders[COUNT_OF(hashes)][3];
    rondo_ring *ring = numbered_ring("ketama", 1000);
    for (size_t i = 0; i < COUNT_OF(hashes); i++) {
        hashes[i] = rondo_ring_hash(ring, &i, sizeof i);
    }
    assert_int_equal(rondo_ring_order_hashed_batch(ring, hashes, COUNT_OF(hashes), 3, *orders), 3);
    for (size_t i = 0; i < COUNT_OF(hashes); i++) {
        rondo_index order[3];
        rondo_ring_order_hashed(ring, hashes[i], 3, order);
        assert_memory_equal(order, orders[i], sizeof order);
        assert_int_equal(rondo_ring_owner(ring, &i, sizeof i), order[0]);
    }
    rondo_ring_release(ring);
}

/* ---- Stems ---- */

static bool place_alike(const char *scheme, const char *list, const char *other_list) {
    rondo_ring *ring = ring_of(scheme, list);
    rondo_ring *other = ring_of(scheme, other_list);
    bool alike = true;
    for (uint32_t key = 0; key < 1000; key++) {
        alike &=
            rondo_ring_owner(ring, &key, sizeof key) == rondo_ring_owner(other, &key, sizeof key);
    }
    rondo_ring_release(ring);
    rondo_ring_release(other);
    return alike;
}

TEST(a_name_moves_keys_only_where_the_client_has_names) {
    static const char *const named[] = {"twemproxy", "spymemcached", "uhashring",
                                        "uhashring-ketama", "erlang-ketama"};
    static const char *const unnamed[] = {"ketama", "libmemcached",  "libmemcached-consistent",
                                          "nginx",  "node-hashring", "dalli"};
    const char *plain = "10.0.0.1:1 1\n10.0.0.2:1 1";
    const char *renamed = "10.0.0.1:1 1 a\n10.0.0.2:1 1 b";
    for (size_t i = 0; i < COUNT_OF(named); i++) {
        assert_false(place_alike(named[i], plain, renamed));
        assert_true(place_alike(named[i], renamed, "x 1 a\n[::1]:2 1 b"));
    }
    for (size_t i = 0; i < COUNT_OF(unnamed); i++) {
        assert_true(place_alike(unnamed[i], plain, renamed));
    }
}

TEST(equal_stems_are_refused) {
    assert_fails(try_list("libmemcached", "a:11211\nb\na"), RONDO_ERR_EXISTS,
                 "nodes 'a:11211' and 'a' alike");
    assert_fails(try_list("dalli", "a\na:11211"), RONDO_ERR_EXISTS, "alike");
    assert_fails(try_list("twemproxy", "a:11211\nb:1 1 a"), RONDO_ERR_EXISTS, "alike");
    assert_fails(try_list("ketama", "a:1 1 x\na:1 1 y"), RONDO_ERR_EXISTS, "'x' and 'y'");
    assert_ok(try_list("nginx", "a\na:80"));
}

TEST(an_address_that_the_client_cannot_take_is_refused) {
    assert_fails(try_list("twemproxy", "a"), RONDO_ERR_UNSUPPORTED, "needs a port");
    assert_fails(try_list("spymemcached", "10.0.0.1"), RONDO_ERR_UNSUPPORTED, "needs a port");
    assert_fails(try_list("spymemcached", "a:1"), RONDO_ERR_UNSUPPORTED, "as its name");
    assert_fails(try_list("spymemcached", "[::1]:1"), RONDO_ERR_UNSUPPORTED, "as its name");
    assert_fails(try_list("nginx", "http://a:1"), RONDO_ERR_UNSUPPORTED, "URL");
    assert_fails(try_list("dalli", "a:011"), RONDO_ERR_UNSUPPORTED, "leading zero");
}

static void check_owners(const char *scheme, const char *list, const char *owners) {
    rondo_ring *ring = ring_of(scheme, list);
    for (size_t i = 0; owners[i] != '\0'; i++) {
        char key[32];
        size_t len = (size_t)snprintf(key, sizeof key, "key:%zu", i);
        assert_int_equal(rondo_ring_owner(ring, key, len), owners[i] - '0');
    }
    rondo_ring_release(ring);
}

/* The answers of spymemcached 2.12.3 and of npm's hashring 3.2.0, for the keys key:0 and on. */
TEST(odd_addresses_and_weights_place_keys_as_recorded) {
    check_owners(
        "spymemcached", "10.0.0.1:11211 2,10.0.0.2:11211 0,10.0.0.3:11212 3,10.0.0.4:11211 1",
        "22003220320332000230000222222022230300322020022202000200300222302223302222232202");
    check_owners(
        "node-hashring", "cache-a 1.5,[2001:db8::2]:11211 0.25,/run/c.sock 1,Cache-D:11211 2.75",
        "33333333300033303022303033302000333303333303330003223032202033333220210323022223");
}

/* ---- Weights and limits ---- */

TEST(a_weight_that_the_client_would_misread_is_refused) {
    static const char *const without_zero[] = {
        "ketama", "libmemcached", "libmemcached-consistent", "twemproxy", "nginx", "node-hashring"};
    static const char *const without_fractions[] = {"ketama",           "libmemcached", "twemproxy",
                                                    "spymemcached",     "nginx",        "uhashring",
                                                    "uhashring-ketama", "dalli"};
    for (size_t i = 0; i < COUNT_OF(without_zero); i++) {
        assert_fails(try_list(without_zero[i], "a:1\nb:1 0"), RONDO_ERR_UNSUPPORTED, "weight 0");
    }
    for (size_t i = 0; i < COUNT_OF(without_fractions); i++) {
        assert_fails(try_list(without_fractions[i], "10.0.0.1:1 1.5"), RONDO_ERR_UNSUPPORTED,
                     "fractional");
    }
    assert_fails(try_list("libmemcached-consistent", "a 2"), RONDO_ERR_UNSUPPORTED,
                 "only weight 1");
    assert_fails(try_list("libmemcached", "a 4294967296"), RONDO_ERR_UNSUPPORTED, "4294967295");
    assert_fails(try_list("dalli", "a 1e100"), RONDO_ERR_UNSUPPORTED, "limit");
    assert_fails(try_list("spymemcached", "10.0.0.1:1 2e9\n10.0.0.2:1 2e9"), RONDO_ERR_LIMIT,
                 "add up to 4000000000");
    rondo_ring *ring;
    assert_fails(build_erlang("a 1.5", (const char *[]){"explicit-copies", "true", NULL}, &ring),
                 RONDO_ERR_UNSUPPORTED, "fractional");
}

TEST(a_node_without_points_is_in_no_order_and_is_warned_of) {
    rondo_ring *ring = ring_of("ketama", "a 1000000\nb 1\nc 1000000");
    rondo_index order[3];
    assert_int_equal(rondo_ring_order(ring, "k", 1, 3, order), 2);
    assert_int_equal(order[0] + order[1], 2);
    assert_int_equal(rondo_ring_points(ring, 1), 0);
    assert_non_null(strstr(rondo_ring_warning(ring, 0), "'b' gets no keys"));
    rondo_ring_release(ring);
}

TEST(erlang_ketama_can_leave_every_node_without_points) {
    rondo_ring *ring = numbered_ring("erlang-ketama", 41);
    const rondo_node *owner;
    assert_fails(rondo_ring_lookup(ring, "k", 1, &owner, &error), RONDO_ERR_EMPTY, "--copies");
    assert_int_equal(rondo_ring_arc_count(ring), 0);
    rondo_ring_release(ring);
}

TEST(erlang_ketama_settles_a_collision_whatever_the_order) {
    const char *lists[] = {"10.2.0.23:11211 5\n10.2.0.43:11211 5",
                           "10.2.0.43:11211 5\n10.2.0.23:11211 5"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        rondo_ring *ring;
        assert_ok(build_erlang(lists[i], (const char *[]){"explicit-copies", "true", NULL}, &ring));
        rondo_index owner;
        rondo_ring_order_hashed(ring, 340324436ULL << 32, 1, &owner);
        assert_int_equal(owner, i);
        assert_int_equal(rondo_ring_points(ring, i), 20);
        assert_int_equal(rondo_ring_points(ring, 1 - i), 19);
        rondo_ring_release(ring);
    }
}

TEST(the_longest_labels_fit) {
    char name[RONDO_MAX_NAME_BYTES + 1] = "";
    memset(name, 'n', RONDO_MAX_NAME_BYTES);
    rondo_ring *ring;
    assert_ok(
        build_erlang(name, (const char *[]){"separator", name, "copies", "1000", NULL}, &ring));
    assert_int_equal(rondo_ring_points(ring, 0), 4000);
    rondo_ring_release(ring);
    assert_ok(try_list("dalli", name));
}

TEST(too_many_points_are_refused_with_the_figure) {
    assert_fails(try_list("nginx", "a 104858"), RONDO_ERR_LIMIT, "16777280 points");
    assert_fails(try_list("uhashring", "a 1e12\nb 1e12"), RONDO_ERR_LIMIT, "limit of 16777216");
    rondo_ring *ring;
    assert_fails(build_erlang("a", (const char *[]){"copies", "16777216", NULL}, &ring),
                 RONDO_ERR_LIMIT, "fewer copies");
}

TEST(only_hashes_that_the_client_has_are_offered) {
    rondo_draft *draft;
    assert_ok(rondo_draft_new("libmemcached", &draft, &error));
    assert_fails(rondo_draft_set_option(draft, "key-hash", "crc16", &error), RONDO_ERR_INVALID,
                 "use one of");
    assert_fails(rondo_draft_set_option(draft, "point-hash", "md5", &error), RONDO_ERR_UNSUPPORTED,
                 "libmemcached-consistent");
    rondo_draft_free(draft);
}

TEST(a_hash_that_reaches_one_node_is_warned_of) {
    rondo_draft *draft;
    rondo_ring *ring;
    assert_ok(rondo_draft_new("libmemcached", &draft, &error));
    assert_ok(rondo_draft_set_option(draft, "key-hash", "crc32", &error));
    assert_ok(rondo_draft_read_list(draft, "a\nb", 3, NULL, &error));
    assert_ok(rondo_ring_build(draft, &ring, &error));
    assert_non_null(strstr(rondo_ring_warning(ring, 0), "only 15 bits"));
    rondo_ring_release(ring);
    rondo_draft_free(draft);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_order_walks_forwards_from_the_next_point),
        cmocka_unit_test(dalli_walks_backwards),
        cmocka_unit_test(a_large_table_answers_alike_in_batches),
        cmocka_unit_test(a_name_moves_keys_only_where_the_client_has_names),
        cmocka_unit_test(equal_stems_are_refused),
        cmocka_unit_test(an_address_that_the_client_cannot_take_is_refused),
        cmocka_unit_test(odd_addresses_and_weights_place_keys_as_recorded),
        cmocka_unit_test(a_weight_that_the_client_would_misread_is_refused),
        cmocka_unit_test(a_node_without_points_is_in_no_order_and_is_warned_of),
        cmocka_unit_test(erlang_ketama_can_leave_every_node_without_points),
        cmocka_unit_test(erlang_ketama_settles_a_collision_whatever_the_order),
        cmocka_unit_test(the_longest_labels_fit),
        cmocka_unit_test(too_many_points_are_refused_with_the_figure),
        cmocka_unit_test(only_hashes_that_the_client_has_are_offered),
        cmocka_unit_test(a_hash_that_reaches_one_node_is_warned_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
