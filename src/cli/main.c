#include "cli/args.h"

#include <rondo/hash.h>

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int run_leaf(const cli_command *command, int argc, char **argv, cli_args *args) {
    args->settings = calloc((size_t)argc, sizeof *args->settings);
    if (args->settings == NULL) {
        return cli_fail("out of memory");
    }
    int status = cli_parse(command, argc, argv, args);
    if (status == CLI_OK && cli_given(args, "help")) {
        cli_print_help(command, args->path);
    } else if (status == CLI_OK) {
        status = command->run(args);
    }
    free(args->settings);
    return status;
}

static const cli_command *subcommand_named(const cli_command *command, const char *name) {
    const cli_command *child;
    for (size_t i = 0; (child = cli_subcommand(command, i)) != NULL; i++) {
        if (strcmp(child->name, name) == 0) {
            break;
        }
    }
    return child;
}

static int run(int argc, char **argv) {
    cli_args args = {.path = "rondo"};
    const cli_command *command = &cli_root;
    bool wants_help = argc > 1 && strcmp(argv[1], "help") == 0;
    argc -= wants_help;
    argv += wants_help;
    for (; command->run == NULL && argc > 1; argc--, argv++) {
        if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
            wants_help = true;
            break;
        }
        command = subcommand_named(command, argv[1]);
        if (command == NULL) {
            return cli_usage(&args, "unknown command '%s'", argv[1]);
        }
        size_t used = strlen(args.path);
        snprintf(args.path + used, sizeof args.path - used, " %s", command->name);
    }
    if (wants_help) {
        cli_print_help(command, args.path);
        return CLI_OK;
    }
    return command->run == NULL ? cli_usage(&args, "which command?")
                                : run_leaf(command, argc, argv, &args);
}

int main(int argc, char **argv) {
    /* A write past a file size limit should fail with a message, as one to a full disk does. */
    signal(SIGXFSZ, SIG_IGN);

    rondo_error err;
    const char *kernel = getenv("RONDO_KERNEL");
    if (kernel != NULL && kernel[0] != '\0' && rondo_kernel_force(kernel, &err) != RONDO_OK) {
        return cli_fail("RONDO_KERNEL: %s", err.message);
    }

    int status = CLI_OK;
    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        printf("rondo %s (%s kernel)\n", rondo_version(), rondo_kernel_name());
    } else {
        status = run(argc, argv);
    }
    if (status == CLI_OK && (fflush(stdout) != 0 || ferror(stdout))) {
        return cli_fail("cannot write to stdout: %s", strerror(errno));
    }
    return status;
}
