/* Whatever reads as a ring document is written as text that reads back to the same text. */
#include <rondo/document.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* NULL if `text` is no document. */
static char *rewritten(const char *text, size_t len) {
    rondo_document *document;
    char *written = NULL;
    rondo_error err;
    if (rondo_document_read(text, len, "fuzz", &document, &err) == RONDO_OK &&
        rondo_document_write(document, &written, &len, &err) != RONDO_OK) {
        abort();
    }
    rondo_document_free(document);
    return written;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rondo_is_document((const char *)data, size);
    char *once = rewritten((const char *)data, size);
    if (once != NULL) {
        char *twice = rewritten(once, strlen(once));
        if (twice == NULL || strcmp(once, twice) != 0) {
            abort();
        }
        free(twice);
    }
    free(once);
    return 0;
}
