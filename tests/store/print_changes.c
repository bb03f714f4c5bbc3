/* Print a line for each wait on $RONDO_STORE: the rings that changed, or "failed". */
#include "store/etcd/etcd.h"

#include <stdio.h>
#include <unistd.h>

int main(void) {
    rondo_store *store;
    if (store_open_any(NULL, &store, NULL) != RONDO_OK) {
        return 1;
    }
    do {
        rondo_names changed;
        if (rondo_store_wait(store, &changed, NULL) != RONDO_OK) {
            printf("failed");
            usleep(100000);
        }
        for (size_t i = 0; i < changed.count; i++) {
            printf("%s%s", i > 0 ? " " : "", changed.names[i]);
        }
        rondo_names_free(&changed);
    } while (puts("") != EOF && fflush(stdout) == 0);
    rondo_store_close(store);
    return 0;
}
