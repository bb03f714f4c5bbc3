/*
 * The store as files. Writers take turns under a lock that dies with its process, and replace a
 * file by renaming a synced one over it, so readers need no lock and never see half a ring.
 */
#include "base/support.h"
#include "config/file.h"
#include "store/backend.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".json"
#define UNFINISHED ".new" /* one name serves all writers, so a crash leaves no growing litter */

enum {
    LOCK_PATIENCE_MS = 60000,
    LOCK_RETRY_MS = 2,
    MAX_LOCATION_BYTES = PATH_MAX - NAME_MAX - sizeof("/" STASHES "/")
};

typedef struct directory {
    rondo_store store;
    int lock;
} directory;

static void record_path(const rondo_store *store, const store_record *record, char *path) {
    snprintf(path, PATH_MAX, "%s/%s/%s" SUFFIX, store->location, record->folder, record->name);
}

/* ---- Reading ---- */

static rondo_status get(rondo_store *store, store_record *record, rondo_error *err) {
    char path[PATH_MAX];
    record_path(store, record, path);
    rondo_error failure;
    rondo_status status =
        rondo_file_read(path, RONDO_MAX_DOCUMENT_BYTES, &record->text, &record->len, &failure);
    if (status == RONDO_OK || status == RONDO_ERR_NOT_FOUND) {
        return RONDO_OK;
    }
    if (err != NULL) {
        *err = failure;
    }
    return status;
}

static bool add_stamp(DIR *folder, const char *file, const char *prefix, json_t *stamps) {
    const char *suffix = strrchr(file, '.');
    struct stat about;
    if (suffix == NULL || strcmp(suffix, SUFFIX) != 0 ||
        strncmp(file, prefix, strlen(prefix)) != 0 ||
        fstatat(dirfd(folder), file, &about, 0) != 0) {
        return true;
    }
    json_t *stamp = json_pack("[IIIII]", (json_int_t)about.st_ino, (json_int_t)about.st_size,
                              (json_int_t)about.st_mtim.tv_nsec, (json_int_t)about.st_ctim.tv_sec,
                              (json_int_t)about.st_ctim.tv_nsec);
    return json_object_setn_new_nocheck(stamps, file, (size_t)(suffix - file), stamp) == 0;
}

static rondo_status list(rondo_store *store, const char *name, const char *prefix, json_t *stamps,
                         rondo_error *err) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", store->location, name);
    DIR *folder = opendir(path);
    if (folder == NULL) {
        return errno == ENOENT ? RONDO_OK : rondo_file_failure(path, "list it", err);
    }
    rondo_status status = RONDO_OK;
    while (status == RONDO_OK) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (entry == NULL) {
            status = errno == 0 ? RONDO_OK : rondo_file_failure(path, "list it", err);
            break;
        }
        status = add_stamp(folder, entry->d_name, prefix, stamps) ? RONDO_OK : FAIL_NO_MEMORY(err);
    }
    closedir(folder);
    return status;
}

/* Looking again costs a stat for each ring, and works on every file system. */
static void idle(rondo_store *store) {
    rondo_store_pause(store, STORE_TICK_MS, NULL);
}

/* ---- Writing ---- */

static rondo_status swap(rondo_store *store, const store_record *old, const char *text, size_t len,
                         rondo_error *err) {
    char path[PATH_MAX];
    char unfinished[PATH_MAX];
    record_path(store, old, path);
    snprintf(unfinished, sizeof unfinished, "%s/%s/" UNFINISHED, store->location, old->folder);
    return text != NULL ? rondo_file_replace(path, unfinished, text, len, err)
                        : rondo_file_remove(path, err);
}

static rondo_status wait_for_lock(rondo_store *store, int file, const char *path,
                                  rondo_error *err) {
    int64_t deadline = rondo_store_ticks_ms() + LOCK_PATIENCE_MS;
    rondo_status status = RONDO_OK;
    while (status == RONDO_OK && flock(file, LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK) {
            return rondo_file_failure(path, "lock it", err);
        }
        if (rondo_store_ticks_ms() > deadline) {
            return FAIL(err, RONDO_ERR_IO, "%s: another writer has held this lock for %d s", path,
                        LOCK_PATIENCE_MS / 1000);
        }
        status = rondo_store_pause(store, LOCK_RETRY_MS, err);
    }
    return status;
}

static rondo_status lock(rondo_store *store, rondo_error *err) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/.lock", store->location);
    int file = rondo_file_make_parents(path) ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (file < 0) {
        return rondo_file_failure(store->location, "write to the store", err);
    }
    rondo_status status = wait_for_lock(store, file, path, err);
    if (status != RONDO_OK) {
        close(file);
    }
    ((directory *)store)->lock = file;
    return status;
}

/* Closing alone would leave the lock with any child that was forked meanwhile. */
static void unlock(rondo_store *store) {
    flock(((directory *)store)->lock, LOCK_UN);
    close(((directory *)store)->lock);
}

/* ---- Opening ---- */

static const store_backend DIRECTORY = {.suffix = SUFFIX,
                                        .get = get,
                                        .swap = swap,
                                        .list = list,
                                        .idle = idle,
                                        .lock = lock,
                                        .unlock = unlock};

static void default_location(char *path) {
    const char *data = getenv("XDG_DATA_HOME");
    const char *home = getenv("HOME");
    if (data != NULL && data[0] == '/') {
        snprintf(path, PATH_MAX, "%s/rondo", data);
    } else if (home != NULL && home[0] != '\0') {
        snprintf(path, PATH_MAX, "%s/.local/share/rondo", home);
    }
}

rondo_status rondo_store_open(const char *location, rondo_store **out, rondo_error *err) {
    char path[PATH_MAX] = "";
    *out = NULL;
    location = rondo_store_choose(location);
    if (location == NULL) {
        default_location(path);
    } else if (strstr(location, "://") != NULL) {
        /* It is not repeated, since a URL may hold a password. */
        return FAIL(err, RONDO_ERR_UNSUPPORTED,
                    "the store is a URL; give a directory, or to the command etcd://HOST:PORT");
    } else {
        snprintf(path, sizeof path, "%s", location);
    }
    size_t len = strlen(path);
    if (len == 0 || len > MAX_LOCATION_BYTES) {
        return FAIL(err, RONDO_ERR_INVALID, "the store's path is %s; set RONDO_STORE or --store",
                    len == 0 ? "empty" : "too long");
    }
    while (len > 1 && path[len - 1] == '/') {
        path[--len] = '\0';
    }
    return rondo_store_new(&DIRECTORY, sizeof(directory), path, out, err);
}
