/* The tree of commands, in the order that --help shows. Each is defined in commands/. */
#include "cli/args.h"

extern const cli_command cli_lookup_command, cli_explain_command, cli_balance_command,
    cli_diff_command, cli_identify_command, cli_simulate_command, cli_ring_command,
    cli_node_command, cli_stash_command, cli_partitions_command, cli_serve_command;

static const cli_command *const commands[] = {
    &cli_lookup_command,   &cli_explain_command,    &cli_balance_command, &cli_diff_command,
    &cli_identify_command, &cli_simulate_command,   &cli_ring_command,    &cli_node_command,
    &cli_stash_command,    &cli_partitions_command, &cli_serve_command,   NULL,
};

const cli_command cli_root = {
    .name = "rondo",
    .summary = "say which servers own a key",
    .details = "A ring comes from a server list (--servers FILE) or from the store (--ring\n"
               "NAME). The store is --store, else $RONDO_STORE, else rondo/ under\n"
               "$XDG_DATA_HOME or ~/.local/share.\n"
               "\n"
               "Results go to stdout and messages to stderr. Every report takes --json, and\n"
               "every edit --dry-run. The exit status is 0 on success, 1 on failure and 2 on\n"
               "wrong usage. --version names the release and the vector kernel in use.",
    .examples = "rondo lookup --servers servers.txt alice bob\n"
                "rondo diff servers.txt servers-next.txt",
};

const cli_command *cli_subcommand(const cli_command *command, size_t number) {
    if (command == &cli_root) {
        return commands[number];
    }
    bool exists = command->subcommands != NULL && command->subcommands[number].name != NULL;
    return exists ? &command->subcommands[number] : NULL;
}
