/* Keys, a batch at a time and in constant memory, from operands or from the lines of a file. */
#ifndef RONDO_CLI_KEYS_H
#define RONDO_CLI_KEYS_H

#include "cli/command.h"

enum {
    CLI_KEY_BATCH = 1024
};

/* Takes at most CLI_KEY_BATCH keys, borrowed for the call. Anything but CLI_OK stops the reading.
 */
typedef int cli_key_handler(void *context, const rondo_key *keys, size_t count);

/*
 * Hand over each line of `path` ("-" is stdin), without its LF or CRLF or a leading BOM. Before
 * waiting for input it flushes stdout, so a slow writer gets its answers. Returns the exit status.
 */
int cli_keys_from_file(const char *path, cli_key_handler *handle, void *context);

/* The operands, or the lines of stdin when there are none. */
int cli_keys_from_args(const cli_args *args, cli_key_handler *handle, void *context);

#endif
