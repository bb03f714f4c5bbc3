/* From weights to numbers of labels, with each client's own roundings. */
#include "base/support.h"
#include "ring/continuum/continuum.h"

#include <float.h>

_Static_assert(FLT_EVAL_METHOD == 0, "extra precision would change the clients' roundings");

rondo_status rondo_continuum_check_weight(const rondo_draft *draft, const rondo_node *node,
                                          rondo_error *err) {
    continuum_rules rules = rondo_continuum_rules(draft);
    const char *scheme = draft->scheme->name;
    const char *identity = rondo_node_identity(node);
    if (node->weight == 0 && !rules.takes_zero) {
        return FAIL(err, RONDO_ERR_UNSUPPORTED,
                    "node '%s' has weight 0, which the client behind scheme %s refuses or reads "
                    "as 1; remove the node, or mark it down",
                    identity, scheme);
    }
    if (rules.max_weight == 1 && node->weight != 1) {
        return FAIL(err, RONDO_ERR_UNSUPPORTED,
                    "node '%s' has weight %.15g, but scheme %s takes only weight 1; for weights "
                    "use scheme libmemcached with key-hash one_at_a_time",
                    identity, node->weight, scheme);
    }
    if (node->weight > rules.max_weight) {
        return FAIL(
            err, RONDO_ERR_UNSUPPORTED,
            "node '%s' has weight %.15g, past scheme %s's limit of %.0f; scale the weights down",
            identity, node->weight, scheme, rules.max_weight);
    }
    if (!rules.takes_fractions && node->weight != (double)(uint64_t)node->weight) {
        return FAIL(err, RONDO_ERR_UNSUPPORTED,
                    "node '%s' has the fractional weight %.15g, but scheme %s takes whole numbers; "
                    "scale the weights up",
                    identity, node->weight, scheme);
    }
    return RONDO_OK;
}

typedef struct totals {
    uint32_t nodes;
    uint64_t whole_weight; /* exact, when every weight is whole */
    double weight;
    bool all_ones;
} totals;

static totals totals_of(const continuum_member *members, size_t count) {
    totals sum = {.nodes = (uint32_t)count, .all_ones = true};
    for (size_t i = 0; i < count; i++) {
        sum.whole_weight += (uint64_t)members[i].weight;
        sum.weight += members[i].weight;
        sum.all_ones &= members[i].weight == 1;
    }
    return sum;
}

static float float_share(double weight, const totals *sum) {
    return (float)weight / (float)sum->whole_weight;
}

/* Not yet rounded down. The order of the operations is the peer's, and must stay. */
static double labels_of(const continuum_rules *rules, double weight, const totals *sum) {
    uint32_t base = rules->base;
    switch (rules->count) {
    case COUNT_TIMES:
        return base * weight;
    case COUNT_EXACT: {
        uint64_t labels = (uint64_t)weight * base * sum->nodes / sum->whole_weight;
        return (double)labels;
    }
    case COUNT_DOUBLE:
        return weight / sum->weight * base * sum->nodes;
    case COUNT_BUDGET:
        return base * weight / sum->weight;
    case COUNT_FLOAT_WIDE:
        return (float)((double)float_share(weight, sum) * base * sum->nodes);
    case COUNT_FLOAT_IF_UNEVEN:
        if (sum->all_ones) {
            return base;
        }
        break;
    case COUNT_FLOAT:
        break;
    }
    return float_share(weight, sum) * (float)base * (float)sum->nodes;
}

rondo_status rondo_continuum_count(const rondo_draft *draft, continuum_member *members,
                                   size_t *point_count, rondo_error *err) {
    continuum_rules rules = rondo_continuum_rules(draft);
    totals sum = totals_of(members, draft->count);
    if (rules.max_total != 0 && sum.weight > rules.max_total) {
        return FAIL(err, RONDO_ERR_LIMIT,
                    "the weights add up to %.0f, past scheme %s's limit of %.0f; scale them down",
                    sum.weight, draft->scheme->name, rules.max_total);
    }
    double points = 0;
    for (size_t i = 0; i < draft->count; i++) {
        uint64_t labels = (uint64_t)labels_of(&rules, members[i].weight, &sum);
        members[i].labels = (uint32_t)labels;
        points += (double)labels * rules.points_per_label;
    }
    if (points > RONDO_MAX_POINTS) {
        return FAIL(err, RONDO_ERR_LIMIT,
                    "scheme %s would make %.0f points, past the limit of %d; use %s",
                    draft->scheme->name, points, RONDO_MAX_POINTS,
                    rules.count == COUNT_BUDGET ? "fewer copies" : "smaller weights");
    }
    *point_count = (size_t)points;
    return RONDO_OK;
}
