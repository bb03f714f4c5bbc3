/* Riak's recorded answers, a row at a time. The benchmark reads them too. */
#ifndef RONDO_TESTS_PARTITIONS_VECTORS_H
#define RONDO_TESTS_PARTITIONS_VECTORS_H

#include <rondo/base.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_COLUMNS = 16
};

typedef struct vectors {
    FILE *file;
    char line[1 << 14];
    char *column[MAX_COLUMNS];
    size_t rows;
} vectors;

/* Closes the file after its last row. */
static inline bool next_row(vectors *table) {
    if (fgets(table->line, sizeof table->line, table->file) == NULL) {
        fclose(table->file);
        return false;
    }
    table->line[strcspn(table->line, "\n")] = '\0';
    char *rest = table->line;
    for (size_t i = 0; i < MAX_COLUMNS; i++) {
        table->column[i] = rest != NULL ? strsep(&rest, "\t") : "";
    }
    table->rows++;
    return true;
}

static inline void open_vectors(vectors *table, const char *name) {
    char path[1024];
    snprintf(path, sizeof path, "%s/vectors/riak/%s.tsv", TEST_DATA, name);
    table->file = fopen(path, "re");
    table->rows = 0;
    if (table->file == NULL || fgets(table->line, sizeof table->line, table->file) == NULL) {
        perror(path);
        abort();
    }
}

/* `-` reads as 0. */
static inline size_t number_in(const vectors *table, size_t column) {
    return strtoul(table->column[column], NULL, 10);
}

/* `-` reads as empty. */
static inline rondo_key text_in(const vectors *table, size_t column) {
    const char *text = strcmp(table->column[column], "-") == 0 ? "" : table->column[column];
    return (rondo_key){text, strlen(text)};
}

#endif
