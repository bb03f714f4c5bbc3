/* Tables of servers, as spreadsheets and scripts save them. */
#include "config/formats/entry.h"
#include "config/formats/rows.h"

#include <stdlib.h>

#define ADD_A_HEADER "add a header row such as address,weight"

enum {
    SURVEYED_ROWS = 32,       /* a header is among these */
    SURVEYED_COMMENTS = 1000, /* which do not count as rows */
    LEAST_GUESSED_PORT = 1024,
    MOST_GUESSED_WEIGHT = 79
};

static const size_t no_column = SIZE_MAX;

typedef struct table {
    char separator;
    size_t header_line; /* 0 if there is no header */
    size_t width;       /* 0 until the columns are known */
    size_t columns[FIELD_COUNT];
    word_buffer address_title;
} table;

/* ---- Kinds of row ---- */

static size_t first_column(const row_scanner *row) {
    size_t column = 0;
    while (row->cells[column][0] == '\0') {
        column++;
    }
    return column;
}

static bool any_cell(const row_scanner *row, bool (*test)(const char *text)) {
    for (size_t column = 0; column < row->width; column++) {
        if (test(row->cells[column])) {
            return true;
        }
    }
    return false;
}

static bool is_failed_formula(const char *cell) {
    return cell[0] == '#' &&
           rondo_word_is_in(cell, "#DIV/0! #N/A #NAME? #NULL! #NUM! #REF! #VALUE!");
}

static bool is_comment(const row_scanner *row) {
    return row->cells[0][0] == '#' && !is_failed_formula(row->cells[0]);
}

/* A comment, a rule drawn under the header, a sum, or Excel's hint of the separator. */
static bool is_decoration(const row_scanner *row) {
    const char *first = row->cells[first_column(row)];
    word_buffer simple;
    rondo_title_simplify(simple, first);
    return is_comment(row) || (strlen(first) > 1 && first[strspn(first, "-=+:")] == '\0') ||
           (row->line == 1 && strncmp(first, "sep=", 4) == 0) ||
           (rondo_word_is_in(simple, "total totals sum grandtotal") &&
            !any_cell(row, rondo_looks_like_server));
}

/* How much a row looks like the header; 0 if it cannot be. */
static unsigned header_score(const row_scanner *row) {
    if (any_cell(row, rondo_looks_like_number) || any_cell(row, rondo_looks_like_server)) {
        return 0;
    }
    title_choice choices[FIELD_COUNT] = {{0}};
    unsigned titles = 0;
    for (size_t column = 0; column < row->width; column++) {
        titles += rondo_titles_add(choices, row->cells[column], column) > 0;
    }
    unsigned address = choices[FIELD_ADDRESS].strength;
    bool is_enough = titles >= 2 || (address > 0 && !is_comment(row));
    return is_enough ? titles * 100 + address : 0;
}

/* ---- Finding the separator and the header ---- */

typedef struct survey {
    unsigned header_score;
    size_t header_line;
    size_t split_rows; /* that the separator cuts into cells, leaving none of the others behind */
} survey;

static bool has_separator(const char *text) {
    return strpbrk(text, "\t;|") != NULL;
}

static rondo_status survey_rows(row_scanner *rows, survey *found) {
    rondo_status status = RONDO_OK;
    for (size_t i = 0, comments = 0;
         i < SURVEYED_ROWS && (status = rondo_rows_next(rows, NULL)) == RONDO_OK && rows->width > 0;
         i++) {
        unsigned score = header_score(rows);
        if (score > found->header_score) {
            found->header_score = score;
            found->header_line = rows->line;
        }
        found->split_rows += rows->next_column > 1 && !has_separator(rows->cells[0]);
        i -= is_comment(rows) && comments++ < SURVEYED_COMMENTS;
    }
    return status;
}

static rondo_status find_shape(list_reader *reader, row_scanner *rows, table *shape) {
    survey best = {0};
    for (const char *separator = ",\t;|"; *separator != '\0'; separator++) {
        survey found = {0};
        rondo_rows_start(rows, reader, *separator);
        rondo_status status = survey_rows(rows, &found);
        rondo_rows_stop(rows);
        if (status == RONDO_ERR_NO_MEMORY) {
            return FAIL_NO_MEMORY(reader->err);
        }
        bool is_better = found.header_score != best.header_score
                             ? found.header_score > best.header_score
                             : found.split_rows > best.split_rows;
        if (is_better || shape->separator == '\0') {
            best = found;
            shape->separator = *separator;
            shape->header_line = found.header_line;
        }
    }
    return RONDO_OK;
}

/* ---- Columns ---- */

static rondo_status read_header(const row_scanner *row, table *shape, rondo_error *err) {
    title_choice choices[FIELD_COUNT] = {{0}};
    for (size_t column = 0; column < row->width; column++) {
        rondo_titles_add(choices, row->cells[column], column);
    }
    if (choices[FIELD_ADDRESS].strength == 0) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "no column holds the address; call one 'address' or 'host'");
    }
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        shape->columns[field] = choices[field].strength > 0 ? choices[field].column : no_column;
    }
    /* Cells past the last title are notes, unless they could be the weights. */
    shape->width = choices[FIELD_WEIGHT].strength > 0 ? row->next_column : row->width;
    memcpy(shape->address_title, choices[FIELD_ADDRESS].title, sizeof shape->address_title);
    return rondo_titles_check(choices, err);
}

