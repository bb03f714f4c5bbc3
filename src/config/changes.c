/* Changes to a document. They are made to a copy, so a failure leaves nothing half done. */
#include "base/support.h"

#include <rondo/document.h>

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct changing {
    rondo_document *document;
    bool needs_claim; /* something that a claim depends on has changed */
} changing;

static bool same_text(const char *a, const char *b) {
    return strcmp(a != NULL ? a : "", b != NULL ? b : "") == 0;
}

static bool claims_alike(const rondo_node *a, const rondo_node *b) {
    return a->weight == b->weight && same_text(a->zone, b->zone);
}

static bool takes_keys(const rondo_node *node) {
    return node->state == RONDO_UP && node->weight > 0;
}

/* ---- One node ---- */

/* Put `node` at `index`, which may be the end of the list. */
static rondo_status put_node(rondo_draft *draft, size_t index, const rondo_node *node,
                             rondo_error *err) {
    return index == rondo_draft_count(draft) ? rondo_draft_add(draft, node, err)
                                             : rondo_draft_replace(draft, index, node, err);
}

static double weight_beside(const rondo_draft *draft, size_t index) {
    double total = 0;
    for (size_t i = 0; i < rondo_draft_count(draft); i++) {
        const rondo_node *node = rondo_draft_node(draft, i);
        total += i != index && takes_keys(node) ? node->weight : 0;
    }
    return total;
}

/* Six digits are as good as exact for a share, and can be read in a list. */
static double rounded(double weight) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.6g", weight);
    return strtod(digits, NULL);
}

static rondo_status put_share(rondo_draft *draft, size_t index, rondo_node node, double share,
                              rondo_error *err) {
    double others = weight_beside(draft, index);
    if (!(share > 0 && share < 1)) {
        return FAIL(err, RONDO_ERR_INVALID, "a share must be above 0%% and below 100%%");
    }
    if (others == 0) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "a share needs other nodes that take keys; give a weight");
    }
    double exact = others * share / (1 - share);
    node.weight = rounded(exact);
    rondo_status status = put_node(draft, index, &node, err);
    if (status != RONDO_ERR_UNSUPPORTED || exact >= 0x1p53) {
        return status;
    }
    /* Most compatible schemes take only whole weights. */
    node.weight = (double)(uint64_t)(exact + 0.5);
    double reached = node.weight / (others + node.weight);
    if (reached < 0.9 * share || reached > 1.1 * share) {
        return FAIL(err, RONDO_ERR_UNSUPPORTED,
                    "scheme %s takes whole weights, and beside a total of %g none comes near %g%%; "
                    "give a weight, or multiply the other weights",
                    rondo_draft_scheme(draft), others, 100 * share);
    }
    return put_node(draft, index, &node, err);
}

static rondo_status put_changed(rondo_draft *draft, size_t index, const rondo_node *node,
                                double share, rondo_error *err) {
    return share != 0 ? put_share(draft, index, *node, share, err)
                      : put_node(draft, index, node, err);
}

static rondo_status find_node(const rondo_draft *draft, const char *name, rondo_index *index,
                              rondo_error *err) {
    *index = rondo_draft_find(draft, name);
    return *index != RONDO_NO_NODE ? RONDO_OK
                                   : FAIL(err, RONDO_ERR_NOT_FOUND,
                                          "no node has the name '%s', or that address alone", name);
}

