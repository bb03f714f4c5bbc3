#include "serve/state/live_files.h"

#include "base/support.h"
#include "config/file.h"
#include "serve/clock.h"
#include "serve/log.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define SUFFIX ".live"

enum {
    WRITES_BEFORE_STALE = 4
};

struct serve_live_files {
    char directory[PATH_MAX - RONDO_MAX_STORE_NAME_BYTES - sizeof "/" SUFFIX];
    int lock;
    serve_pool *writer;
    atomic_size_t pending;
    _Atomic int64_t failed_ms; /* when a write last failed, or 0 */
};

typedef struct file_task {
    serve_task task;
    serve_live_files *files;
    char path[PATH_MAX];
    serve_version *version;
    rondo_live live;
    rondo_health health[];
} file_task;

static rondo_status take_directory(serve_live_files *files, const char *directory,
                                   rondo_error *err) {
    if (strlen(directory) >= sizeof files->directory) {
        return FAIL(err, RONDO_ERR_IO, "%s: %s", directory, strerror(ENAMETOOLONG));
    }
    memcpy(files->directory, directory, strlen(directory) + 1);
    char within[PATH_MAX];
    snprintf(within, sizeof within, "%s/" SUFFIX, files->directory);
    if (!rondo_file_make_parents(within) || access(directory, W_OK) != 0 ||
        (files->lock = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0) {
        return rondo_file_failure(directory, "write live files there", err);
    }
    if (flock(files->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        return FAIL(err, RONDO_ERR_CONFLICT, "%s: another rondo serve writes its live files there",
                    directory);
    }
    files->writer = serve_pool_new(1);
    return files->writer != NULL ? RONDO_OK : FAIL_NO_MEMORY(err);
}

rondo_status serve_live_files_open(const char *directory, serve_live_files **out,
                                   rondo_error *err) {
    *out = calloc(1, sizeof **out);
    if (*out == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    (*out)->lock = -1;
    rondo_status status = take_directory(*out, directory, err);
    if (status != RONDO_OK) {
        serve_live_files_close(*out);
        *out = NULL;
    }
    return status;
}

void serve_live_files_close(serve_live_files *files) {
    if (files == NULL) {
        return;
    }
    serve_pool_free(files->writer);
    if (files->lock >= 0) {
        close(files->lock);
    }
    free(files);
}

bool serve_live_files_busy(const serve_live_files *files) {
    return files->pending > 0;
}

static file_task *new_task(serve_live_files *files, const char *name, size_t nodes) {
    file_task *task = calloc(1, sizeof *task + nodes * sizeof(rondo_health));
    if (task != NULL) {
        task->files = files;
        snprintf(task->path, sizeof task->path, "%s/%s" SUFFIX, files->directory, name);
        files->pending++;
    }
    return task;
}

static void end_task(file_task *task) {
    task->files->pending--;
    serve_version_release(task->version);
    free(task);
}

static void write_file(serve_task *posted) {
    enum {
        QUIET_MS = 60000
    };
    file_task *task = SERVE_OWNER_OF(posted, file_task, task);
    rondo_error err;
    if (rondo_live_save(&task->live, task->path, &err) != RONDO_OK) {
        int64_t now_ms = serve_unix_ms();
        if (now_ms - atomic_exchange(&task->files->failed_ms, now_ms) > QUIET_MS) {
            serve_log_warning("cannot write a live file, and will keep trying: %s", err.message);
        }
    }
    end_task(task);
}

static bool is_due(const serve_live_files *files, const serve_ring *ring, int64_t now_ms) {
    int64_t age_ms = llabs(now_ms - ring->published_ms); /* the clock may have stepped back */
    bool may_have_failed = files->failed_ms >= ring->published_ms;
    return ring->unpublished ||
           ((ring->has_health || may_have_failed) &&
            age_ms * WRITES_BEFORE_STALE >= ring->version->document->settings.stale_after_ms);
}

void serve_live_files_refresh(serve_live_files *files, serve_ring *ring) {
    int64_t now_ms = serve_unix_ms();
    serve_version *version = ring->version;
    file_task *task =
        is_due(files, ring, now_ms) ? new_task(files, version->name, ring->count) : NULL;
    if (task == NULL) {
        return;
    }
    for (size_t i = 0; i < ring->count; i++) {
        task->health[i] = rondo_router_health(ring->router, (rondo_index)i, now_ms);
    }
    task->version = serve_version_retain(version);
    task->live = (rondo_live){.document = version->document,
                              .health = task->health,
                              .written_ms = now_ms,
                              .stale_ms = now_ms + version->document->settings.stale_after_ms};
    ring->unpublished = false;
    ring->published_ms = now_ms;
    serve_pool_post(files->writer, &task->task, write_file);
}

static void remove_file(serve_task *posted) {
    file_task *task = SERVE_OWNER_OF(posted, file_task, task);
    if (unlink(task->path) != 0 && errno != ENOENT) {
        serve_log_warning("cannot remove %s: %s", task->path, strerror(errno));
    }
    end_task(task);
}

void serve_live_files_remove(serve_live_files *files, const char *name) {
    file_task *task = new_task(files, name, 0);
    if (task != NULL) {
        serve_pool_post(files->writer, &task->task, remove_file);
    }
}

/* Cut the suffix off `file`, if that leaves the name of a ring. */
static bool to_ring_name(char *file) {
    char *dot = strrchr(file, '.');
    if (dot == NULL || strcmp(dot, SUFFIX) != 0) {
        return false;
    }
    *dot = '\0';
    return rondo_store_check_name(file, NULL) == RONDO_OK;
}

void serve_live_files_recall(const char *directory,
                             void (*take)(void *context, const char *name, rondo_live *live),
                             void *context) {
    DIR *listing = opendir(directory);
    if (listing == NULL) {
        return;
    }
    for (struct dirent *entry; (entry = readdir(listing)) != NULL;) {
        char name[sizeof entry->d_name];
        snprintf(name, sizeof name, "%s", entry->d_name);
        if (!to_ring_name(name)) {
            continue;
        }
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", directory, entry->d_name);
        rondo_live *live = NULL;
        rondo_error err;
        if (rondo_live_load(path, &live, &err) == RONDO_OK) {
            take(context, name, live);
        } else {
            serve_log_warning("ignoring a live file: %s", err.message);
        }
        rondo_live_free(live);
    }
    closedir(listing);
}
