/*
 * The samples that `rondo identify` reads: `key<TAB>address` lines, as `rondo lookup` prints them,
 * or the same table as a spreadsheet saves it.
 */
#ifndef RONDO_CLI_SAMPLES_H
#define RONDO_CLI_SAMPLES_H

#include <rondo/analysis.h>

#define CLI_MAX_SAMPLE_BYTES (64 << 20)

typedef struct cli_samples {
    rondo_sample *items;
    size_t *lines; /* where each stood, from 1 */
    size_t count;
} cli_samples;

typedef struct cli_sample_reader cli_sample_reader;

/* `source` is borrowed, and begins each message. NULL without memory. */
cli_sample_reader *cli_sample_reader_new(const rondo_draft *servers, const char *source);
void cli_sample_reader_free(cli_sample_reader *reader);

/* Take the next line, without its line end. */
rondo_status cli_sample_reader_add(cli_sample_reader *reader, rondo_key line, rondo_error *err);

/* The samples, which last as long as the reader. Fails unless one names a node of the list. */
rondo_status cli_sample_reader_finish(cli_sample_reader *reader, cli_samples *samples,
                                      rondo_error *err);

#endif