static rondo_status rename_owner(rondo_draft *draft, const char *from, const char *to,
                                 rondo_error *err) {
    const rondo_chash *owners = rondo_draft_owners(draft);
    if (owners == NULL || strcmp(from, to) == 0) {
        return RONDO_OK;
    }
    size_t count = rondo_chash_size(owners);
    const char **names = calloc(count, sizeof *names);
    if (names == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    for (size_t i = 0; i < count; i++) {
        const char *owner = rondo_chash_owner(owners, i);
        names[i] = strcmp(owner, from) == 0 ? to : owner;
    }
    rondo_chash *renamed;
    rondo_status status = rondo_chash_from_owners(names, count, &renamed, err);
    if (status == RONDO_OK) {
        status = rondo_draft_set_owners(draft, renamed, err);
    }
    rondo_chash_release(renamed);
    free(names);
    return status;
}

static rondo_node with_fields(rondo_node node, const rondo_node *from, unsigned fields) {
    node.address = fields & RONDO_FIELD_ADDRESS ? from->address : node.address;
    node.name = fields & RONDO_FIELD_NAME ? from->name : node.name;
    node.zone = fields & RONDO_FIELD_ZONE ? from->zone : node.zone;
    node.weight = fields & RONDO_FIELD_WEIGHT ? from->weight : node.weight;
    node.state = fields & RONDO_FIELD_STATE ? from->state : node.state;
    node.data = fields & RONDO_FIELD_DATA ? from->data : node.data;
    node.data_len = fields & RONDO_FIELD_DATA ? from->data_len : node.data_len;
    return node;
}

static rondo_status set_node(changing *job, const rondo_change *change, rondo_error *err) {
    rondo_draft *draft = job->document->draft;
    rondo_index index;
    rondo_status status = find_node(draft, change->name, &index, err);
    if (status != RONDO_OK) {
        return status;
    }
    const rondo_node *old = rondo_draft_node(draft, index);
    rondo_node node = with_fields(*old, &change->node, change->fields);
    char identity[RONDO_MAX_NAME_BYTES + 1];
    snprintf(identity, sizeof identity, "%s", rondo_node_identity(old));
    job->needs_claim |= change->share != 0 || !claims_alike(old, &node);
    status = put_changed(draft, index, &node, change->share, err);
    if (status != RONDO_OK) {
        return status;
    }
    return rename_owner(draft, identity, rondo_node_identity(rondo_draft_node(draft, index)), err);
}

static rondo_status remove_node(rondo_draft *draft, const char *name, rondo_error *err) {
    rondo_index index;
    rondo_status status = find_node(draft, name, &index, err);
    return status == RONDO_OK ? rondo_draft_remove(draft, index, err) : status;
}

/* ---- The whole list ---- */

/* Each node's index by its identity. rondo_draft_find() would scan the list on every miss. */
static json_t *index_by_identity(const rondo_draft *draft) {
    json_t *indexes = json_object();
    for (size_t i = 0; i < rondo_draft_count(draft); i++) {
        const char *identity = rondo_node_identity(rondo_draft_node(draft, i));
        if (json_object_set_new(indexes, identity, json_integer((json_int_t)i)) != 0) {
            json_decref(indexes);
            return NULL;
        }
    }
    return indexes;
}

static rondo_status add_list(changing *job, const rondo_draft *list, rondo_draft *next,
                             rondo_error *err) {
    const rondo_draft *draft = job->document->draft;
    json_t *indexes = index_by_identity(draft);
    rondo_status status = indexes != NULL ? RONDO_OK : FAIL_NO_MEMORY(err);
    job->needs_claim |= rondo_draft_count(list) != rondo_draft_count(draft);
    for (size_t i = 0; status == RONDO_OK && i < rondo_draft_count(list); i++) {
        rondo_node node = *rondo_draft_node(list, i);
        json_t *index = json_object_get(indexes, rondo_node_identity(&node));
        const rondo_node *old =
            index != NULL ? rondo_draft_node(draft, (size_t)json_integer_value(index)) : NULL;
        job->needs_claim |= old == NULL || !claims_alike(old, &node);
        if (old != NULL) {
            unsigned silent = (node.state == RONDO_UP ? RONDO_FIELD_STATE : 0) |
                              (node.data_len == 0 ? RONDO_FIELD_DATA : 0);
            node = with_fields(node, old, silent);
            node.joined_ms = node.joined_ms != 0 ? node.joined_ms : old->joined_ms;
        }
        status = rondo_draft_add(next, &node, err);
    }
    json_decref(indexes);
    return status;
}

static rondo_status pass_on_owners(changing *job, const rondo_draft *list, rondo_draft *next,
                                   rondo_error *err) {
    const rondo_draft *draft = job->document->draft;
    if (list != draft && rondo_draft_owners(list) != NULL) {
        job->needs_claim = false;
        return rondo_draft_set_owners(next, rondo_draft_owners(list), err);
    }
    if (rondo_draft_layout(next) != RONDO_LAYOUT_PARTITIONS) {
        return RONDO_OK;
    }
    return rondo_draft_set_owners(next, rondo_draft_owners(draft), err);
}

/* Start a draft under `scheme` with those options of `like` that it takes, but not `except`. */
static rondo_status start_like(const char *scheme, const rondo_draft *like, const char *except,
                               rondo_draft **out, rondo_error *err) {
    rondo_status status = rondo_draft_new(scheme, out, err);
    const rondo_option_info *option;
    for (size_t i = 0; status == RONDO_OK && (option = rondo_option(i)) != NULL; i++) {
        const char *value = rondo_draft_option(like, option->name);
        if (value != NULL && !same_text(option->name, except)) {
            rondo_draft_set_option(*out, option->name, value, NULL);
        }
    }
    return status;
}

/* Make the draft afresh, so that the scheme judges every node under its new options. */
static rondo_status redraft(changing *job, const rondo_change *change, rondo_error *err) {
    rondo_draft *draft = job->document->draft;
    bool new_list = change->kind == RONDO_CHANGE_NODES || change->kind == RONDO_CHANGE_LIST;
    const rondo_draft *list = new_list ? change->list : draft;
    const rondo_draft *like = change->kind == RONDO_CHANGE_LIST ? list : draft;
    const char *scheme =
        change->kind == RONDO_CHANGE_SCHEME ? change->name : rondo_draft_scheme(like);
    const char *option = change->kind == RONDO_CHANGE_OPTION ? change->name : NULL;

    rondo_draft *next;
    rondo_status status = start_like(scheme, like, option, &next, err);
    if (status == RONDO_OK && option != NULL && change->value != NULL) {
        status = rondo_draft_set_option(next, option, change->value, err);
    }
    if (status == RONDO_OK) {
        static const char *const goals[] = {"partitions", "spacing", "zone-spacing"};
        for (size_t i = 0; i < COUNT_OF(goals); i++) {
            job->needs_claim |=
                !same_text(rondo_draft_option(draft, goals[i]), rondo_draft_option(next, goals[i]));
        }
        status = add_list(job, list, next, err);
    }
    if (status == RONDO_OK) {
        status = pass_on_owners(job, list, next, err);
    }
    job->document->draft = status == RONDO_OK ? next : draft;
    rondo_draft_free(status == RONDO_OK ? draft : next);
    return status;
}

/* ---- An edit ---- */

static rondo_status check_change(const rondo_change *change, rondo_error *err) {
    rondo_change_kind kind = change->kind;
    bool takes_list = kind == RONDO_CHANGE_NODES || kind == RONDO_CHANGE_LIST;
    bool takes_name = !takes_list && kind != RONDO_CHANGE_ADD && kind != RONDO_CHANGE_CLEAR;
    if (kind > RONDO_CHANGE_SETTING || (takes_list && change->list == NULL) ||
        (takes_name && change->name == NULL)) {
        return FAIL(err, RONDO_ERR_INVALID, "a change lacks a known kind, its name or its list");
    }
    for (size_t i = 0; kind == RONDO_CHANGE_OPTION; i++) {
        if (rondo_option(i) == NULL) {
            return FAIL(err, RONDO_ERR_INVALID, "no scheme has an option '%s'", change->name);
        }
        if (strcmp(rondo_option(i)->name, change->name) == 0) {
            break;
        }
    }
    return RONDO_OK;
}

static rondo_status make_change(changing *job, const rondo_change *change, rondo_error *err) {
    rondo_draft *draft = job->document->draft;
    switch (change->kind) {
    case RONDO_CHANGE_ADD:
        job->needs_claim = true;
        return put_changed(draft, rondo_draft_count(draft), &change->node, change->share, err);
    case RONDO_CHANGE_SET:
        return set_node(job, change, err);
    case RONDO_CHANGE_REMOVE:
        job->needs_claim = true;
        return remove_node(draft, change->name, err);
    case RONDO_CHANGE_CLEAR:
        job->needs_claim = true;
        rondo_draft_clear(draft);
        return RONDO_OK;
    case RONDO_CHANGE_SETTING:
        return rondo_settings_set(&job->document->settings, change->name, change->value, err);
    default:
        return redraft(job, change, err);
    }
}

/* The identities and the addresses of the nodes that take keys, as the keys of an object. */
static json_t *takers_of(const rondo_draft *draft) {
    json_t *takers = json_object();
    for (size_t i = 0; i < rondo_draft_count(draft); i++) {
        const rondo_node *node = rondo_draft_node(draft, i);
        if (takes_keys(node) &&
            (json_object_set(takers, node->address, json_null()) != 0 ||
             json_object_set(takers, rondo_node_identity(node), json_null()) != 0)) {
            json_decref(takers);
            return NULL;
        }
    }
    return takers;
}

static rondo_status stamp_joiners(const rondo_draft *base, rondo_draft *draft, int64_t now_ms,
                                  rondo_error *err) {
    json_t *takers = takers_of(base);
    rondo_status status = takers != NULL ? RONDO_OK : FAIL_NO_MEMORY(err);
    size_t count = json_object_size(takers) > 0 ? rondo_draft_count(draft) : 0;
    for (size_t i = 0; status == RONDO_OK && i < count; i++) {
        rondo_node node = *rondo_draft_node(draft, i);
        if (takes_keys(&node) && json_object_get(takers, node.address) == NULL &&
            json_object_get(takers, rondo_node_identity(&node)) == NULL) {
            node.joined_ms = now_ms;
            status = rondo_draft_replace(draft, i, &node, err);
        }
    }
    json_decref(takers);
    return status;
}

/* A claim of millions of partitions takes long, and only then would the document be too long. */
static rondo_status check_owners_fit(const rondo_draft *draft, rondo_error *err) {
    const char *partitions = rondo_draft_option(draft, "partitions");
    size_t shortest = rondo_draft_count(draft) > 0 ? RONDO_MAX_NAME_BYTES : 0;
    for (size_t i = 0; i < rondo_draft_count(draft); i++) {
        shortest = min_size(shortest, strlen(rondo_node_identity(rondo_draft_node(draft, i))));
    }
    size_t most = RONDO_MAX_DOCUMENT_BYTES / (shortest + strlen("    \"\",\n"));
    if (partitions != NULL && strtoull(partitions, NULL, 10) > most) {
        return FAIL(err, RONDO_ERR_LIMIT,
                    "the owners of %s partitions would pass the limit of %d MiB on a ring's "
                    "document; use fewer partitions, or shorter names",
                    partitions, RONDO_MAX_DOCUMENT_BYTES >> 20);
    }
    return RONDO_OK;
}

static rondo_status claim_if_needed(const changing *job, rondo_plan **plan, rondo_error *err) {
    rondo_draft *draft = job->document->draft;
    const rondo_chash *owners = rondo_draft_owners(draft);
    if (rondo_draft_layout(draft) != RONDO_LAYOUT_PARTITIONS ||
        (owners != NULL && !job->needs_claim)) {
        return RONDO_OK;
    }
    if (owners != NULL && rondo_draft_count(draft) == 0) {
        /* The owners go with the last node, and may be all that records their number. */
        char partitions[24];
        snprintf(partitions, sizeof partitions, "%zu", rondo_chash_partitions(owners));
        rondo_draft_set_option(draft, "partitions", partitions, NULL);
    }
    rondo_status status = check_owners_fit(draft, err);
    return status == RONDO_OK ? rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, plan, err) : status;
}

