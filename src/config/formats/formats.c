#include "base/support.h"

#include <rondo/formats.h>

#include <string.h>

const char *rondo_format_name(size_t number) {
    return number == 0 ? "plain" : NULL;
}

rondo_status rondo_list_read(const char *text, size_t len, const char *source,
                             const rondo_list_request *request, rondo_draft **out,
                             rondo_error *err) {
    static const rondo_list_request defaults;
    request = request != NULL ? request : &defaults;
    *out = NULL;
    if (request->format != NULL && strcmp(request->format, "plain") != 0) {
        return FAIL(err, RONDO_ERR_INVALID, "unknown format '%s'", request->format);
    }
    rondo_status status = rondo_draft_new(request->scheme, out, err);
    for (size_t i = 0; status == RONDO_OK && i < request->option_count; i++) {
        const rondo_option_value *option = &request->options[i];
        status = rondo_draft_set_option(*out, option->name, option->value, err);
    }
    if (status == RONDO_OK) {
        status = rondo_draft_read_list(*out, text, len, source, err);
    }
    if (status != RONDO_OK) {
        rondo_draft_free(*out);
        *out = NULL;
    }
    return status;
}
