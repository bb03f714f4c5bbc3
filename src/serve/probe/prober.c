#include "serve/probe/prober.h"

#include "base/random.h"
#include "base/support.h"
#include "serve/clock.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_FIRST_DELAY_MS = 1000,
    PRIORITIES = 3, /* an event has the middle one unless told otherwise */
    BEGINNING_PRIORITY = PRIORITIES - 1,
    BEGINNINGS_IN_A_ROW = 16
};

struct serve_prober {
    serve_inbox *findings;
    struct event_base *base;
    serve_inbox *orders;
    CURLM *transfers;
    struct event *curl_timer;
    uint64_t random;
    serve_task quitting;
    pthread_t thread;
    bool running;
};

/* It is born and freed on the listener's thread, and in between travels with its tasks. */
struct serve_probe {
    serve_prober *prober;
    char address[RONDO_MAX_NAME_BYTES + 1];
    rondo_settings settings;
    serve_task starting;
    serve_task stopping;

    /* The listener's thread alone. */
    serve_probe_listener *listener;
    void *context;

    /* The prober's thread alone. */
    struct event *timer;
    serve_attempt attempt;
    int64_t began_ms;
};

typedef struct delivery {
    serve_task task;
    serve_probe *probe;
    serve_finding finding;
} delivery;

/* ---- Attempts, on the prober's thread ---- */

static void deliver(serve_task *task) {
    delivery *parcel = SERVE_OWNER_OF(task, delivery, task);
    if (parcel->probe->listener != NULL) {
        parcel->probe->listener(parcel->probe->context, &parcel->finding);
    }
    free(parcel);
}

static void wait_ms(serve_probe *probe, int64_t ms) {
    struct timeval delay = serve_timeval(ms > 0 ? ms : 0);
    evtimer_add(probe->timer, &delay);
}

static void abandon_attempt(serve_probe *probe) {
    if (probe->attempt.request != NULL) {
        curl_multi_remove_handle(probe->prober->transfers, probe->attempt.request);
    }
    serve_attempt_clear(&probe->attempt);
}

static void end_attempt(serve_probe *probe, const serve_finding *finding) {
    delivery *parcel = malloc(sizeof *parcel);
    if (parcel != NULL) {
        *parcel = (delivery){.probe = probe, .finding = *finding};
        serve_inbox_post(probe->prober->findings, &parcel->task, deliver);
    }
    abandon_attempt(probe);
    wait_ms(probe, probe->began_ms + probe->settings.probe_interval_ms - serve_steady_ms());
}

static void begin_attempt(evutil_socket_t fd, short what, void *context) {
    (void)fd, (void)what;
    serve_probe *probe = context;
    probe->began_ms = serve_steady_ms();
    serve_finding finding = {.verdict = SERVE_UNDECIDED};
    if (serve_attempt_prepare(&probe->attempt, probe->address, &probe->settings,
                              &finding.problem) != RONDO_OK ||
        curl_easy_setopt(probe->attempt.request, CURLOPT_PRIVATE, probe) != CURLE_OK ||
        curl_multi_add_handle(probe->prober->transfers, probe->attempt.request) != CURLM_OK) {
        end_attempt(probe, &finding);
    }
}

/* ---- libcurl on libevent ---- */

static void on_activity(evutil_socket_t fd, short what, void *context) {
    serve_prober *prober = context;
    int left;
    int ready = (what & EV_READ ? CURL_CSELECT_IN : 0) | (what & EV_WRITE ? CURL_CSELECT_OUT : 0);
    curl_multi_socket_action(prober->transfers, fd, ready, &left); /* a timer's is -1, as wanted */
    for (CURLMsg *ended; (ended = curl_multi_info_read(prober->transfers, &left)) != NULL;) {
        char *owner = NULL;
        curl_easy_getinfo(ended->easy_handle, CURLINFO_PRIVATE, &owner);
        serve_probe *probe = (serve_probe *)owner;
        serve_finding finding = {0};
        serve_attempt_judge(&probe->attempt, ended->data.result, &finding);
        end_attempt(probe, &finding);
    }
}

static int watch_socket(CURL *request, curl_socket_t fd, int wanted, void *context, void *watch) {
    (void)request;
    serve_prober *prober = context;
    if (watch != NULL) {
        event_free(watch);
    }
    if (wanted != CURL_POLL_REMOVE) {
        int what = (wanted & CURL_POLL_IN ? EV_READ : 0) | (wanted & CURL_POLL_OUT ? EV_WRITE : 0);
        watch = event_new(prober->base, fd, (short)(what | EV_PERSIST), on_activity, prober);
        if (watch != NULL) {
            event_add(watch, NULL);
        }
        curl_multi_assign(prober->transfers, fd, watch);
    }
    return 0;
}

static int set_curl_timer(CURLM *transfers, long ms, void *context) {
    (void)transfers;
    serve_prober *prober = context;
    struct timeval delay = serve_timeval(ms);
    return ms < 0 ? evtimer_del(prober->curl_timer) : evtimer_add(prober->curl_timer, &delay);
}

/* ---- Starting and stopping a probe ---- */

