/* Telling a caller how far a long run has come. */
#ifndef RONDO_ANALYSIS_PROGRESS_H
#define RONDO_ANALYSIS_PROGRESS_H

#include "base/support.h"

#include <rondo/analysis.h>

static inline rondo_status progress_report(const rondo_progress *progress, uint64_t done,
                                           uint64_t total, rondo_error *err) {
    if (progress == NULL || progress->report == NULL ||
        progress->report(progress->context, done, total)) {
        return RONDO_OK;
    }
    return FAIL(err, RONDO_ERR_CANCELLED, "cancelled");
}

/* One step of a longer run: it can be cancelled, but its own count stays out of the whole. */
typedef struct progress_step {
    const rondo_progress *whole;
    uint64_t done;
    uint64_t total;
} progress_step;

static inline bool progress_hold(void *context, uint64_t done, uint64_t total) {
    const progress_step *step = context;
    (void)done;
    (void)total;
    return progress_report(step->whole, step->done, step->total, NULL) == RONDO_OK;
}

#endif
