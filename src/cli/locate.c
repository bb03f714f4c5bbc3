#include "cli/locate.h"

#include "base/support.h"
#include "cli/keys.h"
#include "cli/owners.h"
#include "cli/ring_source.h"
#include "report/compose.h"
#include "report/key.h"
#include "report/plan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    KEPT_INDEXES = 1 << 14 /* writing one out costs more than finding it */
};

typedef struct index_text {
    uint32_t position;
    uint8_t len; /* 0 until it is written */
    char digits[RONDO_WIDE_TEXT_BYTES];
} index_text;

typedef struct locator {
    const rondo_chash *chash;
    size_t replicas;
    bool json;
    /* With owners. */
    const rondo_ring *ring;
    bool up[RONDO_MAX_NODES];
    /* Without. */
    rondo_key type; /* empty for none */
    rondo_key bucket;
    uint32_t *positions;

    rondo_preference *list;
    index_text indexes[KEPT_INDEXES];
} locator;

static const char *node_of(const locator *job, const rondo_preference *entry) {
    return rondo_node_identity(rondo_ring_node(job->ring, entry->node));
}

static int print_json_line(const locator *job, rondo_key key, size_t count) {
    json_t *partitions = json_array();
    for (const rondo_preference *entry = job->list; entry < job->list + count; entry++) {
        json_t *partition = report_partition(job->chash, entry->position);
        if (job->ring != NULL) {
            partition = report_merge(partition, json_pack("{ss sb}", "node", node_of(job, entry),
                                                          "fallback", entry->fallback));
        }
        partitions = report_append(partitions, partition);
    }
    json_t *report = report_merge(report_with_key(json_object(), key.bytes, key.len),
                                  json_pack("{so}", "partitions", partitions));
    int failed = json_dumpf(report, stdout, JSON_COMPACT);
    json_decref(report);
    putchar('\n');
    return failed && !ferror(stdout) ? cli_fail("out of memory") : CLI_OK;
}

static void print_index(locator *job, uint32_t position) {
    index_text *text = &job->indexes[position % KEPT_INDEXES];
    if (text->len == 0 || text->position != position) {
        rondo_wide_decimal(rondo_chash_index(job->chash, position), text->digits);
        text->len = (uint8_t)strlen(text->digits);
        text->position = position;
    }
    fwrite_unlocked(text->digits, 1, text->len, stdout);
}

static int print_line(locator *job, rondo_key key, size_t count) {
    fwrite_unlocked(key.bytes, 1, key.len, stdout);
    for (const rondo_preference *entry = job->list; entry < job->list + count; entry++) {
        putchar_unlocked('\t');
        print_index(job, entry->position);
        if (job->ring != NULL) {
            putchar_unlocked(':');
            fputs_unlocked(node_of(job, entry), stdout);
            fputs_unlocked(entry->fallback ? ":fallback" : ":primary", stdout);
        }
    }
    putchar_unlocked('\n');
    return ferror_unlocked(stdout) ? CLI_FAILED : CLI_OK;
}

static size_t list_successors(locator *job, rondo_key key) {
    rondo_wide hash = rondo_key_of_object(job->type.len > 0 ? &job->type : NULL, job->bucket, key);
    size_t count = rondo_chash_successors(job->chash, hash, job->replicas, job->positions);
    for (size_t i = 0; i < count; i++) {
        job->list[i].position = job->positions[i];
    }
    return count;
}

static int answer(void *context, const rondo_key *keys, size_t count) {
    locator *job = context;
    uint64_t hashes[CLI_KEY_BATCH] = {0};
    if (job->ring != NULL) {
        rondo_ring_hash_batch(job->ring, keys, count, hashes);
    }
    int status = CLI_OK;
    for (size_t i = 0; i < count && status == CLI_OK; i++) {
        size_t found = job->ring != NULL
                           ? rondo_ring_preference_list(job->ring, hashes[i], job->replicas,
                                                        job->up, job->list)
                           : list_successors(job, keys[i]);
        status = job->json ? print_json_line(job, keys[i], found) : print_line(job, keys[i], found);
    }
    return status;
}

