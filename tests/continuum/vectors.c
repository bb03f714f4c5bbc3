/* The answers recorded from each client, under every kernel. */
#include "support/check.h"

#include <openssl/evp.h>

enum {
    DIGEST_KEYS = 100000,
    MOST_KEYS = 1000
};

typedef struct vector_case {
    const char *folder, *scheme, *name;
    char *options;
    const char *digest;
} vector_case;

/* The caller frees the text. */
RONDO_PRINTF(1) static char *read_vectors(const char *format, ...) {
    char path[1024] = TEST_DATA "/vectors/";
    va_list args;
    va_start(args, format);
    vsnprintf(path + strlen(path), sizeof path - strlen(path), format, args);
    va_end(args);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char *text = NULL;
    size_t size = 0;
    assert_true(getdelim(&text, &size, '\0', file) > 0);
    fclose(file);
    return text;
}

static void set_options(rondo_draft *draft, char *options) {
    char *rest = strcmp(options, "-") == 0 ? NULL : options;
    while (rest != NULL) {
        const char *name = strsep(&rest, " ") + strlen("--");
        bool is_flag = rest == NULL || strncmp(rest, "--", 2) == 0;
        assert_ok(
            rondo_draft_set_option(draft, name, is_flag ? "true" : strsep(&rest, " "), &error));
    }
}

static rondo_draft *draft_of(const vector_case *test) {
    rondo_draft *draft;
    assert_ok(rondo_draft_new(test->scheme, &draft, &error));
    set_options(draft, test->options);
    char *servers = read_vectors("%s/%s/%s.servers", test->folder, test->scheme, test->name);
    assert_ok(rondo_draft_read_list(draft, servers, strlen(servers), test->name, &error));
    free(servers);
    return draft;
}

static void check_keys(const vector_case *test, const rondo_ring *ring) {
    char *lines = read_vectors("%s/keys.txt", test->folder);
    char *expected = read_vectors("%s/%s/%s.expected", test->folder, test->scheme, test->name);
    rondo_key keys[MOST_KEYS];
    rondo_index owners[MOST_KEYS];
    size_t count = 0;
    for (const char *at = lines; *at != '\0'; at += keys[count++].len + 1) {
        assert_true(count < MOST_KEYS);
        keys[count] = (rondo_key){at, strcspn(at, "\n")};
    }
    assert_int_equal(rondo_ring_order_batch(ring, keys, count, 1, owners), 1);
    char *answer = expected;
    for (size_t i = 0; i < count; i++) {
        unsigned long owner = strtoul(answer, &answer, 10);
        if (owners[i] != owner || rondo_ring_owner(ring, keys[i].bytes, keys[i].len) != owner) {
            fail_msg("%s/%s, key %zu, under %s", test->scheme, test->name, i, rondo_kernel_name());
        }
    }
    assert_string_equal(answer, "\n");
    free(lines);
    free(expected);
}

static const rondo_key *numbered_keys(void) {
    static char texts[DIGEST_KEYS][16];
    static rondo_key keys[DIGEST_KEYS];
    for (size_t i = keys[0].len == 0 ? 0 : DIGEST_KEYS; i < DIGEST_KEYS; i++) {
        keys[i] = (rondo_key){texts[i], (size_t)sprintf(texts[i], "key:%zu", i)};
    }
    return keys;
}

static void check_digest(const vector_case *test, const rondo_ring *ring) {
    static rondo_index owners[DIGEST_KEYS];
    static char lines[DIGEST_KEYS * 80];
    const rondo_key *keys = numbered_keys();
    assert_int_equal(rondo_ring_order_batch(ring, keys, DIGEST_KEYS, 1, owners), 1);
    char *end = lines;
    for (size_t i = 0; i < DIGEST_KEYS; i++) {
        end = stpcpy(end, keys[i].bytes);
        *end++ = '\t';
        end = stpcpy(end, rondo_ring_node(ring, owners[i])->address);
        *end++ = '\n';
    }
    uint8_t digest[32];
    char hex[2 * sizeof digest + 1];
    assert_true(EVP_Digest(lines, (size_t)(end - lines), digest, NULL, EVP_sha256(), NULL));
    for (size_t i = 0; i < sizeof digest; i++) {
        sprintf(hex + 2 * i, "%02x", digest[i]);
    }
    if (strcmp(hex, test->digest) != 0) {
        fail_msg("%s/%s, the digest, under %s", test->scheme, test->name, rondo_kernel_name());
    }
}

static void check_erlang_points(const vector_case *test, const rondo_ring *ring) {
    char *table = read_vectors("%s/points.tsv", test->folder);
    char row[64];
    snprintf(row, sizeof row, "\n%s\t", test->name);
    char *at = strstr(table, row);
    assert_non_null(at);
    at += strlen(row) - 1;
    for (size_t node = 0; node < rondo_ring_count(ring); node++) {
        assert_int_equal(rondo_ring_points(ring, node), strtoul(at + 1, &at, 10));
    }
    assert_int_equal(*at, '\n');
    free(table);
}

static void check_case(const vector_case *test) {
    rondo_draft *draft = draft_of(test);
    FOR_EACH_KERNEL {
        rondo_ring *ring;
        assert_ok(rondo_ring_build(draft, &ring, &error));
        check_keys(test, ring);
        check_digest(test, ring);
        if (strcmp(test->scheme, "erlang-ketama") == 0) {
            check_erlang_points(test, ring);
        }
        rondo_ring_release(ring);
    }
    rondo_draft_free(draft);
}

static size_t check_manifest(const char *folder) {
    char *manifest = read_vectors("%s/manifest.tsv", folder);
    size_t cases = 0;
    for (char *rest = strchr(manifest, '\n') + 1; *rest != '\0'; cases++) {
        vector_case test = {.folder = folder};
        test.scheme = strsep(&rest, "\t");
        test.name = strsep(&rest, "\t");
        test.options = strsep(&rest, "\t");
        strsep(&rest, "\t"); /* the peer */
        test.digest = strsep(&rest, "\n");
        check_case(&test);
    }
    free(manifest);
    return cases;
}

TEST(ten_clients_place_keys_as_recorded) {
    assert_int_equal(check_manifest("continuum"), 59);
}

TEST(erlang_ketama_places_keys_as_recorded) {
    assert_int_equal(check_manifest("erlang-ketama"), 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_clients_place_keys_as_recorded),
        cmocka_unit_test(erlang_ketama_places_keys_as_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
