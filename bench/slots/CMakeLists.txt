rondo_add_bench(slots SOURCES slots.c maglev.c)
