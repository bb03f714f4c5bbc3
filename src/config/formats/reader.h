/* What the readers of the list formats share. */
#ifndef RONDO_CONFIG_FORMATS_READER_H
#define RONDO_CONFIG_FORMATS_READER_H

#include "base/support.h"
#include "base/text.h"

#include <rondo/formats.h>

typedef struct list_reader {
    const char *text; /* past any byte order mark; holds no zero byte, and has no terminator */
    size_t len;
    const rondo_list_request *request;
    rondo_error *err;
    rondo_draft *draft;
    size_t line;         /* the one being read, for messages; 0 for none */
    bool blames_request; /* the error is not the file's */
} list_reader;

/* Each makes `reader->draft` and fills it. The caller says in which file and line one failed. */
rondo_status rondo_read_csv(list_reader *reader);
rondo_status rondo_read_json(list_reader *reader);
rondo_status rondo_read_twemproxy(list_reader *reader);
rondo_status rondo_read_nginx(list_reader *reader);

/* Make the draft with the request's options, under its scheme, else `own_scheme` if not NULL. */
rondo_status rondo_reader_start(list_reader *reader, const char *own_scheme);

/* Set an option that the file gives, unless the request has set it. */
rondo_status rondo_reader_set_option(list_reader *reader, const char *name, const char *value);

/* Refuse a setting that places keys in a way that no scheme does, unless a scheme was requested. */
rondo_status rondo_reader_refuse_setting(list_reader *reader, const char *setting);

/* Room for a word, and enough more that one cut short to fit is still refused for its length. */
typedef char word_buffer[RONDO_MAX_NAME_BYTES + 32];

/* Copy `text` without the spaces around it. */
void rondo_word_copy(word_buffer word, const char *text, size_t len);

/* Whether `word` is among the space-separated `words`. */
bool rondo_word_is_in(const char *word, const char *words);

/* The pools that a file holds. Start it zeroed. */
typedef struct pool_census {
    size_t count, matches;
    char names[400];
} pool_census;

/* Count a pool. True if it is one that the request could mean. */
bool rondo_pools_add(pool_census *pools, const list_reader *reader, const char *name);

/* Fail unless the request means exactly one of the pools, of which there are some. */
rondo_status rondo_pools_check(const pool_census *pools, list_reader *reader, const char *noun);

#endif
