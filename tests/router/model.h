/* The router's rules written the slow and obvious way, sharing nothing with it but the ring. */
#ifndef RONDO_TESTS_ROUTER_MODEL_H
#define RONDO_TESTS_ROUTER_MODEL_H

#include <rondo/router.h>

enum {
    MODEL_NODES = 320
};

typedef struct model_node {
    int64_t down_until_ms;
    bool reported;
    bool low;
    uint32_t free_ram_mb;
    size_t failure_count;
    int64_t failures_ms[64]; /* the newest first */
    uint64_t leases;
    uint64_t reported_load;
} model_node;

typedef struct model {
    rondo_ring *ring;
    rondo_router_options options;
    model_node nodes[MODEL_NODES]; /* by the number in a node's name */
} model;

typedef struct model_answer {
    rondo_status status;
    rondo_reason reason;
    size_t count;
    rondo_index nodes[MODEL_NODES + 1];
} model_answer;

size_t model_number(const rondo_ring *ring, size_t index);

void model_judge_ram(const model *m, model_node *node);
void model_fail(model_node *node, int64_t now_ms);
bool model_is_pressed(const model *m, const model_node *node, int64_t now_ms);

model_answer model_assign(const model *m, uint64_t hash, const rondo_request *request);

#endif
