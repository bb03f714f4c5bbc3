/* A line on stderr that shows how far a long run has come, if stderr is a terminal. */
#ifndef RONDO_CLI_PROGRESS_H
#define RONDO_CLI_PROGRESS_H

#include <rondo/analysis.h>

typedef struct cli_progress {
    rondo_progress hook; /* for the library */
    const char *doing;
    double next_seconds;
    bool shown;
} cli_progress;

/* Nothing shows for the first half second. Returns the hook. */
const rondo_progress *cli_progress_start(cli_progress *progress, const char *doing);

/* For work that the command drives itself. `total` is 0 if it is not known. */
void cli_progress_show(cli_progress *progress, uint64_t done, uint64_t total);

/* Wipe the line. */
void cli_progress_end(cli_progress *progress);

#endif
