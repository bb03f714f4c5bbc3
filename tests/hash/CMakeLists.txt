rondo_add_test(hashes LABEL hash SOURCES hashes.c PACKAGES libcrypto zlib libmemcached)
