rondo_add_bench(partitions SOURCES lookups.c)
rondo_add_bench(claim SOURCES claim.c)
target_include_directories(bench_claim PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(bench_claim PRIVATE TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
