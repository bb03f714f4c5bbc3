#include "serve/tasks.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

STAILQ_HEAD(task_list, serve_task);

struct serve_inbox {
    pthread_mutex_t lock;
    struct task_list waiting;
    int bell;
    struct event *rung;
};

static void on_bell(evutil_socket_t bell, short what, void *inbox) {
    (void)what;
    eventfd_t rings;
    eventfd_read(bell, &rings);
    serve_inbox_drain(inbox);
}

serve_inbox *serve_inbox_new(struct event_base *base) {
    serve_inbox *inbox = calloc(1, sizeof *inbox);
    if (inbox == NULL) {
        return NULL;
    }
    pthread_mutex_init(&inbox->lock, NULL);
    STAILQ_INIT(&inbox->waiting);
    inbox->bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    inbox->rung = event_new(base, inbox->bell, EV_READ | EV_PERSIST, on_bell, inbox);
    if (inbox->bell < 0 || inbox->rung == NULL || event_add(inbox->rung, NULL) != 0) {
        serve_inbox_free(inbox);
        return NULL;
    }
    return inbox;
}

void serve_inbox_post(serve_inbox *inbox, serve_task *task, void (*run)(serve_task *)) {
    task->run = run;
    pthread_mutex_lock(&inbox->lock);
    if (STAILQ_EMPTY(&inbox->waiting)) {
        eventfd_write(inbox->bell, 1);
    }
    STAILQ_INSERT_TAIL(&inbox->waiting, task, link);
    pthread_mutex_unlock(&inbox->lock);
}

void serve_inbox_drain(serve_inbox *inbox) {
    pthread_mutex_lock(&inbox->lock);
    serve_task *task = STAILQ_FIRST(&inbox->waiting);
    STAILQ_INIT(&inbox->waiting);
    pthread_mutex_unlock(&inbox->lock);
    while (task != NULL) {
        serve_task *next = STAILQ_NEXT(task, link); /* running it may free it */
        task->run(task);
        task = next;
    }
}

void serve_inbox_free(serve_inbox *inbox) {
    if (inbox == NULL) {
        return;
    }
    serve_inbox_drain(inbox);
    if (inbox->rung != NULL) {
        event_free(inbox->rung);
    }
    if (inbox->bell >= 0) {
        close(inbox->bell);
    }
    pthread_mutex_destroy(&inbox->lock);
    free(inbox);
}

struct serve_pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct task_list waiting;
    bool closing;
    pthread_t threads[SERVE_MAX_POOL_THREADS];
    size_t thread_count;
};

/* NULL once the pool is closing and empty. */
static serve_task *take(serve_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    while (STAILQ_EMPTY(&pool->waiting) && !pool->closing) {
        pthread_cond_wait(&pool->changed, &pool->lock);
    }
    serve_task *task = STAILQ_FIRST(&pool->waiting);
    if (task != NULL) {
        STAILQ_REMOVE_HEAD(&pool->waiting, link);
    }
    pthread_mutex_unlock(&pool->lock);
    return task;
}

static void *work(void *pool) {
    for (serve_task *task = take(pool); task != NULL; task = take(pool)) {
        task->run(task);
    }
    return NULL;
}

serve_pool *serve_pool_new(size_t threads) {
    serve_pool *pool = calloc(1, sizeof *pool);
    if (pool == NULL) {
        return NULL;
    }
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->changed, NULL);
    STAILQ_INIT(&pool->waiting);
    for (; pool->thread_count < threads; pool->thread_count++) {
        if (pthread_create(&pool->threads[pool->thread_count], NULL, work, pool) != 0) {
            serve_pool_free(pool);
            return NULL;
        }
    }
    return pool;
}

void serve_pool_post(serve_pool *pool, serve_task *task, void (*run)(serve_task *)) {
    task->run = run;
    pthread_mutex_lock(&pool->lock);
    STAILQ_INSERT_TAIL(&pool->waiting, task, link);
    pthread_cond_signal(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
}

void serve_pool_free(serve_pool *pool) {
    if (pool == NULL) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++) {
        pthread_join(pool->threads[i], NULL);
    }
    pthread_cond_destroy(&pool->changed);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
