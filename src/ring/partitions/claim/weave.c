/*
 * With few zones the ring is nearly a fixed cycle, which small changes cannot improve: one more
 * partition for a zone shifts all that follow. So the zones are chosen by dynamic programming, as
 * in Viterbi's decoder. A state is the last few zones, its `history`, and how far each zone's count
 * has strayed from a steady pace, its `cell` in a small box. The last zone's count is implied.
 */
#include "base/support.h"
#include "ring/partitions/claim/dealing.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ZONES = 5,
    MAX_STATES = 8192,
    MAX_WORK = 1 << 28, /* states, summed over the positions */
    MAX_SIDE = 15,
    STRETCH = 1024, /* positions decoded at a time */
    OVERLAP = 128,  /* of those, the ones decoded again with the next stretch */
    /* A cost's low bits carry the zone that left the history, for the way back. */
    CHANGE = 8,
    CLASH = CHANGE * STRETCH,
    MAX_CLASHES = 64,
    NEVER = 1 << 30
};

typedef struct shape {
    uint32_t zones;
    uint32_t depth; /* zones in a history: digits in base `zones`, the newest lowest */
    uint32_t histories;
    uint32_t side; /* of the box; a cell has a digit in this base for each zone but the last */
    uint32_t cells;
    bool lone[MAX_ZONES]; /* the zone has one claimant, whose spacing it must keep */
} shape;

/* Where the decoding stands. */
typedef struct cursor {
    uint32_t step;
    uint32_t history;
    uint32_t cell;
} cursor;

typedef struct loom {
    const claim_problem *problem;
    shape form;
    uint32_t start;       /* the position of step 0 */
    uint32_t closing;     /* the history before it, with which the last step must end */
    int8_t *paces;        /* for each step and zone, the rise in its expected count */
    int32_t *clash_costs; /* for each history and next zone */
    int32_t *costs[2];    /* for each state, before a step and after it */
    int32_t *walls;       /* for each cell: NEVER if the step would enter it from outside the box */
    uint8_t *digits;      /* for each zone and cell */
    uint8_t *trail;       /* for each step of a stretch and each state */
} loom;

static uint64_t power(uint64_t base, uint32_t exponent) {
    uint64_t result = 1;
    while (exponent-- > 0 && result <= MAX_STATES) {
        result *= base;
    }
    return result;
}

/* The widest box that the work allows. Its side is below 3 if there is none. */
static shape shape_of(const claim_problem *problem) {
    shape form = {.zones = problem->zone_count, .depth = problem->zone_spacing - 1};
    if (form.zones > MAX_ZONES || form.depth == 0) {
        return form;
    }
    uint32_t members[MAX_ZONES] = {0};
    for (size_t i = 0; i < problem->count; i++) {
        members[problem->claimants[i].zone]++;
    }
    for (size_t zone = 0; zone < form.zones; zone++) {
        form.lone[zone] = members[zone] == 1;
        form.depth = (uint32_t)max_size(form.depth, form.lone[zone] ? problem->spacing - 1 : 0);
    }
    uint64_t histories = power(form.zones, form.depth);
    size_t budget = min_size(MAX_STATES, MAX_WORK / problem->partitions);
    form.side = MAX_SIDE;
    while (form.side > 1 && histories * power(form.side, form.zones - 1) > budget) {
        form.side -= 2;
    }
    form.histories = (uint32_t)histories;
    form.cells = (uint32_t)power(form.side, form.zones - 1);
    return form;
}

bool rondo_claim_can_weave(const claim_problem *problem) {
    shape form = shape_of(problem);
    return form.side >= 3 && form.depth < problem->partitions;
}

static uint32_t position_of(const loom *work, uint32_t step) {
    return (work->start + step) & (work->problem->partitions - 1);
}

static rondo_index origin_of(const loom *work, uint32_t step) {
    const rondo_index *origins = work->problem->origins;
    return origins != NULL ? origins[position_of(work, step)] : RONDO_NO_NODE;
}

/* ---- Setting up ---- */

/* Start after a run that the anchor has left in place and free of clashes, if there is one. */
static void choose_start(loom *work, const rondo_index *anchor) {
    const claim_problem *problem = work->problem;
    uint32_t run = 0;
    for (; work->start < problem->partitions && run < work->form.depth; work->start++) {
        rondo_index owner = anchor[work->start];
        bool stayed = problem->origins == NULL || owner == problem->origins[work->start];
        run = stayed && clash_cost(problem, anchor, work->start, owner, true) == 0 ? run + 1 : 0;
    }
    for (uint32_t back = work->form.depth; back > 0; back--) {
        rondo_index owner = owner_near(problem, anchor, work->start - back);
        work->closing = work->closing * work->form.zones + problem->claimants[owner].zone;
    }
}

