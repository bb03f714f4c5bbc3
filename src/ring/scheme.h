/* Schemes, the options they draw from, and what each needs from its layout. */
#ifndef RONDO_RING_SCHEME_H
#define RONDO_RING_SCHEME_H

#include <rondo/ring.h>

typedef enum rondo_option_id {
    OPTION_SLOTS,
    OPTION_KEY_HASH,
    OPTION_POINT_HASH,
    OPTION_HASH_TAG,
    OPTION_COPIES,
    OPTION_NO_EXPAND,
    OPTION_MATCH,
    OPTION_SEPARATOR,
    OPTION_EXPLICIT_COPIES,
    OPTION_PARTITIONS,
    OPTION_BUCKET,
    OPTION_TYPE,
    OPTION_SPACING,
    OPTION_ZONE_SPACING,
    OPTION_COUNT
} rondo_option_id;

#define BIT(number) (1U << (number))

typedef struct rondo_options {
    uint32_t given; /* a BIT for each option that was set */
    /*
     * Defaults included: a count, a rondo_hash_kind, or 1 for "true" and for `match` "gt".
     * Unused by the options that are free text.
     */
    uint32_t number[OPTION_COUNT];
    char text[OPTION_COUNT][RONDO_MAX_NAME_BYTES + 1]; /* defaults included; empty for none */
} rondo_options;

typedef struct rondo_layout rondo_layout;

typedef struct rondo_scheme {
    const char *name;
    const rondo_layout *layout;
    rondo_hash_kind key_hash;
    uint32_t options;      /* a BIT for each option it takes */
    uint32_t key_hashes;   /* a BIT for each value that `key-hash` takes */
    bool names_place_keys; /* else a name is only a label */
    bool list_order_matters;
    const void *rules; /* the layout's own row of data */
} rondo_scheme;

struct rondo_layout {
    rondo_layout_kind kind;
    /* Refuse a node that the scheme cannot honour. Optional; run on each add and each build. */
    rondo_status (*check_node)(const rondo_draft *draft, const rondo_node *node, rondo_error *err);
    /* Fill in a ring's layout fields. It has a node of positive weight. */
    rondo_status (*build)(rondo_ring *ring, rondo_error *err);
    /* Free a `table` that is not NULL, from a failed build too. */
    void (*destroy)(void *table);
    void (*arc_starts)(const rondo_ring *ring, size_t first, size_t count, uint64_t *starts);
};

/* Each layout's schemes. A row without a name ends the list. */
extern const rondo_scheme rondo_slots_schemes[];
extern const rondo_scheme rondo_continuum_schemes[];
extern const rondo_scheme rondo_partitions_schemes[];

rondo_status rondo_scheme_find(const char *name, const rondo_scheme **scheme, rondo_error *err);

/* Name, for a message, the schemes that take all of `options`. */
void rondo_schemes_list(uint32_t options, char *list, size_t size);

void rondo_options_init(rondo_options *options, const rondo_scheme *scheme);

#endif
