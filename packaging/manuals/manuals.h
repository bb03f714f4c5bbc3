/* Man pages and shell completion, written at build time from the table behind --help. */
#ifndef RONDO_PACKAGING_MANUALS_H
#define RONDO_PACKAGING_MANUALS_H

#include "cli/args.h"

#include <stdio.h>

typedef void command_visitor(FILE *out, const cli_command *command, const char *path);

/* Visit `command`, which is called `path`, and then all beneath it. */
void visit_commands(FILE *out, const cli_command *command, const char *path,
                    command_visitor *visit);

/* The root's page lists the commands; each other page covers its subcommands too. */
void write_man_page(FILE *out, const cli_command *command);

void write_bash_completion(FILE *out);
void write_zsh_completion(FILE *out);

#endif