static void set_paces(loom *work, const uint32_t *counts, bool follows_origins) {
    const claim_problem *problem = work->problem;
    int64_t size = problem->partitions;
    for (size_t zone = 0; zone + 1 < work->form.zones; zone++) {
        int64_t drift = 0;
        for (size_t i = 0; i < problem->count; i++) {
            const claimant *each = &problem->claimants[i];
            drift +=
                each->zone != zone ? 0 : (int64_t)counts[i] - follows_origins * (int64_t)each->held;
        }
        int64_t remainder = size / 2;
        for (uint32_t step = 0; step < size; step++) {
            remainder += drift;
            int pace = (remainder >= size) - (remainder < 0);
            remainder -= pace * size;
            pace += follows_origins && in_zone(problem, origin_of(work, step), zone);
            work->paces[(size_t)step * work->form.zones + zone] = (int8_t)pace;
        }
    }
}

/*
 * A zone with hardly room to be spaced pays for each gap that is wider than the spacing with a
 * clash in some later stretch, and a narrower one saves it that. A stretch cannot see so far, so
 * put a price on room.
 */
static void price_room(loom *work, const uint32_t *counts) {
    const claim_problem *problem = work->problem;
    const shape *form = &work->form;
    int32_t spacing = (int32_t)problem->zone_spacing;
    int32_t price = CLASH / CHANGE / spacing * CHANGE;
    size_t needs[MAX_ZONES] = {0};
    for (size_t i = 0; i < problem->count; i++) {
        needs[problem->claimants[i].zone] += (size_t)counts[i] * problem->zone_spacing;
    }
    for (uint32_t zone = 0; zone < form->zones; zone++) {
        bool tight = needs[zone] + 2 * problem->partitions / STRETCH > problem->partitions;
        for (uint32_t entry = 0; tight && entry < form->histories * form->zones; entry++) {
            int32_t gap = 1;
            for (uint32_t rest = entry / form->zones; gap < spacing && rest % form->zones != zone;
                 rest /= form->zones) {
                gap++;
            }
            int32_t room = entry % form->zones == zone ? gap - spacing : gap == spacing;
            work->clash_costs[entry] += room * price;
        }
    }
}

/* NOLINTBEGIN(clang-analyzer-core.DivideZero): a shape that can be woven has zones and cells */
static void set_tables(loom *work) {
    const shape *form = &work->form;
    for (uint32_t entry = 0; entry < form->histories * form->zones; entry++) {
        uint32_t zone = entry % form->zones;
        size_t clashes = 0;
        uint32_t rest = entry / form->zones;
        for (uint32_t distance = 1; distance <= form->depth; distance++, rest /= form->zones) {
            if (rest % form->zones == zone) {
                clashes += distance < work->problem->zone_spacing;
                clashes += form->lone[zone] ? 8U * node_clash_weight(work->problem, distance) : 0;
            }
        }
        work->clash_costs[entry] = (int32_t)min_size(clashes, MAX_CLASHES) * CLASH;
    }
    for (uint32_t cell = 0; cell < form->cells; cell++) {
        for (uint32_t zone = 0, rest = cell; zone + 1 < form->zones; zone++, rest /= form->side) {
            work->digits[zone * form->cells + cell] = (uint8_t)(rest % form->side);
        }
    }
}

/* ---- Decoding ---- */

static int stray_of(const loom *work, uint32_t step, uint32_t chosen, uint32_t zone) {
    return (zone == chosen) - work->paces[(size_t)step * work->form.zones + zone];
}

/* How far choosing a zone at a step moves a cell's number. */
static int32_t shift_of(const loom *work, uint32_t step, uint32_t chosen) {
    int32_t shift = 0;
    for (uint32_t zone = work->form.zones - 1; zone-- > 0;) {
        shift = shift * (int32_t)work->form.side + stray_of(work, step, chosen, zone);
    }
    return shift;
}

static void raise_walls(loom *work, uint32_t step, uint32_t chosen) {
    size_t cells = work->form.cells;
    uint32_t side = work->form.side;
    int32_t *restrict walls = work->walls;
    memset(walls, 0, cells * sizeof *walls);
    for (uint32_t zone = 0; zone + 1 < work->form.zones; zone++) {
        int stray = stray_of(work, step, chosen, zone);
        const uint8_t *digits = &work->digits[zone * cells];
        for (size_t cell = 0; stray != 0 && cell < cells; cell++) {
            walls[cell] |= (uint32_t)(digits[cell] - stray) >= side ? NEVER : 0;
        }
    }
}

static void relax(int32_t *restrict to, const int32_t *restrict from, int32_t cost, size_t count) {
    for (size_t i = 0; i < count; i++) {
        to[i] = from[i] + cost < to[i] ? from[i] + cost : to[i];
    }
}

static void seal(int32_t *restrict costs, const int32_t *restrict walls, uint8_t *restrict trail,
                 size_t count) {
    for (size_t i = 0; i < count; i++) {
        trail[i] = (uint8_t)(costs[i] & (CHANGE - 1));
        costs[i] = walls[i] != 0 ? NEVER : costs[i] & -CHANGE;
    }
}

