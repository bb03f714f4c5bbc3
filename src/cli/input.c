#include "cli/input.h"

#include "cli/command.h"
#include "config/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *cli_input_name(const char *path) {
    return strcmp(path, "-") == 0 ? "stdin" : path;
}

int cli_input_open(const char *path, FILE **file) {
    static bool stdin_taken;
    if (strcmp(path, "-") != 0) {
        *file = fopen(path, "rbe");
        return *file != NULL ? CLI_OK : cli_fail("cannot open %s: %s", path, strerror(errno));
    }
    *file = stdin;
    if (stdin_taken) {
        cli_fail("two inputs are both stdin; give one of them as a file");
        return CLI_USAGE;
    }
    stdin_taken = true;
    return CLI_OK;
}

void cli_input_close(FILE *file) {
    if (file != stdin) {
        fclose(file);
    }
}

int cli_input_read(const char *path, size_t limit, char **text, size_t *len) {
    FILE *file;
    *text = NULL;
    int status = cli_input_open(path, &file);
    if (status != CLI_OK) {
        return status;
    }
    rondo_error err;
    const char *name = cli_input_name(path);
    if (rondo_file_read_stream(file, name, limit, text, len, &err) != RONDO_OK) {
        status = cli_fail_with(&err);
    } else if (*len > limit) {
        status = cli_fail("%s is longer than the limit of %zu MiB", name, limit >> 20);
        free(*text);
        *text = NULL;
    }
    cli_input_close(file);
    return status;
}
