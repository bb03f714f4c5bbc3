/* The baseline for `rondo lookup`: getline, libmemcached and printf. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    memcached_st *peer = bench_libmemcached(BENCH_NODES);
    char *line = NULL;
    size_t size = 0;
    for (ssize_t len; (len = getline(&line, &size, stdin)) > 0;) {
        len -= line[len - 1] == '\n';
        uint32_t index = memcached_generate_hash(peer, line, (size_t)len);
        const memcached_instance_st *server = memcached_server_instance_by_position(peer, index);
        printf("%.*s\t%s:%u\n", (int)len, line, memcached_server_name(server),
               memcached_server_port(server));
    }
    free(line);
    memcached_free(peer);
    return 0;
}
