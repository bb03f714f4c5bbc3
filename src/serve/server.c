#include "serve/server.h"

#include "base/support.h"
#include "serve/clock.h"
#include "serve/http/front.h"
#include "serve/http/listener.h"
#include "serve/log.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    TICK_MS = 100,
    HURRIED_TICK_MS = 5,     /* while starting and stopping */
    STORE_PATIENCE_MS = 2000 /* how long clients wait for the store before the last rings will do */
};

static const int signals[] = {SIGTERM, SIGINT, SIGHUP};

typedef struct server {
    serve_service service;
    struct event_base *base;
    serve_inbox *inbox;
    serve_front *front;
    serve_listener listener; /* its socket is -1 once the front has it */
    struct event *tick;
    struct event *signals[COUNT_OF(signals)];
    int64_t patience_ends_ms; /* with the store at the start, and with clients at the end */

    serve_pool *reloader;
    serve_task reload;
    atomic_bool reload_waits;

    rondo_status status;
    rondo_error *err;
} server;

/* ---- A server list ---- */

static rondo_status read_list(server *self, rondo_error *err) {
    const serve_options *options = self->service.options;
    rondo_document *document = options->list.read(options->list.context);
    if (document == NULL) {
        return FAIL(err, RONDO_ERR_CANCELLED, "the server list cannot be read");
    }
    return serve_follower_offer(self->service.follower, SERVE_LIST_RING, document, err);
}

static void reload(serve_task *task) {
    server *self = SERVE_OWNER_OF(task, server, reload);
    self->reload_waits = false;
    rondo_error err;
    if (read_list(self, &err) != RONDO_OK) {
        serve_log_warning("ring " SERVE_LIST_RING ": keeping the last good version: %s",
                          err.message);
    }
}

/* ---- The loop ---- */

static void begin_accepting(server *self) {
    self->status = serve_front_accept(self->front, self->listener.socket, self->err);
    self->listener.socket = -1;
    if (self->status != RONDO_OK) {
        event_base_loopbreak(self->base);
        return;
    }
    serve_log_info("listening on %s%s", self->listener.url,
                   self->service.options->token != NULL ? " (with a token)" : "");
}

static void on_tick(evutil_socket_t fd, short what, void *context) {
    (void)fd, (void)what;
    server *self = context;
    serve_service *service = &self->service;
    bool out_of_patience = serve_steady_ms() > self->patience_ends_ms;
    if (service->stopping) {
        if (serve_front_wind_down(self->front) || out_of_patience) {
            event_base_loopbreak(self->base);
        }
    } else if (self->listener.socket < 0) {
        serve_catalog_tick(&service->catalog);
        serve_front_tick(self->front);
    } else if (service->catalog.in_step || serve_follower_has_tried(service->follower) ||
               out_of_patience) {
        serve_catalog_tick(&service->catalog);
        begin_accepting(self);
    }
    bool hurried = service->stopping || self->listener.socket >= 0;
    struct timeval delay = serve_timeval(hurried ? HURRIED_TICK_MS : TICK_MS);
    evtimer_add(self->tick, &delay);
}

static void on_signal(evutil_socket_t number, short what, void *context) {
    (void)what;
    server *self = context;
    if (number == SIGHUP) {
        if (self->reloader != NULL && !atomic_exchange(&self->reload_waits, true)) {
            serve_pool_post(self->reloader, &self->reload, reload);
        }
    } else if (!atomic_exchange(&self->service.stopping, true)) {
        serve_log_info("stopping");
        self->patience_ends_ms = serve_steady_ms() + self->service.options->timeout_ms;
        event_active(self->tick, EV_TIMEOUT, 0);
    } else {
        self->patience_ends_ms = 0; /* asked twice */
    }
}

/* ---- Setting up ---- */

static void log_for_libevent(int severity, const char *message) {
    if (severity >= EVENT_LOG_WARN) {
        serve_log_warning("libevent: %s", message);
    }
}

/* Each probe and each client takes a descriptor, and the usual soft limit is 1,024. */
static void prepare_process(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
    signal(SIGPIPE, SIG_IGN);
    event_set_log_callback(log_for_libevent);
}

/* With the change list, what evhttp turns off and on again within a request costs no system call.
 */
