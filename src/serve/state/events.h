/* Where news of a change goes. */
#ifndef RONDO_SERVE_STATE_EVENTS_H
#define RONDO_SERVE_STATE_EVENTS_H

#include <jansson.h>

typedef struct serve_events {
    void (*listener)(void *context, const char *kind, const json_t *data); /* may be NULL */
    void *context;
} serve_events;

/* Drops the reference to `data`, which may be NULL. */
static inline void serve_announce(const serve_events *events, const char *kind, json_t *data) {
    if (events->listener != NULL && data != NULL) {
        events->listener(events->context, kind, data);
    }
    json_decref(data);
}

#endif
