/* What the tests of documents and stores share. */
#ifndef RONDO_TESTS_STORE_FIXTURES_H
#define RONDO_TESTS_STORE_FIXTURES_H

#include "support/check.h"

#include <rondo/store.h>

#include <ftw.h>
#include <limits.h>

#define ADD(...)                                                                                   \
    {                                                                                              \
        RONDO_CHANGE_ADD, .node = { __VA_ARGS__ }                                                  \
    }
#define SET(identity, which, ...)                                                                  \
    {                                                                                              \
        RONDO_CHANGE_SET, identity, .fields = (which), .node = { __VA_ARGS__ }                     \
    }

/* The two arguments, or the two fields of an edit, for a list of changes. */
#define CHANGES(...)                                                                               \
    (rondo_change[]){__VA_ARGS__}, sizeof((rondo_change[]){__VA_ARGS__}) / sizeof(rondo_change)

/* `list` may be empty. Under the default scheme the table is small, so that builds are quick. */
static inline rondo_document *document_of(const char *scheme, const char *list) {
    rondo_draft *draft;
    rondo_document *document;
    assert_ok(rondo_draft_new(scheme, &draft, &error));
    if (scheme == NULL) {
        assert_ok(rondo_draft_set_option(draft, "slots", "1024", &error));
    }
    if (list[0] != '\0') {
        assert_ok(rondo_draft_read_list(draft, list, strlen(list), NULL, &error));
    }
    assert_ok(rondo_document_new(draft, &document, &error));
    rondo_draft_free(draft);
    return document;
}

static inline void create_ring(rondo_store *store, const char *name, const char *list) {
    rondo_document *document = document_of(NULL, list);
    rondo_edit edit = {RONDO_EDIT_CREATE, .document = document};
    assert_ok(rondo_store_edit(store, name, &edit, NULL, &error));
    rondo_document_free(document);
}

static inline rondo_status change_ring(rondo_store *store, const char *name,
                                       const rondo_change *changes, size_t count,
                                       rondo_error *err) {
    return rondo_store_edit(store, name, &(rondo_edit){.changes = changes, .change_count = count},
                            NULL, err);
}

static inline size_t stored_count(rondo_store *store, const char *ring, const char *stash) {
    rondo_document *document;
    assert_ok(rondo_store_read(store, ring, stash, &document, &error));
    size_t count = rondo_draft_count(document->draft);
    rondo_document_free(document);
    return count;
}

static inline void make_folder(char path[PATH_MAX]) {
    snprintf(path, PATH_MAX, "%s/rondo-XXXXXX",
             getenv("TMPDIR") != NULL ? getenv("TMPDIR") : "/tmp");
    assert_non_null(mkdtemp(path));
}

static inline int remove_entry(const char *path, const struct stat *about __attribute__((unused)),
                               int type __attribute__((unused)),
                               struct FTW *walk __attribute__((unused))) {
    return remove(path);
}

static inline void remove_folder(const char *path) {
    assert_int_equal(nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

#endif
