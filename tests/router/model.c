#include "model.h"

#include "base/random.h"
#include "base/support.h"

#include <rondo/partitions.h>

#include <stdlib.h>
#include <string.h>

/* One node as one request sees it. */
typedef struct candidate {
    const char *zone;
    bool down;
    bool open;
    bool pressed;
    bool low;
    bool admits;
    double weight; /* as far as it has ramped up */
    bool tried;
    bool listed;
} candidate;

typedef struct job {
    const model *m;
    const rondo_request *request;
    candidate nodes[MODEL_NODES];
    rondo_index order[MODEL_NODES];
    size_t depth;
    rondo_index owner;
    model_answer ranked;
} job;

size_t model_number(const rondo_ring *ring, size_t index) {
    return strtoul(rondo_ring_node(ring, index)->name + 1, NULL, 10);
}

void model_judge_ram(const model *m, model_node *node) {
    if (!node->reported || m->options.min_free_ram_mb == 0 ||
        node->free_ram_mb > m->options.min_free_ram_mb + m->options.hysteresis_mb) {
        node->low = false;
    } else if (node->free_ram_mb < m->options.min_free_ram_mb) {
        node->low = true;
    }
}

void model_fail(model_node *node, int64_t now_ms) {
    memmove(&node->failures_ms[1], node->failures_ms, sizeof node->failures_ms - sizeof now_ms);
    node->failures_ms[0] = now_ms;
    node->failure_count = min_size(node->failure_count + 1, COUNT_OF(node->failures_ms));
}

bool model_is_pressed(const model *m, const model_node *node, int64_t now_ms) {
    size_t recent = 0;
    for (size_t i = 0; i < node->failure_count; i++) {
        recent += now_ms - node->failures_ms[i] < m->options.pressure_window_ms;
    }
    return recent >= m->options.pressure_failures;
}

static bool has_partitions(const model *m) {
    return rondo_draft_layout(rondo_ring_draft(m->ring)) == RONDO_LAYOUT_PARTITIONS;
}

static void survey(job *j, uint64_t hash) {
    const model *m = j->m;
    const rondo_request *request = j->request;
    j->depth = rondo_ring_order_hashed(m->ring, hash, MODEL_NODES, j->order);
    int64_t oldest_ms = INT64_MAX;
    for (size_t i = 0; i < j->depth; i++) {
        int64_t joined_ms = rondo_ring_node(m->ring, j->order[i])->joined_ms;
        oldest_ms = joined_ms < oldest_ms ? joined_ms : oldest_ms;
    }
    int64_t wait_ms = random_below(&hash, m->options.slow_start_ms);
    bool ramps = m->options.slow_start_ms > 0 && !has_partitions(m);
    for (size_t i = 0; i < rondo_ring_count(m->ring); i++) {
        const rondo_node *node = rondo_ring_node(m->ring, i);
        const model_node *health = &m->nodes[model_number(m->ring, i)];
        bool down = node->state == RONDO_DOWN || request->now_ms < health->down_until_ms;
        bool under = health->reported && health->free_ram_mb < request->min_free_ram_mb;
        j->nodes[i] = (candidate){
            .zone = node->zone != NULL ? node->zone : "",
            .down = down,
            .open = !down && node->state == RONDO_UP,
            .pressed = !has_partitions(m) && model_is_pressed(m, health, request->now_ms),
            .low = request->own_minimum ? under : health->low,
            .admits = !ramps || node->joined_ms == oldest_ms ||
                      request->now_ms - node->joined_ms > wait_ms,
            .weight = node->weight,
        };
        int64_t age_ms = request->now_ms - node->joined_ms;
        if (ramps && node->joined_ms != oldest_ms && age_ms < m->options.slow_start_ms) {
            j->nodes[i].weight *= age_ms < 0 ? 0 : (double)age_ms / m->options.slow_start_ms;
        }
    }
    for (size_t i = 0; i < request->tried_count; i++) {
        j->nodes[request->tried[i]].tried = true;
    }
    size_t at = 0;
    while (!j->nodes[j->order[at]].admits) {
        at++;
    }
    j->owner = j->order[at];
}

static void list(job *j, rondo_index node) {
    j->nodes[node].listed = true;
    j->ranked.nodes[j->ranked.count++] = node;
}

/* Lower is better. An empty list counts as having the owner's zone. */
static int demerits(const job *j, const candidate *node) {
    bool zone_used = j->ranked.count == 0 && strcmp(node->zone, j->nodes[j->owner].zone) == 0;
    for (size_t i = 0; i < j->ranked.count && !zone_used; i++) {
        zone_used = strcmp(node->zone, j->nodes[j->ranked.nodes[i]].zone) == 0;
    }
    return (!node->admits ? 4 : zone_used ? 2 : 0) + node->low;
}

static rondo_index best_backup(const job *j) {
    rondo_index best = RONDO_NO_NODE;
    int fewest = 0;
    for (size_t i = 0; i < j->depth; i++) {
        const candidate *node = &j->nodes[j->order[i]];
        if (node->open && !node->pressed && !node->listed &&
            (best == RONDO_NO_NODE || demerits(j, node) < fewest)) {
            best = j->order[i];
            fewest = demerits(j, node);
        }
    }
    return best;
}

static rondo_index first_pressed(const job *j, bool untried) {
    for (size_t i = 0; i < j->depth; i++) {
        const candidate *node = &j->nodes[j->order[i]];
        if (node->open && node->pressed && !(untried && node->tried)) {
            return j->order[i];
        }
    }
    return RONDO_NO_NODE;
}

