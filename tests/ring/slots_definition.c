/* The table and the scan, held to the definition as docs/scheme-rondo.md gives it. */
#include "hash/xxh3.h"
#include "lists.h"
#include "ring/slots/arrival.h"

#include <math.h>

typedef struct timed {
    double time;
    const char *identity;
    rondo_index index;
} timed;

static int earliest_first(const void *a, const void *b) {
    const timed *left = a;
    const timed *right = b;
    return left->time != right->time ? (left->time < right->time ? -1 : 1)
                                     : strcmp(left->identity, right->identity);
}

static uint64_t plain_log2(uint64_t value) {
    unsigned exponent = 0;
    while (value >> (exponent + 1) != 0) {
        exponent++;
    }
    __extension__ unsigned __int128 scaled = value;
    scaled *= 1024;
    size_t knot = (size_t)(scaled >> exponent) - 1024;
    scaled &= ((uint64_t)1 << exponent) - 1;
    scaled *= rondo_log2_table[knot + 1] - rondo_log2_table[knot];
    return ((uint64_t)exponent << 48) + rondo_log2_table[knot] + (uint64_t)(scaled >> exponent);
}

/* Walks the permutation forwards, so it shares nothing with the library's inverse. */
static void time_node(const rondo_node *node, unsigned bits, timed *by_slot, size_t stride) {
    const char *identity = rondo_node_identity(node);
    uint64_t seeded[5];
    for (size_t j = 0; j < 5; j++) {
        seeded[j] = XXH3_64bits_withSeed(identity, strlen(identity), j);
    }
    uint64_t slots = (uint64_t)1 << bits;
    for (uint64_t rank = 0; rank < slots; rank++) {
        uint64_t x = rank;
        for (size_t j = 1; j <= 4; j++) {
            x = (x + (seeded[j] & UINT32_MAX)) * (seeded[j] >> 32 | 1) % slots;
            x ^= x >> (bits + 1) / 2;
        }
        uint64_t rest = (slots << 32) - (rank << 32) - (seeded[0] >> 32);
        uint64_t wait = ((uint64_t)(bits + 32) << 48) - plain_log2(rest);
        by_slot[x * stride] = (timed){(double)wait / node->weight, identity, 0};
    }
}

static timed *plain_orders(const rondo_draft *draft, unsigned bits, size_t depth) {
    size_t slots = (size_t)1 << bits;
    timed *orders = calloc(slots * depth, sizeof *orders);
    size_t column = 0;
    for (size_t i = 0; i < rondo_draft_count(draft); i++) {
        if (rondo_draft_node(draft, i)->weight > 0) {
            time_node(rondo_draft_node(draft, i), bits, &orders[column], depth);
            for (size_t slot = 0; slot < slots; slot++) {
                orders[slot * depth + column].index = (rondo_index)i;
            }
            column++;
        }
    }
    assert_int_equal(column, depth);
    for (size_t slot = 0; slot < slots; slot++) {
        qsort(&orders[slot * depth], depth, sizeof *orders, earliest_first);
    }
    return orders;
}

static void assert_order(const rondo_ring *ring, uint64_t hash, size_t depth, const timed *plain) {
    static rondo_index order[RONDO_MAX_NODES];
    size_t length = rondo_ring_order_hashed(ring, hash, depth, order);
    assert_int_equal(length, min_size(depth, rondo_ring_depth(ring)));
    for (size_t i = 0; i < length; i++) {
        assert_int_equal(order[i], plain[i].index);
    }
}

