# What `cmake --install` installs. Each component becomes a Debian package.
include(CMakePackageConfigHelpers)

function(rondo_install_library name library description requires private_libs)
    install(TARGETS ${name}_shared ${name}_static EXPORT rondo
            LIBRARY COMPONENT library NAMELINK_COMPONENT development
            ARCHIVE COMPONENT development)
    file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
         ${CMAKE_INSTALL_PREFIX})
    configure_file(rondo.pc.in ${library}.pc @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${library}.pc
            DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
endfunction()

rondo_install_library(rondo rondo "Consistent hashing" "" "")
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/rondo TYPE INCLUDE COMPONENT development)

set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/rondo)
install(EXPORT rondo NAMESPACE rondo:: FILE rondoConfig.cmake DESTINATION ${cmake_folder}
        COMPONENT development)
write_basic_package_version_file(rondoConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rondoConfigVersion.cmake DESTINATION ${cmake_folder}
        COMPONENT development)

if(NOT RONDO_TOOLS)
    return()
endif()

rondo_install_library(rondo_store rondo-store "Server lists, ring documents and the store of rondo"
                      rondo "-ljansson -lyaml -lcsv")
set_target_properties(rondo_store_shared PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS rondo_cli RUNTIME COMPONENT command)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ TYPE DOC COMPONENT command)

file(GLOB manual_sources CONFIGURE_DEPENDS manuals/*.c)
add_executable(write_manuals ${manual_sources})
target_link_libraries(write_manuals PRIVATE rondo_command)
add_custom_command(OUTPUT man1/rondo.1
    COMMAND ${CMAKE_COMMAND} -E rm -rf man1
    COMMAND ${CMAKE_COMMAND} -E make_directory man1 bash zsh
    COMMAND write_manuals
    DEPENDS write_manuals COMMENT "Writing the man pages and shell completion")
add_custom_target(manuals ALL DEPENDS man1/rondo.1)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/man1 TYPE MAN COMPONENT command)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/bash/rondo
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT command)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/zsh/_rondo
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions COMPONENT command)

include(Debian.cmake)
