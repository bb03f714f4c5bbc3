#include "cli/owners.h"

#include "cli/command.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int read_chash(const char *path, rondo_chash **owners) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (file == NULL) {
        return cli_fail("cannot open %s: %s", path, strerror(errno));
    }
    char *text = malloc(RONDO_MAX_LIST_BYTES);
    size_t len = text == NULL ? 0 : fread(text, 1, RONDO_MAX_LIST_BYTES, file);
    rondo_error err;
    int status =
        rondo_chash_read(text, len, path, owners, &err) == RONDO_OK ? CLI_OK : cli_fail_with(&err);
    free(text);
    fclose(file);
    return status;
}

static rondo_status add_members(rondo_draft *draft, const rondo_chash *owners, rondo_error *err) {
    rondo_status status = RONDO_OK;
    for (size_t i = 0; status == RONDO_OK && i < rondo_chash_member_count(owners); i++) {
        rondo_node node = {.address = rondo_chash_member(owners, i), .weight = 1};
        status = rondo_draft_add(draft, &node, err);
    }
    return status;
}

int cli_read_owners(const char *path, rondo_draft *draft) {
    rondo_chash *owners = NULL;
    int status = read_chash(path, &owners);
    rondo_error err;
    if (status == CLI_OK &&
        (rondo_draft_set_owners(draft, owners, &err) != RONDO_OK ||
         (rondo_draft_count(draft) == 0 && add_members(draft, owners, &err) != RONDO_OK))) {
        status = cli_fail("%s: %s", path, err.message);
    }
    rondo_chash_release(owners);
    return status;
}
