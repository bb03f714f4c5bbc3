#include "cli/ring_source.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const cli_option cli_ring_options[] = {
    {"servers", "FILE", "the server list", false},
    {"scheme", "SCHEME", "the rule from keys to nodes (rondo)", false},
    {0},
};

static int read_servers(rondo_draft *draft, const char *path) {
    FILE *file = fopen(path, "rbe");
    if (file == NULL) {
        return cli_fail("cannot open %s: %s", path, strerror(errno));
    }
    char *text = malloc(RONDO_MAX_LIST_BYTES + 1);
    size_t len = text == NULL ? 0 : fread(text, 1, RONDO_MAX_LIST_BYTES + 1, file);
    int status = CLI_OK;
    rondo_error err;
    if (text == NULL || ferror(file)) {
        status = cli_fail("cannot read %s: %s", path, strerror(errno));
    } else if (rondo_draft_read_list(draft, text, len, path, &err) != RONDO_OK) {
        status = cli_fail_with(&err);
    }
    free(text);
    fclose(file);
    return status;
}

static rondo_status new_draft(const cli_args *args, rondo_draft **draft, rondo_error *err) {
    rondo_status status = rondo_draft_new(cli_value(args, "scheme"), draft, err);
    const rondo_option_info *option;
    for (size_t i = 0; status == RONDO_OK && (option = rondo_option(i)) != NULL; i++) {
        const char *value = cli_value(args, option->name);
        status = value ? rondo_draft_set_option(*draft, option->name, value, err) : RONDO_OK;
    }
    return status;
}

int cli_open_draft(const cli_args *args, rondo_draft **draft) {
    *draft = NULL;
    const char *path = cli_value(args, "servers");
    if (path == NULL) {
        return cli_usage(args, "name the servers with --servers FILE");
    }
    rondo_error err;
    int status = new_draft(args, draft, &err) == RONDO_OK ? read_servers(*draft, path)
                                                          : cli_usage(args, "%s", err.message);
    if (status != CLI_OK) {
        rondo_draft_free(*draft);
        *draft = NULL;
    }
    return status;
}

int cli_build_ring(const rondo_draft *draft, const char *source, rondo_ring **ring) {
    rondo_error err;
    if (rondo_ring_build(draft, ring, &err) != RONDO_OK) {
        return cli_fail("%s: %s", source, err.message);
    }
    const char *warning;
    for (size_t i = 0; (warning = rondo_ring_warning(*ring, i)) != NULL; i++) {
        cli_warn("%s: %s", source, warning);
    }
    return CLI_OK;
}

int cli_open_ring(const cli_args *args, rondo_ring **ring) {
    *ring = NULL;
    rondo_draft *draft;
    int status = cli_open_draft(args, &draft);
    if (status == CLI_OK) {
        status = cli_build_ring(draft, cli_value(args, "servers"), ring);
    }
    rondo_draft_free(draft);
    return status;
}
