/* Records as the keys PREFIX/FOLDER/NAME. Each swap is a transaction on one key's revision. */
#include "store/etcd/etcd.h"

#include "base/support.h"
#include "store/etcd/base64.h"
#include "store/etcd/client.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_KEY_BYTES = 512,
    REST_MS = 200
};

typedef struct etcd_store {
    rondo_store store;
    etcd_cluster cluster;
    etcd_client *client;
    int64_t listed_at; /* the cluster's revision when the rings were last listed */
} etcd_store;

/* The gateway writes 64-bit numbers as strings, and leaves out zeros. */
static int64_t number_in(const json_t *object, const char *field) {
    const char *text = json_string_value(json_object_get(object, field));
    return text != NULL ? strtoll(text, NULL, 10) : 0;
}

static int64_t revision_of(const json_t *reply) {
    return number_in(json_object_get(reply, "header"), "revision");
}

static size_t write_key(const etcd_store *etcd, const char *folder, const char *name,
                        char key[MAX_KEY_BYTES]) {
    return (size_t)snprintf(key, MAX_KEY_BYTES, "%s/%s/%s", etcd->cluster.prefix, folder, name);
}

/* {key} for one record. */
static json_t *range_of(const etcd_store *etcd, const store_record *record) {
    char key[MAX_KEY_BYTES];
    size_t len = write_key(etcd, record->folder, record->name, key);
    return json_pack("{s:o}", "key", base64_encode(key, len));
}

/* {key, range_end} for each name in `folder` that has `prefix`. */
static json_t *range_under(const etcd_store *etcd, const char *folder, const char *prefix) {
    char key[MAX_KEY_BYTES];
    size_t len = write_key(etcd, folder, prefix, key);
    json_t *first = base64_encode(key, len);
    key[len - 1]++;
    return json_pack("{s:o, s:o}", "key", first, "range_end", base64_encode(key, len));
}

static json_t *with(json_t *object, const char *field, json_t *value) {
    if (json_object_set_new(object, field, value) != 0) {
        json_decref(object);
        return NULL;
    }
    return object;
}

static json_t *first_event_after(const etcd_store *etcd, json_t *range, int64_t revision) {
    return etcd_first_event(etcd->client,
                            with(range, "start_revision", json_integer(revision + 1)));
}

static rondo_status fail_to_decode(const rondo_store *store, rondo_error *err) {
    return FAIL(err, RONDO_ERR_IO, "%s: cannot decode etcd's reply", store->location);
}

/* ---- Reading ---- */

static rondo_status get(rondo_store *store, store_record *record, rondo_error *err) {
    const etcd_store *etcd = (etcd_store *)store;
    json_t *reply;
    rondo_status status =
        etcd_call(etcd->client, "/v3/kv/range", range_of(etcd, record), NULL, &reply, err);
    const json_t *found = json_array_get(json_object_get(reply, "kvs"), 0);
    record->read_at = revision_of(reply);
    record->version = number_in(found, "mod_revision");
    if (found != NULL &&
        (record->text = base64_decode(json_object_get(found, "value"), &record->len)) == NULL) {
        status = fail_to_decode(store, err);
    }
    json_decref(reply);
    return status;
}

static rondo_status list(rondo_store *store, const char *folder, const char *prefix, json_t *stamps,
                         rondo_error *err) {
    etcd_store *etcd = (etcd_store *)store;
    json_t *request = with(range_under(etcd, folder, prefix), "keys_only", json_true());
    json_t *reply;
    rondo_status status = etcd_call(etcd->client, "/v3/kv/range", request, NULL, &reply, err);
    const json_t *found = json_object_get(reply, "kvs");
    size_t skip = strlen(etcd->cluster.prefix) + strlen(folder) + 2;
    for (size_t i = 0; status == RONDO_OK && i < json_array_size(found); i++) {
        const json_t *item = json_array_get(found, i);
        size_t len;
        char *key = base64_decode(json_object_get(item, "key"), &len);
        if (key == NULL || len < skip ||
            json_object_set_nocheck(stamps, key + skip, json_object_get(item, "mod_revision")) !=
                0) {
            status = fail_to_decode(store, err);
        }
        free(key);
    }
    etcd->listed_at = strcmp(folder, RINGS) == 0 ? revision_of(reply) : etcd->listed_at;
    json_decref(reply);
    return status;
}

