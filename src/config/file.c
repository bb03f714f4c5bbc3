#include "config/file.h"

#include "base/support.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    FIRST_READ_BYTES = 64 << 10
};

rondo_status rondo_file_failure(const char *path, const char *action, rondo_error *err) {
    return FAIL(err, RONDO_ERR_IO, "%s: cannot %s: %s", path, action, strerror(errno));
}

/* ---- Reading ---- */

static rondo_status read_bytes(FILE *file, const char *name, size_t limit, char **text, size_t *len,
                               rondo_error *err) {
    for (size_t capacity = 0; *len == capacity && *len <= limit;) {
        capacity = min_size(max_size(4 * capacity, FIRST_READ_BYTES), limit + 1);
        char *grown = realloc(*text, capacity);
        if (grown == NULL) {
            return FAIL_NO_MEMORY(err);
        }
        *text = grown;
        *len += fread(grown + *len, 1, capacity - *len, file);
    }
    return ferror(file) ? rondo_file_failure(name, "read it", err) : RONDO_OK;
}

rondo_status rondo_file_read_stream(FILE *file, const char *name, size_t limit, char **text,
                                    size_t *len, rondo_error *err) {
    *text = NULL;
    *len = 0;
    rondo_status status = read_bytes(file, name, limit, text, len, err);
    if (status != RONDO_OK) {
        free(*text);
        *text = NULL;
    }
    return status;
}

rondo_status rondo_file_read(const char *path, size_t limit, char **text, size_t *len,
                             rondo_error *err) {
    *text = NULL;
    *len = 0;
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        rondo_status status = errno == ENOENT ? RONDO_ERR_NOT_FOUND : RONDO_ERR_IO;
        return FAIL(err, status, "cannot open %s: %s", path, strerror(errno));
    }
    rondo_status status = rondo_file_read_stream(file, path, limit, text, len, err);
    fclose(file);
    return status;
}

/* ---- Writing. The steps return false and leave the cause in errno. ---- */

/* Close `file` without losing the cause of an earlier failure. */
static bool finish(int file, bool done) {
    int cause = errno;
    bool closed = close(file) == 0;
    errno = done ? errno : cause;
    return done && closed;
}

/* Make the entry for `path` durable. */
static bool sync_parent(const char *path) {
    char parent[PATH_MAX] = ".";
    const char *slash = strrchr(path, '/');
    if (slash != NULL) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path + 1), path);
    }
    int folder = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder >= 0 && finish(folder, fsync(folder) == 0);
}

bool rondo_file_make_parents(const char *file) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", file);
    for (char *slash = strchr(path + 1, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        bool made = mkdir(path, 0777) == 0 ? sync_parent(path) : errno == EEXIST;
        *slash = '/';
        if (!made) {
            return false;
        }
    }
    return true;
}

static bool write_all(int file, const char *text, size_t len) {
    for (size_t done = 0; done < len;) {
        ssize_t written = write(file, text + done, len - done);
        if (written < 0 && errno != EINTR) {
            return false;
        }
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

/*
 * Keep the permissions of the file at `path`, and set an exact time: the kernel's is so coarse
 * that two quick edits could look like one to a poller.
 */
static void stamp_file(int file, const char *path) {
    struct stat old;
    if (stat(path, &old) == 0) {
        if (fchown(file, old.st_uid, old.st_gid) != 0 && fchown(file, (uid_t)-1, old.st_gid) != 0) {
            errno = 0; /* only root may give a file away */
        }
        fchmod(file, old.st_mode & 0777);
    }
    struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
    clock_gettime(CLOCK_REALTIME, &times[1]);
    futimens(file, times);
}

static bool replace_file(const char *path, const char *unfinished, const char *text, size_t len) {
    unlink(unfinished);
    int file = rondo_file_make_parents(path)
                   ? open(unfinished, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                   : -1;
    if (file < 0) {
        return false;
    }
    bool written = write_all(file, text, len);
    if (written) {
        stamp_file(file, path);
    }
    if (finish(file, written && fsync(file) == 0) && rename(unfinished, path) == 0) {
        return true;
    }
    int cause = errno;
    unlink(unfinished);
    errno = cause;
    return false;
}

static rondo_status make_durable(const char *path, rondo_error *err) {
    return sync_parent(path) ? RONDO_OK
                             : rondo_file_failure(path, "make its change last past a crash", err);
}

rondo_status rondo_file_replace(const char *path, const char *unfinished, const char *text,
                                size_t len, rondo_error *err) {
    return replace_file(path, unfinished, text, len)
               ? make_durable(path, err)
               : rondo_file_failure(path, "write it, so it is unchanged", err);
}

rondo_status rondo_file_remove(const char *path, rondo_error *err) {
    return unlink(path) == 0 ? make_durable(path, err) : rondo_file_failure(path, "remove it", err);
}
