/* Whole files, read at once and replaced at once. Each message names the path and the cause. */
#ifndef RONDO_CONFIG_FILE_H
#define RONDO_CONFIG_FILE_H

#include <rondo/base.h>

#include <stdio.h>

/*
 * Read a file or a pipe, stopping one byte past `limit`, which is enough for its parser to refuse
 * it. The caller frees `*text`, which is NULL on failure.
 * Errors: RONDO_ERR_NOT_FOUND, RONDO_ERR_IO, RONDO_ERR_NO_MEMORY.
 */
rondo_status rondo_file_read(const char *path, size_t limit, char **text, size_t *len,
                             rondo_error *err);

/* The same from a stream that is open. */
rondo_status rondo_file_read_stream(FILE *file, const char *name, size_t limit, char **text,
                                    size_t *len, rondo_error *err);

/*
 * Replace or create a file, and the folders above it, atomically and durably. It is first written
 * at `unfinished`, in the same folder, which no other writer may be using. Errors: RONDO_ERR_IO.
 */
rondo_status rondo_file_replace(const char *path, const char *unfinished, const char *text,
                                size_t len, rondo_error *err);

/* Remove a file durably. Errors: RONDO_ERR_IO. */
rondo_status rondo_file_remove(const char *path, rondo_error *err);

/* Make each folder on the way to `file`. False leaves the cause in errno. */
bool rondo_file_make_parents(const char *file);

/* "`path`: cannot `action`: " and the cause in errno, as RONDO_ERR_IO. */
rondo_status rondo_file_failure(const char *path, const char *action, rondo_error *err);

#endif
