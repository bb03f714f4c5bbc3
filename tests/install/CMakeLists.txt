# These make builds of their own, which a sanitizer on this one would not reach.
if(NOT RONDO_SANITIZE)
    rondo_add_pytest(installed LABEL install FILES test_installed.py)
    rondo_add_pytest(embedded LABEL install FILES test_embedded.py)
    rondo_add_pytest(python_package LABEL install FILES test_python_package.py)
    rondo_add_pytest(aarch64 LABEL install FILES test_aarch64.py)
endif()
add_executable(vector_filter vector_filter.c)
target_link_libraries(vector_filter PRIVATE test_support)
