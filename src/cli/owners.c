#include "cli/owners.h"

#include "cli/input.h"
#include "cli/ring_source.h"

#include <stdlib.h>

enum {
    MAX_OWNERS_BYTES = 1 << 28 /* the most partitions, with names of 15 bytes */
};

static int read_chash(const char *path, rondo_chash **owners) {
    char *text = NULL;
    size_t len = 0;
    rondo_error err;
    int status = cli_input_read(path, MAX_OWNERS_BYTES, &text, &len);
    if (status == CLI_OK &&
        rondo_chash_read(text, len, cli_input_name(path), owners, &err) != RONDO_OK) {
        status = cli_fail_with(&err);
    }
    free(text);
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
        status = cli_fail("%s: %s", cli_input_name(path), err.message);
    }
    rondo_chash_release(owners);
    return status;
}

int cli_open_partition_ring(const cli_args *args, rondo_ring **ring) {
    *ring = NULL;
    if (cli_ring_name(args) == NULL) {
        return cli_usage(args, "name the owners with --owners FILE, or a ring with --ring NAME");
    }
    int status = cli_open_ring(args, ring);
    if (status != CLI_OK) {
        return status;
    }
    const rondo_draft *draft = rondo_ring_draft(*ring);
    rondo_error err;
    if (rondo_draft_layout(draft) != RONDO_LAYOUT_PARTITIONS) {
        status =
            cli_fail("%s has scheme %s, which has no partitions; give --owners FILE, or a ring "
                     "of scheme riak",
                     cli_ring_name(args), rondo_draft_scheme(draft));
    } else if (rondo_ring_check(*ring, 0, &err) != RONDO_OK) {
        status = cli_fail("%s: %s", cli_ring_name(args), err.message);
    }
    if (status != CLI_OK) {
        rondo_ring_release(*ring);
        *ring = NULL;
    }
    return status;
}
