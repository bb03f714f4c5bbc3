set(RONDO_WASM_CC clang CACHE STRING "The clang that builds the explorer; empty to leave it out")

set(wasm_target --target=wasm32-wasi)

# Set `variable` to the compiler if it can link a module. Nothing is cached, so a toolchain that is
# installed later is found by the next configure.
function(rondo_find_wasm_compiler variable)
    set(${variable} "" PARENT_SCOPE)
    if(NOT RONDO_WASM_CC)
        return()
    endif()
    set(probe ${CMAKE_CURRENT_BINARY_DIR}/probe)
    file(WRITE ${probe}.c "#include <stdlib.h>\nvoid *probe(void) { return malloc(1); }\n")
    execute_process(
        COMMAND ${RONDO_WASM_CC} ${wasm_target} -mexec-model=reactor ${probe}.c -o ${probe}.wasm
        RESULT_VARIABLE result OUTPUT_QUIET ERROR_QUIET)
    if(result EQUAL 0)
        set(${variable} ${RONDO_WASM_CC} PARENT_SCOPE)
    endif()
endfunction()

# Build librondo and the bindings in this folder into `module`. CMake has one C compiler for a
# project, so these are custom commands.
function(rondo_add_wasm_module module compiler)
    rondo_sources(sources base hash ring router analysis)
    file(GLOB bindings CONFIGURE_DEPENDS ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/*.c)

    # xxhash.h stands among the host's libc headers, which must stay out of this build.
    set(headers ${CMAKE_CURRENT_BINARY_DIR}/include)
    configure_file(${XXHASH_INCLUDE_DIR}/xxhash.h ${headers}/xxhash.h COPYONLY)

    set(flags ${wasm_target} -std=c11 -O2 -DNDEBUG -msimd128 -mbulk-memory -ffp-contract=off
        -fvisibility=hidden -Werror=implicit-function-declaration
        -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src -isystem ${headers})
    set(objects "")
    foreach(source IN LISTS sources bindings)
        file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
        string(MAKE_C_IDENTIFIER ${name} stem)
        set(object ${CMAKE_CURRENT_BINARY_DIR}/objects/${stem}.o)
        add_custom_command(OUTPUT ${object}
            COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${compiler} ${flags} -MD -MF ${object}.d
                    -c ${source} -o ${object}
            DEPENDS ${source} DEPFILE ${object}.d
            COMMENT "Building ${name} for WebAssembly" VERBATIM)
        list(APPEND objects ${object})
    endforeach()
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/objects)

    # With the stack first in memory, an overflow traps instead of overwriting data.
    add_custom_command(OUTPUT ${module}
        COMMAND ${compiler} ${wasm_target} -mexec-model=reactor ${objects} -o ${module}
                -Wl,--strip-all,--stack-first,-z,stack-size=1048576
        DEPENDS ${objects} COMMENT "Linking rondo.wasm" VERBATIM)
endfunction()
