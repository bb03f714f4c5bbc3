#include "ring/partitions/claim/search.h"

#include "base/random.h"

enum {
    STEPS = 64, /* of the prices, in a stage */
    /* Up to here, a claimant that is out of balance soon meets one that can put it right. */
    FEW_CLAIMANTS = 32,
    SHUFFLE_EFFORT = 64,
    MAX_SHUFFLE = 1 << 24,
    MAX_TROUBLE = 1 << 16,
    MIN_TROUBLE = 64,
    AMPLE_TROUBLE = 1024 /* beyond this, each further position earns less effort */
};

typedef enum trial_kind {
    GIVE_TO_ANYONE,
    GIVE_BACK,
    TAKE_ANOTHER,
    SWAP_BESIDE,
    SWAP_NEARBY,
    SWAP_BACK,
    SWAP_WITHIN_ORIGIN,
    SWAP_TROUBLES,
    TRIAL_KINDS
} trial_kind;

typedef struct walker {
    board *ring;
    claim_prices prices;
    bool clashes_only;
    uint64_t seed;
} walker;

/* Scale 24 random bits to a number below `bound`. */
static uint32_t below(uint64_t bits, uint32_t bound) {
    return (uint32_t)((bits & 0xFFFFFF) * bound >> 24);
}

/* A position that clashes or has moved, or one close to it. Any, if there is none. */
ALWAYS_INLINE uint32_t draw_position(walker *walk, uint64_t bits) {
    board *ring = walk->ring;
    position_kind kind = MOVED;
    if (walk->clashes_only || (bits >> 24 & 3) == 0) {
        kind = ring->score.node_clashes > 0   ? NODE_CLASHING
               : ring->score.zone_clashes > 0 ? ZONE_CLASHING
                                              : MOVED;
    }
    const position_set *set = &ring->sets[kind];
    if (set->count == 0) {
        return (uint32_t)bits & ring->mask;
    }
    uint32_t entry = below(bits, set->count);
    uint32_t position = set->positions[entry];
    if (!is_of_kind(ring, position, kind)) {
        set_remove(ring, kind, entry);
    }
    uint32_t offset = below(bits >> 28 << 16, 2 * ring->reach + 3) - ring->reach - 1;
    return (position + (bits >> 26 & 1 ? offset : 0)) & ring->mask;
}

/* The next of a claimant's positions, or `otherwise` if it has none. */
static uint32_t draw_listed(position_lists *lists, rondo_index owner, uint32_t otherwise) {
    if (owner == RONDO_NO_NODE || lists->cursors[owner] == UINT32_MAX) {
        return otherwise;
    }
    return lists->cursors[owner] = lists->next[lists->cursors[owner]];
}

/* 100 x -log2 of a uniform fraction, linear between powers of two. */
ALWAYS_INLINE int64_t allowance(uint64_t bits) {
    uint32_t fraction = (uint32_t)(bits >> 40) << 8 | 0x80;
    int zeros = __builtin_clz(fraction);
    return 100 * zeros + (int64_t)((~(fraction << zeros) >> 15) * 100 >> 16);
}

ALWAYS_INLINE bool accepts(const walker *walk, claim_score change, uint64_t bits) {
    const claim_prices *prices = &walk->prices;
    const board *ring = walk->ring;
    int64_t cost =
        change.imbalance * prices->imbalance + change.node_clashes * prices->node_clashes +
        change.zone_clashes * prices->zone_clashes + change.transfers * prices->transfers;
    return cost <= allowance(bits) &&
           (change.imbalance <= 0 || ring->problem->count <= FEW_CLAIMANTS) &&
           (size_t)(ring->score.transfers + change.transfers) <= ring->problem->max_transfers;
}

/* Give `b` to the owner of `a`, and `a` to `taker`. */
static void pass_on(board *ring, uint32_t a, uint32_t b, rondo_index taker) {
    rondo_board_give(ring, b, ring->owners[a]);
    rondo_board_give(ring, a, taker);
}

ALWAYS_INLINE void try_gift(walker *walk, uint32_t position, rondo_index taker, uint64_t bits) {
    board *ring = walk->ring;
    if (taker != RONDO_NO_NODE && taker != ring->owners[position] &&
        accepts(walk, price_gift(ring, position, taker), bits)) {
        rondo_board_give(ring, position, taker);
        rondo_board_save(ring);
    }
}

ALWAYS_INLINE void try_swap(walker *walk, uint32_t a, uint32_t b, uint64_t bits) {
    board *ring = walk->ring;
    if (ring->owners[a] != ring->owners[b] && accepts(walk, price_swap(ring, a, b), bits)) {
        pass_on(ring, a, b, ring->owners[b]);
        rondo_board_save(ring);
    }
}

/* Give `a` back to `origin`, and let its owner take `b` instead. */
ALWAYS_INLINE void try_instead(walker *walk, uint32_t a, rondo_index origin, uint32_t b,
                               uint64_t bits) {
    board *ring = walk->ring;
    rondo_index owner = ring->owners[a];
    bool near = ((b - a + ring->reach) & ring->mask) <= 2 * ring->reach;
    if (origin == RONDO_NO_NODE || origin == owner || owner == ring->owners[b] || near) {
        try_swap(walk, a, b, bits);
        return;
    }
    claim_score change = score_sum(price_handing(ring, a, origin), price_handing(ring, b, owner));
    change.imbalance = price_counts(ring, ring->owners[b], origin);
    if (accepts(walk, change, bits)) {
        pass_on(ring, a, b, origin);
        rondo_board_save(ring);
    }
}

