#include "store/etcd/etcd.h"

rondo_status store_open_any(const char *location, rondo_store **out, rondo_error *err) {
    return rondo_store_open(location, out, err);
}
