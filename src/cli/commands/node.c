#include "cli/edits.h"
#include "cli/print_stored.h"
#include "cli/ring_source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The sign is required: without it, 0.5 could be a half or half a percent. */
static int read_share(const cli_args *args, const char *text, double *share) {
    char *end;
    *share = strtod(text, &end) / 100;
    if (strcmp(end, "%") != 0 || !(*share > 0 && *share < 1)) {
        return cli_usage(
            args, "--share takes a percentage between 0%% and 100%%, such as 5%%, not '%s'", text);
    }
    return args->operand_count == 2 ? CLI_OK : cli_usage(args, "--share is for one node at a time");
}

static int check_takes_copies(const cli_args *args) {
    rondo_document *document;
    int status = cli_read_stored(args, NULL, &document);
    const char *explicit =
        status == CLI_OK ? rondo_draft_option(document->draft, "explicit-copies") : "true";
    if (explicit == NULL || strcmp(explicit, "true") != 0) {
        status =
            cli_fail("ring '%s' works out copies from weights; give --weight", args->operands[0]);
    }
    rondo_document_free(document);
    return status;
}

static int read_weight(const cli_args *args, rondo_change *change) {
    const char *share = cli_value(args, "share");
    const char *copies = cli_value(args, "copies");
    const char *weight = cli_value(args, "weight");
    if ((share != NULL) + (copies != NULL) + (weight != NULL) > 1) {
        return cli_usage(args, "give only one of --weight, --share and --copies");
    }
    if (copies == NULL && weight == NULL) {
        return share != NULL ? read_share(args, share, &change->share) : CLI_OK;
    }
    rondo_error err;
    change->fields |= RONDO_FIELD_WEIGHT;
    if (rondo_weight_parse(copies != NULL ? copies : weight, &change->node.weight, &err) !=
        RONDO_OK) {
        return cli_usage(args, "%s", err.message);
    }
    return copies != NULL ? check_takes_copies(args) : CLI_OK;
}

static int read_fields(const cli_args *args, rondo_change *change) {
    const char *state = cli_value(args, "state");
    const char *data = cli_value(args, "data");
    rondo_node *node = &change->node;
    *node = (rondo_node){.address = cli_value(args, "address"),
                         .name = cli_value(args, "name"),
                         .zone = cli_value(args, "zone"),
                         .weight = 1,
                         .data = data,
                         .data_len = data != NULL ? strlen(data) : 0};
    change->fields = (node->address != NULL ? RONDO_FIELD_ADDRESS : 0U) |
                     (node->name != NULL ? RONDO_FIELD_NAME : 0U) |
                     (node->zone != NULL ? RONDO_FIELD_ZONE : 0U) |
                     (state != NULL ? RONDO_FIELD_STATE : 0U) |
                     (data != NULL ? RONDO_FIELD_DATA : 0U);
    rondo_error err;
    if (state != NULL && rondo_state_parse(state, &node->state, &err) != RONDO_OK) {
        return cli_usage(args, "%s", err.message);
    }
    return read_weight(args, change);
}

/* Make `change` to each node after the ring's name, as one edit. */
static int change_each(const cli_args *args, rondo_change change) {
    size_t count = args->operand_count - 1;
    rondo_change *changes = calloc(count, sizeof *changes);
    if (changes == NULL) {
        return cli_fail("out of memory");
    }
    for (size_t i = 0; i < count; i++) {
        changes[i] = change;
        if (change.kind == RONDO_CHANGE_ADD) {
            changes[i].node.address = args->operands[i + 1];
        } else {
            changes[i].name = args->operands[i + 1];
        }
    }
    int status = cli_edit(args, (rondo_edit){.changes = changes, .change_count = count});
    free(changes);
    return status;
}

static bool is_bare_host(const char *word) {
    rondo_address parts;
    return rondo_address_parse(word, &parts, NULL) == RONDO_OK && parts.port == 0 && !parts.path &&
           !parts.url;
}

/* Nearly any word is a host name, so one that was meant otherwise would silently take keys. */
static int check_address(const cli_args *args, const char *word) {
    double weight;
    struct stat about;
    if (!is_bare_host(word)) {
        return CLI_OK;
    }
    if (rondo_weight_parse(word, &weight, NULL) == RONDO_OK) {
        return cli_usage(args, "'%s' is not an address; for a weight, give --weight %s", word,
                         word);
    }
    if (strpbrk(word, "./") != NULL && stat(word, &about) == 0 && S_ISREG(about.st_mode)) {
        return cli_usage(args, "'%s' is a file; to take a list, use `rondo ring apply --servers`",
                         word);
    }
    if (strchr(word, '=') != NULL || word[strlen(word) - 1] == '%' ||
        !is_bare_host(args->operands[1])) {
        return cli_usage(args,
                         "'%s' does not look like an address; give a name, zone or share with "
                         "--name, --zone or --share, and add a host without a port by itself",
                         word);
    }
    return CLI_OK;
}

