/* From words on the command line to a command's arguments, and its help. */
#ifndef RONDO_CLI_ARGS_H
#define RONDO_CLI_ARGS_H

#include "cli/command.h"

enum {
    CLI_MAX_OPTIONS = 96
};

/* The command above all others. */
extern const cli_command cli_root;

/* Each subcommand of `command` in turn; NULL past the last. */
const cli_command *cli_subcommand(const cli_command *command, size_t number);

/* Gather every option that `command` takes, --help last. Returns how many. */
size_t cli_options_of(const cli_command *command, cli_option options[CLI_MAX_OPTIONS]);

/* Fill in `args`, whose `settings` have room for `argc`. Returns the exit status. */
int cli_parse(const cli_command *command, int argc, char **argv, cli_args *args);

void cli_print_help(const cli_command *command, const char *path);

#endif
