/* Saying what moves, for `rondo diff` and for every edit. */
#ifndef RONDO_CLI_PRINT_DIFF_H
#define RONDO_CLI_PRINT_DIFF_H

#include <rondo/analysis.h>

#include <stdio.h>

/* The totals, in a line or a few. */
void cli_print_diff_summary(const rondo_diff *diff, FILE *stream);

/* The totals, then tables of at most `max_rows` each. Returns the exit status. */
int cli_print_diff(const rondo_diff *diff, size_t max_rows, FILE *stream);

#endif
