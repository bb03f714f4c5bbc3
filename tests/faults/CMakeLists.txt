add_library(failing_allocator STATIC failing_allocator.c)
target_link_options(failing_allocator INTERFACE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free)
rondo_add_test(allocations LABEL faults SOURCES allocations.c LINKS failing_allocator)
