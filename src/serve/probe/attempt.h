/* One try at one server: the libcurl request, and what its ending means. */
#ifndef RONDO_SERVE_PROBE_ATTEMPT_H
#define RONDO_SERVE_PROBE_ATTEMPT_H

#include <rondo/settings.h>

#include <curl/curl.h>
#include <event2/buffer.h>

enum {
    SERVE_MAX_PROBE_REPLY_BYTES = 4 << 20
};

typedef enum serve_verdict {
    SERVE_PASSED,
    SERVE_FAILED,
    SERVE_UNDECIDED /* the fault is on this side, and says nothing of the server */
} serve_verdict;

typedef struct serve_finding {
    serve_verdict verdict;
    bool has_ram;
    uint32_t free_ram_mb;
    rondo_error problem; /* RONDO_OK if none; a server can pass and yet not tell its RAM */
} serve_finding;

typedef struct serve_attempt {
    const rondo_settings *settings;
    CURL *request;
    struct evbuffer *reply;
    bool too_long;
    int socket_errno;
} serve_attempt;

/* Make `attempt->request` ready to run. Whatever the result, serve_attempt_clear() must follow. */
rondo_status serve_attempt_prepare(serve_attempt *attempt, const char *address,
                                   const rondo_settings *settings, rondo_error *err);

void serve_attempt_judge(serve_attempt *attempt, CURLcode ending, serve_finding *finding);

void serve_attempt_clear(serve_attempt *attempt);

/* Whole MB, rounded down and capped. `mb` is not negative. */
static inline uint32_t serve_whole_mb(double mb) {
    return mb < UINT32_MAX ? (uint32_t)mb : UINT32_MAX;
}

#endif
