/* Prometheus's text format, which wants all series of a metric together. */
#include "base/support.h"
#include "serve/api/routes.h"

#include <inttypes.h>
#include <string.h>

typedef struct metric {
    const char *name;
    const char *help;
} metric;

enum {
    RING_NODES,
    RING_VERSIONS,
    STATE_CHANGES,
    CACHE_HITS,
    CACHE_MISSES,
    PROBES_PASSED,
    PROBES_FAILED,

    NODE_UP,
    DRAINING,
    LOW_RAM,
    PRESSURE,
    STALE,
    FREE_RAM,
    IN_FLIGHT,
    PRIMARIES,
    METRICS
};

static const metric metrics[METRICS] = {
    [RING_NODES] = {"rondo_ring_nodes", "Nodes in the ring."},
    [RING_VERSIONS] = {"rondo_ring_versions_total", "Versions of the ring that have been served."},
    [STATE_CHANGES] = {"rondo_ring_state_changes_total",
                       "Times that a node turned low, down or under pressure, or back."},
    [CACHE_HITS] = {"rondo_ring_cache_hits_total", "Assignments from the router's cache."},
    [CACHE_MISSES] = {"rondo_ring_cache_misses_total", "Assignments that missed it."},
    [PROBES_PASSED] = {"rondo_ring_probes_passed_total", "Probes that passed."},
    [PROBES_FAILED] = {"rondo_ring_probes_failed_total", "Probes that failed."},

    [NODE_UP] = {"rondo_node_up", "0 if an operator or the probe has the node down."},
    [DRAINING] = {"rondo_node_draining", "1 if the node is draining."},
    [LOW_RAM] = {"rondo_node_low_ram", "1 if the node is low on RAM."},
    [PRESSURE] = {"rondo_node_pressure", "1 if the node is under pressure from failures."},
    [STALE] = {"rondo_node_stale", "1 if the node's reports have stopped."},
    [FREE_RAM] = {"rondo_node_free_ram_bytes", "The node's last report of free RAM."},
    [IN_FLIGHT] = {"rondo_node_in_flight", "The node's last report of requests in flight."},
    [PRIMARIES] = {"rondo_node_assignments_total", "Keys that were given the node as primary."},
};

static void write_heading(struct evbuffer *out, metric about) {
    const char *type = strstr(about.name, "_total") != NULL ? "counter" : "gauge";
    evbuffer_add_printf(out, "# HELP %s %s\n# TYPE %s %s\n", about.name, about.help, about.name,
                        type);
}

static void write_series(struct evbuffer *out, const char *name, const char *labels,
                         uint64_t value) {
    evbuffer_add_printf(out, "%s%s %" PRIu64 "\n", name, labels, value);
}

static void write_alone(struct evbuffer *out, metric about, const char *labels, uint64_t value) {
    write_heading(out, about);
    write_series(out, about.name, labels, value);
}

static char *put_escaped(char *at, const char *value) {
    for (; *value != '\0'; value++) {
        if (*value == '"' || *value == '\\' || *value == '\n') {
            *at++ = '\\';
        }
        *at++ = (char)(*value == '\n' ? 'n' : *value);
    }
    return at;
}

static void gather_node(struct evbuffer **sections, const serve_node *node) {
    const serve_version *version = node->ring->version;
    const char *identity = rondo_node_identity(rondo_ring_node(version->ring, node->index));
    char labels[RONDO_MAX_STORE_NAME_BYTES + 2 * RONDO_MAX_NAME_BYTES + 32];
    char *at = stpcpy(stpcpy(stpcpy(labels, "{ring=\""), version->name), "\",node=\"");
    stpcpy(put_escaped(at, identity), "\"}");

    serve_node_view view = serve_node_look(node);
    const uint64_t values[METRICS] = {
        [NODE_UP] = view.state != RONDO_DOWN,
        [DRAINING] = view.state == RONDO_DRAINING,
        [LOW_RAM] = view.low_ram,
        [PRESSURE] = view.pressure,
        [STALE] = view.stale,
        [FREE_RAM] = (uint64_t)view.free_ram_mb << 20,
        [IN_FLIGHT] = view.in_flight,
        [PRIMARIES] = node->primaries,
    };
    for (size_t i = NODE_UP; i < METRICS; i++) {
        if (i != FREE_RAM || view.has_ram) {
            write_series(sections[i], metrics[i].name, labels, values[i]);
        }
    }
}

