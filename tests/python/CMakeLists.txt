rondo_add_pytest(python LABEL python FILES test_ring_module.py test_router_module.py test_memcache.py
                 ${PROJECT_SOURCE_DIR}/docs/python.md --doctest-glob=python.md)
set_property(TEST python APPEND PROPERTY ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)

# The interpreter is not built with the sanitizer, and keeps its own memory to the end.
if(RONDO_SANITIZE MATCHES address)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
                    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    set_property(TEST python APPEND PROPERTY ENVIRONMENT
                 LD_PRELOAD=${runtime}:libstdc++.so.6 ASAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc)
endif()
