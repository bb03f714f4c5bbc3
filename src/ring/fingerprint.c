/* The fingerprint. Everything goes in as text or as little-endian bytes, so machines agree. */
#include "base/support.h"
#include "hash/xxh3.h"
#include "ring/ring.h"

#include <string.h>

/* Claim reads these, but the owners it chose already say where keys go. */
#define CLAIM_OPTIONS (BIT(OPTION_SPACING) | BIT(OPTION_ZONE_SPACING))

static uint64_t with_text(uint64_t digest, const char *text) {
    text = text == NULL ? "" : text;
    return XXH3_64bits_withSeed(text, strlen(text) + 1, digest);
}

static uint64_t with_number(uint64_t digest, uint64_t number) {
    unsigned char bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (unsigned char)(number >> (8 * i));
    }
    return XXH3_64bits_withSeed(bytes, sizeof bytes, digest);
}

static uint64_t node_digest(const rondo_scheme *scheme, const rondo_node *node, size_t index) {
    uint64_t weight;
    memcpy(&weight, &node->weight, sizeof weight);
    uint64_t digest = with_number(0, scheme->list_order_matters ? index : 0);
    digest = with_text(digest, node->address);
    digest = with_text(digest, scheme->names_place_keys ? node->name : NULL);
    digest = with_text(digest, node->zone);
    digest = with_text(digest, rondo_state_name(node->state));
    return with_number(digest, weight);
}

uint64_t rondo_fingerprint_of(const rondo_ring *ring) {
    const rondo_draft *draft = ring->draft;
    uint64_t digest = with_text(0, draft->scheme->name);

    /* Defaults are left out, so that a scheme can gain an option and keep its fingerprints. */
    rondo_options defaults;
    rondo_options_init(&defaults, draft->scheme);
    for (size_t id = 0; id < OPTION_COUNT; id++) {
        const char *value = draft->options.text[id];
        if (!(CLAIM_OPTIONS & BIT(id)) && strcmp(value, defaults.text[id]) != 0) {
            digest = with_text(with_text(digest, rondo_option(id)->name), value);
        }
    }

    uint64_t nodes = 0; /* a sum, which no order of the list changes */
    for (size_t i = 0; i < draft->count; i++) {
        nodes += node_digest(draft->scheme, &draft->nodes[i], i);
    }
    return with_number(with_number(digest, nodes), ring->owners_digest);
}
