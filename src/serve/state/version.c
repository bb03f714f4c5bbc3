#include "serve/state/version.h"

#include "base/support.h"
#include "config/json.h"

#include <stdio.h>
#include <stdlib.h>

/* A server list was never stored, and gets the revision that it would have in a store. */
static rondo_status give_revision(rondo_document *document, rondo_error *err) {
    char *text;
    size_t len;
    rondo_status status = rondo_document_write(document, &text, &len, err);
    if (status == RONDO_OK) {
        document->revision = rondo_revision_of(text, len);
        free(text);
    }
    return status;
}

rondo_status serve_version_new(const char *name, rondo_document *document, serve_version **out,
                               rondo_error *err) {
    *out = NULL;
    serve_version *version = calloc(1, sizeof *version);
    if (version == NULL) {
        rondo_document_free(document);
        return FAIL_NO_MEMORY(err);
    }
    atomic_init(&version->references, 1);
    snprintf(version->name, sizeof version->name, "%s", name);
    version->document = document;
    rondo_status status = rondo_ring_build(document->draft, &version->ring, err);
    if (status == RONDO_OK && document->revision == 0) {
        status = give_revision(document, err);
    }
    if (status != RONDO_OK) {
        serve_version_release(version);
        return status;
    }
    *out = version;
    return RONDO_OK;
}

serve_version *serve_version_retain(serve_version *version) {
    atomic_fetch_add(&version->references, 1);
    return version;
}

void serve_version_release(serve_version *version) {
    if (version != NULL && atomic_fetch_sub(&version->references, 1) == 1) {
        rondo_ring_release(version->ring);
        rondo_document_free(version->document);
        free(version);
    }
}
