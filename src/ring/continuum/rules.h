/* Where the continuum schemes differ. All else is one algorithm. */
#ifndef RONDO_RING_CONTINUUM_RULES_H
#define RONDO_RING_CONTINUUM_RULES_H

#include "ring/draft.h"

/* The text that stands for a node in its labels, when its name does not. */
typedef enum stem_rule {
    STEM_AS_WRITTEN,
    STEM_LIBMEMCACHED, /* `host:port`, or `host` on port 11211 */
    STEM_TWEMPROXY,    /* the same, but a port is required */
    STEM_SPYMEMCACHED, /* `IPv4:port`; Java spells other hosts in ways that we cannot know */
    STEM_NGINX,        /* the host, a zero byte and the port */
    STEM_DALLI         /* `host:port`, on port 11211 if none is given */
} stem_rule;

/* The labels of a node of weight w, among n nodes that weigh W in all, with base B. */
typedef enum count_rule {
    COUNT_TIMES,           /* B w */
    COUNT_EXACT,           /* B n w / W in integers */
    COUNT_DOUBLE,          /* w / W B n in doubles */
    COUNT_FLOAT,           /* the same in floats */
    COUNT_FLOAT_WIDE,      /* w / W as a float, the products as doubles, the result as a float */
    COUNT_FLOAT_IF_UNEVEN, /* B when every weight is 1, else as COUNT_FLOAT */
    COUNT_BUDGET           /* B w / W in doubles: all nodes share B */
} count_rule;

/* Which point takes a key. */
typedef enum pick_rule {
    PICK_AT_OR_ABOVE,
    PICK_ABOVE,
    PICK_AT_OR_BELOW
} pick_rule;

/* Which node keeps a point that several have. */
typedef enum tie_rule {
    TIE_FIRST,
    TIE_LAST,
    TIE_STEM /* the shorter stem, then the smaller */
} tie_rule;

typedef struct continuum_rules {
    stem_rule stem;
    /* A label is the stem, this and a number. If NULL, it is the stem and the previous point. */
    const char *separator;
    uint32_t first_number;
    count_rule count;
    uint32_t base;
    rondo_hash_kind point_hash;
    uint32_t points_per_label; /* 4 takes every word of an MD5 digest */
    pick_rule pick;
    tie_rule tie;

    bool takes_zero;      /* a weight of 0 */
    bool takes_fractions; /* weights that are not whole */
    double max_weight;
    double max_total; /* where the peer's sum of weights would overflow; 0 if it cannot */
} continuum_rules;

/* The row of the draft's scheme, with the draft's options applied. It borrows from the draft. */
continuum_rules rondo_continuum_rules(const rondo_draft *draft);

#endif
