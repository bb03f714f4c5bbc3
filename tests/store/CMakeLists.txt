if(NOT RONDO_TOOLS)
    return()
endif()

rondo_add_test(document LABEL store SOURCES test_document.c LINKS rondo_store_static
               PACKAGES jansson)
rondo_add_test(changes LABEL store SOURCES test_changes.c LINKS rondo_store_static)
rondo_add_test(store LABEL store SOURCES test_store.c LINKS rondo_command)
rondo_add_test(durability LABEL store SOURCES test_durability.c
               LINKS rondo_store_static "-Wl,--wrap=write,--wrap=fsync,--wrap=rename,--wrap=mkdir")

add_executable(print_changes print_changes.c)
target_link_libraries(print_changes PRIVATE rondo_command)

rondo_add_pytest(store_commands LABEL store FILES test_store_commands.py test_ring_source.py)
rondo_add_pytest(store_directory LABEL store FILES test_store_directory.py)
rondo_add_pytest(store_etcd LABEL store FILES test_store_etcd.py)
