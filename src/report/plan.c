#include "report/plan.h"

#include "report/compose.h"

json_t *report_owners(const rondo_chash *chash) {
    json_t *owners = json_array();
    for (size_t position = 0; position < rondo_chash_size(chash); position++) {
        owners = report_append(owners, json_string(rondo_chash_owner(chash, position)));
    }
    return owners;
}

json_t *report_partition(const rondo_chash *chash, size_t position) {
    char index[RONDO_WIDE_TEXT_BYTES];
    return json_pack("{sI ss}", "position", (json_int_t)position, "index",
                     rondo_wide_decimal(rondo_chash_index(chash, position), index));
}

static json_t *holdings_of(const rondo_plan *plan) {
    json_t *nodes = json_array();
    for (size_t i = 0; i < plan->holding_count; i++) {
        const rondo_holding *holding = &plan->holdings[i];
        nodes = report_append(nodes, json_pack("{ss sf sb sI sI}", "node", holding->identity,
                                               "quota", holding->quota, "capped", holding->capped,
                                               "before", (json_int_t)holding->before, "after",
                                               (json_int_t)holding->after));
    }
    return nodes;
}

json_t *report_standing(const rondo_plan *plan) {
    json_t *warnings = json_array();
    for (size_t i = 0; i < plan->warning_count; i++) {
        warnings = report_append(warnings, json_string(plan->warnings[i]));
    }
    /* clang-format off */
    return json_pack("{sI sI sI sI sI sI so so}",
                     "partitions", (json_int_t)rondo_chash_partitions(plan->owners),
                     "spacing", (json_int_t)plan->spacing,
                     "node_violations", (json_int_t)plan->node_violations,
                     "zone_spacing", (json_int_t)plan->zone_spacing,
                     "zone_violations", (json_int_t)plan->zone_violations,
                     "least_transfers", (json_int_t)plan->least_transfers,
                     "warnings", warnings,
                     "nodes", holdings_of(plan));
    /* clang-format on */
}

static json_t *transfers_of(const rondo_plan *plan) {
    json_t *transfers = json_array();
    for (size_t i = 0; i < plan->transfer_count; i++) {
        size_t position = plan->transfers[i];
        json_t *ends = json_pack("{ss ss}", "from", rondo_chash_owner(plan->before, position), "to",
                                 rondo_chash_owner(plan->owners, position));
        transfers =
            report_append(transfers, report_merge(report_partition(plan->owners, position), ends));
    }
    return transfers;
}

json_t *report_plan(const rondo_plan *plan) {
    return report_merge(report_standing(plan),
                        json_pack("{sI sI so}", "transfer_count", (json_int_t)plan->transfer_count,
                                  "zone_transfers", (json_int_t)plan->zone_transfers, "transfers",
                                  transfers_of(plan)));
}