/* Frees the draft. */
static void assert_as_defined(rondo_draft *draft, unsigned bits) {
    timed *plain = NULL;
    FOR_EACH_KERNEL {
        rondo_ring *ring = built(draft);
        size_t depth = rondo_ring_depth(ring);
        plain = plain != NULL ? plain : plain_orders(draft, bits, depth);
        for (size_t slot = 0; slot < (size_t)1 << bits; slot++) {
            assert_order(ring, hash_of_slot(slot, bits), 3, &plain[slot * depth]);
            if (slot % 61 == 0) {
                assert_order(ring, hash_of_slot(slot, bits), 4 + slot % 50, &plain[slot * depth]);
                assert_order(ring, hash_of_slot(slot, bits), SIZE_MAX, &plain[slot * depth]);
            }
        }
        rondo_ring_release(ring);
    }
    free(plain);
    rondo_draft_free(draft);
}

TEST(the_logarithms_are_rounded_to_nearest) {
    for (size_t i = 0; i <= 1024; i++) {
        long double exact = log2l(1 + (long double)i / 1024) * 0x1p48L;
        assert_true(fabsl(exact - (long double)rondo_log2_table[i]) < 0.501L);
    }
}

TEST(equal_weights_at_even_and_odd_bit_counts) {
    static const struct {
        unsigned bits;
        size_t nodes;
    } cases[] = {{10, 1},  {11, 2},   {13, 3},   {18, 4},   {15, 17},
                 {14, 96}, {11, 256}, {11, 257}, {10, 1500}};
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rondo_draft *draft = slots_draft(cases[i].bits);
        for (size_t node = 0; node < cases[i].nodes; node++) {
            add_random_node(draft, &seed, 1);
        }
        assert_as_defined(draft, cases[i].bits);
    }
}

TEST(weights_from_close_to_absurdly_far_apart) {
    static const double decades[] = {0.01, 1, 3, 6, 12, 40, 198};
    uint64_t seed = 2;
    for (size_t round = 0; round < 4 * COUNT_OF(decades); round++) {
        unsigned bits = 10 + random_below(&seed, 4);
        rondo_draft *draft = slots_draft(bits);
        for (size_t left = 2 + random_below(&seed, 40); left > 0; left--) {
            double power = (random_fraction(&seed) - 0.5) * decades[round % COUNT_OF(decades)];
            add_random_node(draft, &seed, left % 7 == 0 ? 0 : pow(10, power));
        }
        assert_as_defined(draft, bits);
    }
}

TEST(a_few_giants_among_many_dwarfs) {
    uint64_t seed = 3;
    for (size_t giants = 1; giants <= 4; giants++) {
        rondo_draft *draft = slots_draft(12);
        for (size_t node = 0; node < 80; node++) {
            add_random_node(draft, &seed, node < giants ? 1e6 : 1);
        }
        assert_as_defined(draft, 12);
    }
}

/* Too large for the plain definition, so the table is held to the scan. */
TEST(the_table_agrees_with_the_scan_at_full_size) {
    static const size_t sizes[] = {96, 1000, RONDO_MAX_NODES};
    uint64_t seed = 4;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        rondo_draft *draft = slots_draft(18);
        for (size_t node = 0; node < sizes[i]; node++) {
            add_random_node(draft, &seed, 1 + random_below(&seed, 4));
        }
        rondo_ring *ring = built(draft);
        for (size_t slot = 0; slot < 1 << 18; slot += 1 + sizes[i] / 1000 * 2) {
            rondo_index tabled[3];
            rondo_index scanned[4];
            rondo_ring_order_hashed(ring, hash_of_slot(slot, 18), 3, tabled);
            rondo_ring_order_hashed(ring, hash_of_slot(slot, 18), 4, scanned);
            assert_memory_equal(tabled, scanned, sizeof tabled);
        }
        assert_true(sizes[i] > 1000 || rondo_ring_bytes(ring) <= 2 << 20);
        rondo_ring_release(ring);
        rondo_draft_free(draft);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_logarithms_are_rounded_to_nearest),
        cmocka_unit_test(equal_weights_at_even_and_odd_bit_counts),
        cmocka_unit_test(weights_from_close_to_absurdly_far_apart),
        cmocka_unit_test(a_few_giants_among_many_dwarfs),
        cmocka_unit_test(the_table_agrees_with_the_scan_at_full_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
