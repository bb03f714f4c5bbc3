#include "cli/args.h"

#include <stdio.h>
#include <string.h>

static void print_subcommands(const cli_command *command) {
    printf("\nCommands:\n");
    const cli_command *child;
    for (size_t i = 0; (child = cli_subcommand(command, i)) != NULL; i++) {
        printf("  %-12s %s\n", child->name, child->summary);
    }
}

static void print_options(const cli_command *command) {
    cli_option options[CLI_MAX_OPTIONS];
    size_t count = cli_options_of(command, options);
    printf("\nOptions:\n");
    for (size_t i = 0; i < count; i++) {
        const cli_option *option = &options[i];
        int width = printf("  --%s %s", option->name, option->value ? option->value : "");
        printf("%*s %s\n", width < 24 ? 24 - width : 0, "", option->help);
    }
}

static void print_examples(const char *lines) {
    printf("\nExamples:\n");
    while (*lines != '\0') {
        size_t len = strcspn(lines, "\n");
        printf("  %.*s\n", (int)len, lines);
        lines += len + (lines[len] == '\n');
    }
}

void cli_print_help(const cli_command *command, const char *path) {
    printf("%s: %s\n\n", path, command->summary);
    if (command->run == NULL) {
        printf("Usage: %s COMMAND [OPTION...]\n", path);
    } else {
        printf("Usage: %s [OPTION...] %s\n", path, command->operands ? command->operands : "");
    }
    if (command->details != NULL) {
        size_t len = strlen(command->details);
        printf("\n%s%s", command->details, command->details[len - 1] == '\n' ? "" : "\n");
    }
    if (command->run == NULL) {
        print_subcommands(command);
        printf("\nEach has its own --help.\n");
    } else {
        print_options(command);
    }
    if (command->examples != NULL) {
        print_examples(command->examples);
    }
}
