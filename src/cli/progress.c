#include "cli/progress.h"

#include "cli/output.h"

#include <inttypes.h>
#include <time.h>

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void cli_progress_show(cli_progress *progress, uint64_t done, uint64_t total) {
    if (progress->hook.report == NULL || seconds() < progress->next_seconds) {
        return;
    }
    if (total == 0) {
        fprintf(stderr, "\r%s: %" PRIu64 "\033[K", progress->doing, done);
    } else {
        fprintf(stderr, "\r%s: %d%%\033[K", progress->doing,
                (int)(100 * (double)done / (double)total));
    }
    progress->next_seconds = seconds() + 0.1;
    progress->shown = true;
}

static bool report(void *context, uint64_t done, uint64_t total) {
    cli_progress_show(context, done, total);
    return true;
}

const rondo_progress *cli_progress_start(cli_progress *progress, const char *doing) {
    *progress = (cli_progress){.hook = {cli_is_terminal(stderr) ? report : NULL, progress},
                               .doing = doing,
                               .next_seconds = seconds() + 0.5};
    return &progress->hook;
}

void cli_progress_end(cli_progress *progress) {
    if (progress->shown) {
        fputs("\r\033[K", stderr);
    }
    progress->shown = false;
}
