/* Reports on stdout. main() checks that all of it was written. */
#ifndef RONDO_CLI_OUTPUT_H
#define RONDO_CLI_OUTPUT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

/* Print `report` and drop the reference to it; NULL reads as out of memory. Returns the status. */
int cli_print_json(json_t *report);

/* Whether `stream` is a terminal that wants colour and progress. */
bool cli_is_terminal(FILE *stream);

/* Columns that line up. Rows are kept until the table is printed. */
typedef struct cli_table cli_table;

/* `header` is tab-separated; a title that begins with '>' is aligned right. NULL without memory. */
cli_table *cli_table_new(const char *header);

/* Add the next cell. Control characters are escaped. `table` may be NULL. */
void cli_table_cell(cli_table *table, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Print and free the table; NULL reads as out of memory. Returns the exit status. */
int cli_table_print(cli_table *table, FILE *stream);

#endif
