/* The tree of commands. The build lists the files of commands/ in command_list.h. */
#include "cli/args.h"

#define COMMAND(name) extern const cli_command cli_##name##_command;
#include "command_list.h"
#undef COMMAND

#define COMMAND(name) &cli_##name##_command,
const cli_command *const cli_commands[] = {
#include "command_list.h"
    NULL};

const cli_command cli_root = {
    .name = "rondo",
    .summary = "say which servers own a key",
    .examples = "rondo lookup --servers servers.txt alice bob\n"
                "rondo diff servers.txt servers-next.txt",
};

const cli_command *cli_subcommand(const cli_command *command, size_t number) {
    if (command == &cli_root) {
        return cli_commands[number];
    }
    bool exists = command->subcommands != NULL && command->subcommands[number].name != NULL;
    return exists ? &command->subcommands[number] : NULL;
}
