rondo_add_test(continuum_vectors LABEL ring SOURCES vectors.c PACKAGES libcrypto)
