/* Whatever changes are accepted give a document that can be written and read back. */
#include "report/store.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char BASE[] =
    "{\"rondo_format\": 1, \"scheme\": \"rondo\", \"nodes\": ["
    "{\"address\": \"a:1\"}, {\"address\": \"b:1\"}, {\"address\": \"c:1\"}]}";

static void check_round_trip(const rondo_document *document) {
    char *text;
    size_t len;
    rondo_document *again;
    if (rondo_document_write(document, &text, &len, NULL) != RONDO_OK ||
        rondo_document_read(text, len, NULL, &again, NULL) != RONDO_OK) {
        abort();
    }
    rondo_document_free(again);
    free(text);
}

/* A claim of millions of partitions is slow by right, and would only stall the search. */
static bool is_quick(const rondo_change *changes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (changes[i].value != NULL && strcmp(changes[i].name, "partitions") == 0 &&
            strlen(changes[i].value) > 3) {
            return false;
        }
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    json_t *array = json_loadb((const char *)data, size, 0, NULL);
    rondo_change *changes;
    size_t count;
    rondo_document *base = NULL;
    rondo_document *next = NULL;
    rondo_error err;
    if (report_read_changes(array, &changes, &count, &err) == RONDO_OK &&
        is_quick(changes, count) &&
        rondo_document_read(BASE, strlen(BASE), NULL, &base, &err) == RONDO_OK &&
        rondo_document_change(base, changes, count, 1, &next, NULL, &err) == RONDO_OK) {
        check_round_trip(next);
    }
    rondo_document_free(next);
    rondo_document_free(base);
    free(changes);
    json_decref(array);
    return 0;
}
