/* How every node stands at one moment, with the counts that let a ranking stop early. */
#ifndef RONDO_ROUTER_VIEW_H
#define RONDO_ROUTER_VIEW_H

#include "router/memo.h"

typedef struct rondo_roster rondo_roster;

/* All that a list depends on in a node's health and state, best first. */
typedef enum rondo_standing {
    STANDING_GOOD,
    STANDING_LOW,
    STANDING_PRESSED,
    STANDING_DRAINING,
    STANDING_DOWN
} rondo_standing;

enum {
    OPEN_STANDINGS = STANDING_DRAINING /* those before this one can take new keys */
};

/* The nodes of one standing that are in orders. */
typedef struct rondo_group {
    rondo_index *nodes; /* zone by zone */
    size_t count;
    uint16_t *in_zone; /* how many of them each zone has */
} rondo_group;

typedef struct rondo_view {
    uint8_t *standing; /* per node */
    bool *is_open;     /* per node, as preference lists want it */
    rondo_group groups[OPEN_STANDINGS];
    size_t open;        /* how many nodes can take new keys */
    size_t backups;     /* how many can be backups, and so take a spill */
    double fair_weight; /* of those */
    bool healthy;       /* every node that is in orders is good */
    bool plain;         /* each key's list is simply its order */
    bool even;          /* all ranked lists begin with equally many, up to MEMO_DEPTH */

    /* Filled in on demand. */
    double ramped_weight; /* `fair_weight` under slow start, at the time below */
    int64_t ramped_ms;
    rondo_memo lists; /* on slots */
} rondo_view;

/* Make room for so many nodes, all good, and lists of slots. Free the view even after a failure. */
bool rondo_view_init(rondo_view *view, size_t nodes, size_t slots);
void rondo_view_free(rondo_view *view);

/* Work out the rest from `standing`, and forget the lists. */
void rondo_view_regroup(rondo_view *view, const rondo_roster *roster);

#endif
