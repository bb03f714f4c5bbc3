#include "maglev.h"

#include "hash/xxh3.h"

#include <stdlib.h>
#include <string.h>

struct maglev {
    uint64_t size;
    const rondo_node *entries[];
};

maglev *maglev_new(const rondo_draft *hosts, size_t size) {
    size_t count = rondo_draft_count(hosts);
    maglev *table = calloc(1, sizeof *table + size * sizeof(void *));
    struct {
        uint64_t next, skip;
    } *turns = calloc(count, sizeof *turns);
    if (table == NULL || turns == NULL) {
        abort();
    }
    table->size = size;
    for (size_t i = 0; i < count; i++) {
        const char *address = rondo_draft_node(hosts, i)->address;
        turns[i].next = XXH64(address, strlen(address), 0) % size;
        turns[i].skip = XXH64(address, strlen(address), 1) % (size - 1) + 1;
    }
    for (size_t filled = 0, i = 0; filled < size; filled++, i = i + 1 == count ? 0 : i + 1) {
        while (table->entries[turns[i].next] != NULL) {
            turns[i].next = (turns[i].next + turns[i].skip) % size;
        }
        table->entries[turns[i].next] = rondo_draft_node(hosts, i);
    }
    free(turns);
    return table;
}

const rondo_node *maglev_lookup(const maglev *table, const void *key, size_t len) {
    return table->entries[XXH64(key, len, 0) % table->size];
}
