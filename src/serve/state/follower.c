#include "serve/state/follower.h"

#include "base/support.h"
#include "serve/clock.h"
#include "serve/log.h"
#include "store/etcd/etcd.h"

#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    RETRY_MS = 250
};

struct serve_follower {
    serve_catalog *catalog;
    serve_inbox *inbox;
    rondo_store *store;
    pthread_t thread;
    bool running;
    atomic_bool stopping;
    bool has_tried;

    /* Held from reading a ring to posting it: revisions have no order, so the posts must. */
    pthread_mutex_t lock;
    json_t *revisions; /* by name, of each ring that was posted; 0 after a problem */
};

/* ---- News for the loop ---- */

typedef struct news {
    serve_task task;
    serve_follower *follower;
    char name[RONDO_MAX_STORE_NAME_BYTES + 1];
    serve_version *version;
    rondo_error problem; /* without a version; RONDO_ERR_NOT_FOUND if the ring is gone */
    bool recalled;
    rondo_health health[];
} news;

static news *new_news(serve_follower *follower, const char *name, size_t recalled_nodes) {
    news *item = calloc(1, sizeof *item + recalled_nodes * sizeof(rondo_health));
    if (item != NULL) {
        item->follower = follower;
        item->recalled = recalled_nodes > 0;
        snprintf(item->name, sizeof item->name, "%s", name);
    }
    return item;
}

static void on_ring_news(serve_task *task) {
    news *item = SERVE_OWNER_OF(task, news, task);
    serve_catalog *catalog = item->follower->catalog;
    if (item->version != NULL) {
        serve_catalog_put(catalog, item->version, item->recalled ? item->health : NULL);
    } else if (item->problem.status == RONDO_ERR_NOT_FOUND) {
        serve_catalog_remove(catalog, item->name);
    } else {
        serve_catalog_put_problem(catalog, item->name, item->problem.message);
    }
    serve_version_release(item->version);
    free(item);
}

static void on_store_news(serve_task *task) {
    news *item = SERVE_OWNER_OF(task, news, task);
    serve_follower *follower = item->follower;
    bool in_step = item->problem.status == RONDO_OK;
    if (!in_step) {
        serve_log_warning("cannot read the store, so the last rings are served: %s",
                          item->problem.message);
    } else if (follower->has_tried) {
        serve_log_info("the store answers again");
    }
    follower->has_tried = true;
    serve_catalog_set_in_step(follower->catalog, in_step);
    free(item);
}

/* ---- One ring, under the lock ---- */

static void post_ring(serve_follower *follower, news *item) {
    if (item->version == NULL && item->problem.status == RONDO_ERR_NOT_FOUND) {
        json_object_del(follower->revisions, item->name);
    } else {
        uint64_t revision = item->version != NULL ? item->version->document->revision : 0;
        json_object_set_new(follower->revisions, item->name, json_integer((json_int_t)revision));
    }
    serve_inbox_post(follower->inbox, &item->task, on_ring_news);
}

static bool was_posted(const serve_follower *follower, const char *name, uint64_t revision) {
    return (uint64_t)json_integer_value(json_object_get(follower->revisions, name)) == revision;
}

/* These pass, so the ring must be read again. Other faults last until the ring is next changed. */
static bool is_passing(rondo_status status) {
    return status == RONDO_ERR_IO || status == RONDO_ERR_CANCELLED || status == RONDO_ERR_NO_MEMORY;
}

