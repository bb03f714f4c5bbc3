rondo_add_bench(analysis SOURCES analysis.c)
