find_package(Threads REQUIRED)

rondo_add_test(router_model LABEL router SOURCES against_model.c model.c)
rondo_add_test(router_health LABEL router SOURCES health.c)
rondo_add_test(router_lists LABEL router SOURCES lists.c)
rondo_add_test(router_load LABEL router SOURCES load.c)
rondo_add_test(router_cache LABEL router SOURCES cache.c)
rondo_add_test(router_memory LABEL router SOURCES memory.c
               LINKS -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc)
rondo_add_test(router_threads LABEL router threads SOURCES threads.c LINKS Threads::Threads)
rondo_add_pytest(router_commands LABEL router FILES test_router_commands.py)