ALWAYS_INLINE void try_one(walker *walk, trial_kind kind) {
    board *ring = walk->ring;
    uint32_t position = draw_position(walk, random_next(&walk->seed));
    uint64_t bits = random_next(&walk->seed);
    rondo_index origin = ring->origins != NULL ? ring->origins[position] : RONDO_NO_NODE;
    uint32_t anywhere = (uint32_t)bits & ring->mask;
    uint32_t beside = position + (bits & 1 ? 1 : ring->mask);
    uint32_t nearby = position + below(bits, 2 * ring->reach + 5) - ring->reach - 2;
    switch (kind) {
    case GIVE_TO_ANYONE:
        try_gift(walk, position, (rondo_index)below(bits, ring->problem->count), bits);
        break;
    case GIVE_BACK:
        try_gift(walk, position, origin, bits);
        break;
    case TAKE_ANOTHER:
        try_instead(walk, position, origin, anywhere, bits);
        break;
    case SWAP_BESIDE:
        try_swap(walk, position, beside & ring->mask, bits);
        break;
    case SWAP_NEARBY:
        try_swap(walk, position, nearby & ring->mask, bits);
        break;
    case SWAP_BACK:
        try_swap(walk, position, draw_listed(&ring->by_owner, origin, anywhere), bits);
        break;
    case SWAP_WITHIN_ORIGIN:
        try_swap(walk, position, draw_listed(&ring->by_origin, origin, anywhere), bits);
        break;
    default:
        try_swap(walk, position, draw_position(walk, bits), bits);
    }
}

static bool reached(const board *ring, const claim_stage *stage, const claim_score *goal) {
    return stage->clashes_only ? !clashes_less(goal, &ring->best_score)
                               : !score_less(goal, &ring->best_score);
}

static int64_t between(int64_t first, int64_t last, int64_t step) {
    return first + (last - first) * step * step / ((STEPS - 1) * (STEPS - 1));
}

/* Work follows the trouble to be mended, not the size of the ring. */
static uint64_t trials_for(const board *ring, const claim_stage *stage) {
    const claim_score *score = &ring->score;
    uint64_t trouble =
        (uint64_t)(score->transfers + 4 * (score->node_clashes + score->zone_clashes));
    trouble =
        min_size((size_t)trouble, min_size(ring->problem->partitions, MAX_TROUBLE)) + MIN_TROUBLE;
    if (trouble > AMPLE_TROUBLE) {
        trouble = AMPLE_TROUBLE + (trouble - AMPLE_TROUBLE) / 16;
    }
    return trouble * stage->effort;
}

/* One of each in turn, so that no branch has to guess which comes next. */
static void try_each_kind(walker *walk) {
#pragma GCC unroll 8
    for (unsigned kind = 0; kind < TRIAL_KINDS; kind++) {
        try_one(walk, (trial_kind)kind);
    }
}

void rondo_claim_anneal(board *ring, const claim_stage *stage, const claim_score *goal) {
    walker walk = {ring, .clashes_only = stage->clashes_only, .seed = stage->effort};
    uint64_t rounds = trials_for(ring, stage) / (STEPS * TRIAL_KINDS) + 1;
    /* Balance can be worth any number of clashes, so its price rises until it is often met. */
    int64_t surcharge = 0;
    for (int64_t step = 0; step < STEPS; step++) {
        walk.prices = (claim_prices){
            between(stage->first.imbalance, stage->last.imbalance, step) + surcharge,
            between(stage->first.node_clashes, stage->last.node_clashes, step),
            between(stage->first.zone_clashes, stage->last.zone_clashes, step),
            between(stage->first.transfers, stage->last.transfers, step),
        };
        uint64_t balanced = 0;
        for (uint64_t round = 0; round < rounds && !reached(ring, stage, goal); round++) {
            try_each_kind(&walk);
            balanced += ring->score.imbalance == 0;
        }
        surcharge += balanced <= rounds / 64 ? walk.prices.imbalance / 8 : -surcharge / 8;
    }
}

void rondo_claim_shuffle(board *ring) {
    uint64_t seed = 0;
    size_t trials = min_size(SHUFFLE_EFFORT * (size_t)ring->problem->partitions, MAX_SHUFFLE);
    for (size_t trial = 0; trial < trials; trial++) {
        uint64_t bits = random_next(&seed);
        uint32_t a = (uint32_t)bits & ring->mask;
        uint32_t apart =
            trial % 2 ? (uint32_t)(bits >> 32) : 1 + below(bits >> 32, ring->reach + 1);
        uint32_t b = (a + apart) & ring->mask;
        if (ring->owners[a] != ring->owners[b]) {
            claim_score change = price_swap(ring, a, b);
            if (change.node_clashes == 0 && change.zone_clashes == 0 && change.transfers == 0) {
                pass_on(ring, a, b, ring->owners[b]);
            }
        }
    }
    rondo_board_settle(ring);
}
