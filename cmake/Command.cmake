pkg_check_modules(command REQUIRED IMPORTED_TARGET jansson libcurl libevent libevent_pthreads)
find_package(Threads REQUIRED)

# All of the command but main(), so that tests and fuzzers can link it.
rondo_sources(command_sources report store/etcd serve cli)
list(FILTER command_sources EXCLUDE REGEX "/cli/main\\.c$")
add_library(rondo_command STATIC ${command_sources})
target_include_directories(rondo_command PUBLIC src)
target_compile_definitions(rondo_command PUBLIC _GNU_SOURCE)
target_link_libraries(rondo_command PUBLIC rondo_store_static PkgConfig::command Threads::Threads m)

add_subdirectory(web)
target_link_libraries(rondo_command PUBLIC rondo_explorer)

add_executable(rondo_cli src/cli/main.c)
target_link_libraries(rondo_cli PRIVATE rondo_command)
set_target_properties(rondo_cli PROPERTIES OUTPUT_NAME rondo)

add_subdirectory(nginx)
