#include "failing_allocator.h"

#include <stdbool.h>
#include <stddef.h>

allocator_state allocator = {-1, 0};

#define WRAP(type, name, ...)                                                                      \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);                                        \
    type wrapped_##name(__VA_ARGS__) __asm__("__wrap_" #name);                                     \
    type wrapped_##name(__VA_ARGS__)

static bool succeeds(bool is_new) {
    bool ok = allocator.until_failure-- != 0;
    allocator.live += ok && is_new;
    return ok;
}

WRAP(void *, malloc, size_t size) {
    return succeeds(true) ? real_malloc(size) : NULL;
}

WRAP(void *, calloc, size_t count, size_t size) {
    return succeeds(true) ? real_calloc(count, size) : NULL;
}

WRAP(void *, aligned_alloc, size_t alignment, size_t size) {
    return succeeds(true) ? real_aligned_alloc(alignment, size) : NULL;
}

WRAP(void *, realloc, void *block, size_t size) {
    return succeeds(block == NULL) ? real_realloc(block, size) : NULL;
}

WRAP(void, free, void *block) {
    allocator.live -= block != NULL;
    real_free(block);
}
