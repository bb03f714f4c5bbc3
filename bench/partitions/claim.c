/* Claim beside the recorded results of Riak's version 4, and its time on large rings. */
#include "base/support.h"
#include "harness.h"
#include "partitions/steps.h"

#include <time.h>

static rondo_plan *timed_claim(const rondo_draft *draft, double *seconds) {
    rondo_plan *plan;
    rondo_error err;
    clock_t start = clock(); /* CPU time, since each claim is run only once */
    bench_require(rondo_claim(draft, RONDO_ANY_TRANSFERS, &plan, &err), &err);
    *seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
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
    if (step->owners[0] != '\0' && !step->forms && step->can_fit) {
        sum->excess += excess;
        sum->riak_excess += (double)(step->transfers - step->lower_bound);
    }
    if (step->owners[0] != '\0') {
        sum->worse += worse_than_riak(plan, step);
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
                 "claim / Riak's version 4, spacing violations");
    bench_target(sum.slowest, "<=", 1, "s", "claim, slowest step at 1,024 partitions with zones");
}

typedef struct history {
    double seconds; /* of the slowest step */
    double transfers;
    double least_transfers;
} history;

/* Form a ring, then lose a node, lose a quarter, and regain them. */
static history live_through(size_t partitions, size_t nodes, size_t zones) {
    size_t sizes[] = {nodes, nodes - 1, nodes - nodes / 4, nodes};
    rondo_plan *last = NULL;
    history sum = {0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        rondo_draft *draft = bench_draft("riak", sizes[i], zones);
        char text[24];
        snprintf(text, sizeof text, "%zu", partitions);
        must(rondo_draft_set_option(draft, "partitions", text, NULL));
        must(rondo_draft_set_owners(draft, last != NULL ? last->owners : NULL, NULL));
        rondo_plan_free(last);
        double seconds;
        last = timed_claim(draft, &seconds);
        sum.seconds = seconds > sum.seconds ? seconds : sum.seconds;
        sum.transfers += (double)last->transfer_count;
        sum.least_transfers += (double)last->least_transfers;
        rondo_draft_free(draft);
    }
    rondo_plan_free(last);
    return sum;
}

/* Few nodes in few zones leave no slack, and need the whole search at any size. */
static void measure_growth(void) {
    static const struct {
        size_t small_nodes, nodes, zones;
    } cases[] = {{125, 1000, 0}, {125, 1000, 10}, {12, 12, 4}, {12, 12, 3}};
    double growth = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        history small = live_through(8192, cases[i].small_nodes, cases[i].zones);
        history large = live_through(65536, cases[i].nodes, cases[i].zones);
        char setting[80];
        snprintf(setting, sizeof setting, "claim, 65,536 partitions, %zu nodes, %zu zones",
                 cases[i].nodes, cases[i].zones);
        bench_figure(large.seconds, "s", "%s: slowest step", setting);
        bench_figure(large.seconds / small.seconds, "x", "%s: time / at 8,192", setting);
        bench_figure(large.transfers / large.least_transfers, "x", "%s: transfers / lower bound",
                     setting);
        growth = large.seconds / small.seconds > growth ? large.seconds / small.seconds : growth;
    }
    bench_target(growth, "<=", 16, "x", "claim, worst growth in time for a ring 8 times larger");
}

int main(void) {
    compare_with_riak();
    measure_growth();
    return 0;
}