static struct event_base *new_base(void) {
    struct event_config *config = event_config_new();
    if (config == NULL) {
        return NULL;
    }
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_EPOLL_USE_CHANGELIST);
    struct event_base *base = event_base_new_with_config(config);
    event_config_free(config);
    return base;
}

static bool assemble(server *self) {
    serve_service *service = &self->service;
    bool ready = (self->base = new_base()) != NULL &&
                 (self->inbox = serve_inbox_new(self->base)) != NULL &&
                 (self->tick = evtimer_new(self->base, on_tick, self)) != NULL;
    for (size_t i = 0; ready && i < COUNT_OF(signals); i++) {
        self->signals[i] = evsignal_new(self->base, signals[i], on_signal, self);
        ready = self->signals[i] != NULL && evsignal_add(self->signals[i], NULL) == 0;
    }
    return ready && (service->catalog.prober = serve_prober_new(self->inbox)) != NULL &&
           (service->follower = serve_follower_new(&service->catalog, self->inbox)) != NULL &&
           (self->front = serve_front_new(self->base, self->inbox, service)) != NULL &&
           (service->options->store != NULL || (self->reloader = serve_pool_new(1)) != NULL);
}

static rondo_status open_live_files(server *self, rondo_error *err) {
    const serve_options *options = self->service.options;
    if (options->live_directory == NULL) {
        serve_log_warning("writing no live files, since HOME is not set; give --live-dir");
        return RONDO_OK;
    }
    rondo_status status =
        serve_live_files_open(options->live_directory, &self->service.catalog.live_files, err);
    if (status == RONDO_OK) {
        serve_log_info("live files are in %s", options->live_directory);
    } else if (!options->live_directory_chosen) {
        serve_log_warning("writing no live files: %s; give --live-dir", err->message);
        return RONDO_OK;
    }
    return status;
}

static rondo_status find_rings(server *self, rondo_error *err) {
    serve_service *service = &self->service;
    const serve_options *options = service->options;
    if (options->store != NULL) {
        return serve_follower_start(service->follower, options->store, options->live_directory,
                                    err);
    }
    rondo_status status = read_list(self, err);
    serve_inbox_drain(self->inbox);
    serve_catalog_set_in_step(&service->catalog, true);
    return status;
}

static rondo_status start(server *self, rondo_error *err) {
    const serve_options *options = self->service.options;
    rondo_status status =
        serve_listen(options->listen, options->token != NULL, &self->listener, err);
    if (status == RONDO_OK && !assemble(self)) {
        return FAIL(err, RONDO_ERR_NO_MEMORY, "out of memory, threads or descriptors");
    }
    status = status != RONDO_OK ? status : open_live_files(self, err);
    status = status != RONDO_OK ? status : find_rings(self, err);
    self->patience_ends_ms = serve_steady_ms() + STORE_PATIENCE_MS;
    return status;
}

/* Each part goes before those that it posts to. */
static void dismantle(server *self) {
    serve_service *service = &self->service;
    service->stopping = true;
    serve_follower_stop(service->follower);
    serve_pool_free(self->reloader);
    serve_front_free(self->front);
    serve_follower_free(service->follower);
    serve_catalog_close(&service->catalog);
    serve_live_files_close(service->catalog.live_files);
    serve_prober_free(service->catalog.prober);
    serve_inbox_free(self->inbox);
    for (size_t i = 0; i < COUNT_OF(signals) && self->signals[i] != NULL; i++) {
        event_free(self->signals[i]);
    }
    if (self->tick != NULL) {
        event_free(self->tick);
    }
    if (self->base != NULL) {
        event_base_free(self->base);
    }
    if (self->listener.socket >= 0) {
        close(self->listener.socket);
    }
}

rondo_status serve_run(const serve_options *options, rondo_error *err) {
    prepare_process();
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        return FAIL_NO_MEMORY(err);
    }
    server self = {.service.options = options, .listener.socket = -1, .err = err};
    self.status = start(&self, err);
    if (self.status == RONDO_OK) {
        event_active(self.tick, EV_TIMEOUT, 0);
        event_base_dispatch(self.base);
    }
    dismantle(&self);
    curl_global_cleanup();
    if (self.status == RONDO_OK) {
        serve_log_info("stopped");
    }
    return self.status;
}
