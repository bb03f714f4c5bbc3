/* Owners, from `--owners` or a RING. These print their own errors, and return the exit status. */
#ifndef RONDO_CLI_OWNERS_H
#define RONDO_CLI_OWNERS_H

#include "cli/command.h"

#include <rondo/partitions.h>

/*
 * Record the owners in `path` ("-" is stdin) in `draft`. If the draft has no nodes, each owner
 * becomes one, with its name for an address.
 */
int cli_read_owners(const char *path, rondo_draft *draft);

/* cli_open_ring(), for a RING that must have partitions and owners. */
int cli_open_partition_ring(const cli_args *args, rondo_ring **ring);

#endif
