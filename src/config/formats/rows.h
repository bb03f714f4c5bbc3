/* Rows of cells, from libcsv. */
#ifndef RONDO_CONFIG_FORMATS_ROWS_H
#define RONDO_CONFIG_FORMATS_ROWS_H

#include "config/formats/reader.h"

#include <csv.h>

enum {
    MAX_COLUMNS = 256
};

typedef struct row_scanner {
    struct csv_parser parser;
    const char *at, *end;
    size_t next_line, next_column;
    bool row_ended;

    size_t line;  /* on which the row begins */
    size_t width; /* up to its last cell that is not empty */
    word_buffer cells[MAX_COLUMNS];
} row_scanner;

/* Each start is matched by a stop. */
void rondo_rows_start(row_scanner *rows, const list_reader *reader, char separator);
void rondo_rows_stop(row_scanner *rows);

/* Move to the next row that is not empty. Past the last, the width is 0. */
rondo_status rondo_rows_next(row_scanner *rows, rondo_error *err);

static inline const char *row_cell(const row_scanner *rows, size_t column) {
    return column < rows->width ? rows->cells[column] : "";
}

#endif
