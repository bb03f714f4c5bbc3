#include "ring/draft.h"

#include "base/support.h"
#include "hash/xxh3.h"

#include <rondo/partitions.h>

#include <stdlib.h>
#include <string.h>

/* ---- The index by identity ---- */

/* The bucket that holds `identity`, or the empty one where it belongs. */
static rondo_index *bucket_of(const rondo_draft *draft, const char *identity) {
    size_t mask = 2 * draft->capacity - 1;
    for (size_t at = (size_t)XXH3_64bits(identity, strlen(identity));; at++) {
        rondo_index *bucket = &draft->by_identity[at & mask];
        if (*bucket == RONDO_NO_NODE ||
            strcmp(rondo_node_identity(&draft->nodes[*bucket]), identity) == 0) {
            return bucket;
        }
    }
}

static void reindex(rondo_draft *draft) {
    for (size_t i = 0; i < 2 * draft->capacity; i++) {
        draft->by_identity[i] = RONDO_NO_NODE;
    }
    for (size_t i = 0; i < draft->count; i++) {
        *bucket_of(draft, rondo_node_identity(&draft->nodes[i])) = (rondo_index)i;
    }
}

rondo_index rondo_draft_find_identity(const rondo_draft *draft, const char *identity) {
    return draft->count == 0 ? RONDO_NO_NODE : *bucket_of(draft, identity);
}

rondo_index rondo_draft_find(const rondo_draft *draft, const char *identity) {
    rondo_index found = rondo_draft_find_identity(draft, identity);
    if (found != RONDO_NO_NODE) {
        return found;
    }
    size_t matches = 0;
    for (size_t i = 0; i < draft->count; i++) {
        if (strcmp(draft->nodes[i].address, identity) == 0) {
            found = (rondo_index)i;
            matches++;
        }
    }
    return matches == 1 ? found : RONDO_NO_NODE;
}

/* ---- Owning nodes ---- */

static size_t length_of(const char *text) {
    return text == NULL ? 0 : strlen(text);
}

static const char *pack(char **cursor, const void *bytes, size_t len) {
    if (len == 0) {
        return NULL;
    }
    char *copy = memcpy(*cursor, bytes, len);
    copy[len] = '\0';
    *cursor += len + 1;
    return copy;
}

static bool copy_node(const rondo_node *node, rondo_node *copy) {
    size_t address = strlen(node->address);
    size_t name = length_of(node->name);
    size_t zone = length_of(node->zone);
    size_t data = node->data == NULL ? 0 : node->data_len;
    /* Data is aligned as malloc() would have it, so that it can hold the caller's struct. */
    size_t data_at = (address + name + zone + 3 + 15) & ~(size_t)15;
    char *block = malloc(data_at + data + 1);
    if (block == NULL) {
        return false;
    }
    *copy = *node;
    copy->address = memcpy(block, node->address, address + 1);
    char *cursor = block + address + 1;
    copy->name = pack(&cursor, node->name, name);
    copy->zone = pack(&cursor, node->zone, zone);
    cursor = block + data_at;
    copy->data = pack(&cursor, node->data, data);
    copy->data_len = data;
    copy->weight = node->weight == 0 ? 0 : node->weight; /* never -0 */
    return true;
}

static void free_node(const rondo_node *node) {
    free((void *)node->address);
}

static bool grow(rondo_draft *draft) {
    size_t capacity = max_size(2 * draft->capacity, 8);
    rondo_index *by_identity = malloc(2 * capacity * sizeof *by_identity);
    rondo_node *nodes = by_identity ? realloc(draft->nodes, capacity * sizeof *nodes) : NULL;
    if (nodes == NULL) {
        free(by_identity);
        return false;
    }
    free(draft->by_identity);
    draft->by_identity = by_identity;
    draft->nodes = nodes;
    draft->capacity = capacity;
    reindex(draft);
    return true;
}

static rondo_status append(rondo_draft *draft, const rondo_node *node, rondo_error *err) {
    rondo_node copy;
    if (!copy_node(node, &copy)) {
        return FAIL_NO_MEMORY(err);
    }
    if (draft->count == draft->capacity && !grow(draft)) {
        free_node(&copy);
        return FAIL_NO_MEMORY(err);
    }
    *bucket_of(draft, rondo_node_identity(&copy)) = (rondo_index)draft->count;
    draft->nodes[draft->count++] = copy;
    return RONDO_OK;
}

/* ---- Drafts ---- */