static rondo_status make_changes(changing *job, const rondo_change *changes, size_t count,
                                 rondo_error *err) {
    for (size_t i = 0; i < count; i++) {
        rondo_status status = check_change(&changes[i], err);
        if (status == RONDO_OK) {
            status = make_change(job, &changes[i], err);
        }
        if (status != RONDO_OK) {
            return status;
        }
    }
    return rondo_settings_check(&job->document->settings, err);
}

rondo_status rondo_document_change(const rondo_document *base, const rondo_change *changes,
                                   size_t count, int64_t now_ms, rondo_document **out,
                                   rondo_plan **plan, rondo_error *err) {
    changing job = {0};
    *out = NULL;
    if (plan != NULL) {
        *plan = NULL;
    }
    rondo_status status = rondo_document_new(base->draft, &job.document, err);
    if (status != RONDO_OK) {
        return status;
    }
    job.document->settings = base->settings;
    status = make_changes(&job, changes, count, err);
    if (status == RONDO_OK) {
        status = stamp_joiners(base->draft, job.document->draft, now_ms, err);
    }
    if (status == RONDO_OK) {
        status = claim_if_needed(&job, plan, err);
    }
    if (status != RONDO_OK) {
        rondo_document_free(job.document);
        return status;
    }
    *out = job.document;
    return RONDO_OK;
}
