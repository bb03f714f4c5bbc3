/*
 * Questions about rings: how evenly one spreads keys, what moves between two, and which scheme
 * gave a set of answers. A key goes where a fresh router would send it, so zones count, and a node
 * that is down or draining takes no keys. Slow starts count as over.
 *
 * Ownership: a report holds a reference to its rings. The caller frees it; NULL is allowed. What
 * it hands out is borrowed, and lasts until it is freed or given more keys.
 * Threads: many may read one report; giving it keys needs it alone.
 * Errors: any call that returns a status can fail with RONDO_ERR_NO_MEMORY, and one that takes a
 * rondo_progress with RONDO_ERR_CANCELLED. On failure `*out` is NULL.
 */
#ifndef RONDO_ANALYSIS_H
#define RONDO_ANALYSIS_H

#include <rondo/ring.h>

RONDO_BEGIN_DECLS

/* Told of a long run after every thousand keys or so, on the caller's thread. Always optional. */
typedef struct rondo_progress {
    bool (*report)(void *context, uint64_t done, uint64_t total); /* false stops the run */
    void *context;
} rondo_progress;

/* ---- Balance ---- */

typedef struct rondo_balance rondo_balance;

/* One node's part. Shares run from 0 to 1. */
typedef struct rondo_share {
    double intended; /* its weight over that of all nodes that are up */
    double exact;    /* of all the values that the key hash can take */
    uint64_t hits;   /* of the keys tested so far */
} rondo_share;

typedef struct rondo_balance_summary {
    const rondo_ring *ring;
    double most;   /* the highest exact share over intended share; 0 if no node takes keys */
    double fewest; /* the lowest */
    uint64_t keys; /* tested so far */
} rondo_balance_summary;

/* Work out each node's exact share. All are 0 if the ring is empty or no node is up. */
RONDO_API rondo_status rondo_balance_new(const rondo_ring *ring, const rondo_progress *progress,
                                         rondo_balance **out, rondo_error *err);

RONDO_API void rondo_balance_free(rondo_balance *balance);

/*
 * Look up keys and add them to the hits.
 * Errors: RONDO_ERR_EMPTY, RONDO_ERR_ALL_DOWN, RONDO_ERR_LIMIT for a key that is too long.
 */
RONDO_API rondo_status rondo_balance_add_keys(rondo_balance *balance, const rondo_key *keys,
                                              size_t count, rondo_error *err);

/* The same for the keys "1" to `count`, in decimal. Errors: also RONDO_ERR_INVALID for 0. */
RONDO_API rondo_status rondo_balance_test(rondo_balance *balance, uint64_t count,
                                          const rondo_progress *progress, rondo_error *err);

RONDO_API const rondo_balance_summary *rondo_balance_summarize(const rondo_balance *balance);

/* The part of the ring's node at `index`; NULL past the last. */
RONDO_API const rondo_share *rondo_balance_share(const rondo_balance *balance, size_t index);

typedef struct rondo_advice {
    char text[1020]; /* one line, fit to show a user */
} rondo_advice;

/*
 * Write each piece of advice in turn; false past the last. There is some when shares stray from
 * weights by over a tenth, or hits from shares by more than chance allows.
 */
RONDO_API bool rondo_balance_advice(const rondo_balance *balance, size_t number,
                                    rondo_advice *advice);

/* ---- Diff ---- */

/*
 * A key moves when the address of its primary changes, since that is where its data is. Every
 * figure is a share of the keys compared, from 0 to 1.
 */
typedef struct rondo_diff rondo_diff;

typedef enum rondo_diff_method {
    RONDO_DIFF_EXACT,   /* over every hash; the rings hash keys alike */
    RONDO_DIFF_SAMPLED, /* over random keys, the same on every run */
    RONDO_DIFF_KEYS     /* over the caller's keys */
} rondo_diff_method;

typedef struct rondo_diff_summary {
    const rondo_ring *before;
    const rondo_ring *after;
    rondo_diff_method method;
    uint64_t keys;       /* how many were compared; 0 when exact */
    uint64_t keys_moved; /* and how many of those move */
    double moved;
    double margin;      /* of `moved` when sampled, at 95% confidence; else 0 */
    double least;       /* the least that could move and give each address its new share */
    double needless;    /* `moved` less `least` */
    double readdressed; /* the part of `moved` that follows a named node to a new address */
    const char *caveat; /* what a sample cannot show, fit to show a user; or NULL */

    size_t moves;      /* pairs of source and destination */
    size_t partitions; /* if both rings have the same number of them; else 0 */
    size_t transfers;

    size_t replicas;      /* the length of the lists compared */
    double lists_changed; /* in members or in order */
    double copies_made;   /* per key, so it can pass 1 */
    double cold;          /* keys whose new primary held no copy */
} rondo_diff_summary;

/* What happens at one address. */
typedef struct rondo_diff_node {
    const rondo_node *before; /* NULL if it joins */
    const rondo_node *after;  /* NULL if it leaves */
    double share_before;
    double share_after;
    double gained; /* as primary */
    double lost;
    double copies_gained; /* anywhere in the list */
    double copies_lost;
} rondo_diff_node;

/* Keys that change primary. An end is NULL if that ring has no node to take them. */
typedef struct rondo_move {
    const rondo_node *from;
    const rondo_node *to;
    double share;
    double cold; /* the part of `share` of which `to` held no copy */
} rondo_move;

/* A partition whose recorded owner changes address. */
typedef struct rondo_diff_transfer {
    size_t partition; /* its position, from 0 */
    const rondo_node *from;
    const rondo_node *to;
} rondo_diff_transfer;

#define RONDO_DIFF_SAMPLES 1000000
#define RONDO_DIFF_MAX_REPLICAS 64

