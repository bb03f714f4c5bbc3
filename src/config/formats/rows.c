#include "config/formats/rows.h"

enum {
    CELL_GROWTH_BYTES = 1 << 16
};

void rondo_rows_start(row_scanner *rows, const list_reader *reader, char separator) {
    csv_init(&rows->parser, 0);
    csv_set_delim(&rows->parser, (unsigned char)separator);
    csv_set_blk_size(&rows->parser, CELL_GROWTH_BYTES);
    rows->at = reader->text;
    rows->end = reader->text + reader->len;
    rows->next_line = 1;
}

void rondo_rows_stop(row_scanner *rows) {
    csv_free(&rows->parser);
}

static void take_cell(void *text, size_t len, void *context) {
    row_scanner *rows = context;
    size_t column = rows->next_column++;
    if (column < MAX_COLUMNS) {
        rondo_word_copy(rows->cells[column], len == 0 ? "" : text, len);
    }
    if (column < MAX_COLUMNS ? rows->cells[column][0] != '\0' : len > 0) {
        rows->width = column + 1;
    }
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((row_scanner *)context)->row_ended = true;
}

/* libcsv counts no lines, so it is given one at a time. */
static bool feed_line(row_scanner *rows) {
    const char *start = rows->at;
    while (rows->at < rows->end && *rows->at != '\n' && *rows->at != '\r') {
        rows->at++;
    }
    size_t len = (size_t)(rows->at - start);
    bool crlf = rows->end - rows->at >= 2 && rows->at[0] == '\r' && rows->at[1] == '\n';
    rows->at += crlf ? 2 : rows->at < rows->end;
    rows->next_line++;
    return csv_parse(&rows->parser, start, len, take_cell, end_row, rows) == len &&
           csv_parse(&rows->parser, "\n", 1, take_cell, end_row, rows) == 1;
}

/* A stray quote is let pass within a line. Across lines it would swallow servers. */
static bool feed_row(row_scanner *rows) {
    rows->line = rows->next_line;
    rows->next_column = 0;
    rows->row_ended = false;
    csv_set_opts(&rows->parser, CSV_REPALL_NL);
    bool fed = true;
    while (fed && !rows->row_ended && rows->at < rows->end) {
        fed = feed_line(rows);
        csv_set_opts(&rows->parser, CSV_REPALL_NL | CSV_STRICT);
    }
    return fed && rows->row_ended;
}

rondo_status rondo_rows_next(row_scanner *rows, rondo_error *err) {
    for (rows->width = 0; rows->width == 0 && rows->at < rows->end;) {
        if (!feed_row(rows)) {
            return csv_error(&rows->parser) == CSV_ENOMEM
                       ? FAIL_NO_MEMORY(err)
                       : FAIL(err, RONDO_ERR_INVALID,
                              "a quote opens here and is not closed; close it");
        }
    }
    if (rows->width > MAX_COLUMNS) {
        return FAIL(err, RONDO_ERR_LIMIT, "the row has %zu columns; the limit is %d", rows->width,
                    MAX_COLUMNS);
    }
    return RONDO_OK;
}
