#include "watch.h"

#include "balancer.h"
#include "base/support.h"
#include "names.h"

#include <ngx_thread_pool.h>

/* How long a ring waits for its new host names. Those still unknown then join when they resolve. */
#define PATIENCE_MS 500

typedef struct file_stamp {
    int error;
    ino_t inode;
    off_t size;
    struct timespec changed;
} file_stamp;

/* What the thread works on. The event loop leaves it alone while the task is posted. */
typedef struct file_reading {
    const char *path;
    file_stamp stamp;
    uint64_t revision; /* of the last ring built; 0 to build the next whatever it is */
    bool fresh;        /* the rest is news */
    rondo_live *live;  /* NULL if the file is no good, and then `error` says why */
    rondo_ring *ring;  /* NULL if only health has changed */
    rondo_error error;
} file_reading;

struct watch {
    const rondo_upstream *upstream;
    name_service names;
    ngx_event_t timer;
    ngx_thread_task_t task;
    file_reading reading;
    uint64_t complaint; /* a digest of the error last logged; 0 while the file is good */
    bool health_in_force;
    ngx_msec_t started;

    /* A ring that is waiting for host names. */
    ring_roster *next_roster;
    rondo_live *next_live;
    ngx_msec_t waiting_since;
};

/* ---- On the thread ---- */

static bool stamp_changed(file_reading *reading) {
    struct stat info = {0};
    int error = stat(reading->path, &info) == 0 ? 0 : errno;
    file_stamp old = reading->stamp;
    reading->stamp = (file_stamp){error, info.st_ino, info.st_size, info.st_ctim};
    /* File times are coarse and inodes are reused, so a young stamp may yet hide a change. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    if (memcmp(&now, &info.st_ctim, sizeof now) == 0) {
        reading->stamp.size = -1;
    }
    return error != old.error || info.st_ino != old.inode || info.st_size != old.size ||
           memcmp(&info.st_ctim, &old.changed, sizeof old.changed) != 0;
}

static rondo_status load(file_reading *reading) {
    rondo_status status = rondo_live_load(reading->path, &reading->live, &reading->error);
    if (status != RONDO_OK || reading->live->document->revision == reading->revision) {
        return status;
    }
    status = rondo_ring_build(reading->live->document->draft, &reading->ring, &reading->error);
    if (status == RONDO_OK) {
        reading->revision = reading->live->document->revision;
    } else {
        rondo_error_prefix(&reading->error, "%s", reading->path);
        rondo_live_free(reading->live);
        reading->live = NULL;
    }
    return status;
}

static void read_if_changed(void *data, ngx_log_t *log) {
    (void)log;
    file_reading *reading = data;
    reading->fresh = stamp_changed(reading);
    rondo_status status = reading->fresh ? load(reading) : RONDO_OK;
    /* These can pass, as when file descriptors run out, without the file changing. */
    if (status == RONDO_ERR_IO || status == RONDO_ERR_NO_MEMORY) {
        reading->stamp.size = -1;
    }
}

/* ---- On the event loop ---- */

static void complain(file_watch *watch, const rondo_error *err) {
    uint64_t digest = rondo_hash(RONDO_HASH_XXH3, err->message, strlen(err->message));
    if (digest != watch->complaint) {
        ngx_log_error(NGX_LOG_ERR, ngx_cycle->log, 0,
                      "rondo: upstream \"%V\" keeps its last good ring: %s",
                      &watch->upstream->block->host, err->message);
    }
    watch->complaint = digest;
}

static void drop_next(file_watch *watch) {
    roster_free(watch->next_roster);
    rondo_live_free(watch->next_live);
    watch->next_roster = NULL;
    watch->next_live = NULL;
}

