/* Claim beside the recorded results of Riak's version 4, and its time on large rings. */
#include "base/support.h"
#include "harness.h"
#include "partitions/steps.h"

static rondo_plan *timed_claim(const rondo_draft *draft, double *seconds) {
    rondo_plan *plan;
    rondo_error err;
    double start = bench_seconds();
    bench_require(rondo_claim(draft, RONDO_ANY_TRANSFERS, &plan, &err), &err);
    *seconds = bench_seconds() - start;
    return plan;
}

typedef struct totals {
    double worse, excess, riak_excess, join_excess, violations, riak_violations, slowest;
} totals;

static void take_step(const recorded_step *step, totals *sum) {
    rondo_draft *draft = draft_for_step(step);
    double seconds;
    rondo_plan *plan = timed_claim(draft, &seconds);
    double excess = (double)(plan->transfer_count - plan->least_transfers);
    if (step->owners[0] != '\0') {
        sum->worse += worse_than_riak(plan, step);
    }
    if (step->owners[0] != '\0' && !step->forms && step->can_fit) {
        sum->excess += excess;
        sum->riak_excess += (double)(step->transfers - step->lower_bound);
    }
    if (step->finished) {
        sum->violations += (double)(plan->node_violations + plan->zone_violations);
        sum->riak_violations += (double)(step->node_violations + step->zone_violations);
    }
    sum->join_excess += step->zones == 0 && step->nodes_after > step->nodes_before ? excess : 0;
    if (step->partitions == 1024 && step->zones > 0 && seconds > sum->slowest) {
        sum->slowest = seconds;
    }
    rondo_plan_free(plan);
    rondo_draft_free(draft);
}

static void compare_with_riak(void) {
    recorded_steps steps;
    recorded_step step;
    totals sum = {0};
    for (open_steps(&steps); next_step(&steps, &step);) {
        take_step(&step, &sum);
    }
    bench_target(sum.worse, "<=", 0, "steps", "claim, recorded steps worse than Riak's version 4");
    bench_target(sum.join_excess, "<=", 0, "transfers", "claim, plain joins above the lower bound");
    bench_figure(sum.excess, "transfers", "claim, above the lower bound where goals can be met");
    bench_figure(sum.riak_excess, "transfers", "Riak's version 4, the same");
    bench_target(sum.excess / sum.riak_excess, "<=", 0.5, "x",
                 "claim / Riak's version 4, transfers above the lower bound");
    bench_figure(sum.violations / sum.riak_violations, "x",
                 "claim / Riak's version 4, violations at 64 to 1,024 partitions");
    bench_target(sum.slowest, "<=", 1, "s", "claim, slowest step at 1,024 partitions with zones");
}

/* The seconds that it takes to form a ring, then to lose a node, a quarter, and regain them. */
static double time_history(size_t partitions, size_t nodes, size_t zones) {
    size_t sizes[] = {nodes, nodes - 1, nodes - nodes / 4, nodes};
    rondo_plan *last = NULL;
    double total = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        rondo_draft *draft = bench_draft("riak", sizes[i], zones);
        char text[24];
        snprintf(text, sizeof text, "%zu", partitions);
        must(rondo_draft_set_option(draft, "partitions", text, NULL));
        must(rondo_draft_set_owners(draft, last != NULL ? last->owners : NULL, NULL));
        rondo_plan_free(last);
        double seconds;
        last = timed_claim(draft, &seconds);
        total += seconds;
        rondo_draft_free(draft);
    }
    rondo_plan_free(last);
    return total;
}

int main(void) {
    compare_with_riak();
    static const size_t zone_counts[] = {0, 3, 4};
    for (size_t i = 0; i < COUNT_OF(zone_counts); i++) {
        size_t zones = zone_counts[i];
        double small = time_history(8192, 125, zones);
        double large = time_history(65536, 1000, zones);
        bench_figure(large / 4, "s", "claim, 65,536 partitions, 1,000 nodes, %zu zones", zones);
        bench_target(large / small, "<=", 16, "x", "claim, time for a ring 8 times larger, %zu zones",
                     zones);
    }
    return 0;
}
