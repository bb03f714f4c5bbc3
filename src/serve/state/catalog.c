#include "serve/state/catalog.h"

#include "report/store.h"
#include "serve/log.h"
#include "serve/state/health.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int compare_name(const void *name, const void *entry) {
    return strcmp(name, ((const serve_entry *)entry)->name);
}

static serve_entry *find(const serve_catalog *catalog, const char *name) {
    return catalog->count == 0
               ? NULL
               : bsearch(name, catalog->entries, catalog->count, sizeof(serve_entry), compare_name);
}

const serve_entry *serve_catalog_find(const serve_catalog *catalog, const char *name) {
    return find(catalog, name);
}

/* NULL without memory. */
static serve_entry *find_or_add(serve_catalog *catalog, const char *name) {
    serve_entry *entry = find(catalog, name);
    if (entry != NULL) {
        return entry;
    }
    serve_entry *entries = realloc(catalog->entries, (catalog->count + 1) * sizeof *entries);
    if (entries == NULL) {
        serve_log_warning("ring %s: out of memory", name);
        return NULL;
    }
    catalog->entries = entries;
    for (entry = entries + catalog->count++; entry > entries && compare_name(name, entry - 1) < 0;
         entry--) {
        entry[0] = entry[-1];
    }
    *entry = (serve_entry){0};
    snprintf(entry->name, sizeof entry->name, "%s", name);
    return entry;
}

static void announce_ring(const serve_events *events, const serve_version *version) {
    serve_announce(events, "ring",
                   report_ring_summary(version->name, NULL, version->document, version->ring));
}

static void announce_store(const serve_events *events, bool reachable) {
    serve_announce(events, "store", json_pack("{s:b}", "reachable", reachable));
}

static void log_version(const serve_version *version) {
    const rondo_ring *ring = version->ring;
    size_t count = rondo_ring_count(ring);
    serve_log_info("ring %s: %zu node%s, fingerprint %016" PRIx64, version->name, count,
                   count == 1 ? "" : "s", rondo_ring_fingerprint(ring));
    for (size_t i = 0; rondo_ring_warning(ring, i) != NULL; i++) {
        serve_log_warning("ring %s: %s", version->name, rondo_ring_warning(ring, i));
    }
}

void serve_catalog_put(serve_catalog *catalog, serve_version *version,
                       const rondo_health *recalled) {
    serve_entry *entry = find_or_add(catalog, version->name);
    if (entry == NULL) {
        return;
    }
    rondo_error err;
    if ((entry->ring != NULL ? serve_ring_update(entry->ring, version, &err)
                             : serve_ring_new(version, catalog->prober, &catalog->events,
                                              &entry->ring, &err)) != RONDO_OK) {
        serve_catalog_put_problem(catalog, version->name, err.message);
        return;
    }
    free(entry->problem);
    entry->problem = NULL;
    for (size_t i = 0; recalled != NULL && i < entry->ring->count; i++) {
        serve_node_recall(entry->ring->nodes[i], &recalled[i]);
    }
    log_version(version);
    announce_ring(&catalog->events, version);
}

void serve_catalog_put_problem(serve_catalog *catalog, const char *name, const char *problem) {
    serve_entry *entry = find_or_add(catalog, name);
    if (entry == NULL || (entry->problem != NULL && strcmp(entry->problem, problem) == 0)) {
        return;
    }
    serve_log_warning("ring %s: %s: %s", name,
                      entry->ring != NULL ? "keeping the last good version" : "not served",
                      problem);
    free(entry->problem);
    entry->problem = strdup(problem);
}

static void clear_entry(serve_entry *entry) {
    serve_ring_free(entry->ring);
    free(entry->problem);
}

void serve_catalog_remove(serve_catalog *catalog, const char *name) {
    serve_entry *entry = find(catalog, name);
    if (entry == NULL) {
        return;
    }
    clear_entry(entry);
    catalog->count--;
    memmove(entry, entry + 1, (size_t)(catalog->entries + catalog->count - entry) * sizeof *entry);
    if (catalog->live_files != NULL) {
        serve_live_files_remove(catalog->live_files, name);
    }
    serve_log_info("ring %s: removed", name);
    serve_announce(&catalog->events, "ring_removed", json_pack("{s:s}", "ring", name));
}

void serve_catalog_set_in_step(serve_catalog *catalog, bool in_step) {
    if (catalog->in_step != in_step) {
        catalog->in_step = in_step;
        announce_store(&catalog->events, in_step);
    }
}

static void review_and_publish(serve_catalog *catalog, bool publishes) {
    for (size_t i = 0; i < catalog->count; i++) {
        serve_ring *ring = catalog->entries[i].ring;
        if (ring != NULL) {
            serve_ring_review(ring);
        }
        if (ring != NULL && publishes) {
            serve_live_files_refresh(catalog->live_files, ring);
        }
    }
}

void serve_catalog_tick(serve_catalog *catalog) {
    review_and_publish(catalog,
                       catalog->live_files != NULL && !serve_live_files_busy(catalog->live_files));
}

void serve_catalog_replay(const serve_catalog *catalog, const serve_events *events) {
    announce_store(events, catalog->in_step);
    for (size_t i = 0; i < catalog->count; i++) {
        if (catalog->entries[i].ring != NULL) {
            announce_ring(events, catalog->entries[i].ring->version);
        }
    }
}

void serve_catalog_close(serve_catalog *catalog) {
    review_and_publish(catalog, catalog->live_files != NULL);
    for (size_t i = 0; i < catalog->count; i++) {
        clear_entry(&catalog->entries[i]);
    }
    free(catalog->entries);
    catalog->entries = NULL;
    catalog->count = 0;
}
