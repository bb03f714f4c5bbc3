# The package in <build>/python, for the tests and benchmarks. Users get theirs from setup.py.
find_package(Python3 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python3_FOUND)
    message(STATUS "Building without the Python module, which needs python3-dev")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS extension/*.c)
add_library(rondo_python MODULE ${sources})
target_include_directories(rondo_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(rondo_python PRIVATE rondo_store_static Python3::Module)
target_link_options(rondo_python PRIVATE -Wl,--exclude-libs,ALL)
set_target_properties(rondo_python PROPERTIES
                      OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY rondo)

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/rondo)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} rondo/*.py)
foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${module} ${CMAKE_CURRENT_BINARY_DIR}/${module}
         SYMBOLIC)
endforeach()
