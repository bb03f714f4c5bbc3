/* A claim's plan, for people. */
#ifndef RONDO_CLI_PLAN_H
#define RONDO_CLI_PLAN_H

#include <rondo/claim.h>

#include <stdio.h>

/* Print the nodes and the totals on `stream`, and warnings on stderr. Returns the exit status. */
int cli_print_plan(const rondo_plan *plan, FILE *stream);

/* A line that says where a plan's owners miss the spacing goals, if anywhere. */
void cli_print_spacing(const rondo_plan *plan, FILE *stream);

#endif
