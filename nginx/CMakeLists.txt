set(RONDO_NGINX_SOURCE /usr/share/nginx/src CACHE PATH "The source tree of the nginx to build for")
set(RONDO_NGINX_MODULES lib/nginx/modules CACHE STRING "Where the nginx module is installed")

set(version_header ${RONDO_NGINX_SOURCE}/src/core/nginx.h)
if(NOT EXISTS ${version_header})
    message(STATUS "No nginx module: ${RONDO_NGINX_SOURCE} is missing (on Debian, nginx-dev)")
    return()
endif()

# nginx's configure takes seconds, so it runs only when the module is wanted.
set(tree ${CMAKE_CURRENT_BINARY_DIR}/tree)
add_custom_command(
    OUTPUT ${tree}/objs/ngx_auto_config.h ${tree}/objs/ngx_auto_headers.h
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/configure-headers ${RONDO_NGINX_SOURCE} ${tree}
    DEPENDS configure-headers ${version_header}
    COMMENT "Configuring nginx's headers" VERBATIM)
add_custom_target(rondo_nginx_headers DEPENDS ${tree}/objs/ngx_auto_config.h)

set(folders core event event/modules event/quic os/unix http http/modules http/v2 http/v3)
list(TRANSFORM folders PREPEND ${RONDO_NGINX_SOURCE}/src/)
file(GLOB sources CONFIGURE_DEPENDS *.c)

add_library(rondo_nginx MODULE ${sources})
add_dependencies(rondo_nginx rondo_nginx_headers)
target_include_directories(rondo_nginx PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(rondo_nginx SYSTEM PRIVATE ${folders} ${tree}/objs)
target_compile_definitions(rondo_nginx PRIVATE _GNU_SOURCE)
target_link_libraries(rondo_nginx PRIVATE rondo_store_static)
# nginx loads modules into one namespace, which must not gain the libraries' symbols.
target_link_options(rondo_nginx PRIVATE LINKER:--exclude-libs,ALL LINKER:--as-needed)
set_target_properties(rondo_nginx PROPERTIES PREFIX "" OUTPUT_NAME ngx_http_rondo_module)

install(TARGETS rondo_nginx LIBRARY DESTINATION ${RONDO_NGINX_MODULES}
        COMPONENT nginx EXCLUDE_FROM_ALL)
install(FILES mod-http-rondo.conf DESTINATION ${CMAKE_INSTALL_DATADIR}/nginx/modules-available
        COMPONENT nginx EXCLUDE_FROM_ALL)
