/*
 * A draft is a ring being written: a scheme, its options and a list of nodes. Edit it freely,
 * then build it with rondo_ring_build().
 *
 * Ownership: a draft copies everything it is given. What it hands out is borrowed, and lasts
 * until its next edit.
 * Threads: many may read one draft; an edit needs it alone.
 * Errors: a failed edit leaves the draft as it was. Any call that returns a status can also fail
 * with RONDO_ERR_NO_MEMORY.
 */
#ifndef RONDO_DRAFT_H
#define RONDO_DRAFT_H

#include <rondo/base.h>

RONDO_BEGIN_DECLS

#define RONDO_MAX_NODES 65535
#define RONDO_MAX_POINTS (1 << 24) /* also slots and partitions */
#define RONDO_MAX_NAME_BYTES 255   /* an address, a name, a zone or an option's value */
#define RONDO_MAX_DATA_BYTES (64 << 10)
#define RONDO_MAX_LIST_BYTES (64 << 20)
#define RONDO_MAX_KEY_BYTES (1 << 20)

/* ---- Nodes ---- */

/* A node's place in its list. */
typedef uint16_t rondo_index;
#define RONDO_NO_NODE ((rondo_index)0xFFFF)

typedef enum rondo_state {
    RONDO_UP,
    RONDO_DRAINING, /* keeps the keys pinned to it and takes no others */
    RONDO_DOWN
} rondo_state;

/* A server. Strings are UTF-8; all but `address` may be NULL, and an empty one reads as NULL. */
typedef struct rondo_node {
    const char *address; /* `host`, `host:port` or `[v6]:port`; never resolved or altered */
    const char *name;
    const char *zone;
    double weight;     /* 0 for no keys, else from 1e-100 to 1e100 */
    rondo_state state; /* read by routers; a ring's own lookups ignore it */
    int64_t joined_ms; /* Unix time of joining, for slow start; 0 for long ago */
    const void *data;  /* the caller's own bytes; a copy gains a terminator past `data_len` */
    size_t data_len;
} rondo_node;

/* The node's name, else its address. Unique within a list. */
RONDO_API const char *rondo_node_identity(const rondo_node *node);

/* "up", "draining" or "down"; static. */
RONDO_API const char *rondo_state_name(rondo_state state);

/* Read a state's name in any letter case. Errors: RONDO_ERR_INVALID. */
RONDO_API rondo_status rondo_state_parse(const char *text, rondo_state *state, rondo_error *err);

/* Read a weight such as `2` or `0.5`, whatever the locale. Errors: RONDO_ERR_INVALID. */
RONDO_API rondo_status rondo_weight_parse(const char *text, double *weight, rondo_error *err);

/* An address taken apart. The pointers lead into it. */
typedef struct rondo_address {
    const char *host; /* without the brackets of an IPv6 address */
    size_t host_len;
    const char *port_text; /* the digits as written; empty when there is no port */
    uint16_t port;         /* 0 when there is none */
    bool ipv6;
    bool path; /* a Unix socket, `/path` or `unix:/path`; all of it is the host */
    bool url;  /* such as `http://host:8000/v1`; all of it is the host */
} rondo_address;

/* Errors: RONDO_ERR_INVALID, for a bad port, unbalanced brackets or a missing host. */
RONDO_API rondo_status rondo_address_parse(const char *address, rondo_address *parts,
                                           rondo_error *err);

/* ---- Schemes and their options ---- */

/* The static name of each scheme in turn, the default first; NULL past the last. */
RONDO_API const char *rondo_scheme_name(size_t number);

/* One of the options that schemes draw from. All strings are static. */
typedef struct rondo_option_info {
    const char *name;  /* as on the command line, without the dashes */
    const char *value; /* a word for its value, or NULL for one that is "true" or "false" */
    const char *help;
} rondo_option_info;

/* Each option in turn; NULL past the last. */
RONDO_API const rondo_option_info *rondo_option(size_t number);

/* ---- Drafts ---- */

typedef struct rondo_draft rondo_draft;

