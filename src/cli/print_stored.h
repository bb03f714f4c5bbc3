/* The reports of report/store.h, for people or with --json as they are. */
#ifndef RONDO_CLI_PRINT_STORED_H
#define RONDO_CLI_PRINT_STORED_H

#include "cli/command.h"

#include <rondo/ring.h>

/* The title of a table's column of rondo_ring_points(), in the words of the ring's layout. */
const char *cli_points_title(const rondo_ring *ring);

/* These return the exit status. */

/* Read and print the ring that the first operand names, or the stash that a second does. */
int cli_show_ring(const cli_args *args);

/* Its nodes; or all about one, if `node` is not NULL. */
int cli_show_nodes(const cli_args *args, const char *node);

/* These fail if one that they list cannot be read. `ring` may be NULL for all. */
int cli_list_rings(const cli_args *args);
int cli_list_stashes(const cli_args *args, const char *ring);

#endif
