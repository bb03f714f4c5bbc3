/* The files that a command reads, where "-" is stdin. Functions return the exit status. */
#ifndef RONDO_CLI_INPUT_H
#define RONDO_CLI_INPUT_H

#include <stdio.h>

/* What to call `path` in a message. */
const char *cli_input_name(const char *path);

/* Stdin opens only once, since a second reader would get nothing, or the first one's text. */
int cli_input_open(const char *path, FILE **file);
void cli_input_close(FILE *file);

/* Read a whole file of up to `limit` bytes, a number of MiB. The caller frees `*text`. */
int cli_input_read(const char *path, size_t limit, char **text, size_t *len);

#endif
