find_package(PkgConfig REQUIRED)
pkg_check_modules(libmemcached REQUIRED IMPORTED_TARGET libmemcached)

add_library(bench_harness STATIC harness.c)
target_include_directories(bench_harness PUBLIC . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(bench_harness PUBLIC _GNU_SOURCE)
target_link_libraries(bench_harness PUBLIC rondo_static PkgConfig::libmemcached m)

# rondo_add_bench(NAME SOURCES file... [LINKS target...]) builds bench_NAME, which run.py finds.
function(rondo_add_bench name)
    cmake_parse_arguments(arg "" "" "SOURCES;LINKS" ${ARGN})
    add_executable(bench_${name} ${arg_SOURCES})
    target_link_libraries(bench_${name} PRIVATE ${arg_LINKS} bench_harness)
endfunction()

rondo_add_parts()
