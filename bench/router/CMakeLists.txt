find_package(Threads REQUIRED)

rondo_add_bench(router SOURCES router.c subject.c LINKS Threads::Threads)
