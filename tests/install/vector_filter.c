/*
 * `vector_filter LIST SCHEME [OPTION VALUE]...`: lines of `key<TAB>address` for the keys on stdin.
 * It needs librondo alone, so it runs wherever that does. Batch and single lookups must agree.
 */
#include <rondo/claim.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH = 100
};

static rondo_error err;

static void require(bool ok) {
    if (!ok) {
        fprintf(stderr, "vector_filter failed: %s\n", err.message);
        exit(1);
    }
}

static rondo_ring *ring_from(int argc, char **argv) {
    rondo_draft *draft;
    rondo_ring *ring;
    require(argc >= 3 && rondo_draft_new(argv[2], &draft, &err) == RONDO_OK);
    for (int i = 3; i + 1 < argc; i += 2) {
        require(rondo_draft_set_option(draft, argv[i], argv[i + 1], &err) == RONDO_OK);
    }
    require(rondo_draft_read_list(draft, argv[1], strlen(argv[1]), NULL, &err) == RONDO_OK);
    if (rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS) {
        require(rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, NULL, &err) == RONDO_OK);
    }
    require(rondo_ring_build(draft, &ring, &err) == RONDO_OK);
    rondo_draft_free(draft);
    return ring;
}

int main(int argc, char **argv) {
    rondo_ring *ring = ring_from(argc, argv);
    static char lines[BATCH][2048];
    for (size_t count = BATCH; count == BATCH;) {
        rondo_key keys[BATCH];
        rondo_index owners[BATCH];
        for (count = 0; count < BATCH && fgets(lines[count], sizeof lines[0], stdin); count++) {
            keys[count] = (rondo_key){lines[count], strcspn(lines[count], "\n")};
        }
        require(rondo_ring_order_batch(ring, keys, count, 1, owners) == 1);
        for (size_t i = 0; i < count; i++) {
            require(owners[i] == rondo_ring_owner(ring, keys[i].bytes, keys[i].len));
            printf("%.*s\t%s\n", (int)keys[i].len, lines[i],
                   rondo_ring_node(ring, owners[i])->address);
        }
    }
    fprintf(stderr, "%016llx\n", (unsigned long long)rondo_ring_fingerprint(ring));
    rondo_ring_release(ring);
    return 0;
}
