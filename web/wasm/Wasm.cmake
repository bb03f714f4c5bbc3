# Building for WebAssembly. CMake has one C compiler for a project, so these are custom commands.
set(RONDO_WASM_CC clang CACHE STRING "The clang that builds the explorer; empty to leave it out")

# Set `variable` to whether the compiler can link a module. Nothing is cached, so a toolchain that
# is installed later is found by the next configure.
function(rondo_wasm_works variable)
    set(probe ${CMAKE_CURRENT_BINARY_DIR}/probe)
    file(WRITE ${probe}.c "#include <stdlib.h>\nvoid *probe(void) { return malloc(1); }\n")
    execute_process(COMMAND "${RONDO_WASM_CC}" --target=wasm32-wasi -mexec-model=reactor
                            ${probe}.c -o ${probe}.wasm
                    RESULT_VARIABLE result OUTPUT_QUIET ERROR_QUIET)
    string(COMPARE EQUAL "${result}" 0 works)
    set(${variable} ${works} PARENT_SCOPE)
endfunction()

# Compile the sources that follow, and set `variable` to their objects.
function(rondo_wasm_objects variable)
    # xxhash.h stands among the host's libc headers, which must stay out of this build.
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/wasm)
    configure_file(${XXHASH_INCLUDE_DIR}/xxhash.h ${folder}/xxhash.h COPYONLY)

    # With RONDO_API empty, the linker drops what the page does not call.
    set(flags --target=wasm32-wasi -std=c11 -O2 -DNDEBUG -msimd128 -mbulk-memory -ffp-contract=off
        -fvisibility=hidden -DRONDO_API= -Werror=implicit-function-declaration -isystem ${folder}
        -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_SOURCE_DIR}/src
        -I${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    set(objects "")
    foreach(source IN LISTS ARGN)
        file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${source})
        string(MAKE_C_IDENTIFIER ${name} stem)
        set(object ${folder}/${stem}.o)
        add_custom_command(OUTPUT ${object}
            COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${RONDO_WASM_CC} ${flags} -MD -MF ${object}.d
                    -c ${source} -o ${object}
            DEPENDS ${source} DEPFILE ${object}.d
            COMMENT "Building ${name} for WebAssembly" VERBATIM)
        list(APPEND objects ${object})
    endforeach()
    set(${variable} ${objects} PARENT_SCOPE)
endfunction()

# rondo_wasm_module(FILE OBJECTS object... EXPORTS function...)
function(rondo_wasm_module module)
    cmake_parse_arguments(arg "" "" "OBJECTS;EXPORTS" ${ARGN})
    list(TRANSFORM arg_EXPORTS PREPEND -Wl,--export=)
    # With the stack first in memory, an overflow traps instead of overwriting data.
    add_custom_command(OUTPUT ${module}
        COMMAND ${RONDO_WASM_CC} --target=wasm32-wasi -mexec-model=reactor ${arg_OBJECTS}
                -Wl,--strip-all,--export-dynamic,--stack-first,-z,stack-size=1048576
                ${arg_EXPORTS} -o ${module}
        DEPENDS ${arg_OBJECTS} COMMENT "Linking ${module}" VERBATIM)
endfunction()

# Make the bindings that follow known to clangd and clang-tidy, which read compile_commands.json.
function(rondo_wasm_index target)
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${ARGN})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include
                               ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
    target_compile_options(${target} PRIVATE -Wno-missing-prototypes)
endfunction()
