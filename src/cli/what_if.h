/* A router on the RING of a usage line, with the health that the options make up. */
#ifndef RONDO_CLI_WHAT_IF_H
#define RONDO_CLI_WHAT_IF_H

#include "cli/command.h"

#include <rondo/router.h>

/* --down, --free-ram, --min-free-ram, --pin and --strict. */
extern const cli_option cli_what_if_options[];

/*
 * Make the router, which the caller frees, and fill in `request` from the clock, --pin and
 * --replicas. It comes with the number of replicas to use by default. Prints its own errors, and
 * returns the exit status.
 */
int cli_open_router(const cli_args *args, rondo_request *request, rondo_router **router);

#endif