/*
 * Each watch starts from a fresh listing, so there is no old revision to resume from: compaction,
 * a lost leader and a restored backup all just end one watch early.
 */
static void idle(rondo_store *store) {
    const etcd_store *etcd = (etcd_store *)store;
    int64_t rested = rondo_store_ticks_ms() + REST_MS;
    json_t *event = first_event_after(etcd, range_under(etcd, RINGS, ""), etcd->listed_at);
    rondo_store_pause(store, event != NULL ? 0 : rested - rondo_store_ticks_ms(), NULL);
    json_decref(event);
}

/* ---- Writing ---- */

/* `value` is NULL for a removal. */
static json_t *transaction(const etcd_store *etcd, const store_record *old, json_t *value) {
    json_t *compare = with(with(range_of(etcd, old), "target", json_string("MOD")), "mod_revision",
                           json_integer(old->version));
    json_t *action = value != NULL ? with(range_of(etcd, old), "value", json_incref(value))
                                   : range_of(etcd, old);
    return json_pack("{s:[o], s:[{s:o}]}", "compare", compare, "success",
                     value != NULL ? "request_put" : "request_delete_range", action);
}

static rondo_status fail_overtaken(const store_record *old, rondo_error *err) {
    return FAIL(err, RONDO_ERR_CONFLICT, "another writer changed '%s' first", old->name);
}

/*
 * A try that got no answer may be why the next one lost. Making the edit again would make it
 * twice, so ask etcd which write it was that followed the read.
 */
static rondo_status find_winner(const etcd_store *etcd, const store_record *old,
                                const json_t *value, rondo_error *err) {
    json_t *event = first_event_after(etcd, range_of(etcd, old), old->read_at);
    if (event == NULL) {
        return FAIL(err, RONDO_ERR_IO, "%s: etcd's answer was lost", etcd->store.location);
    }
    bool removed = json_object_get(event, "type") != NULL;
    bool ours = value == NULL
                    ? removed
                    : json_equal(json_object_get(json_object_get(event, "kv"), "value"), value);
    json_decref(event);
    return ours ? RONDO_OK : fail_overtaken(old, err);
}

static rondo_status swap(rondo_store *store, const store_record *old, const char *text, size_t len,
                         rondo_error *err) {
    const etcd_store *etcd = (etcd_store *)store;
    json_t *value = text != NULL ? base64_encode(text, len) : NULL;
    if (text != NULL && value == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    bool unanswered = false;
    json_t *reply;
    rondo_status status = etcd_call(etcd->client, "/v3/kv/txn", transaction(etcd, old, value),
                                    &unanswered, &reply, err);
    if (status == RONDO_OK && !json_is_true(json_object_get(reply, "succeeded"))) {
        status = unanswered ? find_winner(etcd, old, value, err) : fail_overtaken(old, err);
    }
    if (unanswered && status != RONDO_OK && status != RONDO_ERR_CONFLICT) {
        rondo_error_prefix(
            err, "'%s' may or may not have been changed, so look before trying again", old->name);
    }
    json_decref(reply);
    json_decref(value);
    return status;
}

/* ---- Opening ---- */

static void close_store(rondo_store *store) {
    etcd_client_free(((etcd_store *)store)->client);
}

static const store_backend ETCD = {
    .suffix = "", .get = get, .swap = swap, .list = list, .idle = idle, .close = close_store};

rondo_status store_open_any(const char *location, rondo_store **out, rondo_error *err) {
    location = rondo_store_choose(location);
    if (location == NULL || !etcd_is_url(location)) {
        return rondo_store_open(location, out, err);
    }
    *out = NULL;
    rondo_store *store;
    rondo_status status = rondo_store_new(&ETCD, sizeof(etcd_store), location, &store, err);
    if (status != RONDO_OK) {
        return status;
    }
    etcd_store *etcd = (etcd_store *)store;
    status = etcd_cluster_read(location, &etcd->cluster, err);
    if (status == RONDO_OK && (etcd->client = etcd_client_new(&etcd->cluster, store)) == NULL) {
        status = FAIL_NO_MEMORY(err);
    }
    if (status != RONDO_OK) {
        rondo_store_close(store);
        return status;
    }
    *out = store;
    return RONDO_OK;
}
