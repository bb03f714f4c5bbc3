#include "serve/state/health.h"

#include "base/support.h"
#include "serve/clock.h"
#include "serve/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DOWN = 1 << 0,
    LOW_RAM = 1 << 1,
    PRESSURE = 1 << 2,
    STALE = 1 << 3
};

static const struct {
    unsigned condition;
    const char *begins;
    const char *ends;
} phrases[] = {
    {DOWN, "is down", "is up"},
    {LOW_RAM, "is low on RAM", "has enough RAM"},
    {PRESSURE, "is under pressure", "is no longer under pressure"},
    {STALE, "has stopped reporting", "is no longer stale"},
};

static const rondo_settings *settings_of(const serve_node *node) {
    return &node->ring->version->document->settings;
}

static const rondo_node *listed(const serve_node *node) {
    return rondo_ring_node(node->ring->version->ring, node->index);
}

static bool is_old(const serve_node *node, int64_t reported_ms, int64_t now_ms) {
    return reported_ms != 0 && reported_ms <= now_ms - settings_of(node)->stale_after_ms;
}

static unsigned conditions(const serve_node *node, const rondo_health *health, int64_t now_ms) {
    bool stale = is_old(node, health->ram_reported ? health->ram_reported_ms : 0, now_ms) ||
                 is_old(node, node->load_reported_ms, now_ms);
    return (node->probed_down ? DOWN : 0U) | (health->low_ram ? LOW_RAM : 0U) |
           (health->pressure_until_ms != 0 ? PRESSURE : 0U) | (stale ? STALE : 0U);
}

/* ---- Views ---- */

static const char *probe_state(const serve_node *node) {
    if (settings_of(node)->probe == RONDO_PROBE_OFF) {
        return "off";
    }
    return node->probed_down ? "down" : node->probed ? "up" : "pending";
}

serve_node_view serve_node_look(const serve_node *node) {
    int64_t now_ms = serve_unix_ms();
    rondo_health health = rondo_router_health(node->ring->router, node->index, now_ms);
    unsigned has = conditions(node, &health, now_ms);
    serve_node_view view = {
        .state = has & DOWN ? RONDO_DOWN : listed(node)->state,
        .probe = probe_state(node),
        .has_ram = health.ram_reported,
        .free_ram_mb = health.free_ram_mb,
        .low_ram = has & LOW_RAM,
        .failures = health.failure_count,
        .pressure = has & PRESSURE,
        .in_flight = rondo_router_load(node->ring->router, node->index),
        .stale = has & STALE,
    };
    if (node->problem != NULL) {
        size_t len = strnlen(node->problem, sizeof view.problem - 1);
        while ((node->problem[len] & 0xC0) == 0x80) {
            len--; /* cut between characters */
        }
        memcpy(view.problem, node->problem, len);
    }
    return view;
}

serve_node_view *serve_ring_look(const serve_ring *ring) {
    serve_node_view *views = malloc((ring->count + 1) * sizeof *views);
    for (size_t i = 0; views != NULL && i < ring->count; i++) {
        views[i] = serve_node_look(ring->nodes[i]);
    }
    return views;
}

json_t *serve_node_view_json(const rondo_node *node, const serve_node_view *view) {
    return json_pack("{s:s, s:s, s:s, s:s, s:s?, s:o, s:b, s:I, s:b, s:I, s:b}",      //
                     "identity", rondo_node_identity(node), "address", node->address, //
                     "state", rondo_state_name(view->state), "probe", view->probe,    //
                     "problem", view->problem[0] != '\0' ? view->problem : NULL,      //
                     "free_ram_mb", view->has_ram ? json_integer(view->free_ram_mb) : json_null(),
                     "low_ram", view->low_ram, "failures", (json_int_t)view->failures,     //
                     "pressure", view->pressure, "in_flight", (json_int_t)view->in_flight, //
                     "stale", view->stale);
}

/* ---- Making changes known ---- */

