rondo_add_bench(slots SOURCES slots.c maglev.c)
rondo_add_bench(spread SOURCES spread.c maglev.c)
