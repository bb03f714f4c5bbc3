#include <rondo/router.h>

typedef struct wording {
    const char *name;
    const char *text;
} wording;

static const wording wordings[RONDO_REASONS + 1] = {
    [RONDO_REASON_OWNER] = {"owner", "owns the key"},
    [RONDO_REASON_BACKUP] = {"backup", "the best backup left"},
    [RONDO_REASON_STAND_IN] = {"stand_in", "stands in for the owner"},
    [RONDO_REASON_PINNED] = {"pinned", "the key is pinned to it"},
    [RONDO_REASON_SPILL] = {"spill", "the first with room for another request"},
    [RONDO_REASON_PREVIOUS_OWNER] = {"previous_owner", "keeps the key while its owner is joining"},
    [RONDO_REASON_LOW_RAM_BACKUP] = {"low_ram_backup", "low on RAM, but nothing better is left"},
    [RONDO_REASON_LAST_RESORT] = {"last_resort", "nothing else is left"},
    [RONDO_REASON_FALLBACK] = {"fallback", "holds a partition for an owner that is away"},
    [RONDO_REASON_DOWN] = {"down", "down"},
    [RONDO_REASON_DRAINING] = {"draining", "draining, so it takes only keys pinned to it"},
    [RONDO_REASON_PRESSURE] = {"pressure", "under pressure from recent failures"},
    [RONDO_REASON_LOW_RAM] = {"low_ram", "low on RAM"},
    [RONDO_REASON_SAME_ZONE] = {"same_zone", "a node of its zone came first"},
    [RONDO_REASON_OVERLOADED] = {"overloaded", "over its share of the requests in flight"},
    [RONDO_REASON_JOINING] = {"joining", "joining, and does not admit this key yet"},
    [RONDO_REASON_TRIED] = {"tried", "already tried"},
    [RONDO_REASON_NOT_NEEDED] = {"not_needed", "not needed"},
    [RONDO_REASON_UNKNOWN_PIN] = {"unknown_pin", "the ring has no such node"},
    [RONDO_REASONS] = {"unknown", "unknown"},
};

static const wording *wording_of(rondo_reason reason) {
    return &wordings[(unsigned)reason < RONDO_REASONS ? reason : RONDO_REASONS];
}

const char *rondo_reason_name(rondo_reason reason) {
    return wording_of(reason)->name;
}

const char *rondo_reason_text(rondo_reason reason) {
    return wording_of(reason)->text;
}
