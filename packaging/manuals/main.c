/* Writes man1/, bash/ and zsh/ in the working directory, where those folders exist. */
#include "manuals.h"

#include <stdlib.h>

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree of commands */
void visit_commands(FILE *out, const cli_command *command, const char *path,
                    command_visitor *visit) {
    visit(out, command, path);
    const cli_command *child;
    for (size_t i = 0; (child = cli_subcommand(command, i)) != NULL; i++) {
        char *longer;
        if (asprintf(&longer, "%s %s", path, child->name) < 0) {
            exit(1);
        }
        visit_commands(out, child, longer, visit);
        free(longer);
    }
}

static void into(const char *path) {
    if (fflush(stdout) != 0 || freopen(path, "w", stdout) == NULL) {
        perror(path);
        exit(1);
    }
}

int main(void) {
    const cli_command *command;
    for (size_t i = 0; (command = cli_subcommand(&cli_root, i)) != NULL; i++) {
        char path[64];
        snprintf(path, sizeof path, "man1/rondo-%s.1", command->name);
        into(path);
        write_man_page(stdout, command);
    }
    into("bash/rondo");
    write_bash_completion(stdout);
    into("zsh/_rondo");
    write_zsh_completion(stdout);
    into("man1/rondo.1");
    write_man_page(stdout, &cli_root);
    return fflush(stdout) != 0;
}