static void rank(job *j, size_t depth) {
    if (j->nodes[j->owner].open) {
        list(j, j->owner);
    }
    for (rondo_index node; j->ranked.count < depth && (node = best_backup(j)) != RONDO_NO_NODE;) {
        list(j, node);
    }
    if (j->ranked.count == 0 && first_pressed(j, false) != RONDO_NO_NODE) {
        list(j, first_pressed(j, false));
    }
    const candidate *head = &j->nodes[j->ranked.nodes[0]];
    if (j->nodes[j->owner].open) {
        j->ranked.reason =
            j->owner == j->order[0] ? RONDO_REASON_OWNER : RONDO_REASON_PREVIOUS_OWNER;
    } else {
        j->ranked.reason =
            head->pressed || !head->admits ? RONDO_REASON_LAST_RESORT : RONDO_REASON_STAND_IN;
    }
}

/* Live primaries and then fallbacks come to this: the owners that are up, partition by partition.
 */
static void list_preferences(job *j, uint64_t hash) {
    const rondo_draft *draft = rondo_ring_draft(j->m->ring);
    size_t partitions = rondo_chash_partitions(rondo_draft_owners(draft));
    for (size_t i = 0; i < partitions; i++) {
        size_t position = (rondo_ring_partition(j->m->ring, hash) + i) % partitions;
        rondo_index node =
            rondo_draft_find(draft, rondo_chash_owner(rondo_draft_owners(draft), position));
        if (j->nodes[node].open) {
            list(j, node);
        }
    }
    j->ranked.reason = j->nodes[j->owner].open ? RONDO_REASON_OWNER : RONDO_REASON_STAND_IN;
}

static uint64_t load_of(const model *m, size_t index) {
    const model_node *node = &m->nodes[model_number(m->ring, index)];
    return node->leases + node->reported_load;
}

static bool has_room(const job *j, rondo_index node) {
    const model *m = j->m;
    double total = 1;
    for (size_t i = 0; i < rondo_ring_count(m->ring); i++) {
        total += (double)load_of(m, i);
    }
    double weights = 0;
    for (size_t i = 0; i < j->depth; i++) {
        const candidate *other = &j->nodes[j->order[i]];
        weights += other->open && !other->pressed ? other->weight : 0;
    }
    return m->options.load_factor == 0 || load_of(m, node) < m->options.load_floor ||
           weights == 0 ||
           (double)load_of(m, node) <
               m->options.load_factor * total * rondo_ring_node(m->ring, node)->weight / weights;
}

static model_answer headed_by(rondo_index node, rondo_reason reason) {
    return node == RONDO_NO_NODE ? (model_answer){RONDO_ERR_ALL_DOWN, RONDO_REASON_DOWN, 0, {0}}
                                 : (model_answer){RONDO_OK, reason, 1, {node}};
}

static model_answer choose_primary(const job *j) {
    const char *pin = j->request->pin;
    rondo_index pinned = pin ? rondo_draft_find(rondo_ring_draft(j->m->ring), pin) : RONDO_NO_NODE;
    if (pinned != RONDO_NO_NODE && !j->nodes[pinned].down && !j->nodes[pinned].tried) {
        return headed_by(pinned, RONDO_REASON_PINNED);
    }
    const candidate *owner = &j->nodes[j->owner];
    if (j->m->options.strict && j->ranked.count > 0 && (owner->down || owner->tried)) {
        return (model_answer){RONDO_ERR_OWNER_DOWN, RONDO_REASON_DOWN, 0, {0}};
    }
    size_t first = 0;
    while (first < j->ranked.count && j->nodes[j->ranked.nodes[first]].tried) {
        first++;
    }
    if (first == j->ranked.count) {
        return headed_by(first_pressed(j, true), RONDO_REASON_LAST_RESORT);
    }
    if (!has_room(j, j->ranked.nodes[first])) {
        for (size_t i = first; i < j->ranked.count; i++) {
            if (!j->nodes[j->ranked.nodes[i]].tried && has_room(j, j->ranked.nodes[i])) {
                return headed_by(j->ranked.nodes[i], RONDO_REASON_SPILL);
            }
        }
    }
    return headed_by(j->ranked.nodes[first], first == 0 ? j->ranked.reason : RONDO_REASON_STAND_IN);
}

model_answer model_assign(const model *m, uint64_t hash, const rondo_request *request) {
    if (rondo_ring_depth(m->ring) == 0) {
        return (model_answer){RONDO_ERR_EMPTY, RONDO_REASON_DOWN, 0, {0}};
    }
    size_t replicas = request->replicas != 0 ? request->replicas : 3;
    job j = {.m = m, .request = request};
    survey(&j, hash);
    if (has_partitions(m)) {
        list_preferences(&j, hash);
    } else {
        rank(&j, m->options.load_factor != 0 ? MODEL_NODES : replicas + request->tried_count + 2);
    }
    model_answer answer = choose_primary(&j);
    bool moved_up = false;
    for (size_t i = 0; i < j.ranked.count && answer.count > 0 && answer.count < replicas; i++) {
        rondo_index node = j.ranked.nodes[i];
        if (node == answer.nodes[0] && !moved_up) {
            moved_up = true;
        } else if (!j.nodes[node].pressed && !j.nodes[node].tried) {
            answer.nodes[answer.count++] = node;
        }
    }
    return answer;
}
