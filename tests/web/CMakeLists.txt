if(NOT TARGET rondo_explorer)
    return()
endif()

# Without the toolchain there are no objects, and the tests fail for want of the modules.
get_target_property(objects rondo_explorer WASM_OBJECTS)
get_target_property(exports rondo_explorer WASM_EXPORTS)
rondo_wasm_index(vector_bindings vector_bindings.c)
if(objects)
    set(module ${CMAKE_CURRENT_BINARY_DIR}/vectors.wasm)
    rondo_wasm_objects(bindings ${CMAKE_CURRENT_SOURCE_DIR}/vector_bindings.c)
    rondo_wasm_module(${module} OBJECTS ${objects} ${bindings} EXPORTS ${exports}
        rondo_chash_fresh rondo_chash_read rondo_chash_release rondo_ring_fingerprint)
    add_custom_target(web_vectors_module ALL DEPENDS ${module})
    add_dependencies(web_vectors_module rondo_explorer)
endif()

file(GLOB tests CONFIGURE_DEPENDS *.test.js)
foreach(test IN LISTS tests)
    cmake_path(GET test STEM name)
    string(MAKE_C_IDENTIFIER web_${name} name)
    add_test(NAME ${name} COMMAND node ${test})
    set_tests_properties(${name} PROPERTIES LABELS web TIMEOUT 900 RESOURCE_LOCK web
                         ENVIRONMENT RONDO_BUILD=${PROJECT_BINARY_DIR})
endforeach()
