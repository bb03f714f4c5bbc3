/* Stands between librondo and the C library's allocator, by the linker's --wrap. */
#ifndef RONDO_TESTS_FAILING_ALLOCATOR_H
#define RONDO_TESTS_FAILING_ALLOCATOR_H

typedef struct allocator_state {
    long until_failure; /* the allocation that finds this at 0 fails; it is negative from then on */
    long live;
} allocator_state;

extern allocator_state allocator;

#endif
