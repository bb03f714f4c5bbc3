/* A candidate's ring, and the flags that name it. */
#include "analysis/identify.h"
#include "base/support.h"
#include "ring/draft.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The value that a candidate gives an option of `scheme`, or NULL if it leaves it alone. */
static const char *option_value(const rondo_candidate *candidate, const rondo_scheme *scheme,
                                const rondo_draft *servers, size_t id) {
    if (!(scheme->options & BIT(id))) {
        return NULL;
    }
    switch (id) {
    case OPTION_KEY_HASH:
        return candidate->key_hash;
    case OPTION_POINT_HASH:
        return candidate->point_hash;
    case OPTION_HASH_TAG:
        return candidate->hash_tag;
    default:
        return rondo_draft_option(servers, rondo_option(id)->name);
    }
}

static rondo_status add_nodes(const rondo_candidate *candidate, const rondo_draft *servers,
                              rondo_draft *draft, rondo_error *err) {
    rondo_status status = RONDO_OK;
    if (servers->owners != NULL && draft->scheme == servers->scheme) {
        status = rondo_draft_set_owners(draft, servers->owners, err);
    }
    for (size_t i = 0; status == RONDO_OK && i < servers->count; i++) {
        rondo_node node = servers->nodes[i];
        node.name = candidate->without_names ? NULL : node.name;
        node.weight = candidate->without_weights ? 1 : node.weight;
        node.data_len = 0;
        status = rondo_draft_add(draft, &node, err);
    }
    return status;
}

rondo_status rondo_candidate_build(const rondo_candidate *candidate, const rondo_draft *servers,
                                   bool with_nodes, rondo_ring **out, rondo_error *err) {
    *out = NULL;
    rondo_draft *draft = NULL;
    rondo_status status = rondo_draft_new(candidate->scheme, &draft, err);
    for (size_t id = 0; status == RONDO_OK && id < OPTION_COUNT; id++) {
        const char *value = option_value(candidate, draft->scheme, servers, id);
        if (value != NULL) {
            status = rondo_draft_set_option(draft, rondo_option(id)->name, value, err);
        }
    }
    if (status == RONDO_OK && with_nodes) {
        status = add_nodes(candidate, servers, draft, err);
    }
    if (status == RONDO_OK) {
        status = rondo_ring_build(draft, out, err);
    }
    rondo_draft_free(draft);
    return status;
}

/* Counts every byte, and writes them too once it has somewhere to. */
typedef struct writer {
    char *text;
    size_t len;
} writer;

static void put(writer *out, const char *bytes, size_t len) {
    if (out->text != NULL) {
        memcpy(out->text + out->len, bytes, len);
    }
    out->len += len;
}

static void put_text(writer *out, const char *text) {
    put(out, text, strlen(text));
}

static void put_word(writer *out, const char *word) {
    if (word[0] != '\0' && word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789_-:.")] == '\0') {
        put_text(out, word);
        return;
    }
    put_text(out, "'");
    for (; *word != '\0'; word++) {
        put(out, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    }
    put_text(out, "'");
}

/* The flags and then the reason, each with its terminator. */
static void put_texts(writer *out, const rondo_candidate *candidate, const rondo_draft *servers) {
    const rondo_scheme *scheme = NULL;
    rondo_scheme_find(candidate->scheme, &scheme, NULL);
    put_text(out, "--scheme ");
    put_text(out, candidate->scheme);
    for (size_t id = 0; id < OPTION_COUNT; id++) {
        const rondo_option_info *option = rondo_option(id);
        const char *value = option_value(candidate, scheme, servers, id);
        if (value == NULL || (option->value == NULL && strcmp(value, "true") != 0)) {
            continue;
        }
        put_text(out, " --");
        put_text(out, option->name);
        if (option->value != NULL) {
            put_text(out, " ");
            put_word(out, value);
        }
    }
    put(out, "", 1);
    put_text(out, candidate->reason == NULL ? "" : candidate->reason);
    put(out, "", 1);
}

rondo_status rondo_trial_add(rondo_identification *found, const rondo_candidate *candidate,
                             rondo_error *err) {
    if (found->trial_count == found->trial_capacity) {
        size_t capacity = 2 * found->trial_capacity + 64;
        trial *trials = realloc(found->trials, capacity * sizeof *trials);
        if (trials == NULL) {
            return FAIL_NO_MEMORY(err);
        }
        found->trials = trials;
        found->trial_capacity = capacity;
    }
    writer out = {0};
    put_texts(&out, candidate, found->servers);
    out = (writer){malloc(out.len), 0};
    if (out.text == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    put_texts(&out, candidate, found->servers);
    trial *added = &found->trials[found->trial_count];
    *added = (trial){.candidate = *candidate, .number = found->trial_count++, .text = out.text};
    added->candidate.flags = out.text;
    added->candidate.reason = candidate->reason == NULL ? NULL : out.text + strlen(out.text) + 1;
    return RONDO_OK;
}
