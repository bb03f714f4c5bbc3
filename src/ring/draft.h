/* The inside of a draft. */
#ifndef RONDO_RING_DRAFT_H
#define RONDO_RING_DRAFT_H

#include "ring/scheme.h"

struct rondo_draft {
    const rondo_scheme *scheme;
    rondo_options options;
    rondo_chash *owners;
    rondo_node *nodes; /* each one's strings and data share one allocation, at `address` */
    size_t count;
    size_t capacity;
    rondo_index *by_identity; /* open addressing over 2 x `capacity` buckets */
};

/* Remove the nodes from `count` on. */
void rondo_draft_truncate(rondo_draft *draft, size_t count);

/* Refuse text that is too long, is not UTF-8 or holds a control character. */
rondo_status rondo_text_check(const char *field, const char *text, rondo_error *err);

/* Refuse a node that no scheme could take. */
rondo_status rondo_node_check(const rondo_node *node, rondo_error *err);

#endif
