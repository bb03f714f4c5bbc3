/* Owners files, read and then built into a ring. */
#include <rondo/claim.h>

#include <stdlib.h>
#include <string.h>

static void look_up(const rondo_chash *owners, const uint8_t *key, size_t len) {
    rondo_draft *draft;
    rondo_ring *ring = NULL;
    if (rondo_draft_new("riak", &draft, NULL) != RONDO_OK ||
        rondo_draft_set_owners(draft, owners, NULL) != RONDO_OK) {
        abort();
    }
    for (size_t i = 0; i < rondo_chash_member_count(owners); i++) {
        rondo_node node = {.address = "host", .name = rondo_chash_member(owners, i), .weight = 1};
        rondo_draft_add(draft, &node, NULL);
    }
    if (rondo_ring_build(draft, &ring, NULL) == RONDO_OK && rondo_ring_count(ring) > 0) {
        const char *owner = rondo_ring_node(ring, rondo_ring_owner(ring, key, len))->name;
        size_t position = rondo_ring_partition(ring, rondo_ring_hash(ring, key, len));
        if (strcmp(owner, rondo_chash_owner(owners, position)) != 0) {
            abort();
        }
    }
    rondo_ring_release(ring);
    rondo_draft_free(draft);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rondo_chash *owners;
    rondo_error err;
    if (rondo_chash_read((const char *)data, size, "owners", &owners, &err) == RONDO_OK) {
        look_up(owners, data, size);
    } else if (owners != NULL || strncmp(err.message, "owners:", 7) != 0) {
        abort();
    }
    rondo_chash_release(owners);
    return 0;
}