static int add(const cli_args *args) {
    rondo_change change = {.kind = RONDO_CHANGE_ADD};
    int status = CLI_OK;
    for (size_t i = 1; status == CLI_OK && i < args->operand_count; i++) {
        status = check_address(args, args->operands[i]);
    }
    if (status == CLI_OK) {
        status = read_fields(args, &change);
    }
    return status == CLI_OK ? change_each(args, change) : status;
}

static int set(const cli_args *args) {
    rondo_change change = {.kind = RONDO_CHANGE_SET};
    int status = read_fields(args, &change);
    if (status == CLI_OK && change.fields == 0 && change.share == 0) {
        return cli_usage(args, "say what to set, such as --weight 2 or --state draining");
    }
    return status == CLI_OK ? change_each(args, change) : status;
}

static int remove_nodes(const cli_args *args) {
    return change_each(args, (rondo_change){.kind = RONDO_CHANGE_REMOVE});
}

static int clear(const cli_args *args) {
    rondo_change change = {.kind = RONDO_CHANGE_CLEAR};
    return cli_edit(args, (rondo_edit){.changes = &change, .change_count = 1});
}

static int show(const cli_args *args) {
    return cli_show_nodes(args, args->operand_count > 1 ? args->operands[1] : NULL);
}

static const cli_option node_options[] = {
    {"weight", "W", "its weight; 0 for no keys", false},
    {"share", "N%", "instead, the weight that gives it this part of the keys", false},
    {"copies", "N", "instead, its copies in a ring with --explicit-copies", false},
    {"name", "NAME", "its identity, in place of its address", false},
    {"zone", "ZONE", "its zone; backups prefer other zones", false},
    {"state", "STATE", "up, draining or down", false},
    {"data", "TEXT", "anything of your own to keep with it", false},
    {0},
};

static const cli_option address_option[] = {{"address", "ADDRESS", "its new address", false}, {0}};

static const cli_command subcommands[] = {
    {
        .name = "add",
        .summary = "add nodes to a ring",
        .operands = "NAME ADDRESS...",
        .min_operands = 2,
        .max_operands = CLI_ANY_NUMBER,
        .details = "A node's weight is 1 unless you give one. Under scheme rondo, the keys of a\n"
                   "small share stay with the node as its share grows, and no others move.",
        .examples = "rondo node add cache 192.0.2.6:11211 --weight 2 --dry-run\n"
                    "rondo node add cache 192.0.2.7:11211 --name canary --share 5%",
        .options = {node_options, CLI_EDIT_OPTIONS},
        .run = add,
    },
    {
        .name = "list",
        .summary = "list a ring's nodes",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {cli_json_option, cli_store_option},
        .run = show,
    },
    {
        .name = "show",
        .summary = "show one node, by name or address",
        .operands = "NAME NODE",
        .min_operands = 2,
        .max_operands = 2,
        .options = {cli_json_option, cli_store_option},
        .run = show,
    },
    {
        .name = "set",
        .summary = "change nodes' weight, state, zone, address, name or data",
        .operands = "NAME NODE...",
        .min_operands = 2,
        .max_operands = CLI_ANY_NUMBER,
        .details = "An empty --name, --zone or --data takes it away.",
        .examples = "rondo node set cache 192.0.2.1:11211 --state draining\n"
                    "rondo node set cache canary --share 20%",
        .options = {node_options, address_option, CLI_EDIT_OPTIONS},
        .run = set,
    },
    {
        .name = "remove",
        .summary = "remove nodes from a ring, keeping it in an automatic stash",
        .operands = "NAME NODE...",
        .min_operands = 2,
        .max_operands = CLI_ANY_NUMBER,
        .options = {CLI_EDIT_OPTIONS},
        .run = remove_nodes,
    },
    {
        .name = "clear",
        .summary = "remove all of a ring's nodes, keeping them in an automatic stash",
        .operands = "NAME",
        .min_operands = 1,
        .max_operands = 1,
        .options = {CLI_EDIT_OPTIONS},
        .run = clear,
    },
    {0},
};

const cli_command cli_node_command = {
    .name = "node",
    .summary = "add, change and remove a stored ring's nodes",
    .subcommands = subcommands,
};
