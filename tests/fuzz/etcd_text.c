/* What we parse for etcd: the store's URL, and base64. Nothing connects. */
#include "store/etcd/base64.h"
#include "store/etcd/cluster.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_as_url(const char *text, size_t size) {
    char *url = strndup(text, size);
    etcd_cluster cluster;
    rondo_error err;
    if (etcd_is_url(url) && etcd_cluster_read(url, &cluster, &err) == RONDO_OK &&
        (cluster.endpoint_count == 0 || cluster.prefix[0] != '/')) {
        abort();
    }
    free(url);
}

static void read_as_base64(const char *text, size_t size) {
    json_t *string = json_stringn_nocheck(text, size);
    size_t len;
    free(base64_decode(string, &len));
    json_decref(string);
}

static void check_round_trip(const char *text, size_t size) {
    json_t *encoded = base64_encode(text, size);
    size_t len;
    char *decoded = base64_decode(encoded, &len);
    if (decoded == NULL || len != size || memcmp(decoded, text, size) != 0) {
        abort();
    }
    free(decoded);
    json_decref(encoded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_as_url((const char *)data, size);
    read_as_base64((const char *)data, size);
    check_round_trip((const char *)data, size);
    return 0;
}