/* Make the next ring, or the next health, of a good reading. */
static rondo_status stage(file_watch *watch, rondo_error *err) {
    file_reading *reading = &watch->reading;
    rondo_live_free(watch->next_live);
    watch->next_live = reading->live;
    reading->live = NULL;
    if (reading->ring == NULL) {
        return RONDO_OK;
    }
    const ring_roster *latest = watch->next_roster;
    if (latest == NULL) {
        latest = watch->upstream->balancer->roster;
        watch->waiting_since = ngx_current_msec;
    }
    ring_roster *roster = roster_new(reading->ring, latest, &watch->upstream->limits);
    rondo_ring_release(reading->ring);
    reading->ring = NULL;
    roster_free(watch->next_roster);
    watch->next_roster = roster;
    if (roster == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    shared_seat *seat = watch->upstream->balancer->seat;
    return seat == NULL || roster_join(roster, seat)
               ? RONDO_OK
               : FAIL(err, RONDO_ERR_LIMIT, "the memory that workers share is full");
}

static bool steers_keys(const rondo_live *live) {
    for (size_t i = 0; i < rondo_draft_count(live->document->draft); i++) {
        const rondo_health *health = &live->health[i];
        if (health->down_until_ms != 0 || health->failure_count != 0 || health->low_ram ||
            health->pressure_until_ms != 0) {
            return true;
        }
    }
    return false;
}

static rondo_status adopt(file_watch *watch, rondo_error *err) {
    ring_roster *roster = watch->next_roster;
    rondo_live *live = watch->next_live;
    watch->next_roster = NULL;
    watch->next_live = NULL;
    watch->health_in_force = steers_keys(live);
    return balancer_adopt(watch->upstream->balancer, roster, live, err);
}

static rondo_status adopt_when_ready(file_watch *watch, rondo_error *err) {
    ring_roster *roster = watch->next_roster;
    if (watch->next_live == NULL || (roster != NULL && !names_refresh(&watch->names, roster) &&
                                     ngx_current_msec - watch->waiting_since < PATIENCE_MS)) {
        return RONDO_OK;
    }
    rondo_status status = adopt(watch, err);
    if (status == RONDO_OK && roster != NULL) {
        ngx_log_error(NGX_LOG_NOTICE, ngx_cycle->log, 0,
                      "rondo: upstream \"%V\" now has ring %016xL, of %uz nodes",
                      &watch->upstream->block->host, rondo_ring_fingerprint(roster->ring),
                      roster->count);
    }
    return status;
}

static void take_reading(file_watch *watch) {
    file_reading *reading = &watch->reading;
    rondo_error err;
    rondo_status status = RONDO_OK;
    if (reading->fresh && reading->live == NULL) {
        complain(watch, &reading->error);
    } else if (reading->fresh) {
        watch->complaint = 0;
        status = stage(watch, &err);
    }
    if (status == RONDO_OK) {
        status = adopt_when_ready(watch, &err);
    }
    if (status != RONDO_OK) {
        complain(watch, &err);
        drop_next(watch);
        reading->revision = 0;
    }
}

static bool health_went_stale(file_watch *watch) {
    const rondo_live *live = watch->upstream->balancer->live;
    if (!watch->health_in_force || unix_ms() < live->stale_ms) {
        return false;
    }
    watch->health_in_force = false;
    ngx_log_error(NGX_LOG_WARN, ngx_cycle->log, 0,
                  "rondo: upstream \"%V\" drops the stale health in %s; is `rondo serve` running?",
                  &watch->upstream->block->host, watch->reading.path);
    return true;
}

/* Returns whether every host name of the ring in use has had a first answer. */
static bool keep_fresh(file_watch *watch) {
    upstream_balancer *balancer = watch->upstream->balancer;
    bool answered = names_refresh(&watch->names, balancer->roster);
    if (health_went_stale(watch) || watch->names.changed) {
        watch->names.changed = false;
        balancer_review(balancer);
    }
    return answered;
}

static void reading_done(ngx_event_t *event) {
    take_reading(event->data);
}

static void tick(ngx_event_t *event) {
    file_watch *watch = event->data;
    if (ngx_exiting) {
        return;
    }
    keep_fresh(watch);
    if (!watch->task.event.active) {
        /* If the pool is full, it has said so, and the next tick asks again. */
        (void)ngx_thread_task_post(watch->names.threads, &watch->task);
    }
    ngx_add_timer(event, watch->upstream->check_interval);
}

/* ---- Beginning and end ---- */

rondo_status watch_open(rondo_upstream *upstream, ngx_conf_t *cf, rondo_error *err) {
    file_watch *watch = ngx_pcalloc(cf->pool, sizeof *watch);
    if (watch == NULL || names_init(&watch->names, cf) != NGX_OK) {
        return FAIL_NO_MEMORY(err);
    }
    upstream->watch = watch;
    watch->upstream = upstream;
    watch->reading.path = upstream->path;
    watch->reading.stamp.size = -1;
    read_if_changed(&watch->reading, cf->log);
    if (watch->reading.live == NULL) {
        *err = watch->reading.error;
        return err->status;
    }
    rondo_status status = stage(watch, err);
    if (status != RONDO_OK) {
        return status;
    }
    names_look_up_now(&watch->names, watch->next_roster, cf->log);
    return adopt(watch, err);
}

void watch_start(file_watch *watch) {
    watch->started = ngx_current_msec;
    watch->task = (ngx_thread_task_t){.ctx = &watch->reading,
                                      .handler = read_if_changed,
                                      .event = {.data = watch, .handler = reading_done}};
    watch->timer =
        (ngx_event_t){.data = watch, .handler = tick, .log = ngx_cycle->log, .cancelable = 1};

    /* A worker that replaces a crashed one inherits a ring as old as the configuration. */
    read_if_changed(&watch->reading, ngx_cycle->log);
    take_reading(watch);
    tick(&watch->timer);
}

bool watch_warming_up(file_watch *watch) {
    if (ngx_current_msec - watch->started >= PATIENCE_MS) {
        return false;
    }
    return !keep_fresh(watch) || watch->next_roster != NULL;
}

void watch_close(file_watch *watch) {
    if (watch != NULL) {
        names_close(&watch->names);
        drop_next(watch);
        rondo_live_free(watch->reading.live);
        rondo_ring_release(watch->reading.ring);
    }
}
