/* cmocka, with what rondo's tests keep needing. */
#ifndef RONDO_TESTS_CHECK_H
#define RONDO_TESTS_CHECK_H

#include "base/random.h"
#include "base/support.h"

#include <rondo/ring.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Pass `&error` to the call inside assert_ok() and assert_fails(). */
static rondo_error error;

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_ok(call) check_status((call), RONDO_OK, "", __FILE__, __LINE__)
#define assert_fails(call, status, words) check_status((call), status, words, __FILE__, __LINE__)

static inline void check_status(rondo_status got, rondo_status wanted, const char *words,
                                const char *file, int line) {
    if (got != wanted || strstr(error.message, words) == NULL) {
        print_error("wanted %s '%s', got %s '%s'\n", rondo_status_name(wanted), words,
                    rondo_status_name(got), got == RONDO_OK ? "" : error.message);
        _fail(file, line);
        abort(); /* not reached; tells the analyser so */
    }
}

static inline rondo_ring *ring_of(const char *scheme, const char *list) {
    rondo_ring *ring = NULL;
    assert_ok(rondo_ring_from_list(scheme, list, &ring, &error));
    return ring;
}

/* Runs the statement after it under each kernel that this CPU has, ending on the best. */
#define FOR_EACH_KERNEL for (size_t kernel_number = 0; use_kernel(kernel_number); kernel_number++)

static inline bool use_kernel(size_t number) {
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    return number < COUNT_OF(names) && rondo_kernel_force(names[number], NULL) == RONDO_OK;
}

#endif
