/* A claim's plan, for people. */
#ifndef RONDO_CLI_PLAN_H
#define RONDO_CLI_PLAN_H

#include "cli/output.h"

#include <rondo/claim.h>

/* Print the nodes and the totals on `stream`, and warnings on stderr. Returns the exit status. */
int cli_print_plan(const rondo_plan *plan, FILE *stream);

/* Print each transfer, and an empty line. Returns the exit status. */
int cli_print_transfers(const rondo_plan *plan, FILE *stream);

void cli_quota_cell(cli_table *table, const rondo_holding *holding);

/* A line that says where a plan's owners miss the spacing goals, if anywhere. */
void cli_print_spacing(const rondo_plan *plan, FILE *stream);

#endif
