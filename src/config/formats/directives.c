#include "config/formats/directives.h"

static char take(directive_scanner *in) {
    char c = *in->at++;
    in->line += c == '\n' || (c == '\r' && (in->at == in->end || *in->at != '\n'));
    return c;
}

/* Unlike nginx, this takes the spaces that come with text from a web page as spaces. */
static size_t space_len(const directive_scanner *in) {
    uint32_t code;
    size_t len = text_decode(in->at, (size_t)(in->end - in->at), &code);
    return text_is_space(code) ? len : 0;
}

static void skip_spaces_and_comments(directive_scanner *in) {
    for (bool in_comment = false; in->at < in->end;) {
        in_comment = *in->at == '#' || (in_comment && *in->at != '\n' && *in->at != '\r');
        size_t len = in_comment ? 1 : space_len(in);
        if (len == 0) {
            return;
        }
        while (len-- > 0) {
            take(in);
        }
    }
}

static bool ends_bare_word(const directive_scanner *in, char before) {
    return *in->at == ';' || (*in->at == '{' && before != '$') || space_len(in) > 0;
}

/* False if a quote is never closed. */
static bool take_word(directive_scanner *in, word_buffer word) {
    char quote = '\0';
    if (*in->at == '"' || *in->at == '\'') {
        quote = take(in);
    }
    size_t len = 0;
    for (char c = '\0'; in->at < in->end && (quote ? *in->at != quote : !ends_bare_word(in, c));) {
        c = take(in);
        if (c == '\\' && in->at < in->end) {
            c = take(in);
        }
        word[len] = c;
        len += len < sizeof(word_buffer) - 1;
    }
    word[len] = '\0';
    return quote == '\0' || (in->at < in->end && take(in) == quote);
}

/* Lua has its own strings and comments; only its braces are followed. */
static void skip_lua(directive_scanner *in) {
    for (size_t open = 1; in->at < in->end && (open > 1 || *in->at != '}');) {
        char c = take(in);
        open += c == '{';
        open -= c == '}';
    }
}

static rondo_status finish(directive_scanner *in, directive *found, rondo_error *err) {
    found->ending = '\0';
    if (in->at < in->end) {
        found->ending = take(in);
    }
    if (found->count > 0 && found->ending != ';' && found->ending != '{') {
        return FAIL(err, RONDO_ERR_INVALID, "'%.64s' does not end; add a ';'%s", found->words[0],
                    in->depth > 0 ? "" : ", or give the file's --format if it is not nginx's");
    }
    if (found->ending == '\0' && in->depth > 0) {
        return FAIL(err, RONDO_ERR_INVALID, "the file ends inside a block; add a '}'");
    }
    if (found->ending == '}' && in->depth == 0) {
        return FAIL(err, RONDO_ERR_INVALID, "this '}' closes no block; remove it");
    }
    in->depth += found->ending == '{';
    in->depth -= found->ending == '}';
    if (found->ending == '{' && strstr(found->words[0], "_by_lua_block") != NULL) {
        skip_lua(in);
    }
    return RONDO_OK;
}

rondo_status rondo_directive_next(directive_scanner *in, list_reader *reader, directive *found) {
    skip_spaces_and_comments(in);
    reader->line = in->line;
    found->words[0][0] = '\0';
    for (found->count = 0; in->at < in->end && strchr(";{}", *in->at) == NULL; found->count++) {
        if (!take_word(in, found->words[min_size(found->count, KEPT_WORDS - 1)])) {
            return FAIL(reader->err, RONDO_ERR_INVALID,
                        "a quote opens here and is not closed; close it");
        }
        skip_spaces_and_comments(in);
    }
    return finish(in, found, reader->err);
}
