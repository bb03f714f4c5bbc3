# Debian packages, made by cpack; see scripts/package.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL library development command)
set(CPACK_PACKAGE_CONTACT "The rondo maintainers" CACHE STRING "The packages' Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Consistent hashing: which servers own a key")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(library_package librondo${PROJECT_VERSION_MAJOR})
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME ${library_package})
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The shared libraries.")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME librondo-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "Headers, static libraries, pkg-config and CMake files.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS "${library_package} (= ${PROJECT_VERSION})")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_RECOMMENDS "libjansson-dev, libyaml-dev, libcsv-dev")

set(CPACK_DEBIAN_COMMAND_PACKAGE_NAME rondo)
set(CPACK_DEBIAN_COMMAND_PACKAGE_SECTION net)
set(CPACK_DEBIAN_COMMAND_DESCRIPTION "The command, with its server, explorer and manuals.")

if(TARGET rondo_nginx)
    # A module loads only into the nginx it was built for, which Debian names in Provides.
    execute_process(COMMAND dpkg-query --show "--showformat=\${Provides}" nginx
                    OUTPUT_VARIABLE provided ERROR_QUIET)
    string(REGEX MATCH "nginx-abi-[^, ]+" nginx_abi "${provided}")
    list(APPEND CPACK_COMPONENTS_ALL nginx)
    set(CPACK_DEBIAN_NGINX_PACKAGE_NAME libnginx-mod-http-rondo)
    set(CPACK_DEBIAN_NGINX_PACKAGE_SECTION httpd)
    set(CPACK_DEBIAN_NGINX_DESCRIPTION "The upstream module for nginx.")
    set(CPACK_DEBIAN_NGINX_PACKAGE_DEPENDS "${nginx_abi}")
    set(CPACK_DEBIAN_NGINX_PACKAGE_CONTROL_EXTRA
        ${CMAKE_CURRENT_LIST_DIR}/nginx/postinst ${CMAKE_CURRENT_LIST_DIR}/nginx/postrm)
endif()

include(CPack)
