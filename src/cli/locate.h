/* `rondo partitions locate`: a key's partitions, or with owners its preference list. */
#ifndef RONDO_CLI_LOCATE_H
#define RONDO_CLI_LOCATE_H

#include "cli/command.h"

int cli_locate(const cli_args *args);

#endif
