/* The RING of a usage line: `--servers FILE` under a scheme, or `--ring NAME` from the store. */
#ifndef RONDO_CLI_RING_SOURCE_H
#define RONDO_CLI_RING_SOURCE_H

#include "cli/command.h"

#include <rondo/store.h>

/* All that names a RING. A command that lists these also sets `takes_scheme_options`. */
extern const cli_option cli_ring_options[];

/* Parts of that: --servers, --format, --pool, --scheme and --owners; the second and third alone. */
extern const cli_option cli_server_options[];
extern const cli_option cli_list_options[];
extern const cli_option cli_store_option[];

/* The name of a server option or a scheme option that was given, or NULL. */
const char *cli_list_option_given(const cli_args *args, bool but_for_buckets);

/* These print their own errors and warnings, and return the exit status. */

/* The store that --store or the environment names. The caller closes it. */
int cli_open_store(const cli_args *args, rondo_store **store);

/* Refuse an unknown --scheme, and bad options for it or, without one, for the `usual` scheme. */
int cli_check_scheme(const cli_args *args, const char *usual);

/* Read the RING, with its settings, without building it. The caller frees it. */
int cli_open_document(const cli_args *args, rondo_document **document);

/* The same without the settings. The caller frees it. */
int cli_open_draft(const cli_args *args, rondo_draft **draft);

/* The same, built. The caller releases it. */
int cli_open_ring(const cli_args *args, rondo_ring **ring);

/* What to call the RING in a message. */
const char *cli_ring_name(const cli_args *args);

/* Build `draft`, naming `source` in any message. */
int cli_build_ring(const rondo_draft *draft, const char *source, rondo_ring **ring);

/* Print the warnings from a ring's build, as that does. */
void cli_warn_about(const rondo_ring *ring, const char *source);

/* And those of a claim. `plan` may be NULL. */
void cli_warn_about_plan(const rondo_plan *plan, const char *source);

/* Warn if `list` has as up a node that is not up in `ring`, and so would stay as it is. */
void cli_warn_of_kept_states(const rondo_draft *ring, const rondo_draft *list, const char *source);

/*
 * Read one side of a comparison: a file if there is one of that name, else RING, RING@ or
 * RING@STASH. The caller frees it. `*whole` says whether it was more than a list.
 *
 * A `scheme` that is not NULL is imposed, on a stored ring too. A list that brings no scheme of its
 * own goes on under that of `like`, if it is not NULL, and with its options. Scheme options in
 * `args` apply where the scheme has them and are passed over elsewhere; --owners is not read.
 */
int cli_open_side(const cli_args *args, const char *side, const char *scheme,
                  const rondo_draft *like, rondo_document **document, bool *whole);

/*
 * Read --servers and --owners, or without them start an empty ring. If `like` is not NULL this is
 * its next list, which keeps its scheme and options unless `args` or the file name others.
 * `*whole`, unless NULL, says whether the file was a ring document.
 */
int cli_open_servers(const cli_args *args, const rondo_draft *like, rondo_document **document,
                     bool *whole);

#endif
