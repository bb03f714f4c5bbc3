# Compile the sources once into `<name>_static` and `<name>_shared`, both called lib<file>. Other
# projects know them as rondo::<public>_static and rondo::<public>.
function(rondo_add_library name file public)
    cmake_parse_arguments(arg "" "" "SOURCES;USES;LINKS" ${ARGN})
    add_library(${name}_objects OBJECT ${arg_SOURCES})
    target_include_directories(${name}_objects PRIVATE include src)
    target_link_libraries(${name}_objects PRIVATE ${arg_LINKS})
    foreach(kind static shared)
        string(TOUPPER ${kind} type)
        add_library(${name}_${kind} ${type} $<TARGET_OBJECTS:${name}_objects>)
        list(TRANSFORM arg_USES APPEND _${kind} OUTPUT_VARIABLE uses)
        target_link_libraries(${name}_${kind} PUBLIC ${uses} PRIVATE ${arg_LINKS})
        target_include_directories(${name}_${kind} PUBLIC
            $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
            $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
        set_target_properties(${name}_${kind} PROPERTIES
            OUTPUT_NAME ${file} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    endforeach()
    set_target_properties(${name}_static PROPERTIES EXPORT_NAME ${public}_static)
    set_target_properties(${name}_shared PROPERTIES EXPORT_NAME ${public})
    add_library(rondo::${public}_static ALIAS ${name}_static)
    add_library(rondo::${public} ALIAS ${name}_shared)
    if(NOT RONDO_SANITIZE)
        target_link_options(${name}_shared PRIVATE LINKER:-z,defs)
    endif()
endfunction()

find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
rondo_sources(core_sources base hash ring router analysis)
rondo_add_library(rondo rondo rondo SOURCES ${core_sources})
target_include_directories(rondo_objects SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

if(RONDO_TOOLS)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(formats REQUIRED jansson yaml-0.1)
    find_library(CSV_LIBRARY csv REQUIRED)
    rondo_sources(store_sources config store)
    list(FILTER store_sources EXCLUDE REGEX "/store/etcd/")
    rondo_add_library(rondo_store rondo-store store SOURCES ${store_sources} USES rondo
                      LINKS ${formats_LIBRARIES} csv)
    target_include_directories(rondo_store_objects SYSTEM PRIVATE ${formats_INCLUDE_DIRS})
    target_compile_definitions(rondo_store_objects PRIVATE _GNU_SOURCE)
endif()