/* Zeros give the defaults. */
typedef struct rondo_diff_options {
    size_t replicas;  /* compare lists of this many nodes; 1 by default */
    uint64_t samples; /* if the diff cannot be exact; RONDO_DIFF_SAMPLES by default */
} rondo_diff_options;

/*
 * Compare two rings: exactly if they hash keys alike, else by sampling. Either may be empty.
 * `options` may be NULL. Errors: RONDO_ERR_LIMIT for too many replicas.
 */
RONDO_API rondo_status rondo_diff_rings(const rondo_ring *before, const rondo_ring *after,
                                        const rondo_diff_options *options,
                                        const rondo_progress *progress, rondo_diff **out,
                                        rondo_error *err);

RONDO_API void rondo_diff_free(rondo_diff *diff);

/* A key whose list changes. The indexes are those of each ring, the primary first. */
typedef struct rondo_key_change {
    rondo_key key;
    const rondo_index *before;
    size_t before_count;
    const rondo_index *after;
    size_t after_count;
    bool cold; /* its new primary held no copy */
} rondo_key_change;

/* `change` is borrowed for the call. False stops the run with RONDO_ERR_CANCELLED. */
typedef bool rondo_key_change_handler(void *context, const rondo_key_change *change);

/*
 * Compare two rings over keys of your own, in memory that does not grow with their number: start,
 * add keys as often as needed, then finish before reading the report. `handle` may be NULL.
 * Errors: RONDO_ERR_LIMIT for too many replicas or a key that is too long.
 */
RONDO_API rondo_status rondo_diff_start(const rondo_ring *before, const rondo_ring *after,
                                        size_t replicas, rondo_diff **out, rondo_error *err);
RONDO_API rondo_status rondo_diff_add_keys(rondo_diff *diff, const rondo_key *keys, size_t count,
                                           rondo_key_change_handler *handle, void *context,
                                           rondo_error *err);
RONDO_API rondo_status rondo_diff_finish(rondo_diff *diff, rondo_error *err);

RONDO_API const rondo_diff_summary *rondo_diff_summarize(const rondo_diff *diff);

/* Each address in turn, the old ring's first; NULL past the last. */
RONDO_API const rondo_diff_node *rondo_diff_node_at(const rondo_diff *diff, size_t number);

/* Each pair of source and destination in turn, the largest first; NULL past the last. */
RONDO_API const rondo_move *rondo_diff_move_at(const rondo_diff *diff, size_t number);

/* Each transfer in turn; NULL past the last. */
RONDO_API const rondo_diff_transfer *rondo_diff_transfer_at(const rondo_diff *diff, size_t number);

/* ---- Identify ---- */

typedef struct rondo_identification rondo_identification;

/* Where a client sent a key. */
typedef struct rondo_sample {
    rondo_key key;
    const char *node; /* an address or a name */
} rondo_sample;

typedef enum rondo_verdict {
    RONDO_FITS,      /* every sample agrees */
    RONDO_NEAR_MISS, /* far more agree than chance would give, or all do on an altered list */
    RONDO_MISS,
    RONDO_NOT_TRIED /* the scheme cannot honour the list */
} rondo_verdict;

/* One way of placing keys, and how it did. */
typedef struct rondo_candidate {
    const char *scheme;
    const char *key_hash;   /* NULL for the scheme's own */
    const char *point_hash; /* likewise */
    const char *hash_tag;   /* NULL for none */
    const char *flags;      /* the scheme and all its options, quoted for a shell */
    /* Some clients drop these from a list. That is tried only if nothing fits it as it stands. */
    bool without_names;
    bool without_weights;

    rondo_verdict verdict;
    size_t agreed;
    size_t first_miss;   /* the first sample that disagrees, if one does */
    const char *instead; /* the address it gives that sample; NULL if none, or if all agree */
    size_t group;        /* from 0; fits share a group if no key was found to tell them apart */
    bool proved_alike;   /* it places every possible key as the first of its group does */
    const char *reason;  /* why it was not tried, else NULL */
} rondo_candidate;

typedef struct rondo_identify_summary {
    size_t samples;
    size_t strangers;      /* samples that name no node of the list */
    size_t first_stranger; /* the first of them, if there is one */
    size_t fits;
    size_t groups;
    double luck; /* roughly the chance that some wrong candidate would fit so few samples */
} rondo_identify_summary;

/*
 * Try every scheme and key hash on the nodes of `servers`, whose options carry over to each scheme
 * that takes them. The report keeps nothing of `servers` or `samples`.
 * Errors: RONDO_ERR_INVALID without samples, RONDO_ERR_EMPTY without nodes, RONDO_ERR_LIMIT.
 */
RONDO_API rondo_status rondo_identify(const rondo_draft *servers, const rondo_sample *samples,
                                      size_t count, const rondo_progress *progress,
                                      rondo_identification **out, rondo_error *err);

RONDO_API void rondo_identification_free(rondo_identification *found);

RONDO_API const rondo_identify_summary *rondo_identify_summarize(const rondo_identification *found);

/* Each candidate in turn, by verdict, then by group or best first; NULL past the last. */
RONDO_API const rondo_candidate *rondo_identify_candidate(const rondo_identification *found,
                                                          size_t number);

/* Each of a few keys that, as further samples, would tell the groups apart; NULL past the last. */
RONDO_API const char *rondo_identify_telling_key(const rondo_identification *found, size_t number);

/* The address to which a group sends a telling key; NULL if either does not exist. */
RONDO_API const char *rondo_identify_answer(const rondo_identification *found, size_t group,
                                            size_t key_number);

RONDO_END_DECLS

#endif
