/* A whole run of a simulation, with its events. */
#include "analysis/placer.h"
#include "analysis/progress.h"

#include <rondo/simulate.h>

#include <inttypes.h>
#include <string.h>

/* Whole if the others are, since most schemes take nothing else. */
static double mean_weight(const rondo_ring *ring) {
    double total = 0;
    size_t count = 0;
    bool whole = true;
    for (size_t i = 0; i < rondo_ring_count(ring); i++) {
        double weight = rondo_ring_node(ring, i)->weight;
        total += weight;
        count += weight > 0;
        whole = whole && weight < 0x1p53 && weight == (double)(uint64_t)weight;
    }
    double mean = total / (double)count;
    return whole ? (double)(uint64_t)(mean + 0.5) : mean;
}

static rondo_status apply(rondo_sim *sim, const rondo_sim_event *event, rondo_error *err) {
    if (event->kind == RONDO_SIM_JOIN) {
        rondo_node node = {.address = event->node, .weight = mean_weight(rondo_sim_ring(sim))};
        return rondo_sim_join(sim, &node, err);
    }
    rondo_index server = rondo_draft_find(rondo_ring_draft(rondo_sim_ring(sim)), event->node);
    return rondo_sim_switch(sim, server, event->kind == RONDO_SIM_RETURN, err);
}

/* Whether the node of `event` is there from the start, or joins in an earlier one of `events`. */
static bool is_there(const rondo_sim *sim, const rondo_sim_event *events,
                     const rondo_sim_event *event) {
    bool there =
        rondo_draft_find(rondo_ring_draft(rondo_sim_ring(sim)), event->node) != RONDO_NO_NODE;
    for (; !there && events < event; events++) {
        there = events->kind == RONDO_SIM_JOIN && strcmp(events->node, event->node) == 0;
    }
    return there;
}

/* Before the run, which may be long. */
static rondo_status check_events(const rondo_sim *sim, const rondo_sim_event *events, size_t count,
                                 uint64_t requests, rondo_error *err) {
    for (size_t i = 0; i < count; i++) {
        const rondo_sim_event *event = &events[i];
        if (event->at > requests) {
            return FAIL(err, RONDO_ERR_INVALID,
                        "an event comes after request %" PRIu64 ", but the run has only %" PRIu64,
                        event->at, requests);
        }
        if (i > 0 && event->at < events[i - 1].at) {
            return FAIL(err, RONDO_ERR_INVALID, "the events are not in order of time");
        }
        if (event->kind != RONDO_SIM_JOIN && !is_there(sim, events, event)) {
            return FAIL(err, RONDO_ERR_NOT_FOUND,
                        "there is no node '%s' to %s after request %" PRIu64, event->node,
                        event->kind == RONDO_SIM_FAIL ? "fail" : "return", event->at);
        }
    }
    return RONDO_OK;
}

rondo_status rondo_sim_run(rondo_sim *sim, uint64_t requests, const rondo_sim_event *events,
                           size_t event_count, const rondo_progress *progress, rondo_error *err) {
    rondo_status status = check_events(sim, events, event_count, requests, err);
    uint64_t done = 0;
    size_t next = 0;
    while (status == RONDO_OK && (done < requests || next < event_count)) {
        uint64_t stop = next < event_count ? events[next].at : requests;
        if (done == stop) {
            status = apply(sim, &events[next++], err);
        }
        for (size_t i = 0; status == RONDO_OK && done < stop && i < CHUNK; i++, done++) {
            status = rondo_sim_step(sim, NULL, err);
        }
        if (status == RONDO_OK) {
            status = progress_report(progress, done, requests, err);
        }
    }
    return status;
}