rondo_status rondo_draft_new(const char *scheme, rondo_draft **out, rondo_error *err) {
    *out = NULL;
    const rondo_scheme *found;
    rondo_status status = rondo_scheme_find(scheme, &found, err);
    if (status != RONDO_OK) {
        return status;
    }
    *out = calloc(1, sizeof **out);
    if (*out == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    (*out)->scheme = found;
    rondo_options_init(&(*out)->options, found);
    return RONDO_OK;
}

rondo_status rondo_draft_copy(const rondo_draft *draft, rondo_draft **out, rondo_error *err) {
    *out = NULL;
    rondo_draft *copy = calloc(1, sizeof *copy);
    if (copy == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    copy->scheme = draft->scheme;
    copy->options = draft->options;
    copy->owners = draft->owners == NULL ? NULL : rondo_chash_retain(draft->owners);
    for (size_t i = 0; i < draft->count; i++) {
        rondo_status status = append(copy, &draft->nodes[i], err);
        if (status != RONDO_OK) {
            rondo_draft_free(copy);
            return status;
        }
    }
    *out = copy;
    return RONDO_OK;
}

void rondo_draft_free(rondo_draft *draft) {
    if (draft != NULL) {
        rondo_draft_clear(draft);
        rondo_chash_release(draft->owners);
        free(draft->nodes);
        free(draft->by_identity);
        free(draft);
    }
}

const char *rondo_draft_scheme(const rondo_draft *draft) {
    return draft->scheme->name;
}

rondo_layout_kind rondo_draft_layout(const rondo_draft *draft) {
    return draft->scheme->layout->kind;
}

size_t rondo_draft_count(const rondo_draft *draft) {
    return draft->count;
}

const rondo_node *rondo_draft_node(const rondo_draft *draft, size_t index) {
    return index < draft->count ? &draft->nodes[index] : NULL;
}

/* Whether `node` may stand at `index`. */
static rondo_status admit(const rondo_draft *draft, size_t index, const rondo_node *given,
                          rondo_error *err) {
    rondo_node node = *given;
    node.name = length_of(node.name) > 0 ? node.name : NULL;
    node.zone = length_of(node.zone) > 0 ? node.zone : NULL;
    rondo_status status = rondo_node_check(&node, err);
    if (status != RONDO_OK) {
        return status;
    }
    rondo_index twin = rondo_draft_find_identity(draft, rondo_node_identity(&node));
    if (twin != RONDO_NO_NODE && twin != index) {
        return FAIL(err, RONDO_ERR_EXISTS,
                    "duplicate node '%s' is already listed; keep one entry, and give it more "
                    "weight for more keys",
                    rondo_node_identity(&node));
    }
    const rondo_layout *layout = draft->scheme->layout;
    return layout->check_node == NULL ? RONDO_OK : layout->check_node(draft, &node, err);
}

static rondo_status no_such_index(const rondo_draft *draft, size_t index, rondo_error *err) {
    return FAIL(err, RONDO_ERR_NOT_FOUND, "there is no node %zu in a list of %zu", index,
                draft->count);
}

rondo_status rondo_draft_add(rondo_draft *draft, const rondo_node *node, rondo_error *err) {
    if (draft->count == RONDO_MAX_NODES) {
        return FAIL(err, RONDO_ERR_LIMIT, "too many nodes; the limit is %d", RONDO_MAX_NODES);
    }
    rondo_status status = admit(draft, draft->count, node, err);
    return status == RONDO_OK ? append(draft, node, err) : status;
}

rondo_status rondo_draft_replace(rondo_draft *draft, size_t index, const rondo_node *node,
                                 rondo_error *err) {
    rondo_status status =
        index < draft->count ? admit(draft, index, node, err) : no_such_index(draft, index, err);
    if (status != RONDO_OK) {
        return status;
    }
    rondo_node copy;
    if (!copy_node(node, &copy)) {
        return FAIL_NO_MEMORY(err);
    }
    bool renamed = rondo_draft_find_identity(draft, rondo_node_identity(&copy)) != index;
    free_node(&draft->nodes[index]);
    draft->nodes[index] = copy;
    if (renamed) {
        reindex(draft);
    }
    return RONDO_OK;
}

rondo_status rondo_draft_remove(rondo_draft *draft, size_t index, rondo_error *err) {
    if (index >= draft->count) {
        return no_such_index(draft, index, err);
    }
    free_node(&draft->nodes[index]);
    draft->count--;
    memmove(&draft->nodes[index], &draft->nodes[index + 1],
            (draft->count - index) * sizeof *draft->nodes);
    reindex(draft);
    return RONDO_OK;
}

void rondo_draft_truncate(rondo_draft *draft, size_t count) {
    while (draft->count > count) {
        free_node(&draft->nodes[--draft->count]);
    }
    reindex(draft);
}

void rondo_draft_clear(rondo_draft *draft) {
    rondo_draft_truncate(draft, 0);
}

rondo_status rondo_draft_set_owners(rondo_draft *draft, const rondo_chash *owners,
                                    rondo_error *err) {
    if (owners != NULL && rondo_draft_layout(draft) != RONDO_LAYOUT_PARTITIONS) {
        return FAIL(err, RONDO_ERR_UNSUPPORTED,
                    "scheme %s has no partitions, so it takes no owners; they belong to riak",
                    draft->scheme->name);
    }
    rondo_chash *previous = draft->owners;
    draft->owners = owners == NULL ? NULL : rondo_chash_retain(owners);
    rondo_chash_release(previous);
    return RONDO_OK;
}

const rondo_chash *rondo_draft_owners(const rondo_draft *draft) {
    return draft->owners;
}
