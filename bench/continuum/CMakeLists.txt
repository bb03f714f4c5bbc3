rondo_add_bench(continuum SOURCES continuum.c)
