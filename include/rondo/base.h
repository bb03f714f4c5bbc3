/* What every rondo header shares: status codes, error messages and keys. */
#ifndef RONDO_BASE_H
#define RONDO_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RONDO_VERSION "0.1.0"

#ifndef RONDO_API
#define RONDO_API __attribute__((visibility("default")))
#endif
#define RONDO_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

#ifdef __cplusplus
#define RONDO_BEGIN_DECLS extern "C" {
#define RONDO_END_DECLS }
#else
#define RONDO_BEGIN_DECLS
#define RONDO_END_DECLS
#endif

RONDO_BEGIN_DECLS

typedef enum rondo_status {
    RONDO_OK = 0,
    RONDO_ERR_INVALID,     /* an argument or a piece of input is malformed */
    RONDO_ERR_UNSUPPORTED, /* well formed, but the scheme, format or CPU cannot honour it */
    RONDO_ERR_LIMIT,       /* past a stated limit */
    RONDO_ERR_NOT_FOUND,   /* no such node, ring or stash */
    RONDO_ERR_EXISTS,      /* the node, ring or stash is already there */
    RONDO_ERR_EMPTY,       /* no node of the ring owns any key */
    RONDO_ERR_ALL_DOWN,    /* no node can take the key */
    RONDO_ERR_OWNER_DOWN,  /* the key's owner is down and the router is strict */
    RONDO_ERR_CONFLICT,    /* someone else changed it first */
    RONDO_ERR_DAMAGED,     /* stored data cannot be read */
    RONDO_ERR_IO,          /* a file or a store failed */
    RONDO_ERR_CANCELLED,   /* the caller's callback asked to stop */
    RONDO_ERR_NO_MEMORY
} rondo_status;

/*
 * Why a call failed. Every `err` parameter may be NULL, and is written only on failure. The
 * message is one line of UTF-8 without control characters, fit to show a user.
 */
typedef struct rondo_error {
    rondo_status status;
    char message[1020];
} rondo_error;

/* Any `len` bytes, borrowed. `bytes` may be NULL when `len` is 0. */
typedef struct rondo_key {
    const void *bytes;
    size_t len;
} rondo_key;

/* The version of the library that is running. The string is static. */
RONDO_API const char *rondo_version(void);

/* A static, lower-case name for programs to match on, such as "not_found". */
RONDO_API const char *rondo_status_name(rondo_status status);

/*
 * Fill `err`, if it is not NULL, and return `status`. Control characters and bytes that are not
 * UTF-8 are escaped, so a user's text can be formatted in as it is.
 */
RONDO_API rondo_status rondo_error_set(rondo_error *err, rondo_status status, const char *format,
                                       ...) RONDO_PRINTF(3);

/* Put context, such as a file and a line, and ": " before the message already in `err`. */
RONDO_API void rondo_error_prefix(rondo_error *err, const char *format, ...) RONDO_PRINTF(2);

RONDO_END_DECLS

#endif