/* Without a header: `[name] address [port] [weight [name]]`. */
static rondo_status guess_columns(const row_scanner *row, table *shape, rondo_error *err) {
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        shape->columns[field] = no_column;
    }
    size_t column = first_column(row);
    if (rondo_looks_like_number(row_cell(row, column))) {
        return FAIL(err, RONDO_ERR_INVALID, "'%s' could be a weight or a row number; " ADD_A_HEADER,
                    row_cell(row, column));
    }
    bool name_leads = !rondo_looks_like_server(row_cell(row, column)) &&
                      rondo_looks_like_server(row_cell(row, column + 1));
    shape->columns[FIELD_NAME] = name_leads ? column++ : no_column;
    const char *address = row_cell(row, column);
    shape->columns[FIELD_ADDRESS] = column++;

    const char *next = row_cell(row, column);
    uint64_t number;
    if (!rondo_looks_like_server(address) &&
        text_to_number(next, strlen(next), UINT16_MAX, &number)) {
        if (number >= LEAST_GUESSED_PORT || rondo_looks_like_number(row_cell(row, column + 1))) {
            shape->columns[FIELD_PORT] = column++;
        } else if (number > MOST_GUESSED_WEIGHT) {
            return FAIL(err, RONDO_ERR_INVALID, "'%s' could be a port or a weight; " ADD_A_HEADER,
                        next);
        }
    }
    shape->columns[FIELD_WEIGHT] = column++;
    if (!name_leads && !rondo_looks_like_number(row_cell(row, column))) {
        shape->columns[FIELD_NAME] = column++;
    }
    shape->width = column;
    return RONDO_OK;
}

/* ---- Rows ---- */

static rondo_status read_server(list_reader *reader, const row_scanner *row, const table *shape) {
    if (row->width > shape->width) {
        return FAIL(reader->err, RONDO_ERR_INVALID, "'%s' is in a column without a title; %s",
                    row->cells[row->width - 1],
                    shape->header_line == 0
                        ? ADD_A_HEADER
                        : "give it one, or quote a cell that holds the separator");
    }
    list_entry entry = {.dots_may_group = shape->separator == ';'};
    bool is_note = !any_cell(row, rondo_looks_like_server);
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        entry.fields[field] = row_cell(row, shape->columns[field]);
        is_note &= entry.fields[field][0] == '\0';
        if (is_failed_formula(entry.fields[field])) {
            return FAIL(reader->err, RONDO_ERR_INVALID, "'%s' is a formula that failed; repair it",
                        entry.fields[field]);
        }
    }
    const char *address = entry.fields[FIELD_ADDRESS];
    bool is_header_again = shape->header_line != 0 && strcmp(address, shape->address_title) == 0;
    if (is_note || is_header_again) {
        return RONDO_OK;
    }
    bool is_alone = first_column(row) + 1 == row->width && address[0] != '\0';
    bool has_weight = strchr(address, ':') != strrchr(address, ':') && strchr(address, ' ') == NULL;
    return is_alone && has_weight ? rondo_entry_add_plain(reader, address)
                                  : rondo_entry_add(reader, &entry);
}

static rondo_status read_row(list_reader *reader, const row_scanner *row, table *shape) {
    if (row->line == shape->header_line) {
        return read_header(row, shape, reader->err);
    }
    if (is_decoration(row)) {
        return RONDO_OK;
    }
    if (row->line < shape->header_line) {
        const char *first = row->cells[first_column(row)];
        if (rondo_looks_like_server(first) && !strstr(first, "://")) {
            return FAIL(reader->err, RONDO_ERR_INVALID,
                        "'%s' is above the header on line %zu; move it below", first,
                        shape->header_line);
        }
        return RONDO_OK;
    }
    rondo_status status = shape->width == 0 ? guess_columns(row, shape, reader->err) : RONDO_OK;
    return status == RONDO_OK ? read_server(reader, row, shape) : status;
}

/* A title or a header in words that we do not know would pass for a host without a port. */
static rondo_status refuse_title_as_server(list_reader *reader) {
    const rondo_node *first = rondo_draft_node(reader->draft, 0);
    const rondo_node *second = rondo_draft_node(reader->draft, 1);
    if (second != NULL && strpbrk(first->address, "0123456789.:/") == NULL &&
        rondo_looks_like_server(second->address)) {
        reader->line = 0;
        return FAIL(reader->err, RONDO_ERR_INVALID,
                    "'%s' could be a title or a server; " ADD_A_HEADER, first->address);
    }
    return RONDO_OK;
}

static rondo_status read_table(list_reader *reader, row_scanner *rows, table *shape) {
    rondo_status status;
    rondo_rows_start(rows, reader, shape->separator);
    do {
        status = rondo_rows_next(rows, reader->err);
        reader->line = rows->line;
        if (status == RONDO_OK && rows->width > 0) {
            status = read_row(reader, rows, shape);
        }
    } while (status == RONDO_OK && rows->width > 0);
    rondo_rows_stop(rows);
    return status == RONDO_OK && shape->header_line == 0 ? refuse_title_as_server(reader) : status;
}

rondo_status rondo_read_csv(list_reader *reader) {
    row_scanner *rows = calloc(1, sizeof *rows);
    if (rows == NULL) {
        return FAIL_NO_MEMORY(reader->err);
    }
    table shape = {0};
    rondo_status status = rondo_reader_start(reader, NULL);
    if (status == RONDO_OK) {
        status = find_shape(reader, rows, &shape);
    }
    if (status == RONDO_OK) {
        status = read_table(reader, rows, &shape);
    }
    free(rows);
    return status;
}
