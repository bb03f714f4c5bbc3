#include "cli/output.h"

#include "base/support.h"
#include "base/text.h"
#include "cli/command.h"

#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

int cli_print_json(json_t *report) {
    char *text = json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(15) | JSON_ENCODE_ANY);
    json_decref(report);
    if (text == NULL) {
        return cli_fail("out of memory");
    }
    puts(text);
    free(text);
    return CLI_OK;
}

bool cli_is_terminal(FILE *stream) {
    const char *term = getenv("TERM");
    const char *no_colour = getenv("NO_COLOR");
    return isatty(fileno(stream)) && (term == NULL || strcmp(term, "dumb") != 0) &&
           (no_colour == NULL || no_colour[0] == '\0');
}

enum {
    MAX_COLUMNS = 24
};

struct cli_table {
    FILE *stream; /* writes to `cells`, each ended by a zero byte */
    char *cells;
    size_t size;
    size_t count;
    size_t columns;
    size_t widths[MAX_COLUMNS];
    bool right[MAX_COLUMNS];
};

static size_t characters_in(const char *text) {
    size_t count = 0;
    for (; *text != '\0'; text++) {
        count += (*text & 0xC0) != 0x80;
    }
    return count;
}

cli_table *cli_table_new(const char *header) {
    cli_table *table = calloc(1, sizeof *table);
    if (table == NULL || (table->stream = open_memstream(&table->cells, &table->size)) == NULL) {
        free(table);
        return NULL;
    }
    do {
        bool right = table->right[table->columns++] = header[0] == '>';
        size_t len = strcspn(header, "\t");
        cli_table_cell(table, "%.*s", (int)(len - right), header + right);
        header += len;
    } while (*header++ != '\0' && table->columns < MAX_COLUMNS);
    return table;
}

void cli_table_cell(cli_table *table, const char *format, ...) {
    if (table == NULL) {
        return;
    }
    char raw[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(raw, sizeof raw, format, args);
    va_end(args);
    char cell[2 * sizeof raw];
    text_escape(raw, strlen(raw), cell, sizeof cell);
    fwrite(cell, 1, strlen(cell) + 1, table->stream);
    size_t *width = &table->widths[table->count++ % table->columns];
    *width = max_size(*width, characters_in(cell));
}

static void print_rows(const cli_table *table, FILE *stream) {
    const char *cell = table->cells;
    size_t owed = 0; /* spaces are held back, so that no line ends in them */
    for (size_t i = 0; i < table->count; i++, cell += strlen(cell) + 1) {
        size_t column = i % table->columns;
        size_t padding = table->widths[column] - characters_in(cell);
        owed += table->right[column] ? padding : 0;
        if (cell[0] != '\0') {
            fprintf(stream, "%*s%s", (int)owed, "", cell);
            owed = 0;
        }
        owed += 2 + (table->right[column] ? 0 : padding);
        if (column + 1 == table->columns || i + 1 == table->count) {
            fputc('\n', stream);
            owed = 0;
        }
    }
}

int cli_table_print(cli_table *table, FILE *stream) {
    bool whole = table != NULL && !ferror(table->stream);
    if (table != NULL) {
        whole &= fclose(table->stream) == 0 && table->cells != NULL;
        if (whole) {
            print_rows(table, stream);
        }
        free(table->cells);
        free(table);
    }
    return whole ? CLI_OK : cli_fail("out of memory");
}
