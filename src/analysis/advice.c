/* What to tell someone whose ring is uneven. */
#include "base/support.h"
#include "ring/ring.h"

#include <rondo/analysis.h>

#include <inttypes.h>
#include <stdio.h>

#define TOLERANCE 0.1
/* With this many slots a share's deviation is 2.2%, so even the worst of 10,000 is in tolerance. */
#define ENOUGH_SLOTS 1024
/* Chance puts a count this many deviations out about twice in a billion tries. */
#define BEYOND_CHANCE 6

#define ADVISE(advice, ...) (snprintf((advice)->text, sizeof(advice)->text, __VA_ARGS__) > 0)

static const char *identity_at(const rondo_balance *balance, size_t index) {
    return rondo_node_identity(rondo_ring_node(rondo_balance_summarize(balance)->ring, index));
}

static uint64_t percent(double ratio) {
    return ratio < 1e15 ? (uint64_t)(ratio * 100 + 0.5) : (uint64_t)1e17;
}

static bool is_uneven(const rondo_balance_summary *summary) {
    return summary->most > 1 + TOLERANCE || (summary->most > 0 && summary->fewest < 1 - TOLERANCE);
}

static bool on_idle_nodes(const rondo_balance *balance, rondo_advice *advice) {
    size_t idle = 0;
    size_t first = 0;
    const rondo_share *share = NULL;
    for (size_t i = 0; (share = rondo_balance_share(balance, i)) != NULL; i++) {
        if (share->intended > 0 && share->exact == 0 && idle++ == 0) {
            first = i;
        }
    }
    if (idle == 1) {
        return ADVISE(advice, "%s is up and has a weight, but gets no keys.",
                      identity_at(balance, first));
    }
    return idle > 0 &&
           ADVISE(advice, "%zu nodes are up and have a weight, but get no keys; %s is one.", idle,
                  identity_at(balance, first));
}

static bool on_uneven_shares(const rondo_balance *balance, rondo_advice *advice) {
    const rondo_balance_summary *summary = rondo_balance_summarize(balance);
    if (!is_uneven(summary)) {
        return false;
    }
    size_t most = 0;
    size_t fewest = 0;
    const rondo_share *share = NULL;
    for (size_t i = 0; (share = rondo_balance_share(balance, i)) != NULL; i++) {
        if (share->intended > 0) {
            most = share->exact / share->intended == summary->most ? i : most;
            fewest = share->exact / share->intended == summary->fewest ? i : fewest;
        }
    }
    return ADVISE(advice,
                  "Shares stray from the weights: %s gets %" PRIu64
                  "%% of its intended share, and %s %" PRIu64 "%%.",
                  identity_at(balance, most), percent(summary->most), identity_at(balance, fewest),
                  percent(summary->fewest));
}

static bool on_slots(const rondo_balance *balance, const rondo_draft *draft, rondo_advice *advice) {
    double lightest = 1;
    const rondo_share *share = NULL;
    for (size_t i = 0; (share = rondo_balance_share(balance, i)) != NULL; i++) {
        lightest = share->intended > 0 && share->intended < lightest ? share->intended : lightest;
    }
    uint32_t slots = draft->options.number[OPTION_SLOTS];
    uint32_t enough = slots;
    while (enough < RONDO_MAX_POINTS && enough * lightest < ENOUGH_SLOTS) {
        enough *= 2;
    }
    return enough > slots &&
           ADVISE(advice,
                  "--slots %" PRIu32 " would be more even, but changing it moves most keys.",
                  enough);
}

static bool has_stand_ins(const rondo_draft *draft) {
    for (size_t i = 0; i < draft->count; i++) {
        if (draft->nodes[i].state != RONDO_UP && draft->nodes[i].weight > 0) {
            return true;
        }
    }
    return false;
}

static bool on_stand_ins(const rondo_balance *balance, rondo_advice *advice) {
    const rondo_balance_summary *summary = rondo_balance_summarize(balance);
    return is_uneven(summary) && has_stand_ins(summary->ring->draft) &&
           ADVISE(advice, "These shares include the keys of nodes that are down or draining, which "
                          "go to their first backups.");
}

static bool on_the_cure(const rondo_balance *balance, rondo_advice *advice) {
    const rondo_balance_summary *summary = rondo_balance_summarize(balance);
    const rondo_draft *draft = summary->ring->draft;
    if (!is_uneven(summary)) {
        return false;
    }
    if (rondo_ring_key_hash(summary->ring) == RONDO_HASH_CRC32) {
        return ADVISE(advice, "Key hash crc32 has 15 bits, so all keys fall at the very start of "
                              "the circle; crc32a has 32.");
    }
    if (rondo_draft_layout(draft) == RONDO_LAYOUT_SLOTS) {
        return on_slots(balance, draft, advice);
    }
    if (rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS) {
        return !has_stand_ins(draft) &&
               ADVISE(advice, "A node owns whole partitions, so a ring with more of them can "
                              "follow the weights more closely.");
    }
    bool has_copies = (draft->scheme->options & BIT(OPTION_COPIES)) != 0;
    return ADVISE(advice,
                  "%s; `rondo diff --to-scheme rondo` shows what changing to it would move.",
                  has_copies ? "More copies would be more even, and so would scheme rondo"
                             : "This scheme fixes the number of points. Scheme rondo is more even");
}

/* The square of how many deviations a node's hits are from its share, if that is worth telling. */
static double surprise(const rondo_share *share, double keys) {
    double expected = share->exact * keys;
    double excess = (double)share->hits - expected;
    if (excess * excess <= TOLERANCE * TOLERANCE * expected * expected) {
        return 0;
    }
    /* The larger count stands in for the variance, since small counts have long tails. */
    return excess * excess / (excess > 0 ? (double)share->hits : expected);
}

static bool on_clumped_keys(const rondo_balance *balance, rondo_advice *advice) {
    double keys = (double)rondo_balance_summarize(balance)->keys;
    double worst = BEYOND_CHANCE * BEYOND_CHANCE;
    size_t node = RONDO_NO_NODE;
    const rondo_share *share = NULL;
    for (size_t i = 0; (share = rondo_balance_share(balance, i)) != NULL; i++) {
        if (surprise(share, keys) > worst) {
            worst = surprise(share, keys);
            node = i;
        }
    }
    share = rondo_balance_share(balance, node);
    return share != NULL &&
           ADVISE(
               advice,
               "These keys do not follow the shares: %s gets %" PRIu64 " where about %" PRIu64
               " were expected. They repeat, share a hash tag, or are too alike for key hash %s.",
               identity_at(balance, node), share->hits, (uint64_t)(share->exact * keys + 0.5),
               rondo_hash_name(rondo_ring_key_hash(rondo_balance_summarize(balance)->ring)));
}

bool rondo_balance_advice(const rondo_balance *balance, size_t number, rondo_advice *advice) {
    static bool (*const advisers[])(const rondo_balance *, rondo_advice *) = {
        on_idle_nodes, on_uneven_shares, on_stand_ins, on_the_cure, on_clumped_keys};
    for (size_t i = 0; i < COUNT_OF(advisers); i++) {
        if (advisers[i](balance, advice) && number-- == 0) {
            return true;
        }
    }
    return false;
}