static void gather_ring(struct evbuffer **sections, const serve_ring *ring) {
    char labels[RONDO_MAX_STORE_NAME_BYTES + 16];
    stpcpy(stpcpy(stpcpy(labels, "{ring=\""), ring->version->name), "\"}");
    rondo_counters counters = rondo_router_counters(ring->router);
    const uint64_t values[NODE_UP] = {
        [RING_NODES] = ring->count,
        [RING_VERSIONS] = ring->versions,
        [STATE_CHANGES] = counters.state_changes,
        [CACHE_HITS] = counters.cache_hits,
        [CACHE_MISSES] = counters.cache_misses,
        [PROBES_PASSED] = ring->probes_passed,
        [PROBES_FAILED] = ring->probes_failed,
    };
    for (size_t i = 0; i < NODE_UP; i++) {
        write_series(sections[i], metrics[i].name, labels, values[i]);
    }
    for (size_t i = 0; i < ring->count; i++) {
        gather_node(sections, ring->nodes[i]);
    }
}

static void write_ring_info(struct evbuffer *out, const serve_version *version) {
    evbuffer_add_printf(
        out, "rondo_ring_info{ring=\"%s\",scheme=\"%s\",fingerprint=\"%016" PRIx64 "\"} 1\n",
        version->name, rondo_draft_scheme(version->document->draft),
        rondo_ring_fingerprint(version->ring));
}

static void write_server(struct evbuffer *out, const serve_service *service) {
    write_alone(out, (metric){"rondo_build_info", "The version of rondo."},
                "{version=\"" RONDO_VERSION "\"}", 1);
    write_alone(out, (metric){"rondo_store_up", "0 while the store cannot be read."}, "",
                service->catalog.in_step);
    write_alone(out, (metric){"rondo_http_connections", "Open connections."}, "",
                service->connections);
    write_heading(out, (metric){"rondo_http_requests_total", "Requests answered, by status."});
    for (int status = 0; status < SERVE_HTTP_STATUSES; status++) {
        if (service->replies[status] > 0) {
            evbuffer_add_printf(out, "rondo_http_requests_total{code=\"%d\"} %" PRIu64 "\n", status,
                                service->replies[status]);
        }
    }
}

/* Each metric gathers in a section of its own, so that every node is looked at once. */
rondo_status serve_metrics(serve_call *call) {
    const serve_catalog *catalog = &call->service->catalog;
    call->reply_type = "text/plain; version=0.0.4; charset=utf-8";
    write_server(call->out, call->service);
    write_heading(call->out, (metric){"rondo_ring_info", "The version that is served."});

    struct evbuffer *sections[METRICS];
    size_t opened = 0;
    for (; opened < METRICS && (sections[opened] = evbuffer_new()) != NULL; opened++) {
        write_heading(sections[opened], metrics[opened]);
    }
    for (size_t i = 0; opened == METRICS && i < catalog->count; i++) {
        const serve_ring *ring = catalog->entries[i].ring;
        if (ring != NULL) {
            write_ring_info(call->out, ring->version);
            gather_ring(sections, ring);
        }
    }
    for (size_t i = 0; i < opened; i++) {
        evbuffer_add_buffer(call->out, sections[i]);
        evbuffer_free(sections[i]);
    }
    return opened == METRICS ? RONDO_OK : FAIL_NO_MEMORY(&call->err);
}