/*
 * Start an empty draft under `scheme`, or the default scheme if it is NULL. The caller frees it.
 * Errors: RONDO_ERR_INVALID for an unknown scheme. On failure `*out` is NULL.
 */
RONDO_API rondo_status rondo_draft_new(const char *scheme, rondo_draft **out, rondo_error *err);

/* Copy a draft whole. The caller frees the copy. On failure `*out` is NULL. */
RONDO_API rondo_status rondo_draft_copy(const rondo_draft *draft, rondo_draft **out,
                                        rondo_error *err);

/* NULL is allowed. */
RONDO_API void rondo_draft_free(rondo_draft *draft);

RONDO_API const char *rondo_draft_scheme(const rondo_draft *draft);

/*
 * Set an option from its text.
 * Errors: RONDO_ERR_UNSUPPORTED if the scheme lacks it, RONDO_ERR_INVALID for an unknown name or
 * a bad value, RONDO_ERR_LIMIT.
 */
RONDO_API rondo_status rondo_draft_set_option(rondo_draft *draft, const char *name,
                                              const char *value, rondo_error *err);

/* The text that an option was set to, or NULL if it was left at its default. */
RONDO_API const char *rondo_draft_option(const rondo_draft *draft, const char *name);

RONDO_API size_t rondo_draft_count(const rondo_draft *draft);

/* NULL if `index` is past the end. */
RONDO_API const rondo_node *rondo_draft_node(const rondo_draft *draft, size_t index);

/* The node with this identity, else RONDO_NO_NODE. It takes constant time. */
RONDO_API rondo_index rondo_draft_find_identity(const rondo_draft *draft, const char *identity);

/* The node with this identity, else the only one with this address, else RONDO_NO_NODE. */
RONDO_API rondo_index rondo_draft_find(const rondo_draft *draft, const char *identity);

/*
 * Add a node at the end of the list.
 * Errors: RONDO_ERR_INVALID for a malformed field, RONDO_ERR_EXISTS for a repeated identity,
 * RONDO_ERR_UNSUPPORTED for a weight or an address that the scheme cannot honour, RONDO_ERR_LIMIT.
 */
RONDO_API rondo_status rondo_draft_add(rondo_draft *draft, const rondo_node *node,
                                       rondo_error *err);

/*
 * Put `node` in place of the one at `index`, whose strings it may borrow.
 * Errors: as rondo_draft_add(), and RONDO_ERR_NOT_FOUND if `index` is past the end.
 */
RONDO_API rondo_status rondo_draft_replace(rondo_draft *draft, size_t index, const rondo_node *node,
                                           rondo_error *err);

/* Remove the node at `index`; later ones move up. Errors: RONDO_ERR_NOT_FOUND. */
RONDO_API rondo_status rondo_draft_remove(rondo_draft *draft, size_t index, rondo_error *err);

/* Remove every node. The options stay. */
RONDO_API void rondo_draft_clear(rondo_draft *draft);

/*
 * Add the nodes of a plain server list: `address [weight [name]] [zone=Z] [state=S]` on each line.
 * `text` needs no terminator. Messages begin with `source`, if it is not NULL, and the line.
 * Errors: as rondo_draft_add(), and RONDO_ERR_INVALID if the list names no node.
 */
RONDO_API rondo_status rondo_draft_read_list(rondo_draft *draft, const char *text, size_t len,
                                             const char *source, rondo_error *err);

/* The recorded owners of a partition ring; see <rondo/partitions.h>. */
typedef struct rondo_chash rondo_chash;

/*
 * Record who owns each partition, or forget it if `owners` is NULL. The draft takes a reference
 * of its own. Owners are named by identity, and are checked against the nodes by a build.
 * Errors: RONDO_ERR_UNSUPPORTED if the scheme has no partitions.
 */
RONDO_API rondo_status rondo_draft_set_owners(rondo_draft *draft, const rondo_chash *owners,
                                              rondo_error *err);

/* NULL if none are recorded. */
RONDO_API const rondo_chash *rondo_draft_owners(const rondo_draft *draft);

RONDO_END_DECLS

#endif
