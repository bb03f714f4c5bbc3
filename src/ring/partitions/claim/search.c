#include "ring/partitions/claim/search.h"

#include "base/random.h"

enum {
    STEPS = 64, /* of the prices, in a stage */
    /* Up to here, a claimant that is out of balance soon meets one that can put it right. */
    FEW_CLAIMANTS = 32,
    MIN_TROUBLE = 32,
    AMPLE_TROUBLE = 1024 /* beyond this, each further position earns less effort */
};

typedef struct walker {
    board *ring;
    claim_prices prices;
    bool clashes_only;
    uint64_t *seed;
} walker;

/* Scale 24 random bits to a number below `bound`. */
static uint32_t below(uint64_t bits, uint32_t bound) {
    return (uint32_t)((bits & 0xFFFFFF) * bound >> 24);
}

/* A position that clashes or has moved, or one close to it. Any, if there is none. */
ALWAYS_INLINE uint32_t draw_position(walker *walk, uint64_t bits) {
    board *ring = walk->ring;
    bool by_clash = walk->clashes_only || ((bits >> 24 & 3) == 0 && ring->clashing.count > 0);
    position_set *set = by_clash ? &ring->clashing : &ring->moved;
    if (set->count == 0) {
        return (uint32_t)bits & ring->mask;
    }
    uint32_t *entry = &set->positions[below(bits, set->count)];
    uint32_t position = *entry;
    if (by_clash ? !clashes_at(ring, position) : !moved_at(ring, position)) {
        ring->marks[position] &= (uint8_t)~set->mark;
        *entry = set->positions[--set->count];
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

ALWAYS_INLINE bool accepts(const walker *walk, const claim_score *change, uint64_t bits) {
    const claim_prices *prices = &walk->prices;
    int64_t cost =
        change->imbalance * prices->imbalance + change->node_clashes * prices->node_clashes +
        change->zone_clashes * prices->zone_clashes + change->transfers * prices->transfers;
    /* 100 x -log2 of a uniform fraction, linear between powers of two. */
    uint32_t fraction = (uint32_t)(bits >> 40) << 8 | 0x80;
    int zeros = __builtin_clz(fraction);
    int64_t allowance = 100 * zeros + (int64_t)((~(fraction << zeros) >> 15) * 100 >> 16);
    return cost <= allowance &&
           (change->transfers <= 0 || (size_t)(walk->ring->score.transfers + change->transfers) <=
                                          walk->ring->problem->max_transfers);
}

static void swap(board *ring, uint32_t a, uint32_t b) {
    rondo_index owner = ring->owners[a];
    rondo_board_give(ring, a, ring->owners[b]);
    rondo_board_give(ring, b, owner);
}

ALWAYS_INLINE void try_gift(walker *walk, uint32_t position, rondo_index taker, uint64_t bits) {
    board *ring = walk->ring;
    if (taker == RONDO_NO_NODE || taker == ring->owners[position]) {
        return;
    }
    claim_score change = price_gift(ring, position, taker);
    if (accepts(walk, &change, bits) &&
        (change.imbalance <= 0 || ring->problem->count <= FEW_CLAIMANTS)) {
        rondo_board_give(ring, position, taker);
        rondo_board_save(ring);
    }
}

ALWAYS_INLINE void try_swap(walker *walk, uint32_t a, uint32_t b, uint64_t bits) {
    board *ring = walk->ring;
    if (ring->owners[a] == ring->owners[b]) {
        return;
    }
    claim_score change = price_swap(ring, a, b);
    if (accepts(walk, &change, bits)) {
        swap(ring, a, b);
        rondo_board_save(ring);
    }
}

/* One trial of each kind, so that no branch has to guess which comes next. */
enum {
    TRIAL_KINDS = 8
};

ALWAYS_INLINE void try_one(walker *walk, unsigned kind) {
    board *ring = walk->ring;
    uint32_t position = draw_position(walk, random_next(walk->seed));
    uint64_t bits = random_next(walk->seed);
    rondo_index origin = ring->origins != NULL ? ring->origins[position] : RONDO_NO_NODE;
    uint32_t anywhere = (uint32_t)bits & ring->mask;
    switch (kind) {
    case 0:
    case 1:
        try_gift(walk, position, (rondo_index)below(bits, ring->problem->count), bits);
        break;
    case 2:
        try_gift(walk, position, origin, bits);
        break;
    case 3:
        try_swap(walk, position, (position + (bits & 1 ? 1 : ring->mask)) & ring->mask, bits);
        break;
    case 4:
        try_swap(walk, position,
                 (position + below(bits, 2 * ring->reach + 5) - ring->reach - 2) & ring->mask,
                 bits);
        break;
    case 5:
        try_swap(walk, position, draw_listed(&ring->by_owner, origin, anywhere), bits);
        break;
    case 6:
        try_swap(walk, position,
                 bits >> 24 & 1 ? draw_listed(&ring->by_origin, origin, anywhere) : anywhere, bits);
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
    trouble = min_size((size_t)trouble, ring->problem->partitions) + MIN_TROUBLE;
    if (trouble > AMPLE_TROUBLE) {
        trouble = AMPLE_TROUBLE + (trouble - AMPLE_TROUBLE) / 16;
    }
    return trouble * stage->effort;
}

void rondo_claim_anneal(board *ring, const claim_stage *stage, const claim_score *goal,
                        uint64_t *seed) {
    walker walk = {ring, .clashes_only = stage->clashes_only, .seed = seed};
    uint64_t rounds = trials_for(ring, stage) / (STEPS * TRIAL_KINDS) + 1;
    for (int64_t step = 0; step < STEPS; step++) {
        walk.prices = (claim_prices){
            between(stage->first.imbalance, stage->last.imbalance, step),
            between(stage->first.node_clashes, stage->last.node_clashes, step),
            between(stage->first.zone_clashes, stage->last.zone_clashes, step),
            between(stage->first.transfers, stage->last.transfers, step),
        };
        for (uint64_t round = 0; round < rounds && !reached(ring, stage, goal); round++) {
#pragma GCC unroll 8
            for (unsigned kind = 0; kind < TRIAL_KINDS; kind++) {
                try_one(&walk, kind);
            }
        }
    }
}

void rondo_claim_shuffle(board *ring, uint64_t *seed) {
    (void)ring, (void)seed;
}
