/* Lines of `key<TAB>address...` on stdout, at the pace of batch lookups. */
#ifndef RONDO_CLI_ANSWERS_H
#define RONDO_CLI_ANSWERS_H

#include <rondo/ring.h>

typedef struct cli_answers cli_answers;

/* `ring` is borrowed until cli_answers_free(). NULL without memory. */
cli_answers *cli_answers_new(const rondo_ring *ring);
void cli_answers_free(cli_answers *answers);

/*
 * Print a line per key. Key i's nodes begin at `nodes[i * stride]` and end after `stride` or at
 * RONDO_NO_NODE. Returns the exit status.
 */
int cli_answers_print(cli_answers *answers, const rondo_key *keys, size_t count,
                      const rondo_index *nodes, size_t stride);

#endif
