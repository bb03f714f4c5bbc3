/* Small things that every layer needs. */
#ifndef RONDO_BASE_SUPPORT_H
#define RONDO_BASE_SUPPORT_H

#include <rondo/base.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))

/* rondo_error_set(), in a form that shows compilers and analysers which status comes back. */
#define FAIL(err, status, ...) (rondo_error_set((err), (status), __VA_ARGS__), (status))
#define FAIL_NO_MEMORY(err) FAIL((err), RONDO_ERR_NO_MEMORY, "out of memory")

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

#endif