static void announce(serve_node *node, unsigned has) {
    const char *ring = node->ring->version->name;
    const char *identity = rondo_node_identity(listed(node));
    for (size_t i = 0; i < COUNT_OF(phrases); i++) {
        unsigned condition = phrases[i].condition;
        if (has & ~node->announced & condition) {
            serve_log_warning("ring %s: node %s %s", ring, identity, phrases[i].begins);
        } else if (~has & node->announced & condition) {
            serve_log_info("ring %s: node %s %s", ring, identity, phrases[i].ends);
        }
    }
    node->announced = has;
    node->ring->unpublished = true;
    serve_node_view view = serve_node_look(node);
    serve_announce(
        node->ring->events, "node",
        json_pack("{s:s, s:o}", "ring", ring, "node", serve_node_view_json(listed(node), &view)));
}

static void review(serve_node *node, int64_t now_ms) {
    serve_ring *ring = node->ring;
    if (is_old(node, node->load_reported_ms, now_ms)) {
        /* Unlike its last RAM, its last load would push its own keys away for ever. */
        rondo_router_report_load(ring->router, node->index, 0);
    }
    rondo_health health = rondo_router_health(ring->router, node->index, now_ms);
    unsigned has = conditions(node, &health, now_ms);
    ring->has_health |= has != 0 || health.ram_reported || health.failure_count > 0;
    if (has != node->announced) {
        announce(node, has);
    }
}

void serve_ring_review(serve_ring *ring) {
    int64_t now_ms = serve_unix_ms();
    ring->has_health = false;
    for (size_t i = 0; i < ring->count; i++) {
        review(ring->nodes[i], now_ms);
    }
}

/* ---- What comes in ---- */

void serve_node_reported(serve_node *node, const serve_report *report) {
    rondo_router *router = node->ring->router;
    int64_t now_ms = serve_unix_ms();
    if (report->has_ram) {
        rondo_router_report_ram(router, node->index, report->free_ram_mb, now_ms);
    }
    if (report->has_load) {
        rondo_router_report_load(router, node->index, report->in_flight);
        node->load_reported_ms = now_ms;
    }
    if (report->failed) {
        rondo_router_record_failure(router, node->index, now_ms);
    }
    review(node, now_ms);
}

static void note_problem(serve_node *node, const rondo_error *problem) {
    if (problem->status != RONDO_OK && node->problem == NULL) {
        serve_log_warning("ring %s: probe of node %s: %s", node->ring->version->name,
                          rondo_node_identity(listed(node)), problem->message);
    }
    free(node->problem);
    node->problem = problem->status != RONDO_OK ? strdup(problem->message) : NULL;
}

static void count_verdict(serve_node *node, bool failed) {
    const rondo_settings *settings = settings_of(node);
    ++*(failed ? &node->ring->probes_failed : &node->ring->probes_passed);
    node->probed |= !failed;
    node->streak = failed == node->probed_down ? 0 : node->streak + 1;
    if (node->streak >= (failed ? settings->probe_fall : settings->probe_rise)) {
        node->probed = true;
        node->probed_down = failed;
        node->streak = 0;
        (failed ? rondo_router_mark_down : rondo_router_mark_up)(node->ring->router, node->index);
    }
}

void serve_node_probed(serve_node *node, const serve_finding *finding) {
    note_problem(node, &finding->problem);
    if (finding->verdict != SERVE_UNDECIDED) {
        count_verdict(node, finding->verdict == SERVE_FAILED);
    }
    serve_node_reported(
        node, &(serve_report){.has_ram = finding->has_ram, .free_ram_mb = finding->free_ram_mb});
}

void serve_node_recall(serve_node *node, const rondo_health *health) {
    rondo_router_set_health(node->ring->router, node->index, health);
    node->probed = node->probed_down = health->down_until_ms != 0;
}

void serve_node_forget(serve_node *node) {
    serve_node_recall(node, &(rondo_health){0});
    rondo_router_report_load(node->ring->router, node->index, 0);
    note_problem(node, &(rondo_error){0});
    node->load_reported_ms = 0;
    node->streak = 0;
}
