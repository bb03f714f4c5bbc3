# The explorer: a static site in <build>/web/site, and `rondo_explorer`, which holds it as C arrays.
include(wasm/Wasm.cmake)

set(site ${CMAKE_CURRENT_BINARY_DIR}/site)
set(table ${CMAKE_CURRENT_BINARY_DIR}/explorer_table.inc)
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS page/* embed/missing/* embed/served/*)
file(GLOB bindings CONFIGURE_DEPENDS wasm/*.c)
rondo_wasm_index(explorer_bindings ${bindings})

rondo_wasm_works(toolchain)
if(toolchain)
    rondo_sources(librondo base hash ring router analysis)
    rondo_wasm_objects(objects ${librondo} ${bindings})
    file(STRINGS wasm/exports.txt exports)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS wasm/exports.txt)
    set(module ${CMAKE_CURRENT_BINARY_DIR}/rondo.wasm)
    rondo_wasm_module(${module} OBJECTS ${objects} EXPORTS ${exports})
    set(folders ${CMAKE_CURRENT_SOURCE_DIR}/embed/served ${site})
    set(fill_site
        COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/page ${site}
        COMMAND ${CMAKE_COMMAND} -E copy ${module} ${site})
else()
    message(STATUS "Building without the explorer, which needs scripts/packages/explorer.txt")
    set(folders ${CMAKE_CURRENT_SOURCE_DIR}/embed/missing)
endif()

# Changes when a file is removed or the toolchain comes or goes, which no timestamp shows.
file(CONFIGURE OUTPUT inputs.txt CONTENT "${inputs};${module}")

add_custom_command(OUTPUT ${table}
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${site}
    ${fill_site}
    COMMAND ${CMAKE_COMMAND} "-DFOLDERS=${folders}" -DOUTPUT=${table}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed/embed.cmake
    DEPENDS ${inputs} ${module} ${CMAKE_CURRENT_BINARY_DIR}/inputs.txt embed/embed.cmake
    COMMENT "Gathering the explorer" VERBATIM)

add_library(rondo_explorer STATIC embed/explorer_files.c ${table})
target_include_directories(rondo_explorer PUBLIC embed PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(rondo_explorer PROPERTIES WASM_OBJECTS "${objects}" WASM_EXPORTS "${exports}")
