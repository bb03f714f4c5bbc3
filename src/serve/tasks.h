/*
 * How the server's threads talk. They share no state: each hands the other a task, which is a
 * function and the struct that it is part of. Handing one over cannot fail, and order is kept.
 */
#ifndef RONDO_SERVE_TASKS_H
#define RONDO_SERVE_TASKS_H

#include <event2/event.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

typedef struct serve_task {
    void (*run)(struct serve_task *task);
    STAILQ_ENTRY(serve_task) link;
} serve_task;

#define SERVE_OWNER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* Runs tasks on the thread of an event loop. */
typedef struct serve_inbox serve_inbox;

/* NULL on failure. */
serve_inbox *serve_inbox_new(struct event_base *base);

/* Safe from any thread. */
void serve_inbox_post(serve_inbox *inbox, serve_task *task, void (*run)(serve_task *));

/* Run what is waiting, now. Only for the loop's thread. */
void serve_inbox_drain(serve_inbox *inbox);

/* Drains it first. NULL is allowed. */
void serve_inbox_free(serve_inbox *inbox);

/* Runs tasks on threads of its own, where they may block. */
typedef struct serve_pool serve_pool;

enum {
    SERVE_MAX_POOL_THREADS = 8
};

/* NULL on failure. */
serve_pool *serve_pool_new(size_t threads);

/* Safe from any thread. */
void serve_pool_post(serve_pool *pool, serve_task *task, void (*run)(serve_task *));

/* Waits until every task has run. NULL is allowed. */
void serve_pool_free(serve_pool *pool);

#endif
