#include "base/support.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

const char *rondo_version(void) {
    return RONDO_VERSION;
}

const char *rondo_status_name(rondo_status status) {
    static const char *const names[] = {
        [RONDO_OK] = "ok",
        [RONDO_ERR_INVALID] = "invalid",
        [RONDO_ERR_UNSUPPORTED] = "unsupported",
        [RONDO_ERR_LIMIT] = "limit",
        [RONDO_ERR_NOT_FOUND] = "not_found",
        [RONDO_ERR_EXISTS] = "exists",
        [RONDO_ERR_EMPTY] = "empty",
        [RONDO_ERR_ALL_DOWN] = "all_down",
        [RONDO_ERR_OWNER_DOWN] = "owner_down",
        [RONDO_ERR_CONFLICT] = "conflict",
        [RONDO_ERR_DAMAGED] = "damaged",
        [RONDO_ERR_IO] = "io",
        [RONDO_ERR_CANCELLED] = "cancelled",
        [RONDO_ERR_NO_MEMORY] = "no_memory",
    };
    return (size_t)status < COUNT_OF(names) ? names[status] : "unknown";
}

rondo_status rondo_error_set(rondo_error *err, rondo_status status, const char *format, ...) {
    if (err != NULL) {
        char raw[sizeof err->message];
        va_list args;
        va_start(args, format);
        vsnprintf(raw, sizeof raw, format, args);
        va_end(args);
        text_escape(raw, strlen(raw), err->message, sizeof err->message);
        err->status = status;
    }
    return status;
}

void rondo_error_prefix(rondo_error *err, const char *format, ...) {
    if (err != NULL) {
        char prefix[sizeof err->message / 2]; /* so that a long path leaves room for the cause */
        va_list args;
        va_start(args, format);
        vsnprintf(prefix, sizeof prefix, format, args);
        va_end(args);
        rondo_error_set(err, err->status, "%s: %s", prefix, err->message);
    }
}
