/* Partition rings: who owns each partition, and what a claim transfers. */
#include "reply.h"

#include <rondo/claim.h>

static void reply_plan(const rondo_plan *plan) {
    reply_count("least", plan->least_transfers);
    reply_list("transfers");
    for (size_t i = 0; i < plan->transfer_count; i++) {
        uint32_t position = plan->transfers[i];
        reply_object(NULL);
        reply_count("position", position);
        reply_text("from", rondo_chash_owner(plan->before, position));
        reply_text("to", rondo_chash_owner(plan->owners, position));
        reply_end();
    }
    reply_end();
    reply_list("warnings");
    for (size_t i = 0; i < plan->warning_count; i++) {
        reply_text(NULL, plan->warnings[i]);
    }
    reply_end();
}

/* Claim, if the draft's scheme has partitions. */
BINDING rondo_status draft_claim(rondo_draft *draft, rondo_error *err) {
    if (rondo_draft_layout(draft) != RONDO_LAYOUT_PARTITIONS) {
        return RONDO_OK;
    }
    rondo_plan *plan = NULL;
    rondo_status status = rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, &plan, err);
    if (plan) {
        reply_plan(plan);
    }
    rondo_plan_free(plan);
    return status;
}

BINDING void ring_partition_owners(const rondo_ring *ring) {
    const rondo_chash *chash = rondo_draft_owners(rondo_ring_draft(ring));
    reply_list("owners");
    for (size_t position = 0; chash && position < rondo_chash_size(chash); position++) {
        reply_text(NULL, rondo_chash_owner(chash, position));
    }
    reply_end();
}
