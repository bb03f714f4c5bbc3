find_package(PkgConfig REQUIRED)

# rondo_add_test(NAME LABEL part... SOURCES file... [LINKS target...] [PACKAGES pkg-config-name...])
# A cmocka program. If a package is missing the test fails and names it; the rest still build.
function(rondo_add_test name)
    cmake_parse_arguments(arg "" "" "LABEL;SOURCES;LINKS;PACKAGES" ${ARGN})
    pkg_check_modules(${name}_needs QUIET IMPORTED_TARGET cmocka ${arg_PACKAGES})
    if(${name}_needs_FOUND)
        add_executable(test_${name} ${arg_SOURCES})
        target_link_libraries(test_${name} PRIVATE ${arg_LINKS} test_support
                              PkgConfig::${name}_needs)
        add_test(NAME ${name} COMMAND test_${name})
    else()
        add_test(NAME ${name} COMMAND pkg-config --print-errors --exists cmocka ${arg_PACKAGES})
        set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "configure again")
    endif()
    set_tests_properties(${name} PROPERTIES LABELS "${arg_LABEL}" TIMEOUT 600)
endfunction()

# rondo_add_pytest(NAME LABEL part FILES file...)
function(rondo_add_pytest name)
    cmake_parse_arguments(arg "" "LABEL" "FILES" ${ARGN})
    add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
             COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -p no:cacheprovider ${arg_FILES})
    set_tests_properties(${name} PROPERTIES LABELS "${arg_LABEL}" TIMEOUT 1200 ENVIRONMENT
        "RONDO_BUILD=${PROJECT_BINARY_DIR};RONDO_SANITIZE=${RONDO_SANITIZE}")
endfunction()

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE . ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(test_support INTERFACE _GNU_SOURCE
                           TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(test_support INTERFACE rondo_static m)

rondo_add_parts()
