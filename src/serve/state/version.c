#include "serve/state/version.h"

#include "base/support.h"
#include "config/json.h"
#include "report/assignment.h"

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

/* Done here, away from the loop, it leaves a reply only bytes to copy. */
static bool write_nodes(serve_version *version) {
    size_t count = rondo_ring_count(version->ring);
    size_t len = 0;
    version->node_starts = calloc(count + 1, sizeof *version->node_starts);
    FILE *text = version->node_starts != NULL ? open_memstream(&version->nodes_json, &len) : NULL;
    if (text == NULL) {
        return false;
    }
    bool written = true;
    for (size_t i = 0; written && i < count; i++) {
        rondo_index index = (rondo_index)i;
        json_t *report =
            report_assignment(version->ring, (rondo_key){0}, &index, 1, RONDO_REASON_OWNER);
        const json_t *node = json_array_get(json_object_get(report, "nodes"), 0);
        written = json_dumpf(node, text, JSON_COMPACT) == 0 && fputc(',', text) != EOF;
        version->node_starts[i + 1] = (uint32_t)ftell(text);
        json_decref(report);
    }
    return fclose(text) == 0 && written;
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
    if (status == RONDO_OK && !write_nodes(version)) {
        status = FAIL_NO_MEMORY(err);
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
        free(version->nodes_json);
        free(version->node_starts);
        free(version);
    }
}
