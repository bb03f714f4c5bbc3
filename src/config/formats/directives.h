/* The directives of an nginx configuration, split into words as nginx splits them. */
#ifndef RONDO_CONFIG_FORMATS_DIRECTIVES_H
#define RONDO_CONFIG_FORMATS_DIRECTIVES_H

#include "config/formats/reader.h"

enum {
    KEPT_WORDS = 16 /* more than any directive of an upstream has */
};

/* A place in the text. Copy it to come back. */
typedef struct directive_scanner {
    const char *at, *end;
    size_t line;
    size_t depth; /* of the blocks that are open */
} directive_scanner;

typedef struct directive {
    char ending;  /* `;`, `{`, `}` with no words, or 0 at the end of the text */
    size_t count; /* of its words, of which only the first are kept */
    word_buffer words[KEPT_WORDS];
} directive;

/* Read the next directive, and set the reader's line to its first. */
rondo_status rondo_directive_next(directive_scanner *in, list_reader *reader, directive *found);

#endif