static int answer_all(const cli_args *args, locator *job) {
    size_t room = rondo_chash_max_n(job->chash, job->replicas) + 1;
    job->positions = calloc(room, sizeof *job->positions);
    job->list = calloc(room, sizeof *job->list);
    int status = job->positions != NULL && job->list != NULL ? cli_keys_from_args(args, answer, job)
                                                             : cli_fail("out of memory");
    free(job->positions);
    free(job->list);
    return status;
}

/* ---- With owners ---- */

/* A node's name, or else several with commas between them. */
static int mark_down(const cli_args *args, locator *job, const char *names) {
    const rondo_draft *draft = rondo_ring_draft(job->ring);
    do {
        size_t len =
            rondo_draft_find(draft, names) != RONDO_NO_NODE ? strlen(names) : strcspn(names, ",");
        char name[RONDO_MAX_NAME_BYTES + 2];
        snprintf(name, sizeof name, "%.*s", (int)len, names);
        rondo_index node = rondo_draft_find(draft, name);
        if (node == RONDO_NO_NODE) {
            return cli_fail("--down: %s has no node '%s'; give a node's name, or its address",
                            cli_ring_name(args), name);
        }
        job->up[node] = false;
        names += len;
    } while (*names++ == ',');
    return CLI_OK;
}

static int learn_who_is_up(const cli_args *args, locator *job) {
    for (size_t i = 0; i < rondo_ring_count(job->ring); i++) {
        job->up[i] = rondo_ring_node(job->ring, i)->state == RONDO_UP;
    }
    int status = CLI_OK;
    const char *names;
    for (size_t at = 0; status == CLI_OK && (names = cli_next_value(args, "down", &at)) != NULL;) {
        status = mark_down(args, job, names);
    }
    return status;
}

static int locate_on_ring(const cli_args *args, locator *job) {
    rondo_ring *ring;
    int status = cli_open_partition_ring(args, &ring);
    if (status == CLI_OK) {
        job->ring = ring;
        job->chash = rondo_draft_owners(rondo_ring_draft(ring));
        status = learn_who_is_up(args, job);
    }
    if (status == CLI_OK) {
        status = answer_all(args, job);
    }
    rondo_ring_release(ring);
    return status;
}

/* ---- Without ---- */

static int check_without_owners(const cli_args *args) {
    static const char *const allowed[] = {"partitions", "bucket", "type",
                                          "replicas",   "json",   "store"};
    for (size_t i = 0; i < args->setting_count; i++) {
        bool known = false;
        for (size_t j = 0; j < COUNT_OF(allowed); j++) {
            known |= strcmp(args->settings[i].name, allowed[j]) == 0;
        }
        if (!known) {
            return cli_usage(args, "--%s needs a ring: add --owners FILE or --ring NAME",
                             args->settings[i].name);
        }
    }
    return cli_given(args, "bucket")
               ? CLI_OK
               : cli_usage(args,
                           "name the keys' bucket with --bucket; Riak hashes the two together");
}

static int locate_in_bucket(const cli_args *args, locator *job) {
    uint64_t partitions = 64;
    if (check_without_owners(args) != CLI_OK ||
        !cli_number(args, "partitions", 1, RONDO_MAX_POINTS, &partitions)) {
        return CLI_USAGE;
    }
    const char *bucket = cli_value(args, "bucket");
    const char *type = cli_value(args, "type");
    job->bucket = (rondo_key){bucket, strlen(bucket)};
    job->type = (rondo_key){type, type == NULL || strcmp(type, "default") == 0 ? 0 : strlen(type)};

    rondo_chash *chash;
    rondo_error err;
    if (rondo_chash_fresh((size_t)partitions, "anyone", &chash, &err) != RONDO_OK) {
        return cli_fail_with(&err);
    }
    job->chash = chash;
    int status = answer_all(args, job);
    rondo_chash_release(chash);
    return status;
}

int cli_locate(const cli_args *args) {
    uint64_t replicas = 3;
    if (!cli_number(args, "replicas", 1, RONDO_MAX_POINTS, &replicas)) {
        return CLI_USAGE;
    }
    locator *job = calloc(1, sizeof *job);
    if (job == NULL) {
        return cli_fail("out of memory");
    }
    job->replicas = (size_t)replicas;
    job->json = cli_given(args, "json");
    int status =
        cli_ring_name(args) != NULL ? locate_on_ring(args, job) : locate_in_bucket(args, job);
    free(job);
    return status;
}
