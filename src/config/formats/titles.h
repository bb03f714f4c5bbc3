/* What the title of a column, or the key of a JSON object, says its values are. */
#ifndef RONDO_CONFIG_FORMATS_TITLES_H
#define RONDO_CONFIG_FORMATS_TITLES_H

#include "config/formats/reader.h"

typedef enum field_id {
    FIELD_ADDRESS,
    FIELD_PORT,
    FIELD_WEIGHT,
    FIELD_NAME,
    FIELD_ZONE,
    FIELD_STATE,
    FIELD_ENABLED,
    FIELD_DOWN,
    FIELD_BACKUP,
    FIELD_POINTS, /* a node's own number of points, which no scheme takes */
    FIELD_COUNT
} field_id;

/* For each field, the title that names it most plainly. Start it zeroed. */
typedef struct title_choice {
    unsigned strength; /* 0 if no title names the field */
    size_t column;
    const char *title, *rival; /* borrowed; a rival is another title that is just as plain */
} title_choice;

/* The lower-case letters and digits of a title, up to any remark in brackets. */
void rondo_title_simplify(word_buffer simple, const char *title);

/* Consider one more title. Returns its strength, or 0 if it names no field. */
unsigned rondo_titles_add(title_choice choices[FIELD_COUNT], const char *title, size_t column);

/* Fail if two titles claim one field. */
rondo_status rondo_titles_check(const title_choice choices[FIELD_COUNT], rondo_error *err);

#endif