static rondo_status refresh_locked(serve_follower *follower, rondo_store *store, const char *name,
                                   rondo_error *err) {
    news *item = new_news(follower, name, 0);
    if (item == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_document *document = NULL;
    rondo_status status = rondo_store_read(store, name, NULL, &document, &item->problem);
    if (status == RONDO_OK && was_posted(follower, name, document->revision)) {
        rondo_document_free(document);
        free(item);
        return RONDO_OK;
    }
    if (status == RONDO_OK) {
        status = serve_version_new(name, document, &item->version, &item->problem);
    }
    if (is_passing(status)) {
        *err = item->problem;
        free(item);
        return status;
    }
    post_ring(follower, item);
    return RONDO_OK;
}

rondo_status serve_follower_refresh(serve_follower *follower, rondo_store *store, const char *name,
                                    rondo_error *err) {
    pthread_mutex_lock(&follower->lock);
    rondo_status status = refresh_locked(follower, store, name, err);
    pthread_mutex_unlock(&follower->lock);
    return status;
}

/* Takes over `item`, which may be NULL, and `document`. */
static rondo_status build_and_post(serve_follower *follower, news *item, rondo_document *document,
                                   rondo_error *err) {
    if (item == NULL) {
        rondo_document_free(document);
        return FAIL_NO_MEMORY(err);
    }
    rondo_status status = serve_version_new(item->name, document, &item->version, err);
    if (status != RONDO_OK) {
        free(item);
        return status;
    }
    pthread_mutex_lock(&follower->lock);
    post_ring(follower, item);
    pthread_mutex_unlock(&follower->lock);
    return RONDO_OK;
}

rondo_status serve_follower_offer(serve_follower *follower, const char *name,
                                  rondo_document *document, rondo_error *err) {
    return build_and_post(follower, new_news(follower, name, 0), document, err);
}

static void recall(void *follower, const char *name, rondo_live *live) {
    size_t count = rondo_draft_count(live->document->draft);
    news *item = new_news(follower, name, count);
    int64_t now_ms = serve_unix_ms();
    for (size_t i = 0; item != NULL && i < count; i++) {
        item->health[i] = rondo_live_health(live, i, now_ms);
    }
    rondo_error err;
    if (build_and_post(follower, item, live->document, &err) != RONDO_OK) {
        serve_log_warning("ignoring the live file of ring %s: %s", name, err.message);
    }
    live->document = NULL;
}

/* ---- The thread ---- */

/* A fault in one ring does not hold up the rest. */
static rondo_status refresh_each(serve_follower *follower, json_t *names, rondo_error *err) {
    rondo_status worst = RONDO_OK;
    for (void *at = json_object_iter(names); at != NULL; at = json_object_iter_next(names, at)) {
        rondo_status status =
            serve_follower_refresh(follower, follower->store, json_object_iter_key(at), err);
        worst = status != RONDO_OK ? status : worst;
    }
    return worst;
}

/* Those that changed; or, to catch up, all that are stored and all that are served. */
static rondo_status follow_once(serve_follower *follower, bool catching_up, rondo_error *err) {
    rondo_names stored;
    rondo_status status = catching_up ? rondo_store_rings(follower->store, &stored, err)
                                      : rondo_store_wait(follower->store, &stored, err);
    if (status != RONDO_OK) {
        return status;
    }
    pthread_mutex_lock(&follower->lock);
    json_t *names = catching_up ? json_deep_copy(follower->revisions) : json_object();
    pthread_mutex_unlock(&follower->lock);
    bool complete = names != NULL;
    for (size_t i = 0; complete && i < stored.count; i++) {
        complete = json_object_set_new(names, stored.names[i], json_null()) == 0;
    }
    if (complete) {
        status = refresh_each(follower, names, err);
    } else {
        status = FAIL_NO_MEMORY(err);
    }
    json_decref(names);
    rondo_names_free(&stored);
    return status;
}

static void *follow(void *context) {
    serve_follower *follower = context;
    bool in_step = false;
    for (bool first = true; !follower->stopping; first = false) {
        rondo_error err = {0};
        bool was_in_step = in_step;
        in_step = follow_once(follower, !in_step, &err) == RONDO_OK;
        news *item = (first || in_step != was_in_step) && !follower->stopping
                         ? new_news(follower, "", 0)
                         : NULL;
        if (item != NULL) {
            item->problem = err;
            serve_inbox_post(follower->inbox, &item->task, on_store_news);
        }
        if (!in_step && !follower->stopping) {
            poll(NULL, 0, RETRY_MS);
        }
    }
    return NULL;
}

serve_follower *serve_follower_new(serve_catalog *catalog, serve_inbox *inbox) {
    serve_follower *follower = calloc(1, sizeof *follower);
    if (follower == NULL || (follower->revisions = json_object()) == NULL) {
        free(follower);
        return NULL;
    }
    follower->catalog = catalog;
    follower->inbox = inbox;
    pthread_mutex_init(&follower->lock, NULL);
    return follower;
}

rondo_status serve_follower_start(serve_follower *follower, const char *location,
                                  const char *live_directory, rondo_error *err) {
    rondo_status status = store_open_any(location, &follower->store, err);
    if (status != RONDO_OK) {
        return status;
    }
    if (live_directory != NULL) {
        serve_live_files_recall(live_directory, recall, follower);
    }
    follower->running = pthread_create(&follower->thread, NULL, follow, follower) == 0;
    return follower->running ? RONDO_OK : FAIL_NO_MEMORY(err);
}

bool serve_follower_has_tried(const serve_follower *follower) {
    return follower->has_tried;
}

void serve_follower_stop(serve_follower *follower) {
    if (follower != NULL && follower->running) {
        follower->stopping = true;
        rondo_store_cancel(follower->store);
        pthread_join(follower->thread, NULL);
        follower->running = false;
    }
}

void serve_follower_free(serve_follower *follower) {
    if (follower == NULL) {
        return;
    }
    serve_follower_stop(follower);
    serve_inbox_drain(follower->inbox);
    rondo_store_close(follower->store);
    json_decref(follower->revisions);
    pthread_mutex_destroy(&follower->lock);
    free(follower);
}
