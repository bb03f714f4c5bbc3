/* Plain server lists, read and then built under each scheme in turn. */
#include <rondo/ring.h>

#include <stdlib.h>

static const char *scheme_for(size_t size) {
    size_t count = 1;
    while (rondo_scheme_name(count) != NULL) {
        count++;
    }
    return rondo_scheme_name(size % count);
}

/* Under some schemes a weight multiplies the points, and millions would stall the run. */
static bool is_quick_to_build(const rondo_draft *draft) {
    double total = 0;
    for (size_t i = 0; i < rondo_draft_count(draft); i++) {
        total += rondo_draft_node(draft, i)->weight;
    }
    return rondo_draft_layout(draft) == RONDO_LAYOUT_SLOTS || total < 100 || total > 1e6;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rondo_draft *draft;
    rondo_ring *ring = NULL;
    rondo_error err;
    if (rondo_draft_new(scheme_for(size), &draft, &err) != RONDO_OK) {
        abort();
    }
    rondo_draft_set_option(draft, "slots", "1024", NULL);
    if (rondo_draft_read_list(draft, (const char *)data, size, "list", &err) != RONDO_OK) {
        if (rondo_draft_count(draft) != 0 || err.message[0] == '\0') {
            abort();
        }
    } else if (is_quick_to_build(draft) && rondo_ring_build(draft, &ring, &err) == RONDO_OK) {
        rondo_index order[8];
        if (rondo_ring_order(ring, data, size, 8, order) > 0 &&
            order[0] != rondo_ring_owner(ring, data, size)) {
            abort();
        }
    }
    rondo_ring_release(ring);
    rondo_draft_free(draft);
    return 0;
}
