/*
 * Whatever a client sends, it gets JSON back and never a fault of the server's. The input is
 * "METHOD URL", headers, an empty line and a body. There are no sockets, and so no probes.
 */
#include "serve/api/routes.h"
#include "serve/clock.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char RING[] = "{\"rondo_format\": 1, \"scheme\": \"rondo\", \"options\": {\"slots\": "
                           "1024}, \"nodes\": [{\"address\": \"a:1\", \"zone\": \"east\"}, "
                           "{\"address\": \"b:1\", \"name\": \"b\"}, {\"address\": \"c:1\"}]}";

static char folder[] = "/tmp/rondo-fuzz-XXXXXX";
static serve_options options = {.store = folder, .max_batch = 100, .timeout_ms = 10};
static serve_service service = {.options = &options};
static serve_inbox *inbox;

static void require(bool condition) {
    if (!condition) {
        abort();
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_store(void) {
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* The ring `chat`, with the stash `good`. */
static void start_service(void) {
    require(mkdtemp(folder) != NULL && atexit(remove_store) == 0);
    inbox = serve_inbox_new(event_base_new());
    service.follower = serve_follower_new(&service.catalog, inbox);
    rondo_store *store;
    rondo_document *document = NULL;
    rondo_document *saved = NULL;
    rondo_outcome outcome;
    rondo_error err;
    require(rondo_store_open(folder, &store, &err) == RONDO_OK &&
            rondo_document_read(RING, strlen(RING), NULL, &document, &err) == RONDO_OK);
    rondo_edit create = {.kind = RONDO_EDIT_CREATE, .document = document};
    require(rondo_store_edit(store, "chat", &create, &outcome, &err) == RONDO_OK &&
            rondo_store_save_stash(store, "chat", "good", false, &saved, &err) == RONDO_OK &&
            serve_follower_refresh(service.follower, store, "chat", &err) == RONDO_OK);
    serve_inbox_drain(inbox);
    serve_catalog_set_in_step(&service.catalog, true);
    rondo_outcome_free(&outcome);
    rondo_document_free(saved);
    rondo_document_free(document);
    rondo_store_close(store);
}

static void read_head(char *head, serve_call *call) {
    char *line = strsep(&head, "\n");
    call->method = strsep(&line, " ");
    call->path = line != NULL ? strsep(&line, "?") : "";
    call->query = line;
    const struct {
        const char *name;
        const char **value;
    } headers[] = {{"Content-Type", &call->content_type},
                   {"If-Match", &call->if_match},
                   {"Host", &call->caller.host},
                   {"Origin", &call->caller.origin},
                   {"Sec-Fetch-Site", &call->caller.fetch_site},
                   {"Authorization", &call->caller.authorization}};
    while ((line = strsep(&head, "\n")) != NULL) {
        const char *name = strsep(&line, ":");
        for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
            *headers[i].value = strcmp(name, headers[i].name) == 0 ? line : *headers[i].value;
        }
    }
}

/* A ring of millions of points or partitions is slow by right, and would only stall the search. */
static bool is_quick(const serve_call *call) {
    size_t digits = 0;
    for (size_t i = 0; i < call->body_len && digits < 4; i++) {
        digits = call->body[i] >= '0' && call->body[i] <= '9' ? digits + 1 : 0;
    }
    return digits < 4 || !(call->route->flags & SERVE_EDITS);
}

static void check_reply(const serve_call *call) {
    require(call->status >= 200 && call->status < SERVE_HTTP_STATUSES && call->status != 500);
    if (call->status != 204 && strcmp(call->reply_type, "application/json") == 0) {
        const char *text = (const char *)evbuffer_pullup(call->out, -1);
        json_t *reply = json_loadb(text, evbuffer_get_length(call->out), JSON_ALLOW_NUL, NULL);
        require(json_is_object(reply));
        json_decref(reply);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (inbox == NULL) {
        start_service();
    }
    const char *text = (const char *)data;
    const char *gap = memmem(text, size, "\n\n", 2);
    char *head = strndup(text, gap != NULL ? (size_t)(gap - text) : size);
    serve_call call = {.service = &service,
                       .body = gap != NULL ? gap + 2 : NULL,
                       .body_len = gap != NULL ? size - (size_t)(gap + 2 - text) : 0,
                       .deadline_ms = serve_steady_ms() + options.timeout_ms,
                       .out = evbuffer_new()};
    read_head(head, &call);
    options.token = call.caller.authorization != NULL ? "open-sesame" : NULL;
    bool admitted = serve_api_begin(&call);
    if (admitted && is_quick(&call)) {
        call.dry_run = true; /* so that each input finds the same store */
        serve_api_run(&call);
        check_reply(&call);
    } else if (!admitted) {
        check_reply(&call);
    }
    serve_inbox_drain(inbox);
    serve_call_clear(&call);
    evbuffer_free(call.out);
    free(head);
    return 0;
}