/* First attempts are spread out, so that a large ring is not probed in bursts. */
static void on_start(serve_task *task) {
    serve_probe *probe = SERVE_OWNER_OF(task, serve_probe, starting);
    serve_prober *prober = probe->prober;
    probe->timer = evtimer_new(prober->base, begin_attempt, probe);
    if (probe->timer != NULL) {
        event_priority_set(probe->timer, BEGINNING_PRIORITY);
        size_t spread = min_size(probe->settings.probe_interval_ms, MAX_FIRST_DELAY_MS);
        wait_ms(probe, random_below(&prober->random, (uint32_t)spread));
    }
}

static void on_stopped(serve_task *task) {
    free(SERVE_OWNER_OF(task, serve_probe, stopping));
}

/* Freeing it goes through the same inbox as its findings, and so comes after the last of them. */
static void on_stop(serve_task *task) {
    serve_probe *probe = SERVE_OWNER_OF(task, serve_probe, stopping);
    abandon_attempt(probe);
    if (probe->timer != NULL) {
        event_free(probe->timer);
    }
    serve_inbox_post(probe->prober->findings, task, on_stopped);
}

serve_probe *serve_probe_start(serve_prober *prober, const char *address,
                               const rondo_settings *settings, serve_probe_listener *listener,
                               void *context) {
    serve_probe *probe = malloc(sizeof *probe);
    if (probe != NULL) {
        *probe = (serve_probe){
            .prober = prober, .settings = *settings, .listener = listener, .context = context};
        snprintf(probe->address, sizeof probe->address, "%s", address);
        serve_inbox_post(prober->orders, &probe->starting, on_start);
    }
    return probe;
}

void serve_probe_stop(serve_probe *probe) {
    if (probe != NULL) {
        probe->listener = NULL;
        serve_inbox_post(probe->prober->orders, &probe->stopping, on_stop);
    }
}

bool serve_probes_alike(const rondo_settings *a, const rondo_settings *b) {
    return a->probe == b->probe && a->probe_port == b->probe_port &&
           a->probe_interval_ms == b->probe_interval_ms &&
           a->probe_timeout_ms == b->probe_timeout_ms && a->ram_unit == b->ram_unit &&
           strcmp(a->probe_path, b->probe_path) == 0 && strcmp(a->ram_field, b->ram_field) == 0 &&
           strcmp(a->ram_metric, b->ram_metric) == 0;
}

/* ---- The thread ---- */

static void *run(void *context) {
    serve_prober *prober = context;
    event_base_dispatch(prober->base);
    return NULL;
}

/*
 * Attempts under way come before new ones. With more probes than the thread can keep up with, each
 * then comes less often; otherwise they would time out unattended, and take healthy nodes down.
 */
static struct event_base *new_base(void) {
    struct event_config *config = event_config_new();
    if (config == NULL) {
        return NULL;
    }
    event_config_set_max_dispatch_interval(config, NULL, BEGINNINGS_IN_A_ROW, BEGINNING_PRIORITY);
    struct event_base *base = event_base_new_with_config(config);
    event_config_free(config);
    return base;
}

static bool start(serve_prober *prober) {
    prober->base = new_base();
    if (prober->base == NULL || event_base_priority_init(prober->base, PRIORITIES) != 0) {
        return false;
    }
    prober->orders = serve_inbox_new(prober->base);
    prober->curl_timer = evtimer_new(prober->base, on_activity, prober);
    prober->transfers = curl_multi_init();
    if (prober->orders == NULL || prober->curl_timer == NULL || prober->transfers == NULL) {
        return false;
    }
    curl_multi_setopt(prober->transfers, CURLMOPT_SOCKETFUNCTION, watch_socket);
    curl_multi_setopt(prober->transfers, CURLMOPT_SOCKETDATA, prober);
    curl_multi_setopt(prober->transfers, CURLMOPT_TIMERFUNCTION, set_curl_timer);
    curl_multi_setopt(prober->transfers, CURLMOPT_TIMERDATA, prober);
    prober->running = pthread_create(&prober->thread, NULL, run, prober) == 0;
    return prober->running;
}

serve_prober *serve_prober_new(serve_inbox *findings) {
    serve_prober *prober = calloc(1, sizeof *prober);
    if (prober == NULL) {
        return NULL;
    }
    prober->findings = findings;
    prober->random = (uint64_t)serve_unix_ms();
    if (!start(prober)) {
        serve_prober_free(prober);
        return NULL;
    }
    return prober;
}

static void on_quit(serve_task *task) {
    event_base_loopbreak(SERVE_OWNER_OF(task, serve_prober, quitting)->base);
}

void serve_prober_free(serve_prober *prober) {
    if (prober == NULL) {
        return;
    }
    if (prober->running) {
        serve_inbox_post(prober->orders, &prober->quitting, on_quit);
        pthread_join(prober->thread, NULL);
    }
    curl_multi_cleanup(prober->transfers);
    serve_inbox_free(prober->orders);
    if (prober->curl_timer != NULL) {
        event_free(prober->curl_timer);
    }
    if (prober->base != NULL) {
        event_base_free(prober->base);
    }
    free(prober);
}
