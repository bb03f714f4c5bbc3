/* What `rondo ring`, `rondo node` and `rondo stash` share. Functions return the exit status. */
#ifndef RONDO_CLI_EDITS_H
#define RONDO_CLI_EDITS_H

#include "cli/command.h"

#include <rondo/store.h>

/* --dry-run and --if-revision. */
extern const cli_option cli_edit_options[];

/* The lists of options that every edit of a ring takes. */
#define CLI_EDIT_OPTIONS cli_edit_options, cli_json_option, cli_store_option

/* An option for each setting. */
extern cli_option cli_setting_options[];

enum {
    CLI_MAX_SETTINGS = 32
};

/* Append a change for each setting that `args` gives. */
int cli_setting_changes(const cli_args *args, rondo_change *changes, size_t *count);

/* Set each setting that `args` gives. */
int cli_read_settings(const cli_args *args, rondo_settings *settings);

/* Make `edit` to the ring that the first operand names, and say what it moves. */
int cli_edit(const cli_args *args, rondo_edit edit);

/* Run `action` with a sole operand NAME@STASH taken apart into two. */
int cli_with_stash_apart(const cli_args *args, int (*action)(const cli_args *));

/* The second operand, or NULL. */
const char *cli_stash_operand(const cli_args *args);

/* Read the ring that the first operand names, or its `stash`. The caller frees it. */
int cli_read_stored(const cli_args *args, const char *stash, rondo_document **document);

#endif
