/* The two clocks, in milliseconds. */
#ifndef RONDO_SERVE_CLOCK_H
#define RONDO_SERVE_CLOCK_H

#include <stdint.h>
#include <sys/time.h>
#include <time.h>

static inline int64_t serve_read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* For times that are shared: with routers, stores and other processes. */
static inline int64_t serve_unix_ms(void) {
    return serve_read_clock(CLOCK_REALTIME);
}

/* For deadlines. It never jumps. */
static inline int64_t serve_steady_ms(void) {
    return serve_read_clock(CLOCK_MONOTONIC_COARSE);
}

static inline struct timeval serve_timeval(int64_t ms) {
    return (struct timeval){.tv_sec = ms / 1000, .tv_usec = ms % 1000 * 1000};
}

#endif
