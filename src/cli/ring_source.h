/* The RING of a usage line: `--servers FILE` under a scheme, or `--ring NAME` from the store. */
#ifndef RONDO_CLI_RING_SOURCE_H
#define RONDO_CLI_RING_SOURCE_H

#include "cli/command.h"

#include <rondo/ring.h>

/* A command that lists these also sets `takes_scheme_options`. */
extern const cli_option cli_ring_options[];

/* These print their own errors and warnings, and return the exit status. */

/* Read the ring that the options name, without building it. The caller frees it. */
int cli_open_draft(const cli_args *args, rondo_draft **draft);

/* The same, built. The caller releases it. */
int cli_open_ring(const cli_args *args, rondo_ring **ring);

/* Build `draft`, naming `source` in any message. */
int cli_build_ring(const rondo_draft *draft, const char *source, rondo_ring **ring);

#endif