/* Extend every path by one position. The rows of `costs` have a margin for the shifted reads. */
static void advance(loom *work, uint32_t step, uint8_t *trail) {
    const shape *form = &work->form;
    size_t cells = form->cells;
    uint32_t oldest = form->histories / form->zones; /* the weight of a history's oldest digit */
    for (uint32_t chosen = 0; chosen < form->zones; chosen++) {
        const int32_t *before = work->costs[0] - shift_of(work, step, chosen);
        int32_t change = in_zone(work->problem, origin_of(work, step), chosen) ? 0 : CHANGE;
        raise_walls(work, step, chosen);
        for (uint32_t kept = 0; kept < oldest; kept++) {
            size_t row = (kept * form->zones + chosen) * cells;
            int32_t *after = &work->costs[1][row];
            for (size_t cell = 0; cell < cells; cell++) {
                after[cell] = NEVER;
            }
            for (uint32_t dropped = 0; dropped < form->zones; dropped++) {
                uint32_t history = dropped * oldest + kept;
                int32_t cost = work->clash_costs[history * form->zones + chosen] + change;
                relax(after, &before[history * cells], cost + (int32_t)dropped, cells);
            }
            seal(after, work->walls, &trail[row], cells);
        }
    }
    int32_t *spent = work->costs[0];
    work->costs[0] = work->costs[1];
    work->costs[1] = spent;
}

/* A stretch ends wherever is cheapest, but the last one on pace and where the first began. */
static cursor best_ending(const loom *work, uint32_t step) {
    const shape *form = &work->form;
    uint32_t best = work->closing * form->cells + form->cells / 2;
    uint32_t choices = step < work->problem->partitions ? form->histories * form->cells : 0;
    for (uint32_t state = 0; state < choices; state++) {
        best = work->costs[0][state] < work->costs[0][best] ? state : best;
    }
    return (cursor){step, best / form->cells, best % form->cells};
}
/* NOLINTEND(clang-analyzer-core.DivideZero) */

/* Decode a stretch from `*at`, and move that on. False if no path stays in the box. */
static bool decode_stretch(loom *work, cursor *at, uint8_t *pattern) {
    const shape *form = &work->form;
    size_t states = (size_t)form->histories * form->cells;
    uint32_t first = at->step;
    uint32_t end = (uint32_t)min_size(first + STRETCH, work->problem->partitions);
    for (size_t state = 0; state < states; state++) {
        work->costs[0][state] = state == at->history * form->cells + at->cell ? 0 : NEVER;
    }
    for (uint32_t step = first; step < end; step++) {
        advance(work, step, &work->trail[(step - first) * states]);
    }

    cursor back = best_ending(work, end);
    if (work->costs[0][back.history * form->cells + back.cell] >= NEVER) {
        return false;
    }
    uint32_t resume = end < work->problem->partitions ? end - OVERLAP : end;
    while (back.step > first) {
        *at = back.step == resume ? back : *at;
        const uint8_t *trail = &work->trail[(--back.step - first) * states];
        uint32_t dropped = trail[back.history * form->cells + back.cell];
        uint32_t chosen = back.history % form->zones;
        pattern[position_of(work, back.step)] = (uint8_t)chosen;
        back.history = (dropped * form->histories + back.history) / form->zones;
        back.cell -= (uint32_t)shift_of(work, back.step, chosen);
    }
    return true;
}

bool rondo_claim_weave(const claim_problem *problem, const uint32_t *counts,
                       const rondo_index *anchor, bool follows_origins, uint8_t *pattern,
                       bool *woven) {
    loom work = {.problem = problem, .form = shape_of(problem)};
    size_t zones = work.form.zones;
    size_t cells = work.form.cells;
    size_t states = work.form.histories * cells;
    size_t trail = min_size(problem->partitions, STRETCH) * states;
    size_t numbers = 2 * states + 4 * cells + work.form.histories * zones;
    int32_t *memory =
        calloc(1, numbers * sizeof *memory + zones * (cells + problem->partitions) + trail);
    if (memory == NULL) {
        return false;
    }
    work.costs[0] = memory + cells;
    work.costs[1] = work.costs[0] + states + cells;
    work.walls = work.costs[1] + states + cells;
    work.clash_costs = work.walls + cells;
    work.trail = (uint8_t *)(memory + numbers);
    work.digits = work.trail + trail;
    work.paces = (int8_t *)(work.digits + zones * cells);

    choose_start(&work, anchor);
    set_paces(&work, counts, follows_origins);
    set_tables(&work);
    if (problem->partitions > STRETCH) {
        price_room(&work, counts);
    }
    cursor at = {0, work.closing, work.form.cells / 2};
    do {
        *woven = decode_stretch(&work, &at, pattern);
    } while (*woven && at.step < problem->partitions);
    free(memory);
    return true;
}
