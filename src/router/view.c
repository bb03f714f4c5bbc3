#include "router/view.h"

#include "router/roster.h"

#include <stdlib.h>
#include <string.h>

bool rondo_view_init(rondo_view *view, size_t nodes, size_t slots) {
    size_t room = nodes + 1;
    *view = (rondo_view){.standing = calloc(room, 1), .is_open = calloc(room, sizeof(bool))};
    bool allocated = view->standing != NULL && view->is_open != NULL;
    for (rondo_group *group = view->groups; group < view->groups + OPEN_STANDINGS; group++) {
        group->nodes = malloc(room * sizeof *group->nodes);
        group->in_zone = malloc(room * sizeof *group->in_zone);
        allocated = allocated && group->nodes != NULL && group->in_zone != NULL;
    }
    return allocated && (slots == 0 || rondo_memo_init(&view->lists, slots, nodes));
}

void rondo_view_free(rondo_view *view) {
    rondo_memo_free(&view->lists);
    free(view->standing);
    free(view->is_open);
    for (rondo_group *group = view->groups; group < view->groups + OPEN_STANDINGS; group++) {
        free(group->nodes);
        free(group->in_zone);
    }
}

void rondo_view_regroup(rondo_view *view, const rondo_roster *roster) {
    rondo_memo_forget(&view->lists);
    view->ramped_ms = RONDO_FOREVER;
    for (rondo_group *group = view->groups; group < view->groups + OPEN_STANDINGS; group++) {
        group->count = 0;
        memset(group->in_zone, 0, roster->zone_count * sizeof *group->in_zone);
    }
    size_t open = 0;
    double fair_weight = 0;
    for (size_t i = 0; i < roster->ring->depth; i++) {
        rondo_index node = roster->by_zone[i];
        uint8_t standing = view->standing[node];
        view->is_open[node] = standing < OPEN_STANDINGS;
        if (standing < OPEN_STANDINGS) {
            rondo_group *group = &view->groups[standing];
            group->nodes[group->count++] = node;
            group->in_zone[roster->zone[node]]++;
            open++;
            fair_weight += standing == STANDING_PRESSED ? 0 : roster->nodes[node].weight;
        }
    }
    view->open = open;
    view->backups = open - view->groups[STANDING_PRESSED].count;
    view->even = view->backups >= MEMO_DEPTH || view->backups == open;
    view->fair_weight = fair_weight;
    view->healthy = view->groups[STANDING_GOOD].count == roster->ring->depth;
    view->plain =
        view->healthy && roster->zone_count == 1 && roster->layout != RONDO_LAYOUT_PARTITIONS;
}
