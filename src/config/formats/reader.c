#include "config/formats/reader.h"

rondo_status rondo_reader_start(list_reader *reader, const char *own_scheme) {
    const rondo_list_request *request = reader->request;
    const char *scheme = request->scheme != NULL ? request->scheme : own_scheme;
    rondo_status status = rondo_draft_new(scheme, &reader->draft, reader->err);
    for (size_t i = 0; status == RONDO_OK && i < request->option_count; i++) {
        const rondo_option_value *option = &request->options[i];
        status = rondo_draft_set_option(reader->draft, option->name, option->value, reader->err);
    }
    reader->blames_request = status != RONDO_OK && (reader->draft != NULL || scheme != own_scheme);
    return status;
}

rondo_status rondo_reader_set_option(list_reader *reader, const char *name, const char *value) {
    if (rondo_draft_option(reader->draft, name) != NULL) {
        return RONDO_OK;
    }
    return rondo_draft_set_option(reader->draft, name, value, reader->err);
}

rondo_status rondo_reader_refuse_setting(list_reader *reader, const char *setting) {
    if (reader->request->scheme != NULL) {
        return RONDO_OK;
    }
    return FAIL(reader->err, RONDO_ERR_UNSUPPORTED,
                "'%s' may place keys in a way that no scheme here does; to take just the servers, "
                "choose a scheme with --scheme",
                setting);
}

void rondo_word_copy(word_buffer word, const char *text, size_t len) {
    size_t first = len;
    size_t end = len;
    for (size_t at = 0, step; at < len; at += max_size(step, 1)) {
        uint32_t code;
        step = text_decode(text + at, len - at, &code);
        if (step == 0 || !text_is_space(code)) {
            first = min_size(first, at);
            end = at + max_size(step, 1);
        }
    }
    size_t kept = min_size(end - first, sizeof(word_buffer) - 1);
    memcpy(word, text + first, kept);
    word[kept] = '\0';
}

bool rondo_word_is_in(const char *word, const char *words) {
    size_t len = strlen(word);
    for (size_t step; *words != '\0'; words += step + (words[step] == ' ')) {
        step = strcspn(words, " ");
        if (step == len && memcmp(word, words, len) == 0) {
            return true;
        }
    }
    return false;
}

bool rondo_pools_add(pool_census *pools, const list_reader *reader, const char *name) {
    bool matches = reader->request->pool == NULL || strcmp(name, reader->request->pool) == 0;
    pools->count++;
    pools->matches += matches;
    text_list_add(pools->names, sizeof pools->names, name);
    return matches;
}

rondo_status rondo_pools_check(const pool_census *pools, list_reader *reader, const char *noun) {
    const char *wanted = reader->request->pool;
    reader->line = 0;
    if (pools->matches == 1) {
        return RONDO_OK;
    }
    if (wanted == NULL) {
        return FAIL(reader->err, RONDO_ERR_INVALID,
                    "there are %zu %ss; choose with --pool one of %s", pools->count, noun,
                    pools->names);
    }
    if (pools->matches == 0) {
        return FAIL(reader->err, RONDO_ERR_NOT_FOUND,
                    "there is no %s '%.255s'; choose with --pool one of %s", noun, wanted,
                    pools->names);
    }
    return FAIL(reader->err, RONDO_ERR_INVALID, "%zu %ss are called '%s'; rename all but one",
                pools->matches, noun, wanted);
}
