/* From the text of a server's fields to a node. */
#ifndef RONDO_CONFIG_FORMATS_ENTRY_H
#define RONDO_CONFIG_FORMATS_ENTRY_H

#include "config/formats/titles.h"

/* Each field fits a word_buffer, and is NULL or empty if the server lacks it. */
typedef struct list_entry {
    const char *fields[FIELD_COUNT];
    bool dots_may_group; /* the file comes from where 1.000 can mean a thousand */
} list_entry;

rondo_status rondo_entry_add(list_reader *reader, const list_entry *given);

/* Add a server that is written as in a plain list, such as `host:port:weight`. */
rondo_status rondo_entry_add_plain(list_reader *reader, const char *text);

/* Whether `text` is digits, with any decimal or grouping marks but too few to be an IP address. */
bool rondo_looks_like_number(const char *text);

/* Whether `text` is an address with a port, or a socket's path. */
bool rondo_looks_like_server(const char *text);

#endif
